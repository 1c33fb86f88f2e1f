package threadlog

import (
	"cmp"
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

// Labels is a LabelLog that can be searched.
type Labels struct {
	log   *LabelLog
	order []int32 // by thread, and then by time
}

// Sort takes a log that will not change, such as a copy.
func (l *LabelLog) Sort() Labels {
	order := make([]int32, l.threads.Len())
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int {
		if by := cmp.Compare(l.threads.At(int(a)), l.threads.At(int(b))); by != 0 {
			return by
		}
		return cmp.Or(cmp.Compare(l.times.At(int(a)), l.times.At(int(b))), int(a-b))
	})
	return Labels{l, order}
}

// after returns the first place in the order that comes after a thread's labels up to a time.
func (l Labels) after(thread model.ThreadID, at model.Time) int {
	return sort.Search(len(l.order), func(place int) bool {
		other := model.ThreadID(l.log.threads.At(int(l.order[place])))
		return other > thread || other == thread && model.Time(l.log.times.At(int(l.order[place]))) > at
	})
}

func (l Labels) holds(place int, thread model.ThreadID) bool {
	return place >= 0 && place < len(l.order) && model.ThreadID(l.log.threads.At(int(l.order[place]))) == thread
}

// Of returns a thread's labels.
func (l Labels) Of(thread model.ThreadID) (own []Label) {
	for place := l.after(thread, -model.Forever); l.holds(place, thread); place++ {
		i := int(l.order[place])
		own = append(own, Label{model.Time(l.log.times.At(i)), l.log.text(i)})
	}
	return own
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
