//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
)

// process prepares the program as a real process, started by a shell after some set-up, with its own temporary folder.
func process(t *testing.T, setUp string, args ...string) (cmd *exec.Cmd, stderr *strings.Builder, temporary string) {
	t.Helper()
	cmd = exec.Command("sh", append([]string{"-c", setUp + `exec "$0" "$@"`, os.Args[0]}, args...)...)
	stderr, temporary = &strings.Builder{}, t.TempDir()
	cmd.Env, cmd.Stderr = append(os.Environ(), asProgram+"=1", "TMPDIR="+temporary), stderr
	return cmd, stderr, temporary
}

func mustHaveFiles(t *testing.T, folder string, count int) {
	t.Helper()
	if files, _ := os.ReadDir(folder); len(files) != count {
		t.Errorf("the folder holds %v; want %d files", files, count)
	}
}

func TestAFullDiskKeepsTheOldFile(t *testing.T) {
	for _, line := range []string{"export a.png", "export a.svg", "export a.pdf", "report a.html", "convert a.json"} {
		command, name, _ := strings.Cut(line, " ")
		old := fileOf(t, name, "old")
		cmd, stderr, _ := process(t, "ulimit -f 4; ", command, demo("server.eventlog"), "-o", old)
		_ = cmd.Run()
		if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), "cannot write "+old) {
			t.Errorf("%s: %v: %s; want status 2 and \"cannot write\"", line, cmd.ProcessState, stderr)
		}
		if mustHaveFiles(t, filepath.Dir(old), 1); string(corpus.Read(t, old)) != "old" {
			t.Errorf("%s changed the old file", line)
		}
	}
}

func TestLostOutputIsAnError(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("needs /dev/full")
	}
	for _, line := range []string{"stats", "stats --json", "check --max-pause 1h", "compare --before ..1s"} {
		cmd, stderr, _ := process(t, "exec >/dev/full; ", append(strings.Fields(line), fileOf(t, "gc.log", smallLog))...)
		if _ = cmd.Run(); cmd.ProcessState.ExitCode() != 2 || strings.Count(stderr.String(), "no space") != 1 {
			t.Errorf("%s: %v: %s; want status 2 and \"no space\", once", line, cmd.ProcessState, stderr)
		}
	}
}

func TestAClosedPipeIsQuietAndKeepsTheVerdict(t *testing.T) {
	for line, want := range map[string]int{"stats": 0, "stats --table pauses --csv": 0, "check --max-pause 1ms": 1} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		_ = reader.Close()
		cmd, stderr, _ := process(t, "", append(strings.Fields(line), fileOf(t, "gc.log", smallLog))...)
		cmd.Stdout = writer
		if _ = cmd.Run(); cmd.ProcessState.ExitCode() != want || stderr.Len() > 0 {
			t.Errorf("%s: %v: %s; want status %d and no complaint", line, cmd.ProcessState, stderr, want)
		}
		_ = writer.Close()
	}
}

func TestCtrlCLeavesNothingBehind(t *testing.T) {
	folder := t.TempDir()
	cmd, stderr, temporary := process(t, "", "report", "-", "-o", filepath.Join(folder, "a.html"))
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	// More than a pipe holds, so that the program is reading by the time that this returns.
	if _, err := stdin.Write([]byte(strings.Repeat(smallLog, 2000))); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Process.Signal(os.Interrupt)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 || stderr.Len() > 0 {
		t.Errorf("%v: %s; want status 130 and no complaint", cmd.ProcessState, stderr)
	}
	mustHaveFiles(t, folder, 0)
	mustHaveFiles(t, temporary, 0)
}

func TestARedirectedInputIsNotReplaced(t *testing.T) {
	log := fileOf(t, "gc.csv", smallLog)
	cmd, stderr, _ := process(t, `exec <"$4"; `, "convert", "-", "-o", log)
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != 2 || string(corpus.Read(t, log)) != smallLog {
		t.Errorf("%v: %s; want status 2 and the log unchanged", cmd.ProcessState, stderr)
	}
}
