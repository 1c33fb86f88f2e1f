// Package launch starts a Java or Haskell program with the flags that make it write a trace.
package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

// The runtimes that a Request can name.
const (
	Java    = "java"
	Haskell = "haskell"
)

// Request says what to start.
type Request struct {
	Command []string // the program and its arguments
	Log     string   // where the trace goes; empty makes up a name in the current folder
	HeapMap bool     // also record what the heap map needs
	// Flight also makes a Flight Recorder file beside the log, with the environment in it only if Environment is set.
	Flight, Environment bool
	// Runtime is Java or Haskell when the program is a script that starts one. The flags then go in the environment.
	Runtime string

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Warn is told what the user should know at once. It is called before the program can write to Stderr.
	Warn func(error)
}

// Process is a program that has been started.
type Process struct {
	// Silent says what to try if the log is still empty at the end.
	Silent string
	// Remark, if set, is something to know while watching.
	Remark string
	// Recording, if set, is the Flight Recorder file that the JVM writes as it ends.
	Recording string

	log     string
	jvms    *jvmLogs // set if each JVM writes a log of its own
	scratch scratch
	ended   chan struct{}
	status  int
}

// recipe is how one runtime is made to write a trace.
type recipe struct {
	suffix      string
	variable    string // the environment variable that takes the flags; without one, they go before the program's arguments
	flags       func(log string) []string
	accepts     func(log string) bool // whether the runtime can be given this path
	perJVM      bool
	javaRelease int    // zero for any other runtime
	ownLog      string // set if the command already asks for the only log that the runtime can write

	silent, remark, warning string
}

// Start starts the program. It outlives ctx, which covers only the preparations.
func Start(ctx context.Context, request Request) (*Process, error) {
	command := exec.Command(request.Command[0], request.Command[1:]...)
	if _, err := exec.LookPath(request.Command[0]); err != nil {
		return nil, notRunnable(request.Command[0], err)
	}
	how, err := recipeFor(ctx, request, command.Path)
	if err != nil {
		return nil, err
	}
	process := &Process{Silent: how.silent, Remark: how.remark, ended: make(chan struct{})}
	destination, err := process.prepareLog(request, how, command.Path)
	if err != nil {
		return nil, err
	}
	how.apply(command, destination)
	if request.Flight {
		if err := process.addFlight(command, how, request.Environment); err != nil {
			return nil, process.abandon(err)
		}
	}
	if how.warning != "" {
		request.Warn(errors.New(how.warning))
	}
	command.Stdin = request.Stdin
	command.Stdout = request.Stdout
	command.Stderr = request.Stderr

	signals := make(chan os.Signal, len(passedSignals()))
	for _, passed := range passedSignals() {
		if !signal.Ignored(passed) { // as under nohup, which has to hold for the program too
			signal.Notify(signals, passed)
		}
	}
	if err := command.Start(); err != nil {
		signal.Stop(signals)
		return nil, process.abandon(err)
	}
	go func() {
		for received := range signals {
			pass(command.Process, received)
		}
	}()
	go func() {
		_ = command.Wait() // the status tells
		signal.Stop(signals)
		close(signals)
		if how.variable == "" { // a script may have left a program that is yet to open its log
			process.scratch.remove()
		}
		process.dropEmptyRecording()
		process.status = exitStatus(command.ProcessState)
		close(process.ended)
	}()
	return process, nil
}

// Ended is closed when the program has ended.
func (p *Process) Ended() <-chan struct{} { return p.ended }

// Wait returns the program's exit status, which after a signal is 128 plus its number, as in a shell.
func (p *Process) Wait() int {
	<-p.ended
	return p.status
}

// prepareLog returns the path to give to the runtime.
func (p *Process) prepareLog(request Request, how recipe, program string) (destination string, err error) {
	if how.ownLog != "" {
		p.log = how.ownLog
		return p.log, nil
	}
	p.log, err = createLog(request, program, how.suffix)
	if err != nil {
		return "", err
	}
	destination = p.log
	pattern := ""
	accepts := how.accepts
	if how.perJVM {
		p.jvms = jvmLogsBeside(p.log)
		destination, pattern = p.jvms.folder, p.jvms.pattern()
		accepts = jvmAccepts // of a folder, JDK 8 asks no more than the others
	}
	destination, err = p.scratch.plain(destination, "log", accepts)
	if err != nil {
		return "", p.abandon(fmt.Errorf("the runtime cannot take the path %s: name another log with -o\n%w", p.log, err))
	}
	return filepath.Join(destination, pattern), nil
}

// abandon removes what was made for a program that does not start, and returns the reason.
func (p *Process) abandon(reason error) error {
	removeIfEmpty(p.log)
	p.dropEmptyRecording()
	p.scratch.remove()
	return reason
}

func notRunnable(program string, err error) error {
	if failure, ok := errors.AsType[*exec.Error](err); ok {
		err = failure.Err
	}
	info, statErr := os.Stat(program)
	switch {
	case strings.HasSuffix(program, ".jar"):
		return fmt.Errorf("%s is no program by itself: use fermata run -- java -jar %[1]s", program)
	case statErr == nil && !info.IsDir() && filepath.Base(program) == program:
		return fmt.Errorf("%s is not on the PATH: write ./%[1]s for the one in this folder", program)
	}
	return fmt.Errorf("cannot run %s: %w", program, err)
}

func recipeFor(ctx context.Context, request Request, path string) (recipe, error) {
	switch name := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe"); {
	case request.Runtime != "" && request.Runtime != Java && request.Runtime != Haskell:
		return recipe{}, fmt.Errorf("the runtime is %s or %s, not %q", Java, Haskell, request.Runtime)
	case request.Runtime == Haskell:
		return haskellRecipe(request, rtsoptsUnknown), nil
	case name == "java" || name == "javaw":
		return javaRecipe(ctx, request, path)
	case request.Runtime == Java:
		return javaRecipe(ctx, request, jdkTool("java"))
	}
	runtime, found, err := findRTS(path)
	switch {
	case err != nil:
		return recipe{}, err
	case !found:
		return recipe{}, fmt.Errorf("%s is neither java nor a program built by GHC.\n"+
			"If it is a script that starts one, add --runtime %s or --runtime %s before the --", request.Command[0], Java, Haskell)
	case !runtime.eventlog:
		return recipe{}, fmt.Errorf("%s was built without eventlog support.\n%s", request.Command[0], relinkAdvice)
	}
	return haskellRecipe(request, runtime.options), nil
}

func (r recipe) apply(command *exec.Cmd, log string) {
	flags := r.flags(log)
	if r.variable == "" {
		command.Args = slices.Insert(command.Args, 1, flags...)
		return
	}
	for i, flag := range flags {
		// A JVM splits the variable at spaces and takes off one pair of quotes. GHCRTS is never given either.
		if r.perJVM && strings.ContainsAny(flag, " \t\n\"") {
			flags[i] = "'" + flag + "'"
		}
	}
	value := strings.TrimSpace(os.Getenv(r.variable) + " " + strings.Join(flags, " "))
	command.Env = append(os.Environ(), r.variable+"="+value)
}
