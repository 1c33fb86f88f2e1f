// Package report writes one self-contained HTML page: findings, pictures, figures and tables. The page has no script
// and names no other file, and html/template keeps text from a trace as text.
package report

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"image/color"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"fermata/internal/outfile"
	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// Request is what to report on.
type Request struct {
	Scene      *scenes.Scene // its traces have been through analysis.Enrich
	Range      model.Range   // of the scene's axis, or model.Everything()
	Palette    *paint.Palette
	Clock      scenes.Clock
	SkipEmpty  bool
	Thresholds model.Thresholds
}

// CheckName refuses a name that Save would refuse, so that a caller can know before it loads anything.
func CheckName(path string) error {
	if suffix := strings.ToLower(filepath.Ext(path)); suffix != ".html" && suffix != ".htm" {
		return fmt.Errorf("a report is a web page: end the name %s in .html", path)
	}
	return nil
}

// Save writes a report to a file. It refuses to replace one of the inputs.
func Save(ctx context.Context, path string, inputs outfile.Inputs, request Request) error {
	if err := CheckName(path); err != nil {
		return err
	}
	return outfile.Write(path, inputs, func(w io.Writer) error { return write(ctx, w, request) })
}

// page is what the template shows.
type page struct {
	Title    string
	Style    template.CSS
	Fleet    *sheet
	Timeline *illustration // of several traces together
	Chapters []*chapter
}

// builder fills in a page. Its slow parts run as jobs, each of which writes to a place of its own.
type builder struct {
	Request
	ctx  context.Context
	jobs *errgroup.Group
}

func write(ctx context.Context, w io.Writer, request Request) error {
	b := builder{Request: request}
	b.jobs, b.ctx = errgroup.WithContext(ctx)
	b.jobs.SetLimit(4) // each may hold a large table, and some only wait for an index that another is building
	whole := page{Style: style(request.Palette)}
	var names []string
	standings, err := b.standings()
	if err != nil {
		return err
	}
	order, full := chapterOrder(standings, len(request.Scene.Parts))
	for i, part := range order {
		whole.Chapters = append(whole.Chapters, b.chapter(part, i < full))
		names = append(names, request.Scene.Parts[part].Trace.Name)
	}
	whole.Title = model.Printable(strings.Join(names, " · "))
	if standings != nil {
		whole.Fleet = fleetSheet(standings)
		whole.Title = model.Printable(standings.Summary())
	}
	if len(names) > 1 {
		together := *request.Scene
		together.Fleet = standings // so that it marks the same traces as the table
		whole.Timeline = b.timeline(&together, request.Range, "All traces on one axis")
	}
	functions := template.FuncMap{"plain": model.Printable, "pieces": pieces}
	layout := template.Must(template.New("page").Funcs(functions).Parse(pageTemplate))
	if err := cmp.Or(b.jobs.Wait(), ctx.Err()); err != nil {
		return err
	}
	return layout.Execute(w, whole)
}

// style takes the page's colours from the pictures' palette.
func style(p *paint.Palette) template.CSS {
	var css strings.Builder
	css.WriteString(":root{")
	if p.Dark {
		css.WriteString("color-scheme:dark;")
	}
	set := func(name string, c color.NRGBA) { fmt.Fprintf(&css, "--%s:#%02x%02x%02x;", name, c.R, c.G, c.B) }
	set("paper", p.Background)
	set("panel", p.Panel)
	set("grid", p.Grid)
	set("border", p.Border)
	set("ink", p.Ink)
	set("faint", p.Faint)
	set("accent", p.Accent)
	set("warning", p.Tone(model.ToneGC))
	set("critical", p.Tone(model.ToneFull))
	set("good", p.Tone(model.ToneRunning))
	return template.CSS(css.String() + "}\n" + pageStyle)
}
