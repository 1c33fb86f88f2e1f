//go:build !windows

package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// Each program echoes a line, complains, collects three times and exits with 7.
const (
	runJavaSource = `public class Echo {
	public static void main(String[] args) throws Exception {
		System.out.println(args[0] + new java.util.Scanner(System.in).nextLine());
		System.err.println("own complaint");
		for (int i = 0; i < 3; i++) System.gc();
		System.exit(7);
	}
}`
	runHaskellSource = `import System.Environment
import System.Exit
import System.IO
import System.Mem
main = do
  [word] <- getArgs
  getLine >>= putStrLn . (word ++)
  hPutStrLn stderr "own complaint"
  performGC >> performGC >> performGC
  exitWith (ExitFailure 7)
`
)

func runWithoutDisplay(t *testing.T, stdin io.Reader, stdout io.Writer, args ...string) (status int, stderr string) {
	var complaints bytes.Buffer
	noDisplay := func(context.Context, WindowRequest) error { return errors.New("no display") }
	program := Program{Stdin: stdin, Stdout: stdout, Stderr: &complaints, OpenWindow: noDisplay}
	return program.Run(t.Context(), append([]string{"run"}, args...)), complaints.String()
}

// inRunFolder moves to a new folder that holds one executable file.
func inRunFolder(t *testing.T, name, content string) {
	t.Chdir(t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if err := os.WriteFile(name, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

func compileForRun(t *testing.T, compiler string, args ...string) {
	if _, err := exec.LookPath(compiler); err != nil {
		t.Skipf("needs %s", compiler)
	}
	if output, err := exec.Command(compiler, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", compiler, err, output)
	}
}

// checkRunOfEcho returns the one log that the run left.
func checkRunOfEcho(t *testing.T, pattern string, args ...string) string {
	t.Helper()
	var stdout bytes.Buffer
	status, stderr := runWithoutDisplay(t, strings.NewReader("input\n"), &stdout, append(args, "--flag=")...)
	logs, _ := filepath.Glob(pattern)
	if status != 7 || stdout.String() != "--flag=input\n" || len(logs) != 1 {
		t.Fatalf("status %d, output %q, logs %v\n%s; want status 7, the program's output and one log",
			status, &stdout, logs, stderr)
	}
	for _, want := range []string{"own complaint", "Pauses by kind", "the log is kept in"} {
		if !strings.Contains(stderr, want) {
			t.Errorf("no %q in:\n%s", want, stderr)
		}
	}
	stdout.Reset()
	Program{Stdout: &stdout, Stderr: io.Discard}.Run(t.Context(), []string{"stats", "--json", logs[0]})
	if err := os.Remove(logs[0]); err != nil {
		t.Fatal(err)
	}
	return stdout.String()
}

func TestRunJava(t *testing.T) {
	inRunFolder(t, "Echo.java", runJavaSource)
	compileForRun(t, "javac", "Echo.java")
	t.Setenv("JAVA_HOME", "")
	for _, args := range [][]string{
		{"--", "java", "-XX:+UseG1GC", "Echo"},
		{"--heap-map", "java", "-XX:+UseG1GC", "Echo"},
		{"--runtime", "java", "--", "env", "java", "-XX:+UseG1GC", "Echo"},
	} {
		stats := checkRunOfEcho(t, "run-*.gc.log", args...)
		if !strings.Contains(stats, `"full":3`) || strings.Contains(stats, "heap_map") != (args[0] == "--heap-map") {
			t.Errorf("%v: %s; want 3 full collections, and a heap map where expected", args, stats)
		}
	}
	if err := os.Mkdir("a b:c", 0o700); err != nil {
		t.Fatal(err)
	}
	checkRunOfEcho(t, "a b:c/kept", "-o", "a b:c/kept", "--runtime", "java", "env", "java", "Echo")
}

func TestRunHaskell(t *testing.T) {
	inRunFolder(t, "Echo.hs", runHaskellSource)
	compileForRun(t, "ghc", "-eventlog", "Echo.hs", "-o", "echo")
	checkRunOfEcho(t, "run-*.eventlog", "./echo")
	checkRunOfEcho(t, "kept", "-o", "kept", "--runtime", "haskell", "env", "./echo")

	compileForRun(t, "ghc", "Echo.hs", "-o", "plain")
	if info, _ := exec.Command("./plain", "+RTS", "-l", "--info").CombinedOutput(); !bytes.Contains(info, []byte("-eventlog")) {
		t.Skip("needs a GHC before 9.4 to build a program without eventlog support")
	}
	if status, stderr := runWithoutDisplay(t, nil, nil, "./plain"); status != 2 || !strings.Contains(stderr, "ghc -eventlog") {
		t.Errorf("status %d: %s; want status 2 and advice to link with -eventlog", status, stderr)
	}
}

func TestRunLeavesTheArgumentsAloneHoweverAProgramIsLinked(t *testing.T) {
	const source = `import System.Environment
main = getArgs >>= print >> lookupEnv "GHCRTS" >>= print . (/= Nothing)`
	inRunFolder(t, "Args.hs", source)
	for _, linked := range []string{"all", "some", "ignore", "ignoreAll", "none"} {
		compileForRun(t, "ghc", "-eventlog", "-rtsopts="+linked, "Args.hs", "-o", linked)
		var stdout bytes.Buffer
		log := linked + " é.eventlog"
		status, stderr := runWithoutDisplay(t, nil, &stdout, "-o", log, "./"+linked, "own")
		want := "[\"own\"]\n"
		if runtime.GOARCH == "amd64" && linked != "ignore" {
			want += "False\n" // so the programs that it starts are left alone too
		}
		if status != 0 || !strings.HasPrefix(stdout.String(), want) {
			t.Errorf("%s: got status %d and %q, want 0 and %q\n%s", linked, status, &stdout, want, stderr)
		}
		_, err := os.Stat(log)
		if wantLog := linked != "ignoreAll" && linked != "none"; (err == nil) != wantLog {
			t.Errorf("%s: got %v, want a log: %v\n%s", linked, err, wantLog, stderr)
		}
	}
}

func TestRunGivesEachJVMItsOwnLog(t *testing.T) {
	inRunFolder(t, "Echo.java", runJavaSource)
	compileForRun(t, "javac", "Echo.java")
	t.Setenv("JAVA_HOME", "")
	const script = "java -version; echo | java Echo a; echo | java Echo b; java -version"
	status, stderr := runWithoutDisplay(t, nil, io.Discard, "-o", "app.log", "--runtime", "java", "sh", "-c", script)
	logs, _ := filepath.Glob("app*.log")
	if summaries := strings.Count(stderr, "Pauses by kind"); status != 0 || len(logs) != 4 || summaries != 2 {
		t.Errorf("got status %d, logs %v and %d summaries, want 0, four and two:\n%s", status, logs, summaries, stderr)
	}
	mustHold(t, succeed(t, "stats", "--json", "app.log"), `"full":3`)
}

func TestRunJavaWithAnOddPath(t *testing.T) {
	inRunFolder(t, "Echo.java", runJavaSource)
	compileForRun(t, "javac", "Echo.java")
	t.Setenv("JAVA_HOME", "")
	t.Setenv("TMPDIR", t.TempDir())
	for _, name := range []string{"a:b", "a b+é", `'%p"`} {
		if err := os.Mkdir(name, 0o700); err != nil {
			t.Fatal(err)
		}
		log := filepath.Join(name, name)
		checkRunOfEcho(t, log, "-o", log, "java", "Echo")
		checkRunOfEcho(t, log, "-o", log, "--runtime", "java", "env", "java", "Echo")
	}
}

func TestRunPassesSignalsOn(t *testing.T) {
	inRunFolder(t, "script", "#!/bin/sh\necho ready\nexec sleep 20\n")
	output, stdout := io.Pipe()
	go func() {
		if _, err := bufio.NewReader(output).ReadString('\n'); err == nil {
			_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
		}
	}()
	status, stderr := runWithoutDisplay(t, nil, stdout, "--runtime", "haskell", "./script")
	if left, _ := filepath.Glob("run-*"); status != 128+int(syscall.SIGTERM) || !strings.Contains(stderr, "wrote no log") || len(left) > 0 {
		t.Errorf("status %d, left %v: %s; want the signal's status, nothing left and \"wrote no log\"",
			status, left, stderr)
	}
}

func TestRunFollowsInTheWindow(t *testing.T) {
	inRunFolder(t, "script", "#!/bin/sh\necho events >\"${GHCRTS##*-ol}\"\nexit 3\n")
	var seen []byte
	var stderr bytes.Buffer
	window := func(_ context.Context, request WindowRequest) (err error) {
		log := <-request.Logs
		if _, running := <-request.Logs; !running {
			seen, err = os.ReadFile(log)
		}
		return err
	}
	status := Program{Stderr: &stderr, OpenWindow: window}.Run(t.Context(), []string{"run", "--runtime", "haskell", "./script"})
	if status != 3 || string(seen) != "events\n" || !strings.HasPrefix(stderr.String(), "fermata: the log is kept") {
		t.Errorf("status %d, the window saw %q: %s; want status 3, the events and \"the log is kept\"",
			status, seen, &stderr)
	}
}

func TestRunExplainsWhatItCannotStart(t *testing.T) {
	inRunFolder(t, "only-here", "#!/bin/sh\n")
	for want, args := range map[string][]string{
		"--runtime":         {"./only-here"},
		"write ./only-here": {"only-here"},
		"java -jar app.jar": {"app.jar"},
		"java or haskell":   {"--runtime", "go", "./only-here"},
		"input":             {"-o", "only-here", "--runtime", "haskell", "./only-here"},
	} {
		if status, stderr := runWithoutDisplay(t, nil, nil, args...); status != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%v: status %d, want %q in: %s", args, status, want, stderr)
		}
	}
}
