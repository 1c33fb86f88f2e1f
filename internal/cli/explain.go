package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"fermata/internal/stats"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/sched"
	"fermata/timeline"
)

type explainOptions struct {
	Shaping
	bounds
	span string
	json bool
}

func (a *app) explainCommand() *cobra.Command {
	var options explainOptions
	cmd := &cobra.Command{
		Use:     "explain SOURCE",
		GroupID: groupAnswers,
		Short:   "Tell where the time of a range, or of its slowest span of some name, went",
		Example: `  fermata explain server.eventlog --span request
  fermata explain recording.jfr --span shop.Request --from 10s --to 20s --json
  fermata explain server.eventlog --from 186ms --to 225ms`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			out := newPrinter(a.Stdout)
			return a.eachTrace(cmd.Context(), args, &options.Shaping, func(trace *model.Trace) error {
				return errors.Join(options.print(cmd.Context(), out, trace), out.flush())
			})
		},
	}
	cmd.Flags().StringVar(&options.span, "span", "", "explain the slowest span with this `NAME` that starts in the range")
	cmd.Flags().BoolVar(&options.json, "json", false, "print a JSON object")
	options.flags(cmd)
	options.pauseFlags(cmd)
	return cmd
}

// explain takes the slowest span with a name in r, or with no name r itself.
func explain(ctx context.Context, trace *model.Trace, name string, r model.Range) (*sched.Breakdown, error) {
	if trace.Untimed {
		return nil, fmt.Errorf("%s has no time stamps, so its time cannot be divided up", trace.Name)
	}
	if name == "" {
		return sched.ExplainRange(ctx, trace, r)
	}
	span, err := analysis.SlowestSpan(ctx, trace, name, r)
	if err != nil {
		return nil, err
	}
	return sched.ExplainSpan(ctx, trace, span)
}

func (o *explainOptions) print(ctx context.Context, out *printer, trace *model.Trace) error {
	r, err := o.on(trace)
	if err != nil {
		return err
	}
	breakdown, err := explain(ctx, trace, o.span, r)
	if err != nil {
		return err
	}
	if o.json {
		return stats.WriteJSON(out.out, breakdown)
	}
	subject := model.Section{Title: trace.Name}
	if o.span != "" {
		subject.Title = "The slowest " + model.Quoted(o.span) + " in " + trace.Name
	}
	subject.Add("From", model.Instant(breakdown.From))
	subject.Add("To", model.Instant(breakdown.To))
	subject.Add("Length", model.Duration(breakdown.To-breakdown.From))
	subject.Add("Thread", model.Text(breakdown.Thread))
	out.sections(append([]model.Section{subject}, breakdown.Sections()...))
	return nil
}

// showSlowestSpan turns the picture of one trace to its slowest span with a name, and adds the path that explains it.
func (o *exportOptions) showSlowestSpan(ctx context.Context, l *loaded, overlay *timeline.Overlay) error {
	if len(l.traces) > 1 {
		return fmt.Errorf("--span is for one trace, not %d", len(l.traces))
	}
	part := l.scene.Parts[0]
	breakdown, err := explain(ctx, part.Trace, o.span, part.Own(l.within))
	if err != nil {
		return err
	}
	const margin = 0.1
	overlay.Selection = model.Range{From: breakdown.From, To: breakdown.To}.Shift(part.Offset)
	l.within = timeline.Around(overlay.Selection, l.scene.Extent(), margin)
	legs := breakdown.Legs()
	if len(legs) == 0 {
		return nil
	}
	overlay.Path = &timeline.Path{Legs: legs.Shift(part.Offset)}
	shaping := o.Shaping
	shaping.Pairs, shaping.Pauses = nil, nil // the trace has been reshaped
	shaping.Derived = append(slices.Clone(shaping.Derived), legs.Lanes())
	l.scene, err = shaping.build(ctx, l.traces, o.limits)
	return err
}
