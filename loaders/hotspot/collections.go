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
	Detail       *Detail // nil if the log has only one line about it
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
	if c.Detail == nil || c.Class.Category != CategoryYoung || c.Class.Failure != "" {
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
	detail                                    model.Packed // an index into the details, or -1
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

func (s *store) detailAt(index int64) *Detail {
	if index < 0 {
		return nil
	}
	return &s.details.Stretch(int(index), int(index)+1)[0]
}

func (s *store) Collection(i int) Collection {
	l := &s.Collections
	span := s.SpanAt(i)
	class := s.ClassAt(i)
	heap := Sizes{unpackSize(l.before.At(i)), unpackSize(l.after.At(i)), unpackSize(l.capacity.At(i))}
	freed := heap.Before - heap.After
	if class.Category == CategoryConcurrent {
		span.From = span.To
		freed = unpackSize(l.workFreed.At(int(l.worksBefore.At(i))))
	}
	return Collection{
		Index: i, From: span.From, Length: span.Length(), Class: class, Detail: s.detailAt(l.detail.At(i)),
		allocated: unpackSize(l.allocated.At(i)),
		Heap:      heap, freed: freed,
	}
}

func (s *store) IdAt(i int) int32 { return int32(s.Collections.id.At(i)) }

// Search returns the index of the first collection at or after t.
func (s *store) Search(t model.Time) int {
	pauses, _ := s.Pauses.Starting(model.Range{From: t, To: t})
	works := &s.Collections.workEnds
	return pauses + sort.Search(works.Len(), func(i int) bool { return model.Time(works.At(i)) >= t })
}

// indexOf returns the index of a pause among the collections, or -1.
func (s *store) indexOf(pause model.Interval) int {
	for i, j := s.Search(pause.From), s.Search(pause.From+1); i < j; i++ {
		c := s.Collection(i)
		if c.Class.Category != CategoryConcurrent && c.Class.id == pause.Kind && c.Length == pause.Length() {
			return i
		}
	}
	return -1
}

// CollectionOfPause returns the collection that is pause i.
func (s *store) CollectionOfPause(i int) (c Collection, found bool) {
	if s.Collections.workEnds.Len() > 0 {
		i = s.indexOf(s.Pauses.At(i))
	}
	if i < 0 {
		return c, false
	}
	return s.Collection(i), true
}

// In yields the collections that belong to r. Each is good only until the next.
func (s *store) In(r model.Range) iter.Seq[*Collection] {
	return s.Where(r, func(*Class) bool { return true })
}

// choose applies a test to each class, and returns the indexes of the collections of r, or none if no class passes.
func (s *store) choose(r model.Range, test func(*Class) bool) (wanted []bool, i, end int) {
	wanted = make([]bool, len(s.classes))
	for i, class := range s.classes {
		wanted[i] = test(class)
	}
	if !slices.Contains(wanted, true) {
		return nil, 0, 0
	}
	return wanted, s.Search(r.From), s.Search(r.To)
}

// Count returns how many collections of r are of the classes that pass a test.
func (s *store) Count(r model.Range, test func(*Class) bool) (count int) {
	wanted, i, end := s.choose(r, test)
	var classes [model.PackedBlock]int64
	for i < end {
		s.Collections.class.Unpack(i, &classes)
		next := blockEnd(i, end)
		count += hits(classes[i%model.PackedBlock:][:next-i], wanted)
		i = next
	}
	return count
}

func blockEnd(i, end int) int { return min(i-i%model.PackedBlock+model.PackedBlock, end) }

func hits(classes []int64, wanted []bool) (count int) {
	for _, class := range classes {
		if wanted[class] {
			count++
		}
	}
	return count
}

// Where is in for the classes that pass a test. It is quick to pass over the others.
func (s *store) Where(r model.Range, test func(*Class) bool) iter.Seq[*Collection] {
	return func(yield func(*Collection) bool) {
		wanted, i, end := s.choose(r, test)
		var b batch
		for i < end {
			next := blockEnd(i, end)
			if !b.visit(s, i, next, wanted, yield) {
				return
			}
			i = next
		}
	}
}

// batch unpacks the columns a block at a time.
type batch struct {
	Collection
	classes, details, before, after, capacity, amounts [model.PackedBlock]int64
}

// visit yields the wanted collections from i up to end, which lie in one block.
func (b *batch) visit(s *store, i, end int, wanted []bool, yield func(*Collection) bool) bool {
	l, first := &s.Collections, i%model.PackedBlock
	l.class.Unpack(i, &b.classes)
	classes := b.classes[first:][:end-i]
	if hits(classes, wanted) < model.PackedBlock/8 { // too few to be worth unpacking
		for k, class := range classes {
			if wanted[class] {
				b.Collection = s.Collection(i + k)
				if !yield(&b.Collection) {
					return false
				}
			}
		}
		return true
	}
	l.detail.Unpack(i, &b.details)
	l.before.Unpack(i, &b.before)
	l.after.Unpack(i, &b.after)
	l.capacity.Unpack(i, &b.capacity)
	l.allocated.Unpack(i, &b.amounts)
	work := int(l.worksBefore.At(i))
	pause := i - work
	for k := first; k < first+len(classes); k++ {
		b.Heap = Sizes{unpackSize(b.before[k]), unpackSize(b.after[k]), unpackSize(b.capacity[k])}
		b.freed = b.Heap.Before - b.Heap.After
		b.Class = s.classes[b.classes[k]]
		if b.Class.Category == CategoryConcurrent {
			b.freed = unpackSize(l.workFreed.At(work))
			b.From = model.Time(l.workEnds.At(work))
			b.Length = 0
			work++
		} else {
			b.From = s.Pauses.StartAt(pause)
			b.Length = s.Pauses.LengthAt(pause)
			pause++
		}
		b.Index = i + k - first
		b.Detail = s.detailAt(b.details[k])
		b.allocated = unpackSize(b.amounts[k])
		if wanted[b.classes[k]] && !yield(&b.Collection) {
			return false
		}
	}
	return true
}

// add makes an entry whose sizes are still unknown.
func (l *collectionColumns) add(c *Class, id int32) {
	if n := l.Len(); n > 0 && n%model.PackedBlock == 0 {
		l.totals.Append(l.totalsOf(n-model.PackedBlock, n, true))
	}
	l.class.Append(int64(c.index))
	l.id.Append(int64(id))
	l.worksBefore.Append(int64(l.workEnds.Len()))
	l.detail.Append(-1)
	for _, column := range [...]*model.Packed{&l.before, &l.after, &l.capacity, &l.allocated} {
		column.Append(packSize(Unknown()))
	}
}
