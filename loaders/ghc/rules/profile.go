package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/bands"
)

// thunkPrefix starts the names of the bands that hold thunks.
const thunkPrefix = "THUNK"

// ForProfile returns the rules for a heap profile that comes with no eventlog.
func ForProfile(h *bands.HeapProfile) []model.Rule {
	check := func(_ context.Context, r model.Range, limits model.Thresholds) ([]model.Finding, error) {
		return findProfileGrowth(h, r, limits.Of(heapGrowth)*mebibyte, true), nil
	}
	return []model.Rule{{ID: "heap-growth", Thresholds: []model.Threshold{heapGrowth}, Check: check}}
}

// findProfileGrowth cannot tell a service from a batch job, so it warns only of thunks, which neither should pile up.
func findProfileGrowth(h *bands.HeapProfile, r model.Range, least float64, lookBack bool) []model.Finding {
	i, j := h.Within(r)
	j = min(j, h.BeforeExit())
	if j-i < 3 {
		return nil
	}
	var live analysis.Curve
	for k := i; k < j; k++ {
		live.Add(float64(h.Times[k]), h.Totals[k])
	}
	first, last := h.Totals[i], h.Totals[j-1]
	if last-first < least || last < 0.9*slices.Max(live.Size) || live.Rate(0.2, 1) < least/2 || live.Pace() < 0.25 {
		return nil
	}
	grown := model.Range{From: h.Times[i], To: h.Times[j-1] + 1} // with its last census, so that its table agrees
	finding := model.Finding{
		ID: "heap-growth", Severity: model.Info, Evidence: grown, Track: bands.TrackID,
		Headline: fmt.Sprintf("Live data grew from %s to %s in %s and did not level off",
			model.Bytes(first), model.Bytes(last), grown.Length()),
		Detail: "That is a leak if the program should run in constant space, and no fault in a job that builds its result.",
	}
	band := h.FastestGrowing(r)
	if lookBack && isForcing(band.Name) {
		earlier := findProfileGrowth(h, untilThunksPeak(h, r), least, false)
		if len(earlier) > 0 && earlier[0].Severity == model.Warning {
			return earlier
		}
	}
	if strings.HasPrefix(band.Name, "0x") {
		finding.Detail += " The bands are addresses, whose names are only in the eventlog: add -l, and open that."
		return []model.Finding{finding}
	}
	finding.Culprit = band.Name
	finding.Headline += "; " + grownBand{Growth: band}.String()
	if strings.HasPrefix(band.Name, thunkPrefix) && band.Bytes >= (last-first)/2 {
		finding.Severity = model.Warning
		finding.Detail = "Most of it is not yet evaluated. The usual cause is a lazy accumulator: use foldl', " +
			"modifyIORef', strict fields or Data.Map.Strict."
	}
	return []model.Finding{finding}
}

// isForcing tells the bands into which forcing turns a long chain of thunks. The cause is what grew before.
func isForcing(band string) bool { return band == "STACK" || band == "BLACKHOLE" }

// untilThunksPeak ends a range, which must hold a census, with the one in which thunks held the most.
func untilThunksPeak(h *bands.HeapProfile, r model.Range) model.Range {
	i, j := h.Within(r)
	thunks := make([]float64, j-i)
	for k, band := range h.Bands {
		if strings.HasPrefix(band.Name, thunkPrefix) {
			h.Sizes[k].AddTo(thunks, i)
		}
	}
	return model.Range{From: r.From, To: h.Times[i+slices.Index(thunks, slices.Max(thunks))] + 1}
}
