package hotspot

import (
	"iter"
	"math"
	"slices"
	"sort"

	"fermata/model"
)

// Collection is a pause, or concurrent work after which the heap's size is known.
type Collection struct {
	Index        int
	From, Length model.Time // of concurrent work, its end and 0
	Class        *Class
	Detail       *Detail // never nil, though all of it may be unknown
	Heap         Sizes
	allocated    float32 // since the collection before, or unknown
	freed        float32 // negative if a pause left more than it found
}

func (c *Collection) Span() model.Range { return model.Range{From: c.From, To: c.From + c.Length} }

// LeavesLiveData reports whether the heap after it is "after GC". Remark and Cleanup leave eden as it is.
func (c *Collection) LeavesLiveData() bool {
	switch c.Class.Category {
	case CategoryOther, CategoryCleanup:
		return false
	case CategoryConcurrent:
		return c.Class.Collector == ZGC || c.Heap.After < c.Heap.Before && !c.Class.Interim
	}
	return true
}

// Promoted is how much a young pause added to the old generation, or unknown.
func (c *Collection) Promoted() float32 {
	if c.Class.Category != CategoryYoung || c.Class.Failure != "" {
		return Unknown()
	}
	old := c.Detail.Spaces[SpaceOld]
	return max(old.After-old.Before, 0)
}

// hidesPromotion reports whether it may have promoted an amount that cannot be told from what it freed.
func (c *Collection) hidesPromotion() bool {
	return c.Class.Category == CategoryMixed || c.Class.Full || c.Class.Evacuates() && c.Class.Failure != ""
}

// collectionColumns holds the collections in a few bytes each, since a plain log spends only 70 on one. A pause's place on
// the axis is not in it, but in the list of pauses.
type collectionColumns struct {
	class, before, after, capacity, allocated model.Packed
	detail                                    model.Packed // an index into the details, whose first stands for none
	id                                        model.Packed // the JVM's number for it, or NoID
	worksBefore                               model.Packed // how many collections before it are not pauses

	workStarts, workEnds, workFreed model.Packed // of those

	totals model.Column[heapTotals] // of each block but the last
}

func (l *collectionColumns) Len() int { return l.class.Len() }

func packSize(size float32) int64 { return int64(math.Float32bits(size)) }

func unpackSize(bits int64) float32 { return math.Float32frombits(uint32(bits)) }

func (s *store) ClassAt(i int) *Class { return s.classes[s.Collections.class.At(i)] }

// SpanAt is where collection i lies in the heap chart, which for concurrent work is all of it.
func (s *store) SpanAt(i int) model.Range {
	l := &s.Collections
	works := int(l.worksBefore.At(i))
	if works < l.workEnds.Len() && s.ClassAt(i).Category == CategoryConcurrent {
		return model.Range{From: model.Time(l.workStarts.At(works)), To: model.Time(l.workEnds.At(works))}
	}
	return s.Pauses.At(i - works).Range
}

func (s *store) detailAt(index int64) *Detail { return &s.details.Stretch(int(index), int(index)+1)[0] }

func (s *store) Collection(i int) Collection {
	var one [1]Collection
	s.read(i, one[:], make([]int64, 1))
	return one[0]
}

// read fills a list with the collections from one on, by way of a buffer of the same length. It goes column by column,
// which is much faster than one collection after another.
func (s *store) read(first int, list []Collection, buffer []int64) {
	l := &s.Collections
	unpack := func(column *model.Packed) []int64 {
		model.Unpack(column, first, buffer)
		return buffer
	}
	for k, size := range unpack(&l.before) {
		list[k].Heap.Before = unpackSize(size)
	}
	for k, size := range unpack(&l.after) {
		list[k].Heap.After = unpackSize(size)
	}
	for k, size := range unpack(&l.capacity) {
		list[k].Heap.Capacity = unpackSize(size)
	}
	for k, size := range unpack(&l.allocated) {
		list[k].allocated = unpackSize(size)
	}
	for k, index := range unpack(&l.detail) {
		list[k].Detail = s.detailAt(index)
	}
	work := int(l.worksBefore.At(first))
	for k, class := range unpack(&l.class) {
		c := &list[k]
		c.Index, c.Class = first+k, s.classes[class]
		if c.Class.Category == CategoryConcurrent {
			c.From, c.Length = model.Time(l.workEnds.At(work)), 0
			c.freed = unpackSize(l.workFreed.At(work))
			work++
		} else {
			c.From, c.Length = s.Pauses.StartAt(c.Index-work), s.Pauses.LengthAt(c.Index-work)
			c.freed = c.Heap.Before - c.Heap.After
		}
	}
}

