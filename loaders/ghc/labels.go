package ghc

import (
	"bytes"
	"context"
	"math"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
	"fermata/model/sched/threadlog"
)

// The runtime's labels for the threads that run sparks and finalizers.
const (
	sparkEvaluator = "spark evaluator"
	weakFinalizer  = "weak finalizer thread"
)

// threadKey puts the run in the upper half of an ID, and the runtime's own number in the lower. Zero is no thread.
func threadKey(run int, number uint32) model.ThreadID {
	if number == 0 {
		return 0
	}
	return model.ThreadID(run)<<32 | model.ThreadID(number)
}

// threadNames implements model.ThreadNames. Its labels are read from the log on first use.
type threadNames struct{ labels func() threadlog.Labels }

func (n threadNames) Label(thread model.ThreadID, at model.Time) string {
	return n.labels().At(thread, at)
}

func (threadNames) Number(thread model.ThreadID) (number uint64, run int) {
	return uint64(uint32(thread)), int(thread >> 32)
}

func (threadNames) Find(number uint64, run int) (model.ThreadID, bool) {
	return threadKey(run, uint32(number)), number <= math.MaxUint32
}

// noteLabel keeps only what is needed before anyone asks for a thread's name. The threaded runtime sleeps and waits for
// I/O on an MVar, which one of its managers fills.
func (d *decoder) noteLabel(run int, payload fields) {
	d.labelCount++
	thread := threadKey(run, payload.u32())
	switch {
	case string(payload) == "TimerManager":
		d.managers[thread] = waitSleep
	case bytes.HasPrefix(payload, []byte("IOManager")):
		d.managers[thread] = waitIO
	case string(payload) != sparkEvaluator && string(payload) != weakFinalizer:
		d.ownLabels = true
	}
}

// readLabels leaves out the labels on pages that can no longer be read; the event list tells why.
func readLabels(log reader) threadlog.Labels {
	var labels threadlog.LabelLog
	_ = log.replay(context.Background(), model.Everything(), ordered.TypesOf(eventlog.ThreadLabel), func(e event) error {
		payload := fields(e.Payload)
		thread := e.thread(payload.u32())
		labels.Add(thread, e.at, payload)
		return nil
	})
	return labels.Sort()
}
