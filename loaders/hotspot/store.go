package hotspot

import (
	"slices"

	"fermata/loaders/secret"
	"fermata/model"
)

// store is all that is kept of a JVM's collections. It is append-only, so a copy is a snapshot.
type store struct {
	Pauses      model.Intervals
	Collections collectionColumns
	details     model.Column[Detail]
	classes     []*Class
	Paths       []PhasePath // by PathID
	phases      model.Column[phaseSample]
	Ages        model.Column[float32]

	// The Ref of concurrent work is how much is cut off, to fit the log's start or the work before.
	Cycles, Concurrent rows
	Safepoints         rows // those of the collector, and the others; Ref is the time to reach one, or -1
	safepointLog       safepointLog
	lateThreads        model.Column[lateThread]
	Stalls             model.Column[Stall]
	pacing             model.Column[pacingReport]

	heap          model.Stack // by stackedSpaces
	used, afterGC heapLine    // used, where the spaces are not told apart
	capacity      model.Series
	old, live     model.Series // of ZGC and Shenandoah

	Holds Contents

	Secrets secret.Policy // applied to the names of threads
}

// rows is two lists that share their kinds.
type rows [2]model.Intervals

// Contents says which of the things that depend on the JVM's flags were recorded.
type Contents uint16

const (
	HoldsSpaces Contents = 1 << iota
	holdsHumongous
	holdsMetaspace
	HoldsCPU
	holdsThreshold
	HoldsWorkerTimes // at least their means

	HoldsRegions
	HoldsStart            // the lines with which a JVM opens its GC log
	HoldsHiddenAllocation // cycles of ZGC that do not say what they freed
	HoldsCopiedAllocation // cycles of Shenandoah whose copies cannot be told from allocation
)

// Detail is what a log with details adds to a pause. Figures that it lacks are unknown.
type Detail struct {
	Spaces                  Spaces
	User, System, Real      float32 // seconds
	DesiredSurvivors        float32
	firstPhase, firstAge    int
	phaseCount, Workers     uint16
	ageCount                uint8
	Threshold, MaxThreshold uint8
	isGiven                 bool // false in the one that collections without details share
}

// intern adds a kind to both rows.
func (r *rows) intern(kind model.Kind) model.KindID {
	if n := r[0].Len(); n > 0 && *r[0].KindAt(n - 1) == kind {
		return r[0].At(n - 1).Kind
	}
	if len(r[0].Kinds) >= MaxKinds && !slices.Contains(r[0].Kinds, kind) {
		kind.Name, kind.Cause = "Other", ""
	}
	id := r[0].Intern(kind)
	r[1].Kinds = r[0].Kinds
	return id
}

func (r *rows) Len() int { return r[0].Len() + r[1].Len() }

// Filled returns the rows that hold anything.
func (r *rows) Filled() []*model.Intervals {
	var filled []*model.Intervals
	for i := range r {
		if r[i].Len() > 0 {
			filled = append(filled, &r[i])
		}
	}
	return filled
}

// NewDetail returns a detail of which nothing is known.
func NewDetail() Detail {
	d := Detail{User: Unknown(), System: Unknown(), Real: Unknown(), DesiredSurvivors: Unknown()}
	for i := range d.Spaces {
		d.Spaces[i] = NoSizes()
	}
	return d
}
