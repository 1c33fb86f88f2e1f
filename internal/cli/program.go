// Package cli is the command line, one file per command. Streams and the window are handed in, so that a whole
// command runs inside a test. Results go to standard output, and all else to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"fermata/model"
)

// Program is what the commands know of the world.
type Program struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Metadata       []byte // FyneApp.toml
	// OpenWindow returns when the window is closed. It is called on the goroutine that called Run.
	OpenWindow func(context.Context, WindowRequest) error
}

// exitStatus ends a command that has already said all that there is to say.
type exitStatus int

const (
	exitViolation   exitStatus = 1 // check or validate found one
	exitUnusable    exitStatus = 2 // wrong usage, or nothing usable in the input
	exitInterrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Run carries out a command line and returns its exit status.
func (p Program) Run(ctx context.Context, args []string) int {
	a := &app{Program: p, interrupted: ctx}
	ctx, stop := a.interruptible()
	defer stop()
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args in place of nil
	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return int(exitInterrupted)
	case closedPipe(err):
		return 0
	}
	p.complain(err)
	return int(exitUnusable)
}

// interruptible returns the context of a command. Ctrl+C ends it, except while a socket is being read: then it only
// hangs up, since nothing else may ever end the reading.
func (a *app) interruptible() (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(a.interrupted))
	if a.interrupted.Err() != nil {
		cancel()
	}
	stop := context.AfterFunc(a.interrupted, func() {
		if !a.readsSocket.Load() {
			cancel()
		}
	})
	return ctx, func() {
		stop()
		cancel()
	}
}

// tell gives the user a line that is no result.
func (p Program) tell(line string) { _, _ = fmt.Fprintln(p.Stderr, "fermata:", model.Printable(line)) }

func (p Program) complain(err error) {
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	for i := range lines {
		lines[i] = model.Printable(lines[i])
	}
	_, _ = fmt.Fprintln(p.Stderr, "fermata:", strings.Join(lines, "\n"))
}

// Interruptible returns a context that Ctrl+C ends, so that a command unwinds and removes its temporary files.
// A second Ctrl+C ends the process at once. A closed pipe becomes an error from Write, for the same reason.
func Interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // unlike Ignore, this is not passed on to children
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // closing the terminal must not drop the link to a GCSpy server
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(parent, endings...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
