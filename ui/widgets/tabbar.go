package widgets

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/timeline/paint"
)

// TabBarHeight is in Fyne units.
const TabBarHeight = 30

// TabBar is a row of names, of which one is current. Those that do not fit are in a menu at its end.
type TabBar struct {
	Surface
	OnChoose func(name string)
	Minor    bool // a choice within a tab, drawn as pills on the background

	names   []string
	current string
	hover   int
	places  []tabPlace
}

type tabPlace struct {
	name        string
	left, right int
	more        bool // it opens the menu of those that do not fit
}

// NewTabBar makes an empty bar.
func NewTabBar(env *Env) *TabBar {
	b := &TabBar{hover: -1}
	b.Init(b, env, b.picture)
	return b
}

// MinSize implements fyne.Widget.
func (b *TabBar) MinSize() fyne.Size { return fyne.NewSize(120, TabBarHeight) }

// Set changes the names and the current one.
func (b *TabBar) Set(names []string, current string) {
	if !slices.Equal(names, b.names) || current != b.current {
		b.names, b.current = names, current
		b.Repaint()
	}
}

func placeTabs(c *paint.Canvas, names []string, current string, width int) (places []tabPlace) {
	names = slices.Clone(names)
	more := -1
	for padding := 11.0; ; padding = max(padding-1, 6) {
		places = places[:0]
		x := c.Px(Margin) - c.Px(padding)
		for i, name := range names {
			right := x + c.Shape(name, paint.Strong).Width + 2*c.Px(padding)
			places = append(places, tabPlace{name, x, right, i == more})
			x = right
		}
		if x <= width || len(names) <= 2 {
			return places
		}
		if padding == 6 {
			if more >= 0 {
				names = names[:more]
			}
			last := len(names) - 1
			if names[last] == current {
				last--
			}
			names = append(slices.Delete(names, last, last+1), "More…")
			more = len(names) - 1
		}
	}
}

func (b *TabBar) picture() Picture {
	names, current, hover, focused, minor := b.names, b.current, b.hover, b.hasKeyboard, b.Minor
	return func(c *paint.Canvas, size image.Point) func() {
		ground := c.Panel
		if minor {
			ground = c.Background
		}
		Clear(c, size, ground)
		places := placeTabs(c, names, current, size.X)
		for i, place := range places {
			style, ink, middle := paint.Normal, c.Faint, (place.left+place.right)/2
			if place.name == current && !minor {
				style = paint.Strong
			}
			if place.name == current || i == hover {
				ink = c.Ink
			}
			label := c.Shape(place.name, style)
			pill := image.Rect(place.left+c.Px(2), size.Y/2-c.Px(11), place.right-c.Px(2), size.Y/2+c.Px(11))
			if place.name == current && focused {
				c.Round(pill, c.Px(5), paint.Mix(ground, c.Accent, 0.35))
			} else if place.name == current && minor {
				c.Round(pill, c.Px(5), paint.Mix(ground, c.Accent, 0.16))
			}
			c.Write(label, middle, size.Y/2, paint.Centre, ink)
			if place.name == current && !minor {
				c.Rect(image.Rect(middle-label.Width/2, size.Y-c.Px(2), middle+label.Width/2, size.Y), c.Accent)
			}
		}
		return func() { b.places = places }
	}
}

func (b *TabBar) tabAt(at fyne.Position) int {
	x := b.Pixel(at).X
	return slices.IndexFunc(b.places, func(place tabPlace) bool { return x >= place.left && x < place.right })
}

// Tapped implements fyne.Tappable.
func (b *TabBar) Tapped(event *fyne.PointEvent) {
	i := b.tabAt(event.Position)
	if i < 0 {
		return
	}
	if !b.places[i].more {
		b.OnChoose(b.places[i].name)
		return
	}
	var items []*fyne.MenuItem
	for _, name := range b.names {
		if !slices.ContainsFunc(b.places, func(place tabPlace) bool { return place.name == name }) {
			items = append(items, fyne.NewMenuItem(name, func() { b.OnChoose(name) }))
		}
	}
	b.Env.ShowMenu(event.AbsolutePosition, items...)
}

// Turn chooses the next tab, or with -1 the one before.
func (b *TabBar) Turn(direction int) {
	if n := len(b.names); n > 0 {
		b.OnChoose(b.names[(slices.Index(b.names, b.current)+direction+n)%n])
	}
}

// TypedKey implements fyne.Focusable.
func (b *TabBar) TypedKey(event *fyne.KeyEvent) {
	switch event.Name {
	case fyne.KeyLeft:
		b.Turn(-1)
	case fyne.KeyRight:
		b.Turn(1)
	default:
		b.Env.OnKey(event)
	}
}

// MouseMoved implements desktop.Hoverable.
func (b *TabBar) MouseMoved(event *desktop.MouseEvent) {
	if hover := b.tabAt(event.Position); hover != b.hover {
		b.hover = hover
		b.Repaint()
	}
}

// MouseOut implements desktop.Hoverable.
func (b *TabBar) MouseOut() {
	b.hover = -1
	b.Repaint()
}
