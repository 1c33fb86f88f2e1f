package jvm

import (
	"iter"
	"math"
	"slices"
	"sort"

	"fermata/model"
)

// collection is a pause, or concurrent work after which the heap's size is known.
type collection struct {
	index        int
	from, length model.Time // of concurrent work, its end and 0
	class        *class
	detail       *detail // nil if the log has only one line about it
	heap         sizes
	allocated    float32 // since the collection before, or unknown
	freed        float32 // negative if a pause left more than it found
}

func (c *collection) span() model.Range { return model.Range{From: c.from, To: c.from + c.length} }

// leavesLiveData reports whether the heap after it is "after GC". Remark and Cleanup leave eden as it is.
func (c *collection) leavesLiveData() bool {
	switch c.class.category {
	case categoryOther, categoryCleanup:
		return false
	case categoryConcurrent:
		return c.class.collector == zgc || c.heap.after < c.heap.before && !c.class.interim
	}
	return true
}

// promoted is how much a young pause added to the old generation, or unknown.
func (c *collection) promoted() float32 {
	if c.detail == nil || c.class.category != categoryYoung || c.class.Failure != "" {
		return unknown()
	}
	old := c.detail.spaces[spaceOld]
	return max(old.after-old.before, 0)
}

// hidesPromotion reports whether it may have promoted an amount that cannot be told from what it freed.
func (c *collection) hidesPromotion() bool {
	return c.class.category == categoryMixed || c.class.Full || c.class.evacuates() && c.class.Failure != ""
}

// mention is where and how the log tells of a collection.
type mention struct {
	text   stretch
	id     int32
	logged model.Time // its start on its run's clock, as the log gives it
}

// stretch is some bytes of the input.
type stretch struct{ offset, end int64 }

// ledger holds the collections in about 14 bytes each, since a plain log spends only 70 on one. A pause's place on
// the axis is not in it, but in the list of pauses.
type ledger struct {
	class, before, after, capacity, allocated model.Packed
	detail                                    model.Packed // an index into the details, or -1
	offset, size, id                          model.Packed
	lag                                       model.Packed // from the logged start to that on the axis
	worksBefore                               model.Packed // how many collections before it are not pauses

	workStarts, workEnds, workFreed model.Packed // of those
}

func (l *ledger) len() int { return l.class.Len() }

// open adds an entry, for fill to complete.
func (l *ledger) open(c *class) {
	l.class.Append(int64(c.index))
	l.worksBefore.Append(int64(l.workEnds.Len()))
	l.detail.Append(-1)
	for _, column := range [...]*model.Packed{&l.before, &l.after, &l.capacity, &l.allocated, &l.offset, &l.size, &l.id, &l.lag} {
		column.Append(0)
	}
}

func (l *ledger) fill(from model.Time, heap sizes, allocated float32, m mention) {
	l.before.SetLast(packSize(heap.before))
	l.after.SetLast(packSize(heap.after))
	l.capacity.SetLast(packSize(heap.capacity))
	l.allocated.SetLast(packSize(allocated))
	l.offset.SetLast(m.text.offset)
	l.size.SetLast(m.text.end - m.text.offset)
	l.id.SetLast(int64(m.id))
	l.lag.SetLast(int64(from - m.logged))
}

func packSize(size float32) int64   { return int64(math.Float32bits(size)) }
func unpackSize(bits int64) float32 { return math.Float32frombits(uint32(bits)) }

func (s *store) classAt(i int) *class { return s.classes[s.collections.class.At(i)] }

// spanAt is where collection i lies in the heap chart, which for concurrent work is all of it.
func (s *store) spanAt(i int) model.Range {
	l := &s.collections
	works := int(l.worksBefore.At(i))
	if works < l.workEnds.Len() && s.classAt(i).category == categoryConcurrent {
		return model.Range{From: model.Time(l.workStarts.At(works)), To: model.Time(l.workEnds.At(works))}
	}
	return s.pauses.At(i - works).Range
}

func (s *store) detailAt(index int64) *detail {
	if index < 0 {
		return nil
	}
	return &s.details.Stretch(int(index), int(index)+1)[0]
}

