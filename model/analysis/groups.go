package analysis

import (
	"hash/maphash"
	"sync/atomic"

	"fermata/model"
	"fermata/model/table"
)

// smallGroup is the most members that a group may have for its statistics to wait until its row is read.
const smallGroup = 64

// ByName groups intervals by their name alone.
func ByName(kind model.Kind) model.Kind { return model.Kind{Name: kind.Name} }

// Classify numbers the groups that key puts a list's kinds in. It returns their keys, and the group of each kind.
func Classify(list *model.Intervals, key func(model.Kind) model.Kind) (keys []model.Kind, groupOf []int32) {
	firsts, groupOf := classify(list, key)
	for _, first := range firsts {
		keys = append(keys, key(list.Kinds[first]))
	}
	return keys, groupOf
}

// classify returns the first kind of each group in place of its key.
func classify(list *model.Intervals, key func(model.Kind) model.Kind) (firsts []model.KindID, groupOf []int32) {
	var numbers model.Numbering
	numbers.Reserve(len(list.Kinds))
	seed := maphash.MakeSeed()
	firsts = make([]model.KindID, 0, len(list.Kinds))
	groupOf = make([]int32, len(list.Kinds))
	// The hashes come first, so that the loop below is short and its waits for memory overlap.
	for id, kind := range list.Kinds {
		groupOf[id] = int32(maphash.String(seed, key(kind).Name))
	}
	for id, hash := range groupOf {
		same := func(group int32) bool { return key(list.Kinds[firsts[group]]) == key(list.Kinds[id]) }
		group, isNew := numbers.Number(uint64(hash), same)
		if isNew {
			firsts = append(firsts, model.KindID(id))
		}
		groupOf[id] = group
	}
	return firsts, groupOf
}

// Groups is the members of a list in groups of equal key. Each has a row, and the largest total comes first.
// A row costs a few bytes until it is read, as there may be as many as there are members.
type Groups struct {
	Len int

	list    *model.Intervals
	key     func(model.Kind) model.Kind
	groupOf []int32 // by kind
	sums    []groupSum
	lengths []model.Time // of the members, group by group
	at      func(row int) int
	large   map[int]*Stats
	recent  atomic.Pointer[describedGroup] // a row is read a cell at a time
}

type groupSum struct {
	total   model.Time
	end     uint32 // in lengths
	longest uint32 // in the list
}

type describedGroup struct {
	group int
	Stats
}

// MeasureGroups describes the members that start in r.
func MeasureGroups(list *model.Intervals, r model.Range, key func(model.Kind) model.Kind) *Groups {
	g := &Groups{list: list, key: key, large: map[int]*Stats{}}
	i, j := list.Starting(r)
	if i >= j {
		return g
	}
	firsts, groupOf := classify(list, key)
	g.groupOf = groupOf
	g.sums = make([]groupSum, len(firsts))
	g.gather(i, j)
	for group := range g.sums {
		count := len(g.lengthsOf(group))
		g.Len += min(count, 1)
		if count > smallGroup {
			g.large[group] = g.describe(group)
		}
	}
	g.at = table.Rank(g.Len, g.next)
	return g
}

// gather deals out the lengths of the members from i up to j by a counting sort.
func (g *Groups) gather(i, j int) {
	for at := i; at < j; {
		_, _, kinds := g.list.Stretch(at, j)
		for _, kind := range kinds {
			g.sums[g.groupOf[kind]].end++
		}
		at += len(kinds)
	}
	var start uint32
	for group, sum := range g.sums {
		g.sums[group].end = start
		start += sum.end
	}
	g.lengths = make([]model.Time, j-i)
	toBeat := make([]model.Time, len(g.sums))
	for at := i; at < j; {
		_, lengths, kinds := g.list.Stretch(at, j)
		for n, length := range lengths {
			group := g.groupOf[kinds[n]]
			sum := &g.sums[group]
			sum.total = min(sum.total+length, model.Forever)
			g.lengths[sum.end] = length
			sum.end++
			if length >= toBeat[group] {
				toBeat[group] = length + 1
				sum.longest = uint32(at + n)
			}
		}
		at += len(lengths)
	}
}

func (g *Groups) lengthsOf(group int) []model.Time {
	if group == 0 {
		return g.lengths[:g.sums[0].end]
	}
	return g.lengths[g.sums[group-1].end:g.sums[group].end]
}

func (g *Groups) next(from int, floor model.Time) (table.Ranked, bool) {
	for group := from; group < len(g.sums); group++ {
		if g.sums[group].total >= floor && len(g.lengthsOf(group)) > 0 {
			return table.Ranked{Time: g.sums[group].total, Index: group}, true
		}
	}
	return table.Ranked{}, false
}

func (g *Groups) describe(group int) *Stats {
	if recent := g.recent.Load(); recent != nil && recent.group == group {
		return &recent.Stats
	}
	described := &describedGroup{group, Stats{Longest: int(g.sums[group].longest)}}
	described.describe(g.lengthsOf(group))
	g.recent.Store(described)
	return &described.Stats
}

// Name is what the members of a row have in common.
func (g *Groups) Name(row int) string { return g.key(*g.list.KindAt(g.Longest(row))).Name }

// Count is the number of members in a row.
func (g *Groups) Count(row int) int { return len(g.lengthsOf(g.at(row))) }

// Total is the sum of their lengths.
func (g *Groups) Total(row int) model.Time { return g.sums[g.at(row)].total }

// Longest is the index of the first of their longest.
func (g *Groups) Longest(row int) int { return int(g.sums[g.at(row)].longest) }

// Stats has all the figures of a row but Full. It must not be changed.
func (g *Groups) Stats(row int) *Stats {
	group := g.at(row)
	if stats := g.large[group]; stats != nil {
		return stats
	}
	return g.describe(group)
}
