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
	first := v.Search(r.From)
	place := func(row int) model.Range { return new(v.Collection(first + row)).Span() }
	columns := []model.TableColumn{
		model.NumberColumn("Time", model.UnitInstant, func(row int) model.Time { return place(row).From }),
		model.TextColumn("Kind", func(row int) string { return v.ClassAt(first + row).Name }),
	}
	add := func(title string, size func(*Collection) float32) {
		cell := func(row int) model.Value { return bytesOf(size(new(v.Collection(first + row)))) }
		columns = append(columns, model.ValueColumn(title, model.UnitBytes, cell))
	}
	after := func(wanted Contents, space Space) {
		if v.Holds&wanted != 0 {
			title := model.Capitalised(space.String()) + " after"
			add(title, func(c *Collection) float32 { return c.Detail.Spaces[space].After })
		}
	}
	add("Before", func(c *Collection) float32 { return c.Heap.Before })
	add("After", func(c *Collection) float32 { return c.Heap.After })
	add("Capacity", func(c *Collection) float32 { return c.Heap.Capacity })
	add(strings.TrimSpace("Allocated "+v.allocationCaveat()), func(c *Collection) float32 { return c.allocated })
	if v.Holds&HoldsSpaces != 0 {
		add("Promoted", (*Collection).Promoted)
	}
	after(HoldsSpaces, SpaceSurvivor)
	after(HoldsSpaces, SpaceOld)
	after(holdsHumongous, SpaceHumongous)
	after(holdsMetaspace, SpaceMeta)
	return model.TableOf(max(v.Search(r.To)-first, 0), columns, place), nil
}

// pauseColumns tells of the heap and the CPU in the table of every pause.
func (v *View) pauseColumns() (columns []model.TableColumn) {
	add := func(title string, unit model.Unit, cell func(Collection) model.Value) {
		ofPause := func(pause int) model.Value { return cell(v.CollectionOfPause(pause)) }
		columns = append(columns, model.ValueColumn(title, unit, ofPause))
	}
	if v.hasSizes() && v.MainRun().Collector != ZGC {
		add("Heap before", model.UnitBytes, func(c Collection) model.Value { return bytesOf(c.Heap.Before) })
		add("Heap after", model.UnitBytes, func(c Collection) model.Value { return bytesOf(c.Heap.After) })
	}
	if v.Holds&HoldsCPU != 0 {
		cpu := func(c Collection) model.Value { return Seconds(float64(c.Detail.User + c.Detail.System)) }
		add("CPU", model.UnitDuration, cpu)
	}
	return columns
}

func (v *View) ageTable(_ context.Context, r model.Range) (*model.Table, error) {
	var sizes [MaxAge]analysis.Moments
	var entered, survived [MaxAge]float64
	last, oldest := &Detail{}, 0
	for c := range v.In(r) {
		d := c.Detail
		if d.ageCount == 0 {
			continue
		}
		for age := range int(d.ageCount) {
			size := float64(v.Ages.At(d.firstAge + age))
			sizes[age].Add(size)
			if age > 0 && age <= int(last.ageCount) {
				entered[age] += float64(v.Ages.At(last.firstAge + age - 1))
				survived[age] += size
			}
		}
		last, oldest = d, max(oldest, int(d.ageCount))
	}
	return model.TableOf(oldest, []model.TableColumn{
		model.NumberColumn("Age", model.UnitCount, func(age int) int { return age + 1 }),
		model.NumberColumn("Pauses", model.UnitCount, func(age int) int { return sizes[age].Count }),
		model.NumberColumn("Mean", model.UnitBytes, func(age int) float64 { return sizes[age].Mean() }),
		model.NumberColumn("Max", model.UnitBytes, func(age int) float64 { return sizes[age].Peak() }),
		model.ValueColumn("Left of the age before", model.UnitShare,
			func(age int) model.Value { return model.Share(survived[age], entered[age]) }),
	}, nil), nil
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
