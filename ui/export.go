package ui

import (
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"fermata/internal/export/convert"
	"fermata/internal/export/picture"
	"fermata/internal/export/report"
	"fermata/internal/outfile"
	"fermata/model"
	"fermata/model/table"
	"fermata/timeline/figure"
	"fermata/ui/widgets"
)

// output is something that the window can write. Its function has captured all it needs, and runs in the background.
type output struct {
	title    string
	suffixes []string // the first is the usual one
	write    writer
	cut      bool      // it writes a part of the open trace
	picture  *pictured // nil unless its size, scale and theme can be chosen
}

func (w *Window) outputs() (list []output) {
	d, s := w.desk, w.desk.Subject()
	inputs := d.Inputs()
	offer := func(title string, write writer, suffixes ...string) {
		list = append(list, output{title: title, suffixes: suffixes, write: write})
	}
	offerPicture := func(what string, size image.Point, drawing func(resized bool) picture.Drawing) {
		page := picture.Page{Size: size, Scale: w.plot.Scale, Palette: w.env.Palette}
		offer(what+" (.png, .svg or .pdf)", savePicture(inputs, drawing(false), page), ".png", ".svg", ".pdf")
		list[len(list)-1].picture = &pictured{page, drawing}
	}

	size := w.plot.Pixels
	if frame := w.plot.Frame; frame != nil {
		size.Y += min(frame.Overflow, 4*size.Y) // a picture cannot scroll
	}
	scene, view, overlay := d.Scene, d.View, d.Overlay
	offerPicture("The timeline as a picture", size, func(resized bool) picture.Drawing {
		view.Squeeze = resized
		return picture.Timeline(scene, view, overlay)
	})
	title, shown, rows := w.tabs.showing()
	if shown != nil {
		size = image.Pt(int(1200*w.plot.Scale), int(560*w.plot.Scale))
		drawing := func(bool) picture.Drawing { return picture.Figure(shown, s.Trace.Name) }
		offerPicture("The figure “"+title+"”", size, drawing)
	}
	if rows != nil {
		offer("The table “"+widgets.Printable(title)+"” (.csv)", func(_ context.Context, path string) error {
			return outfile.Write(path, inputs, func(out io.Writer) error { return table.WriteCSV(out, rows, ',') })
		}, ".csv")
	}
	for _, view := range figure.Views() {
		if view.FollowsCursor && view.Applies(s.Trace) {
			subject := figure.Subject{Trace: s.Trace, Range: s.Range, Clock: s.Clock}
			film := picture.Film{View: view, Subject: subject, Caption: s.Trace.Name}
			page := picture.Page{Size: image.Pt(800, 420), Scale: 1, Palette: w.env.Palette}
			offer(view.Title+" in motion (.gif)", func(ctx context.Context, path string) error {
				return picture.SaveGIF(ctx, path, inputs, film, page)
			}, ".gif")
		}
	}

	request := report.Request{
		Scene: d.Scene, Range: model.Everything(), Palette: w.env.Palette, Thresholds: w.settings.Thresholds,
		Clock: d.View.Clock, SkipEmpty: d.View.SkipEmpty,
	}
	if d.Selected() {
		request.Range = d.Overlay.Selection
	}
	offer("A report with findings, figures and tables (.html)", func(ctx context.Context, path string) error {
		return report.Save(ctx, path, inputs, request)
	}, ".html")
	converted := func(ctx context.Context, path string) error {
		return convert.Save(ctx, path, inputs, request.Scene.Parts, request.Range)
	}
	offer("Chrome trace, for Perfetto (.json)", converted, ".json")
	if s.Trace.Pauses != nil {
		offer("The pauses, for a spreadsheet (.csv)", converted, ".csv")
	}
	for _, profile := range s.Trace.Profiles {
		offer("The profile of "+profile.Measure+", for pprof (.pprof)", func(ctx context.Context, path string) error {
			return convert.ProfileChoice{ID: profile.ID}.Save(ctx, path, inputs, request.Scene.Parts, request.Range)
		}, ".pprof")
	}

	if s.Trace.Cut != nil && d.Selected() {
		offer("The selection's events, as a trace of the same format", func(ctx context.Context, path string) error {
			return outfile.Write(path, inputs, func(out io.Writer) error { return s.Trace.Cut(ctx, out, s.Range) })
		}, filepath.Ext(d.Active().Source.Name), "")
		list[len(list)-1].cut = true
	}
	if session := d.Active().Session; session.Spooled() {
		save := func(_ context.Context, path string) error { return session.Save(path) }
		offer("The stream so far, to open later", save, ".trace", "")
	}
	return list
}

