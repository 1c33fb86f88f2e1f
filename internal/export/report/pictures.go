package report

import (
	"encoding/base64"
	"html/template"
	"image"

	"fermata/internal/export/picture"
	"fermata/model"
	"fermata/timeline"
	"fermata/timeline/figure"
	"fermata/timeline/scenes"
)

// Widths are the page's own, so that text in a picture is as large as the text around it.
const (
	wideWidth    = 1160
	figureHeight = 380
)

// illustration is a picture inside the page. One with no Source is left out.
type illustration struct {
	Title  string
	Source template.HTMLAttr
}

func (b builder) draw(into *illustration, drawing picture.Drawing, width, height int) error {
	medium, data, err := picture.Compact(drawing, picture.Page{Size: image.Pt(width, height), Scale: 1, Palette: b.Palette})
	// Base64 needs no escaping, and the template's would take longer than drawing did.
	into.Source = template.HTMLAttr(`src="data:` + medium + ";base64," + base64.StdEncoding.EncodeToString(data) + `"`)
	return err
}

func (b builder) timelineDrawing(scene *scenes.Scene, shown, selected model.Range) picture.Drawing {
	shown = shown.Clip(scene.Extent())
	shown.To = max(shown.To, shown.From+1)
	view := timeline.View{Range: shown, Clock: b.Clock, SkipEmpty: b.SkipEmpty, Squeeze: true}
	return picture.Timeline(scene, view, timeline.Overlay{Selection: selected})
}

func (b builder) timeline(scene *scenes.Scene, shown model.Range, title string) *illustration {
	drawn := &illustration{Title: title}
	b.jobs.Go(func() error { return b.draw(drawn, b.timelineDrawing(scene, shown, model.Range{}), wideWidth, 0) })
	return drawn
}

// figures draws every view that the trace has data for.
func (b builder) figures(s subject) []*illustration {
	var all []*illustration
	for _, view := range figure.Views() {
		if !view.Applies(s.Trace) {
			continue
		}
		drawn := &illustration{Title: view.Title}
		all = append(all, drawn)
		b.jobs.Go(func() error {
			subject := figure.Subject{Trace: s.Trace, Range: s.within, At: min(s.within.To, s.Duration), Clock: b.Clock}
			subject.Colours = b.Scene.Colours()
			built, err := view.Build(b.ctx, subject)
			if err != nil {
				return b.ctx.Err() // any other error only says that this range has nothing to draw
			}
			return b.draw(drawn, picture.Figure(built, ""), wideWidth, figureHeight)
		})
	}
	return all
}
