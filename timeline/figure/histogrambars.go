package figure

import (
	"image"
	"math"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
)

func (h *histogram) paint(c *pass, area image.Rectangle) {
	if !slices.ContainsFunc(h.sides, func(side histogramSide) bool { return side.count > 0 }) {
		paintMessage(c, area, "Nothing starts in this range")
		return
	}
	room := h.paintHeading(c, area)
	markRows := min(len(h.sides), room.Dy()/c.Px(50))
	plot := image.Rect(room.Min.X, room.Min.Y+c.Px(2)+c.Px(16)*markRows, room.Max.X, room.Max.Y-c.Px(axisHeight))
	heights := h.heightScale(c, plot.Dy())
	plot.Min.X += heights.Gutter(c.Canvas, plot.Dy())
	heights.PaintUp(c.Canvas, plot)

	slots, inner := h.slots(c, plot)
	row := axisRow(c, room, plot)
	if !slots[0].Empty() {
		row.put(c, "less", (slots[0].Min.X+slots[0].Max.X)/2, c.Faint)
	}
	if last := slots[len(slots)-1]; !last.Empty() {
		row.put(c, "more", (last.Min.X+last.Max.X)/2, c.Faint)
	}
	paintAxisAcross(c, h.lengths, inner, row)
	for bin, slot := range slots {
		if !slot.Empty() {
			h.paintBin(c, bin, slot, heights)
			c.answer(slot, func(image.Point) Hit { return h.binHit(bin) })
		}
	}
	c.HLine(plot.Min.X, plot.Max.X, plot.Max.Y, c.Border)
	for side := range markRows {
		marks := &labelRow{left: plot.Min.X, right: row.right, y: room.Min.Y + c.Px(8) + c.Px(16)*side}
		h.paintPercentiles(c, side, inner, slots, marks)
	}
	c.answer(image.Rect(inner.Min.X, plot.Max.Y, inner.Max.X, room.Max.Y), func(at image.Point) Hit {
		return h.zoomHit(float64(at.X-inner.Min.X) / float64(inner.Dx()))
	})
}

func (h *histogram) paintHeading(c *pass, area image.Rectangle) image.Rectangle {
	first := h.sides[0]
	if len(h.sides) == 1 {
		note := "by length · " + first.stats.Total.String() + " in all · mean " + first.stats.Mean.String()
		return paintHeading(c, area, model.Count(first.count).String()+" "+first.noun(), note, first.keys())
	}
	var keys []paint.Key
	for i, side := range h.sides {
		name := side.label() + " (" + model.Count(side.count).String() + ")"
		keys = append(keys, paint.Key{Name: name, Tone: model.Category(i)})
	}
	return paintHeading(c, area, "Share of "+first.noun(), "by length", keys)
}

// heightScale is in counts, or in shares when two subjects, which may differ in size, are compared.
func (h *histogram) heightScale(c *pass, height int) paint.Axis {
	s := paint.Axis{Unit: model.UnitCount, Low: 1, Log: h.logCounts}
	for _, side := range h.sides {
		for bin := range side.counts {
			s.High = max(s.High, h.weight(side, side.total(bin)))
		}
		s.Low = min(s.Low, h.weight(side, 1))
	}
	if len(h.sides) > 1 {
		s.Unit = model.UnitShare
	}
	if s.Log {
		s.Low, s.High = s.Low/2, max(s.High*1.2, s.Low*10)
		return s
	}
	s.Low, s.High = 0, paint.NewAxis(s.Unit, 0, s.High, c.StepsUp(height)).High
	return s
}

func (h *histogram) weight(side histogramSide, count int) float64 {
	if len(h.sides) > 1 {
		return float64(count) / float64(max(side.count, 1))
	}
	return float64(count)
}

// slots returns the room of each bin, and that of the scale. The outer bins have room only if they hold something.
func (h *histogram) slots(c *pass, plot image.Rectangle) (slots []image.Rectangle, inner image.Rectangle) {
	slots = make([]image.Rectangle, len(h.edges)+1)
	inner = plot
	used := func(bin int) bool {
		return slices.ContainsFunc(h.sides, func(side histogramSide) bool { return side.total(bin) > 0 })
	}
	if used(0) {
		slots[0] = image.Rect(plot.Min.X+c.Px(2), plot.Min.Y, plot.Min.X+c.Px(22), plot.Max.Y)
		inner.Min.X += c.Px(46)
	}
	if last := len(h.edges); used(last) {
		slots[last] = image.Rect(plot.Max.X-c.Px(22), plot.Min.Y, plot.Max.X-c.Px(2), plot.Max.Y)
		inner.Max.X -= c.Px(46)
	}
	for bin := 1; bin < len(h.edges); bin++ {
		left := h.lengths.X(float64(h.edges[bin-1]), inner)
		slots[bin] = image.Rect(left, plot.Min.Y, max(h.lengths.X(float64(h.edges[bin]), inner), left+1), plot.Max.Y)
	}
	return slots, inner
}

