package cli

import (
	"github.com/spf13/cobra"

	"fermata/internal/config"
	"fermata/model"
	"fermata/timeline/scenes"
)

// clockFlags adds the flags of every command that prints, draws or reads a time. They are read through the config.
func clockFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	if flags.Lookup("clock") != nil {
		return
	}
	flags.String("clock", "", "tell times by `CLOCK`: auto, elapsed, uptime or wall")
	flags.String("zone", "", "print and read the wall clock in `ZONE`: log, utc, local, or such as Europe/Berlin")
	offer(cmd, "clock", "auto", "elapsed", "uptime", "wall")
	offer(cmd, "zone", config.LogZone, "utc", "local")
}

// timeFormat prints a trace's instants as the settings ask.
func (a *app) timeFormat(trace *model.Trace) scenes.TimeFormat {
	return scenes.TimeFormat{Clock: a.clock, Part: scenes.Part{Trace: trace}}
}

func asksForClock(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("clock") || cmd.Flags().Changed("zone")
}
