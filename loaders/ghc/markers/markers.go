// Package markers indexes the markers of an eventlog. It keeps their times, and reads their names when asked.
package markers

import (
	"encoding/binary"
	"slices"
	"sync"

	"fermata/model"
	"fermata/model/ordering"
)

// Times holds the times of markers in the order of the file, as the steps between them, in two or three bytes each.
type Times struct {
	steps  []byte // as varints
	starts []int  // in steps, of each stretch in which time does not go back
	counts []int  // of the markers in each stretch
	count  int
	last   model.Time
}

// Add takes in the next marker.
func (m *Times) Add(t model.Time) {
	if m.count == 0 || t < m.last {
		m.starts, m.counts = append(m.starts, len(m.steps)), append(m.counts, 0)
		m.last = 0
	}
	m.steps = binary.AppendUvarint(m.steps, uint64(t-m.last))
	m.counts[len(m.counts)-1]++
	m.count++
	m.last = t
}

// Len returns the number of markers.
func (m *Times) Len() int { return m.count }

// Sorted puts the markers in order of time. Read returns the names of those in a range, in that order.
func (m *Times) Sorted(read func(model.Range) []string) *model.Markers {
	places, times := slices.Clone(m.starts), make([]model.Time, len(m.starts))
	next := func(stretch, _ int) model.Time {
		step, size := binary.Uvarint(m.steps[places[stretch]:])
		places[stretch] += size
		times[stretch] += model.Time(step)
		return times[stretch]
	}
	markers := &model.Markers{}
	for stretch := range ordering.InOrder(m.counts, next) {
		markers.Times.Append(times[stretch])
	}
	markers.Name = (&names{read: read, times: &markers.Times}).name
	return markers
}

// names replays the names of a few neighbouring markers at a time, and keeps those that it read lately.
type names struct {
	read  func(model.Range) []string
	times *model.Column[model.Time]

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
	const size, mostKept = 1024, 1 << 16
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
