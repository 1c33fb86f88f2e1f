package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// jcmdTimeout leaves time to write out a large recording.
const jcmdTimeout = 2 * time.Minute

// JVM is a running JVM of the user's.
type JVM struct {
	PID  int
	Main string // its main class or jar, without the arguments, which may be secret
}

// JVMs lists the running JVMs that jcmd can see. It sends them nothing.
func JVMs(ctx context.Context) ([]JVM, error) {
	listing, err := jcmd(ctx, "-l")
	if err != nil {
		return nil, err
	}
	var jvms []JVM
	for line := range strings.Lines(listing) {
		number, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		main, _, _ := strings.Cut(rest, " ")
		pid, err := strconv.Atoi(number)
		if err == nil && !strings.HasSuffix(main, "sun.tools.jcmd.JCmd") {
			jvms = append(jvms, JVM{pid, filepath.Base(main)})
		}
	}
	slices.SortFunc(jvms, func(a, b JVM) int { return a.PID - b.PID })
	return jvms, nil
}

// checkJVM must pass before jcmd is given a process ID: jcmd calls with SIGQUIT, which ends any other program.
func checkJVM(ctx context.Context, pid int) error {
	// A JVM run with -XX:-UsePerfData is in no list, but Linux shows its library.
	libraries, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	if err == nil && !strings.Contains(string(libraries), "/libjvm.so") {
		return fmt.Errorf("process %d is not a JVM", pid)
	}
	if err == nil {
		return nil
	}
	jvms, err := JVMs(ctx)
	if err == nil && !slices.ContainsFunc(jvms, func(jvm JVM) bool { return jvm.PID == pid }) {
		err = fmt.Errorf("you have no JVM with the process ID %d; jcmd -l lists yours", pid)
	}
	return err
}

// jcmd returns what the JDK's tool printed. Its exit status does not tell whether the JVM did what was asked.
func jcmd(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, jcmdTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, jdkTool("jcmd"), args...)
	command.Env = withoutJavaOptions()
	ownProcessGroup(command) // so that Ctrl+C cannot cut short the taking back
	output, err := command.CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return "", errors.New("jcmd is not on the PATH or in JAVA_HOME: it comes with any JDK")
	}
	if err != nil {
		return "", fmt.Errorf("jcmd failed: %w\n%s", err, firstLines(string(output)))
	}
	return string(output), nil
}

// firstLines leaves out the stack trace of an exception.
func firstLines(output string) string {
	message, _, _ := strings.Cut(output, "\n\tat ")
	return strings.TrimSpace(message)
}
