// Package verdicts sets a trace's verdicts as text with links, for the Findings tab and the inspector.
package verdicts

import (
	"image"
	"strings"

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

// All sets every verdict in full.
func (w Writer) All(verdicts []analysis.Verdict) widgets.Content {
	return func(page widgets.Column) {
		w.shortfall(page)
		for _, verdict := range verdicts {
			w.verdict(page, verdict, true)
		}
	}
}

// Leading sets the gravest verdict in brief, with a link to the others, or what the lack of one means.
func (w Writer) Leading(verdicts []analysis.Verdict, showOthers func()) widgets.Content {
	return func(page widgets.Column) {
		w.shortfall(page)
		if len(verdicts) == 0 {
			announce(page, analysis.NoFindings(w.Subject.Trace))
			return
		}
		w.verdict(page, verdicts[0], false)
		if others := len(verdicts) - 1; others > 0 {
			c, top := indented(page), page.Height
			c.PutLink(c.Shape(model.Counted(others, "other finding"), paint.Normal), c.Left, c.Take(widgets.LineHeight))
			c.LinkFrom(top, showOthers)
		}
	}
}

// shortfall says that a part of the trace is missing, if one is.
func (w Writer) shortfall(page widgets.Column) {
	if shortfall := analysis.Shortfall(w.Subject.Trace.Notices); len(shortfall.Lines) > 0 {
		announce(page, shortfall.Title+": "+shortfall.Lines[0])
	}
}

func announce(page widgets.Column, text string) {
	page.Take(10)
	page.Paragraph(text, paint.Strong, page.Ink)
}

// indented leaves room for the dot that gives a verdict's severity.
func indented(page widgets.Column) widgets.Column {
	page.Left += page.Px(18)
	page.Right -= page.Px(4)
	return page
}

// verdict sets what happened and its cure. In full it also has the explanation, and the symptoms folded under it.
func (w Writer) verdict(page widgets.Column, v analysis.Verdict, full bool) {
	c := indented(page)
	c.Take(10)
	top := c.Height
	middle, radius := top+c.Px(widgets.LineHeight)/2, c.Px(5)
	dot := image.Rect(page.Left, middle-radius, page.Left+2*radius, middle+radius)
	c.PutBox(dot, radius, c.Tone(severityTone(v.Severity)))

	words := c
	if full {
		link := c.Shape("Show", paint.Normal)
		c.PutLink(link, c.Right-link.Width, middle)
		words.Right -= link.Width + c.Px(14)
	}
	words.Paragraph(v.Headline, paint.Strong, c.Ink)
	if v.Culprit != "" {
		words.Paragraph("Culprit: "+v.Culprit, paint.Normal, c.Ink)
	}
	if when := w.Subject.When(v.Finding); when != "" {
		words.Paragraph(when, paint.Normal, c.Ink)
	}
	if full {
		words.Paragraph(v.Detail, paint.Normal, c.Faint)
	}
	c.LinkFrom(top, func() { w.Desk.ShowEvidence(w.Subject.Index, v.Finding) })
	w.cure(words, v.Finding)
	if !full {
		return
	}
	for _, symptom := range v.Symptoms {
		top = c.Height
		words.Paragraph("Symptom: "+symptom.Headline, paint.Normal, c.Faint)
		c.LinkFrom(top, func() { w.Desk.ShowEvidence(w.Subject.Index, symptom) })
	}
	c.Take(3)
}

func (w Writer) cure(c widgets.Column, finding model.Finding) {
	if len(finding.Flags) == 0 {
		return
	}
	flags := strings.Join(finding.Flags, " ")
	c.Take(3)
	top := c.Height
	link := c.Shape("Copy", paint.Normal)
	c.PutLink(link, c.Left, top+c.Px(widgets.LineHeight)/2)
	beside := c
	beside.Left += link.Width + c.Px(10)
	beside.Paragraph(flags, paint.Strong, c.Ink)
	c.LinkFrom(top, func() { w.Copy(flags) })
	if finding.Expected != nil {
		c.Paragraph("Expect "+finding.Expected.String()+".", paint.Normal, c.Faint)
	}
	c.Take(3)
}

func severityTone(severity model.Severity) model.Tone {
	switch severity {
	case model.Critical:
		return model.ToneFull
	case model.Warning:
		return model.ToneRemark
	}
	return model.ToneYoung
}
