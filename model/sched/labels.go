package sched

import (
	"cmp"
	"slices"
	"sort"

	"fermata/model"
)

// Label is a name that a thread is given at some time. A thread can be labelled more than once.
type Label struct {
	Thread model.ThreadID
	Time   model.Time
	Text   string
}

// Labels is sorted by thread, and then by time.
type Labels []Label

// SortLabels sorts labels in place.
func SortLabels(labels []Label) Labels {
	slices.SortFunc(labels, func(a, b Label) int {
		if a.Thread != b.Thread {
			return cmp.Compare(a.Thread, b.Thread)
		}
		return cmp.Compare(a.Time, b.Time)
	})
	return labels
}

// Of returns a thread's labels.
func (l Labels) Of(thread model.ThreadID) Labels {
	rest := l[sort.Search(len(l), func(i int) bool { return l[i].Thread >= thread }):]
	if len(rest) > 1 && rest[1].Thread > thread { // most have one label, or none
		rest = rest[:1]
	}
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].Thread > thread })]
}

// At returns the label in force at a time, or else the first that the thread is given, or "".
func (l Labels) At(thread model.ThreadID, at model.Time) string {
	own := l.Of(thread)
	if len(own) == 0 {
		return ""
	}
	next := sort.Search(len(own), func(i int) bool { return own[i].Time > at })
	return own[max(next-1, 0)].Text
}

// Family is a label without its numbers, so that "worker-1" and "worker-2" can be told to be alike.
func Family(label string) string { return string(appendFamily(make([]byte, 0, 64), label)) }

func appendFamily(family []byte, label string) []byte {
	inNumber := false
	for _, c := range []byte(label) {
		isDigit := '0' <= c && c <= '9'
		if !isDigit {
			family = append(family, c)
		} else if !inNumber {
			family = append(family, 'N')
		}
		inNumber = isDigit
	}
	return family
}
