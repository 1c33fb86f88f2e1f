package scenes

import (
	"iter"
	"slices"
	"sort"

	"fermata/model"
)

// Of too many names, a legend is better off without those that are hardly ever seen.
const (
	alwaysNamed     = 16
	leastNamedShare = 0.005 // of the time of all
)

// firstNames returns a kind for each name, unless there are too many to colour.
func firstNames(lists []*model.Intervals) (first []model.Kind, tooMany bool) {
	seen := map[string]bool{}
	for _, list := range lists {
		for _, kind := range list.Kinds {
			if !seen[kind.Name] {
				seen[kind.Name] = true
				first = append(first, kind)
			}
			if len(first) > NamedKinds {
				return nil, true
			}
		}
	}
	return first, false
}

// longestKinds returns the kinds whose members take most time. Of equals, it takes the first.
func longestKinds(lists []*model.Intervals) (longest []model.Kind) {
	var totals []model.Time // of longest, falling
	all := 0.0
	for kind, total := range byKind(lists, addLengths) {
		all += float64(total)
		if len(totals) == NamedKinds && total <= totals[NamedKinds-1] {
			continue
		}
		place := sort.Search(len(totals), func(i int) bool { return totals[i] < total })
		kept := min(len(totals)+1, NamedKinds)
		totals = slices.Insert(totals, place, total)[:kept]
		longest = slices.Insert(longest, place, kind)[:kept]
	}
	minor := sort.Search(len(totals), func(i int) bool { return i >= alwaysNamed && float64(totals[i]) < leastNamedShare*all })
	return longest[:minor]
}

// byKind yields the kinds for which a function adds up more than nothing, with their totals.
// Neighbouring lists that share their kinds count together.
func byKind(lists []*model.Intervals, add func([]model.Time, *model.Intervals)) iter.Seq2[model.Kind, model.Time] {
	return func(yield func(model.Kind, model.Time) bool) {
		for rest := lists; len(rest) > 0; {
			kinds := rest[0].Kinds
			totals := make([]model.Time, len(kinds))
			for ; len(rest) > 0 && sameKinds(rest[0].Kinds, kinds); rest = rest[1:] {
				add(totals, rest[0])
			}
			for id, total := range totals {
				if total > 0 && !yield(kinds[id], total) {
					return
				}
			}
		}
	}
}

func addUses(totals []model.Time, list *model.Intervals) {
	used := list.UsedKinds()
	for _, kind := range used.Between(0, used.Len()) {
		totals[kind]++
	}
}

// addLengths counts a nanosecond more for each member, since it may have no length.
func addLengths(totals []model.Time, list *model.Intervals) {
	for i := 0; i < list.Len(); {
		_, lengths, kinds := list.Stretch(i, list.Len())
		for k, kind := range kinds {
			totals[kind] = min(totals[kind]+lengths[k]+1, model.Forever)
		}
		i += len(kinds)
	}
}

func sameKinds(a, b []model.Kind) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }
