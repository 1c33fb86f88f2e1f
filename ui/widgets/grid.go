package widgets

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/model"
	"fermata/model/table"
	"fermata/timeline/paint"
)

// Screen is the part of a list that is in view.
type Screen struct {
	Headings     []model.Heading
	Cells        [][]string
	Swatches     []Swatch // none, or one for each row
	First, Total int64
	Selected     int // a row of Cells, or -1
	Order        table.Order
	Empty        string // what to say when there are no rows
}

// Swatch ties a row to what a chart draws.
type Swatch struct {
	Tone  model.Tone
	Shown bool
}

// Lister supplies a Grid with rows, and hears what the user does with them. Rows are counted on the screen.
type Lister interface {
	// Prepare returns a function that fetches up to a number of rows in the background.
	Prepare() func(rows int) (screen Screen, shown func())
	Scroll(rows int)
	Seek(fraction float64)
	Step(rows int) // moves the selection
	Pick(row int)
	Activate()
	Sort(column int)
	Menu() []*fyne.MenuItem // for the selected row
	CopyRows()
}

// Grid shows a list of any length. It holds no position of its own, so that no float limits how far it can scroll.
type Grid struct {
	scroller
	lister Lister
	layout gridLayout
	left   int // how far the columns are scrolled
	wheel  float64
	clicks Clicks

	tapSwatch func(row int)
}

// Init sets the grid up as part of self.
func (g *Grid) Init(self fyne.Widget, env *Env, lister Lister) {
	g.lister = lister
	g.OnCopy = lister.CopyRows
	g.Surface.Init(self, env, g.picture)
}

// Screen returns what is shown.
func (g *Grid) Screen() Screen { return g.layout.Screen }

func (g *Grid) picture() Picture {
	fetch := g.lister.Prepare()
	old := g.layout
	left := g.left
	hover := g.hover
	focused := g.hasKeyboard
	return func(c *paint.Canvas, size image.Point) func() {
		screen, shown := fetch(max((size.Y-c.Px(headerHeight))/c.Px(rowHeight), 1))
		another := !slices.Equal(old.Headings, screen.Headings)
		if another {
			left = 0
		}
		layout := layOutGrid(c, size, screen, old, left)
		layout.paint(c, hover, focused)
		return func() {
			g.layout, g.left = layout, min(g.left, layout.overflow)
			if another {
				g.left = 0
			}
			if shown != nil {
				shown()
			}
		}
	}
}

// Scrolled implements fyne.Scrollable.
func (g *Grid) Scrolled(event *fyne.ScrollEvent) {
	g.Env.Tips.Hide()
	g.lister.Scroll(wheelRows(&g.wheel, event))
	g.slide(-Notches(event.Scrolled.DX))
}

func (g *Grid) slide(steps float64) { g.slideTo(g.left + int(60*steps*g.Scale)) }

func (g *Grid) slideTo(left int) {
	g.left = min(max(left, 0), g.layout.overflow)
	g.Repaint()
}

// MouseDown implements desktop.Mouseable.
func (g *Grid) MouseDown(event *desktop.MouseEvent) {
	g.TakeKeyboard()
	g.Env.Tips.Hide()
	at := g.Pixel(event.Position)
	row, column := g.layout.cellAt(at)
	left, size, overflow := g.left, g.layout.size, g.layout.overflow
	g.drag = func(to image.Point) { g.slideTo(left + at.X - to.X) }
	switch {
	case overflow > 0 && at.Y >= size.Y-int(scrollbarWidth*g.Scale): // the middle of the sideways thumb follows
		g.drag = func(to image.Point) { g.slideTo(to.X*(size.X+overflow)/size.X - size.X/2) }
		g.drag(at)
	case at.In(g.layout.bar.track):
		fraction := g.layout.bar.hold(at)
		g.drag = func(to image.Point) { g.lister.Seek(fraction(to.Y)) }
		g.drag(at)
	case at.Y < g.layout.header && column >= 0:
		g.lister.Sort(column)
	case row >= 0 && g.layout.onSwatch(at) && event.Button == desktop.MouseButtonPrimary:
		g.tapSwatch(row)
	case row >= 0:
		g.lister.Pick(row)
		if event.Button == desktop.MouseButtonPrimary && g.clicks.Double(event.Position) {
			g.lister.Activate()
		}
	}
	g.Repaint()
}

// TappedSecondary implements fyne.SecondaryTappable.
func (g *Grid) TappedSecondary(event *fyne.PointEvent) {
	g.Env.ShowMenu(event.AbsolutePosition, g.lister.Menu()...)
}

// MouseMoved implements desktop.Hoverable. A cell that is cut short shows in full.
func (g *Grid) MouseMoved(event *desktop.MouseEvent) {
	at := g.Pixel(event.Position)
	row, column := g.layout.cellAt(at)
	switch {
	case row >= 0 && g.layout.onSwatch(at):
		g.Env.Tips.Show(event.AbsolutePosition, "Click to plot it, or to hide it")
	case row >= 0 && column >= 0 && slices.Contains(g.layout.cut, image.Pt(column, row)):
		g.Env.Tips.Show(event.AbsolutePosition, g.layout.Cells[row][column])
	default:
		g.Env.Tips.Hide()
	}
	g.setHover(row)
}

// TypedKey implements fyne.Focusable.
func (g *Grid) TypedKey(event *fyne.KeyEvent) {
	page := max(len(g.layout.Cells)-1, 1)
	steps := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -page, fyne.KeyPageDown: page}
	switch event.Name {
	case fyne.KeyUp, fyne.KeyDown, fyne.KeyPageUp, fyne.KeyPageDown:
		g.lister.Step(steps[event.Name])
	case fyne.KeyHome:
		g.lister.Seek(0)
	case fyne.KeyEnd:
		g.lister.Seek(1)
	case fyne.KeyLeft:
		g.slide(-1)
	case fyne.KeyRight:
		g.slide(1)
	case fyne.KeyReturn, fyne.KeyEnter:
		g.lister.Activate()
	case desktop.KeyMenu, fyne.KeyF9:
		corner := fyne.CurrentApp().Driver().AbsolutePositionForObject(g.self)
		g.Env.ShowMenu(corner.AddXY(40, headerHeight+rowHeight*float32(g.layout.Selected+1)), g.lister.Menu()...)
	default:
		g.Env.OnKey(event)
	}
	g.Repaint()
}
