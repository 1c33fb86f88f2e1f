package figure

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
)

// maxColours is how many categories a histogram or an oscilloscope tells apart.
const maxColours = 16

// histogram counts intervals by length. Bin 0 and the last bin gather what lies outside the zoom, so nothing is lost.
type histogram struct {
	lengths   paint.Axis
	logCounts bool
	edges     []model.Time // bin b holds the lengths from edges[b-1] up to edges[b]
	sides     []histogramSide
}

// histogramSide is one subject's part of a histogram.
type histogramSide struct {
	*population
	stats  analysis.Stats
	counts [][maxColours]int // by bin and category
}

func buildHistogram(ctx context.Context, s *request) ([]panel, error) {
	populations, err := s.populations(ctx, "histogram", false)
	if err != nil {
		return nil, err
	}
	h := &histogram{}
	byCause := s.chooseGrouping(populations[0].list)
	all := analysis.Stats{Min: model.Forever}
	for _, p := range populations {
		p.classify(byCause, maxColours)
		stats := analysis.MeasureRuns(p.list, p.runs)
		h.sides = append(h.sides, histogramSide{population: p, stats: stats})
		if stats.Count > 0 {
			all.Count = max(all.Count, stats.Count)
			all.Min = min(all.Min, stats.Min)
			all.Max = max(all.Max, stats.Max)
			all.P50, all.P90, all.P99 = max(all.P50, stats.P50), max(all.P90, stats.P90), max(all.P99, stats.P99)
		}
	}
	all.Min = min(all.Min, all.Max)
	shown, err := zoomRange(s.free("zoom", "Zoom", "all", "p99", "p90"), all)
	if err != nil {
		return nil, err
	}
	usual := "linear"
	if shown.To > 12*max(all.P50, shown.From) && shown.To > 12 {
		usual = "log"
	}
	logLengths := s.pickOr("lengths", "Lengths", usual, "linear", "log") == "log"
	h.logCounts = s.pick("counts", "Counts", "linear", "log") == "log"
	h.cut(shown, logLengths, s.Set["zoom"] != "", min(max(int(4*math.Sqrt(float64(all.Count))), 30), 100))
	for i := range h.sides {
		h.sides[i].fill(h.edges)
	}
	return []panel{h}, nil
}

// zoomRange reads the choice of lengths to show.
func zoomRange(text string, all analysis.Stats) (model.Range, error) {
	if to, named := map[string]model.Time{"all": all.Max, "p99": all.P99, "p90": all.P90}[text]; named {
		return model.Range{From: all.Min, To: to + 1}, nil
	}
	low, high, _ := strings.Cut(text, "..")
	from, fromErr := model.ParseDuration(low)
	to, toErr := model.ParseDuration(high)
	if fromErr != nil || toErr != nil || from < 0 || to <= from {
		return model.Range{}, fmt.Errorf("zoom cannot be %q: use all, p99, p90, or two lengths such as 1ms..5ms", text)
	}
	return model.Range{From: from, To: to}, nil
}

// cut chooses at most about the given number of bins, with round edges, that cover the shown lengths.
func (h *histogram) cut(shown model.Range, log, zoomed bool, bins int) {
	if low := float64(max(shown.From, 1)); log && float64(shown.To) > 2*low {
		perDecade := min(math.Floor(float64(bins)/math.Log10(float64(shown.To)/low)), 100)
		step := math.Floor(math.Log10(low) * perDecade)
		for edge := model.Time(0); edge < shown.To; step++ {
			edge = model.Time(roundDigits(min(math.Pow(10, step/perDecade), float64(2*model.Forever)), 3))
			h.edges = append(h.edges, edge)
		}
		h.edges = slices.Compact(h.edges)
		h.edges[0] = min(h.edges[0], model.Time(low))
	} else {
		log = false
		if shown.Length() == 1 || shown.From < shown.To/4 && shown.From > 0 && !zoomed {
			shown.From = 0 // an axis from zero is easier to read, where it costs little
		}
		step := model.Time(paint.RoundStep(model.UnitDuration, float64(shown.Length())/float64(bins)))
		for edge := shown.From - shown.From%step; edge-step < shown.To; edge += step {
			h.edges = append(h.edges, edge)
		}
	}
	h.lengths = paint.Axis{Unit: model.UnitDuration, Low: float64(h.edges[0]), High: float64(h.edges[len(h.edges)-1]), Log: log}
}

func roundDigits(value float64, digits int) float64 {
	unit := max(math.Pow(10, math.Floor(math.Log10(value))+1-float64(digits)), 1)
	return math.Round(value/unit) * unit
}

// fill counts the members of each bin by searching the sorted runs, bin by bin.
func (t *histogramSide) fill(edges []model.Time) {
	t.counts = make([][maxColours]int, len(edges)+1)
	for _, run := range t.runs {
		for from := 0; from < run.Len(); {
			bin, _ := slices.BinarySearch(edges, run.At(from)+1)
			isPast := func(i int) bool { return bin < len(edges) && run.At(from+i) >= edges[bin] }
			count := sort.Search(run.Len()-from, isPast)
			t.counts[bin][t.categoryOf[run.Kind]] += count
			from += count
		}
	}
}

func (t *histogramSide) total(bin int) (sum int) {
	for _, count := range t.counts[bin] {
		sum += count
	}
	return sum
}

// bounds returns the lengths that a bin holds.
func (h *histogram) bounds(bin int) model.Range {
	r := model.Range{To: math.MaxInt64}
	if bin > 0 {
		r.From = h.edges[bin-1]
	}
	if bin < len(h.edges) {
		r.To = h.edges[bin]
	}
	return r
}

func (h *histogram) binHit(bin int) Hit {
	bounds := h.bounds(bin)
	hit := Hit{Tip: []string{paint.ExactTime(bounds.From) + " to " + paint.ExactTime(bounds.To)}}
	if bin == 0 {
		hit.Tip[0] = "Under " + paint.ExactTime(bounds.To)
	} else if bin == len(h.edges) {
		hit.Tip[0] = paint.ExactTime(bounds.From) + " and over"
	}
	hit.Swatches = map[int]model.Tone{}
	for _, side := range h.sides {
		total := side.total(bin)
		if total > 0 && hit.Members == nil {
			hit.Members = side.members(func(member model.Interval) bool { return bounds.Contains(member.Length()) })
		}
		if len(h.sides) > 1 {
			hit.Tip = append(hit.Tip, side.label()+"\t"+countAndShare(total, side.count))
			continue
		}
		for i, c := range side.categories {
			if count := side.counts[bin][i]; count > 0 {
				hit.Swatches[len(hit.Tip)] = c.tone
				hit.Tip = append(hit.Tip, c.name+"\t"+countAndShare(count, side.count))
			}
		}
	}
	if hit.Members == nil {
		return Hit{}
	}
	return hit
}

func countAndShare(count, whole int) string {
	return model.Count(count).String() + " (" + model.Share(count, max(whole, 1)).String() + ")"
}

// zoomHit closes in on a place along the axis.
func (h *histogram) zoomHit(fraction float64) Hit {
	from, to := h.lengths.Value(max(fraction-1.0/6, 0)), h.lengths.Value(min(fraction+1.0/6, 1))
	step := paint.RoundStep(model.UnitDuration, min((to-from)/10, max(from, to/1e3)))
	from, to = math.Floor(from/step)*step, math.Ceil(to/step)*step
	zoom := model.FormatDuration(model.Time(from)) + ".." + model.FormatDuration(model.Time(to))
	return Hit{Tip: []string{"Click to zoom in here"}, Set: map[string]string{"zoom": zoom}}
}
