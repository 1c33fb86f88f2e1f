package hotspot

import (
	"iter"
	"math"

	"fermata/model"
)

// Phase is a timed part of a pause, or a count that belongs to one.
type Phase struct {
	Name      string
	Depth     int        // 0 for a part of the pause itself
	Length    model.Time // the mean, if it is timed for each worker
	Role      Role
	OfWorkers bool
	IsCount   bool

	// Only a Closeup shows these, which are in milliseconds or counts.
	Least, Mean, Most float32
	Workers           []float64 // NaN for one that took no part
}

// isTime reports whether it is a length of time that is not the sum of its neighbours.
func (p *Phase) isTime() bool {
	return !p.IsCount && p.Role != RoleWorkerStart && p.Role != RoleWorkerEnd && p.Role != RoleWorkerTotal
}

// Phases past these limits are left out.
const (
	maxPaths          = 4096
	maxPhaseDepth     = 16
	maxPhasesPerPause = math.MaxUint16
)

// phaseTree interns paths. Pauses repeat their phases, so the path that came next last time is tried before the map.
type phaseTree struct {
	ids  map[PhasePath]PathID
	next []PathID // by PathID

	// Of the latest pause.
	parents [maxPhaseDepth + 1]PathID // by depth
	last    PathID
	added   int
}

func (t *phaseTree) endPause() {
	clear(t.parents[:])
	t.last, t.added = 0, 0
}

// AddPhase adds a phase to the latest pause, parents before their parts. SetDetail must follow the last.
func (w *Writer) AddPhase(p *Phase) {
	t := &w.phaseTree
	if p.Depth >= maxPhaseDepth || t.added == maxPhasesPerPause {
		return
	}
	parent := t.parents[p.Depth]
	t.parents[p.Depth+1] = parent
	if !p.isTime() {
		return
	}
	id := t.next[t.last]
	guess := &w.Paths[id]
	if guess.Parent != parent || guess.Role != p.Role || guess.ofWorkers != p.OfWorkers || guess.Name != p.Name {
		id = w.internPath(PhasePath{p.Name, parent, p.Role, p.OfWorkers})
		t.next[t.last] = id
	}
	if id == 0 {
		return
	}
	t.parents[p.Depth+1] = id
	t.last = id
	t.added++
	w.phases.Append(phaseSample{id, float32(p.Length)})
}

// internPath returns 0 once there are too many.
func (w *Writer) internPath(path PhasePath) PathID {
	t := &w.phaseTree
	id := t.ids[path]
	if id == 0 && len(w.Paths) < maxPaths {
		id = PathID(len(w.Paths))
		w.Paths = append(w.Paths, path)
		t.next = append(t.next, 0)
		t.ids[path] = id
		if path.ofWorkers {
			w.Holds |= HoldsWorkerTimes
		}
	}
	return id
}

// PathID names a phase by its place in the tree, since names repeat under different parents. Zero is the pause.
type PathID int32

type PhasePath struct {
	Name      string
	Parent    PathID
	Role      Role
	ofWorkers bool
}

type phaseSample struct {
	Path   PathID
	Length float32 // nanoseconds
}

// PhasesOf yields the phases of a collection, parents before their parts.
func (s *store) PhasesOf(c *Collection) iter.Seq2[int, phaseSample] {
	return s.phases.Between(c.Detail.firstPhase, c.Detail.firstPhase+int(c.Detail.phaseCount))
}

// ByRole adds up a collection's phases, in nanoseconds, and sets a bit for each role that it has.
func (s *store) ByRole(c *Collection) (lengths [roleCount]float64, present uint32) {
	for _, sample := range s.PhasesOf(c) {
		role := s.Paths[sample.Path].Role
		if role.IsParallel() {
			role = RoleParallel
		}
		lengths[role] += float64(sample.Length)
		present |= 1 << role
	}
	return lengths, present
}
