package sched

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"
	"sync"

	"fermata/model"
)

// grouping is a way to tell which threads are alike.
type grouping int

const (
	byLabel grouping = iota
	byFamily
	groupings
)

// groupCounts says how many groups each grouping has.
type groupCounts [groupings]int32

func (v *view) groupName(l *life, by grouping) string {
	label := cmp.Or(v.lastLabel(l), noLabel)
	if by == byFamily {
		return Family(label)
	}
	return label
}

// numberGroups fills in the groups of every life, so that no selection has to look at a label.
func (v *view) numberGroups(ctx context.Context) (groupCounts, error) {
	x, err := v.index.Get(ctx)
	if err != nil {
		return groupCounts{}, err
	}
	lives := x.checkpoints[len(x.checkpoints)-1].born
	labels := newNumbering(lives, func(first int32) string { return v.groupName(x.life(first), byLabel) })
	families := newNumbering(lives, func(first int32) string { return v.groupName(x.life(first), byFamily) })
	for i := range lives {
		l := x.life(i)
		label := v.groupName(l, byLabel)
		first := labels.first(label, i)
		if first != i {
			l.groups = x.life(first).groups
			continue
		}
		l.groups[byLabel] = labels.count - 1
		first = families.first(Family(label), i)
		l.groups[byFamily] = families.count - 1
		if first != i {
			l.groups[byFamily] = x.life(first).groups[byFamily]
		}
	}
	return groupCounts{labels.count, families.count}, nil
}

// numbering finds the first life that has each name. It holds no names, so a million take 12 MB.
type numbering struct {
	slots  []numberingSlot
	seed   maphash.Seed
	nameOf func(first int32) string
	count  int32

	recent      string
	recentFirst int32
}

type numberingSlot struct {
	hash  uint32
	first int32 // plus one
}

func newNumbering(most int32, nameOf func(int32) string) *numbering {
	return &numbering{slots: make([]numberingSlot, most+most/2+1), seed: maphash.MakeSeed(), nameOf: nameOf}
}

// first returns the first life that was given with a name, which is this one if the name is new.
func (n *numbering) first(name string, life int32) int32 {
	if n.count > 0 && name == n.recent {
		return n.recentFirst
	}
	hash := uint32(maphash.String(n.seed, name))
	at := int(hash % uint32(len(n.slots)))
	for n.slots[at].first != 0 && (n.slots[at].hash != hash || n.nameOf(n.slots[at].first-1) != name) {
		at = (at + 1) % len(n.slots)
	}
	if n.slots[at].first == 0 {
		n.slots[at] = numberingSlot{hash, life + 1}
		n.count++
	}
	n.recent = name
	n.recentFirst = n.slots[at].first - 1
	return n.recentFirst
}

// groups is a tally's threads by label. It keeps the sums of large groups only, so that a million labels cost little.
type groups struct {
	*tally
	grouped []*life // group by group
	rows    []groupRow
	large   sync.Map // of a *groupSum, by row
}

type groupRow struct {
	weight   model.Time
	from, to int32 // in grouped
}

type groupSum struct {
	model.Range
	census
	totals totals
}

func (g *groups) members(row int) []*life { return g.grouped[g.rows[row].from:g.rows[row].to] }

func (g *groups) sum(row int) *groupSum {
	const largeGroup = 16
	if kept, known := g.large.Load(row); known {
		return kept.(*groupSum)
	}
	members := g.members(row)
	sum := &groupSum{members[0].Range, g.census(members), g.tally.sum(members)}
	for _, l := range members {
		sum.From = min(sum.From, l.From)
		sum.To = max(sum.To, l.To)
	}
	if len(members) >= largeGroup {
		g.large.Store(row, sum)
	}
	return sum
}

// group ranks the groups as the tally does its threads. The lives must have been given their groups.
func (t *tally) group(by grouping, counts groupCounts) *groups {
	g := &groups{tally: t, grouped: make([]*life, len(t.lives))}
	g.rows = make([]groupRow, 0, min(int(counts[by]), len(t.lives)))
	rowOfGroup := make([]int32, counts[by]) // plus one
	rowOfLife := make([]int32, len(t.lives))
	for i, l := range t.lives {
		row := &rowOfGroup[l.groups[by]]
		if *row == 0 {
			g.rows = append(g.rows, groupRow{})
			*row = int32(len(g.rows))
		}
		rowOfLife[i] = *row - 1
	}
	for i, row := range rowOfLife {
		g.rows[row].to++
		g.rows[row].weight += t.weights[i]
	}
	var from int32
	for i, row := range g.rows {
		g.rows[i] = groupRow{weight: row.weight, from: from, to: from}
		from += row.to
	}
	for i, row := range rowOfLife {
		g.grouped[g.rows[row].to] = t.lives[i]
		g.rows[row].to++
	}
	slices.SortFunc(g.rows, func(a, b groupRow) int { return cmp.Or(cmp.Compare(b.weight, a.weight), int(a.from-b.from)) })
	return g
}
