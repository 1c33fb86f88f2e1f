package model

import "sort"

// HeapMapFeature is the Feature of the Hint that says how to record a heap map.
const HeapMapFeature = "Heap map"

// HeapMap is the heap as spaces of tiles, with snapshots at named events. It knows no collector: a driver describes
// its spaces to a HeapBuilder. Only changes are stored. No two snapshots share an instant, so a cursor can step
// through them all.
type HeapMap struct {
	// Free and LongestFree count the main space's free tiles: all of them, and the most that lie side by side.
	Free, LongestFree Series

	times     Column[Time]
	snapshots Column[heapSnapshot]
	names     Column[string]
	pauses    Column[HeapPause]
	spaces    []spaceLife
	main      int
}

type heapSnapshot struct {
	name   int32
	pauses int32 // that have ended so far
}

// HeapPause is the two snapshots around a pause.
type HeapPause struct{ Before, After int }

// TileRange is the tiles from From up to To.
type TileRange struct{ From, To int }

// dated is a value that holds from a snapshot on.
type dated[T any] struct {
	from  int
	value T
}

// datedAt returns the value in force at a snapshot, or false if the first comes later.
func datedAt[T any](list *Column[dated[T]], snapshot int) (value T, found bool) {
	i := sort.Search(list.Len(), func(i int) bool { return list.At(i).from > snapshot })
	if i == 0 {
		return value, false
	}
	return list.At(i - 1).value, true
}

// spaceLife is all that is stored of one space.
type spaceLife struct {
	descriptions Column[dated[*HeapSpace]]
	notes        Column[dated[string]]
	streams      []changeLog
	summaries    []changeLog
	marks        changeLog
	extent       []TileRange
	kinds        uint64 // a bit for each that has occurred
}

// Len returns the number of snapshots; a nil map has none.
func (m *HeapMap) Len() int {
	if m == nil {
		return 0
	}
	return m.times.Len()
}

// Time returns the instant of snapshot i.
func (m *HeapMap) Time(i int) Time { return m.times.At(i) }

// Name returns the event at which snapshot i was taken: "Before Young", "Humongous allocation".
func (m *HeapMap) Name(i int) string { return m.names.At(int(m.snapshots.At(i).name)) }

// Names lists the events, in the order of their first snapshots.
func (m *HeapMap) Names() *Column[string] { return &m.names }

// At returns the snapshot in force at an instant: the last at or before it, or -1.
func (m *HeapMap) At(t Time) int { return Search(&m.times, t+1) - 1 }

// Within returns the indexes, from i up to j, of the snapshots in r.
func (m *HeapMap) Within(r Range) (i, j int) {
	i = Search(&m.times, r.From)
	return i, Gallop(&m.times, i, r.To)
}

// Step returns the instant of the first snapshot after t or, going back, of the last before it.
func (m *HeapMap) Step(t Time, forwards bool) (Time, bool) {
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
func (m *HeapMap) Pauses() *Column[HeapPause] { return &m.pauses }

// Around returns the snapshots around the last pause to have begun by a snapshot, or around the first pause.
// Where the source marks no pauses, they are that snapshot and the one before it.
func (m *HeapMap) Around(snapshot int) HeapPause {
	if m.pauses.Len() == 0 {
		return HeapPause{max(snapshot-1, 0), max(snapshot, 0)}
	}
	next := sort.Search(m.pauses.Len(), func(i int) bool { return m.pauses.At(i).Before > snapshot })
	return m.pauses.At(max(next-1, 0))
}

// Spaces returns the number of spaces.
func (m *HeapMap) Spaces() int { return len(m.spaces) }

// Main returns the index of the main space.
func (m *HeapMap) Main() int { return m.main }

// Space returns a space's description at a snapshot, or its first if it came later.
func (m *HeapMap) Space(space, snapshot int) *HeapSpace {
	list := &m.spaces[space].descriptions
	if description, found := datedAt(list, snapshot); found {
		return description
	}
	return list.At(0).value
}

// Note returns what the source said about a space at a snapshot.
func (m *HeapMap) Note(space, snapshot int) string {
	note, _ := datedAt(&m.spaces[space].notes, snapshot)
	return note
}

// Extent lists the tiles of a space that exist in any snapshot. A view that lays out these holds still during play,
// and leaves out address space that is reserved but never used.
func (m *HeapMap) Extent(space int) []TileRange { return m.spaces[space].extent }

// HasKind reports whether any tile of a space is ever of a kind, among the first 64.
func (m *HeapMap) HasKind(space, kind int) bool { return m.spaces[space].kinds>>kind&1 != 0 }

// Recorded reports whether a stream has any values: a log need not hold all that its driver could read.
func (m *HeapMap) Recorded(space, stream int) bool {
	streams := m.spaces[space].streams
	return stream < len(streams) && streams[stream].open.data != nil
}

// Values returns a stream at a snapshot. It may be shorter than its space; see TileValue.
func (m *HeapMap) Values(space, stream, snapshot int) []int32 {
	return m.Reader(space, stream).Seek(snapshot)
}

// Marks returns the tiles' TileJoined and TileSeparated bits at a snapshot. NoValue has neither.
func (m *HeapMap) Marks(space, snapshot int) []int32 {
	return (&logReader{log: &m.spaces[space].marks}).seek(snapshot)
}

// Reported returns the source's own summary of a stream, if it gave one: a total, a total and a capacity, or a count
// for each class.
func (m *HeapMap) Reported(space, stream, snapshot int) []int32 {
	return readerOf(m.spaces[space].summaries, stream).seek(snapshot)
}

func readerOf(logs []changeLog, i int) *logReader {
	if i >= len(logs) {
		return &logReader{log: &changeLog{}}
	}
	return &logReader{log: &logs[i]}
}

// StreamReader reads one stream at many snapshots, fastest in rising order. It belongs to one goroutine.
type StreamReader struct {
	heap          *HeapMap
	space, stream int
	reader        *logReader
	ages          []int32
}

// Reader starts reading a stream.
func (m *HeapMap) Reader(space, stream int) *StreamReader {
	return &StreamReader{heap: m, space: space, stream: stream, reader: readerOf(m.spaces[space].streams, stream)}
}

// Seek returns the values at a snapshot. They last until the next Seek and must not be changed.
func (r *StreamReader) Seek(snapshot int) []int32 {
	values := r.reader.seek(snapshot)
	if streams := r.heap.Space(r.space, snapshot).Streams; r.stream >= len(streams) || !streams[r.stream].Age {
		return values
	}
	r.ages = append(r.ages[:0], values...)
	for tile, since := range r.ages {
		r.ages[tile] = r.heap.age(since, snapshot)
	}
	return r.ages
}

func (m *HeapMap) age(since int32, snapshot int) int32 {
	if since == NoValue {
		return NoValue
	}
	return max(m.snapshots.At(snapshot).pauses-since, 0)
}

// HeapSnapshotAt returns the snapshot to show for a cursor, or -1 before the first. The trace's end shows the last,
// which may have been moved a few nanoseconds past it to have an instant of its own.
func (t *Trace) HeapSnapshotAt(cursor Time) int {
	if cursor == t.Duration {
		return t.HeapMap.Len() - 1
	}
	return t.HeapMap.At(cursor)
}
