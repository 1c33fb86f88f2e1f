package analysis

import (
	"slices"

	"fermata/model"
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

// Episodes returns the stretches of r in which the program worked, without the idle head, tail and gaps.
// Lanes tell when that was. In a trace without lanes, a program works for as long as collections keep coming.
func Episodes(trace *model.Trace, r model.Range) []model.Range {
	r = r.Clip(trace.Extent())
	if r.Length() == 0 {
		return nil
	}
	edges := cellEdges(r)
	busy := busyCells(trace, edges)
	if len(busy) == 0 {
		return nil
	}
	gaps := []model.Time{0}
	for i := 1; i < len(busy); i++ {
		gaps = append(gaps, busy[i].From-busy[i-1].To)
	}
	slices.Sort(gaps)
	idle := max(shortestIdle, idleGapRatio*gaps[len(gaps)/2], r.Length()/200)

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

func busyCells(trace *model.Trace, edges []model.Time) []model.Range {
	running, hasLanes := runningShares(trace, edges)
	var busy []model.Range
	for i := range len(edges) - 1 {
		cell := model.Range{From: edges[i], To: edges[i+1]}
		isBusy := hasLanes && running[i] > leastBusy
		if !hasLanes && trace.Pauses != nil {
			isBusy = trace.Pauses.Covered(cell) > 0
		}
		// A program that is held back is not idle, however long that takes.
		if trace.Stops != nil && trace.Stops.Lost(cell) > cell.Length()/2 {
			isBusy = true
		}
		if isBusy {
			busy = append(busy, cell)
		}
	}
	return busy
}

// runningShares adds up, for each cell, the shares of it for which the lanes ran the program.
func runningShares(trace *model.Trace, edges []model.Time) (running []float32, hasLanes bool) {
	running = make([]float32, len(edges)-1)
	shares := make([]model.Shares, len(running))
	for _, track := range trace.Tracks {
		activity, is := track.Shape.(model.Activity)
		if !is {
			continue
		}
		hasLanes = true
		for _, lane := range activity.Lanes {
			lane.Columns(edges, shares)
			for i := range running {
				running[i] += shares[i][0]
			}
		}
	}
	return running, hasLanes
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
