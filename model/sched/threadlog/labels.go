package threadlog

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"

	"fermata/model"
)

// Label is a name that a thread is given at some time. A thread can be labelled more than once.
type Label struct {
	Time model.Time
	Text string
}

// LabelLog keeps labels in a few bytes more than their text. The zero value is empty.
type LabelLog struct {
	threads, times model.Packed
	ends           model.Packed         // of each text, in that of its block
	blocks         model.Column[string] // the texts of PackedBlock labels each
	open           strings.Builder
}

// Add takes in a label.
func (l *LabelLog) Add(thread model.ThreadID, at model.Time, text []byte) {
	l.open.Write(text)
	l.threads.Append(int64(thread))
	l.times.Append(int64(at))
	l.ends.Append(int64(l.open.Len()))
	if l.ends.Len()%model.PackedBlock == 0 {
		l.blocks.Append(l.open.String())
		l.open.Reset()
		l.open.Grow(len(l.blocks.Last()))
	}
}

func (l *LabelLog) text(i int) string {
	block, from := l.open.String(), int64(0)
	if i/model.PackedBlock < l.blocks.Len() {
		block = l.blocks.At(i / model.PackedBlock)
	}
	if i%model.PackedBlock > 0 {
		from = l.ends.At(i - 1)
	}
	return block[from:l.ends.At(i)]
}

// guideStep is how many labels lie between two guides.
const guideStep = 8

// Labels is a LabelLog that can be searched.
type Labels struct {
	log    *LabelLog
	order  []int32          // by thread, and then by time
	guides []model.ThreadID // of every few places in the order, since a plain list is much quicker to search
}

// Sort takes a log that will not change, such as a copy.
func (l *LabelLog) Sort() Labels {
	threads := make([]int64, l.threads.Len())
	model.Unpack(&l.threads, 0, threads)
	order := make([]int32, len(threads))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int {
		if threads[a] != threads[b] {
			return cmp.Compare(model.ThreadID(threads[a]), model.ThreadID(threads[b]))
		}
		return cmp.Or(cmp.Compare(l.times.At(int(a)), l.times.At(int(b))), int(a-b))
	})
	guides := make([]model.ThreadID, 0, len(order)/guideStep+1)
	for place := 0; place < len(order); place += guideStep {
		guides = append(guides, model.ThreadID(threads[order[place]]))
	}
	return Labels{l, order, guides}
}

// after returns the first place in the order that comes after a thread's labels up to a time.
func (l Labels) after(thread model.ThreadID, at model.Time) int {
	first, found := slices.BinarySearch(l.guides, thread)
	past := first
	if found {
		past += sort.Search(len(l.guides)-first, func(i int) bool { return l.guides[first+i] > thread })
	}
	from, to := max(first-1, 0)*guideStep, min(past*guideStep, len(l.order))
	return from + sort.Search(to-from, func(i int) bool {
		label := int(l.order[from+i])
		other := model.ThreadID(l.log.threads.At(label))
		return other > thread || other == thread && model.Time(l.log.times.At(label)) > at
	})
}

func (l Labels) holds(place int, thread model.ThreadID) bool {
	return place >= 0 && place < len(l.order) && model.ThreadID(l.log.threads.At(int(l.order[place]))) == thread
}

// Of yields a thread's labels.
func (l Labels) Of(thread model.ThreadID) iter.Seq[Label] {
	return func(yield func(Label) bool) {
		for place := l.after(thread, -model.Forever); l.holds(place, thread); place++ {
			i := int(l.order[place])
			if !yield(Label{model.Time(l.log.times.At(i)), l.log.text(i)}) {
				return
			}
		}
	}
}

// At returns the label in force at a time, or else the first that the thread is given, or "".
func (l Labels) At(thread model.ThreadID, at model.Time) string {
	next := l.after(thread, at)
	for _, place := range [...]int{next - 1, next} {
		if l.holds(place, thread) {
			return l.log.text(int(l.order[place]))
		}
	}
	return ""
}
