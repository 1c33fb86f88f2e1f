package sched

import (
	"context"

	"fermata/model"
)

// Parts is what a trace gains from its threads.
type Parts struct {
	Sheets       []model.Sheet
	TrackSources []model.TrackSource
	Rules        []model.Rule
	Profiles     []model.Profile
}

// view builds the lanes and tables of some threads.
type view struct {
	*model.Threads
	all *model.Lazy[[]*thread] // measured over the whole trace
}

// PartsOf describes the threads of a trace, which may have none. It computes nothing until a part is used.
func PartsOf(threads *model.Threads) (parts Parts) {
	if threads == nil || threads.History == nil {
		return parts
	}
	v := &view{Threads: threads}
	v.all = model.NewLazy(func(ctx context.Context) ([]*thread, error) { return v.measure(ctx, model.Everything()) })
	parts.Sheets = v.sheets()
	parts.TrackSources = []model.TrackSource{
		{ID: model.ThreadsTrack, Title: "Threads", Auto: threads.ShowLanes, Build: v.tracks},
	}
	parts.Rules = []model.Rule{stallRule(threads)}
	if threads.Stacks != nil {
		parts.Sheets = append(parts.Sheets, v.waitSheet())
		parts.Profiles = []model.Profile{v.waitProfile()}
	}
	if threads.WaitedOn != nil {
		parts.Sheets = append(parts.Sheets, v.targetSheet())
	}
	return parts
}

// replayFrom returns where a replay must start in order to know every thread at a time.
func (v *view) replayFrom(at model.Time) model.Time {
	if v.Resumable {
		return at
	}
	return 0
}
