package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"fermata/internal/outfile"
	"fermata/loaders/eventlog/edit"
)

func (a *app) mergeCommand() *cobra.Command {
	var options edit.MergeOptions
	var output string
	cmd := &cobra.Command{
		Use:     "merge -o OUT FILE FILE...",
		GroupID: groupEventlog,
		Short:   "Join GHC eventlogs into one, aligned by wall clock",
		Long: `Join GHC eventlogs into one. Each keeps its own capabilities, threads, tasks and cost centres.

The order of ghc-events, merge OUT FILE FILE, works too, but only if OUT does not exist.`,
		Example: "  fermata merge -o both.eventlog server.eventlog client.eventlog",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Environment = a.settings.Secrets.Reveal
			if output != "" {
				return a.merge(cmd.Context(), output, args, options)
			}
			if len(args) < 3 {
				return usageError(cmd, errors.New("merge needs -o and the file to write"))
			}
			if _, err := os.Lstat(args[0]); err == nil || args[0] == "-" {
				return fmt.Errorf("%s exists, and may be meant as an input: name the file to write with -o", args[0])
			}
			return a.merge(cmd.Context(), args[0], args[1:], options)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the eventlog to `FILE`")
	cmd.Flags().BoolVar(&options.AlignStarts, "align-starts", false, "start every log at zero, whatever its wall clock says")
	return cmd
}

func (a *app) merge(ctx context.Context, output string, args []string, options edit.MergeOptions) error {
	sources, err := a.resolve(ctx, args...)
	if err != nil {
		return err
	}
	return a.withEventlogs(ctx, sources, func(logs []edit.Input) error {
		return outfile.Write(output, a.inputs, func(w io.Writer) error {
			remarks, err := edit.Merge(ctx, w, logs, options)
			for _, remark := range remarks {
				a.tell(remark)
			}
			return err
		})
	})
}
