package hotspot

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"fermata/model"
)

// Stall is a wait of one thread for ZGC to free memory.
type Stall struct {
	model.Range
	FullLength model.Time // its length, some of which may lie before the log's start
	Thread     string
	Reason     StallReason
}

// StallReason is also the id of a stall's kind.
type StallReason uint8

const (
	ForAllocation StallReason = iota
	ForRelocation             // the thread needs an object that ZGC has no room to move
)

// pacingReport is the delay that Shenandoah put on its most paced thread, somewhere in a stretch of time.
type pacingReport struct {
	model.Range
	paced model.Time
}

const maxThreadsNamed = 8

// sortedStalls lists the stalls by their starts, whereas the log has them by their ends. Ref is an index into stalls.
func (s *store) sortedStalls(reasons ...StallReason) *model.Intervals {
	var items []model.Interval
	for i, stall := range s.Stalls.Between(0, s.Stalls.Len()) {
		if slices.Contains(reasons, stall.Reason) {
			items = append(items, model.Interval{Range: stall.Range, Kind: model.KindID(stall.Reason), Ref: int64(i)})
		}
	}
	return model.NewIntervals([]model.Kind{
		ForAllocation: {Name: "Allocation stall", Tone: model.ToneBlocked},
		ForRelocation: {Name: "Relocation stall", Tone: model.ToneBlocked},
	}, items)
}

func (v *View) describeStall(_ context.Context, item model.Interval) ([]model.Section, error) {
	stall := v.Stalls.At(int(item.Ref))
	section := model.Section{Title: "As logged"}
	section.Add("Thread", model.Text(v.Secrets.Line(stall.Thread)))
	if stall.FullLength != stall.Length() {
		section.Add("Length", model.Duration(stall.FullLength))
	}
	return Filled(section), nil
}

// describeStalledThreads names the threads that waited longest in the stalls that start in r.
func (v *View) describeStalledThreads(r model.Range) model.Section {
	waited := map[string]model.Time{}
	for _, item := range v.stallList.In(r) {
		waited[v.Stalls.At(int(item.Ref)).Thread] += item.Length()
	}
	threads := slices.SortedFunc(maps.Keys(waited), func(a, b string) int {
		return cmp.Or(cmp.Compare(waited[b], waited[a]), cmp.Compare(a, b))
	})
	section := model.Section{Title: "Threads that waited for memory"}
	for _, thread := range threads[:min(len(threads), maxThreadsNamed)] {
		section.Add(v.Secrets.Line(thread), model.Duration(waited[thread]))
	}
	if more := len(threads) - maxThreadsNamed; more > 0 {
		section.Add("More threads", model.Count(more))
	}
	return section
}

// stallFigures adds up the waits of all threads, so its total can exceed the time that the program lost.
type stallFigures struct {
	Count int        `json:"count"`
	Total model.Time `json:"total_ns"`
	Max   model.Time `json:"max_ns"`
}

func (v *View) stallSection(r model.Range, f *RuntimeStats) model.Section {
	section := model.Section{Title: "Waiting for memory"}
	if i, j := v.AllocationStalls.Starting(r); i < j {
		longest := v.AllocationStalls.LengthAt(v.AllocationStalls.Longest(i, j))
		f.Stalls = &stallFigures{Count: j - i, Total: v.AllocationStalls.Sum(i, j), Max: longest}
		section.Add("Allocation stalls, all threads", model.Duration(f.Stalls.Total).With("in "+model.Count(j-i).String()))
		section.Add("Longest stall", model.Duration(longest))
	}
	if v.Stops == nil {
		return section
	}
	if paced := v.Stops.Pacing(r.Clip(v.Extent())); paced > 0 {
		f.Paced = &paced
		section.Add("Pacing of the most paced thread", model.Duration(paced))
	}
	return section
}

// AddStall adds a thread's wait for memory. Stalls may come in any order.
func (w *Writer) AddStall(s Stall) {
	w.Stalls.Append(s)
	w.current.To = max(w.current.To, s.To)
}

// AddPacing adds the delay that Shenandoah put on its most paced thread, somewhere within a stretch of time.
func (w *Writer) AddPacing(within model.Range, delay model.Time) {
	w.pacing.Append(pacingReport{within, delay})
}
