// Package verdicts sets a trace's verdicts as text with links, for the Findings tab and the inspector.
package verdicts

import (
	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
	"fermata/ui/desk"
	"fermata/ui/widgets"
)

// Writer sets the verdicts of one subject.
type Writer struct {
	Desk    *desk.Desk
	Subject desk.Subject
	Copy    func(text string)
}

func (w Writer) card(verdict analysis.Verdict, brief bool) widgets.Content {
	show := func(finding model.Finding) { w.Desk.ShowEvidence(w.Subject.Index, finding) }
	c := card{Verdict: verdict, when: w.Subject.When(verdict.Finding), brief: brief, show: show, copy: w.Copy}
	return widgets.Content{Compose: c.compose, Text: c.text}
}

// All sets every verdict in full.
func (w Writer) All(verdicts []analysis.Verdict) widgets.Content {
	parts := []widgets.Content{shortfallLine(w.Subject.Trace)}
	for _, verdict := range verdicts {
		parts = append(parts, w.card(verdict, false))
	}
	return widgets.Stack(parts...)
}

// Leading sets the gravest verdict in brief, with a link to the others, or what the lack of one means.
func (w Writer) Leading(verdicts []analysis.Verdict, showOthers func()) widgets.Content {
	trace := w.Subject.Trace
	if len(verdicts) == 0 {
		return widgets.Stack(shortfallLine(trace), boldParagraph(analysis.NoFindings(trace)))
	}
	parts := []widgets.Content{shortfallLine(trace), w.card(verdicts[0], true)}
	if others := len(verdicts) - 1; others > 0 {
		parts = append(parts, link(model.Counted(others, "other finding"), showOthers))
	}
	return widgets.Stack(parts...)
}

func link(text string, follow func()) widgets.Content {
	compose := func(c *paint.Canvas, width int, sheet *widgets.Composition) {
		column, top := indented(c, width, sheet), sheet.Height
		sheet.WriteLink(c, c.Shape(text, paint.Normal), column.Left, top+column.Pitch()/2)
		sheet.Height += column.Pitch()
		column.LinkFrom(top, follow)
	}
	return widgets.Content{Compose: compose, Text: func() string { return text }}
}

// shortfallLine says that a part of the trace is missing, if one is.
func shortfallLine(trace *model.Trace) widgets.Content {
	shortfall := analysis.Shortfall(trace.Notices)
	if len(shortfall.Lines) == 0 {
		return boldParagraph("")
	}
	return boldParagraph(shortfall.Title + ": " + shortfall.Lines[0])
}

// boldParagraph is a paragraph in bold, or nothing if the text is empty.
func boldParagraph(text string) widgets.Content {
	compose := func(c *paint.Canvas, width int, sheet *widgets.Composition) {
		if text != "" {
			sheet.Height += c.Px(10)
			column := widgets.Column{Canvas: c, Sheet: sheet, Left: c.Px(widgets.Margin), Right: width - c.Px(widgets.Margin)}
			column.Paragraph(text, paint.Strong, c.Ink)
		}
	}
	return widgets.Content{Compose: compose, Text: func() string { return model.Printable(text) }}
}
