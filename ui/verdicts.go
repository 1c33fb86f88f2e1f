package ui

import (
	"context"
	"image"
	"image/color"
	"strings"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
	"fermata/ui/desk"
	"fermata/ui/widgets"
)

// verdictsOf returns how to get a subject's verdicts. Those of a whole trace are worked out once, for all panes.
func (w *Window) verdictsOf(s desk.Subject) func(context.Context) ([]analysis.Verdict, error) {
	thresholds := w.settings.Thresholds
	judge := func(ctx context.Context) ([]analysis.Verdict, error) {
		return analysis.Verdicts(ctx, s.Trace, s.Range, thresholds)
	}
	if s.Range != model.Everything() {
		return judge
	}
	judged := &w.inspector.judged
	if judged.trace != s.Trace {
		*judged = judgedTrace{s.Trace, model.NewLazy(judge)}
	}
	return judged.verdicts.Get
}

type judgedTrace struct {
	trace    *model.Trace
	verdicts *model.Lazy[[]analysis.Verdict]
}

// leadingVerdict is what the inspector opens with: the gravest verdict in brief, or what the lack of one means.
func (w *Window) leadingVerdict(s desk.Subject) func(context.Context) widgets.Content {
	judge := w.verdictsOf(s)
	read := *s.Trace
	read.Notices = noticesOf(w.desk.Active())
	return func(ctx context.Context) widgets.Content {
		verdicts, err := judge(ctx)
		switch {
		case len(verdicts) == 0 && err != nil:
			return widgets.Message(sentence(err))
		case len(verdicts) == 0:
			return widgets.Stack(shortfallLine(read.Notices), boldParagraph(analysis.NoFindings(&read)))
		}
		card := w.verdictCard(s, verdicts[0])
		card.brief = true
		parts := []widgets.Content{shortfallLine(read.Notices), card.content()}
		if others := len(verdicts) - 1; others > 0 {
			parts = append(parts, w.findingsLink(model.Counted(others, "other finding")))
		}
		return widgets.Stack(parts...)
	}
}

// findingsLink opens the Findings tab.
func (w *Window) findingsLink(text string) widgets.Content {
	compose := func(c *paint.Canvas, width int, sheet *widgets.Composition) {
		column := textColumn{c, sheet, c.Px(widgets.Margin + 18), width - c.Px(widgets.Margin+4)}
		sheet.WriteLink(c, c.Shape(text, paint.Normal), column.left, column.pitch()/2)
		sheet.Height = column.pitch()
		column.linkFrom(0, func() { w.tabs.choose(findingsTab) })
	}
	return widgets.Content{Compose: compose, Text: func() string { return text }}
}

const culpritLabel = "Culprit: "

// verdictCard shows one verdict: what happened, its cure, and its symptoms folded under it.
type verdictCard struct {
	analysis.Verdict
	when  string // of its evidence, unless the clock is elapsed time
	brief bool   // leaves out the explanation and the symptoms
	show  func(model.Finding)
	copy  func(text string)
}

func (w *Window) verdictCard(s desk.Subject, verdict analysis.Verdict) verdictCard {
	show := func(finding model.Finding) { w.desk.ShowEvidence(s.Index, finding) }
	return verdictCard{Verdict: verdict, when: s.When(verdict.Finding), show: show, copy: w.copy}
}

func (v verdictCard) content() widgets.Content {
	return widgets.Content{Compose: v.compose, Text: v.text}
}

// textColumn sets lines of text one under another.
type textColumn struct {
	*paint.Canvas
	sheet       *widgets.Composition
	left, right int
}

func (t textColumn) pitch() int { return t.Px(19) }

func (t textColumn) paragraph(text string, style paint.Style, ink color.NRGBA) {
	for _, label := range widgets.Wrap(t.Canvas, text, style, t.right-t.left) {
		t.sheet.Write(label, t.left, t.sheet.Height+t.pitch()/2, paint.Left, ink)
		t.sheet.Height += t.pitch()
	}
}

// linkFrom makes a link of all that has been set since a height.
func (t textColumn) linkFrom(top int, follow func()) {
	t.sheet.Link(image.Rect(t.left-t.Px(6), top, t.right+t.Px(6), t.sheet.Height), follow)
}

func (v verdictCard) compose(c *paint.Canvas, width int, sheet *widgets.Composition) {
	margin := c.Px(widgets.Margin)
	column := textColumn{c, sheet, margin + c.Px(18), width - margin - c.Px(4)}
	sheet.Height = c.Px(10)
	top := sheet.Height
	middle := top + column.pitch()/2
	sheet.Box(image.Rect(margin, middle-c.Px(5), margin+c.Px(10), middle+c.Px(5)), c.Tone(severityTone(v.Severity)))

	words := column
	if !v.brief {
		link := c.Shape("Show", paint.Normal)
		sheet.WriteLink(c, link, column.right-link.Width, middle)
		words.right -= link.Width + c.Px(14)
	}
	words.paragraph(v.Headline, paint.Strong, c.Ink)
	if v.Culprit != "" {
		words.paragraph(culpritLabel+v.Culprit, paint.Normal, c.Ink)
	}
	if v.when != "" {
		words.paragraph(v.when, paint.Normal, c.Ink)
	}
	if !v.brief {
		words.paragraph(v.Detail, paint.Normal, c.Faint)
	}
	column.linkFrom(top, func() { v.show(v.Finding) })
	v.composeCure(words)
	if v.brief {
		return
	}
	for _, symptom := range v.Symptoms {
		top = sheet.Height
		words.paragraph("Symptom: "+symptom.Headline, paint.Normal, c.Faint)
		column.linkFrom(top, func() { v.show(symptom) })
	}
	sheet.Height += c.Px(3)
}

func (v verdictCard) composeCure(column textColumn) {
	if len(v.Flags) == 0 {
		return
	}
	flags := strings.Join(v.Flags, " ")
	column.sheet.Height += column.Px(3)
	top := column.sheet.Height
	link := column.Shape("Copy", paint.Normal)
	column.sheet.WriteLink(column.Canvas, link, column.left, top+column.pitch()/2)
	beside := column
	beside.left += link.Width + column.Px(10)
	beside.paragraph(flags, paint.Strong, column.Ink)
	column.linkFrom(top, func() { v.copy(flags) })
	if v.Expected != nil {
		column.paragraph("Expect "+v.Expected.String()+".", paint.Normal, column.Faint)
	}
	column.sheet.Height += column.Px(3)
}

func (v verdictCard) text() string {
	lines := []string{v.Headline, v.Detail}
	if v.Culprit != "" {
		lines = append(lines, culpritLabel+v.Culprit)
	}
	if v.when != "" {
		lines = append(lines, "When: "+v.when)
	}
	if cure := v.Cure(); cure != "" {
		lines = append(lines, cure)
	}
	for _, symptom := range v.Symptoms {
		lines = append(lines, "Symptom: "+symptom.Headline)
	}
	for i, line := range lines {
		lines[i] = model.Printable(line)
	}
	return strings.Join(lines, "\n") + "\n"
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

// boldParagraph is a paragraph in bold, or nothing if the text is empty.
func boldParagraph(text string) widgets.Content {
	compose := func(c *paint.Canvas, width int, sheet *widgets.Composition) {
		if text != "" {
			sheet.Height = c.Px(10)
			textColumn{c, sheet, c.Px(widgets.Margin), width - c.Px(widgets.Margin)}.paragraph(text, paint.Strong, c.Ink)
		}
	}
	return widgets.Content{Compose: compose, Text: func() string { return model.Printable(text) }}
}
