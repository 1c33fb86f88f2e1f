package jvm

import (
	"iter"
	"sort"

	"fermata/model"
)

// store is all that is kept of a log. It is append-only, so a copy with its own runs is a snapshot.
type store struct {
	runs        []run
	pauses      model.Intervals // Ref is an index into collections
	collections model.Column[collection]
	newest      *collection // follows them, in a snapshot taken while more of its details may come
	classes     []*class
	paths       []phasePath // by pathID
	phases      model.Column[phaseSample]
	ages        model.Column[float32]

	// The Ref of concurrent work is its whole length, since what lies before the log's start is cut off.
	cycles, concurrent rows
	safepoints         rows // those of the collector, and the others; Ref is the time to reach one, or -1
	stalls             model.Intervals

	heap                    model.Stack // by stackedSpaces
	used, afterGC, capacity model.Series
	pages                   model.Column[model.Page]

	holds   contents
	workers int // the most in any pause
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
	holdsStart // the lines with which a JVM opens its GC log
)

// collection is a pause, or concurrent work after which the heap's size is known.
type collection struct {
	from, length model.Time // of concurrent work, its end and 0
	logged       model.Time // its start on its run's clock, as the log gives it
	class        *class
	detail       *detail // nil if the log has only one line about it
	offset       int64   // of its text in the input
	size         int32
	id           int32
	heap         sizes
	allocated    float32 // since the collection before, or unknown
}

func (c *collection) span() model.Range { return model.Range{From: c.from, To: c.from + c.length} }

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

// leavesLiveData reports whether the heap after it is "after GC". Remark and Cleanup leave eden as it is.
func (c *collection) leavesLiveData() bool {
	switch c.class.category {
	case categoryOther, categoryCleanup:
		return false
	case categoryConcurrent:
		return c.class.collector == zgc || c.heap.after < c.heap.before && !c.class.interim
	}
	return true
}

// promoted is how much a young pause added to the old generation, or unknown.
func (c *collection) promoted() float32 {
	if c.detail == nil || c.class.category != categoryYoung || c.class.Failure != "" {
		return unknown()
	}
	old := c.detail.spaces[spaceOld]
	return max(old.after-old.before, 0)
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

func (s *store) collectionCount() int {
	if s.newest != nil {
		return s.collections.Len() + 1
	}
	return s.collections.Len()
}

func (s *store) collection(i int) *collection {
	if i == s.collections.Len() {
		return s.newest
	}
	return &s.collections.Stretch(i, i+1)[0]
}

// search returns the index of the first collection at or after t.
func (s *store) search(t model.Time) int {
	return sort.Search(s.collectionCount(), func(i int) bool { return s.collection(i).from >= t })
}

// in yields the collections that belong to r.
func (s *store) in(r model.Range) iter.Seq[*collection] {
	return func(yield func(*collection) bool) {
		i, j := s.search(r.From), s.search(r.To)
		for stored := min(j, s.collections.Len()); i < stored; {
			stretch := s.collections.Stretch(i, stored)
			for k := range stretch {
				if !yield(&stretch[k]) {
					return
				}
			}
			i += len(stretch)
		}
		if i < j {
			yield(s.newest)
		}
	}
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
	if len(r[0].Kinds) >= maxKinds {
		kind.Name, kind.Cause = "Other", ""
	}
	if n := r[0].Len(); n > 0 && *r[0].KindAt(n - 1) == kind {
		return r[0].At(n - 1).Kind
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
