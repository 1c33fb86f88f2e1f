package hotspot

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"fermata/model"
	"fermata/model/analysis"
)

func (v *View) sheets() []model.Sheet {
	var sheets []model.Sheet
	add := func(wanted bool, sheet model.Sheet) {
		if wanted {
			sheets = append(sheets, sheet)
		}
	}
	isG1 := slices.ContainsFunc(v.Runs, func(r Run) bool { return r.Collector == G1 })
	add(v.phases.Len() > 0, model.Sheet{ID: "phases", Tab: "phases", Title: "Of pauses", ComparedBy: "phase", Table: v.phaseTable})
	add(v.Cycles.Len()+v.Concurrent.Len() > 0, model.Sheet{
		ID: "concurrent", Tab: "phases", Title: "Concurrent", ComparedBy: "concurrent_work", Table: v.concurrentTable,
	})
	add(isG1 && v.Pauses.Len() > 0, model.Sheet{ID: "evacuation", Tab: "phases", Title: "TraceGen0Time", Table: v.gen0Table})
	add(v.Safepoints.Len() > 0, model.Sheet{
		ID: "safepoints", Tab: "phases", Title: "Safepoints", ComparedBy: "operation", Table: v.safepointTable,
	})
	add(v.hasSizes(), model.Sheet{ID: "memory", Tab: model.TabMemory, Title: "Figures", Facts: v.memoryFacts})
	add(v.hasSizes(), model.Sheet{ID: "collections", Tab: model.TabMemory, Title: "Each collection", Table: v.collectionTable})
	add(v.Ages.Len() > 0, model.Sheet{ID: "ages", Tab: model.TabMemory, Title: "Tenuring ages", Table: v.ageTable})
	add(true, model.Sheet{ID: "jvm", Tab: model.TabJVM, Title: "JVM", About: true, Facts: v.runFacts})
	return sheets
}

// phaseTable lists the phases as a tree. Young and mixed pauses share theirs; other kinds have their own.
func (v *View) phaseTable(ctx context.Context, r model.Range) (*model.Table, error) {
	var kinds []string
	byKind := map[string][]*lengths{}
	for c := range v.In(r) {
		kind := c.Class.Name
		if c.Class.Evacuates() {
			kind = "Evacuation"
		}
		phases := byKind[kind]
		for _, sample := range v.PhasesOf(c) {
			if phases == nil {
				phases = make([]*lengths, len(v.Paths))
				kinds = append(kinds, kind)
				byKind[kind] = phases
			}
			if phases[sample.Path] == nil {
				phases[sample.Path] = &lengths{}
			}
			phases[sample.Path].add(model.Time(sample.Length), c.Span())
		}
	}
	children := make([][]PathID, len(v.Paths))
	for id, path := range v.Paths[1:] {
		children[path.Parent] = append(children[path.Parent], PathID(id+1))
	}
	var rows []model.Row
	var list func(kind string, parent PathID, depth int)
	list = func(kind string, parent PathID, depth int) {
		for _, id := range children[parent] {
			if phase := byKind[kind][id]; phase != nil && ctx.Err() == nil {
				rows = append(rows, phase.row(model.Text(indented(v.Paths[id].Name, depth)), model.Text(kind)))
				list(kind, id, depth+1)
			}
		}
	}
	for _, kind := range kinds {
		list(kind, 0, 0)
	}
	return model.NewTable(lengthHeadings(model.Heading{Title: "Phase"}, model.Heading{Title: "Pause"}), rows), ctx.Err()
}

// byKind gathers a length of each interval in r by its kind.
func byKind(list *rows, r model.Range, length func(model.Interval) model.Time) []lengths {
	gathered := make([]lengths, len(list[0].Kinds))
	for _, row := range list.Filled() {
		for _, member := range row.In(r) {
			gathered[member.Kind].add(length(member), member.Range)
		}
	}
	return gathered
}

func TimeToReach(stop model.Interval) model.Time { return model.Time(stop.Ref) }

func (v *View) concurrentTable(_ context.Context, r model.Range) (*model.Table, error) {
	var table []model.Row
	for _, list := range []*rows{&v.Cycles, &v.Concurrent} {
		for id, work := range byKind(list, r, loggedLength) {
			if kind := list[0].Kinds[id]; len(work.all) > 0 {
				if kind.Cause != "" {
					kind.Name += " (" + kind.Cause + ")"
				}
				table = append(table, work.row(model.Text(kind.Name)))
			}
		}
	}
	return model.NewTable(lengthHeadings(model.Heading{Title: "Concurrent work"}), table), nil
}

func (v *View) safepointTable(_ context.Context, r model.Range) (*model.Table, error) {
	headings := lengthHeadings(model.Heading{Title: "Operation"}, model.Heading{Title: "Kind"})
	const total = 3 // after the two names and the count
	reaches := byKind(&v.Safepoints, r, TimeToReach)
	var table []model.Row
	for id, stops := range byKind(&v.Safepoints, r, model.Interval.Length) {
		if kind := v.Safepoints[0].Kinds[id]; len(stops.all) > 0 {
			row := stops.row(model.Text(cmp.Or(kind.Cause, "not logged")), model.Text(kind.Name))
			row.Cells = append(row.Cells, model.Value{})
			if reaches[id].longest >= 0 {
				row.Cells[len(headings)] = model.Duration(reaches[id].longest)
			}
			table = append(table, row)
		}
	}
	SortByColumn(table, total)
	return model.NewTable(append(headings, model.Heading{Title: "Longest to reach", Unit: model.UnitDuration}), table), nil
}

