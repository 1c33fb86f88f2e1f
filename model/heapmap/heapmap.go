// Package heapmap holds the heap as spaces of tiles over time, for any collector.
package heapmap

import (
	"sort"

	"fermata/model"
)

// Map is the heap as spaces of tiles, with snapshots at named events. It knows no collector: a driver describes
// its spaces to a Builder. Only changes are stored. No two snapshots share an instant, so a cursor can step
// through them all.
type Map struct {
	// Free and LongestFree count the main space's free tiles: all of them, and the most that lie side by side.
	Free, LongestFree model.Series

	times     model.Column[model.Time]
	snapshots model.Column[heapSnapshot]
	names     model.Column[string]
	pauses    model.Column[Pause]
	spaces    []spaceLife
	main      int
}

// Of returns a trace's heap map, or nil.
func Of(trace *model.Trace) *Map {
	heap, _ := trace.HeapMap.(*Map)
	return heap
}

// IsHeapMap lets a trace hold the map.
func (*Map) IsHeapMap() {}

type heapSnapshot struct {
	name   int32
	pauses int32 // that have ended so far
}

// Pause is the two snapshots around a pause.
type Pause struct{ Before, After int }

// dated is a value that holds from a snapshot on.
type dated[T any] struct {
	from  int
	value T
}

// datedAt returns the value in force at a snapshot, or false if the first comes later.
func datedAt[T any](list *model.Column[dated[T]], snapshot int) (value T, found bool) {
	i := sort.Search(list.Len(), func(i int) bool { return list.At(i).from > snapshot })
	if i == 0 {
		return value, false
	}
	return list.At(i - 1).value, true
}

// spaceLife is all that is stored of one space.
type spaceLife struct {
	descriptions model.Column[dated[*Space]]
	notes        model.Column[dated[string]]
	streams      []changeLog
	summaries    []changeLog
	marks        changeLog
	tiles        []int32 // that have ever existed
	kinds        uint64  // a bit for each that has occurred
}

// Len returns the number of snapshots; a nil map has none.
func (m *Map) Len() int {
	if m == nil {
		return 0
	}
	return m.times.Len()
}

// Time returns the instant of snapshot i.
func (m *Map) Time(i int) model.Time { return m.times.At(i) }

// Name returns the event at which snapshot i was taken: "Before Young", "Humongous allocation".
func (m *Map) Name(i int) string { return m.names.At(int(m.snapshots.At(i).name)) }

// Names lists the events, in the order of their first snapshots.
func (m *Map) Names() *model.Column[string] { return &m.names }

// At returns the snapshot in force at an instant: the last at or before it, or -1.
func (m *Map) At(t model.Time) int { return model.Search(&m.times, t+1) - 1 }

// Within returns the indexes, from i up to j, of the snapshots in r.
func (m *Map) Within(r model.Range) (i, j int) {
	i = model.Search(&m.times, r.From)
	return i, model.Gallop(&m.times, i, r.To)
}

// Step returns the instant of the first snapshot after t or, going back, of the last before it.
func (m *Map) Step(t model.Time, forwards bool) (model.Time, bool) {
	i := m.At(t - 1)
	if forwards {
		i = m.At(t) + 1
	}
	if i < 0 || i >= m.Len() {
		return t, false
	}
	return m.Time(i), true
}

// Pauses lists the pauses that have a snapshot on either side, in order.
func (m *Map) Pauses() *model.Column[Pause] { return &m.pauses }

// Around returns the snapshots around the last pause to have begun by a snapshot, or around the first pause.
// Where the source marks no pauses, they are that snapshot and the one before it.
func (m *Map) Around(snapshot int) Pause {
	if m.pauses.Len() == 0 {
		return Pause{max(snapshot-1, 0), max(snapshot, 0)}
	}
	next := sort.Search(m.pauses.Len(), func(i int) bool { return m.pauses.At(i).Before > snapshot })
	return m.pauses.At(max(next-1, 0))
}

// Spaces returns the number of spaces.
func (m *Map) Spaces() int { return len(m.spaces) }

// Main returns the index of the main space.
func (m *Map) Main() int { return m.main }

// Space returns a space's description at a snapshot, or its first if it came later.
func (m *Map) Space(space, snapshot int) *Space {
	list := &m.spaces[space].descriptions
	if description, found := datedAt(list, snapshot); found {
		return description
	}
	return list.At(0).value
}

// Note returns what the source said about a space at a snapshot.
func (m *Map) Note(space, snapshot int) string {
	note, _ := datedAt(&m.spaces[space].notes, snapshot)
	return note
}

// Extent lists, in order, the tiles of a space that exist in any snapshot. A view that lays out these holds still
// during play, and leaves out address space that is reserved but never used.
func (m *Map) Extent(space int) []int32 { return m.spaces[space].tiles }

// HasKind reports whether any tile of a space is ever of a kind, among the first 64.
func (m *Map) HasKind(space, kind int) bool { return m.spaces[space].kinds>>kind&1 != 0 }

// Values returns a stream at a snapshot. It may be shorter than its space; see TileValue.
func (m *Map) Values(space, stream, snapshot int) []int32 { return m.Reader(space, stream)(snapshot) }

// Marks returns the tiles' TileJoined and TileSeparated bits at a snapshot. NoValue has neither.
func (m *Map) Marks(space, snapshot int) []int32 {
	return (&logReader{log: &m.spaces[space].marks}).seek(snapshot)
}

// Reported returns the source's own summary of a stream, if it gave one: a total, a total and a capacity, or a count
// for each class.
func (m *Map) Reported(space, stream, snapshot int) []int32 {
	return readerOf(m.spaces[space].summaries, stream).seek(snapshot)
}

func readerOf(logs []changeLog, i int) *logReader {
	if i >= len(logs) {
		return &logReader{log: &changeLog{}}
	}
	return &logReader{log: &logs[i]}
}

// Reader returns Values for one stream, as a function that is fastest in rising order and belongs to one goroutine.
// The values last until its next call and must not be changed.
func (m *Map) Reader(space, stream int) func(snapshot int) []int32 {
	reader := readerOf(m.spaces[space].streams, stream)
	var ages []int32
	return func(snapshot int) []int32 {
		values := reader.seek(snapshot)
		if streams := m.Space(space, snapshot).Streams; stream >= len(streams) || !streams[stream].Age {
			return values
		}
		ages = append(ages[:0], values...)
		for tile, since := range ages {
			ages[tile] = m.age(since, snapshot)
		}
		return ages
	}
}

func (m *Map) age(since int32, snapshot int) int32 {
	if since == NoValue {
		return NoValue
	}
	return max(m.snapshots.At(snapshot).pauses-since, 0)
}

// SnapshotAt returns the snapshot to show for a cursor, or -1 before the first. The trace's end shows the last,
// which may have been moved a few nanoseconds past it to have an instant of its own.
func SnapshotAt(trace *model.Trace, cursor model.Time) int {
	if cursor == trace.Duration {
		return Of(trace).Len() - 1
	}
	return Of(trace).At(cursor)
}
