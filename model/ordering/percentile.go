package ordering

import (
	"cmp"
	"slices"
)

// NearestRank returns the index of a percentile, given in tenths of a percent, among so many sorted values.
// Every percentile in Fermata is found so, and is therefore one of the values.
func NearestRank(count, perMille int) int { return max((count*perMille+999)/1000-1, 0) }

// Median sorts the values and returns their median, or zero if there are none.
func Median[T cmp.Ordered](values []T) (median T) {
	if len(values) == 0 {
		return median
	}
	slices.Sort(values)
	return values[NearestRank(len(values), 500)]
}
