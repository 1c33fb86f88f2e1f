package ghc

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sort"
	"strconv"
	"strings"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// threadID names a thread across runs: the run in the upper half, and the runtime's own number in the lower.
type threadID int64

func threadKey(run int, number uint32) threadID { return threadID(run)<<32 | threadID(number) }

func (id threadID) number() uint32 { return uint32(id) }
func (id threadID) run() int       { return int(id >> 32) }

// query asks the threads track source for this thread: "#12", or "#12.2" in the second run.
func (id threadID) query() string {
	query := "#" + strconv.FormatUint(uint64(id.number()), 10)
	if id.run() > 0 {
		query += "." + strconv.Itoa(id.run()+1)
	}
	return query
}

func (id threadID) track() string { return threadSource + ":" + id.query() }

func (id threadID) String() string { return "thread " + strconv.FormatUint(uint64(id.number()), 10) }

// role tells the runtime's own threads from the program's.
type role uint8

const (
	roleProgram role = iota
	roleTimers
	roleIO
)

// sparkEvaluator is the runtime's label for the threads that run sparks.
const sparkEvaluator = "spark evaluator"

// manager is one of the runtime's own threads.
type manager struct {
	thread threadID
	role   role
}

// noteLabel keeps only what is needed before anyone asks for a thread's name.
func (x *index) noteLabel(run int, payload fields) {
	switch thread := threadKey(run, payload.u32()); {
	case string(payload) == "TimerManager":
		x.managers.Append(manager{thread, roleTimers})
	case bytes.HasPrefix(payload, []byte("IOManager")):
		x.managers.Append(manager{thread, roleIO})
	case string(payload) != sparkEvaluator:
		x.ownLabels = true
	}
}

func (x *index) indexRoles() map[threadID]role {
	roles := map[threadID]role{}
	for _, m := range x.managers.Between(0, x.managers.Len()) {
		roles[m.thread] = m.role
	}
	return roles
}

type label struct {
	thread threadID
	time   model.Time
	text   string
}

// labelIndex finds a thread's label. A thread can be labelled more than once.
type labelIndex struct{ sorted []label }

// indexLabels leaves out the labels on pages that can no longer be read; the event list tells why.
func (s *snapshot) indexLabels() *labelIndex {
	labels, text := make([]label, 0, s.counts[eventlog.ThreadLabel]), ""
	_ = s.replay(context.Background(), s.streams, model.Everything(), classLabel, func(e *event, payload fields) error {
		thread := threadKey(s.streams[e.stream].run, payload.u32())
		if text != string(payload) {
			text = string(payload)
		}
		labels = append(labels, label{thread, e.time, text})
		return nil
	})
	slices.SortFunc(labels, func(a, b label) int {
		if a.thread != b.thread {
			return cmp.Compare(a.thread, b.thread)
		}
		return cmp.Compare(a.time, b.time)
	})
	return &labelIndex{labels}
}

// all returns a thread's labels in order of time.
func (x *labelIndex) all(thread threadID) []label {
	rest := x.sorted[sort.Search(len(x.sorted), func(i int) bool { return x.sorted[i].thread >= thread }):]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].thread > thread })]
}

// at returns the label in force at t, or else the first that the thread is given, or "".
func (x *labelIndex) at(thread threadID, t model.Time) string {
	labels := x.all(thread)
	if len(labels) == 0 {
		return ""
	}
	return labels[max(sort.Search(len(labels), func(i int) bool { return labels[i].time > t })-1, 0)].text
}

func (x *labelIndex) last(thread threadID) string { return x.at(thread, model.Forever) }

// name returns the label at t, or the thread's number if it has none.
func (x *labelIndex) name(thread threadID, t model.Time) string {
	if text := x.at(thread, t); text != "" {
		return text
	}
	return thread.String()
}

// family is a label without its numbers, so that "worker-1" and "worker-2" can be told to be alike.
func family(text string) string {
	var out strings.Builder
	inNumber := false
	for _, r := range text {
		isDigit := '0' <= r && r <= '9'
		if !isDigit {
			out.WriteRune(r)
		} else if !inNumber {
			out.WriteByte('N')
		}
		inNumber = isDigit
	}
	return out.String()
}
