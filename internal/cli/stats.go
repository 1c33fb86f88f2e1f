package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fermata/internal/stats"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/heapmap"
	"fermata/model/profile"
	"fermata/timeline/scenes"
)

// summaryRows is how much of a table the text of stats and compare shows.
const summaryRows = 20

type statsOptions struct {
	Shaping
	bounds
	sheet   sheetOptions
	json    bool
	windows []model.Time
}

func (a *app) statsCommand() *cobra.Command {
	var options statsOptions
	cmd := &cobra.Command{
		Use:     "stats SOURCE...",
		GroupID: groupAnswers,
		Short:   "Print a trace's findings and figures",
		Example: `  fermata stats gc.log
  fermata stats program.eventlog --from 2s --to 3s --mmu 10ms,100ms --json
  fermata stats gc.log --table pauses --sort -length --limit 10`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := options.sheet.check(cmd); err != nil {
				return err
			}
			return a.printStats(cmd.Context(), a.Stdout, args, &options)
		},
	}
	cmd.Flags().BoolVar(&options.json, "json", false, "print one JSON object for each trace")
	cmd.Flags().Func("mmu", "give the minimum mutator utilisation for these `WINDOWS`, such as 10ms,100ms", func(list string) error {
		for text := range strings.SplitSeq(list, ",") {
			window, err := positiveDuration(text)
			if err != nil {
				return err
			}
			options.windows = append(options.windows, window)
		}
		return nil
	})
	options.flags(cmd)
	options.pauseFlags(cmd)
	options.sheet.flags(cmd)
	cmd.MarkFlagsMutuallyExclusive("table", "json")
	cmd.MarkFlagsMutuallyExclusive("table", "mmu")
	return cmd
}

func positiveDuration(text string) (model.Time, error) {
	length, err := model.ParseDuration(text)
	if err == nil && length <= 0 {
		err = errors.New("it must be longer than zero")
	}
	return length, err
}

func (a *app) printStats(ctx context.Context, w io.Writer, args []string, options *statsOptions) error {
	out := newPrinter(w)
	return a.eachTrace(ctx, args, &options.Shaping, func(trace *model.Trace) error {
		return errors.Join(a.stats(ctx, out, trace, options), out.flush())
	})
}

func (a *app) stats(ctx context.Context, out *printer, trace *model.Trace, options *statsOptions) error {
	trace, r, err := options.judged(trace)
	if err != nil {
		return err
	}
	clock := a.timeFormat(trace)
	out.format = clock.Format
	if options.sheet.id != "" {
		return options.sheet.print(ctx, out, trace, r)
	}
	var mmu []analysis.Utilisation
	if len(options.windows) > 0 {
		mmu, err = analysis.MMU(ctx, trace, r, options.windows)
		if err != nil && ctx.Err() == nil {
			a.complain(fmt.Errorf("%s: --mmu is left out: %w", trace.Name, err))
		}
	}
	if options.json {
		record, err := a.recordOptions(&options.Shaping).Full(ctx, trace, r)
		if err != nil {
			return err
		}
		record.MMU = mmu
		return stats.WriteJSON(out.out, record)
	}
	verdicts, err := analysis.Verdicts(ctx, trace, r, a.settings.Thresholds)
	if err != nil {
		return err
	}
	sections, err := analysis.Summary(ctx, trace, r)
	if err != nil {
		return err
	}
	if heap := heapmap.Of(trace).Stats(r); heap != nil {
		sections = append(sections, heap.Section())
	}
	out.heading(trace.Name)
	out.prose(indent, strings.Join(analysis.Outline(trace, r), " · "))
	if period := clock.Period(r); period != "" {
		out.prose(indent, period)
	}
	printVerdicts(out, clock, verdicts)
	out.sections(append(sections, utilisationSection(mmu, clock)))
	return printBreakdowns(ctx, out, trace, r)
}