type writer = func(ctx context.Context, path string) error

func savePicture(inputs outfile.Inputs, drawing picture.Drawing, page picture.Page) writer {
	return func(_ context.Context, path string) error { return picture.Save(path, inputs, drawing, page) }
}

func (o output) takes(path string) bool {
	return slices.Contains(o.suffixes, "") || slices.Contains(o.suffixes, strings.ToLower(filepath.Ext(path)))
}

func (w *Window) askExport() { w.askExportOf(0) }

func (w *Window) askCut() {
	w.askExportOf(max(slices.IndexFunc(w.outputs(), func(o output) bool { return o.cut }), 0))
}

// askExportOf opens the export form on one of the outputs.
func (w *Window) askExportOf(index int) {
	outputs := w.outputs()
	name := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:*?"<>|`, r) {
			return '-'
		}
		return r
	}, filepath.Base(w.desk.Active().Source.Name))
	if !isAddress(w.desk.Active().Source.Name) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	if w.desk.Scene.Fleet != nil {
		name = "fleet"
	}
	p := newPicker(w, w.startFolder()+name+".png", true)
	what := widgets.NewSelect(w.env, outputs, func(o output) string { return o.title })
	looks := newPictureForm(w)
	body := container.NewBorder(what, nil, nil, looks.content, p.content)
	what.OnChanged = func(string) {
		o := outputs[what.SelectedIndex()]
		looks.show(o.picture)
		body.Refresh()
		stem := strings.TrimSuffix(p.path.Text, filepath.Ext(p.path.Text))
		if o.cut && !strings.HasSuffix(stem, "-cut") {
			stem += "-cut"
		}
		if !slices.Contains(o.suffixes, filepath.Ext(p.path.Text)) {
			p.set(stem + o.suffixes[0])
		}
	}
	what.SetSelectedIndex(index)
	var confirmed string
	w.showDialog("Export", body, fyne.NewSize(wideDialog+previewWidth/2, tallDialog+40), "Export", func() error {
		path, o := p.value(), outputs[what.SelectedIndex()]
		if filepath.Ext(path) == "" && !strings.HasSuffix(path, separator) {
			path += o.suffixes[0]
		}
		// A typed suffix says what is wanted as well as the list does.
		typed := slices.IndexFunc(outputs, func(o output) bool { return o.suffixes[0] == filepath.Ext(path) })
		if typed >= 0 && !o.takes(path) {
			o = outputs[typed]
		}
		if !o.takes(path) {
			return fmt.Errorf("the name must end in %s", strings.Join(o.suffixes, " or "))
		}
		if o.picture != nil && o.picture == looks.subject {
			drawing, page, err := looks.chosen()
			if err != nil {
				return err
			}
			o.write = savePicture(w.desk.Inputs(), drawing, page)
		}
		if _, err := os.Lstat(path); err == nil && confirmed != path {
			confirmed = path
			return fmt.Errorf("%s exists. Export again to replace it", filepath.Base(path))
		}
		w.writing.Add(1)
		w.dialog.await(func(ctx context.Context) error {
			defer w.writing.Done()
			return o.write(ctx, path)
		}, func() { w.tell("Wrote " + path) })
		return nil
	})
	p.onChosen = w.dialog.try
	p.path.Offer()
}
