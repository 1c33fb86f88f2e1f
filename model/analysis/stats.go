package analysis

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"fermata/model"
)

// Stats describes the lengths of some intervals. With a Count of zero, Longest is -1 and all else is zero.
type Stats struct {
	Count, Full int
	Total       model.Time
	Mean        model.Time
	Deviation   model.Time // of the sample, dividing by Count-1
	Min, Max    model.Time
	Longest     int // the index of the first member of length Max

	// Percentiles are exact and by nearest rank: each is the length of a real member.
	P50, P75, P90, P95, P99, P999 model.Time
}

// Measure describes the members of a list, which may be nil, that start in r.
func Measure(list *model.Intervals, r model.Range) Stats {
	i, j := list.Starting(r)
	stats := Stats{Longest: -1}
	if i >= j {
		return stats
	}
	stats.Longest = list.Longest(i, j)
	var stretches [][]model.Time
	for i < j {
		_, lengths, kinds := list.Stretch(i, j)
		for _, kind := range kinds {
			if list.Kinds[kind].Full {
				stats.Full++
			}
		}
		stretches = append(stretches, lengths)
		i += len(lengths)
	}
	stats.describe(stretches...)
	return stats
}

// describe fills in all that depends on lengths alone.
func (s *Stats) describe(stretches ...[]model.Time) {
	// Nested spans can add up to more than a Time holds. The total then stops at Forever, and the mean is still right.
	var n int
	var total model.Time
	var sum float64
	least, most := stretches[0][0], stretches[0][0]
	for _, lengths := range stretches {
		n += len(lengths)
		for _, length := range lengths {
			total = min(total+length, model.Forever)
			sum += float64(length)
			least = min(least, length)
			most = max(most, length)
		}
	}
	mean, squares := sum/float64(n), 0.0
	for _, lengths := range stretches {
		for _, length := range lengths {
			squares += (float64(length) - mean) * (float64(length) - mean)
		}
	}
	s.Count = n
	s.Total = total
	s.Min = least
	s.Max = most
	s.Mean = model.Time(math.Round(mean))
	s.Deviation = model.Time(math.Round(math.Sqrt(squares / float64(max(n-1, 1)))))
	p := s.percentiles(stretches, 500, 750, 900, 950, 990, 999)
	s.P50, s.P75, s.P90 = p[0], p[1], p[2]
	s.P95, s.P99, s.P999 = p[3], p[4], p[5]
}

// NearestRank returns the index of a percentile, given in tenths of a percent, among so many sorted values.
func NearestRank(count, perMille int) int { return max((count*perMille+999)/1000-1, 0) }

// percentiles counts the lengths in buckets on a logarithmic scale, and copies only the buckets that hold an answer.
func (s *Stats) percentiles(stretches [][]model.Time, perMille ...int) (found []model.Time) {
	const bucketBits = 12
	lowest := math.Float32bits(float32(s.Min))
	span := math.Float32bits(float32(s.Max)) - lowest
	shift := uint(max(bits.Len32(span)-min(bits.Len(uint(s.Count/16)), bucketBits), 0)) % 32
	bucketOf := func(length model.Time) uint32 { return (math.Float32bits(float32(length)) - lowest) >> shift }
	counts := make([]int, span>>shift+1)
	for _, lengths := range stretches {
		for _, length := range lengths {
			counts[bucketOf(length)]++
		}
	}
	var ranks []int // among the copies
	wanted := make([]bool, len(counts))
	var passed, copied int
	for bucket, count := range counts {
		for ; len(perMille) > 0 && NearestRank(s.Count, perMille[0]) < passed+count; perMille = perMille[1:] {
			wanted[bucket] = true
			ranks = append(ranks, NearestRank(s.Count, perMille[0])-passed+copied)
		}
		passed += count
		if wanted[bucket] {
			copied += count
		}
	}
	copies := make([]model.Time, 0, copied)
	for _, lengths := range stretches {
		for _, length := range lengths {
			if wanted[bucketOf(length)] {
				copies = append(copies, length)
			}
		}
	}
	settled := 0
	for _, rank := range ranks {
		quickselect(copies[settled:], rank-settled)
		found = append(found, copies[rank])
		settled = rank
	}
	return found
}

// quickselect puts at index k the value that sorting would put there, with nothing less after it, in linear time.
func quickselect(values []model.Time, k int) {
	for len(values) > 16 {
		pivot := values[rand.IntN(len(values))]
		below := partition(values, pivot)
		if k < below {
			values = values[:below]
			continue
		}
		if below < len(values)/8 { // perhaps because many are equal, which would stop all progress
			below += partition(values[below:], pivot+1)
			if k < below {
				return
			}
		}
		values, k = values[below:], k-below
	}
	slices.Sort(values)
}

// partition moves the values below the pivot to the front and counts them. It has no branch to mispredict.
func partition(values []model.Time, pivot model.Time) int {
	below := 0
	for i, value := range values {
		values[i], values[below] = values[below], value
		below += int(uint64(value-pivot) >> 63)
	}
	return below
}
