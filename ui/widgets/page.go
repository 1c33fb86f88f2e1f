package widgets

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/timeline/paint"
)

// Page is scrolling text with links.
type Page struct {
	Surface
	OnPanel bool // it lies on the colour of panels

	content *Content
	laid    laidPage
	scroll  int
	current int // the link under the pointer or chosen by key, or -1
	grip    int
	bar     scrollbar
}

// laidPage is a composition, and all that it depends on.
type laidPage struct {
	*Composition
	content *Content
	palette *paint.Palette
	width   int
}

// NewPage makes an empty page.
func NewPage(env *Env) *Page {
	p := &Page{current: -1, grip: -1, laid: laidPage{Composition: &Composition{}}}
	p.Init(p, env, p.picture)
	p.OnCopy = func() { env.Copy(p.Text()) }
	p.SetContent(Message(""))
	return p
}

// SetContent replaces what is shown, keeping the scroll where it can.
func (p *Page) SetContent(content Content) {
	p.content = &content
	p.Repaint()
}

// Rewind scrolls to the top.
func (p *Page) Rewind() { p.scroll, p.current = 0, -1 }

// Text returns the page as plain text.
func (p *Page) Text() string { return p.content.Text() }

func (p *Page) picture() Picture {
	laid := p.laid
	content := p.content
	scroll := p.scroll
	current := p.current
	onPanel := p.OnPanel
	focused := p.hasKeyboard
	return func(c *paint.Canvas, size image.Point) func() {
		if now := (laidPage{laid.Composition, content, c.Palette, size.X}); now != laid {
			laid, laid.Composition = now, &Composition{}
			content.Compose(c, size.X, laid.Composition)
		}
		scroll = max(min(scroll, laid.Height-size.Y), 0)
		ground := c.Background
		if onPanel {
			ground = c.Panel
		}
		Clear(c, size, ground)
		if current >= 0 && current < len(laid.links) {
			c.Round(laid.links[current].Sub(image.Pt(0, scroll)), c.Px(4), paint.Mix(ground, c.Accent, 0.13))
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

func (p *Page) lowest() int { return max(p.laid.Height-p.pixels.Y, 0) }

func (p *Page) scrollBy(pixels int) {
	p.scroll = min(max(min(p.scroll, p.lowest())+pixels, 0), p.lowest())
	p.Repaint()
}

// Scrolled implements fyne.Scrollable.
func (p *Page) Scrolled(event *fyne.ScrollEvent) {
	p.scrollBy(int(-60 * p.scale * Notches(event.Scrolled.DY)))
}

func (p *Page) point(at image.Point) {
	at.Y += min(p.scroll, p.lowest())
	if current := slices.IndexFunc(p.laid.links, func(l link) bool { return at.In(l.Rectangle) }); current != p.current {
		p.current = current
		p.Repaint()
	}
}

// MouseMoved implements desktop.Hoverable.
func (p *Page) MouseMoved(event *desktop.MouseEvent) { p.point(p.Pixel(event.Position)) }

// MouseOut implements desktop.Hoverable.
func (p *Page) MouseOut() { p.point(image.Pt(-1, -1)) }

// FocusLost implements fyne.Focusable.
func (p *Page) FocusLost() {
	p.current = -1
	p.Surface.FocusLost()
}

// Cursor implements desktop.Cursorable.
func (p *Page) Cursor() desktop.Cursor {
	if p.current >= 0 {
		return desktop.PointerCursor
	}
	return desktop.DefaultCursor
}

// MouseDown implements desktop.Mouseable.
func (p *Page) MouseDown(event *desktop.MouseEvent) {
	at := p.Pixel(event.Position)
	if at.In(p.bar.track) {
		p.grip = p.bar.grip(at)
		p.Dragged(&fyne.DragEvent{PointEvent: event.PointEvent})
		return
	}
	p.point(at)
	if event.Button == desktop.MouseButtonPrimary {
		p.follow()
	}
}

// MouseUp implements desktop.Mouseable.
func (p *Page) MouseUp(*desktop.MouseEvent) { p.grip = -1 }

// Dragged implements fyne.Draggable.
func (p *Page) Dragged(event *fyne.DragEvent) {
	if p.grip >= 0 {
		p.scroll = int(p.bar.fraction(p.Pixel(event.Position).Y-p.grip) * float64(p.lowest()))
		p.Repaint()
	}
}

// DragEnd implements fyne.Draggable.
func (p *Page) DragEnd() { p.grip = -1 }

func (p *Page) follow() {
	if p.current >= 0 && p.current < len(p.laid.links) {
		p.laid.links[p.current].follow()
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
		p.scrollBy(p.pixels.Y * 4 / 5)
	case fyne.KeyPageUp:
		p.scrollBy(-p.pixels.Y * 4 / 5)
	case fyne.KeyReturn, fyne.KeyEnter:
		if p.current < 0 {
			p.Env.OnKey(event)
		}
		p.follow()
	default:
		p.Env.OnKey(event)
	}
}

// step goes to the next link, or scrolls if there is none.
func (p *Page) step(by int) {
	next := p.current + by
	if next < 0 || next >= len(p.laid.links) {
		p.scrollBy(by * int(40*p.scale))
		return
	}
	area := p.laid.links[next]
	p.current, p.scroll = next, min(max(p.scroll, area.Max.Y-p.pixels.Y), area.Min.Y)
	p.Repaint()
}
