package rules

import (
	"context"
	"fmt"
	"math"

	"fermata/model"
)

var heapGrowth = model.Threshold{Name: "heap_growth_mib", Default: 16}

// findHeapGrowth looks for live data that was still growing at the end. A program that builds its data and then works
// on it is not reported: its live data levels off, and its young collections stop copying.
func findHeapGrowth(ctx context.Context, s scope) (*model.Finding, error) {
	live, track := s.ghc.LiveData()
	i, j := live.Within(s.Range)
	size := func(i int) float64 { _, bytes := live.Sample(i); return bytes }
	time := func(i int) model.Time { at, _ := live.Sample(i); return at }
	// At exit the runtime collects what the program has let go of.
	for dropped := 0; dropped < 3 && j-i >= 2 && (math.IsNaN(size(j-1)) || size(j-1) < size(j-2)/2 &&
		s.Share(s.Range.To-time(j-1)) < 0.2); dropped++ {
		j--
	}
	if j-i < 4 {
		return nil, nil
	}
	first, last, end := size(i), size(j-1), time(j-1)
	halfway := live.At(max(s.Range.From+(end-s.Range.From)/2, time(i)))
	var falls int
	for k := i + 1; k < j; k++ {
		if size(k) < 0.8*size(k-1) {
			falls++
		}
	}
	// Major collections come each time the heap has doubled, so steady growth has its last one past about halfway.
	grows := last-first >= s.Limits.Of(heapGrowth)*(1<<20) && last >= 1.3*halfway && falls <= (j-i)/8
	if !grows || last < 0.9*live.Extremes(i, j).Max || s.Share(end-s.Range.From) < 0.35 || !s.stillCopying() {
		return nil, nil
	}
	grown := model.Range{From: time(i), To: end}
	finding := &model.Finding{
		ID: "heap-growth", Severity: model.Warning, Evidence: grown, Track: track,
		Headline: fmt.Sprintf("Live data grew from %s to %s in %s and did not level off", model.Bytes(first),
			model.Bytes(last), grown.Length()),
		Detail: "Each major collection takes longer, and memory runs out in the end. The usual causes are a lazy accumulator " +
			"(use foldl', modifyIORef' or Data.Map.Strict) and a collection that is only ever added to.",
	}
	for c := range s.ghc.Collections(s.Range) {
		if c.Major {
			finding.Cost += c.Length()
		}
	}
	return finding, s.nameGrowingBand(ctx, finding)
}

// stillCopying reports whether data went on surviving young collections in the last quarter of the range.
func (s scope) stillCopying() bool {
	var all, late uint64
	for c := range s.ghc.Collections(s.Range) {
		if c.Major {
			continue
		}
		all += c.Copied
		if s.Share(c.From-s.Range.From) >= 0.75 {
			late += c.Copied
		}
	}
	return late >= all/25
}

func (s scope) nameGrowingBand(ctx context.Context, finding *model.Finding) error {
	if s.ghc.HeapProfile() == nil {
		flag := "-hT"
		if s.ghc.Runtime().AtLeast(9, 2) {
			flag = "-hT (or -hi, built with -finfo-table-map)"
		}
		finding.Detail += " Run with +RTS -l " + flag + " to see what grows."
		return nil
	}
	h, err := s.ghc.HeapProfile().Get(ctx)
	if err != nil {
		return err
	}
	if band, growth := h.FastestGrowing(s.Range); growth > 0 {
		finding.Headline += fmt.Sprintf("; %s grew most, by %s", model.Quoted(band.Name), model.Bytes(growth))
		finding.Track = "heap-profile"
	}
	return nil
}
