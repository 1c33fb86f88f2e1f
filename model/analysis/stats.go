package analysis

import (
	"math"
	"slices"
	"sort"

	"fermata/model"
	"fermata/model/ordering"
)

// Stats describes the lengths of some intervals. With a Count of zero, Longest is -1 and all else is zero.
type Stats struct {
	Count, Full int
	Total       model.Time
	Mean        model.Time
	Deviation   model.Time // of the sample, dividing by Count-1
	Min, Max    model.Time
	Longest     int // the index of the first member of length Max

	// Percentiles are exact and by nearest rank: each is the length of a real member.
	P50, P75, P90, P95, P99, P999 model.Time
}

// Measure describes the members of a list, which may be nil, that start in r.
func Measure(list *model.Intervals, r model.Range) Stats {
	return MeasureRuns(list, slices.Collect(Sorted(list, r)))
}

// MeasureRuns adds up some sorted runs of a list.
func MeasureRuns(list *model.Intervals, runs []SortedRun) Stats {
	if len(runs) == 0 {
		return Stats{Longest: -1}
	}
	s := Stats{Min: runs[0].At(0), Max: runs[0].Max(), Longest: int(runs[0].Longest)}
	var sum, squares float64
	for _, run := range runs {
		s.Count += run.Len()
		if list.Kinds[run.Kind].Full {
			s.Full += run.Len()
		}
		sums := run.sums()
		s.Total = min(s.Total+sums.total, model.Forever)
		s.Min = min(s.Min, run.At(0))
		if most := run.Max(); most > s.Max || most == s.Max && int(run.Longest) < s.Longest {
			s.Max, s.Longest = most, int(run.Longest)
		}
		sum += sums.mean * float64(run.Len())
	}
	mean := sum / float64(s.Count)
	for _, run := range runs {
		sums := run.sums()
		squares += sums.squares + float64(run.Len())*(sums.mean-mean)*(sums.mean-mean)
	}
	s.Mean = model.Time(math.Round(mean))
	s.Deviation = model.Time(math.Round(math.Sqrt(squares / float64(max(s.Count-1, 1)))))

	lengths := newSortedLengths(runs)
	percentile := func(perMille int) model.Time {
		return lengths.atRank(ordering.NearestRank(s.Count, perMille), s.Min, s.Max)
	}
	s.P50, s.P75, s.P90 = percentile(500), percentile(750), percentile(900)
	s.P95, s.P99, s.P999 = percentile(950), percentile(990), percentile(999)
	return s
}

// sortedLengths is the lengths of several runs. The short runs are joined, since there may be a million of them.
type sortedLengths struct {
	long  []SortedRun
	short []model.Time
}

func newSortedLengths(runs []SortedRun) (l sortedLengths) {
	for _, run := range runs {
		if run.Len() > shortRun {
			l.long = append(l.long, run)
			continue
		}
		for i := range run.Len() {
			l.short = append(l.short, run.At(i))
		}
	}
	slices.Sort(l.short)
	return l
}

// atRank returns the length that sorting all would put at an index. It halves the range of lengths until one is left,
// and with it the stretch of each run that has to be searched.
func (l sortedLengths) atRank(rank int, low, high model.Time) model.Time {
	from, to, cut := make([]int, len(l.long)), make([]int, len(l.long)), make([]int, len(l.long))
	for k, run := range l.long {
		to[k] = run.Len()
	}
	for low < high {
		middle := low + (high-low)/2
		upToMiddle, _ := slices.BinarySearch(l.short, middle+1)
		for k, run := range l.long {
			cut[k] = from[k] + sort.Search(to[k]-from[k], func(i int) bool { return run.At(from[k]+i) > middle })
			upToMiddle += cut[k]
		}
		if upToMiddle > rank {
			high = middle
			to, cut = cut, to
		} else {
			low = middle + 1
			from, cut = cut, from
		}
	}
	return low
}
