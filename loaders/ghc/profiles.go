package ghc

import (
	"context"

	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/nonmoving"
	"fermata/loaders/ghc/profiles"
	"fermata/model"
)

func (s *snapshot) profileSheets() (sheets []model.Sheet) {
	add := func(present bool, id, title string, table func(context.Context, model.Range) (*model.Table, error)) {
		if present {
			sheets = append(sheets, model.Sheet{ID: id, Tab: model.TabProfiles, Title: title, Table: table})
		}
	}
	add(s.classes&classTicky != 0, "ticky", "Ticky counters", s.profileLog(classTicky).TickyTable)
	add(s.has(eventlog.NonmovingHeapCensus), "census", "Non-moving census", s.censusTable)
	add(s.classes&classPerf != 0, "perf", "Perf counters", s.profileLog(classPerf).PerfTable)
	return sheets
}

// profileLog replays the whole log's events of one class.
func (s *snapshot) profileLog(of class) profiles.Log {
	log := profiles.Log{End: s.end}
	for _, run := range s.runs {
		log.RunStarts = append(log.RunStarts, run.start)
	}
	log.Replay = func(ctx context.Context, visit func(profiles.Event)) error {
		return s.replay(ctx, s.streams, model.Everything(), of, func(e *event, payload fields) error {
			visit(profiles.Event{Event: e.whole(payload), At: e.time, Run: s.streams[e.stream].run})
			return nil
		})
	}
	return log
}

func (s *snapshot) nonmovingWork() []*nonmoving.Work {
	work := make([]*nonmoving.Work, len(s.runs))
	for i, run := range s.runs {
		work[i] = &run.nonmoving
	}
	return work
}

func (s *snapshot) censusTable(_ context.Context, r model.Range) (*model.Table, error) {
	return nonmoving.CensusTable(s.nonmovingWork(), r), nil
}
