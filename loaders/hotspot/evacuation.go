package hotspot

import (
	"context"
	"math"
	"strings"

	"fermata/model"
	"fermata/model/analysis"
)

// evacuation is the summary of -XX:+TraceGen0Time, computed from the pauses by the JVM's own definitions. The counts
// of young and mixed pauses include those that failed to evacuate. The times do not.
type evacuation struct {
	young, mixed, failed int
	pauses, full         analysis.Moments
	parts                [roleCount]analysis.Moments
}

func (e *evacuation) count(c *Collection) (timed bool) {
	switch {
	case c.Class.Full:
		e.full.Add(float64(c.Length))
	case c.Class.Category == CategoryYoung:
		e.young++
	case c.Class.Category == CategoryMixed:
		e.mixed++
	}
	if c.Class.Failure != "" {
		e.failed++
	}
	timed = c.Class.Evacuates() && c.Class.Failure == ""
	if timed {
		e.pauses.Add(float64(c.Length))
	}
	return timed
}

// divide adds a pause's phases. Each of the workers' rows takes the mean over the workers.
func (e *evacuation) divide(length model.Time, parts *[roleCount]float64, present uint32) {
	if present&(1<<RoleParallel) == 0 {
		return
	}
	e.parts[RoleParallel].Add(parts[RoleParallel])
	if present&(1<<RoleObjectCopy) != 0 {
		e.parts[RoleRootRegionWait].Add(parts[RoleRootRegionWait])
		rest := parts[RoleParallel]
		for role := RoleExtRoots; role <= RoleTermination; role++ {
			e.parts[role].Add(parts[role])
			rest -= parts[role]
		}
		e.parts[RoleWorkerOther].Add(rest)
		e.parts[RoleClearCards].Add(parts[RoleClearCards])
	}
	named := parts[RoleRootRegionWait] + parts[RoleParallel] + parts[RoleFixup] + parts[RoleClearCards]
	e.parts[RoleOther].Add(float64(length) - named)
}

func (e *evacuation) block() Gen0Block {
	block := Gen0Block{Young: e.young, Mixed: e.mixed}
	add := func(name string, m *analysis.Moments) {
		// Phases are rounded, so what is left of them can come out negative.
		whole := func(x float64) model.Time { return model.Time(math.Round(max(x, 0))) }
		if m.Count > 0 {
			row := NewGen0Row(name)
			row.Total, row.Mean, row.Count = whole(m.Sum), whole(m.Mean()), m.Count
			row.Deviation, row.Most = whole(m.Deviation()), whole(m.Most)
			block.Rows = append(block.Rows, row)
		}
	}
	add("Evacuation Pauses", &e.pauses)
	for role, name := range []string{
		RoleRootRegionWait: "Root Region Scan Wait", RoleParallel: "Parallel Time", RoleExtRoots: "Ext Root Scanning",
		RoleSATB: "SATB Filtering", RoleUpdateRS: "Update RS", RoleScanRS: "Scan RS", RoleObjectCopy: "Object Copy",
		RoleTermination: "Termination", RoleWorkerOther: "Parallel Other", RoleClearCards: "Clear CT",
		RoleOther: "Other",
	} {
		add(name, &e.parts[role])
	}
	add("full_gcs", &e.full)
	return block
}

func (g *Gen0Block) section(title string) model.Section {
	section := model.Section{Title: title}
	if g.Young+g.Mixed > 0 {
		section.Add("Young pauses", model.Count(g.Young))
		section.Add("Mixed pauses", model.Count(g.Mixed))
	}
	for _, row := range g.Rows {
		words := "(mean " + row.Mean.String()
		if row.depth == 0 && row.Count > 0 {
			words += " ± " + row.Deviation.String() + " of " + model.Count(row.Count).String() + ", max " + row.Most.String()
		}
		section.Facts = append(section.Facts, model.Fact{
			Name: row.Name, Depth: row.depth, Value: model.Duration(row.Total).With(words + ")"),
		})
	}
	return section
}

// gen0Table sets the computed summary above the JVM's own, which can only describe a whole run.
func (v *View) gen0Table(_ context.Context, r model.Range) (*model.Table, error) {
	headings := []model.Heading{
		{Title: "Part"}, {Title: "Total", Unit: model.UnitDuration}, {Title: "Mean", Unit: model.UnitDuration},
		{Title: "Count", Unit: model.UnitCount}, {Title: "Deviation", Unit: model.UnitDuration},
		{Title: "Max", Unit: model.UnitDuration},
		{Title: "Source"},
	}
	var rows []model.Row
	add := func(block *Gen0Block, source string) {
		count := func(name string, n int) {
			rows = append(rows, model.Row{Cells: []model.Value{
				model.Text(name), {}, {}, model.Count(n), {}, {}, model.Text(source),
			}})
		}
		count("Young GC Pauses", block.Young)
		count("Mixed GC Pauses", block.Mixed)
		for _, row := range block.Rows {
			cells := []model.Value{
				model.Text(indented(row.Name, row.depth)), model.Duration(row.Total), model.Duration(row.Mean), {}, {},
				{}, model.Text(source),
			}
			if row.Count > 0 {
				cells[3] = model.Count(row.Count)
				cells[4] = model.Duration(row.Deviation)
				cells[5] = model.Duration(row.Most)
			}
			rows = append(rows, model.Row{Cells: cells})
		}
	}
	_, computed := v.summarise(r)
	add(new(computed.block()), "computed")
	if own := &v.lastRun(r).Gen0; len(own.Rows) > 0 {
		add(own, "the JVM, for its whole run")
	}
	return model.NewTable(headings, rows), nil
}

func indented(name string, depth int) string { return strings.Repeat("   ", depth) + name }

// Gen0Block is the summary that -XX:+TraceGen0Time and -XX:+TraceGen1Time print at exit. Copies are unaffected by later
// reading.
type Gen0Block struct {
	Rows         []Gen0Row
	Young, Mixed int
}

// Gen0Row is one row of such a summary, be it the JVM's or ours.
type Gen0Row struct {
	Name            string
	Total, Mean     model.Time
	Count           int // 0 if the row has only a total and a mean
	Deviation, Most model.Time

	depth    int
	isFull   bool
	isPauses bool // it is the young and mixed pauses as a whole, and no part of them
}

// NewGen0Row takes the JVM's name for a row.
func NewGen0Row(name string) Gen0Row {
	switch name {
	case "full_gcs":
		return Gen0Row{Name: "Full GCs", isFull: true}
	case "Total", "Evacuation Pauses":
		return Gen0Row{Name: name, isPauses: true}
	case "Stop World", "Yields":
		return Gen0Row{Name: name}
	case "Root Region Scan Wait", "Parallel Time", "Clear CT", "Other":
		return Gen0Row{Name: name, depth: 1}
	}
	return Gen0Row{Name: name, depth: 2}
}
