package sched

import (
	"cmp"
	"hash/maphash"
	"sync"

	"fermata/model"
	"fermata/model/ordering"
)

const noLabel = "(no label)"

// The ways to tell which threads are alike.
const (
	byLabel = iota
	byFamily
)

// grouping numbers the distinct labels or families, so that no selection has to look at a label.
type grouping struct {
	groupOf []int32 // by life
	count   int
}

func (x *index) groupName(life int32, by int) string {
	label := cmp.Or(x.Label(x.life(life).id, model.Forever), noLabel)
	if by == byFamily {
		return Family(label)
	}
	return label
}

// groupByLabel keeps no labels, since there may be a million.
func (x *index) groupByLabel() grouping {
	groupOf := make([]int32, x.born)
	seed := maphash.MakeSeed()
	// The hashes come first, so that the loop below is short and its waits for memory overlap.
	for life := range x.born {
		groupOf[life] = int32(maphash.String(seed, x.groupName(life, byLabel)))
	}
	var numbers ordering.Numbering
	numbers.Reserve(int(x.born))
	firsts := make([]int32, 0, x.born) // the first life of each label
	for life, hash := range groupOf {
		number, isNew := numbers.Number(uint64(hash), func(number int32) bool {
			return x.groupName(firsts[number], byLabel) == x.groupName(int32(life), byLabel)
		})
		if isNew {
			firsts = append(firsts, int32(life))
		}
		groupOf[life] = number
	}
	return grouping{groupOf, len(firsts)}
}

func (x *index) groupByFamily() grouping {
	groupOf := make([]int32, x.born)
	numbers := map[string]int32{}
	var family []byte
	for life := range x.born {
		family = appendFamily(family[:0], x.groupName(life, byLabel))
		number, known := numbers[string(family)]
		if !known {
			number = int32(len(numbers))
			numbers[string(family)] = number
		}
		groupOf[life] = number
	}
	return grouping{groupOf, len(numbers)}
}

// groups is a selection's threads by label. It keeps the sums of large groups only, so that a million cost little.
type groups struct {
	*selection
	rows    int
	groupAt func(row int) int
	last    []int32  // by group: the place in alive of its last member, plus one
	earlier []int32  // by place in alive: likewise, of the member before it
	large   sync.Map // of a *groupSum, by row
}

type groupSum struct {
	model.Range
	threads, created, finished int
	totals                     []model.Time
}

// group ranks the groups as the selection does its threads.
func (s *selection) group(by grouping) *groups {
	g := &groups{selection: s, last: make([]int32, by.count), earlier: make([]int32, len(s.alive))}
	for place, life := range s.alive {
		last := &g.last[by.groupOf[life]]
		if *last == 0 {
			g.rows++
		}
		g.earlier[place] = *last
		*last = int32(place + 1)
	}
	g.groupAt = rank(g.rows, by.count, func(group int) (weight model.Time) {
		if g.last[group] == 0 {
			return -1
		}
		for next := g.last[group]; next != 0; next = g.earlier[next-1] {
			weight = min(weight+s.weight(s.alive[next-1]), model.Forever)
		}
		return weight
	})
	return g
}

// member returns one of the lives in a row.
func (g *groups) member(row int) int32 { return g.alive[g.last[g.groupAt(row)]-1] }

// sum adds up some columns of the totals, which must be the same in every call.
func (g *groups) sum(row int, columns []int) *groupSum {
	const largeGroup = 16
	if kept, known := g.large.Load(row); known {
		return kept.(*groupSum)
	}
	sum := &groupSum{Range: g.life(g.member(row)).Range, totals: make([]model.Time, len(columns))}
	for next := g.last[g.groupAt(row)]; next != 0; next = g.earlier[next-1] {
		number := g.alive[next-1]
		l := g.life(number)
		sum.From = min(sum.From, l.From)
		sum.To = max(sum.To, l.To)
		sum.threads++
		if l.created && g.within.Contains(l.From) {
			sum.created++
		}
		if l.finished && l.To < g.within.To {
			sum.finished++
		}
		for i, column := range columns {
			sum.totals[i] = min(sum.totals[i]+g.total(number, column), model.Forever)
		}
	}
	if sum.threads >= largeGroup {
		g.large.Store(row, sum)
	}
	return sum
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
