//go:build !windows

package launch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

func passedSignals() []os.Signal {
	return []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2}
}

// pass holds back what the terminal has already sent to the program: a second Ctrl+C ends a Haskell program at once,
// without its last events.
func pass(process *os.Process, signal os.Signal) {
	if fromKeyboard := signal == syscall.SIGINT || signal == syscall.SIGQUIT; !fromKeyboard || !inForeground() {
		_ = process.Signal(signal) // it may have just ended
	}
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close() //nolint:errcheck // only asked
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

func ownProcessGroup(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// isRunning is false of a process that has ended, even if its parent is yet to collect it.
func isRunning(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // only Linux has it
	return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) && !bytes.Contains(status, []byte("(zombie)"))
}
