package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"fermata/internal/stats"
	"fermata/loaders"
	"fermata/model"
)

type checkOptions struct {
	Shaping
	bounds
	budgets   []stats.Budget
	baseline  string
	tolerance float64
}

func (a *app) checkCommand() *cobra.Command {
	options := checkOptions{tolerance: 0.1}
	cmd := &cobra.Command{
		Use:     "check SOURCE...",
		GroupID: groupAnswers,
		Short:   "Hold a trace to budgets, for CI",
		Long: `Hold each trace to budgets, and exit 1 if one is broken.

A budget also fails when the input cannot support it: when it has no pauses, or a part of it is missing
or could not be read. --from says that a log which starts late is meant.`,
		Example: `  fermata check gc.log --max-pause 50ms --max-full 0 --min-throughput 99%
  fermata check new.eventlog --baseline old.eventlog --tolerance 20%`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("baseline") && options.baseline == "" {
				return usageError(cmd, errors.New("--baseline is empty: give it a file, or leave it out"))
			}
			if len(options.budgets) == 0 && options.baseline == "" {
				return usageError(cmd, errors.New("check needs a budget, such as --max-pause 50ms, or a --baseline"))
			}
			return a.check(cmd.Context(), args, &options)
		},
	}
	flags := cmd.Flags()
	budgetFlag := func(name, usage string, metric stats.Metric, parse func(string) (float64, error)) {
		flags.Func(name, usage, func(text string) error {
			limit, err := parse(text)
			options.budgets = append(options.budgets, stats.Budget{Metric: metric, Limit: limit, Origin: "--" + name + " " + text})
			return err
		})
	}
	budgetFlag("max-pause", "the longest stop may take `TIME`", stats.Longest, parseLength)
	budgetFlag("max-p99", "the 99th percentile of stops may take `TIME`", stats.P99, parseLength)
	budgetFlag("max-full", "there may be `N` full collections", stats.FullCollections, parseCount)
	budgetFlag("min-throughput", "this `SHARE` of the time must lie outside stops: 99% or 0.99", stats.Throughput, parseShare)
	flags.StringVar(&options.baseline, "baseline", "", "do no worse than `FILE`: a trace, or the saved output of stats --json")
	const toleranceUsage = "how much worse than the baseline is still no worse, as a `PERCENT` (default 10%)"
	flags.Func("tolerance", toleranceUsage, func(text string) (err error) {
		options.tolerance, err = parsePercent(text)
		return err
	})
	options.flags(cmd)
	options.pauseFlags(cmd)
	return cmd
}

func parseLength(text string) (float64, error) {
	length, err := model.ParseDuration(text)
	if err == nil && length < 0 {
		err = errors.New("it cannot be negative")
	}
	return float64(length), err
}

func parseCount(text string) (float64, error) {
	count, err := strconv.ParseUint(text, 10, 53)
	if err != nil {
		return 0, errors.New("give a whole number")
	}
	return float64(count), nil
}

// parseShare reads 99%, 99 and 0.99 alike.
func parseShare(text string) (float64, error) {
	number, percent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(number, 64)
	if percent || share > 1 {
		share /= 100
	}
	if err != nil || !(share >= 0 && share <= 1) {
		return 0, errors.New("give a share from 0% to 100%")
	}
	return share, nil
}

// parsePercent needs the sign, since 0.5 could as well be half as a two-hundredth.
func parsePercent(text string) (float64, error) {
	number, percent := strings.CutSuffix(text, "%")
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || !(value >= 0 && value < 1e9) || !percent && value != 0 {
		return 0, errors.New("give a percentage, such as 10%")
	}
	return value / 100, nil
}

func (a *app) check(ctx context.Context, args []string, options *checkOptions) error {
	baseline, err := a.readBaseline(ctx, options)
	if err != nil {
		return fmt.Errorf("baseline: %w", err)
	}
	out, passed := newPrinter(a.Stdout), true
	err = a.eachTrace(ctx, args, &options.Shaping, func(trace *model.Trace) error {
		trace, r, err := options.judged(trace)
		if err != nil {
			return err
		}
		record := a.recordOptions(&options.Shaping).Brief(trace, r)
		out.heading(trace.Name)
		for _, budget := range append(stats.BaselineBudgets(baseline, record, options.tolerance), options.budgets...) {
			verdict, kept := budget.Judge(record)
			out.line(indent + verdict)
			passed = passed && kept
		}
		for _, remedy := range stats.Remedies(trace) {
			out.prose(indent, remedy)
		}
		if err := out.flush(); !closedPipe(err) { // the exit status matters more than the text
			return err
		}
		return nil
	})
	if err == nil && !passed {
		return exitViolation
	}
	return err
}

func (a *app) readBaseline(ctx context.Context, options *checkOptions) (baseline *stats.Brief, err error) {
	if options.baseline == "" {
		return nil, nil
	}
	if saved := stats.ReadSaved(options.baseline); len(saved) == 1 {
		return saved[0], nil
	} else if len(saved) > 1 {
		return nil, fmt.Errorf("%s holds the figures of %d traces, not of one", options.baseline, len(saved))
	}
	sources, err := a.resolveOne(ctx, options.baseline)
	if err != nil {
		return nil, err
	}
	err = a.withSources(ctx, sources, &options.Shaping, func(l *loaded) error {
		if len(l.traces) > 1 {
			return fmt.Errorf("there are too many traces (%s); choose with --replica", loaders.NamesOf(l.traces))
		}
		trace, r, err := options.judged(l.traces[0])
		baseline = a.recordOptions(&options.Shaping).Brief(trace, r)
		return err
	})
	return baseline, err
}
