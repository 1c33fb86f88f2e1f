package widgets

import (
	"image"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/timeline/paint"
)

// Page is scrolling text with links.
type Page struct {
	scroller
	content *Content
	laid    laidPage
	scroll  int
	bar     scrollbar
}

// laidPage is a composition, and all that it depends on.
type laidPage struct {
	*composition
	content *Content
	palette *paint.Palette
	width   int
}

// NewPage makes an empty page.
func NewPage(env *Env) *Page {
	p := &Page{laid: laidPage{composition: &composition{}}}
	p.Init(p, env, p.picture)
	p.OnCopy = func() { env.Copy(p.Text()) }
	p.SetContent(Stack())
	return p
}

// SetContent replaces what is shown, keeping the scroll where it can.
func (p *Page) SetContent(content Content) {
	p.content = &content
	p.Repaint()
}

// Rewind scrolls to the top.
func (p *Page) Rewind() { p.scroll, p.hover = 0, -1 }

// Text returns what shows, as plain text.
func (p *Page) Text() string { return strings.Join(p.laid.plain, "\n") }

func (p *Page) picture() Picture {
	laid := p.laid
	wanted := laidPage{laid.composition, p.content, p.Env.Palette, p.Pixels.X}
	scroll := p.scroll
	current := p.hover
	focused := p.hasKeyboard
	return func(c *paint.Canvas, size image.Point) func() {
		if wanted != laid {
			laid = wanted
			laid.composition = &composition{}
			(*laid.content)(Column{c, laid.composition, c.Px(Margin), size.X - c.Px(Margin)})
		}
		scroll = max(min(scroll, laid.Height-size.Y), 0)
		Clear(c, size)
		if current >= 0 && current < len(laid.links) {
			c.Round(laid.links[current].Sub(image.Pt(0, scroll)), c.Px(4), c.Wash(c.Accent, 0.13))
		} else if focused {
			c.HLine(0, size.X, 0, c.Accent)
		}
		for _, draw := range laid.marks {
			draw(c, scroll, size.Y)
		}
		bar := newScrollbar(c, image.Rectangle{Max: size}, float64(scroll), float64(size.Y), float64(laid.Height))
		bar.paint(c)
		return func() { p.laid, p.bar = laid, bar }
	}
}

func (p *Page) lowest() int { return max(p.laid.Height-p.Pixels.Y, 0) }

func (p *Page) scrollBy(pixels int) {
	p.scroll = min(max(min(p.scroll, p.lowest())+pixels, 0), p.lowest())
	p.Repaint()
}

// Scrolled implements fyne.Scrollable.
func (p *Page) Scrolled(event *fyne.ScrollEvent) {
	p.scrollBy(int(-60 * p.Scale * Notches(event.Scrolled.DY)))
}

func (p *Page) point(at image.Point) {
	at.Y += min(p.scroll, p.lowest())
	p.setHover(slices.IndexFunc(p.laid.links, func(l link) bool { return at.In(l.Rectangle) }))
}

// MouseMoved implements desktop.Hoverable.
func (p *Page) MouseMoved(event *desktop.MouseEvent) { p.point(p.Pixel(event.Position)) }

// FocusLost implements fyne.Focusable.
func (p *Page) FocusLost() {
	p.hover = -1
	p.Surface.FocusLost()
}

// Cursor implements desktop.Cursorable.
func (p *Page) Cursor() desktop.Cursor {
	if p.hover >= 0 {
		return desktop.PointerCursor
	}
	return desktop.DefaultCursor
}

// MouseDown implements desktop.Mouseable.
func (p *Page) MouseDown(event *desktop.MouseEvent) {
	at := p.Pixel(event.Position)
	if at.In(p.bar.track) {
		fraction := p.bar.hold(at)
		p.drag = func(at image.Point) { p.scroll = int(fraction(at.Y) * float64(p.lowest())) }
		p.Dragged(&fyne.DragEvent{PointEvent: event.PointEvent})
		return
	}
	p.point(at)
	if event.Button == desktop.MouseButtonPrimary {
		p.follow()
	}
}

func (p *Page) follow() {
	if p.hover >= 0 && p.hover < len(p.laid.links) {
		p.laid.links[p.hover].follow()
	}
}

// TappedSecondary implements fyne.SecondaryTappable.
func (p *Page) TappedSecondary(event *fyne.PointEvent) {
	p.Env.ShowMenu(event.AbsolutePosition, fyne.NewMenuItem("Copy as text", p.OnCopy))
}

// TypedKey implements fyne.Focusable.
func (p *Page) TypedKey(event *fyne.KeyEvent) {
	switch event.Name {
	case fyne.KeyDown:
		p.step(1)
	case fyne.KeyUp:
		p.step(-1)
	case fyne.KeyPageDown:
		p.scrollBy(p.Pixels.Y * 4 / 5)
	case fyne.KeyPageUp:
		p.scrollBy(-p.Pixels.Y * 4 / 5)
	case fyne.KeyReturn, fyne.KeyEnter:
		if p.hover < 0 {
			p.Env.OnKey(event)
		}
		p.follow()
	default:
		p.Env.OnKey(event)
	}
}

// step goes to the next link, or scrolls if there is none.
func (p *Page) step(by int) {
	next := p.hover + by
	if next < 0 || next >= len(p.laid.links) {
		p.scrollBy(by * int(40*p.Scale))
		return
	}
	area := p.laid.links[next]
	p.hover, p.scroll = next, min(max(p.scroll, area.Max.Y-p.Pixels.Y), area.Min.Y)
	p.Repaint()
}
