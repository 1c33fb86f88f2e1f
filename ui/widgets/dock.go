package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const (
	dividerGrip   = 7
	leastMainSide = 170
)

// Dock puts a panel below or to the right of the main content. Unlike Fyne's split, the panel keeps its size when the
// window changes, and can fold away.
type Dock struct {
	*fyne.Container
	Length float32 // the panel's height or width
	Folded bool
	// Stub is how much of the panel stays in view when it is folded.
	Stub float32

	main, panel fyne.CanvasObject
	divider     *divider
	below       bool
	least       float32
}

// NewDock makes a dock whose panel is at least a given length.
func NewDock(main, panel fyne.CanvasObject, below bool, least float32) *Dock {
	d := &Dock{main: main, panel: panel, below: below, least: least, Length: least}
	d.divider = &divider{dock: d}
	d.divider.ExtendBaseWidget(d.divider)
	d.Container = &fyne.Container{Layout: dockLayout{d}, Objects: []fyne.CanvasObject{main, panel, d.divider}}
	return d
}

// Arrange applies Length and Folded. It avoids Refresh, which would upload every texture again.
func (d *Dock) Arrange() { d.Layout.Layout(nil, d.Size()) }

// along swaps a pair for a dock whose panel is below, so that one layout serves both.
func (d *Dock) along(a, b float32) (float32, float32) {
	if d.below {
		return b, a
	}
	return a, b
}

// Shown returns the length that the panel really has.
func (d *Dock) Shown() float32 {
	if d.Folded {
		return d.Stub
	}
	whole, _ := d.along(d.Size().Width, d.Size().Height)
	mainLeast, _ := d.along(d.main.MinSize().Width, d.main.MinSize().Height)
	return float32(int(max(min(d.Length, whole-max(mainLeast, leastMainSide)), d.least)))
}

type dockLayout struct{ d *Dock }

func (l dockLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(l.d.along(l.d.least+leastMainSide, leastMainSide))
}

func (l dockLayout) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	d := l.d
	whole, across := d.along(size.Width, size.Height)
	edge := float32(int(whole - d.Shown()))
	put := func(object fyne.CanvasObject, from, length float32) {
		object.Move(fyne.NewPos(d.along(from, 0)))
		object.Resize(fyne.NewSize(d.along(length, across)))
	}
	put(d.main, 0, edge)
	put(d.panel, edge, whole-edge)
	put(d.divider, edge-dividerGrip/2, dividerGrip)
	Reveal(d.panel, d.Shown() > 0)
}

// Reveal shows or hides an object, and leaves alone one that is already so: Show refreshes all that it holds.
func Reveal(object fyne.CanvasObject, shown bool) {
	if shown && !object.Visible() {
		object.Show()
	} else if !shown && object.Visible() {
		object.Hide()
	}
}

type divider struct {
	widget.BaseWidget
	dock *Dock
}

func (v *divider) CreateRenderer() fyne.WidgetRenderer {
	r := &dividerRenderer{dock: v.dock, line: canvas.NewRectangle(nil)}
	r.Refresh()
	return r
}

func (v *divider) Cursor() desktop.Cursor {
	if v.dock.below {
		return desktop.VResizeCursor
	}
	return desktop.HResizeCursor
}

func (v *divider) Dragged(event *fyne.DragEvent) {
	d := v.dock
	pointer := event.AbsolutePosition.Subtract(fyne.CurrentApp().Driver().AbsolutePositionForObject(d.Container))
	length, _ := d.along(d.Size().Width-pointer.X, d.Size().Height-pointer.Y)
	if d.Folded = length < d.least/2; !d.Folded {
		d.Length = length
	}
	d.Arrange()
}

func (v *divider) DragEnd() {}

type dividerRenderer struct {
	dock *Dock
	line *canvas.Rectangle
}

func (r *dividerRenderer) Destroy()                     {}
func (r *dividerRenderer) MinSize() fyne.Size           { return fyne.Size{} }
func (r *dividerRenderer) Objects() []fyne.CanvasObject { return []fyne.CanvasObject{r.line} }

func (r *dividerRenderer) Refresh() {
	r.line.FillColor = theme.Color(theme.ColorNameSeparator)
	r.line.Refresh()
}

func (r *dividerRenderer) Layout(size fyne.Size) {
	_, across := r.dock.along(size.Width, size.Height)
	r.line.Move(fyne.NewPos(r.dock.along(dividerGrip/2, 0)))
	r.line.Resize(fyne.NewSize(r.dock.along(1, across)))
}
