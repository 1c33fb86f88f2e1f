package model

import (
	"context"
	"io"
	"sort"
	"time"
)

// Run is the life of one process on the axis.
type Run struct {
	Range
	Uptime Time      // the process's own clock at Range.From
	Wall   time.Time // the wall clock at Range.From; zero if the trace has none
}

// Preset is a figure that a trace asks for. The view offers it under its title, and opens with the first.
type Preset struct {
	View  string   // "histogram", "oscilloscope" or "pie"
	Title string   // "GC quanta"
	Spans []string // the names of the spans that it shows
}

// RuntimeStats is a runtime's own summary of a range. It is marshalled into stats --json by its struct tags.
type RuntimeStats interface {
	Key() string // "ghc", "jvm"
	Sections() []Section
}

// Memory is the few figures of the heap that people ask for first. What a trace does not record is blank.
type Memory struct {
	Peak           Value // the most that the heap held, or for some runtimes took
	Limit          Value
	Live           Value // the live set: what is left when all garbage is collected
	LiveIsBound    bool  // the live set may be less
	AllocationRate Value
}

// MoreRuntimeStats is RuntimeStats that bring others, which have a key of their own. Its Sections cover both.
type MoreRuntimeStats interface{ Beside() RuntimeStats }

// HeapMap is a *heapmap.Map, which is built on this package. Read it, and test for it, with heapmap.Of.
type HeapMap interface{ IsHeapMap() }

// HeldProfile is a heap profile. Make it with bands.Held, and read it with bands.Of.
type HeldProfile interface{ IsHeapProfile() }

// Trace is an immutable snapshot of what has been read so far. Every function in it is safe on any goroutine, and
// a nil field means that the trace has no such data. Functions given a Range are given Everything() for the whole trace.
type Trace struct {
	Name       string   // of the source; set by package loaders
	Format     string   // "ghc-eventlog", "jvm-gc", "tuningfork", "gcspy"
	Runtime    []string // for the status line: "GHC 9.0.2", "4 capabilities"
	Duration   Time     // the axis runs from zero to here
	Start      Time     // nothing is recorded before it, as in a cut that keeps its original's times
	Untimed    bool     // the input has no stamps: order and lengths are real, positions and rates are not
	Runs       []Run    // one after another with no gaps, or overlapping if they were merged
	EventCount int64
	Notices    []Notice
	Hints      []Hint
	Flags      []string // the runtime's own options, for advice and comparison; never environment values

	// A source may hold the output of several processes that ran side by side. Each is then a trace with its name in
	// Replica, and the first has the rest in Others.
	Replica string
	Others  []*Trace

	PauseTarget Time // the length that the runtime was told to keep its pauses within, or zero
	// StopThreshold is the length under which the runtime was told not to record a stop, or zero.
	StopThreshold Time
	MostLeftOut   func(Range) Time // how long such stops can have taken; set if there is a threshold

	Pauses  *Intervals        // nil if the format does not say what a pause is
	Stops   *Stops            // a format that knows only its pauses leaves this to analysis.Enrich
	Spans   *Lazy[*Intervals] // closed user spans or timers, with Kind.Name as their name
	Markers *Markers
	Events  *Events
	Threads *Threads
	HeapMap HeapMap
	Remote  Remote // set while a live source that can be steered is connected

	HeapProfile HeldProfile

	SpanReader SpanReader // for a format that is mostly spans; it agrees with Spans

	Tracks       []Track
	TrackSources []TrackSource
	Sheets       []Sheet
	Rules        []Rule
	Profiles     []Profile // the usual one first
	Presets      []Preset
	SpansDrawn   bool // the trace's own tracks show its spans, so the general track of spans waits to be asked for

	// RuntimeStats summarises a range within a frame's time.
	RuntimeStats func(ctx context.Context, r Range) (RuntimeStats, error)
	// Memory describes the heap in a range, within a frame's time.
	Memory func(r Range) Memory
	// DescribePause tells what else is known of a pause: phases, sizes, its own log lines. It may read the file.
	DescribePause func(ctx context.Context, pause Interval) ([]Section, error)
	// DescribeStop tells what is known of a stop beyond its parts and its pauses: who was last to stop, the operation.
	DescribeStop func(ctx context.Context, stop Interval) ([]Section, error)
	// DescribeSpan does the same for one of Spans: its thread, its parent, its tags.
	DescribeSpan func(ctx context.Context, span Interval) ([]Section, error)
	// Cut writes a range as a small trace of the same format, with no environment values. It reads the whole input.
	Cut func(ctx context.Context, w io.Writer, r Range) error
}

// WithOthers lists all the traces of a source, given its first.
func (t *Trace) WithOthers() []*Trace { return append([]*Trace{t}, t.Others...) }

// Extent is the part of the axis that is recorded.
func (t *Trace) Extent() Range { return Range{t.Start, t.Duration} }

// Watched is the part of the extent in which threads and their code were recorded, which a GC log may outlast.
func (t *Trace) Watched() Range {
	if t.Threads != nil && t.Threads.WaitsOnly && len(t.Threads.Processes) == 1 {
		return t.Threads.Processes[0].Recorded
	}
	return t.Extent()
}

// RunAt returns the run in progress at an instant, or the nearest.
func (t *Trace) RunAt(at Time) Run {
	if len(t.Runs) == 0 {
		return Run{Range: t.Extent()}
	}
	return t.Runs[max(sort.Search(len(t.Runs), func(i int) bool { return t.Runs[i].From > at })-1, 0)]
}

// WallAt returns the wall clock at an instant, if the trace has one.
func (t *Trace) WallAt(at Time) (time.Time, bool) {
	run := t.RunAt(at)
	return run.Wall.Add(time.Duration(at - run.From)), !run.Wall.IsZero()
}
