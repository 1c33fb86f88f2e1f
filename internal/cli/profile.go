package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"fermata/loaders/eventlog/inspect"
)

func (a *app) profileCommand() *cobra.Command {
	machines := slices.DeleteFunc(inspect.Machines(), func(m inspect.Machine) bool { return !m.Timed })
	return a.stepsCommand(machines, inspect.Profile, &cobra.Command{
		Use:     "profile threads|sparks FILE",
		Short:   "Print how long each thread stayed in each state",
		Long:    "Print a tab-separated line whenever a thread leaves a state, and then the verdict.",
		Example: "  fermata profile threads app.eventlog | sort -t$'\\t' -k4nr | head",
	})
}
