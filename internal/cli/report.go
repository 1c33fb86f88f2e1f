package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"fermata/internal/export/report"
	"fermata/timeline/paint"
)

func (a *app) reportCommand() *cobra.Command {
	var (
		shaping Shaping
		within  bounds
		output  string
	)
	cmd := &cobra.Command{
		Use:     "report SOURCE... -o OUT.html",
		GroupID: groupHandOn,
		Short:   "Write findings, pictures and tables as one web page",
		Example: "  fermata report gc.log -o gc.html",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			palette, themeErr := paint.PaletteNamed(a.settings.Theme)
			if err := errors.Join(report.CheckName(output), themeErr); err != nil {
				return err
			}
			go paint.WarmFonts()
			shaping.buildsTracks = true
			return a.onOneAxis(cmd.Context(), args, &shaping, within, func(l *loaded) error {
				request := report.Request{
					Scene: l.scene, Range: l.within, Palette: palette, Thresholds: a.settings.Thresholds,
					Clock: a.clock, SkipEmpty: shaping.SkipEmpty,
				}
				return report.Save(cmd.Context(), output, l.inputs, request)
			})
		},
	}
	outputFlag(cmd, &output, "write to `FILE`, whose name ends in .html")
	within.flags(cmd)
	shaping.pauseFlags(cmd)
	shaping.sceneFlags(cmd)
	return cmd
}
