package widgets

import (
	"image"
	"image/color"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/timeline/paint"
)

// Content is what a Page shows.
type Content struct {
	// Compose sets the text for a width, in the background.
	Compose func(c *paint.Canvas, width int, sheet *Composition)
	Text    func() string // for the clipboard
}

// Composition is text and links that have been set in place, in pixels.
type Composition struct {
	Height int
	marks  []func(c *paint.Canvas, scroll, height int)
	links  []link
}

type link struct {
	image.Rectangle
	follow func()
}

// Write places a label as paint.Canvas.Write would draw it.
func (s *Composition) Write(label *paint.Label, x, y int, align paint.Align, ink color.NRGBA) {
	s.marks = append(s.marks, func(c *paint.Canvas, scroll, height int) {
		if y := y - scroll; y > -c.Px(20) && y < height+c.Px(20) {
			c.Write(label, x, y, align, ink)
		}
	})
}

// WriteLink places a label from x on in the colour of links, or underlined where that is a grey.
func (s *Composition) WriteLink(c *paint.Canvas, label *paint.Label, x, y int) {
	s.Write(label, x, y, paint.Left, c.Accent)
	if c.Accent.R == c.Accent.B {
		s.Box(image.Rect(x, y+c.Px(7), x+label.Width, y+c.Px(7)+c.Px(1)), c.Accent)
	}
}

// Box places a rounded rectangle; a small square becomes a dot.
func (s *Composition) Box(r image.Rectangle, colour color.NRGBA) {
	s.marks = append(s.marks, func(c *paint.Canvas, scroll, _ int) { c.Round(r.Sub(image.Pt(0, scroll)), c.Px(5), colour) })
}

// Fill places a plain rectangle.
func (s *Composition) Fill(r image.Rectangle, colour color.NRGBA) {
	s.marks = append(s.marks, func(c *paint.Canvas, scroll, _ int) { c.Rect(r.Sub(image.Pt(0, scroll)), colour) })
}

// Link makes an area answer a click, or Enter.
func (s *Composition) Link(r image.Rectangle, follow func()) {
	s.links = append(s.links, link{r, follow})
}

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
	p.Env.ShowMenu(event.AbsolutePosition, fyne.NewMenuItem("Copy as text", func() { p.Env.Copy(p.Text()) }))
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

// TypedShortcut implements fyne.Shortcutable.
func (p *Page) TypedShortcut(shortcut fyne.Shortcut) {
	if _, isCopy := shortcut.(*fyne.ShortcutCopy); isCopy {
		p.Env.Copy(p.Text())
	} else {
		p.Env.OnShortcut(shortcut)
	}
}
