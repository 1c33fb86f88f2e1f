package hotspot

import (
	"cmp"
	"slices"

	"fermata/loaders/hotspot/regions"
	"fermata/model"
)

// Writer takes what a JVM did, in the order of time, on one goroutine. Times are on the trace's axis, sizes are in
// bytes, and a size that was not recorded is Unknown().
type Writer struct {
	store
	// Regions takes G1's regions, for the heap map. The Writer tells it of pauses and runs.
	Regions regions.Driver

	allRuns      []*Run
	current      *Run
	latestHeap   heapState
	classByValue map[Class]*Class
	phaseTree    phaseTree
	world        worldStops
	pausesHeld   int // how many came before the latest safepoint ended

	// Of the latest pause.
	pauseSpan  model.Range
	pauseClass *Class
}

// NewWriter returns a Writer on which StartRun must be called first.
func NewWriter() *Writer {
	w := &Writer{classByValue: map[Class]*Class{}}
	w.Paths = []PhasePath{{}}
	w.phaseTree.ids = map[PhasePath]PathID{}
	w.phaseTree.next = []PathID{0}
	w.used.pace = 1
	w.details.Append(NewDetail())
	return w
}

// StartRun begins the life of a JVM, and ends that of the one before.
func (w *Writer) StartRun(at model.Time) *Run {
	if w.current != nil {
		w.endHeap(at)
		w.Regions.EndRun(at)
	}
	w.current = &Run{Range: model.Range{From: at, To: at}}
	w.allRuns = append(w.allRuns, w.current)
	w.latestHeap = heapState{after: Unknown()}
	return w.current
}

// End takes the end of the recording.
func (w *Writer) End(at model.Time) {
	w.current.To = max(w.current.To, at)
	w.Regions.EndRun(at)
}

// Pause is a stop for collection with all that is known of it.
type Pause struct {
	model.Range
	Class  *Class
	ID     int32 // the JVM's number for its collection, or NoID
	Heap   Sizes
	Detail *Detail   // from NewDetail, or nil
	Phases []Phase   // parents before their parts
	Ages   []float32 // the survivors' bytes, from age 1
}

// AddPause adds a pause. A format that learns of one bit by bit calls the steps of this itself.
func (w *Writer) AddPause(p Pause) {
	w.BeginPause(p.Class, p.ID, p.Range)
	w.SetHeap(p.Heap)
	if p.Detail == nil && len(p.Phases)+len(p.Ages) == 0 {
		w.ChartHeap(p.Heap, nil)
		return
	}
	if p.Detail == nil {
		p.Detail = new(NewDetail())
	}
	w.ChartHeap(p.Heap, &p.Detail.Spaces)
	for i := range p.Phases {
		w.AddPhase(&p.Phases[i])
	}
	w.SetDetail(p.Detail, p.Ages)
}

// BeginPause puts a pause on the axis.
func (w *Writer) BeginPause(c *Class, id int32, span model.Range) {
	w.Pauses.Append(model.Interval{Range: span, Kind: c.id})
	w.Collections.add(c, id)
	w.pauseSpan, w.pauseClass = span, c
	w.current.Collections++
	w.current.To = max(w.current.To, span.To)
	if w.Holds&HoldsRegions != 0 {
		w.Regions.EndPause(span, &w.Pauses.Kinds[c.id])
	}
}

// LatestStage is that of the latest pause.
func (w *Writer) LatestStage() Stage { return cmp.Or(w.pauseClass, new(Class)).Stage }

// SetHeap gives the latest collection its sizes. A later call corrects them.
func (w *Writer) SetHeap(heap Sizes) {
	w.Collections.before.SetLast(packSize(heap.Before))
	w.Collections.after.SetLast(packSize(heap.After))
	w.Collections.capacity.SetLast(packSize(heap.Capacity))
}

// ChartHeap adds the latest pause to the heap chart. Call it once, with the sizes of the spaces or nil.
func (w *Writer) ChartHeap(heap Sizes, spaces *Spaces) {
	if spaces != nil && !Known(spaces[SpaceOld].After+spaces[SpaceEden].After) {
		spaces = nil
	}
	allocated := w.plotSizes(w.pauseSpan, w.pauseClass, heap, spaces)
	w.Collections.allocated.SetLast(packSize(allocated))
}

// SetDetail completes the latest pause, with the phases that were added since it began.
func (w *Writer) SetDetail(d *Detail, ages []float32) {
	ages = ages[:min(len(ages), MaxAge)]
	d.isGiven = true
	d.firstAge = w.Ages.Len()
	d.ageCount = uint8(len(ages))
	for _, size := range ages {
		w.Ages.Append(size)
	}
	d.firstPhase = w.phases.Len() - w.phaseTree.added
	d.phaseCount = uint16(w.phaseTree.added)
	w.phaseTree.endPause()
	w.noteContents(d)
	w.Collections.detail.SetLast(int64(w.details.Len()))
	w.details.Append(*d)
}

func (w *Writer) noteContents(d *Detail) {
	if Known(d.Spaces[SpaceOld].After) {
		w.Holds |= HoldsSpaces
	}
	if Known(d.Spaces[SpaceHumongous].After) {
		w.Holds |= holdsHumongous
	}
	if Known(d.Spaces[SpaceMeta].After) {
		w.Holds |= holdsMetaspace
	}
	if Known(d.Real) {
		w.Holds |= HoldsCPU
	}
	if Known(d.DesiredSurvivors) {
		w.Holds |= holdsThreshold
	}
}

// AddRegion gives the state of one of G1's regions from an instant on, and reports whether it fits the heap.
func (w *Writer) AddRegion(at model.Time, region regions.Region) bool {
	w.Holds |= HoldsRegions
	return w.Regions.Set(region, at)
}

// Schedule puts calls of a Writer in the order of time, for a format that learns of things in another.
type Schedule struct{ steps []step }

type step struct {
	at   int64
	call func()
}

// At adds a call. Those of one instant keep their order.
func (s *Schedule) At(at int64, call func()) { s.steps = append(s.steps, step{at, call}) }

// Run makes the calls.
func (s *Schedule) Run() {
	slices.SortStableFunc(s.steps, func(a, b step) int { return cmp.Compare(a.at, b.at) })
	for _, step := range s.steps {
		step.call()
	}
}
