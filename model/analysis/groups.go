package analysis

import (
	"hash/maphash"
	"sync"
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
	groupOf []int32 // by kind
	chunks  []*sortedChunk
	runs    []uint32 // group by group: a place in chunks, above the number of a run there
	ends    []int32  // of each group's runs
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
	if i, j := list.Starting(r); i >= j {
		return g
	}
	var sorting sync.WaitGroup
	sorting.Go(func() { g.chunks = sortedChunks(list, r) })
	firsts, groupOf := classify(list, key)
	sorting.Wait()
	g.groupOf = groupOf
	g.deal(len(firsts))
	g.at = table.Rank(g.Len, g.next)
	return g
}

// deal puts the runs in order of their groups by a counting sort.
func (g *Groups) deal(groups int) {
	g.ends = make([]int32, groups)
	g.totals = make([]model.Time, groups)
	for _, chunk := range g.chunks {
		for _, head := range chunk.heads {
			g.ends[g.groupOf[head.kind]]++
		}
	}
	var start int32
	for group, count := range g.ends {
		g.Len += min(int(count), 1)
		g.ends[group] = start
		start += count
	}
	g.runs = make([]uint32, start)
	for place, chunk := range g.chunks {
		for number, head := range chunk.heads {
			group := g.groupOf[head.kind]
			g.runs[g.ends[group]] = uint32(place<<placeBits | number)
			g.ends[group]++
			g.totals[group] = min(g.totals[group]+chunk.run(number).Total(), model.Forever)
		}
	}
}

func (g *Groups) run(key uint32) SortedRun { return g.chunks[key>>placeBits].run(int(uint16(key))) }

func (g *Groups) runsOf(group int) []uint32 {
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
func (g *Groups) Name(row int) string {
	first := g.run(g.runsOf(g.at(row))[0])
	return g.key(g.list.Kinds[first.Kind]).Name
}

// Count is the number of members in a row.
func (g *Groups) Count(row int) (count int) {
	for _, key := range g.runsOf(g.at(row)) {
		count += g.run(key).Len()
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
		var runs []SortedRun
		for _, key := range g.runsOf(group) {
			runs = append(runs, g.run(key))
		}
		described = &describedGroup{group, MeasureRuns(g.list, runs)}
		slot.Store(described)
	}
	return &described.Stats
}
