// Package stats is the record that stats --json prints, and the budgets that check holds it to.
package stats

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/heapmap"
)

// Record is one line of stats --json. Scripts depend on its keys. What a trace does not record is left out.
type Record struct {
	Brief
	Spans    spanTotals                    `json:"spans,omitzero"`
	MMU      []analysis.Utilisation        `json:"mmu,omitempty"`
	Memory   *memoryRecord                 `json:"memory,omitempty"`
	Findings []findingRecord               `json:"findings"`
	HeapMap  *heapmap.Stats                `json:"heap_map,omitempty"`
	Runtime  map[string]model.RuntimeStats `json:",embed"` // each runtime's figures, under its own key
}

// Brief is the part of a record that budgets need.
type Brief struct {
	Source     string         `json:"source"`
	Format     string         `json:"format"`
	Events     int64          `json:"events"`
	Duration   *model.Time    `json:"duration_ns,omitempty"`
	Runs       int            `json:"runs"`
	Range      *rangeRecord   `json:"range,omitempty"`
	Complete   bool           `json:"complete"` // no notice can have affected a figure
	Notices    []model.Notice `json:"notices"`
	Pauses     *lengthsRecord `json:"pauses,omitempty"`
	Stops      *stopRecord    `json:"stops,omitempty"`
	Throughput *float64       `json:"throughput,omitempty"`

	pauseThroughput *float64 // the share of the time outside pauses, to hold against a baseline that has no stops
	leastThroughput float64  // if the stops that are left out took as long as they can have
}

type rangeRecord struct {
	From model.Time `json:"from_ns"`
	To   model.Time `json:"to_ns"`
}

// lengthsRecord describes the lengths of pauses or of stops.
type lengthsRecord struct {
	Count int         `json:"count"`
	Full  *int        `json:"full,omitempty"` // of pauses only
	Total model.Time  `json:"total_ns"`
	Max   *model.Time `json:"max_ns,omitempty"`
	P50   *model.Time `json:"p50_ns,omitempty"`
	P99   *model.Time `json:"p99_ns,omitempty"`
}

func newLengthsRecord(stats analysis.Stats) lengthsRecord {
	lengths := lengthsRecord{Count: stats.Count, Total: stats.Total}
	if stats.Count > 0 {
		lengths.Max = &stats.Max
		lengths.P50 = &stats.P50
		lengths.P99 = &stats.P99
	}
	return lengths
}

type stopRecord struct {
	lengthsRecord
	model.StopParts
	LowerBound bool       `json:"lower_bound,omitempty"`  // the log leaves out its pauses, or its short stops
	Threshold  model.Time `json:"threshold_ns,omitempty"` // under which stops are left out
}

type memoryRecord struct {
	Peak           int64 `json:"peak_bytes,omitempty"`
	Limit          int64 `json:"limit_bytes,omitempty"`
	Live           int64 `json:"live_bytes,omitempty"`
	LiveIsBound    bool  `json:"live_is_upper_bound,omitempty"`
	AllocationRate int64 `json:"allocated_bytes_per_s,omitempty"`
}

func newMemoryRecord(trace *model.Trace, r model.Range) *memoryRecord {
	if trace.Memory == nil {
		return nil
	}
	memory := trace.Memory(r)
	if memory == (model.Memory{}) {
		return nil
	}
	whole := func(value model.Value) int64 { return int64(min(value.Number, float64(model.Forever))) }
	return &memoryRecord{
		whole(memory.Peak), whole(memory.Limit), whole(memory.Live), memory.LiveIsBound, whole(memory.AllocationRate),
	}
}

type findingRecord struct {
	ID       string         `json:"id"`
	Severity model.Severity `json:"severity"`
	Message  string         `json:"message"`
	Advice   string         `json:"advice"`
	rangeRecord
	Cost model.Time `json:"cost_ns"`

	Culprit     string          `json:"culprit,omitempty"`
	Flags       []string        `json:"flags,omitempty"`
	Expected    *model.Forecast `json:"expected,omitempty"`
	ExplainedBy string          `json:"explained_by,omitempty"`
}

// Options says how records are made.
type Options struct {
	Thresholds     model.Thresholds
	PausesAreSpans bool // spans do not say which of them are full collections
}

