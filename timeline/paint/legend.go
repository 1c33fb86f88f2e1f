package paint

import (
	"image"

	"fermata/model"
)

// Key is one entry of a legend.
type Key struct {
	Name  string
	Tone  model.Tone
	Mark  KeyMark
	Count int // of the things that it gathers, if it stands for several
}

// KeyMark is the shape of a key's sample.
type KeyMark uint8

// The marks.
const (
	Swatch KeyMark = iota
	Stroke
	Dot
	NoMark
)

// LegendLine is the height of a line of a legend, in layout units.
const LegendLine = 20

// PlacedKey is a key with its place in a legend.
type PlacedKey struct {
	Key
	Box   image.Rectangle
	label *Label
}

// PlaceKeys lays out every key along a line, and along as many more below it as they need.
func (c *Canvas) PlaceKeys(keys []Key, line image.Rectangle) []PlacedKey {
	placed := make([]PlacedKey, len(keys))
	x := line.Min.X
	for i, key := range keys {
		text := key.Name
		if key.Count > 0 {
			text += " (" + model.Count(key.Count).String() + ")"
		}
		label := c.FitMiddle(text, Small, min(c.Px(300), line.Dx()-c.Px(15)))
		width := c.Px(15)
		if label != nil {
			width += label.Width
		}
		if x+width > line.Max.X && x > line.Min.X {
			x, line = line.Min.X, line.Add(image.Pt(0, line.Dy()))
		}
		placed[i] = PlacedKey{key, image.Rect(x, line.Min.Y, x+width+c.Px(8), line.Max.Y), label}
		x += width + c.Px(14)
	}
	return placed
}

// SwatchBox is the room of a sample of colour from x on, with its middle at y.
func (c *Canvas) SwatchBox(x, y int) image.Rectangle {
	side := c.Px(10)
	return image.Rect(x, y-side/2, x+side, y-side/2+side)
}

// PaintKey draws a key, moved by an offset. One that is switched off is pale and struck through.
func (c *Canvas) PaintKey(key PlacedKey, offset image.Point, off bool) {
	key.Box = key.Box.Add(offset)
	x, y := key.Box.Min.X, (key.Box.Min.Y+key.Box.Max.Y)/2
	tone, ink := c.Tone(key.Tone), c.Faint
	if off {
		tone, ink = c.Wash(tone, 0.3), c.Wash(ink, 0.7)
		c.HLine(x+c.Px(14), key.Box.Max.X-c.Px(7), y, ink)
	}
	switch key.Mark {
	case Swatch:
		c.Round(c.SwatchBox(x, y), c.Px(2), tone)
	case Stroke:
		c.Rect(image.Rect(x, y-c.Px(1), x+c.Px(10), y+c.Px(1)), tone)
	case Dot:
		c.Round(c.SwatchBox(x, y).Inset(c.Px(2)), c.Px(10), tone)
	case NoMark:
	}
	c.Write(key.label, x+c.Px(15), y, Left, ink)
}
