package ui

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"fermata/internal/export/picture"
	"fermata/timeline/paint"
	"fermata/ui/task"
	"fermata/ui/widgets"
)

// Sizes in Fyne units.
const (
	previewWidth, previewHeight = 400, 220
	sizeEntryWidth              = 76
)

// pictured is an output that is a picture.
type pictured struct {
	page picture.Page // as it is on the screen
	// drawing is told whether the picture has another size, at which all of it must still show.
	drawing func(resized bool) picture.Drawing
}

// pictureSize is in layout units. A height of zero fits the drawing.
type pictureSize struct {
	title string
	image.Point
}

// pictureForm is the part of the export form that chooses a picture's size, scale and theme, beside a preview.
type pictureForm struct {
	w       *Window
	content *fyne.Container

	size, scale, theme *widgets.Select
	width, height      *widgets.Entry
	preview            *canvas.Image
	caption            *widget.Label

	subject *pictured
	sizes   []pictureSize // the first is that on the screen
	scales  []float64
	work    task.Latest
}

func newPictureForm(w *Window) *pictureForm {
	f := &pictureForm{
		w:     w,
		width: widgets.NewEntry(w.env, ""), height: widgets.NewEntry(w.env, "to fit"),
		preview: &canvas.Image{FillMode: canvas.ImageFillContain, ScaleMode: canvas.ImageScaleFastest},
		caption: &widget.Label{Alignment: fyne.TextAlignCenter, Truncation: fyne.TextTruncateEllipsis},
		work:    task.Latest{Loop: w.env.Loop},
	}
	f.sizes = []pictureSize{
		{"As on the screen", image.Point{}},
		{"Wide, as tall as it needs", image.Pt(1600, 0)},
		{"For a document", image.Pt(900, 0)},
		{"Slide, 1280 × 720", image.Pt(1280, 720)},
		{"Full HD, 1920 × 1080", image.Pt(1920, 1080)},
	}
	f.size = widgets.NewSelect(w.env, f.sizes, func(size pictureSize) string { return size.title })
	f.size.SetSelectedIndex(0)
	f.size.PlaceHolder = "Your own"
	f.scales = []float64{1, 1.5, 2, 3, 4, w.plot.Scale}
	slices.Sort(f.scales)
	f.scales = slices.Compact(f.scales)
	f.scale = widgets.NewSelect(w.env, f.scales, func(scale float64) string { return fmt.Sprintf("%g×", scale) })
	f.scale.SetSelectedIndex(slices.Index(f.scales, w.plot.Scale))
	f.theme = widgets.NewSelect(w.env, themes(), themeTitle)
	f.theme.SetSelectedIndex(slices.Index(themes(), w.env.Palette.Name))
	f.size.OnChanged = func(string) { f.fillSize() }
	f.scale.OnChanged = func(string) { f.repaint() }
	f.theme.OnChanged = f.scale.OnChanged
	f.width.OnChanged = func(string) { f.size.ClearSelected() }
	f.height.OnChanged = f.width.OnChanged
	f.layOut()
	return f
}

func (f *pictureForm) layOut() {
	sides := container.NewHBox(
		widgets.Wide(sizeEntryWidth, f.width), widget.NewLabel("×"), widgets.Wide(sizeEntryWidth, f.height))
	choices := form(
		widget.NewLabel("Size"), f.size,
		widget.NewLabel(""), sides,
		widget.NewLabel("Scale"), f.scale,
		widget.NewLabel("Theme"), f.theme)
	f.preview.SetMinSize(fyne.NewSize(previewWidth, previewHeight/3))
	f.content = container.NewBorder(choices, f.caption, nil, nil, f.preview)
}

// show turns the form to a picture, or with nil hides it.
func (f *pictureForm) show(subject *pictured) {
	f.subject = subject
	widgets.Reveal(f.content, subject != nil)
	if subject != nil {
		size, scale := subject.page.Size, subject.page.Scale
		f.sizes[0].Point = image.Pt(int(float64(size.X)/scale), int(float64(size.Y)/scale))
		f.fillSize()
	}
}

func (f *pictureForm) fillSize() {
	if chosen := f.size.SelectedIndex(); chosen >= 0 {
		f.width.Text = strconv.Itoa(f.sizes[chosen].X)
		f.height.Text = ""
		if height := f.sizes[chosen].Y; height > 0 {
			f.height.Text = strconv.Itoa(height)
		}
		f.width.Refresh()
		f.height.Refresh()
	}
	f.repaint()
}

// chosen returns the picture as the form now asks for it.
func (f *pictureForm) chosen() (picture.Drawing, picture.Page, error) {
	page := picture.Page{Scale: f.scales[f.scale.SelectedIndex()]}
	page.Palette, _ = paint.PaletteNamed(themes()[f.theme.SelectedIndex()]) // the names are our own
	asOnScreen := f.size.SelectedIndex() == 0
	if asOnScreen && page.Scale == f.subject.page.Scale {
		page.Size = f.subject.page.Size
		return f.subject.drawing(false), page, page.Check()
	}
	width, badWidth := strconv.ParseUint(strings.TrimSpace(f.width.Text), 10, 24)
	height, badHeight := strconv.ParseUint("0"+strings.TrimSpace(f.height.Text), 10, 24)
	if badWidth != nil || badHeight != nil {
		return picture.Drawing{}, page, errors.New("the width and the height must be whole numbers")
	}
	page.Size = image.Pt(int(float64(width)*page.Scale), int(float64(height)*page.Scale))
	return f.subject.drawing(!asOnScreen), page, page.Check()
}

func (f *pictureForm) repaint() {
	drawing, page, err := f.chosen()
	if err != nil {
		f.work.Cancel()
		f.showPreview(nil, widgets.Sentence(err))
		return
	}
	scale := f.w.plot.Scale
	box := image.Pt(int(previewWidth*scale), int(previewHeight*scale))
	f.work.Replace(func(context.Context) func() {
		small, size, err := picture.Preview(drawing, page, box)
		if err != nil {
			return func() { f.showPreview(nil, widgets.Sentence(err)) }
		}
		return func() { f.showPreview(small, fmt.Sprintf("%d × %d pixels", size.X, size.Y)) }
	})
}

func (f *pictureForm) showPreview(small image.Image, caption string) {
	f.preview.Image = small
	widgets.Reveal(f.preview, small != nil)
	f.preview.Refresh()
	f.caption.SetText(caption)
}
