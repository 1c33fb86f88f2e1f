package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fermata/internal/export/picture"
	"fermata/internal/stats"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/compare"
	"fermata/timeline/figure"
)

type compareOptions struct {
	Shaping
	figureOptions
	both   bounds
	each   [2]bounds
	json   bool
	output string
}

func (a *app) compareCommand() *cobra.Command {
	var options compareOptions
	cmd := &cobra.Command{
		Use:     "compare SOURCE...",
		GroupID: groupAnswers,
		Short:   "Set two runs or ranges side by side, or find the odd one among many",
		Example: `  fermata compare old.log new.log
  fermata compare old.log new.log --view mmu -o mmu.png
  fermata compare gc.log --before 0s..1m --after 59m..
  fermata compare pods/`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.output == "" && (cmd.Flags().Changed("view") || len(options.set) > 0) {
				return usageError(cmd, errors.New("--view and --set need -o and the picture to write"))
			}
			return a.compare(cmd, args, &options)
		},
	}
	for s, name := range [...]string{"before", "after"} {
		cmd.Flags().Func(name, "take only this `RANGE` as "+name+", such as 1s..2.5s", func(text string) error {
			from, to, found := strings.Cut(text, "..")
			options.each[s] = (bounds{from, to})
			if !found {
				return errors.New("write it as FROM..TO, where either may be left out")
			}
			return nil
		})
	}
	cmd.Flags().BoolVar(&options.json, "json", false, "print one JSON object")
	cmd.Flags().StringVarP(&options.output, "output", "o", "", "also draw the two over each other in `FILE`: .png, .svg or .pdf")
	options.figureFlags(cmd, "histogram", []string{"histogram", "mmu", "flame"})
	themeFlag(cmd)
	options.both.flags(cmd)
	options.pauseFlags(cmd)
	return cmd
}

func (a *app) compare(cmd *cobra.Command, args []string, options *compareOptions) error {
	ctx := cmd.Context()
	sources, err := a.compareSources(ctx, args)
	if err != nil {
		return err
	}
	if len(sources) >= compare.LeastFleet {
		return a.compareFleet(ctx, sources, options)
	}
	return a.withSources(ctx, sources, &Shaping{Replicas: options.Replicas}, func(l *loaded) error {
		switch {
		case len(l.traces) >= compare.LeastFleet:
			return a.compareLoaded(ctx, l.traces, options)
		case len(l.traces) == 1 && options.each[0] == options.each[1]:
			return usageError(cmd, errors.New("compare needs two sources, or one with --before and --after"))
		}
		return a.compareTwo(ctx, l, options)
	})
}

func (a *app) compareTwo(ctx context.Context, l *loaded, options *compareOptions) error {
	for i := range l.traces { // the shaping must suit both
		_, err := options.build(ctx, l.traces[i:i+1], nil)
		if err != nil {
			return err
		}
	}
	var sides [2]compare.Side
	for s, within := range options.each {
		trace := l.traces[s%len(l.traces)]
		r, err := cmp.Or(within, options.both).on(trace)
		if err != nil {
			return err
		}
		sides[s] = compare.Side{Trace: trace, Range: r}
	}
	comparisons, err := compare.Tables(ctx, sides[0], sides[1])
	if err == nil && options.output != "" {
		err = a.drawComparison(ctx, sides, options)
	}
	if err != nil {
		return err
	}
	if options.json {
		return a.comparisonJSON(ctx, sides, comparisons, &options.Shaping)
	}
	return a.comparisonText(ctx, sides, comparisons)
}

func (a *app) drawComparison(ctx context.Context, sides [2]compare.Side, options *compareOptions) error {
	page, err := a.page()
	if err != nil {
		return err
	}
	subjects := []figure.Subject{subjectOf(sides[0], "Before"), subjectOf(sides[1], "After")}
	drawing, err := options.draw(ctx, subjects, "before: "+sideName(sides[0])+" · after: "+sideName(sides[1]))
	if err != nil {
		return err
	}
	return picture.Save(options.output, a.inputs, drawing, page)
}

func sideName(side compare.Side) string {
	outline := analysis.Outline(side.Trace, side.Range)
	return side.Trace.Name + ", " + outline[len(outline)-1]
}

func (a *app) comparisonText(ctx context.Context, sides [2]compare.Side, comparisons []compare.Comparison) error {
	out := newPrinter(a.Stdout)
	found, err := compare.OfBoth(sides, func(side compare.Side) ([]analysis.Verdict, error) {
		return analysis.Verdicts(ctx, side.Trace, side.Range, a.settings.Thresholds)
	})
	if err != nil {
		return err
	}
	names := [...]string{"Before", "After"}
	for s, name := range names {
		trace := sides[s].Trace
		out.prose(fmt.Sprintf("%-8s", name), describe(trace, sides[s].Range))
		if period := a.timeFormat(trace).Period(sides[s].Range); period != "" {
			out.prose(fmt.Sprintf("%8s", ""), period)
		}
	}
	for _, comparison := range comparisons {
		out.heading(comparison.Title)
		rows, limit := comparison.Table, summaryRows
		if comparison.ID == "figures" {
			rows = underHeadings(rows)
		}
		if comparison.ID == "figures" || comparison.ID == "flags" {
			limit = rows.Len
		}
		out.table(indent, rows, limit)
	}
	if len(found[0])+len(found[1]) > 0 {
		out.heading("Findings")
	}
	for s, name := range names {
		for _, finding := range found[s] {
			out.prose(fmt.Sprintf("%s%-8s%-10s", indent, name, finding.Severity), finding.Headline)
		}
	}
	return out.flush()
}

// underHeadings turns a table's first column into a row above each group, so that it fits a terminal.
func underHeadings(grouped *model.Table) *model.Table {
	headings := slices.Clone(grouped.Headings[1:])
	headings[0].Title = ""
	var rows []model.Row
	for row := range grouped.Len {
		if group := grouped.Cell(row, 0); row == 0 || group != grouped.Cell(row-1, 0) {
			rows = append(rows, model.Row{Cells: append([]model.Value{group}, make([]model.Value, len(headings)-1)...)})
		}
		cells := make([]model.Value, len(headings))
		for column := range cells {
			cells[column] = grouped.Cell(row, column+1)
		}
		cells[0].Text = indent + cells[0].Text
		rows = append(rows, model.Row{Cells: cells})
	}
	return model.NewTable(headings, rows)
}

func (a *app) comparisonJSON(ctx context.Context, sides [2]compare.Side, comparisons []compare.Comparison, shaping *Shaping) error {
	records, err := compare.OfBoth(sides, func(side compare.Side) (*stats.Record, error) {
		return a.recordOptions(shaping).Full(ctx, side.Trace, side.Range)
	})
	if err != nil {
		return err
	}
	return stats.WriteJSON(a.Stdout, stats.NewComparison(records, comparisons))
}
