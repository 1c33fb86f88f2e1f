package ghc

import (
	"context"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/loaders/ghc/nonmoving"
	"fermata/loaders/ghc/profiles"
	"fermata/model"
	"fermata/model/bands"
)

// profiled is the profiles that a log may hold.
type profiled struct {
	program   *program
	heap      *model.Lazy[*bands.HeapProfile] // nil if none was recorded
	nonmoving []*nonmoving.Work               // by run
}

func newProfiled(g *program) profiled {
	p := profiled{program: g}
	for _, run := range g.runs {
		p.nonmoving = append(p.nonmoving, &run.nonmoving)
	}
	if g.has(eventlog.HeapProfSampleString, eventlog.HeapProfSampleCostCentre) {
		p.heap = model.NewLazy(p.log(eventlog.HeapProfBegin, eventlog.HeapProfCostCentre, eventlog.IPE,
			eventlog.HeapProfSampleBegin, eventlog.HeapBioProfSampleBegin,
			eventlog.HeapProfSampleCostCentre, eventlog.HeapProfSampleString).HeapProfile)
	}
	return p
}

func (p profiled) timeProfiles() []model.Profile {
	if !p.program.has(eventlog.ProfSampleCostCentre) {
		return nil
	}
	log := p.log(eventlog.HeapProfCostCentre, eventlog.ProfBegin, eventlog.ProfSampleCostCentre)
	samples := model.NewLazy(log.TimeProfile)
	return []model.Profile{{ID: model.CPUProfile, Measure: "time", Unit: model.UnitDuration, Samples: samples}}
}

func (p profiled) sheets() (sheets []model.Sheet) {
	add := func(id, title string, table func(context.Context, model.Range) (*model.Table, error), from ...eventlog.ID) {
		if p.program.has(from...) {
			sheets = append(sheets, model.Sheet{ID: id, Tab: model.TabProfiles, Title: title, Table: table})
		}
	}
	ticky := []eventlog.ID{eventlog.TickyCounterDef, eventlog.TickyCounterSample}
	perf := []eventlog.ID{eventlog.PerfName, eventlog.PerfCounter, eventlog.PerfTracepoint}
	censuses := func(_ context.Context, r model.Range) (*model.Table, error) {
		return nonmoving.CensusTable(p.nonmoving, r), nil
	}
	add("ticky", "Ticky counters", p.log(ticky...).TickyTable, ticky...)
	add("census", "Non-moving census", censuses, eventlog.NonmovingHeapCensus)
	add("perf", "Perf counters", p.log(perf...).PerfTable, perf...)
	return sheets
}

// log replays the whole log's events of some types.
func (p profiled) log(types ...eventlog.ID) profiles.Log {
	replay := func(ctx context.Context, visit func(profiles.Event)) error {
		return p.program.log.replay(ctx, model.Everything(), ordered.TypesOf(types...), func(e event) error {
			visit(profiles.Event{Event: e.Event, At: e.at, Run: e.stream.run, RunStart: e.stream.zero})
			return nil
		})
	}
	return profiles.Log{Replay: replay, End: p.program.end}
}