// paintBin draws one bin. Whatever it holds at all is tall enough to be seen.
func (h *histogram) paintBin(c *pass, bin int, slot image.Rectangle, heights paint.Axis) {
	if slot.Dx() >= c.Px(4) {
		slot.Min.X += c.Px(1)
	}
	bar := func(side histogramSide, count int) image.Rectangle {
		height := max(int(math.Round(heights.Fraction(h.weight(side, count))*float64(slot.Dy()))), c.Px(3))
		return image.Rect(slot.Min.X, slot.Max.Y-height*min(count, 1), slot.Max.X, slot.Max.Y)
	}
	side := h.sides[0]
	switch {
	case len(h.sides) > 1:
		for i, side := range h.sides {
			r := bar(side, side.total(bin))
			ink := c.Tone(model.Category(i))
			c.Rect(r, paint.Translucent(ink, 0x80))
			r.Max.Y = min(r.Min.Y+c.Px(2), r.Max.Y)
			c.Rect(r, ink)
		}
	case bin == 0 || bin == len(h.edges):
		c.Rect(bar(side, side.total(bin)), c.Tone(model.ToneMuted))
	case h.logCounts: // stacking would mislead, so the categories stand side by side
		var present []int
		for i := range side.categories {
			if side.counts[bin][i] > 0 {
				present = append(present, i)
			}
		}
		for n, i := range present {
			r := bar(side, side.counts[bin][i])
			r.Min.X = slot.Min.X + slot.Dx()*n/len(present)
			r.Max.X = max(slot.Min.X+slot.Dx()*(n+1)/len(present), r.Min.X+1)
			c.Rect(r, c.Tone(side.categories[i].tone))
		}
	default:
		// From the top down, so that the small categories get their least height at the cost of the large.
		r, left := bar(side, side.total(bin)), side.total(bin)
		for i, category := range slices.Backward(side.categories) {
			if count := side.counts[bin][i]; count > 0 {
				left -= count
				c.Rect(r, c.Tone(category.tone))
				r.Min.Y = min(max(bar(side, left).Min.Y, r.Min.Y+c.Px(2)), r.Max.Y-1)
			}
		}
	}
}

// paintPercentiles marks as many as have room.
func (h *histogram) paintPercentiles(c *pass, side int, inner image.Rectangle, slots []image.Rectangle, row *labelRow) {
	t, ink := h.sides[side], c.Ink
	if len(h.sides) > 1 {
		ink = paint.Mix(c.Tone(model.Category(side)), c.Ink, 0.25)
	}
	for i, mark := range []struct {
		name, meaning string
		length        model.Time
		least         int // with fewer members it would be the maximum again
	}{
		{"max", "The longest", t.stats.Max, 1},
		{"median", "Half are no longer than", t.stats.P50, 2},
		{"p99", "99% are no longer than", t.stats.P99, 100},
		{"p90", "90% are no longer than", t.stats.P90, 10},
		{"p99.9", "99.9% are no longer than", t.stats.P999, 1000},
	} {
		if t.count < mark.least {
			continue
		}
		x := h.lengths.X(float64(mark.length), inner)
		for _, outer := range []int{0, len(h.edges)} {
			if h.bounds(outer).Contains(mark.length) {
				x = (slots[outer].Min.X + slots[outer].Max.X) / 2
			}
		}
		label := row.put(c, mark.name+" "+mark.length.String(), x, ink)
		if label.Empty() {
			continue
		}
		for y, bottom := inner.Min.Y, inner.Max.Y-c.Px(5); y < bottom; y += c.Px(6) {
			c.VLine(x, y, min(y+c.Px(3), bottom), paint.Translucent(ink, 0xa0))
		}
		hit := Hit{Tip: []string{mark.meaning + " " + mark.length.String()}}
		if i == 0 && side == 0 { // the maximum
			hit.Place = new(t.list.At(t.stats.Longest).Range)
		} else {
			hit.Members = t.members(func(member model.Interval) bool { return member.Length() >= mark.length })
		}
		c.answer(label, func(image.Point) Hit { return hit })
	}
}
