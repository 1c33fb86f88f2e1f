package culprits

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fermata/loaders/hotspot"
	"fermata/model"
	"fermata/model/analysis"
)

// fewestOld is how many old objects it takes to speak of a site.
const fewestOld = 4

// keeper finds the site of the old objects. A program's start leaves many that are no leak, so they are passed over if
// enough remain. Often they do not: once the recorder's list is full, it takes in few more.
func (s *scope) keeper(ctx context.Context, r model.Range) (site, error) {
	const enough = 4 * fewestOld
	later, err := s.heaviest(ctx, OldObjects, model.Range{From: r.From + r.Length()/5, To: r.To})
	if err != nil || later.weight >= enough {
		return later, err
	}
	// What was made before the recording is sampled at its start, and is no part of any growth in it.
	return s.heaviest(ctx, OldObjects, model.Range{From: max(r.From, s.trace.Watched().From+1), To: r.To})
}

func (s *scope) nameLeak(ctx context.Context) error {
	finding, r := s.finding(idGrowth), s.r
	if finding != nil && finding.Evidence.Clip(r) != finding.Evidence { // it is that of the run around a selection
		r = s.trace.RunAt(finding.Evidence.From).Clip(s.trace.Watched())
	}
	keeper, err := s.keeper(ctx, r)
	if keeper.weight < fewestOld {
		return err
	}
	if finding == nil {
		finding, err = s.findEarlyLeak(ctx, keeper)
	}
	if finding == nil {
		return err
	}
	finding.Culprit = cmp.Or(keeper.FullName(), keeper.class)
	told := fmt.Sprintf("Of %s that the recorder sampled, %d are %s.", model.Counted(keeper.all, "old object"),
		keeper.weight, keeper.class)
	if keeper.Name != "" {
		finding.Headline += ": " + keeper.Place() + " allocates what stays"
		told = fmt.Sprintf("It made %d of the %s that the recorder sampled, mostly %s.", keeper.weight,
			model.Counted(keeper.all, "old object"), keeper.class)
	}
	finding.Detail = told + " " + finding.Detail
	return nil
}

// findEarlyLeak adds a finding where the heap alone does not yet show one. A cache grows ever more slowly and then not
// at all, and a rolling window keeps no objects from early on.
func (s *scope) findEarlyLeak(ctx context.Context, keeper site) (*model.Finding, error) {
	const leastRise, fewestSamples = 4 << 20, 4
	var kept analysis.Curve
	for c := range s.view.In(s.r) {
		if c.LeavesLiveData() && hotspot.Known(c.Heap.After) {
			kept.Add(float64(c.From), float64(c.Heap.After))
		}
	}
	count := len(kept.Size)
	if count < 2 || len(s.trace.Runs) > 1 || keeper.weight < keeper.all/2 {
		return nil, nil
	}
	third := max(count/3, 1)
	early, late, last := slices.Min(kept.Size[:third]), slices.Min(kept.Size[count-third:]), kept.Size[count-1]
	grown := model.Range{From: model.Time(kept.Work[0]), To: model.Time(kept.Work[count-1])}
	if late-early < leastRise || count >= fewestSamples && kept.Pace() < 0.2 || keeper.oldest > (s.r.From+grown.To)/2 {
		return nil, nil
	}
	finding := model.Finding{
		ID: idGrowth, Severity: model.Info, Evidence: grown, Track: "heap",
		Headline: fmt.Sprintf("What survives collection grew from %s to %s in %s",
			model.Bytes(early), model.Bytes(last), grown.Length()),
		Detail: "A leak looks like this, but so do a cache that is still " +
			"filling and a job that builds its result. A longer recording would tell, and one with " +
			"path-to-gc-roots=true lists what holds them, in its OldObjectSample events.",
	}
	steady, err := s.servesSteadily(ctx, grown)
	limit := s.trace.Memory(s.r).Limit.Number
	if steady && count >= fewestSamples && kept.Pace() >= 0.7 && limit > 0 && last-early >= limit/20 {
		finding.Severity = model.Warning
		finding.Headline += ", under a steady load"
	}
	s.findings = append(s.findings, finding)
	return &s.findings[len(s.findings)-1], err
}

// servesSteadily tells a service from a batch job, by requests that come in both halves of a stretch.
func (s *scope) servesSteadily(ctx context.Context, r model.Range) (bool, error) {
	const fewestSpans = 20
	if s.trace.SpanReader == nil {
		return false, nil
	}
	middle := r.From + r.Length()/2
	var counts [2]int
	for i, half := range []model.Range{{From: r.From, To: middle}, {From: middle, To: r.To}} {
		totals, err := s.trace.SpanReader.Totals(ctx, half)
		if err != nil {
			return false, err
		}
		for _, total := range totals {
			counts[i] += total.Count
		}
	}
	return slices.Min(counts[:]) >= max(fewestSpans, slices.Max(counts[:])/3), nil
}
