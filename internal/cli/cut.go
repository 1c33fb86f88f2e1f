package cli

import (
	"io"

	"github.com/spf13/cobra"

	"fermata/internal/outfile"
	"fermata/loaders/eventlog/edit"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
)

func (a *app) cutCommand() *cobra.Command {
	var options edit.CutOptions
	var within bounds
	var output string
	cmd := &cobra.Command{
		Use:     "cut FILE -o OUT --from TIME --to TIME",
		GroupID: groupEventlog,
		Short:   "Write a range of a GHC eventlog as a small log of its own",
		Long: `Write a range of a GHC eventlog as a small log of its own, for a bug report.

It keeps its times, thread labels and definitions. Without --environment, it drops the environment
and the values of arguments that look like credentials.`,
		Example: "  fermata cut app.eventlog -o stall.eventlog --from 1.5s --to 1.6s",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Environment = a.settings.Secrets.Reveal
			return a.withEventlog(cmd.Context(), args[0], within, func(log *ordered.Log, r model.Range) error {
				return outfile.Write(output, a.inputs, func(w io.Writer) error {
					return edit.Cut(cmd.Context(), w, log, r, options)
				})
			})
		},
	}
	outputFlag(cmd, &output, "write the eventlog to `FILE`")
	within.flags(cmd)
	cmd.Flags().BoolVar(&options.FromZero, "from-zero", false, "count times from the start of the range")
	return cmd
}
