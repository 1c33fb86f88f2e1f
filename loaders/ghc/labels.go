package ghc

import (
	"bytes"
	"context"
	"math"

	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/markers"
	"fermata/model"
	"fermata/model/sched"
)

// sparkEvaluator is the runtime's label for the threads that run sparks.
const sparkEvaluator = "spark evaluator"

// threadKey puts the run in the upper half of an ID, and the runtime's own number in the lower. Zero is no thread.
func threadKey(run int, number uint32) model.ThreadID {
	if number == 0 {
		return 0
	}
	return model.ThreadID(run)<<32 | model.ThreadID(number)
}

// threadNames implements model.ThreadNames. Its labels are read from the log on first use.
type threadNames struct{ labels func() sched.Labels }

func (n threadNames) Label(thread model.ThreadID, at model.Time) string {
	return n.labels().At(thread, at)
}

func (threadNames) Number(thread model.ThreadID) (number uint64, run int) {
	return uint64(uint32(thread)), int(thread >> 32)
}

func (threadNames) Find(number uint64, run int) (model.ThreadID, bool) {
	return threadKey(run, uint32(number)), number <= math.MaxUint32
}

// manager is one of the runtime's own threads. The threaded runtime sleeps and waits for I/O on an MVar, which one of
// its managers fills.
type manager struct {
	thread   model.ThreadID
	wakesFor model.ReasonID
}

// noteLabel keeps only what is needed before anyone asks for a thread's name.
func (x *index) noteLabel(run int, payload fields) {
	thread := threadKey(run, payload.u32())
	switch {
	case string(payload) == "TimerManager":
		x.managers.Append(manager{thread, waitSleep})
	case bytes.HasPrefix(payload, []byte("IOManager")):
		x.managers.Append(manager{thread, waitIO})
	case string(payload) != sparkEvaluator:
		x.ownLabels = true
	}
}

func (x *index) indexManagers() map[model.ThreadID]model.ReasonID {
	managers := map[model.ThreadID]model.ReasonID{}
	for _, m := range x.managers.Between(0, x.managers.Len()) {
		managers[m.thread] = m.wakesFor
	}
	return managers
}

// readLabels leaves out the labels on pages that can no longer be read; the event list tells why.
func (s *snapshot) readLabels() sched.Labels {
	labels := make([]sched.Label, 0, s.counts[eventlog.ThreadLabel])
	var text string
	_ = s.replay(context.Background(), s.streams, model.Everything(), classLabel, func(e *event, payload fields) error {
		thread := threadKey(s.streams[e.stream].run, payload.u32())
		if text != string(payload) {
			text = string(payload)
		}
		labels = append(labels, sched.Label{Thread: thread, Time: e.time, Text: text})
		return nil
	})
	return sched.SortLabels(labels)
}

func (s *snapshot) mergeMarkers() *model.Markers {
	var marked []*stream
	var times []*markers.Times
	for _, st := range s.streams {
		if st.markers.Len() > 0 {
			marked, times = append(marked, st), append(times, &st.markers)
		}
	}
	// Reading stops at a page that can no longer be read; the event list tells why.
	return markers.Merge(times, func(r model.Range) (names []string) {
		_ = s.replay(context.Background(), marked, r, classMarker, func(_ *event, payload fields) error {
			names = append(names, string(payload))
			return nil
		})
		return names
	})
}
