package threadlog

import (
	"sort"

	"fermata/model"
)

const (
	// shortestGap is the shortest idle time that is kept.
	shortestGap = 2 * model.Millisecond
	// A nearly idle time is made of idle times from shortestIdle up, with at most longestInterruption between them.
	shortestIdle        = 200 * model.Microsecond
	longestInterruption = 500 * model.Microsecond
)

// Idleness indexes when a processor had nothing to do. A copy is a snapshot.
type Idleness struct {
	nearlyIdle model.Column[model.Range] // idle but for moments, as when a thread polls
	open       model.Range               // the latest nearly idle time, which may go on
}

// Add takes in the next idle time.
func (x *Idleness) Add(r model.Range) {
	if r.To-r.From >= shortestIdle { // most are shorter, and this much is inlined
		x.add(r)
	}
}

func (x *Idleness) add(r model.Range) {
	if x.open.To == 0 || r.From-x.open.To > min(r.Length()/4, longestInterruption) {
		x.Flush()
		x.open.From = r.From
	}
	x.open.To = r.To
}

// Flush ends the latest nearly idle time, as at the end of a log.
func (x *Idleness) Flush() {
	if x.open.Length() >= shortestGap {
		x.nearlyIdle.Append(x.open)
	}
	x.open = model.Range{}
}

// AllIdle returns the times in r when all of the processors were nearly idle.
func AllIdle(processors []*Idleness, r model.Range) []model.Range {
	if len(processors) == 0 {
		return nil
	}
	idle := []model.Range{r}
	for _, x := range processors {
		idle = intersect(idle, &x.nearlyIdle)
	}
	return idle
}

func intersect(gaps []model.Range, list *model.Column[model.Range]) (common []model.Range) {
	for _, gap := range gaps {
		i := sort.Search(list.Len(), func(i int) bool { return list.At(i).To >= gap.From })
		for ; i < list.Len() && list.At(i).From < gap.To; i++ {
			if both := list.At(i).Clip(gap); both.Length() >= shortestGap {
				common = append(common, both)
			}
		}
	}
	return common
}
