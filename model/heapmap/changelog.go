package heapmap

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sort"

	"fermata/model"
)

// NoValue stands in a stream for a tile about which nothing is known.
const NoValue int32 = math.MinInt32

// keyEvery is how many times its own length a stream may change before it is written out in full again.
const keyEvery = 4

// changeLog is the life of one array of values. A copy is a snapshot.
//
// It is cut into stretches that each begin with the whole array and go on with changes only. A stretch ends once its
// changes have touched a few times as many values as the array holds, so a seek costs in proportion to the array and
// not to the trace, and the full copies cost in proportion to the changes.
//
// A record is varints: snapshots since the record before, the array's length, then runs of equal values, then a 0.
// A run is (gap since the last run + 1) * 2 + 1 if a count follows, then any count, then the value.
type changeLog struct {
	closed model.Column[logStretch]
	open   logStretch
}

type logStretch struct {
	first int // the snapshot of its first record
	data  []byte
}

func (l *changeLog) stretch(i int) logStretch {
	if i == l.closed.Len() {
		return l.open
	}
	return l.closed.At(i)
}

// logWriter holds the present values of an array and records how they change.
type logWriter struct {
	changeLog
	builder    *Builder
	values     []int32
	dirty      []uint64 // a bit for each value that has been set since the last record
	dirtyWords []int32  // those of dirty that are not zero
	queued     bool     // on the builder's list of logs to record
	snapshot   int      // of the last record
	touched    int      // values changed in the open stretch
}

func (w *logWriter) queue() {
	if !w.queued {
		w.builder.changed = append(w.builder.changed, w)
		w.queued = true
	}
}

func (w *logWriter) mark(tile int) { w.markWord(tile/64, 1<<(tile%64)) }

func (w *logWriter) markWord(word int, tiles uint64) {
	if w.dirty[word] == 0 {
		w.dirtyWords = append(w.dirtyWords, int32(word))
	}
	w.dirty[word] |= tiles
	w.touched += bits.OnesCount64(tiles)
}

func (w *logWriter) shorten(length int) {
	if length < len(w.values) {
		w.queue()
		w.values = w.values[:length]
	}
}

// setAll replaces the array. Which values change cannot be predicted, so it gathers them as bits, with no branch.
func (w *logWriter) setAll(values []int32) {
	w.shorten(len(values))
	had := len(w.values)
	for first := 0; first < had; first += 64 {
		now := values[first:min(first+64, had)]
		old := w.values[first:][:len(now)]
		var tiles uint64
		for k, value := range now {
			tiles = tiles>>1 | -uint64(uint32(value^old[k]))&(1<<63)
		}
		if tiles != 0 {
			w.markWord(first/64, tiles>>(64-len(now)))
			w.queue()
		}
	}
	copy(w.values, values)
	for tile := had; tile < len(values); tile++ {
		if values[tile] != NoValue {
			w.set(tile, values[tile])
		}
	}
}

func (w *logWriter) set(tile int, value int32) {
	w.queue()
	for added := len(w.values); added <= tile; added++ {
		w.values = append(w.values, NoValue)
		if added/64 == len(w.dirty) {
			w.dirty = append(w.dirty, 0)
		}
		w.mark(added) // a reader may still hold a value here from before the array shrank
	}
	w.values[tile] = value
	w.mark(tile)
}

func (w *logWriter) record(snapshot int) {
	w.touched++
	if w.open.data == nil || w.touched > keyEvery*len(w.values)+256 {
		if w.open.data != nil {
			w.closed.Append(w.open)
		}
		for tile := range w.values {
			w.mark(tile)
		}
		room := len(w.open.data) + len(w.open.data)/16 // one stretch is much like the last
		w.open = logStretch{snapshot, make([]byte, 0, room)}
		w.snapshot = snapshot
		w.touched = 0
	}
	data := binary.AppendUvarint(w.open.data, uint64(snapshot-w.snapshot))
	data = binary.AppendUvarint(data, uint64(len(w.values)))
	written, first, end := 0, 0, 0 // the run being gathered is from first up to end
	slices.Sort(w.dirtyWords)
	for _, word := range w.dirtyWords {
		for rest := w.dirty[word]; rest != 0; rest &= rest - 1 {
			tile := 64*int(word) + bits.TrailingZeros64(rest)
			if tile >= len(w.values) {
				break
			}
			if tile != end || w.values[tile] != w.values[first] {
				data = appendRun(data, first-written, w.values[first:end])
				written = end
				first = tile
			}
			end = tile + 1
		}
		w.dirty[word] = 0
	}
	data = appendRun(data, first-written, w.values[first:end])
	w.open.data = append(data, 0)
	w.snapshot = snapshot
	w.dirtyWords = w.dirtyWords[:0]
	w.queued = false
}

