package profile

import (
	"cmp"
	"context"
	"slices"

	"fermata/model"
)

// methods numbers frames without their lines, over one table of stacks or several.
type methods struct {
	list []model.Frame
	ids  map[model.Frame]int32
}

// of returns the method of each frame of a table.
func (m *methods) of(stacks *model.Stacks) []int32 {
	if m.ids == nil {
		m.ids = map[model.Frame]int32{}
	}
	numbers := make([]int32, stacks.Frames.Len())
	for i, frame := range stacks.Frames.Between(0, len(numbers)) {
		frame.Location = ""
		id, known := m.ids[frame]
		if !known {
			id = int32(len(m.list))
			m.ids[frame] = id
			m.list = append(m.list, frame)
		}
		numbers[i] = id
	}
	return numbers
}

// Sheets returns a table of methods for each profile of a trace.
func Sheets(trace *model.Trace) (sheets []model.Sheet) {
	for _, p := range trace.Profiles {
		table := func(ctx context.Context, r model.Range) (*model.Table, error) {
			sums, err := Sum(ctx, trace, p, r, Filter{})
			if err != nil {
				return nil, err
			}
			return sums.methodTable(), nil
		}
		title := model.Capitalised(p.Measure) + " by method"
		sheets = append(sheets, model.Sheet{ID: p.ID + "-by-method", Tab: model.TabProfiles, Title: title, Table: table})
	}
	return sheets
}

// cost is what is charged to a method, or to one of its lines.
type cost struct {
	self, total int64
	lastStack   int // so that recursion counts once
}

func (c *cost) charge(stack int, weight int64) {
	if c.lastStack != stack {
		c.lastStack = stack
		c.total += weight
	}
}

func (c cost) compare(other cost) int {
	return cmp.Or(cmp.Compare(c.self, other.self), cmp.Compare(c.total, other.total))
}

func (s *Sums) costs(methodOf []int32, methodCount int) (byMethod, byLine []cost) {
	byMethod, byLine = make([]cost, methodCount), make([]cost, len(methodOf))
	for stack, sum := range s.ByStack {
		if sum.Weight == 0 || stack == 0 {
			continue
		}
		frames := s.Stacks.At(model.StackID(stack))
		for _, frame := range frames {
			byLine[frame].charge(stack, sum.Weight)
			byMethod[methodOf[frame]].charge(stack, sum.Weight)
		}
		innermost := frames[len(frames)-1]
		byLine[innermost].self += sum.Weight
		byMethod[methodOf[innermost]].self += sum.Weight
	}
	return byMethod, byLine
}

func (s *Sums) methodTable() *model.Table {
	var known methods
	methodOf := known.of(s.Stacks)
	byMethod, byLine := s.costs(methodOf, len(known.list))
	hottest := map[int32]int{}
	var rows []int32
	for frame, line := range byLine {
		if line.total == 0 {
			continue
		}
		method := methodOf[frame]
		best, seen := hottest[method]
		if !seen {
			rows = append(rows, method)
		}
		if !seen || line.compare(byLine[best]) > 0 {
			hottest[method] = frame
		}
	}
	slices.SortStableFunc(rows, func(a, b int32) int { return byMethod[b].compare(byMethod[a]) })
	return &model.Table{
		Len: len(rows),
		Headings: []model.Heading{
			{Title: "Method"}, {Title: "Self", Unit: s.Unit}, {Title: "Self share", Unit: model.UnitShare},
			{Title: "Total", Unit: s.Unit}, {Title: "Total share", Unit: model.UnitShare}, {Title: "Hottest line"},
		},
		Cell: func(row, column int) model.Value {
			own, frame := byMethod[rows[row]], s.Stacks.Frames.At(hottest[rows[row]])
			return [...]model.Value{
				model.Text(frame.FullName()), s.Value(own.self), model.Share(own.self, s.Total.Weight),
				s.Value(own.total), model.Share(own.total, s.Total.Weight), model.Text(frame.Location),
			}[column]
		},
	}
}
