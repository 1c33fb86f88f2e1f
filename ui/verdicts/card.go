package verdicts

import (
	"image"
	"strings"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
	"fermata/ui/widgets"
)

const culpritLabel = "Culprit: "

// card shows one verdict: what happened, its cure, and its symptoms folded under it.
type card struct {
	analysis.Verdict
	when  string // of its evidence, unless the clock is elapsed time
	brief bool   // leaves out the explanation and the symptoms
	show  func(model.Finding)
	copy  func(text string)
}

// indented leaves room for the dot that gives a verdict's severity.
func indented(c *paint.Canvas, width int, sheet *widgets.Composition) widgets.Column {
	return widgets.Column{Canvas: c, Sheet: sheet, Left: c.Px(widgets.Margin + 18), Right: width - c.Px(widgets.Margin+4)}
}

func (v card) compose(c *paint.Canvas, width int, sheet *widgets.Composition) {
	margin := c.Px(widgets.Margin)
	column := indented(c, width, sheet)
	sheet.Height += c.Px(10)
	top := sheet.Height
	middle := top + column.Pitch()/2
	sheet.Box(image.Rect(margin, middle-c.Px(5), margin+c.Px(10), middle+c.Px(5)), c.Tone(severityTone(v.Severity)))

	words := column
	if !v.brief {
		link := c.Shape("Show", paint.Normal)
		sheet.WriteLink(c, link, column.Right-link.Width, middle)
		words.Right -= link.Width + c.Px(14)
	}
	words.Paragraph(v.Headline, paint.Strong, c.Ink)
	if v.Culprit != "" {
		words.Paragraph(culpritLabel+v.Culprit, paint.Normal, c.Ink)
	}
	if v.when != "" {
		words.Paragraph(v.when, paint.Normal, c.Ink)
	}
	if !v.brief {
		words.Paragraph(v.Detail, paint.Normal, c.Faint)
	}
	column.LinkFrom(top, func() { v.show(v.Finding) })
	v.composeCure(words)
	if v.brief {
		return
	}
	for _, symptom := range v.Symptoms {
		top = sheet.Height
		words.Paragraph("Symptom: "+symptom.Headline, paint.Normal, c.Faint)
		column.LinkFrom(top, func() { v.show(symptom) })
	}
	sheet.Height += c.Px(3)
}

func (v card) composeCure(column widgets.Column) {
	if len(v.Flags) == 0 {
		return
	}
	flags := strings.Join(v.Flags, " ")
	column.Sheet.Height += column.Px(3)
	top := column.Sheet.Height
	link := column.Shape("Copy", paint.Normal)
	column.Sheet.WriteLink(column.Canvas, link, column.Left, top+column.Pitch()/2)
	beside := column
	beside.Left += link.Width + column.Px(10)
	beside.Paragraph(flags, paint.Strong, column.Ink)
	column.LinkFrom(top, func() { v.copy(flags) })
	if v.Expected != nil {
		column.Paragraph("Expect "+v.Expected.String()+".", paint.Normal, column.Faint)
	}
	column.Sheet.Height += column.Px(3)
}

func (v card) text() string {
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