func appendRun(data []byte, gap int, run []int32) []byte {
	switch head := uint64(gap+1) * 2; len(run) {
	case 0:
		return data
	case 1:
		data = binary.AppendUvarint(data, head)
	default:
		data = binary.AppendUvarint(binary.AppendUvarint(data, head+1), uint64(len(run)))
	}
	return binary.AppendUvarint(data, uint64(packValue(run[0])))
}

// packValue makes small numbers of small values and of NoValue, which zigzags to the largest and so wraps to 0.
func packValue(value int32) uint32 { return uint32(value<<1^value>>31) + 1 }

func unpackValue(packed uint32) int32 { return int32((packed-1)>>1) ^ -int32((packed-1)&1) }

// logReader replays a changeLog. Seeking forwards costs only the changes in between.
type logReader struct {
	log      *changeLog
	values   []int32
	stretch  int
	rest     []byte // of the stretch; nil before the first seek
	snapshot int    // of the last record read
	// watch, if set, is told of values that are about to be overwritten or cut off.
	watch func(old []int32, value int32)
}

func (r *logReader) seek(snapshot int) []int32 {
	at, stretches := r.stretch, r.log.closed.Len()+1
	if r.rest == nil || snapshot < r.snapshot || at+1 < stretches && r.log.stretch(at+1).first <= snapshot {
		at = max(sort.Search(stretches, func(i int) bool { return r.log.stretch(i).first > snapshot })-1, 0)
		stretch := r.log.stretch(at)
		r.stretch = at
		r.rest = stretch.data
		r.snapshot = stretch.first
		if snapshot < stretch.first {
			r.resize(0)
		}
	}
	for r.next() <= snapshot {
		r.apply()
	}
	return r.values
}

// next returns the snapshot of the next record of this stretch.
func (r *logReader) next() int {
	if len(r.rest) == 0 {
		return math.MaxInt
	}
	step, _ := binary.Uvarint(r.rest)
	return r.snapshot + int(step)
}

// upcoming returns the first snapshot after the last seek at which anything changes.
func (r *logReader) upcoming() int {
	if len(r.rest) == 0 && r.stretch < r.log.closed.Len() {
		return r.log.stretch(r.stretch + 1).first
	}
	return r.next()
}

func (r *logReader) resize(length int) {
	if length < len(r.values) {
		if r.watch != nil {
			r.watch(r.values[length:], NoValue)
		}
		r.values = r.values[:length]
	}
	r.values = slices.Grow(r.values, length-len(r.values))
	for len(r.values) < length {
		r.values = append(r.values, NoValue)
	}
}

func (r *logReader) apply() {
	data, at := r.rest, 0
	number := func() int {
		n := 0
		for shift := 0; ; shift += 7 {
			b := data[at]
			at++
			n |= int(b&0x7f) << (shift & 63)
			if b < 0x80 {
				return n
			}
		}
	}
	r.snapshot += number()
	r.resize(number())
	for end, head := 0, number(); head != 0; head = number() {
		first := end + head/2 - 1
		end = first + 1
		if head%2 == 1 {
			end = first + number()
		}
		run, value := r.values[first:end], unpackValue(uint32(number()))
		if r.watch != nil {
			r.watch(run, value)
		}
		for i := range run {
			run[i] = value
		}
	}
	r.rest = data[at:]
}
