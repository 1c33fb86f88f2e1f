package jvm

import (
	"context"
	"math"
	"strings"

	"fermata/model"
)

// evacuation is the summary of -XX:+TraceGen0Time, computed from the pauses by the JVM's own definitions. The counts
// of young and mixed pauses include those that failed to evacuate. The times do not.
type evacuation struct {
	young, mixed, failed int
	pauses, full         moments
	parts                [roles]moments
	parallelOther, other moments
}

func (e *evacuation) count(c *collection) (timed bool) {
	switch {
	case c.class.Full:
		e.full.add(float64(c.length))
	case c.class.category == categoryYoung:
		e.young++
	case c.class.category == categoryMixed:
		e.mixed++
	}
	if c.class.Failure != "" {
		e.failed++
	}
	if timed = c.class.evacuates() && c.class.Failure == ""; timed {
		e.pauses.add(float64(c.length))
	}
	return timed
}

// divide adds a pause's phases. Each of the workers' rows takes the mean over the workers.
func (e *evacuation) divide(length model.Time, parts *[roles]float64, present uint32) {
	if present&(1<<roleParallel) == 0 {
		return
	}
	e.parts[roleParallel].add(parts[roleParallel])
	if present&(1<<roleObjectCopy) != 0 {
		e.parts[roleRootRegionWait].add(parts[roleRootRegionWait])
		rest := parts[roleParallel]
		for role := roleExtRoots; role <= roleTermination; role++ {
			e.parts[role].add(parts[role])
			rest -= parts[role]
		}
		e.parallelOther.add(rest)
		e.parts[roleClearCards].add(parts[roleClearCards])
	}
	e.other.add(float64(length) - parts[roleRootRegionWait] - parts[roleParallel] - parts[roleFixup] - parts[roleClearCards])
}

func (e *evacuation) block() gen0Block {
	block := gen0Block{young: e.young, mixed: e.mixed}
	add := func(name string, m *moments) {
		// Phases are rounded, so what is left of them can come out negative.
		whole := func(x float64) model.Time { return model.Time(math.Round(max(x, 0))) }
		if m.count > 0 {
			block.rows = append(block.rows, gen0Row{name, gen0Depth(name), whole(m.sum), whole(m.mean()), m.count, whole(m.deviation()), whole(m.most)})
		}
	}
	add("Evacuation Pauses", &e.pauses)
	for role, name := range []string{
		roleRootRegionWait: "Root Region Scan Wait", roleParallel: "Parallel Time", roleExtRoots: "Ext Root Scanning",
		roleSATB: "SATB Filtering", roleUpdateRS: "Update RS", roleScanRS: "Scan RS", roleObjectCopy: "Object Copy",
		roleTermination: "Termination",
	} {
		add(name, &e.parts[role])
	}
	add("Parallel Other", &e.parallelOther)
	add("Clear CT", &e.parts[roleClearCards])
	add("Other", &e.other)
	add(fullGCRow, &e.full)
	return block
}

func (g *gen0Block) section(title string) model.Section {
	section := model.Section{Title: title}
	if g.young+g.mixed > 0 {
		section.Add("Young pauses", model.Count(g.young))
		section.Add("Mixed pauses", model.Count(g.mixed))
	}
	for _, row := range g.rows {
		words := "(mean " + row.mean.String()
		if row.depth == 0 && row.count > 0 {
			words += " ± " + row.deviation.String() + " of " + model.Count(row.count).String() + ", max " + row.most.String()
		}
		section.Facts = append(section.Facts, model.Fact{Name: row.name, Depth: row.depth, Value: model.Duration(row.total).With(words + ")")})
	}
	return section
}

// gen0Table sets the computed summary above the JVM's own, which can only describe a whole run.
func (v *view) gen0Table(_ context.Context, r model.Range) (*model.Table, error) {
	headings := []model.Heading{
		{Title: "Part"}, {Title: "Total", Unit: model.UnitDuration}, {Title: "Mean", Unit: model.UnitDuration},
		{Title: "Count", Unit: model.UnitCount}, {Title: "Deviation", Unit: model.UnitDuration}, {Title: "Max", Unit: model.UnitDuration},
		{Title: "Source"},
	}
	var rows []model.Row
	add := func(block *gen0Block, source string) {
		count := func(name string, n int) {
			rows = append(rows, model.Row{Cells: []model.Value{model.Text(name), {}, {}, model.Count(n), {}, {}, model.Text(source)}})
		}
		count("Young GC Pauses", block.young)
		count("Mixed GC Pauses", block.mixed)
		for _, row := range block.rows {
			cells := []model.Value{model.Text(indented(row.name, row.depth)), model.Duration(row.total), model.Duration(row.mean), {}, {}, {}, model.Text(source)}
			if row.count > 0 {
				cells[3], cells[4], cells[5] = model.Count(row.count), model.Duration(row.deviation), model.Duration(row.most)
			}
			rows = append(rows, model.Row{Cells: cells})
		}
	}
	_, computed := v.summarise(r)
	add(new(computed.block()), "computed")
	if own := &v.lastRun(r).gen0; len(own.rows) > 0 {
		add(own, "the JVM, for its whole run")
	}
	return model.NewTable(headings, rows), nil
}

func indented(name string, depth int) string { return strings.Repeat("   ", depth) + name }
