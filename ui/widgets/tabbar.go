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

// Tab is one entry of a TabBar.
type Tab struct{ Key, Title string }

// TabBar is a row of tabs, of which one is current. Those that do not fit are in a menu at its end. Fyne's AppTabs
// cannot be worked by keys: in 2.7 neither it nor its tabs' buttons can take the focus.
type TabBar struct {
	Surface
	OnChoose func(key string)

	tabs    []Tab
	current string
	places  []tabPlace
}

type tabPlace struct {
	Tab         // with no key, it opens the menu of those that do not fit
	left, right int
}

// NewTabBar makes an empty bar. Unless it lies on a panel, it is a choice within a tab, and is drawn as pills.
func NewTabBar(env *Env) *TabBar {
	b := &TabBar{}
	b.Init(b, env, b.picture)
	return b
}

// MinSize implements fyne.Widget.
func (b *TabBar) MinSize() fyne.Size { return fyne.NewSize(120, TabBarHeight) }

// Set changes the tabs, and the key of the current one.
func (b *TabBar) Set(tabs []Tab, current string) {
	if !slices.Equal(tabs, b.tabs) || current != b.current {
		b.tabs, b.current = tabs, current
		b.Repaint()
	}
}

// placeTabs first narrows the gaps, and then leaves out the last tabs, but never the current one.
func placeTabs(c *paint.Canvas, tabs []Tab, current string, width int) (places []tabPlace) {
	const usualPadding, leastPadding = 11.0, 6.0
	more := Tab{Title: "More…"}
	tabs = slices.Clone(tabs)
	for padding := usualPadding; ; padding = max(padding-1, leastPadding) {
		places = places[:0]
		x := c.Px(Margin) - c.Px(padding)
		for _, tab := range tabs {
			right := x + c.Shape(tab.Title, paint.Strong).Width + 2*c.Px(padding)
			places = append(places, tabPlace{tab, x, right})
			x = right
		}
		if x <= width || len(tabs) <= 2 {
			return places
		}
		if padding == leastPadding {
			tabs = slices.DeleteFunc(tabs, func(tab Tab) bool { return tab == more })
			last := len(tabs) - 1
			if tabs[last].Key == current {
				last--
			}
			tabs = append(slices.Delete(tabs, last, last+1), more)
		}
	}
}

func (b *TabBar) picture() Picture {
	tabs, current, hover, focused, minor := b.tabs, b.current, b.hover, b.hasKeyboard, !b.OnPanel
	return func(c *paint.Canvas, size image.Point) func() {
		Clear(c, size)
		places := placeTabs(c, tabs, current, size.X)
		for i, place := range places {
			style, ink, middle := paint.Normal, c.Faint, (place.left+place.right)/2
			if place.Key == current && !minor {
				style = paint.Strong
			}
			if place.Key == current || i == hover {
				ink = c.Ink
			}
			label := c.Shape(place.Title, style)
			pill := image.Rect(place.left+c.Px(2), size.Y/2-c.Px(11), place.right-c.Px(2), size.Y/2+c.Px(11))
			if place.Key == current && focused {
				c.Round(pill, c.Px(5), c.Wash(c.Accent, 0.35))
			} else if place.Key == current && minor {
				c.Round(pill, c.Px(5), c.Wash(c.Accent, 0.16))
			}
			c.Write(label, middle, size.Y/2, paint.Centre, ink)
			if place.Key == current && !minor {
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
	if b.places[i].Key != "" {
		b.OnChoose(b.places[i].Key)
		return
	}
	var items []*fyne.MenuItem
	for _, tab := range b.tabs {
		if !slices.ContainsFunc(b.places, func(place tabPlace) bool { return place.Tab == tab }) {
			items = append(items, fyne.NewMenuItem(tab.Title, func() { b.OnChoose(tab.Key) }))
		}
	}
	b.Env.ShowMenu(event.AbsolutePosition, items...)
}

// Turn chooses the next tab, or with -1 the one before.
func (b *TabBar) Turn(direction int) {
	if n := len(b.tabs); n > 0 {
		current := slices.IndexFunc(b.tabs, func(tab Tab) bool { return tab.Key == b.current })
		b.OnChoose(b.tabs[(current+direction+n)%n].Key)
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
func (b *TabBar) MouseMoved(event *desktop.MouseEvent) { b.setHover(b.tabAt(event.Position)) }
