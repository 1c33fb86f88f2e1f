//go:build !windows

package cli

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"fermata/internal/testkit/corpus"
)

// busySource makes garbage slowly until its input is closed.
const busySource = `public class Busy {
	static volatile Object kept;
	public static void main(String[] args) throws Exception {
		Thread worker = new Thread(() -> {
			for (;; java.util.concurrent.locks.LockSupport.parkNanos(1000000)) kept = new byte[100000];
		});
		worker.setDaemon(true);
		worker.start();
		System.out.println("ready");
		System.in.read();
	}
}`

const plantedSecret = "s3cret-of-the-environment"

// startBusy returns the process ID of a JVM that runs until its input is closed, or the test ends.
func startBusy(t *testing.T) (pid string, input io.Closer) {
	inRunFolder(t, "Busy.java", busySource)
	compileForRun(t, "javac", "Busy.java")
	java := exec.Command("java", "-Xmx32m", "-XX:+UseSerialGC", "Busy")
	java.Env = append(os.Environ(), "DB_PASSWORD="+plantedSecret)
	input, _ = java.StdinPipe()
	output, _ := java.StdoutPipe()
	if err := java.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = input.Close()
		_ = java.Wait()
	})
	_, _ = bufio.NewReader(output).ReadString('\n')
	return strconv.Itoa(java.Process.Pid), input
}

func askJVM(t *testing.T, pid string, command ...string) string {
	t.Helper()
	answer, err := exec.Command("jcmd", append([]string{pid}, command...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("jcmd: %v: %s", err, answer)
	}
	return string(answer)
}

func TestAttachRecordsAndTakesBackWhatItAdded(t *testing.T) {
	if testing.Short() {
		t.Skip("starts several JVMs")
	}
	pid, _ := startBusy(t)
	before := askJVM(t, pid, "VM.log", "list")
	const folder = "an odd: 100% folder"
	got := invoke(t, "attach", pid, "--for", "2s", "--no-window", "-o", folder)
	if got.status != 0 {
		t.Fatalf("got %+v, want exit 0", got)
	}
	mustHold(t, got.stdout, "Findings", "Allocation Failure")
	mustHold(t, askJVM(t, pid, "JFR.check"), "No available recordings")
	if after := askJVM(t, pid, "VM.log", "list"); after != before {
		t.Errorf("got the log outputs\n%s\nwant\n%s", after, before)
	}
	for _, name := range []string{"gc.log", "recording.jfr"} {
		path := filepath.Join(folder, name)
		record := parsed[struct{ Pauses struct{ Count, Full int } }](t, invoke(t, "stats", "--json", path).stdout)
		if record.Pauses.Count == 0 || record.Pauses.Full > 0 {
			t.Errorf("%s: got %+v, want some pauses and no Full GC", name, record.Pauses)
		}
		if strings.Contains(string(corpus.Read(t, path)), plantedSecret) {
			t.Errorf("%s: got the environment's secret in it, want none", name)
		}
		if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
			t.Errorf("%s: got the mode %v, want it private", name, info.Mode())
		}
	}
}

func TestAttachLeavesAnotherProgramAlone(t *testing.T) {
	sleeper := exec.Command("sleep", "60")
	if err := sleeper.Start(); err != nil {
		t.Fatal(err)
	}
	got := invoke(t, "attach", strconv.Itoa(sleeper.Process.Pid), "--no-window", "-o", t.TempDir())
	_ = sleeper.Process.Kill()
	_ = sleeper.Wait()
	if signal := sleeper.ProcessState.Sys().(syscall.WaitStatus).Signal(); got.status != 2 || signal != syscall.SIGKILL {
		t.Errorf("got %+v and the signal %v, want exit 2 and no signal but ours", got, signal)
	}
}
