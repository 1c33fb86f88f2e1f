package hotspot

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"fermata/model"
)

func bytesOf(size float32) model.Value { return model.Bytes(float64(size)) }

func Seconds(value float64) model.Value {
	const printed = 100 // CPU times come in steps of 10 ms
	return model.UnitDuration.Of(math.Round(value*printed) / printed * float64(model.Second))
}

// Filled drops the sections that have nothing to say.
func Filled(sections ...model.Section) []model.Section {
	return slices.DeleteFunc(sections, func(s model.Section) bool { return len(s.Facts)+len(s.Lines) == 0 })
}

func (v *View) describePause(_ context.Context, pause model.Interval) ([]model.Section, error) {
	i := v.Pauses.Index(pause.Range)
	if i < 0 {
		return nil, nil
	}
	c := new(v.CollectionOfPause(i))
	closeup, err := v.ReadCloseup(c.Index)
	if err != nil {
		return nil, err
	}
	lines := model.Section{Title: "Log", Lines: closeup.Lines}
	if closeup.LinesLeftOut > 0 {
		lines.Add("Lines left out", model.Count(closeup.LinesLeftOut))
	}
	if id := v.IdAt(c.Index); id != NoID {
		lines.Add("GC id", model.UnitID.Of(float64(id)))
	}
	return Filled(describeSizes(c), closeup.describePhases(c), v.describeAges(c.Detail),
		describeCPU(c.Detail), lines), nil
}

func (s Sizes) value() model.Value {
	if !Known(s.Before) {
		return bytesOf(s.After)
	}
	return model.Text(fmt.Sprintf("%s › %s", bytesOf(s.Before), bytesOf(s.After)))
}

func describeSizes(c *Collection) model.Section {
	section := model.Section{Title: "Memory"}
	section.Add("Heap", c.Heap.value())
	section.Add("Capacity", bytesOf(c.Heap.Capacity))
	for i, sizes := range c.Detail.Spaces {
		section.Add(model.Capitalised(Space(i).String()), sizes.value())
	}
	section.Add("Allocated since the last", bytesOf(c.allocated))
	section.Add("Promoted", bytesOf(c.Promoted()))
	return section
}

func (c *Closeup) describePhases(pause *Collection) model.Section {
	section := model.Section{Title: "Phases"}
	for i := range c.rows {
		row := &c.rows[i]
		value := model.Duration(row.Length).With(row.spreadText())
		switch {
		case row.Role == RoleWorkerStart || row.Role == RoleWorkerEnd:
			continue
		case row.IsCount:
			value = model.UnitNumber.Of(float64(row.Mean)).With(row.spreadText())
		case row.Depth == 0 && !row.OfWorkers && pause.Length > 0:
			value = value.With("(" + model.Share(min(row.Length, pause.Length), pause.Length).String() + ")")
		}
		if row.Least == row.Most && row.OfWorkers {
			value.Text = ""
		}
		section.Facts = append(section.Facts, model.Fact{Name: row.Name, Value: value, Depth: row.Depth})
	}
	return section
}

func (v *View) describeAges(d *Detail) model.Section {
	section := model.Section{Title: "Tenuring"}
	if Known(d.DesiredSurvivors) {
		section.Add("Threshold", model.Count(int(d.Threshold)).With("of "+strconv.Itoa(int(d.MaxThreshold))))
		section.Add("Desired survivors", bytesOf(d.DesiredSurvivors))
	}
	for age := range int(d.ageCount) {
		section.Add("Age "+strconv.Itoa(age+1), bytesOf(v.Ages.At(d.firstAge+age)))
	}
	return section
}

func describeCPU(d *Detail) model.Section {
	section := model.Section{Title: "CPU"}
	if d.Workers > 0 {
		section.Add("Workers", model.Count(int(d.Workers)))
	}
	section.Add("User", Seconds(float64(d.User)))
	section.Add("System", Seconds(float64(d.System)))
	section.Add("Real", Seconds(float64(d.Real)))
	return section
}

func loggedLength(work model.Interval) model.Time { return work.Length() + model.Time(work.Ref) }

func describeWork(_ context.Context, work model.Interval) ([]model.Section, error) {
	section := model.Section{Title: "As logged"}
	if work.Ref != 0 {
		section.Add("Length", model.Duration(loggedLength(work)))
	}
	return Filled(section), nil
}

func (v *View) describeSafepoint(_ context.Context, stop model.Interval) ([]model.Section, error) {
	section := model.Section{Title: "Of which"}
	if stop.Ref >= 0 {
		section.Add("Reaching it", model.Duration(model.Time(stop.Ref)))
	}
	i, j := v.Pauses.Starting(stop.Range)
	if i < j && !v.Safepoints[0].Kinds[stop.Kind].NoPause {
		section.Add("GC pauses", model.Duration(min(v.Pauses.Sum(i, j), stop.Length())))
	}
	return Filled(section), nil
}
