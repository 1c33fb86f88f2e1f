package timeline

import (
	"fermata/model"
	"fermata/timeline/paint"
)

// members is a list of intervals, or the subset of one that its legend leaves. Indexes are those of the whole list.
type members interface {
	Columns(edges []model.Time, longest []int)
	Longest(i, j int) int
	LengthAt(i int) model.Time // negative if it is hidden
	Sum(i, j int) model.Time
}

// subsetBlock divides the size of a list's groups, so that a block is one stretch.
const subsetBlock = 64

// subset indexes the members of a list that show, and copies none. Each block of the list has the greatest and the
// total length of those, so a query scans no more than the blocks at its two ends.
type subset struct {
	list    *model.Intervals
	mask    []model.Time           // by kind: -1 hides it, and 0 does not
	part    func(i int) model.Time // if set, how much of a member shows
	longest model.Pyramid[model.Time]
	before  []model.Time // the total length before each block
	reach   []model.Time // the latest end in each block, if members overlap
}

func newSubset(list *model.Intervals, mask []model.Time, part func(i int) model.Time) *subset {
	const blocksToAJob = 1024
	blocks := (list.Len() + subsetBlock - 1) / subsetBlock
	s := &subset{list: list, mask: mask, part: part, before: make([]model.Time, blocks+1), reach: make([]model.Time, blocks)}
	longest := make([]model.Time, blocks)
	paint.Parallel(blocks/blocksToAJob+1, func(_, job int) {
		for block := job * blocksToAJob; block < min((job+1)*blocksToAJob, blocks); block++ {
			i, j := block*subsetBlock, min((block+1)*subsetBlock, list.Len())
			longest[block], s.before[block+1] = s.scan(i, j)
			for ; list.Overlaps() && i < j; i++ {
				s.reach[block] = max(s.reach[block], s.end(i))
			}
		}
	})
	for block, length := range longest {
		s.longest.Append(length)
		s.before[block+1] += s.before[block]
	}
	return s
}

// scan covers some members of one block. It masks where it could branch, since kinds come in no order.
func (s *subset) scan(i, j int) (longest, total model.Time) {
	longest = -1
	if i == j {
		return longest, 0
	}
	_, lengths, kinds := s.list.Stretch(i, j)
	for k, length := range lengths {
		if s.part != nil {
			length = s.part(i + k)
		}
		length |= s.mask[kinds[k]]
		longest = max(longest, length)
		total += max(length, 0)
	}
	return longest, total
}

func (s *subset) LengthAt(i int) model.Time {
	member := s.list.At(i)
	if s.part != nil {
		return s.part(i) | s.mask[member.Kind]
	}
	return member.Length() | s.mask[member.Kind]
}

func (s *subset) end(i int) model.Time {
	length := s.LengthAt(i)
	if length < 0 {
		return -model.Forever
	}
	return s.list.StartAt(i) + length
}

func (s *subset) Sum(i, j int) model.Time {
	_, lacking := s.scan(i-i%subsetBlock, i)
	_, last := s.scan(j-j%subsetBlock, j)
	return s.before[j/subsetBlock] + last - s.before[i/subsetBlock] - lacking
}

func (s *subset) Longest(i, j int) int {
	up := min((i+subsetBlock-1)/subsetBlock*subsetBlock, j)
	down := max(j-j%subsetBlock, up)
	best, from := model.Time(-1), -1
	if up < down {
		block := s.longest.Greatest(up/subsetBlock, down/subsetBlock)
		best, from = s.longest.At(block), block*subsetBlock
	}
	for _, end := range [2][2]int{{i, up}, {down, j}} {
		if end[0] == end[1] || s.longest.At(end[0]/subsetBlock) <= best {
			continue
		}
		if length, _ := s.scan(end[0], end[1]); length > best {
			best, from = length, end[0]
		}
	}
	if best < 0 {
		return -1
	}
	_, lengths, kinds := s.list.Stretch(from, j)
	for k, length := range lengths {
		if s.mask[kinds[k]] == 0 && (s.part == nil && length == best || s.part != nil && s.part(from+k) == best) {
			return from + k
		}
	}
	return -1
}

// Columns is that of model.Intervals. The first member that is open at an edge never goes back.
func (s *subset) Columns(edges []model.Time, longest []int) {
	first, open := s.list.NextStart(0, edges[0]), 0
	s.list.NextStarts(edges[1:], longest)
	for c, next := range longest {
		if !s.list.Overlaps() {
			open = max(open, first-1)
		}
		for open < first && s.end(open) <= edges[c] {
			open++
			for s.list.Overlaps() && open%subsetBlock == 0 && open+subsetBlock < first && s.reach[open/subsetBlock] <= edges[c] {
				open += subsetBlock
			}
		}
		first = next
		if edges[c+1] == edges[c] {
			next = s.list.NextStart(first, edges[c]+1)
		}
		longest[c] = s.Longest(open, next)
	}
}
