package jvm

import (
	"iter"
	"slices"
	"sort"

	"fermata/loaders/secret"
	"fermata/model"
)

// store is all that is kept of a log. It is append-only, so a copy with its own runs is a snapshot.
type store struct {
	runs        []run
	pauses      model.Intervals
	collections ledger
	details     model.Column[detail]
	classes     []*class
	paths       []phasePath // by pathID
	phases      model.Column[phaseSample]
	ages        model.Column[float32]

	// The Ref of concurrent work is how much is cut off, to fit the log's start or the work before.
	cycles, concurrent rows
	safepoints         rows // those of the collector, and the others; Ref is the time to reach one, or -1
	safepointLog       safepointLog
	lateThreads        model.Column[lateThread]
	stalls             model.Column[stall]
	pacing             model.Column[pacingReport]

	heap          model.Stack // by stackedSpaces
	used, afterGC heapLine    // used, where the spaces are not told apart
	capacity      model.Series
	old, live     model.Series // of ZGC and Shenandoah
	pages         model.Column[model.Page]

	holds   contents
	workers int // the most in any pause
	secrets secret.Policy
}

// rows is two lists that share their kinds.
type rows [2]model.Intervals

// contents is what a log has, of the things that depend on its flags.
type contents uint16

const (
	holdsSpaces contents = 1 << iota
	holdsHumongous
	holdsMetaspace
	holdsCPU
	holdsThreshold
	holdsWorkerTimes // at least their means
	holdsUnified
	holdsRegions
	holdsStart            // the lines with which a JVM opens its GC log
	holdsHiddenAllocation // cycles of ZGC that do not say what they freed
	holdsCopiedAllocation // cycles of Shenandoah whose copies cannot be told from allocation
)

// detail is what a log with details adds to a pause. Figures that it lacks are unknown.
type detail struct {
	spaces                  [spaceMeta + 1]sizes
	user, system, real      float32 // seconds
	desiredSurvivors        float32
	firstPhase, firstAge    int
	phases, workers         uint16
	ages                    uint8
	threshold, maxThreshold uint8
}

// pathID names a phase by its place in the tree, since names repeat under different parents. Zero is the pause.
type pathID int32

type phasePath struct {
	name      string
	parent    pathID
	role      role
	ofWorkers bool
}

type phaseSample struct {
	path   pathID
	length float32 // nanoseconds
}

// phasesOf yields the phases of a collection, parents before their parts.
func (s *store) phasesOf(c *collection) iter.Seq2[int, phaseSample] {
	if c.detail == nil {
		return s.phases.Between(0, 0)
	}
	return s.phases.Between(c.detail.firstPhase, c.detail.firstPhase+int(c.detail.phases))
}

// byRole adds up a collection's phases, in nanoseconds, and sets a bit for each role that it has.
func (s *store) byRole(c *collection) (lengths [roles]float64, present uint32) {
	if c.detail != nil {
		for i := range int(c.detail.phases) {
			sample := s.phases.At(c.detail.firstPhase + i)
			role := s.paths[sample.path].role
			lengths[role], present = lengths[role]+float64(sample.length), present|1<<role
		}
	}
	return lengths, present
}

// runAt returns the run in progress at an instant.
func (s *store) runAt(t model.Time) *run {
	return &s.runs[max(sort.Search(len(s.runs), func(i int) bool { return s.runs[i].From > t })-1, 0)]
}

// runRange is the part of the axis that belongs to a run. The last one's holds the last instant too.
func (s *store) runRange(i int) model.Range {
	if i == len(s.runs)-1 {
		return model.Range{From: s.runs[i].From, To: model.Forever}
	}
	return s.runs[i].Range
}

// lastRun returns the last run that r touches.
func (s *store) lastRun(r model.Range) *run { return s.runAt(max(r.To-1, r.From)) }

func (s *store) extent() model.Range { return model.Range{To: s.runs[len(s.runs)-1].To} }

// hasStamps reports whether the times between collections are real.
func (s *store) hasStamps() bool {
	for i := range s.runs {
		if run := &s.runs[i]; !run.clock.running && run.collections > 0 {
			return false
		}
	}
	return s.runs[len(s.runs)-1].clock.running || s.runs[0].clock.running
}

// intern adds a kind to both rows.
func (r *rows) intern(kind model.Kind) model.KindID {
	if n := r[0].Len(); n > 0 && *r[0].KindAt(n - 1) == kind {
		return r[0].At(n - 1).Kind
	}
	if len(r[0].Kinds) >= maxKinds && !slices.Contains(r[0].Kinds, kind) {
		kind.Name, kind.Cause = "Other", ""
	}
	id := r[0].Intern(kind)
	r[1].Kinds = r[0].Kinds
	return id
}

func (r *rows) len() int { return r[0].Len() + r[1].Len() }

// filled returns the rows that hold anything.
func (r *rows) filled() []*model.Intervals {
	var filled []*model.Intervals
	for i := range r {
		if r[i].Len() > 0 {
			filled = append(filled, &r[i])
		}
	}
	return filled
}
