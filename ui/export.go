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

	"fermata/internal/convert"
	"fermata/internal/outfile"
	"fermata/internal/picture"
	"fermata/internal/report"
	"fermata/model"
	"fermata/model/table"
	"fermata/timeline/figure"
	"fermata/ui/widgets"
)

const cutOutput = "The selection's events, as a trace of the same format"

// output is something that the window can write. Its function has captured all it needs, and runs in the background.
type output struct {
	title    string
	suffixes []string // the first is the usual one
	write    func(ctx context.Context, path string) error
}

func (w *Window) outputs() []output {
	d, s, inputs, palette := w.desk, w.desk.Subject(), w.desk.Inputs(), w.env.Palette
	pictures := []string{".png", ".svg", ".pdf"}
	drawing := picture.Timeline(d.Scene, d.View, d.Overlay)
	page := picture.Page{Size: w.plot.Pixels(), Scale: w.plot.Scale(), Palette: palette}
	if frame := w.plot.frame; frame != nil {
		page.Size.Y += min(frame.Overflow, 4*page.Size.Y) // a picture cannot scroll
	}
	list := []output{{"The timeline as a picture (.png, .svg or .pdf)", pictures, func(_ context.Context, path string) error {
		return picture.Save(path, inputs, drawing, page)
	}}}
	list = append(list, w.tabOutputs(pictures)...)
	parts, r := d.Scene.Parts, model.Everything()
	if d.Selected() {
		r = d.Overlay.Selection
	}
	request := report.Request{Scene: d.Scene, Range: r, Palette: palette, Clock: d.View.Clock, Thresholds: w.settings.Thresholds}
	list = append(list, output{"A report with findings, figures and tables (.html)", []string{".html"}, func(ctx context.Context, path string) error {
		return report.Save(ctx, path, inputs, request)
	}})
	conversion := func(title, suffix string, possible bool) {
		if possible {
			list = append(list, output{title, []string{suffix}, func(ctx context.Context, path string) error {
				return convert.Save(ctx, path, inputs, parts, r)
			}})
		}
	}
	conversion("Chrome trace, for Perfetto (.json)", ".json", true)
	conversion("The pauses, for a spreadsheet (.csv)", ".csv", s.Trace.Pauses != nil)
	conversion("The time profile, for pprof (.pprof)", ".pprof", s.Trace.Profile != nil)
	own := []string{filepath.Ext(d.Active().Source.Name), ""}
	if s.Trace.Cut != nil && d.Selected() {
		list = append(list, output{cutOutput, own, func(ctx context.Context, path string) error {
			return outfile.Write(path, inputs, func(out io.Writer) error { return s.Trace.Cut(ctx, out, s.Range) })
		}})
	}
	if session := d.Active().Session; session.Spooled() {
		list = append(list, output{"The stream so far, to open later", []string{".trace", ""}, func(_ context.Context, path string) error {
			return session.Save(path)
		}})
	}
	return list
}

// tabOutputs are the figure or the table that the tabs show, and the heap map in motion.
func (w *Window) tabOutputs(pictures []string) (list []output) {
	s, inputs, pane := w.desk.Subject(), w.desk.Inputs(), w.tabs.pages
	scale := w.plot.Scale()
	page := picture.Page{Size: image.Pt(int(1200*scale), int(560*scale)), Scale: scale, Palette: w.env.Palette}
	if shown := pane.figure.figure; shown != nil && pane.content.Visible() {
		drawing := picture.Figure(shown, s.Trace.Name)
		list = append(list, output{"The figure “" + pane.page.title + "” (.png, .svg or .pdf)", pictures, func(_ context.Context, path string) error {
			return picture.Save(path, inputs, drawing, page)
		}})
	}
	if shown, _ := pane.table.Selection(); shown != nil && pane.content.Visible() {
		list = append(list, output{"The table “" + printable(pane.page.title) + "” (.csv)", []string{".csv"}, func(_ context.Context, path string) error {
			return outfile.Write(path, inputs, func(out io.Writer) error { return table.WriteCSV(out, shown, ',') })
		}})
	}
	for _, view := range figure.Views() {
		if view.FollowsCursor && view.Applies(s.Trace) {
			film := picture.Film{View: view, Subject: figure.Subject{Trace: s.Trace, Range: s.Range}, Caption: s.Trace.Name}
			still := picture.Page{Size: image.Pt(800, 420), Scale: 1, Palette: page.Palette}
			list = append(list, output{view.Title + " in motion (.gif)", []string{".gif"}, func(ctx context.Context, path string) error {
				return picture.SaveGIF(ctx, path, inputs, film, still)
			}})
		}
	}
	return list
}

func (o output) takes(path string) bool {
	return slices.Contains(o.suffixes, "") || slices.Contains(o.suffixes, strings.ToLower(filepath.Ext(path)))
}

func (w *Window) askExport() { w.askExportOf("") }

// askExportOf opens the export form on the output with a title, or the first.
func (w *Window) askExportOf(title string) {
	outputs := w.outputs()
	name := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:*?"<>|`, r) {
			return '-'
		}
		return r
	}, filepath.Base(w.desk.Active().Source.Name))
	p := newPicker(w, w.startFolder()+strings.TrimSuffix(name, filepath.Ext(name))+".png", true)
	what := widgets.NewSelect(w.env, nil)
	for _, o := range outputs {
		what.Options = append(what.Options, o.title)
	}
	what.OnChanged = func(string) {
		o, stem := outputs[what.SelectedIndex()], strings.TrimSuffix(p.path.Text, filepath.Ext(p.path.Text))
		if o.title == cutOutput && !strings.HasSuffix(stem, "-cut") {
			stem += "-cut"
		}
		if !slices.Contains(o.suffixes, filepath.Ext(p.path.Text)) {
			p.set(stem + o.suffixes[0])
		}
	}
	what.SetSelectedIndex(max(slices.Index(what.Options, title), 0))
	var box *dialog
	var confirmed string
	box = w.showDialog("Export", container.NewBorder(what, nil, nil, nil, p.content), fyne.NewSize(wideDialog, tallDialog-60), "Export", func() error {
		path, o := p.value(), outputs[what.SelectedIndex()]
		if filepath.Ext(path) == "" && !strings.HasSuffix(path, separator) {
			path += o.suffixes[0]
		}
		// A typed suffix says what is wanted as well as the list does.
		if i := slices.IndexFunc(outputs, func(o output) bool { return slices.Contains(o.suffixes[:1], filepath.Ext(path)) }); !o.takes(path) && i >= 0 {
			o = outputs[i]
		}
		if !o.takes(path) {
			return fmt.Errorf("the name must end in %s", strings.Join(o.suffixes, " or "))
		}
		if _, err := os.Lstat(path); err == nil && confirmed != path {
			confirmed = path
			return fmt.Errorf("%s exists. Export again to replace it", filepath.Base(path))
		}
		w.export(box, o, path)
		return errStay
	})
	p.onChosen = box.try
	p.path.Offer()
}

// export keeps the form open until the file is written, so that a failure can be mended there. Closing it cancels.
func (w *Window) export(box *dialog, o output, path string) {
	if box.accept.Disabled() {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	box.onClosed = cancel
	box.accept.Disable()
	w.writing.Add(1)
	w.env.Loop.Go(ctx, func(ctx context.Context) func() {
		defer w.writing.Done()
		err := o.write(ctx, path)
		return func() {
			box.accept.Enable()
			if box.finish(err); err == nil {
				w.tell("Wrote " + path)
			}
		}
	})
}
