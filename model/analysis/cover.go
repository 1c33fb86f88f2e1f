package analysis

import (
	"slices"

	"fermata/model"
)

// cover is the time that lies inside some intervals, as disjoint stretches in order.
type cover struct {
	starts []model.Time
	before []model.Time // covered time before each stretch; one more entry holds the total
}

// newCover merges the parts of a list's members that lie within bounds.
func newCover(list *model.Intervals, bounds model.Range) *cover {
	c := &cover{}
	c.fill(list, bounds)
	return c
}

// fill is newCover in the room of an old one.
func (c *cover) fill(list *model.Intervals, bounds model.Range) {
	i, j := list.Starting(bounds)
	c.starts = slices.Grow(c.starts[:0], j-i+1)
	c.before = append(slices.Grow(c.before[:0], j-i+2), 0)
	for open := range list.Open(bounds.From) {
		c.add(list.At(open).Clip(bounds))
	}
	for i < j {
		starts, lengths, _ := list.Stretch(i, j)
		for k, start := range starts {
			c.add(model.Range{From: start, To: min(start+lengths[k], bounds.To)})
		}
		i += len(starts)
	}
}

// add takes ranges in the order of their starts.
func (c *cover) add(r model.Range) {
	switch n := len(c.starts); {
	case r.Length() == 0:
	case n > 0 && r.From <= c.at(n-1).To:
		c.before[n] += max(r.To-c.at(n-1).To, 0)
	default:
		c.starts = append(c.starts, r.From)
		c.before = append(c.before, c.before[n]+r.Length())
	}
}

func (c *cover) at(i int) model.Range {
	return model.Range{From: c.starts[i], To: c.starts[i] + c.before[i+1] - c.before[i]}
}

// upTo returns the covered time before t. The caller keeps *next, which starts at zero, for instants that never go back.
func (c *cover) upTo(t model.Time, next *int) model.Time {
	n := model.GallopIn(c.starts, *next, t)
	*next = n
	if n == 0 {
		return 0
	}
	return min(c.before[n-1]+t-c.starts[n-1], c.before[n])
}

func (c *cover) total() model.Time { return c.before[len(c.starts)] }
