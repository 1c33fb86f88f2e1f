package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fermata/model"
)

// Summary gives all the figures of a range for people: the Overview, and then the runtime's own.
func Summary(ctx context.Context, trace *model.Trace, r model.Range) ([]model.Section, error) {
	own, err := RuntimeSummary(ctx, trace, r)
	return append(Overview(trace, r), own...), cmp.Or(err, ctx.Err())
}

// RuntimeSummary is the part of the summary that only the trace's runtime can give.
func RuntimeSummary(ctx context.Context, trace *model.Trace, r model.Range) ([]model.Section, error) {
	if trace.RuntimeStats == nil {
		return nil, nil
	}
	figures, err := trace.RuntimeStats(ctx, r)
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
	r = r.Clip(trace.Extent())
	switch {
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
	if trace.Pauses != nil && IsUnread(trace) {
		return "There is nothing to judge: a part of the input could not be read, and the rest holds no pause."
	}
	if trace.Pauses == nil && len(trace.Rules) == 0 {
		return "There is nothing to judge: this trace does not say what a pause is."
	}
	if len(model.Losses(trace.Notices)) > 0 {
		return "There is no finding in what could be read, which says nothing of the rest."
	}
	if trace.Pauses == nil && trace.Threads == nil && trace.HeapProfile != nil && trace.EventCount >= fewPauses {
		return "Nothing stands out as a leak in the heap profile, which tells nothing of pauses."
	}
	if trace.Pauses == nil && trace.Threads == nil {
		return "There is too little to judge: this trace does not record its pauses."
	}
	if trace.Threads == nil && trace.Pauses.Len() < fewPauses {
		return "There is too little to judge: this trace holds only " + model.Counted(trace.Pauses.Len(), "pause") + "."
	}
	return "Nothing stands out."
}

// fewPauses is the least that can show a trend, where pauses are all that a trace tells.
const fewPauses = 5

// IsUnread reports whether so little of a trace could be read that it has no stop to go by.
func IsUnread(trace *model.Trace) bool {
	if trace.Pauses.Len() > 0 || trace.Stops != nil && trace.Stops.List.Len() > 0 {
		return false
	}
	return trace.EventCount == 0 || slices.ContainsFunc(trace.Notices, func(n model.Notice) bool { return !n.Harmless })
}

// HasHoles reports whether events may be missing within a trace's extent, as against only before it.
func HasHoles(trace *model.Trace) bool {
	return slices.ContainsFunc(trace.Notices, func(n model.Notice) bool { return !n.Harmless && n.MissingBefore == nil })
}

// Shortfall says what is missing of a trace, to be shown before all else. It has no lines if the trace is complete.
func Shortfall(notices []model.Notice) model.Section {
	const most = 5
	losses := model.Losses(notices)
	section := model.Section{Title: "This is not the whole trace"}
	for _, notice := range losses[:min(len(losses), most)] {
		section.Lines = append(section.Lines, notice.String())
	}
	if len(losses) > most {
		section.Lines = append(section.Lines, "and "+model.Counted(len(losses)-most, "other notice"))
	}
	return section
}
