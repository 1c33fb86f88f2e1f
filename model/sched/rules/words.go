package rules

import (
	"cmp"
	"maps"
	"slices"

	"fermata/model"
	"fermata/model/sched"
)

func times(count int) string {
	switch count {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return model.Counted(count, "time")
}

// place names the program's own function in a stack, with a space in front: " in Cache.refresh". It is empty if there
// is no stack.
func (s scope) place(stack model.StackID) string {
	if stack == 0 {
		return ""
	}
	return " in " + s.Threads.Stacks.Caller(stack).FullName()
}

// group is the threads that are most to blame among some.
type group struct {
	culprit string // their family of labels, or else who started them
	phrase  string // ends "threads ...": "labelled “conn-N”"
	members []*thread
}

// largestGroup sorts threads by their family of labels, and those without one by their parent's.
func (s scope) largestGroup(threads []*thread) group {
	groups := map[string]group{}
	for _, t := range threads {
		named := s.groupOf(t)
		named.members = append(groups[named.phrase].members, t)
		groups[named.phrase] = named
	}
	return slices.MaxFunc(slices.Collect(maps.Values(groups)), func(a, b group) int {
		return cmp.Or(len(a.members)-len(b.members), cmp.Compare(a.phrase, b.phrase))
	})
}

func (s scope) family(t *thread) string { return sched.Family(s.Threads.Label(t.id, model.Forever)) }

// areAlike reports whether two threads have labels of one family.
func (s scope) areAlike(a, b *thread) bool { return s.family(a) != "" && s.family(a) == s.family(b) }

func (s scope) groupOf(t *thread) group {
	if family := s.family(t); family != "" {
		return group{culprit: family, phrase: "labelled " + model.Quoted(family)}
	}
	if t.parent == nil {
		return group{phrase: "without a label"}
	}
	parent := s.Threads.Numbered(t.parent.id)
	phrase := parent
	if family := s.family(t.parent); family != "" {
		parent, phrase = family, model.Quoted(family)
	} else if t.parent.finished {
		return group{phrase: "without a label"}
	}
	return group{culprit: s.Threads.Noun + "s started by " + parent, phrase: "started by " + phrase}
}
