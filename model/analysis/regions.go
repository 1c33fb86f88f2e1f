package analysis

import (
	"slices"

	"fermata/model"
)

func emptyCover() *cover { return &cover{before: []model.Time{0}} }

func (c *cover) equal(other *cover) bool {
	if c == nil || other == nil {
		return c == other
	}
	return slices.Equal(c.starts, other.starts) && slices.Equal(c.before, other.before)
}

// complement needs the cover to lie within the bounds.
func (c *cover) complement(bounds model.Range) *cover {
	gaps, from := emptyCover(), bounds.From
	for i, start := range c.starts {
		gaps.add(model.Range{From: from, To: start})
		from = c.at(i).To
	}
	gaps.add(model.Range{From: from, To: bounds.To})
	return gaps
}

func (c *cover) intersect(other *cover) *cover {
	both := emptyCover()
	for i, j := 0, 0; i < len(c.starts) && j < len(other.starts); {
		a, b := c.at(i), other.at(j)
		both.add(a.Clip(b))
		if a.To < b.To {
			i++
		} else {
			j++
		}
	}
	return both
}

func (c call) cover(s stream) *cover { return newCover(s.list, c.extent(s)) }

// region makes the call's result the stretches of a cover.
func (c call) region(covered *cover) stream {
	c.list = &model.Intervals{Kinds: []model.Kind{{Name: "derived", Tone: model.ToneSpan}}}
	for i := range covered.starts {
		c.list.Append(model.Interval{Range: covered.at(i)})
	}
	c.series, c.tall = nil, false
	return c.stream
}

func (c call) complement() (stream, error) {
	return c.region(c.cover(c.stream).complement(c.extent(c.stream))), nil
}

func (c call) intersection() (stream, error) {
	all := c.cover(c.stream)
	for _, s := range c.streams[1:] {
		all = all.intersect(c.cover(s))
	}
	return c.region(all), nil
}

func (c call) union() (stream, error) {
	extent := c.extent(c.stream)
	outside := emptyCover().complement(extent)
	for _, s := range c.streams {
		outside = outside.intersect(c.cover(s).complement(extent))
	}
	return c.region(outside.complement(extent)), nil
}

func (c call) utilisation() (stream, error) {
	c.series = utilisationSeries(model.StopsOf(c.list), c.extent(c.stream), c.length)
	c.list = nil
	c.unit = model.UnitShare
	c.tone = model.ToneRunning
	return c.stream, nil
}
