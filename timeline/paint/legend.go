package paint

import (
	"image"

	"fermata/model"
)

// Key is one entry of a legend.
type Key struct {
	Name string
	Tone model.Tone
	Mark KeyMark
}

// KeyMark is the shape of a key's sample.
type KeyMark uint8

// The marks.
const (
	Swatch KeyMark = iota
	Stroke
	Dot
)

// LegendLine is the height of a line of a legend, in layout units.
const LegendLine = 20

// flow places keys from left to right in at most the given number of lines, and returns how many it used.
func (c *Canvas) flow(keys []Key, width, lines int, place func(key Key, label *Label, x, line int)) int {
	x, line := 0, 0
	for _, key := range keys {
		label := c.Fit(key.Name, Small, min(c.Px(220), width-c.Px(15)))
		if label == nil {
			continue
		}
		if x+c.Px(15)+label.Width > width {
			x, line = 0, line+1
			if line == lines {
				return lines
			}
		}
		place(key, label, x, line)
		x += c.Px(15+16) + label.Width
	}
	return line + 1
}

// LegendHeight returns the pixels that the keys need at a width, in at most the given number of lines.
func (c *Canvas) LegendHeight(keys []Key, width, lines int) int {
	return c.flow(keys, width, lines, func(Key, *Label, int, int) {}) * c.Px(LegendLine)
}

// Legend draws as many keys as fit in the area.
func (c *Canvas) Legend(keys []Key, area image.Rectangle) {
	height, side := c.Px(LegendLine), c.Px(10)
	c.flow(keys, area.Dx(), max(area.Dy()/height, 1), func(key Key, label *Label, x, line int) {
		x, y := area.Min.X+x, area.Min.Y+line*height+height/2
		sample := image.Rect(x, y-side/2, x+side, y-side/2+side)
		switch key.Mark {
		case Swatch:
			c.Round(sample, c.Px(2), c.Tone(key.Tone))
		case Stroke:
			c.Rect(image.Rect(x, y-c.Px(1), x+side, y+c.Px(1)), c.Tone(key.Tone))
		case Dot:
			c.Round(sample.Inset(c.Px(2)), side, c.Tone(key.Tone))
		}
		c.Write(label, x+c.Px(15), y, Left, c.Faint)
	})
}
