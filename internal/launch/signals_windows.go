package launch

import (
	"os"
	"os/exec"
	"syscall"
)

func passedSignals() []os.Signal { return []os.Signal{os.Interrupt} }

// pass has nothing to do, because the console gives Ctrl+C to every process that is attached to it.
func pass(*os.Process, os.Signal) {}

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }

func ownProcessGroup(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func isRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	return err == nil && process.Release() == nil
}
