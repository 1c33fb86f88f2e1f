package ui

import (
	"context"
	"image"
	"slices"
	"strings"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
	"fermata/ui/desk"
	"fermata/ui/widgets"
)

func (w *Window) findingsPage(s desk.Subject) page {
	p := page{tab: findingsTab, title: findingsTab, follows: desk.Selection}
	if w.desk.Evidence {
		p.follows, s.Range = 0, model.Everything()
	}
	thresholds := w.settings.Thresholds
	notices := noticesOf(w.desk.Active())
	p.content = func(ctx context.Context) widgets.Content {
		findings, err := analysis.Findings(ctx, s.Trace, s.Range, thresholds)
		switch {
		case len(findings) > 0:
			show := func(finding model.Finding) { w.desk.ShowEvidence(s.Index, finding) }
			return findingsContent(analysis.Shortfall(notices), findings, show)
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

func findingsContent(shortfall model.Section, findings []model.Finding, show func(model.Finding)) widgets.Content {
	tones := map[model.Severity]model.Tone{model.Critical: model.ToneFull, model.Warning: model.ToneRemark, model.Info: model.ToneYoung}
	compose := func(c *paint.Canvas, width int, s *widgets.Composition) {
		margin, pitch := c.Px(widgets.Margin), c.Px(19)
		left, right := margin+c.Px(20), width-margin-c.Px(4)
		link := c.Shape("Show", paint.Normal)
		s.Height = c.Px(6)
		if len(shortfall.Lines) > 0 {
			for _, label := range widgets.Wrap(c, shortfall.Title+": "+shortfall.Lines[0], paint.Strong, right-margin) {
				s.Write(label, margin, s.Height+c.Px(6)+pitch/2, paint.Left, c.Ink)
				s.Height += pitch
			}
			s.Height += c.Px(13)
		}
		for _, finding := range findings {
			top, y := s.Height, s.Height+c.Px(6)+pitch/2
			s.Box(image.Rect(margin, y-c.Px(5), margin+c.Px(10), y+c.Px(5)), c.Tone(tones[finding.Severity]))
			s.WriteLink(c, link, right-link.Width, y)
			for _, label := range widgets.Wrap(c, finding.Headline, paint.Strong, right-left-c.Px(50)) {
				s.Write(label, left, y, paint.Left, c.Ink)
				y += pitch
			}
			for _, label := range widgets.Wrap(c, finding.Detail, paint.Normal, right-left-c.Px(50)) {
				s.Write(label, left, y, paint.Left, c.Faint)
				y += pitch
			}
			s.Height = y - pitch/2 + c.Px(7)
			s.Link(image.Rect(c.Px(6), top, width-c.Px(12), s.Height), func() { show(finding) })
		}
	}
	text := func() string {
		paragraphs := slices.Clone(shortfall.Lines)
		for _, finding := range findings {
			paragraphs = append(paragraphs, model.Printable(finding.Headline)+"\n"+model.Printable(finding.Detail))
		}
		return strings.Join(paragraphs, "\n\n")
	}
	return widgets.Content{Compose: compose, Text: text}
}
