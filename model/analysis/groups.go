package analysis

import (
	"hash/maphash"
	"slices"
	"sync/atomic"

	"fermata/model"
	"fermata/model/ordering"
	"fermata/model/table"
)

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
	var numbers ordering.Numbering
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
	groupOf []int32      // by kind
	runs    []*SortedRun // group by group
	ends    []int32      // of each group's runs
	totals  []model.Time
	at      func(row int) int
	recent  [64]atomic.Pointer[describedGroup] // a screenful of rows is read a cell at a time
}

type describedGroup struct {
	group int
	Stats
}

// MeasureGroups describes the members that start in r.
func MeasureGroups(list *model.Intervals, r model.Range, key func(model.Kind) model.Kind) *Groups {
	g := &Groups{list: list, key: key}
	runs := slices.Collect(Sorted(list, r))
	if len(runs) == 0 {
		return g
	}
	firsts, groupOf := classify(list, key)
	g.groupOf = groupOf
	g.deal(runs, len(firsts))
	g.at = table.Rank(g.Len, g.next)
	return g
}

// deal puts the runs in order of their groups by a counting sort.
func (g *Groups) deal(runs []*SortedRun, groups int) {
	g.runs = make([]*SortedRun, len(runs))
	g.ends = make([]int32, groups)
	g.totals = make([]model.Time, groups)
	for _, run := range runs {
		g.ends[g.groupOf[run.Kind]]++
	}
	var start int32
	for group, count := range g.ends {
		g.Len += min(int(count), 1)
		g.ends[group] = start
		start += count
	}
	for _, run := range runs {
		group := g.groupOf[run.Kind]
		g.runs[g.ends[group]] = run
		g.ends[group]++
		g.totals[group] = min(g.totals[group]+run.Total, model.Forever)
	}
}

func (g *Groups) runsOf(group int) []*SortedRun {
	if group == 0 {
		return g.runs[:g.ends[0]]
	}
	return g.runs[g.ends[group-1]:g.ends[group]]
}

func (g *Groups) next(from int, floor model.Time) (table.Ranked, bool) {
	for group := from; group < len(g.ends); group++ {
		if g.totals[group] >= floor && len(g.runsOf(group)) > 0 {
			return table.Ranked{Time: g.totals[group], Index: group}, true
		}
	}
	return table.Ranked{}, false
}

// Name is what the members of a row have in common.
func (g *Groups) Name(row int) string { return g.key(g.list.Kinds[g.runsOf(g.at(row))[0].Kind]).Name }

// Count is the number of members in a row.
func (g *Groups) Count(row int) (count int) {
	for _, run := range g.runsOf(g.at(row)) {
		count += run.Len()
	}
	return count
}

// Total is the sum of their lengths.
func (g *Groups) Total(row int) model.Time { return g.totals[g.at(row)] }

// Stats has all the figures of a row. It must not be changed.
func (g *Groups) Stats(row int) *Stats {
	group, slot := g.at(row), &g.recent[row%len(g.recent)]
	described := slot.Load()
	if described == nil || described.group != group {
		described = &describedGroup{group, MeasureRuns(g.list, g.runsOf(group))}
		slot.Store(described)
	}
	return &described.Stats
}
