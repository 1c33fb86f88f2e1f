// Package markers indexes the markers of an eventlog. It keeps their times, and reads their names when asked.
package markers

import (
	"sync"

	"fermata/model"
	"fermata/model/ordering"
)

// Times holds the times of a stream's markers as the steps between them, in two or three bytes each.
type Times struct {
	steps model.Column[byte] // seven bits each, lowest first; the top bit says that more follow
	count int
	last  model.Time
}

// Add keeps time from going back, exactly as a replay does.
func (m *Times) Add(t model.Time) {
	step := max(t-m.last, 0)
	for m.count, m.last = m.count+1, m.last+step; step >= 0x80; step >>= 7 {
		m.steps.Append(byte(step) | 0x80)
	}
	m.steps.Append(byte(step))
}

// Len returns the number of markers.
func (m *Times) Len() int { return m.count }

type reader struct {
	steps *model.Column[byte]
	at    int
	time  model.Time
}

func (r *reader) next() model.Time {
	for shift, more := 0, true; more; shift, r.at = shift+7, r.at+1 {
		part := r.steps.At(r.at)
		r.time, more = r.time+model.Time(part&0x7F)<<shift, part >= 0x80
	}
	return r.time
}

// Merge puts the markers of several streams in order of time. Read returns the names of those in a range, in that order.
func Merge(streams []*Times, read func(model.Range) []string) *model.Markers {
	markers := &model.Markers{}
	readers, counts := make([]reader, len(streams)), make([]int, len(streams))
	for i, times := range streams {
		readers[i], counts[i] = reader{steps: &times.steps}, times.count
	}
	for list := range ordering.InOrder(counts, func(list, _ int) model.Time { return readers[list].next() }) {
		markers.Times.Append(readers[list].time)
	}
	markers.Name = (&names{read: read, streams: len(streams), times: &markers.Times}).name
	return markers
}

// names replays the names of a few neighbouring markers at a time, and keeps those that it read lately.
type names struct {
	read    func(model.Range) []string
	streams int
	times   *model.Column[model.Time]

	mutex sync.Mutex
	kept  map[model.Range]group
	count int // of the names that are kept
	total int // of all that were read
}

type group struct {
	first int // the index of its first marker
	names []string
}

func (m *names) name(i int) string {
	const perStream, mostKept = 256, 1 << 16
	size := perStream * m.streams
	from := i - i%size
	r := model.Range{From: m.times.At(from), To: m.times.At(min(from+size, m.times.Len())-1) + 1}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	near, known := m.kept[r]
	if !known {
		// A reader that jumps about, as a sorted table does, would have the same pages read without end.
		if m.kept == nil || m.count > mostKept && m.total < 2*m.times.Len() {
			m.kept, m.count = map[model.Range]group{}, 0
		}
		near = group{model.Search(m.times, r.From), m.read(r)}
		m.kept[r], m.count, m.total = near, m.count+len(near.names), m.total+len(near.names)
	}
	i -= near.first
	if i < len(near.names) {
		return near.names[i]
	}
	return "(unreadable)"
}