// Brief makes the part of a record that budgets need.
func (o Options) Brief(trace *model.Trace, r model.Range) *Brief {
	record := &Brief{
		Source: trace.Name, Format: trace.Format, Events: trace.EventCount, Runs: max(len(trace.Runs), 1),
		Complete: len(model.Losses(trace.Notices)) == 0, Notices: append([]model.Notice{}, trace.Notices...),
	}
	if !trace.Untimed {
		record.Duration = new(trace.Extent().Length())
	}
	if r != model.Everything() {
		record.Range = new(rangeRecord(r.Clip(trace.Extent())))
	}
	var stats analysis.Stats
	if trace.Pauses != nil {
		stats = analysis.Measure(trace.Pauses, r)
		record.Pauses = new(newLengthsRecord(stats))
		if !o.PausesAreSpans {
			record.Pauses.Full = new(stats.Full)
		}
	}
	if analysis.StopsDiffer(trace) {
		stats = analysis.Measure(&trace.Stops.List, r)
	}
	if trace.Stops != nil {
		isBound := analysis.StopsArePartial(trace) || trace.StopThreshold > 0
		record.Stops = &stopRecord{newLengthsRecord(stats), trace.Stops.Parts(r), isBound, trace.StopThreshold}
		record.Stops.lengthsRecord.Total = record.Stops.StopParts.Total() // with the pacing, which is in no stop
	}
	if share, known := analysis.Throughput(trace, r); known {
		within := r.Clip(trace.Extent())
		record.Throughput = &share
		record.leastThroughput = share
		if trace.StopThreshold > 0 {
			record.leastThroughput = max(share-float64(trace.MostLeftOut(within))/float64(within.Length()), 0)
		}
		record.pauseThroughput = new(1 - float64(trace.Pauses.Covered(within))/float64(within.Length()))
	}
	return record
}

// withoutStops returns the figures as release 0.1.0 gave them, which knew only pauses.
func (r *Brief) withoutStops() *Brief {
	old := *r
	old.Stops, old.Throughput = nil, r.pauseThroughput
	return &old
}

// held describes what budgets are held against: the stops, or the pauses of a record that has no stops.
func (r *Brief) held() *lengthsRecord {
	if r.Stops != nil {
		return &r.Stops.lengthsRecord
	}
	return r.Pauses
}

// heldNoun is "stop" where the stops are more than the pauses.
func (r *Brief) heldNoun() string {
	if r.Stops != nil && r.Stops.GC < r.held().Total {
		return "stop"
	}
	return "pause"
}

// Full makes the whole record of a range, but for its MMU.
func (o Options) Full(ctx context.Context, trace *model.Trace, r model.Range) (*Record, error) {
	record := &Record{Findings: []findingRecord{}}
	var beside errgroup.Group // each is a pass over all pauses or all spans
	beside.Go(func() (err error) {
		record.Runtime, err = runtimeFigures(ctx, trace, r)
		return err
	})
	beside.Go(func() error {
		totals, err := analysis.SortedSpanTotals(ctx, trace, r)
		record.Spans = spanTotals(totals)
		return err
	})
	record.Brief = *o.Brief(trace, r)
	record.Memory = newMemoryRecord(trace, r)
	record.HeapMap = heapmap.Of(trace).Stats(r)
	findings, err := analysis.Findings(ctx, trace, r, o.Thresholds)
	for _, f := range findings {
		record.Findings = append(record.Findings, findingRecord{
			ID: f.ID, Severity: f.Severity, Message: f.Headline, Advice: f.Detail,
			rangeRecord: rangeRecord(f.Evidence.Clip(trace.Extent())), Cost: f.Cost,
			Culprit: f.Culprit, Flags: f.Flags, Expected: f.Expected, ExplainedBy: f.ExplainedBy,
		})
	}
	return record, cmp.Or(err, beside.Wait())
}

func runtimeFigures(ctx context.Context, trace *model.Trace, r model.Range) (map[string]model.RuntimeStats, error) {
	if trace.RuntimeStats == nil {
		return nil, nil
	}
	figures, err := trace.RuntimeStats(ctx, r)
	if err != nil || figures == nil {
		return nil, err
	}
	byKey := map[string]model.RuntimeStats{figures.Key(): figures}
	if more, has := figures.(model.MoreRuntimeStats); has {
		byKey[more.Beside().Key()] = more.Beside()
	}
	return byKey, nil
}
