package ghc

import (
	"context"
	"sync"

	"fermata/model"
)

// markerTimes holds the times of a stream's markers as the steps between them, in two or three bytes each.
type markerTimes struct {
	steps model.Column[byte] // seven bits each, lowest first; the top bit says that more follow
	count int
	last  model.Time
}

// add keeps time from going back, exactly as a replay does.
func (m *markerTimes) add(t model.Time) {
	step := max(t-m.last, 0)
	for m.count, m.last = m.count+1, m.last+step; step >= 0x80; step >>= 7 {
		m.steps.Append(byte(step) | 0x80)
	}
	m.steps.Append(byte(step))
}

type markerReader struct {
	steps *model.Column[byte]
	at    int
	time  model.Time
}

func (r *markerReader) next() model.Time {
	for shift, more := 0, true; more; shift, r.at = shift+7, r.at+1 {
		part := r.steps.At(r.at)
		r.time, more = r.time+model.Time(part&0x7F)<<shift, part >= 0x80
	}
	return r.time
}

func (s *snapshot) mergeMarkers() *model.Markers {
	markers := &model.Markers{}
	names := &markerNames{snapshot: s, times: &markers.Times}
	var readers []markerReader
	var counts []int
	for _, st := range s.streams {
		if st.markers.count > 0 {
			names.marked = append(names.marked, st)
			readers, counts = append(readers, markerReader{steps: &st.markers.steps}), append(counts, st.markers.count)
		}
	}
	for list := range model.InOrder(counts, func(list, _ int) model.Time { return readers[list].next() }) {
		markers.Times.Append(readers[list].time)
	}
	markers.Name = names.name
	return markers
}

// markerNames replays the names of a few neighbouring markers at a time, and keeps those that it read lately.
type markerNames struct {
	*snapshot
	marked []*stream
	times  *model.Column[model.Time]

	mutex sync.Mutex
	kept  map[model.Range]markerGroup
	count int // of the names that are kept
	total int // of all that were read
}

type markerGroup struct {
	first int // the index of its first marker
	names []string
}

func (m *markerNames) name(i int) string {
	const perStream, mostKept = 256, 1 << 16
	size := perStream * len(m.marked)
	from := i - i%size
	r := model.Range{From: m.times.At(from), To: m.times.At(min(from+size, m.times.Len())-1) + 1}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	group, known := m.kept[r]
	if !known {
		// A reader that jumps about, as a sorted table does, would have the same pages read without end.
		if m.kept == nil || m.count > mostKept && m.total < 2*m.times.Len() {
			m.kept, m.count = map[model.Range]markerGroup{}, 0
		}
		group = m.read(r)
		m.kept[r], m.count, m.total = group, m.count+len(group.names), m.total+len(group.names)
	}
	i -= group.first
	if i < len(group.names) {
		return group.names[i]
	}
	return "(unreadable)"
}

// read stops at a page that can no longer be read; the event list tells why.
func (m *markerNames) read(r model.Range) markerGroup {
	group := markerGroup{first: model.Search(m.times, r.From)}
	_ = m.replay(context.Background(), m.marked, r, classMarker, func(_ *event, payload fields) error {
		group.names = append(group.names, string(payload))
		return nil
	})
	return group
}
