package cli

import (
	"github.com/spf13/cobra"

	"fermata/internal/export/convert"
)

func (a *app) convertCommand() *cobra.Command {
	var (
		shaping Shaping
		within  bounds
		output  string
		samples convert.ProfileChoice
	)
	cmd := &cobra.Command{
		Use:     "convert SOURCE... -o OUT",
		GroupID: groupHandOn,
		Short:   "Convert to a Chrome trace, a CSV of pauses or a pprof profile",
		Long: `Convert traces for other tools. The suffix of OUT chooses the format:

  .json   a Chrome trace, for Perfetto
  .csv    one row for each pause, for a spreadsheet or DuckDB
  .pprof  a profile, for go tool pprof`,
		Example: "  fermata convert program.eventlog --from 1s --to 2s -o program.json\n  fermata convert gc.log -o pauses.csv",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := convert.CheckName(output); err != nil {
				return err
			}
			return a.onOneAxis(cmd.Context(), args, &shaping, within, func(l *loaded) error {
				return samples.Save(cmd.Context(), output, l.inputs, l.scene.Parts, l.within)
			})
		},
	}
	outputFlag(cmd, &output, "write to `FILE`: .json, .csv or .pprof")
	flags := cmd.Flags()
	flags.StringVar(&samples.ID, "profile", "", "for .pprof, write the profile with this `ID`: cpu, allocation, waits, ...")
	flags.StringVar(&samples.Thread, "thread", "", "for .pprof, keep the thread or family with this `NAME`")
	flags.StringVar(&samples.Span, "span", "", "for .pprof, keep the samples inside spans with this `NAME`")
	within.flags(cmd)
	shaping.pauseFlags(cmd)
	shaping.axisFlags(cmd)
	return cmd
}
