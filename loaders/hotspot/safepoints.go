package hotspot

import (
	"slices"
	"sort"

	"fermata/model"
)

// Safepoint is a stop of all threads, from when they were asked to stop.
type Safepoint struct {
	model.Range
	Reach     model.Time // until the last had stopped, or -1
	Operation string     // or ""
	ForGC     bool       // it is the collector's even if it holds no pause
	Pauses    int        // how many of the latest pauses lie in it; see Writer.PausesWithin
}

// IsCollectorOperation goes by the JVM's name for what it does at a safepoint.
func IsCollectorOperation(name string) bool {
	return ContainsAny(name, "G1", "CGC_", "CMS_", "ParallelGC", "Shenandoah", "ZOperation", "Collect",
		"MarkStart", "MarkEnd", "RelocateStart")
}

func (s *Safepoint) Row() int {
	if s.ForGC || s.Pauses > 0 {
		return RowCollector
	}
	return RowOtherStops
}

// AddSafepoint adds a safepoint, after the pauses that it holds.
func (w *Writer) AddSafepoint(s Safepoint) {
	row := s.Row()
	kind := model.Kind{Name: "Other stop", Cause: s.Operation, Tone: model.ToneSafepoint, NoPause: true}
	if row == RowCollector {
		kind.Name = "GC safepoint"
		kind.Tone = model.ToneGCWait
		kind.NoPause = false
	}
	w.safepointLog.places.Append(int64(w.Safepoints[row].Len()*len(w.Safepoints) + row))
	w.safepointLog.firstPauses.Append(int64(w.Pauses.Len() - s.Pauses))
	w.safepointLog.pauseEnds.Append(int64(w.Pauses.Len()))
	w.pausesHeld = w.Pauses.Len()
	w.Safepoints[row].Append(model.Interval{Range: s.Range, Kind: w.Safepoints.intern(kind), Ref: int64(s.Reach)})
	w.current.To = max(w.current.To, s.To)
}

// AddLateThread names a thread that was slow to reach the safepoint which is added next.
func (w *Writer) AddLateThread(name string) {
	w.lateThreads.Append(lateThread{w.Safepoints.Len(), name})
}

// PausesWithin counts the latest pauses that fit into a safepoint, and that no earlier one holds.
func (w *Writer) PausesWithin(from, length model.Time) int {
	first, room := w.Pauses.Len(), length+Rounding
	for ; first > w.pausesHeld; first-- {
		pause := w.Pauses.At(first - 1)
		room -= pause.Length()
		if room < 0 || pause.To < from-2*Rounding || pause.From < w.current.From {
			break
		}
	}
	return w.Pauses.Len() - first
}

// Rounding is how far a stamp may be from the truth.
const Rounding = model.Millisecond

// The rows of safepoints.
const (
	RowCollector = iota
	RowOtherStops
)

// safepointLog lists the safepoints in the order of the log.
type safepointLog struct {
	places                 model.Packed // 2 * its index in its row + the row
	firstPauses, pauseEnds model.Packed // it holds the pauses from the one up to the other
}

// lateThread is a thread that was slow to reach a safepoint, given by its place in the safepointLog.
type lateThread struct {
	safepoint int
	name      string
}

func (s *store) safepointAt(i int) (row int, safepoint model.Interval) {
	place := int(s.safepointLog.places.At(i))
	row = place % len(s.Safepoints)
	return row, s.Safepoints[row].At(place / len(s.Safepoints))
}

// LateThreadsAt names the threads that were slow to reach the safepoint which began at an instant, if the log does.
func (s *store) LateThreadsAt(from model.Time) []string {
	for _, late := range s.lateThreads.Between(0, s.lateThreads.Len()) {
		if late.safepoint >= s.safepointLog.places.Len() {
			break
		}
		if _, safepoint := s.safepointAt(late.safepoint); safepoint.From == from {
			return s.lateThreadsOf(late.safepoint)
		}
	}
	return nil
}

// lateThreadsOf names the first few threads that had not reached safepoint i when the JVM lost patience.
func (s *store) lateThreadsOf(i int) []string {
	var names []string
	first := sort.Search(s.lateThreads.Len(), func(k int) bool { return s.lateThreads.At(k).safepoint >= i })
	for _, late := range s.lateThreads.Between(first, min(first+maxThreadsNamed, s.lateThreads.Len())) {
		if late.safepoint == i {
			names = append(names, s.Secrets.Line(late.name))
		}
	}
	return slices.Compact(names)
}
