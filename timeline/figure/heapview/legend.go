package heapview

import (
	"image"
	"image/color"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
)

// legendKey is a line of a heap view's legend and summary.
type legendKey struct {
	name, value string
	sample      color.NRGBA // none if it is transparent
}

// legend stands beside a wide figure and under a narrow one.
type legend struct {
	keys    []legendKey
	scale   *tileScale // of levels, if there is one to show
	colours *tileColours
	wide    bool // each key has two figures
}

const (
	legendLine = 18
	margin     = 10
)

// inset leaves a margin, which is narrower where room is scarce.
func inset(c *paint.Canvas, area image.Rectangle) image.Rectangle {
	inner := area.Inset(c.Px(margin))
	if area.Dx() > c.Px(400) {
		inner.Min.X, inner.Max.X = inner.Min.X+c.Px(4), inner.Max.X-c.Px(4)
	}
	return inner
}

// newLegend names the shades, other than levels, that are present, with the value that figure gives for each.
func newLegend(scale *tileScale, colours *tileColours, has func(tileShade) bool, figure func(tileShade) string) legend {
	l := legend{colours: colours}
	if scale.stream.Classes == nil {
		l.scale = scale
	}
	add := func(shade tileShade, name string) {
		if has(shade) {
			l.keys = append(l.keys, legendKey{name: name, value: figure(shade), sample: colours[shade]})
		}
	}
	for i, class := range scale.stream.Classes[:min(len(scale.stream.Classes), int(shadeOver-shadeFirst))] {
		if !class.Free && !class.Blank {
			add(shadeFirst+tileShade(i), class.Name)
		}
	}
	add(shadeOver, "over the maximum")
	add(shadeUnknown, "no value")
	for _, class := range scale.kinds.Classes {
		if class.Free {
			add(shadeFree, class.Name)
			break
		}
	}
	return l
}

// paint takes the legend's room out of the area and returns the rest.
func (l legend) paint(c *paint.Canvas, area image.Rectangle) image.Rectangle {
	line := c.Px(legendLine)
	if area.Dx() < c.Px(520) || area.Dx() < area.Dy() {
		return l.paintBelow(c, area)
	}
	width := c.Px(min(max(float64(area.Dx())/c.Scale/5, 170), 210))
	if l.scale == nil && !slices.ContainsFunc(l.keys, func(key legendKey) bool { return key.value != "" }) {
		width = c.Px(110)
	}
	x, y := area.Max.X-width, area.Min.Y
	if area.Dy() > c.Px(300) {
		line = c.Px(legendLine + 5)
	}
	if l.scale != nil && y+2*line <= area.Max.Y {
		c.Write(c.Fit(l.scale.stream.Name, paint.Small, width), x, y+line/2, paint.Left, c.Faint)
		l.paintRamp(c, image.Rect(x, y+line, area.Max.X, y+2*line))
		y += 2 * line
	}
	line = max(min(line, (area.Max.Y-y)/max(len(l.keys), 1)), c.Px(14))
	for _, key := range l.keys[:min(len(l.keys), max(area.Max.Y-y, 0)/line)] {
		key.paint(c, image.Rect(x, y, area.Max.X, y+line))
		y += line
	}
	area.Max.X = x - c.Px(2*margin)
	return area
}

func (l legend) paintBelow(c *paint.Canvas, area image.Rectangle) image.Rectangle {
	line, gutter := c.Px(legendLine), c.Px(14)
	columns := max((area.Dx()+gutter)/c.Px(120), 1)
	if l.wide && columns > 2 {
		columns = max((area.Dx()+gutter)/c.Px(190), 2)
	}
	width := (area.Dx()+gutter)/columns - gutter
	rows := divideUp(len(l.keys), columns)
	room := area.Dy() * 2 / 5 / line
	if l.scale != nil && room > 0 {
		room--
		defer l.paintRamp(c, image.Rect(area.Min.X, area.Max.Y-(min(rows, room)+1)*line, area.Max.X, area.Max.Y-min(rows, room)*line))
	}
	rows = min(rows, room)
	top := area.Max.Y - rows*line
	for i, key := range l.keys[:min(len(l.keys), rows*columns)] {
		x, y := area.Min.X+i%columns*(width+gutter), top+i/columns*line
		key.paint(c, image.Rect(x, y, x+width, y+line))
	}
	area.Max.Y = top - c.Px(4)
	if l.scale != nil {
		area.Max.Y -= line
	}
	return area
}

