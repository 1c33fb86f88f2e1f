package cli

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"fermata/internal/launch"
)

func (a *app) runCommand() *cobra.Command {
	var request launch.Request
	var noWindow bool
	cmd := &cobra.Command{
		Use:     "run [flags] -- PROGRAM [ARG...]",
		GroupID: groupAnswers,
		Short:   "Start a Java or Haskell program with logging on, and follow it",
		Long: `Start a Java or Haskell program with logging on, and follow it in the window.

Its input, output, signals and exit status pass through, and its log is kept. With no
display, a summary goes to standard error when it ends.`,
		Example: `  fermata run -- java -Xmx1g -jar service.jar
  fermata run -o server.eventlog -- ./server +RTS -N4
  fermata run --runtime java -- bin/start-service`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Command = args
			request.Environment = a.settings.Secrets.Reveal
			request.Stdin = a.Stdin
			request.Stdout = a.Stdout
			request.Stderr = a.Stderr
			request.Warn = a.complain
			process, err := launch.Start(cmd.Context(), request)
			if err != nil {
				return err
			}
			watched := !noWindow && a.watch(cmd.Context(), process)
			status := process.Wait()
			logs, idle := process.Logs()
			if len(logs) == 0 {
				a.complain(fmt.Errorf("%s wrote no log.\n%s", args[0], process.Silent))
				return exitStatus(status)
			}
			if !watched {
				files := slices.Clone(logs)
				if process.Recording != "" {
					files = append(files, process.Recording)
				}
				// Ctrl+C is how a server is stopped, so the summary must outlast it. Standard output is the program's.
				a.summarise(context.WithoutCancel(cmd.Context()), a.Stderr, files)
			}
			a.tellWhereKept(logs, idle, process.Recording)
			return exitStatus(status)
		},
	}
	clockFlags(cmd)
	cmd.Flags().SetInterspersed(false) // flags after the program's name are its own
	cmd.Flags().StringVarP(&request.Log, "output", "o", "", "keep the log in `FILE` (default run-DATE-TIME-PID in this folder)")
	cmd.Flags().BoolVar(&request.HeapMap, "heap-map", false, "also record what the heap map needs")
	cmd.Flags().BoolVar(&request.Flight, "jfr", false, "also make a Flight Recorder file, which tells of threads and code")
	cmd.Flags().StringVar(&request.Runtime, "runtime", "", "the program is a script that starts `java` or haskell")
	cmd.Flags().BoolVar(&noWindow, "no-window", false, "print the summary even if there is a display")
	return cmd
}

func (a *app) tellWhereKept(logs, idle []string, recording string) {
	a.tell("the log is kept in " + logs[0])
	for _, log := range logs[1:] {
		a.tell("another JVM's log is kept in " + log)
	}
	for _, log := range idle {
		a.tell("a JVM that never collected left " + log)
	}
	if recording != "" {
		a.tell("the recording is kept in " + recording)
	}
}

// mostFollowed bounds the logs in the window, since a build tool can start hundreds of JVMs.
const mostFollowed = 8

// watch follows the logs until the window is closed, and reports whether there was a window.
func (a *app) watch(ctx context.Context, process *launch.Process) bool {
	logs, closed := make(chan string, mostFollowed), make(chan struct{})
	defer close(closed)
	go func() {
		defer close(logs)
		followed := 0
		process.Watch(closed, func(log string) {
			followed++
			if followed <= mostFollowed {
				logs <- log
			}
		})
	}()
	request := WindowRequest{Settings: a.settings, Logs: logs, Remark: process.Remark}
	if a.OpenWindow(ctx, request) != nil {
		return false
	}
	select {
	case <-process.Ended():
	case <-ctx.Done():
	default:
		a.tell("the program is still running; Ctrl+C stops it")
	}
	return true
}

func (a *app) summarise(ctx context.Context, w io.Writer, logs []string) {
	err := a.printStats(ctx, w, logs, &statsOptions{})
	if err != nil && err != exitUnusable { //nolint:errorlint // eachTrace returns it bare, having said why
		a.complain(err)
	}
}
