package jfr

import (
	"cmp"
	"context"
	"strconv"

	"fermata/loaders/hotspot"
	"fermata/loaders/jfr/culprits"
	"fermata/model"
)

// figures is the "jfr" object of stats --json.
type figures struct {
	ExecutionSamples int `json:"execution_samples"`
	MonitorEnters    int `json:"monitor_enters"`
	// Thresholds holds, for each recorded type of wait or safepoint, the length under which it left no event.
	Thresholds map[string]model.Time `json:"thresholds_ns,omitempty"`

	jvm      model.RuntimeStats
	recorded model.Section
}

func (*figures) Key() string { return "jfr" }

// Beside implements model.MoreRuntimeStats.
func (f *figures) Beside() model.RuntimeStats { return f.jvm }

func (f *figures) Sections() []model.Section {
	return append(f.jvm.Sections(), hotspot.Filled(f.recorded)...)
}

type figuresFunc = func(context.Context, model.Range) (model.RuntimeStats, error)

// limitedEvents are the types whose thresholds make figures lower bounds, with their names for people.
func limitedEvents() [][2]string {
	return append(waitEvents(),
		[2]string{"jdk.ExecuteVMOperation", "Safepoint operations"},
		[2]string{"jdk.SafepointBegin", "Times to reach a safepoint"})
}

func (s *snapshot) figures(ofJVM figuresFunc) figuresFunc {
	return func(ctx context.Context, within model.Range) (model.RuntimeStats, error) {
		jvm, err := ofJVM(ctx, within)
		if err != nil {
			return nil, err
		}
		f := &figures{jvm: jvm, Thresholds: map[string]model.Time{}}
		f.recorded.Title = "What was recorded"
		if recorded := s.recorded(); s.hasLog {
			f.recorded.Add("Threads and code, from", model.Instant(recorded.From))
			f.recorded.Add("Threads and code, until", model.Instant(recorded.To))
		}
		for i := range s.runs {
			f.count(&s.runs[i], within)
		}
		for _, kind := range limitedEvents() {
			c := s.coverage(kind[0])
			f.recorded.Add(kind[1], model.Text(c.String()))
			if c.enabled {
				f.Thresholds[kind[0]] = c.threshold
			}
		}
		f.recorded.Add("Running threads", model.Text(s.coverage("jdk.ExecutionSample").String()))
		return f, nil
	}
}

func (f *figures) count(r *run, within model.Range) {
	for _, kind := range []sampleKind{executionSample, sleepingSample} {
		for i := range r.samples[kind] {
			if within.Contains(r.place(r.samples[kind][i].at)) {
				f.ExecutionSamples++
			}
		}
	}
	for i := range r.waits {
		if w := &r.waits[i]; w.reason == reasonMonitor && within.Contains(r.place(w.from)) {
			f.MonitorEnters++
		}
	}
}

func (s *snapshot) sheets(profiles []model.Profile) (sheets []model.Sheet) {
	titles := map[string]string{culprits.Allocation: "Allocation by class", culprits.OldObjects: "Old objects by class"}
	for _, p := range profiles {
		if title := titles[p.ID]; title != "" {
			sheet := model.Sheet{ID: p.ID + "-by-class", Tab: model.TabMemory, Title: title, Table: classTable(p)}
			sheets = append(sheets, sheet)
		}
	}
	return append(sheets,
		model.Sheet{ID: "event-types", Tab: model.TabJVM, Title: "Event types", About: true, Table: s.typeTable},
		model.Sheet{ID: "environment", Tab: model.TabJVM, Title: "Flags and environment", About: true, Facts: s.environment})
}

func classTable(profile model.Profile) func(context.Context, model.Range) (*model.Table, error) {
	return func(ctx context.Context, r model.Range) (*model.Table, error) {
		samples, err := profile.Samples.Get(ctx)
		if err != nil {
			return nil, err
		}
		weights, total := make([]int64, len(samples.Classes)), int64(0)
		for sample := range samples.In(r) {
			weights[sample.Class] += sample.Weight
			total += sample.Weight
		}
		var rows []model.Row
		for class, weight := range weights {
			if weight > 0 {
				name := model.Text(cmp.Or(samples.Classes[class].Name, "(unknown)"))
				cells := []model.Value{name, profile.Unit.Of(float64(weight)), model.Share(weight, total)}
				rows = append(rows, model.Row{Cells: cells})
			}
		}
		hotspot.SortByColumn(rows, 1)
		return model.NewTable([]model.Heading{
			{Title: "Class"}, {Title: model.Capitalised(profile.Measure), Unit: profile.Unit},
			{Title: "Share", Unit: model.UnitShare},
		}, rows), nil
	}
}

// typeTable is of the whole recording, whatever the range.
func (s *snapshot) typeTable(context.Context, model.Range) (*model.Table, error) {
	rows := make([]model.Row, len(s.types))
	for i, t := range s.types {
		rows[i].Cells = []model.Value{
			model.Text(t.name), model.Text(t.label), model.Count(t.count), model.Text(s.coverage(t.name).String()),
		}
	}
	hotspot.SortByColumn(rows, 2)
	return model.NewTable([]model.Heading{
		{Title: "Type"}, {Title: "Label"},
		{Title: "In the whole recording", Unit: model.UnitCount}, {Title: "Recorded"},
	}, rows), nil
}

func (s *snapshot) environment(_ context.Context, within model.Range) (sections []model.Section, err error) {
	for i := range s.runs {
		r := &s.runs[i]
		if extent := r.extent(); extent.From >= within.To || extent.To < within.From {
			continue
		}
		own := [...]model.Section{
			aboutFlag:     {Title: "Flags that were set"},
			aboutProperty: {Title: "System properties"},
			aboutVariable: {Title: "Environment"},
			aboutSetting:  {},
		}
		for _, f := range r.facts {
			own[f.group].Add(f.name, model.Text(f.value))
		}
		for _, section := range hotspot.Filled(own[aboutFlag], own[aboutProperty], own[aboutVariable]) {
			if len(s.runs) > 1 {
				section.Title += ", run " + strconv.Itoa(i+1)
			}
			sections = append(sections, section)
		}
	}
	return sections, nil
}
