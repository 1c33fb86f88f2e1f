package widgets

import (
	"image"
	"image/color"
	"strings"

	"fermata/timeline/paint"
)

// Content is what a Page shows.
type Content struct {
	// Compose sets the text for a width, below what the sheet holds, in the background.
	Compose func(c *paint.Canvas, width int, sheet *Composition)
	Text    func() string // for the clipboard
}

// Stack is a page of several contents, one under another.
func Stack(parts ...Content) Content {
	compose := func(c *paint.Canvas, width int, sheet *Composition) {
		for _, part := range parts {
			part.Compose(c, width, sheet)
		}
	}
	text := func() string {
		var texts []string
		for _, part := range parts {
			if text := part.Text(); text != "" {
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, "\n")
	}
	return Content{compose, text}
}

// Message is a page of one faint paragraph.
func Message(text string) Content {
	compose := func(c *paint.Canvas, width int, sheet *Composition) {
		sheet.Height += c.Px(Margin)
		Column{c, sheet, c.Px(Margin), width - c.Px(Margin)}.Paragraph(text, paint.Normal, c.Faint)
	}
	return Content{compose, func() string { return text }}
}

// Column sets lines of text one under another.
type Column struct {
	*paint.Canvas
	Sheet       *Composition
	Left, Right int
}

// Pitch is the height of a line.
func (c Column) Pitch() int { return c.Px(19) }

// Paragraph wraps text to the column's width.
func (c Column) Paragraph(text string, style paint.Style, ink color.NRGBA) {
	for _, label := range wrap(c.Canvas, text, style, c.Right-c.Left) {
		c.Sheet.Write(label, c.Left, c.Sheet.Height+c.Pitch()/2, ink)
		c.Sheet.Height += c.Pitch()
	}
}

// LinkFrom makes a link of all that has been set since a height.
func (c Column) LinkFrom(top int, follow func()) {
	c.Sheet.Link(image.Rect(c.Left-c.Px(6), top, c.Right+c.Px(6), c.Sheet.Height), follow)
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

// Write places a label from x on, with its middle at y.
func (s *Composition) Write(label *paint.Label, x, y int, ink color.NRGBA) {
	s.marks = append(s.marks, func(c *paint.Canvas, scroll, height int) {
		if y := y - scroll; y > -c.Px(20) && y < height+c.Px(20) {
			c.Write(label, x, y, paint.Left, ink)
		}
	})
}

// WriteLink places a label from x on in the colour of links, or underlined where that is a grey.
func (s *Composition) WriteLink(c *paint.Canvas, label *paint.Label, x, y int) {
	s.Write(label, x, y, c.Accent)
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
