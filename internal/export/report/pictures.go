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

// The width is the page's own, so that text in a picture is as large as the text around it.
const (
	pictureWidth = 1160
	figureHeight = 380
)

// illustration is a picture inside the page. One with no Source is left out.
type illustration struct {
	Title  string
	Source template.HTMLAttr
}

func (b builder) draw(into *illustration, drawing picture.Drawing, height int) error {
	page := picture.Page{Size: image.Pt(pictureWidth, height), Scale: 1, Palette: b.Palette}
	medium, data, err := picture.Compact(drawing, page)
	// Base64 needs no escaping, and the template's would take longer than drawing did.
	into.Source = template.HTMLAttr(`src="data:` + medium + ";base64," + base64.StdEncoding.EncodeToString(data) + `"`)
	return err
}

func (b builder) drawTimeline(into *illustration, scene *scenes.Scene, shown, selected model.Range) error {
	shown = shown.Clip(scene.Extent())
	shown.To = max(shown.To, shown.From+1)
	view := timeline.View{Range: shown, Clock: b.Clock, SkipEmpty: b.SkipEmpty}
	return b.draw(into, picture.Timeline(scene, view, timeline.Overlay{Selection: selected}), 0)
}

func (b builder) timeline(scene *scenes.Scene, shown model.Range, title string) *illustration {
	drawn := &illustration{Title: title}
	b.jobs.Go(func() error { return b.drawTimeline(drawn, scene, shown, model.Range{}) })
	return drawn
}

// addFigures draws every view that the trace has data for.
func (b builder) addFigures(c *chapter) {
	subject := figure.Subject{Trace: c.Trace, Range: c.within, At: min(c.within.To, c.Duration), Clock: b.Clock}
	subject.Colours = b.Scene.Colours()
	for _, view := range figure.Views() {
		if !view.Applies(c.Trace) {
			continue
		}
		drawn := &illustration{Title: view.Title}
		c.Figures = append(c.Figures, drawn)
		b.jobs.Go(func() error {
			built, err := view.Build(b.ctx, subject)
			if err != nil {
				return b.ctx.Err() // any other error only says that this range has nothing to draw
			}
			return b.draw(drawn, picture.Figure(built, ""), figureHeight)
		})
	}
}
