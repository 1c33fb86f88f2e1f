package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"fermata/loaders/eventlog/inspect"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
)

func (a *app) simulateCommand() *cobra.Command {
	return a.stepsCommand(inspect.Machines(), inspect.Simulate, &cobra.Command{
		Use:     "simulate MACHINE FILE",
		Short:   "Print each step that validate takes",
		Long:    "Print each event that a state machine takes in, with the state that it leads to, and then the verdict.",
		Example: "  fermata simulate threads app.eventlog | tail",
	})
}

type stepPrinter func(context.Context, io.Writer, *ordered.Log, inspect.Machine) (inspect.Verdict, error)

// stepsCommand completes a command that prints the steps of one machine.
func (a *app) stepsCommand(machines []inspect.Machine, printSteps stepPrinter, cmd *cobra.Command) *cobra.Command {
	cmd.GroupID, cmd.Args = groupEventlog, arguments(2, 2)
	cmd.Long += machineHelp(machines)
	cmd.ValidArgsFunction = offerFirst(inspect.MachineNames(machines)...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		machine, err := inspect.FindMachine(machines, args[0])
		if err != nil {
			return usageError(cmd, err)
		}
		return a.withEventlog(cmd.Context(), args[1], bounds{}, func(log *ordered.Log, _ model.Range) error {
			verdict, err := printSteps(cmd.Context(), a.Stdout, log, machine)
			if err != nil {
				return err
			}
			return a.printVerdicts(verdict)
		})
	}
	return cmd
}