func (l legend) paintRamp(c *paint.Canvas, row image.Rectangle) {
	lowText, highText := l.scale.ends()
	low := c.Shape(lowText, paint.Small)
	high := c.Shape(highText, paint.Small)
	y := (row.Min.Y + row.Max.Y) / 2
	left, right := row.Min.X+low.Width+c.Px(6), row.Max.X-high.Width-c.Px(6)
	if left >= right {
		return
	}
	c.Write(low, row.Min.X, y, paint.Left, c.Ink)
	c.Write(high, row.Max.X, y, paint.Right, c.Ink)
	for level := range shadeLevels {
		from, to := left+(right-left)*level/shadeLevels, left+(right-left)*(level+1)/shadeLevels
		c.Rect(image.Rect(from, y-c.Px(5), to, y+c.Px(5)), l.colours[int(shadeFirst)+level])
	}
}

func (k legendKey) paint(c *paint.Canvas, row image.Rectangle) {
	y := (row.Min.Y + row.Max.Y) / 2
	if sample := c.SwatchBox(row.Min.X, y); k.sample.A != 0 && row.Dx() > sample.Dx() {
		c.Round(sample, c.Px(2), k.sample)
		row.Min.X += c.Px(15)
	}
	if value := c.Fit(k.value, paint.Small, row.Dx()); value != nil && k.value != "" {
		c.Write(value, row.Max.X, y, paint.Right, c.Ink)
		row.Max.X -= value.Width + c.Px(5)
	}
	c.Write(c.Fit(k.name, paint.Small, row.Dx()), row.Min.X, y, paint.Left, c.Faint)
}

// paintHeading writes a title and as many notes as fit after it, and returns the area below.
func paintHeading(c *paint.Canvas, area image.Rectangle, title string, notes ...string) image.Rectangle {
	if area.Dy() < c.Px(48) {
		return area
	}
	x, y, gap := area.Min.X, area.Min.Y+c.Px(8), c.Px(10)
	room := area.Dx()
	if len(notes) > 0 && room > c.Px(150) {
		room -= c.Shape(notes[0], paint.Small).Width + gap
	}
	if label := c.Fit(title, paint.Strong, room); label != nil {
		c.Write(label, x, y, paint.Left, c.Ink)
		x += label.Width + gap
	}
	for _, note := range notes {
		label := c.Shape(note, paint.Small)
		if x+label.Width > area.Max.X {
			break
		}
		c.Write(label, x, y+c.Px(1), paint.Left, c.Faint)
		x += label.Width + gap
	}
	area.Min.Y += c.Px(23)
	return area
}

// tileRuler writes tile numbers under a plot whose slots run across it.
func tileRuler(c *paint.Canvas, plot image.Rectangle, tiles []int32) {
	step := int(paint.RoundStep(model.UnitBytes, float64(len(tiles)*c.Px(56))/float64(plot.Dx())))
	for slot := 0; slot < len(tiles); slot += step {
		x := plot.Min.X + slot*plot.Dx()/len(tiles)
		label := c.Shape(model.UnitID.Format(float64(tiles[slot])), paint.Small)
		if x+c.Px(4)+label.Width <= plot.Max.X {
			c.VLine(x, plot.Max.Y, plot.Max.Y+c.Px(5), c.Border)
			c.Write(label, x+c.Px(4), plot.Max.Y+c.Px(10), paint.Left, c.Faint)
		}
	}
}

// tileRulerHeight is the room that tileRuler needs, in layout units.
const tileRulerHeight = 16
