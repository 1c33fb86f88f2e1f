package ghc

import "fermata/model"

const (
	// shortestRest is the shortest idle time that is indexed for finding stalls.
	shortestRest = 2 * model.Millisecond
	// A lull is made of idle times from shortestNap up, with no more than longestStir between them.
	shortestNap, longestStir = 200 * model.Microsecond, 500 * model.Microsecond
)

// idleness indexes when a capability had nothing to do.
type idleness struct {
	rests model.Column[model.Range]
	lulls model.Column[model.Range] // idle but for moments, as when a thread polls
	lull  model.Range               // the latest, which may go on
}

func (x *idleness) rest(r model.Range) {
	if r.Length() >= shortestRest {
		x.rests.Append(r)
	}
	if x.lull.To == 0 || r.From-x.lull.To > min(r.Length()/4, longestStir) {
		x.endLull()
		x.lull.From = r.From
	}
	x.lull.To = r.To
}

func (x *idleness) endLull() {
	if x.lull.Length() >= shortestRest {
		x.lulls.Append(x.lull)
	}
	x.lull = model.Range{}
}

// common returns the times in r that are in one list of every capability.
func common(caps []*stream, r model.Range, listOf func(*stream) *model.Column[model.Range]) []model.Range {
	if len(caps) == 0 {
		return nil
	}
	gaps := []model.Range{r}
	for _, c := range caps {
		var next []model.Range
		list := listOf(c)
		for _, gap := range gaps {
			i, _ := within(list.Len(), gap, func(i int) model.Time { return list.At(i).To })
			for ; i < list.Len() && list.At(i).From < gap.To; i++ {
				if both := list.At(i).Clip(gap); both.Length() >= shortestRest {
					next = append(next, both)
				}
			}
		}
		gaps = next
	}
	return gaps
}
