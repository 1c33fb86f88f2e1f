package analysis

import (
	"fermata/model"
	"fermata/model/ordering"
)

const (
	// episodeCells is how finely a range is divided, so that the cost does not grow with the trace.
	episodeCells = 2048
	// leastBusy is the share of a cell for which a lane must run, so that a timer's tick is not taken for work.
	leastBusy = 0.02
	// A gap is idle if it is this long, and this many times the usual gap.
	shortestIdle = 200 * model.Millisecond
	idleGapRatio = 10
)

// Work tells when a program was working. Its lanes do, and without lanes it works for as long as pauses keep coming.
// Any field may be nil.
type Work struct {
	Lanes  []*model.Lane // whose first busy state is running
	Pauses *model.Intervals
	Stops  *model.Stops
}

// Episodes is those of a whole trace, whose lanes are in its tracks of activity.
func Episodes(trace *model.Trace, r model.Range) []model.Range {
	work := Work{Pauses: trace.Pauses, Stops: trace.Stops}
	for _, track := range trace.Tracks {
		if activity, is := track.Shape.(model.Activity); is {
			work.Lanes = append(work.Lanes, activity.Lanes...)
		}
	}
	return work.Episodes(r.Clip(trace.Extent()))
}

// Episodes returns the stretches of r in which the program worked, without the idle head, tail and gaps.
func (w Work) Episodes(r model.Range) []model.Range {
	if r.Length() == 0 {
		return nil
	}
	busy := w.busyCells(cellEdges(r))
	if len(busy) == 0 {
		return nil
	}
	var gaps []model.Time
	for i := 1; i < len(busy); i++ {
		gaps = append(gaps, busy[i].From-busy[i-1].To)
	}
	idle := max(shortestIdle, idleGapRatio*ordering.Median(gaps), r.Length()/200)

	episodes := []model.Range{busy[0]}
	for _, cell := range busy[1:] {
		last := &episodes[len(episodes)-1]
		if cell.From-last.To < idle {
			last.To = cell.To
		} else {
			episodes = append(episodes, cell)
		}
	}
	if first := &episodes[0]; first.From-r.From < idle {
		first.From = r.From
	}
	if last := &episodes[len(episodes)-1]; r.To-last.To < idle {
		last.To = r.To
	}
	return episodes
}

func cellEdges(r model.Range) []model.Time {
	cells := min(episodeCells, r.Length())
	edges := make([]model.Time, cells+1)
	for i := range cells {
		edges[i] = r.From + model.Time(float64(r.Length())*float64(i)/float64(cells))
	}
	edges[cells] = r.To
	return edges
}

func (w Work) busyCells(edges []model.Time) (busy []model.Range) {
	running := make([]float32, len(edges)-1)
	shares := make([]model.Shares, len(running))
	for _, lane := range w.Lanes {
		lane.Columns(edges, shares)
		for i := range running {
			running[i] += shares[i][0]
		}
	}
	for i, share := range running {
		cell := model.Range{From: edges[i], To: edges[i+1]}
		works := share > leastBusy || len(w.Lanes) == 0 && w.Pauses.Covered(cell) > 0
		// A program that is held back is not idle, however long that takes.
		if works || w.Stops != nil && w.Stops.Lost(cell) > cell.Length()/2 {
			busy = append(busy, cell)
		}
	}
	return busy
}

// WorstStretch returns the stretch of r in which the program lost the most time beyond a tolerable share of it.
// Calm time before and after neither hides that stretch nor is a part of it. It is empty if there is none.
func WorstStretch(stops *model.Stops, r model.Range, tolerable float64) model.Range {
	// The second look finds the ends of a short stretch in a long trace.
	for range 2 {
		if r.Length() == 0 {
			break
		}
		r = mostExcess(stops, cellEdges(r), tolerable)
	}
	return r
}

// mostExcess finds the run of cells with the greatest sum, by Kadane's algorithm.
func mostExcess(stops *model.Stops, edges []model.Time, tolerable float64) model.Range {
	var best, current model.Range
	var most, excess float64
	for i := range len(edges) - 1 {
		cell := model.Range{From: edges[i], To: edges[i+1]}
		if excess <= 0 {
			current.From, excess = cell.From, 0
		}
		current.To = cell.To
		excess += float64(stops.Lost(cell)) - tolerable*float64(cell.Length())
		if excess > most {
			best, most = current, excess
		}
	}
	return best
}
