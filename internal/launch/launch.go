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
	"strings"
	"time"

	"fermata/internal/outfile"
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
	// Runtime is Java or Haskell when the program is a script that starts one. The flags then go in the environment.
	Runtime string

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Process is a program that has been started.
type Process struct {
	Log string
	// Silent says what to try if the log is still empty at the end.
	Silent string
	// Remark, if set, is something to know while watching.
	Remark string

	ended  chan struct{}
	status int
}

// recipe is how one runtime is made to write a trace.
type recipe struct {
	suffix   string
	variable string // the environment variable that takes flags
	// flags go before the program's own arguments, between the two brackets if there are any.
	flags    func(log string) []string
	brackets []string
	ownLog   string // set if the command already asks for the only log that the runtime can write
	silent   string
	remark   string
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
	process := &Process{Log: how.ownLog, Silent: how.silent, Remark: how.remark, ended: make(chan struct{})}
	if process.Log == "" {
		if process.Log, err = createLog(request, command.Path, how.suffix); err != nil {
			return nil, err
		}
	}
	how.apply(command, process.Log, request.Runtime != "")
	command.Stdin, command.Stdout, command.Stderr = request.Stdin, request.Stdout, request.Stderr

	signals := make(chan os.Signal, len(passedSignals()))
	for _, passed := range passedSignals() {
		if !signal.Ignored(passed) { // as under nohup, which has to hold for the program too
			signal.Notify(signals, passed)
		}
	}
	if err := command.Start(); err != nil {
		signal.Stop(signals)
		process.DropEmptyLog()
		return nil, err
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

// DropEmptyLog removes the log if nothing was written to it, and reports whether there is none now.
func (p *Process) DropEmptyLog() bool {
	info, err := os.Stat(p.Log)
	if err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		_ = os.Remove(p.Log) // an empty file does no harm
		return true
	}
	return err != nil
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
		return haskellRecipe(request, rts{eventlog: true}), nil
	case name == "java" || name == "javaw":
		return javaRecipe(ctx, request, path)
	case request.Runtime == Java:
		return javaRecipe(ctx, request, scriptsJava())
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
	return haskellRecipe(request, runtime), nil
}

// createLog leaves an empty file, so that a folder that cannot be written to shows before the program starts, and
// so that nothing older is taken for its trace. The path is absolute because a script may change folder.
func createLog(request Request, program, suffix string) (string, error) {
	name := request.Log
	if name == "" {
		name = fmt.Sprintf("run-%s-%d%s", time.Now().Format("20060102-150405"), os.Getpid(), suffix)
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	if request.Runtime == Haskell && strings.ContainsAny(path, " \t") {
		return "", fmt.Errorf("GHCRTS cannot hold the space in %s: name another log with -o", path)
	}
	if strings.Contains(path, "%p") || strings.Contains(path, "%t") {
		return "", fmt.Errorf("a JVM would expand the %% in %s: name another log with -o", path)
	}
	return path, outfile.Write(name, outfile.Inputs{Paths: append([]string{program}, request.Command[1:]...)}, func(io.Writer) error { return nil })
}

func (r recipe) apply(command *exec.Cmd, log string, byEnvironment bool) {
	flags := r.flags(log)
	if byEnvironment {
		for i, flag := range flags {
			if strings.Contains(flag, " ") {
				flags[i] = "'" + flag + "'"
			}
		}
		value := strings.TrimSpace(os.Getenv(r.variable) + " " + strings.Join(flags, " "))
		command.Env = append(os.Environ(), r.variable+"="+value)
		return
	}
	if r.brackets != nil {
		flags = append(append([]string{r.brackets[0]}, flags...), r.brackets[1])
	}
	command.Args = append(append([]string{command.Args[0]}, flags...), command.Args[1:]...)
}