func (v *View) collectionTable(_ context.Context, r model.Range) (*model.Table, error) {
	type column struct {
		title  string
		figure func(*Collection) float32
	}
	columns := []column{
		{"Before", func(c *Collection) float32 { return c.Heap.Before }},
		{"After", func(c *Collection) float32 { return c.Heap.After }},
		{"Capacity", func(c *Collection) float32 { return c.Heap.Capacity }},
		{strings.TrimSpace("Allocated " + v.allocationCaveat()), func(c *Collection) float32 { return c.allocated }},
	}
	after := func(wanted Contents, space Space) {
		if v.Holds&wanted != 0 {
			columns = append(columns, column{
				model.Capitalised(space.String()) + " after",
				ofDetail(func(d *Detail) float32 { return d.Spaces[space].After }),
			})
		}
	}
	if v.Holds&HoldsSpaces != 0 {
		columns = append(columns, column{"Promoted", (*Collection).Promoted})
	}
	after(HoldsSpaces, SpaceSurvivor)
	after(HoldsSpaces, SpaceOld)
	after(holdsHumongous, SpaceHumongous)
	after(holdsMetaspace, SpaceMeta)
	headings := []model.Heading{{Title: "Time", Unit: model.UnitInstant}, {Title: "Kind"}}
	for _, column := range columns {
		headings = append(headings, model.Heading{Title: column.title, Unit: model.UnitBytes})
	}
	first := v.Search(r.From)
	cell := func(row, column int) model.Value {
		switch c := v.Collection(first + row); column {
		case 0:
			return model.Instant(c.From)
		case 1:
			return model.Text(c.Class.Name)
		default:
			return BytesOf(columns[column-2].figure(&c))
		}
	}
	place := func(row int) model.Range { return new(v.Collection(first + row)).Span() }
	return &model.Table{Headings: headings, Len: max(v.Search(r.To)-first, 0), Cell: cell, Place: place}, nil
}

func (v *View) ageTable(_ context.Context, r model.Range) (*model.Table, error) {
	var sizes [MaxAge]analysis.Moments
	var entered, survived [MaxAge]float64
	var last *Detail
	for c := range v.In(r) {
		d := c.Detail
		if d == nil || d.ageCount == 0 {
			continue
		}
		for age := range int(d.ageCount) {
			size := float64(v.Ages.At(d.firstAge + age))
			sizes[age].Add(size)
			if last != nil && age > 0 && age <= int(last.ageCount) {
				entered[age] += float64(v.Ages.At(last.firstAge + age - 1))
				survived[age] += size
			}
		}
		last = d
	}
	var table []model.Row
	for age := range sizes {
		if m := &sizes[age]; m.Count > 0 {
			cells := []model.Value{
				model.Count(age + 1), model.Count(m.Count), model.Bytes(m.Mean()), model.Bytes(m.Most),
				model.Share(survived[age], entered[age]),
			}
			table = append(table, model.Row{Cells: cells})
		}
	}
	return model.NewTable([]model.Heading{
		{Title: "Age", Unit: model.UnitCount}, {Title: "Pauses", Unit: model.UnitCount},
		{Title: "Mean", Unit: model.UnitBytes},
		{Title: "Max", Unit: model.UnitBytes}, {Title: "Left of the age before", Unit: model.UnitShare},
	}, table), nil
}

func (v *View) runFacts(_ context.Context, r model.Range) ([]model.Section, error) {
	const mostRuns = 100
	var sections []model.Section
	for i := range v.Runs {
		run := &v.Runs[i]
		if len(v.Runs) > 1 && r.Clip(v.RunRange(i)).Length() == 0 || len(sections) >= mostRuns {
			continue
		}
		section := model.Section{Title: "JVM", Lines: run.flags}
		if len(v.Runs) > 1 {
			section.Title = "Run " + strconv.Itoa(i+1)
			section.Facts = []model.Fact{{Name: "From", Value: model.Instant(run.From), Place: &run.Range}}
		}
		section.Add("Collector", model.Text(string(run.Collector)))

		if !run.Wall.IsZero() {
			section.Add("Log begins", model.Text(run.Wall.Format(time.DateTime+" Z07:00")))
		}
		if run.Uptime > 0 {
			section.Add("Uptime by then", model.Duration(run.Uptime))
		}
		for _, fact := range run.facts {
			section.Add(fact.name, model.Text(fact.value))
		}
		if run.PauseTarget > 0 {
			section.Add("Pause target", model.Duration(run.PauseTarget))
		}
		sections = append(sections, section)
	}
	return Filled(sections...), nil
}

// SortByColumn puts the row with the highest number first.
func SortByColumn(rows []model.Row, column int) {
	slices.SortStableFunc(rows, func(a, b model.Row) int {
		return cmp.Compare(b.Cells[column].Number, a.Cells[column].Number)
	})
}