func (s *store) IdAt(i int) int32 { return int32(s.Collections.id.At(i)) }

// Search returns the index of the first collection at or after t.
func (s *store) Search(t model.Time) int {
	pauses, _ := s.Pauses.Starting(model.Range{From: t, To: t})
	works := &s.Collections.workEnds
	return pauses + sort.Search(works.Len(), func(i int) bool { return model.Time(works.At(i)) >= t })
}

// CollectionOfPause returns the collection that is a pause, given by its index among the pauses.
func (s *store) CollectionOfPause(pause int) Collection {
	l := &s.Collections
	// It is followed by the first collection that has more pauses before it.
	works := sort.Search(l.workEnds.Len(), func(n int) bool {
		next := pause + n + 1
		return next-int(l.worksBefore.At(next)) > pause
	})
	return s.Collection(pause + works)
}

// In yields the collections that belong to r. Each is good only until the next.
func (s *store) In(r model.Range) iter.Seq[*Collection] {
	return s.Where(r, func(*Class) bool { return true })
}

// Where is In for the classes that pass a test. It is quick to pass over the others.
func (s *store) Where(r model.Range, test func(*Class) bool) iter.Seq[*Collection] {
	return func(yield func(*Collection) bool) {
		var list [model.PackedBlock]Collection
		var buffer [model.PackedBlock]int64
		for first, count := range s.stretches(r, test) {
			s.read(first, list[:count], buffer[:count])
			for k := range count {
				if !yield(&list[k]) {
					return
				}
			}
		}
	}
}

// Count returns how many collections of r are of the classes that pass a test.
func (s *store) Count(r model.Range, test func(*Class) bool) (total int) {
	for _, count := range s.stretches(r, test) {
		total += count
	}
	return total
}

// stretches yields the first index and the count of neighbours in r whose classes pass a test, a block at most.
func (s *store) stretches(r model.Range, test func(*Class) bool) iter.Seq2[int, int] {
	wanted := make([]bool, len(s.classes))
	for i, class := range s.classes {
		wanted[i] = test(class)
	}
	return func(yield func(int, int) bool) {
		if !slices.Contains(wanted, true) {
			return
		}
		var buffer [model.PackedBlock]int64
		for first, end := s.Search(r.From), s.Search(r.To); first < end; first += len(buffer) {
			classes := buffer[:min(len(buffer), end-first)]
			model.Unpack(&s.Collections.class, first, classes)
			for k := 0; k < len(classes); k++ {
				start := k
				for k < len(classes) && wanted[classes[k]] {
					k++
				}
				if k > start && !yield(first+start, k-start) {
					return
				}
			}
		}
	}
}

// add makes an entry whose sizes are still unknown.
func (l *collectionColumns) add(c *Class, id int32) {
	if n := l.Len(); n > 0 && n%model.PackedBlock == 0 {
		l.totals.Append(l.totalsOf(n-model.PackedBlock, n, true))
	}
	l.class.Append(int64(c.index))
	l.id.Append(int64(id))
	l.worksBefore.Append(int64(l.workEnds.Len()))
	l.detail.Append(0)
	for _, column := range [...]*model.Packed{&l.before, &l.after, &l.capacity, &l.allocated} {
		column.Append(packSize(Unknown()))
	}
}
