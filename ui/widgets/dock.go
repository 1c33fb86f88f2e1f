package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/layout"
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
	// Enlarged gives the panel all the room there is, until the user drags the divider.
	Enlarged bool
	// OnFold hears that the panel has folded or come back, and may be nil.
	OnFold func()
	// Stub is how much of the panel stays in view when it is folded.
	Stub float32
	// MainWants is the room for which the panel shrinks, down to its least, until the user drags the divider.
	// With less room than that, the panel folds away unless the user has opened it.
	MainWants float32
	// Share is the part of the whole that the panel takes if that is more than Length, until the user drags the divider.
	Share float32

	main, panel     fyne.CanvasObject
	divider         *divider
	below           bool
	least           float32
	dragged, opened bool // by the user
	wasAway         bool
}

// NewDock makes a dock whose panel is at least a given length.
func NewDock(main, panel fyne.CanvasObject, below bool, least float32) *Dock {
	d := &Dock{main: main, panel: panel, below: below, least: least, Length: least}
	d.divider = &divider{dock: d}
	d.divider.ExtendBaseWidget(d.divider)
	leastSize := func() fyne.Size { return fyne.NewSize(d.along(least+leastMainSide, leastMainSide)) }
	d.Container = &fyne.Container{Layout: funcLayout{leastSize, d.place}, Objects: []fyne.CanvasObject{main, panel, d.divider}}
	return d
}

// Arrange applies Length, Folded and Enlarged. It avoids Refresh, which would upload every texture again.
func (d *Dock) Arrange() { d.place(d.Size()) }

// along swaps a pair for a dock whose panel is below, so that one layout serves both.
func (d *Dock) along(a, b float32) (float32, float32) {
	if d.below {
		return b, a
	}
	return a, b
}

func (d *Dock) whole() float32 {
	whole, _ := d.along(d.Size().Width, d.Size().Height)
	return whole
}

// Away reports whether the panel is folded, by the user or for lack of room.
func (d *Dock) Away() bool {
	crowded := d.MainWants > 0 && d.whole() > 0 && d.whole()-d.MainWants < d.least
	return d.Folded || crowded && !d.opened && !d.dragged
}

// Toggle folds the panel, or opens it however little room there is.
func (d *Dock) Toggle() {
	d.Folded = !d.Away()
	d.opened = !d.Folded
	d.Arrange()
}

// Shown returns the length that the panel really has.
func (d *Dock) Shown() float32 {
	if d.Away() {
		return d.Stub
	}
	mainLeast, _ := d.along(d.main.MinSize().Width, d.main.MinSize().Height)
	length, main := d.Length, max(mainLeast, leastMainSide)
	if !d.dragged {
		length, main = max(length, d.Share*d.whole()), max(main, d.MainWants)
	}
	if d.Enlarged {
		length = d.whole()
	}
	return float32(int(max(min(length, d.whole()-main), d.least)))
}

func (d *Dock) place(size fyne.Size) {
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
	if d.OnFold != nil && d.wasAway != d.Away() {
		d.wasAway = d.Away()
		d.OnFold()
	}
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
	across, down := v.dock.along(dividerGrip/2, 0)
	margins := layout.NewCustomPaddedLayout(down, down, across, across)
	return widget.NewSimpleRenderer(container.New(margins, widget.NewSeparator()))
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
	d.dragged, d.Enlarged = true, false
	d.Folded = length < d.least/2
	if !d.Folded {
		d.Length = length
	}
	d.Arrange()
}

func (v *divider) DragEnd() {}