func (s *store) collection(i int) collection {
	l, span, class := &s.collections, s.spanAt(i), s.classAt(i)
	heap := sizes{unpackSize(l.before.At(i)), unpackSize(l.after.At(i)), unpackSize(l.capacity.At(i))}
	freed := heap.before - heap.after
	if class.category == categoryConcurrent {
		span.From, freed = span.To, unpackSize(l.workFreed.At(int(l.worksBefore.At(i))))
	}
	return collection{
		index: i, from: span.From, length: span.Length(), class: class, detail: s.detailAt(l.detail.At(i)), allocated: unpackSize(l.allocated.At(i)),
		heap: heap, freed: freed,
	}
}

func (s *store) textAt(i int) stretch {
	offset := s.collections.offset.At(i)
	return stretch{offset, offset + s.collections.size.At(i)}
}

func (s *store) idAt(i int) int32 { return int32(s.collections.id.At(i)) }

// loggedAt is the start of collection i on its run's clock.
func (s *store) loggedAt(i int) model.Time {
	return s.spanAt(i).From - model.Time(s.collections.lag.At(i))
}

// search returns the index of the first collection at or after t.
func (s *store) search(t model.Time) int {
	pauses, _ := s.pauses.Starting(model.Range{From: t, To: t})
	works := &s.collections.workEnds
	return pauses + sort.Search(works.Len(), func(i int) bool { return model.Time(works.At(i)) >= t })
}

// indexOf returns the index of a pause among the collections, or -1.
func (s *store) indexOf(pause model.Interval) int {
	for i, j := s.search(pause.From), s.search(pause.From+1); i < j; i++ {
		if c := s.collection(i); c.class.category != categoryConcurrent && c.class.id == pause.Kind && c.length == pause.Length() {
			return i
		}
	}
	return -1
}

// in yields the collections that belong to r. Each is good only until the next.
func (s *store) in(r model.Range) iter.Seq[*collection] {
	return s.where(r, func(*class) bool { return true })
}

// choose applies a test to each class, and returns the indexes of the collections of r, or none if no class passes.
func (s *store) choose(r model.Range, test func(*class) bool) (wanted []bool, i, end int) {
	wanted = make([]bool, len(s.classes))
	for i, class := range s.classes {
		wanted[i] = test(class)
	}
	if !slices.Contains(wanted, true) {
		return nil, 0, 0
	}
	return wanted, s.search(r.From), s.search(r.To)
}

// count returns how many collections of r are of the classes that pass a test.
func (s *store) count(r model.Range, test func(*class) bool) (count int) {
	wanted, i, end := s.choose(r, test)
	var classes [model.PackedBlock]int64
	for i < end {
		s.collections.class.Unpack(i, &classes)
		next := blockEnd(i, end)
		count, i = count+hits(classes[i%model.PackedBlock:][:next-i], wanted), next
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

// where is in for the classes that pass a test. It is quick to pass over the others.
func (s *store) where(r model.Range, test func(*class) bool) iter.Seq[*collection] {
	return func(yield func(*collection) bool) {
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

// batch unpacks the ledger a block at a time.
type batch struct {
	collection
	classes, details, before, after, capacity, amounts [model.PackedBlock]int64
}

// visit yields the wanted collections from i up to end, which lie in one block.
func (b *batch) visit(s *store, i, end int, wanted []bool, yield func(*collection) bool) bool {
	l, first := &s.collections, i%model.PackedBlock
	l.class.Unpack(i, &b.classes)
	classes := b.classes[first:][:end-i]
	if hits(classes, wanted) < model.PackedBlock/8 { // too few to be worth unpacking
		for k, class := range classes {
			if wanted[class] {
				if b.collection = s.collection(i + k); !yield(&b.collection) {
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
		b.heap = sizes{unpackSize(b.before[k]), unpackSize(b.after[k]), unpackSize(b.capacity[k])}
		b.freed = b.heap.before - b.heap.after
		if b.class = s.classes[b.classes[k]]; b.class.category == categoryConcurrent {
			b.freed = unpackSize(l.workFreed.At(work))
			b.from, b.length, work = model.Time(l.workEnds.At(work)), 0, work+1
		} else {
			b.from, b.length, pause = s.pauses.StartAt(pause), s.pauses.LengthAt(pause), pause+1
		}
		b.index, b.detail, b.allocated = i+k-first, s.detailAt(b.details[k]), unpackSize(b.amounts[k])
		if wanted[b.classes[k]] && !yield(&b.collection) {
			return false
		}
	}
	return true
}
