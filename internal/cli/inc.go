package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"fermata/loaders"
	"fermata/loaders/eventlog/inspect"
	"fermata/model"
	"fermata/timeline/scenes"
)

func (a *app) incCommand() *cobra.Command {
	var options listingOptions
	var follow bool
	cmd := &cobra.Command{
		Use:     "inc [force] FILE",
		GroupID: groupEventlog,
		Short:   "Print the events of a GHC eventlog as they arrive",
		Long: `Print the events of a GHC eventlog in the order of the file, as they arrive.

The runtime writes a capability's events only when its buffer fills, unless it is run with
--eventlog-flush-interval. That option can hang a threaded GHC 9.10.3 program at exit.`,
		Example: `  fermata inc --follow app.eventlog --type marker
  fermata inc unix:/tmp/app.sock --json`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 2 && args[0] != "force" {
				return usageError(cmd, fmt.Errorf("inc takes one file, and has no use for %q", args[1]))
			}
			if a.clock == scenes.Wall && asksForClock(cmd) {
				return errors.New("inc prints events before it knows the wall clock: use show")
			}
			return a.inc(cmd.Context(), args[len(args)-1], &options, follow || len(args) == 2)
		},
	}
	options.listingFlags(cmd)
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "wait at the end of the file for more, as force does")
	return cmd
}

func (a *app) inc(ctx context.Context, arg string, options *listingOptions, follow bool) error {
	listing, err := a.listing(options)
	if err != nil {
		return err
	}
	// The length and the wall clock of a log are not known until its end.
	listing.Range, err = options.on(&model.Trace{Name: "a log that is still being read", Duration: model.Forever})
	if err != nil {
		return err
	}
	sources, err := a.resolveOne(ctx, arg)
	if err != nil {
		return err
	}
	session := loaders.Open(sources[0], loaders.Options{Follow: follow, Stdin: a.Stdin, Format: inspect.Incremental(a.Stdout, listing)})
	defer func() { _ = session.Close() }() // only read
	trace, err := session.Load(ctx)
	if trace != nil {
		printNotices(a.Stderr, trace.Name, trace.Notices)
	}
	return err
}
