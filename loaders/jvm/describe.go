package jvm

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"fermata/model"
)

func bytesOf(size float32) model.Value { return model.Bytes(float64(size)) }

func seconds(value float64) model.Value {
	const printed = 100 // CPU times come in steps of 10 ms
	return model.UnitDuration.Of(math.Round(value*printed) / printed * float64(model.Second))
}

// filledSections drops the sections that have nothing to say.
func filledSections(sections ...model.Section) []model.Section {
	var filled []model.Section
	for _, section := range sections {
		if len(section.Facts)+len(section.Lines) > 0 {
			filled = append(filled, section)
		}
	}
	return filled
}

func (v *view) describePause(_ context.Context, pause model.Interval) ([]model.Section, error) {
	index := v.indexOf(pause)
	if index < 0 {
		return nil, nil
	}
	c := new(v.collection(index))
	closeup, err := v.closeupOf(index)
	if err != nil {
		return nil, err
	}
	lines := model.Section{Title: "Log", Lines: closeup.lines}
	if closeup.more > 0 {
		lines.Add("Lines left out", model.Count(closeup.more))
	}
	if id := v.idAt(index); id != noID {
		lines.Add("GC id", model.UnitID.Of(float64(id)))
	}
	return filledSections(describeSizes(c), closeup.describePhases(c), v.describeAges(c.detail), describeCPU(c.detail), lines), nil
}

func (s sizes) value() model.Value {
	if !known(s.before) {
		return bytesOf(s.after)
	}
	return model.Text(fmt.Sprintf("%s › %s", bytesOf(s.before), bytesOf(s.after)))
}

func describeSizes(c *collection) model.Section {
	section := model.Section{Title: "Memory"}
	section.Add("Heap", c.heap.value())
	section.Add("Capacity", bytesOf(c.heap.capacity))
	if c.detail != nil {
		for i, sizes := range c.detail.spaces {
			section.Add(model.Capitalised(space(i).String()), sizes.value())
		}
	}
	section.Add("Allocated since the last", bytesOf(c.allocated))
	section.Add("Promoted", bytesOf(c.promoted()))
	return section
}

func (c *closeup) describePhases(pause *collection) model.Section {
	section := model.Section{Title: "Phases"}
	for i := range c.rows {
		row := &c.rows[i]
		value := model.Duration(row.length).With(row.spreadText())
		switch {
		case row.word.role == roleWorkerStart || row.word.role == roleWorkerEnd:
			continue
		case row.traits&isCount != 0:
			value = model.UnitNumber.Of(float64(row.spread.after)).With(row.spreadText())
		case row.depth == 0 && row.traits&ofWorkers == 0 && pause.length > 0:
			value = value.With("(" + model.Share(min(row.length, pause.length), pause.length).String() + ")")
		}
		if row.spread.before == row.spread.capacity && row.traits&ofWorkers != 0 {
			value.Text = ""
		}
		section.Facts = append(section.Facts, model.Fact{Name: row.word.name, Value: value, Depth: int(row.depth)})
	}
	return section
}

func (v *view) describeAges(d *detail) model.Section {
	section := model.Section{Title: "Tenuring"}
	if d == nil {
		return section
	}
	if known(d.desiredSurvivors) {
		section.Add("Threshold", model.Count(int(d.threshold)).With("of "+strconv.Itoa(int(d.maxThreshold))))
		section.Add("Desired survivors", bytesOf(d.desiredSurvivors))
	}
	for age := range int(d.ages) {
		section.Add("Age "+strconv.Itoa(age+1), bytesOf(v.ages.At(d.firstAge+age)))
	}
	return section
}

func describeCPU(d *detail) model.Section {
	section := model.Section{Title: "CPU"}
	if d == nil {
		return section
	}
	if d.workers > 0 {
		section.Add("Workers", model.Count(int(d.workers)))
	}
	section.Add("User", seconds(float64(d.user)))
	section.Add("System", seconds(float64(d.system)))
	section.Add("Real", seconds(float64(d.real)))
	return section
}

func loggedLength(work model.Interval) model.Time { return work.Length() + model.Time(work.Ref) }

func describeWork(_ context.Context, work model.Interval) ([]model.Section, error) {
	section := model.Section{Title: "As logged"}
	if work.Ref != 0 {
		section.Add("Length", model.Duration(loggedLength(work)))
	}
	return filledSections(section), nil
}

func (v *view) describeSafepoint(_ context.Context, stop model.Interval) ([]model.Section, error) {
	section := model.Section{Title: "Of which"}
	if stop.Ref >= 0 {
		section.Add("Reaching it", model.Duration(model.Time(stop.Ref)))
	}
	if i, j := v.pauses.Starting(stop.Range); i < j && v.safepoints[0].Kinds[stop.Kind].Tone != model.ToneSafepoint {
		section.Add("GC pauses", model.Duration(min(v.pauses.Sum(i, j), stop.Length())))
	}
	return filledSections(section), nil
}
