package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"fermata/loaders/eventlog/inspect"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
	"fermata/timeline/scenes"
)

func (a *app) showCommand() *cobra.Command {
	var options listingOptions
	cmd := &cobra.Command{
		Use:     "show [caps|threads] FILE",
		GroupID: groupEventlog,
		Short:   "Print the events of a GHC eventlog in the order of time",
		Long: `Print the events of a GHC eventlog in the order of time, or grouped by capability or thread.

With no filter the text is that of ghc-events, but for secrets, which only --environment lets through.`,
		Example: `  fermata show app.eventlog | less
  fermata show app.eventlog --from 1.5s --to 1.6s --type gc
  fermata show app.eventlog --thread worker-3 --json`,
		Args:              arguments(1, 2),
		ValidArgsFunction: offerFirst("caps", "threads"),
		RunE: func(cmd *cobra.Command, args []string) error {
			show := inspect.Show
			switch {
			case len(args) == 1:
			case args[0] == "caps":
				show = inspect.ShowCaps
			case args[0] == "threads":
				show = inspect.ShowThreads
			default:
				return usageError(cmd, fmt.Errorf("show takes one file, and groups by caps or threads, not by %q", args[0]))
			}
			listing, err := a.listing(&options)
			if err != nil {
				return err
			}
			// Only a flag asks for stamps, since scripts rely on the text of ghc-events whatever the settings.
			if a.clock == scenes.Wall && asksForClock(cmd) {
				listing.Zone = cmp.Or(a.zone, time.Local)
			}
			file := args[len(args)-1]
			return a.withEventlog(cmd.Context(), file, options.bounds, func(log *ordered.Log, r model.Range) error {
				listing.Range = r
				return show(cmd.Context(), a.Stdout, log, listing)
			})
		},
	}
	options.listingFlags(cmd)
	return cmd
}
