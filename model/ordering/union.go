package ordering

import (
	"cmp"
	"slices"

	"fermata/model"
)

// Union sorts ranges, and makes one of those that overlap.
func Union(ranges []model.Range) (apart []model.Range) {
	slices.SortFunc(ranges, func(a, b model.Range) int { return cmp.Compare(a.From, b.From) })
	for _, r := range ranges {
		last := len(apart) - 1
		if last >= 0 && r.From <= apart[last].To {
			apart[last].To = max(apart[last].To, r.To)
		} else {
			apart = append(apart, r)
		}
	}
	return apart
}