func printVerdicts(out *printer, clock scenes.TimeFormat, verdicts []analysis.Verdict) {
	trace := clock.Part.Trace
	if shortfall := analysis.Shortfall(trace.Notices); len(shortfall.Lines) > 0 {
		out.heading(shortfall.Title)
		for _, line := range shortfall.Lines {
			out.prose(indent+"- ", line)
		}
	}
	out.heading("Findings")
	if len(verdicts) == 0 {
		out.prose(indent, analysis.NoFindings(trace))
	}
	for i, verdict := range verdicts {
		if i > 0 {
			out.line("")
		}
		lead := fmt.Sprintf("%s%-10s", indent, verdict.Severity)
		margin := strings.Repeat(" ", len(lead))
		out.prose(lead, verdict.Headline+".")
		out.prose(margin, verdict.Detail)
		if cure := verdict.Cure(); cure != "" {
			out.prose(margin, cure+".")
		}
		for _, symptom := range verdict.Symptoms {
			out.prose(margin+"- ", "Symptom: "+symptom.Headline+". ["+symptom.ID+"]")
		}
		if when := clock.When(verdict.Finding); when != "" {
			out.prose(margin, "When: "+when)
		}
		reference := "[" + verdict.ID + "]"
		if evidence := verdict.Evidence.Clip(trace.Extent()); evidence.Length() > 0 && !trace.Untimed {
			reference += " --from " + model.FormatDuration(evidence.From) + " --to " + model.FormatDuration(evidence.To)
		}
		out.line(margin + reference)
	}
}

func utilisationSection(mmu []analysis.Utilisation, clock scenes.TimeFormat) model.Section {
	section := model.Section{Title: "Minimum mutator utilisation"}
	for _, point := range mmu {
		worst := "(worst from " + clock.Format(model.Instant(point.Worst.From)) + ")"
		share := point.Value()
		section.Add("In any "+point.Window.String(), share.With(strings.TrimSpace(share.Text+" "+worst)))
	}
	return section
}

// printBreakdowns ends the text with the tables that every trace has, and with what else can be asked for.
func printBreakdowns(ctx context.Context, out *printer, trace *model.Trace, r model.Range) error {
	for _, sheet := range trace.Sheets {
		if !slices.Contains([]string{"stops-by-kind", "pauses-by-kind", "pauses-by-cause", "spans-by-name"}, sheet.ID) {
			continue
		}
		table, err := breakdown(ctx, trace, sheet, r)
		if err != nil {
			return err
		}
		if table.Len > 0 {
			out.heading(analysis.SheetTitle(sheet))
			out.table(indent, withoutDetail(table), summaryRows)
		}
	}
	if len(trace.Hints) > 0 {
		out.heading("Not in this trace")
	}
	for _, hint := range trace.Hints {
		out.prose(indent+"- ", hint.String())
	}
	if len(trace.Sheets) > 0 {
		out.heading("More, with --table")
		out.prose(indent, sheetIDs(trace))
	}
	return nil
}

// breakdown leaves out the percentiles of very many spans, for which they would all have to be read into memory.
func breakdown(ctx context.Context, trace *model.Trace, sheet model.Sheet, r model.Range) (*model.Table, error) {
	_, scans := trace.SpanReader.(model.SpanScanner)
	if sheet.ID != "spans-by-name" || !scans {
		return sheet.Table(ctx, r)
	}
	totals, err := trace.SpanReader.Totals(ctx, r)
	if err != nil {
		return nil, err
	}
	count, lengths := 0, map[string]model.Time{}
	for name, sum := range totals {
		count += sum.Count
		lengths[name] = sum.Total
	}
	if count <= model.ManySpans {
		return sheet.Table(ctx, r)
	}
	names := profile.HeaviestFirst(lengths)
	at := func(row int) model.SpanTotal { return totals[names[row]] }
	return model.TableOf(len(names), []model.TableColumn{
		model.TextColumn("Name", func(row int) string { return names[row] }),
		model.NumberColumn("Count", model.UnitCount, func(row int) int { return at(row).Count }),
		model.TimeColumn("Total", func(row int) model.Time { return at(row).Total }),
		model.TimeColumn("Mean", func(row int) model.Time { return at(row).Total / model.Time(max(at(row).Count, 1)) }),
		model.TimeColumn("Max", func(row int) model.Time { return at(row).Max }),
	}, nil), nil
}

// withoutDetail makes a table fit a terminal.
func withoutDetail(table *model.Table) *model.Table {
	narrow := &model.Table{Len: table.Len}
	var kept []int
	for column, heading := range table.Headings {
		if heading.Key != model.KeyDetail {
			kept = append(kept, column)
			narrow.Headings = append(narrow.Headings, heading)
		}
	}
	narrow.Cell = func(row, column int) model.Value { return table.Cell(row, kept[column]) }
	return narrow
}
