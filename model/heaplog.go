package model

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"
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
	closed Column[logStretch]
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
	values   []int32
	dirty    []int32
	isDirty  []bool
	queued   bool // on the builder's list of logs to record
	snapshot int  // of the last record
	touched  int  // values changed in the open stretch
}

func (w *logWriter) resize(length int) {
	if length < len(w.values) {
		w.values, w.isDirty = w.values[:length], w.isDirty[:length]
		w.dirty = slices.DeleteFunc(w.dirty, func(tile int32) bool { return int(tile) >= length })
	}
	for tile := len(w.values); tile < length; tile++ {
		// Marked, because a reader may still hold a value here from before the array shrank.
		w.values, w.isDirty, w.dirty = append(w.values, NoValue), append(w.isDirty, true), append(w.dirty, int32(tile))
	}
}

func (w *logWriter) set(tile int, value int32) {
	if tile >= len(w.values) {
		w.resize(tile + 1)
	}
	w.values[tile] = value
	if !w.isDirty[tile] {
		w.isDirty[tile], w.dirty = true, append(w.dirty, int32(tile))
	}
}

func (w *logWriter) record(snapshot int) {
	w.touched += len(w.dirty) + 1
	if w.open.data == nil || w.touched > keyEvery*len(w.values)+256 {
		if w.open.data != nil {
			w.closed.Append(logStretch{w.open.first, slices.Clone(w.open.data)})
		}
		w.open, w.snapshot, w.touched = logStretch{first: snapshot}, snapshot, 0
		w.dirty = w.dirty[:0]
		for tile := range w.values {
			w.dirty = append(w.dirty, int32(tile))
		}
	}
	slices.Sort(w.dirty)
	data := binary.AppendUvarint(w.open.data, uint64(snapshot-w.snapshot))
	data = binary.AppendUvarint(data, uint64(len(w.values)))
	for i, end := 0, int32(0); i < len(w.dirty); {
		first, count := w.dirty[i], int32(1)
		for i++; i < len(w.dirty) && w.dirty[i] == first+count && w.values[first+count] == w.values[first]; i++ {
			count++
		}
		if head := uint64(first-end+1) * 2; count == 1 {
			data = binary.AppendUvarint(data, head)
		} else {
			data = binary.AppendUvarint(binary.AppendUvarint(data, head+1), uint64(count))
		}
		data, end = binary.AppendUvarint(data, uint64(packValue(w.values[first]))), first+count
		clear(w.isDirty[first:end])
	}
	w.open.data, w.snapshot, w.dirty, w.queued = append(data, 0), snapshot, w.dirty[:0], false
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
		r.stretch, r.rest, r.snapshot = at, stretch.data, stretch.first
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
			if n |= int(b&0x7f) << (shift & 63); b < 0x80 {
				return n
			}
		}
	}
	r.snapshot += number()
	r.resize(number())
	for end, head := 0, number(); head != 0; head = number() {
		first := end + head/2 - 1
		if end = first + 1; head%2 == 1 {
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
