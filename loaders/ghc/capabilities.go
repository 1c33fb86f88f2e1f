package ghc

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fermata/loaders/eventlog"
	"fermata/model"
	"fermata/model/sched"
)

func (s *stream) title() string {
	if !s.isCap() {
		return "Global"
	}
	if s.run > 0 {
		return fmt.Sprintf("Cap %d, run %d", s.number, s.run+1)
	}
	return "Cap " + strconv.Itoa(int(s.number))
}

func (s *stream) trackID() string {
	if s.run > 0 {
		return fmt.Sprintf("cap%d-run%d", s.number, s.run+1)
	}
	return "cap" + strconv.Itoa(int(s.number))
}

// disabledTimes returns, by number, when each of the run's capabilities was disabled.
func (h *runHistory) disabledTimes() map[uint16][]model.Range {
	times := map[uint16][]model.Range{}
	for _, change := range h.switches.Between(0, h.switches.Len()) {
		ranges := times[change.number]
		switch open := len(ranges) > 0 && ranges[len(ranges)-1].To == model.Forever; {
		case change.enabled && open:
			ranges[len(ranges)-1].To = change.time
		case !change.enabled && !open:
			times[change.number] = append(ranges, model.Range{From: change.time, To: model.Forever})
		}
	}
	return times
}

func overlap(ranges []model.Range, r model.Range) (total model.Time) {
	for _, other := range ranges {
		total += other.Clip(r).Length()
	}
	return total
}

// usage is how capabilities spent their time.
type usage struct {
	busy           model.Totals
	idle, disabled model.Time
}

func (s *stream) usage(r model.Range) usage {
	r = r.Clip(s.process.extent).Clip(s.lane.Extent())
	u := usage{busy: s.lane.Totals(r), idle: r.Length()}
	for _, time := range u.busy {
		u.idle -= time
	}
	u.disabled = min(overlap(s.process.disabled[s.number], r), u.idle)
	u.idle -= u.disabled
	return u
}

func (p *process) usage(r model.Range) (sum usage) {
	for _, c := range p.caps {
		sum.add(c.usage(r))
	}
	return sum
}

// mutatorUsage leaves out the stops, during which a capability can look idle though it has work.
func (p *process) mutatorUsage(r model.Range) usage {
	u := p.usage(r)
	open := model.Time(max(float64(u.available())-float64(p.stops.Lost(r))*float64(len(p.caps)), 0))
	return usage{busy: model.Totals{capRunning - 1: u.running()}, idle: min(max(open-u.running(), 0), u.idle)}
}

func (u *usage) add(other usage) {
	for state, time := range other.busy {
		u.busy[state] += time
	}
	u.idle, u.disabled = u.idle+other.idle, u.disabled+other.disabled
}

func (u usage) running() model.Time { return u.busy[capRunning-1] }

// available is the time for which the capabilities were known and enabled.
func (u usage) available() model.Time { return u.busy[0] + u.busy[1] + u.busy[2] + u.busy[3] + u.idle }

// capabilities shows the capabilities, as lanes and in a table.
type capabilities struct {
	program     *program
	threads     *model.Threads
	codec       *codec
	style       model.LaneStyle
	hasCensuses bool
}

func newCapabilities(g *program, threads *model.Threads, codec *codec) *capabilities {
	v := &capabilities{program: g, threads: threads, codec: codec}
	v.hasCensuses = slices.ContainsFunc(g.processes, func(p *process) bool { return p.censuses.Len() > 0 })
	v.style = model.LaneStyle{Idle: "idle", States: [model.BusyStates]model.StateStyle{
		{Name: "running", Tone: model.ToneRunning},
		{Name: "GC", Tone: model.ToneGC, Strip: true, Stopped: true},
		{Name: "GC wait", Tone: model.ToneGCWait, Strip: true, Stopped: true},
	}}
	if !g.has(eventlog.RunThread) {
		v.style.Idle, v.style.States[capRunning-1].Name = "threads not recorded", ""
	}
	if g.has(eventlog.EdenStartReceive) {
		v.style.States[capOther-1] = model.StateStyle{Name: "receiving", Tone: model.ToneConcurrent}
	} else if v.hasCensuses {
		v.style.States[capOther-1] = model.StateStyle{
			Name: "heap census", Tone: model.ToneSafepoint, Strip: true, Stopped: true,
		}
	}
	return v
}

