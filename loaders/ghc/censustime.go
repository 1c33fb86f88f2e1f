package ghc

import (
	"fermata/model"
)

// findCensuses returns when the process was taking a heap census. The runtime takes one at the end of a collection and
// logs only the result, so a census is all that the leader did after the last of the copying.
func (p *process) findCensuses() *model.Intervals {
	var censuses []model.Interval
	results := &p.history.censusResults
	for _, s := range p.caps {
		if s.collections.Len() == 0 {
			continue
		}
		for _, t := range results.Between(0, results.Len()) {
			span, known := s.lane.At(t)
			repeated := len(censuses) > 0 && censuses[len(censuses)-1].Range == span.Range
			if known && span.Reason == reasonFinishing && !repeated {
				censuses = append(censuses, model.Interval{Range: span.Range})
			}
		}
	}
	return model.NewIntervals([]model.Kind{{}}, censuses)
}

// withCensuses copies a capability's lane, giving the censuses a state of their own. Loading cannot: the results are
// in the global block, which comes last.
func withCensuses(lane *model.Lane, censuses *model.Intervals) model.Lane {
	marked := model.NewLane(lane.Extent().From)
	next := 0
	for span := range lane.Segments(lane.Extent().From) {
		collecting := span.State == capCollecting || span.State == capWaiting
		for ; collecting && next < censuses.Len() && censuses.StartAt(next) < span.To; next++ {
			census := censuses.At(next)
			marked.Append(census.From, span.Phase)
			marked.Append(min(census.To, span.To), model.Phase{State: capOther, Reason: reasonCensus})
			if census.To > span.To {
				break
			}
		}
		marked.Append(span.To, span.Phase)
	}
	return marked
}
