package analysis

import (
	"context"
	"fmt"
	"slices"

	"fermata/model"
)

// Summary gives all the figures of a range for people: the Overview, and then the runtime's own.
func Summary(ctx context.Context, trace *model.Trace, r model.Range) ([]model.Section, error) {
	sections, err := Overview(ctx, trace, r)
	if err != nil {
		return sections, err
	}
	own, err := OwnFigures(ctx, trace, r)
	return append(sections, own...), err
}

// OwnFigures is the part of the summary that only the trace's runtime can give.
func OwnFigures(ctx context.Context, trace *model.Trace, r model.Range) ([]model.Section, error) {
	if trace.Figures == nil {
		return nil, nil
	}
	figures, err := trace.Figures(ctx, r)
	if err != nil || figures == nil {
		return nil, err
	}
	return figures.Sections(), nil
}

// Outline says in a few short phrases what a trace is, and which part of it r is.
func Outline(trace *model.Trace, r model.Range) []string {
	phrases := slices.Clone(trace.Runtime)
	if len(trace.Runs) > 1 {
		phrases = append(phrases, model.Count(len(trace.Runs)).String()+" runs")
	}
	phrases = append(phrases, model.Counted(trace.EventCount, "event"))
	switch r = r.Clip(trace.Extent()); {
	case trace.Untimed:
		return append(phrases, "no time stamps")
	case r == trace.Extent():
		return append(phrases, r.Length().String())
	}
	step := r.Length() / 100
	return append(phrases, fmt.Sprintf("%s to %s of %s", r.From.Precise(step), r.To.Precise(step), trace.Extent().Length()))
}

// NoFindings says what it means that a trace has no findings, which is little if there was nothing to judge.
func NoFindings(trace *model.Trace) string {
	if trace.EventCount == 0 && trace.Pauses.Len() == 0 {
		return "There is nothing to judge: this trace holds no events."
	}
	if trace.Pauses == nil && len(trace.Rules) == 0 {
		return "There is nothing to judge: this trace does not say what a pause is."
	}
	return "Nothing stands out."
}
