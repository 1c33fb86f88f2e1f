package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"fermata/internal/launch"
	"fermata/model"
)

type attachOptions struct {
	launch.AttachRequest
	length   model.Time
	noWindow bool
}

func (a *app) attachCommand() *cobra.Command {
	var options attachOptions
	cmd := &cobra.Command{
		Use:     "attach PID",
		GroupID: groupAnswers,
		Short:   "Record a JVM that is already running, and follow it",
		Long: `Start a GC log and a Flight Recorder recording in a running JVM, and follow them in the window.

When the window is closed, the time is up or Ctrl+C is pressed, both are taken out of the JVM
again and kept as files. With no display, their summary is printed then. It needs jcmd.`,
		Example: `  fermata attach 4242
  fermata attach 4242 --for 30s --no-window -o incident`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			options.PID, err = strconv.Atoi(args[0])
			if err != nil || options.PID <= 0 {
				return usageError(cmd, fmt.Errorf("%q is not a process ID; jcmd -l lists those of your JVMs", args[0]))
			}
			options.Environment = a.settings.Secrets.Reveal
			return a.attach(cmd.Context(), &options)
		},
	}
	clockFlags(cmd)
	cmd.Flags().StringVarP(&options.Output, "output", "o", "",
		"keep the files in the folder `OUT`, or beside each other if it ends in .jfr or .log (default attach-DATE-TIME-PID)")
	cmd.Flags().Func("for", "stop recording after `TIME`", func(text string) (err error) {
		options.length, err = positiveDuration(text)
		return err
	})
	cmd.Flags().BoolVar(&options.noWindow, "no-window", false, "print the summary even if there is a display")
	return cmd
}

func (a *app) attach(ctx context.Context, options *attachOptions) error {
	attachment, err := launch.Attach(ctx, options.AttachRequest)
	if err != nil {
		return err
	}
	for _, warning := range attachment.Warnings {
		a.complain(errors.New(warning))
	}
	// The last call of Detach, below, reports its error.
	detach := func() { _ = attachment.Detach() }
	defer context.AfterFunc(ctx, detach)()
	if options.length > 0 {
		defer time.AfterFunc(time.Duration(options.length), detach).Stop()
	}
	paths, ended := make(chan string, 2), make(chan struct{})
	go func() {
		defer close(ended)
		defer close(paths)
		attachment.Watch(func(path string) { paths <- path })
	}()

	request := WindowRequest{Settings: a.settings, Logs: paths, Remark: "Closing the window ends the recording."}
	watched := !options.noWindow && attachment.IsLive() && a.OpenWindow(ctx, request) == nil
	if !watched {
		a.tell(fmt.Sprintf("recording process %d; Ctrl+C stops", options.PID))
		<-ended
	}
	problem := attachment.Detach()
	<-ended
	files := attachment.Files()
	if len(files) == 0 {
		return errors.Join(problem, errors.New("the JVM wrote nothing: it must be able to write to "+
			"the files' folder, which it cannot from a container or as another user"))
	}
	if !watched {
		a.summarise(context.WithoutCancel(ctx), a.Stdout, files)
	}
	for _, file := range files {
		a.tell("kept " + file)
	}
	if problem != nil {
		a.complain(problem)
		return exitUnusable
	}
	return nil
}
