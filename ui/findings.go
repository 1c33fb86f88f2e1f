package ui

import (
	"context"
	"strings"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/ui/desk"
	"fermata/ui/widgets"
)

func (w *Window) findingsPage(s desk.Subject) page {
	p := onlyPage(findingsTab, desk.Selection)
	if w.desk.Evidence {
		p.follows, s.Range = 0, model.Everything()
	}
	judge := w.verdictsOf(s)
	notices := noticesOf(w.desk.Active())
	p.content = func(ctx context.Context) widgets.Content {
		verdicts, err := judge(ctx)
		switch {
		case len(verdicts) > 0:
			cards := []widgets.Content{shortfallLine(notices)}
			for _, verdict := range verdicts {
				cards = append(cards, w.verdictCard(s, verdict).content())
			}
			return widgets.Stack(cards...)
		case err != nil:
			return widgets.Message(sentence(err))
		case s.Range != model.Everything() && len(model.Losses(notices)) == 0:
			return widgets.Message("Nothing stands out in the selection. Clear it for the findings of the whole trace.")
		}
		sections := withoutFindings(s.Trace, notices)
		if s.Trace.Pauses == nil && s.Trace.Spans != nil {
			link := model.Text("Choose what counts as a pause…")
			sections[0].Facts = []model.Fact{{Name: "For findings and pause figures", Value: link, Track: "pauses"}}
		}
		return widgets.Facts(sections, s.Format, func(model.Fact) { w.askPauses() })
	}
	return p
}

// withoutFindings says what the silence rests on, since a trace that lacks data has no findings either.
func withoutFindings(trace *model.Trace, notices []model.Notice) []model.Section {
	if shortfall := analysis.Shortfall(notices); len(shortfall.Lines) > 0 {
		read := *trace
		read.Notices = notices
		shortfall.Lines = append(shortfall.Lines, analysis.NoFindings(&read))
		return []model.Section{shortfall}
	}
	title := strings.TrimSuffix(analysis.NoFindings(trace), ".")
	return append([]model.Section{{Title: title, Lines: []string{"The Summary tab has its figures."}}}, hintSections(trace)...)
}

// shortfallLine says that a part of the trace is missing, if one is.
func shortfallLine(notices []model.Notice) widgets.Content {
	shortfall := analysis.Shortfall(notices)
	if len(shortfall.Lines) == 0 {
		return boldParagraph("")
	}
	return boldParagraph(shortfall.Title + ": " + shortfall.Lines[0])
}
