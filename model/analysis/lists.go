package analysis

import (
	"fermata/model"
	"fermata/model/ordering"
)

// ofKinds copies the members of the kinds that pass a test.
func ofKinds(list *model.Intervals, test func(model.Kind) bool) *model.Intervals {
	wanted := make([]bool, len(list.Kinds))
	for id, kind := range list.Kinds {
		wanted[id] = test(kind)
	}
	return where(list, func(member model.Interval) bool { return wanted[member.Kind] })
}

// where copies the members that pass a test, with only the kinds that they use.
func where(list *model.Intervals, test func(model.Interval) bool) *model.Intervals {
	kept := &model.Intervals{}
	renumbered := make([]model.KindID, len(list.Kinds)) // plus one
	for i := range list.Len() {
		member := list.At(i)
		if !test(member) {
			continue
		}
		if renumbered[member.Kind] == 0 {
			renumbered[member.Kind] = kept.Intern(list.Kinds[member.Kind]) + 1
		}
		member.Kind = renumbered[member.Kind] - 1
		kept.Append(member)
	}
	return kept
}

// joined puts the members of several lists into one. Of members that start together, the earlier list's come first.
func joined(lists []*model.Intervals) *model.Intervals {
	if len(lists) == 1 {
		return lists[0]
	}
	lengths := make([]int, len(lists))
	for l, list := range lists {
		lengths[l] = list.Len()
	}
	all := &model.Intervals{}
	for l, i := range ordering.InOrder(lengths, func(l, i int) model.Time { return lists[l].StartAt(i) }) {
		member := lists[l].At(i)
		member.Kind = all.Intern(*lists[l].KindAt(i))
		all.Append(member)
	}
	return all
}
