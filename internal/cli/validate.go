package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"fermata/loaders/eventlog/inspect"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
)

func (a *app) validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "validate [MACHINE] FILE",
		GroupID: groupEventlog,
		Short:   "Check that a GHC eventlog tells a possible story",
		Long: `Check a GHC eventlog against one state machine or all of them, and exit 1 if it breaks one.
A log that is cut short or starts mid-run is incomplete, which is not a failure.` + machineHelp(inspect.Machines()),
		Example:           "  fermata validate app.eventlog\n  fermata validate threads app.eventlog",
		Args:              arguments(1, 2),
		ValidArgsFunction: offerFirst(inspect.MachineNames(inspect.Machines())...),
		RunE: func(cmd *cobra.Command, args []string) error {
			machines := inspect.Machines()
			if len(args) == 2 {
				machine, err := inspect.FindMachine(machines, args[0])
				if err != nil {
					return usageError(cmd, err)
				}
				machines = []inspect.Machine{machine}
			}
			return a.withEventlog(cmd.Context(), args[len(args)-1], bounds{}, func(log *ordered.Log, _ model.Range) error {
				verdicts, err := inspect.Validate(cmd.Context(), log, machines)
				if err != nil {
					return err
				}
				return a.printVerdicts(verdicts...)
			})
		},
	}
}

func machineHelp(machines []inspect.Machine) string {
	var help strings.Builder
	for _, machine := range machines {
		fmt.Fprintf(&help, "\n  %-10s  %s", machine.Name, machine.Rules)
	}
	return "\n\nMachines:" + help.String()
}

func (a *app) printVerdicts(verdicts ...inspect.Verdict) error {
	var text strings.Builder
	worst := inspect.Valid
	for _, verdict := range verdicts {
		fmt.Fprintln(&text, verdict)
		worst = max(worst, verdict.Outcome)
	}
	_, err := fmt.Fprintf(a.Stdout, "%sThe log is %s.\n", &text, worst)
	if worst == inspect.Invalid {
		return exitViolation
	}
	return err
}
