// Package nonmoving holds the work of GHC's non-moving collector: its phases, its censuses and their heap map.
package nonmoving

import (
	"fermata/loaders/eventlog"
	"fermata/model"
)

// census is the state of one size class of the non-moving heap after a collection.
type census struct {
	time           model.Time
	blockSize      uint64
	active, filled uint32 // segments
	live           uint32 // blocks
}

// The phases of the non-moving collector. Marking goes on inside the synchronisation, which stops the program.
const (
	phaseMark = iota
	phaseSync
	phaseSweep
	phaseCount
)

// Work is what the collector did in one run. A copy is a snapshot.
type Work struct {
	phases   [phaseCount]model.Intervals
	began    [phaseCount]model.Time
	open     [phaseCount]bool
	censuses model.Column[census]
}

func phaseKind(phase int) model.Kind {
	return [...]model.Kind{
		phaseMark:  {Name: "Concurrent mark", Tone: model.ToneConcurrent},
		phaseSync:  {Name: "Post-mark synchronisation", Tone: model.ToneRemark},
		phaseSweep: {Name: "Concurrent sweep", Tone: model.ToneSurvivor},
	}[phase]
}

// SyncKind is the kind of the phase that stops the program.
func SyncKind() model.Kind { return phaseKind(phaseSync) }

// Syncs lists the times that the collector stopped the program to finish marking.
func (n *Work) Syncs() *model.Intervals { return &n.phases[phaseSync] }

// Marked reports whether the collector has run.
func (n *Work) Marked() bool { return n.phases[phaseMark].Len() > 0 }

// Note takes in an event, and passes over those that are not the collector's.
func (n *Work) Note(t model.Time, id eventlog.ID, payload []byte) {
	switch id {
	case eventlog.ConcMarkBegin:
		n.began[phaseMark], n.open[phaseMark] = t, true
	case eventlog.ConcSyncBegin:
		n.began[phaseSync], n.open[phaseSync] = t, true
	case eventlog.ConcSweepBegin:
		n.began[phaseSweep], n.open[phaseSweep] = t, true
	case eventlog.ConcMarkEnd:
		n.end(phaseMark, t)
	case eventlog.ConcSyncEnd:
		n.end(phaseSync, t)
	case eventlog.ConcSweepEnd:
		n.end(phaseSweep, t)
	case eventlog.NonmovingHeapCensus:
		e := eventlog.Event{ID: id, Payload: payload}
		size := e.Number("block_size")
		if log, isOld := e.Get("log_block_size"); isOld {
			size = 1 << min(log.Number, 31)
		}
		n.censuses.Append(census{t, size, uint32(e.Number("active")), uint32(e.Number("filled")), uint32(e.Number("live"))})
	}
}

func (n *Work) end(phase int, t model.Time) {
	if list := &n.phases[phase]; n.open[phase] {
		list.Append(model.Interval{Range: model.Range{From: n.began[phase], To: t}, Kind: list.Intern(phaseKind(phase))})
	}
	n.open[phase] = false
}

// Tracks returns the track of the phases, if there were any.
func (n *Work) Tracks(id string) []model.Track {
	var rows []*model.Intervals
	for phase := range n.phases {
		if n.phases[phase].Len() > 0 {
			rows = append(rows, &n.phases[phase])
		}
	}
	if rows == nil {
		return nil
	}
	return []model.Track{{ID: id, Title: "Non-moving GC", Shape: model.Bars{Rows: rows}}}
}

// Sections sums the phases that start in r.
func (n *Work) Sections(r model.Range) []model.Section {
	section := model.Section{Title: "Non-moving collector"}
	for phase := range n.phases {
		list := &n.phases[phase]
		if i, j := list.Starting(r); i < j {
			longest := list.At(list.Longest(i, j)).Range
			section.Add(phaseKind(phase).Name, model.Duration(list.Sum(i, j)).With("("+model.Counted(j-i, "time")+")"))
			section.Facts = append(section.Facts, model.Fact{Name: "Longest",
				Value: model.Duration(longest.Length()), Depth: 1, Place: &longest})
		}
	}
	return []model.Section{section}
}

// CensusTable lists the size classes in use at each census in r.
func CensusTable(runs []*Work, r model.Range) *model.Table {
	var rows []census
	for _, run := range runs {
		for _, c := range run.censuses.Between(0, run.censuses.Len()) {
			if r.Contains(c.time) && c.active|c.filled|c.live != 0 {
				rows = append(rows, c)
			}
		}
	}
	return &model.Table{
		Headings: []model.Heading{
			{Title: "Time", Unit: model.UnitInstant}, {Title: "Block size", Unit: model.UnitBytes},
			{Title: "Active segments", Unit: model.UnitCount},
			{Title: "Filled segments", Unit: model.UnitCount}, {Title: "Live blocks", Unit: model.UnitCount},
			{Title: "Live data", Unit: model.UnitBytes},
		},
		Len: len(rows),
		Cell: func(row, column int) model.Value {
			c := rows[row]
			return [...]model.Value{
				model.Instant(c.time), model.Bytes(c.blockSize), model.Count(c.active), model.Count(c.filled),
				model.Count(c.live), model.Bytes(c.blockSize * uint64(c.live)),
			}[column]
		},
		Place: func(row int) model.Range { return model.Range{From: rows[row].time, To: rows[row].time} },
	}
}
