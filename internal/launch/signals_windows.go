package launch

import "os"

func passedSignals() []os.Signal { return []os.Signal{os.Interrupt} }

// pass has nothing to do, because the console gives Ctrl+C to every process that is attached to it.
func pass(*os.Process, os.Signal) {}

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }
