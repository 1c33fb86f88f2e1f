package jvm

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"fermata/model"
)

func (v *view) sheets() []model.Sheet {
	var sheets []model.Sheet
	add := func(wanted bool, sheet model.Sheet) {
		if wanted {
			sheets = append(sheets, sheet)
		}
	}
	isG1 := slices.ContainsFunc(v.runs, func(r run) bool { return r.collector == g1 })
	add(v.phases.Len() > 0, model.Sheet{ID: "phases", Tab: "Phases", Title: "Of pauses", Compared: true, Table: v.phaseTable})
	add(v.cycles.len()+v.concurrent.len() > 0, model.Sheet{ID: "concurrent", Tab: "Phases", Title: "Concurrent", Compared: true, Table: v.concurrentTable})
	add(isG1 && v.pauses.Len() > 0, model.Sheet{ID: "evacuation", Tab: "Phases", Title: "TraceGen0Time", Table: v.gen0Table})
	add(v.safepoints.len() > 0, model.Sheet{ID: "safepoints", Tab: "Phases", Title: "Safepoints", Compared: true, Table: v.safepointTable})
	add(v.hasSizes(), model.Sheet{ID: "memory", Tab: "Memory", Title: "Figures", Facts: v.memoryFacts})
	add(v.hasSizes(), model.Sheet{ID: "collections", Tab: "Memory", Title: "Each collection", Table: v.collectionTable})
	add(v.ages.Len() > 0, model.Sheet{ID: "ages", Tab: "Memory", Title: "Tenuring ages", Table: v.ageTable})
	add(true, model.Sheet{ID: "jvm", Tab: "JVM", Title: "JVM", About: true, Facts: v.runFacts})
	return sheets
}

// phaseTable lists the phases as a tree. Young and mixed pauses share theirs; other kinds have their own.
func (v *view) phaseTable(ctx context.Context, r model.Range) (*model.Table, error) {
	var kinds []string
	byKind := map[string][]*lengths{}
	for c := range v.in(r) {
		kind := c.class.Name
		if c.class.evacuates() {
			kind = "Evacuation"
		}
		phases := byKind[kind]
		for _, sample := range v.phasesOf(c) {
			if phases == nil {
				phases, kinds = make([]*lengths, len(v.paths)), append(kinds, kind)
				byKind[kind] = phases
			}
			if phases[sample.path] == nil {
				phases[sample.path] = &lengths{}
			}
			phases[sample.path].add(model.Time(sample.length), c.span())
		}
	}
	children := make([][]pathID, len(v.paths))
	for id, path := range v.paths[1:] {
		children[path.parent] = append(children[path.parent], pathID(id+1))
	}
	var rows []model.Row
	var list func(kind string, parent pathID, depth int)
	list = func(kind string, parent pathID, depth int) {
		for _, id := range children[parent] {
			if phase := byKind[kind][id]; phase != nil && ctx.Err() == nil {
				rows = append(rows, phase.row(model.Text(indented(v.paths[id].name, depth)), model.Text(kind)))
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
	for _, row := range list.filled() {
		for _, member := range row.In(r) {
			gathered[member.Kind].add(length(member), member.Range)
		}
	}
	return gathered
}

func timeToReach(stop model.Interval) model.Time { return model.Time(stop.Ref) }

func (v *view) concurrentTable(_ context.Context, r model.Range) (*model.Table, error) {
	var table []model.Row
	for _, list := range []*rows{&v.cycles, &v.concurrent} {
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

func (v *view) safepointTable(_ context.Context, r model.Range) (*model.Table, error) {
	headings := lengthHeadings(model.Heading{Title: "Operation"}, model.Heading{Title: "Kind"})
	total := slices.IndexFunc(headings, func(h model.Heading) bool { return h.Title == "Total" })
	reaches := byKind(&v.safepoints, r, timeToReach)
	var table []model.Row
	for id, stops := range byKind(&v.safepoints, r, model.Interval.Length) {
		if kind := v.safepoints[0].Kinds[id]; len(stops.all) > 0 {
			row := stops.row(model.Text(cmp.Or(kind.Cause, "not logged")), model.Text(kind.Name))
			if row.Cells = append(row.Cells, model.Value{}); reaches[id].longest >= 0 {
				row.Cells[len(headings)] = model.Duration(reaches[id].longest)
			}
			table = append(table, row)
		}
	}
	slices.SortStableFunc(table, func(a, b model.Row) int { return cmp.Compare(b.Cells[total].Number, a.Cells[total].Number) })
	return model.NewTable(append(headings, model.Heading{Title: "Longest to reach", Unit: model.UnitDuration}), table), nil
}

func (v *view) collectionTable(_ context.Context, r model.Range) (*model.Table, error) {
	type column struct {
		title  string
		figure func(*collection) float32
	}
	columns := []column{
		{"Before", func(c *collection) float32 { return c.heap.before }},
		{"After", func(c *collection) float32 { return c.heap.after }},
		{"Capacity", func(c *collection) float32 { return c.heap.capacity }},
		{strings.TrimSpace("Allocated " + v.allocationCaveat()), func(c *collection) float32 { return c.allocated }},
	}
	after := func(wanted contents, space space) {
		if v.holds&wanted != 0 {
			columns = append(columns, column{model.Capitalised(space.String()) + " after", ofDetail(func(d *detail) float32 { return d.spaces[space].after })})
		}
	}
	if v.holds&holdsSpaces != 0 {
		columns = append(columns, column{"Promoted", (*collection).promoted})
	}
	after(holdsSpaces, spaceSurvivor)
	after(holdsSpaces, spaceOld)
	after(holdsHumongous, spaceHumongous)
	after(holdsMetaspace, spaceMeta)
	headings := []model.Heading{{Title: "Time", Unit: model.UnitInstant}, {Title: "Kind"}}
	for _, column := range columns {
		headings = append(headings, model.Heading{Title: column.title, Unit: model.UnitBytes})
	}
	first := v.search(r.From)
	cell := func(row, column int) model.Value {
		switch c := v.collection(first + row); column {
		case 0:
			return model.Instant(c.from)
		case 1:
			return model.Text(c.class.Name)
		default:
			return bytesOf(columns[column-2].figure(&c))
		}
	}
	place := func(row int) model.Range { return new(v.collection(first + row)).span() }
	return &model.Table{Headings: headings, Len: max(v.search(r.To)-first, 0), Cell: cell, Place: place}, nil
}

func (v *view) ageTable(_ context.Context, r model.Range) (*model.Table, error) {
	var sizes [maxAge]moments
	var entered, survived [maxAge]float64
	var last *detail
	for c := range v.in(r) {
		d := c.detail
		if d == nil || d.ages == 0 {
			continue
		}
		for age := range int(d.ages) {
			size := float64(v.ages.At(d.firstAge + age))
			if sizes[age].add(size); last != nil && age > 0 && age <= int(last.ages) {
				entered[age], survived[age] = entered[age]+float64(v.ages.At(last.firstAge+age-1)), survived[age]+size
			}
		}
		last = d
	}
	var table []model.Row
	for age := range sizes {
		if m := &sizes[age]; m.count > 0 {
			cells := []model.Value{model.Count(age + 1), model.Count(m.count), model.Bytes(m.mean()), model.Bytes(m.most), model.Share(survived[age], entered[age])}
			table = append(table, model.Row{Cells: cells})
		}
	}
	return model.NewTable([]model.Heading{
		{Title: "Age", Unit: model.UnitCount}, {Title: "Pauses", Unit: model.UnitCount}, {Title: "Mean", Unit: model.UnitBytes},
		{Title: "Max", Unit: model.UnitBytes}, {Title: "Left of the age before", Unit: model.UnitShare},
	}, table), nil
}

func (v *view) runFacts(_ context.Context, r model.Range) ([]model.Section, error) {
	const mostRuns = 100
	var sections []model.Section
	for i := range v.runs {
		run := &v.runs[i]
		if len(v.runs) > 1 && r.Clip(v.runRange(i)).Length() == 0 || len(sections) >= mostRuns {
			continue
		}
		section := model.Section{Title: "JVM", Lines: run.flags}
		if len(v.runs) > 1 {
			section.Title = "Run " + strconv.Itoa(i+1)
			section.Facts = []model.Fact{{Name: "From", Value: model.Instant(run.From), Place: &run.Range}}
		}
		section.Add("Collector", model.Text(string(run.collector)))
		exported := run.export()
		if !exported.Wall.IsZero() {
			section.Add("Log begins", model.Text(exported.Wall.Format(time.DateTime+" Z07:00")))
		}
		if exported.Uptime > 0 {
			section.Add("Uptime by then", model.Duration(exported.Uptime))
		}
		for _, fact := range run.facts {
			section.Add(fact.name, model.Text(fact.value))
		}
		if run.pauseTarget > 0 {
			section.Add("Pause target", model.Duration(run.pauseTarget))
		}
		sections = append(sections, section)
	}
	return filledSections(sections...), nil
}
