package widgets

import (
	"image"
	"image/color"

	"fermata/model"
	"fermata/timeline/paint"
)

// Content is what a Page shows. It sets its text below what the page holds, and is called in the background.
type Content func(Column)

// Stack is a page of several contents, one under another.
func Stack(parts ...Content) Content {
	return func(c Column) {
		for _, part := range parts {
			part(c)
		}
	}
}

// Message is a page of one faint paragraph.
func Message(text string) Content {
	return func(c Column) {
		c.Take(Margin)
		c.Paragraph(text, paint.Normal, c.Faint)
	}
}

// Column sets lines of text one under another, between two edges of a page. All its places are in pixels.
type Column struct {
	*paint.Canvas
	*composition
	Left, Right int
}

// composition is the text and links of a page, set in place.
type composition struct {
	Height int // of what has been set so far
	marks  []func(c *paint.Canvas, scroll, height int)
	links  []link
	plain  []string // the same text, for the clipboard
}

type link struct {
	image.Rectangle
	follow func()
}

// Take uses up a height in layout units, and returns its middle.
func (c Column) Take(height float64) int {
	c.Height += c.Px(height)
	return c.Height - c.Px(height)/2
}

// Paragraph wraps text to the column's width.
func (c Column) Paragraph(text string, style paint.Style, ink color.NRGBA) {
	c.addPlain(text)
	for _, label := range wrap(c.Canvas, text, style, c.Right-c.Left) {
		c.put(label, c.Left, c.Take(LineHeight), ink)
	}
}

func (c Column) addPlain(line string) { c.plain = append(c.plain, model.Printable(line)) }

// put places a label from x on, with its middle at y.
func (c Column) put(label *paint.Label, x, y int, ink color.NRGBA) {
	c.marks = append(c.marks, func(c *paint.Canvas, scroll, height int) {
		if y := y - scroll; y > -c.Px(20) && y < height+c.Px(20) {
			c.Write(label, x, y, paint.Left, ink)
		}
	})
}

// PutLink places a label from x on in the colour of links, or underlined where that is a grey.
func (c Column) PutLink(label *paint.Label, x, y int) {
	c.put(label, x, y, c.Accent)
	if c.Accent.R == c.Accent.B {
		c.PutBox(image.Rect(x, y+c.Px(7), x+label.Width, y+c.Px(7)+c.Px(1)), 0, c.Accent)
	}
}

// PutBox places a rectangle whose corners have a radius.
func (c Column) PutBox(r image.Rectangle, radius int, colour color.NRGBA) {
	c.marks = append(c.marks, func(c *paint.Canvas, scroll, _ int) {
		c.Round(r.Sub(image.Pt(0, scroll)), radius, colour)
	})
}

// LinkFrom makes all that has been set since a height answer a click, or Enter.
func (c Column) LinkFrom(top int, follow func()) {
	c.links = append(c.links, link{image.Rect(c.Left-c.Px(6), top, c.Right+c.Px(6), c.Height), follow})
}