func (v *capabilities) table(_ context.Context, r model.Range) (*model.Table, error) {
	headings := []model.Heading{
		{Title: "Capability"}, {Title: "Running", Unit: model.UnitDuration}, {Title: "GC work", Unit: model.UnitDuration},
		{Title: "GC wait", Unit: model.UnitDuration}, {Title: "Idle", Unit: model.UnitDuration},
		{Title: "Disabled", Unit: model.UnitDuration},
		{Title: "Allocated", Unit: model.UnitBytes}, {Title: "Created", Unit: model.UnitInstant},
	}
	if v.hasCensuses {
		headings = append(headings, model.Heading{Title: "Heap census", Unit: model.UnitDuration})
	}
	rows := make([]model.Row, len(v.program.caps))
	for i, c := range v.program.caps {
		u := c.usage(r)
		var allocated model.Value
		if v.program.has(eventlog.HeapAllocated) {
			allocated = model.Bytes(c.allocatedIn(c.process.counted(r)))
		}
		rows[i] = model.Row{Place: c.lane.Extent(), Cells: []model.Value{
			model.Text(c.title()), model.Duration(u.running()), model.Duration(u.busy[capCollecting-1]),
			model.Duration(u.busy[capWaiting-1]),
			model.Duration(u.idle), model.Duration(u.disabled), allocated, model.Instant(c.created),
		}}
		if v.hasCensuses {
			rows[i].Cells = append(rows[i].Cells, model.Duration(u.busy[capOther-1]))
		}
	}
	table := model.NewTable(headings, rows)
	table.Track = func(row int) string { return v.program.caps[row].trackID() }
	return table, nil
}

// label names the thread of a run, and says on idle time why the last thread stopped.
func (v *capabilities) label(c *stream, span model.Segment) string {
	switch {
	case span.State == capRunning:
		return v.threads.Name(threadKey(c.run, span.Tag), span.To)
	case span.Reason == reasonSync:
		return "stopping the other capabilities"
	case span.Reason == reasonCensus:
		return "heap census"
	case span.State != capIdle:
		return v.style.States[span.State-1].Name
	case span.Reason == reasonUnrecorded:
		return "not recorded"
	case overlap(c.process.disabled[c.number], span.Range) > span.Length()/2:
		return "disabled"
	}
	last, _ := c.lane.At(span.From - 1)
	thread := threadKey(c.run, last.Tag)
	_, isManager := v.threads.Internal[thread]
	// The runtime's managers go back to waiting in a foreign call, which tells nothing about the program.
	if span.Reason == 0 || last.State != capRunning || isManager {
		return ""
	}
	return v.threads.Name(thread, span.From) + " " + strings.TrimPrefix(status(span.Reason).String(), "thread ")
}

func (v *capabilities) tracks(p *process) []model.Track {
	tracks := make([]model.Track, len(p.caps))
	for i, c := range p.caps {
		style := new(v.style)
		style.Label = func(span model.Segment) string { return v.label(c, span) }
		tracks[i] = model.Track{
			ID: c.trackID(), Title: c.title(),
			Shape: model.Band{Lane: &c.lane, Style: style, Instants: (&instants{codec: v.codec, stream: c}).fetch},
			Inspect: func(_ context.Context, clicked model.Interval) ([]model.Section, error) {
				span, known := c.lane.At(clicked.From)
				if !known || span.State != capRunning {
					return nil, nil
				}
				section := sched.Section(v.threads, threadKey(c.run, span.Tag), span.To)
				if span.Reason != 0 {
					section.Add("Stopped", model.Text(status(span.Reason).String()))
				}
				return []model.Section{section}, nil
			},
		}
	}
	return tracks
}

func lanesOf(caps []*stream) []*model.Lane {
	lanes := make([]*model.Lane, len(caps))
	for i, c := range caps {
		lanes[i] = &c.lane
	}
	return lanes
}
