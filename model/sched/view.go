package sched

import (
	"context"

	"fermata/model"
)

// Parts is what a trace gains from its threads.
type Parts struct {
	Sheets       []model.Sheet
	TrackSources []model.TrackSource
	Profiles     []model.Profile
}

// view builds the lanes and tables of some threads.
type view struct {
	*model.Threads
	index  *model.Lazy[*index]
	groups *model.Lazy[groupCounts] // once it is built, the index's lives have their groups
	all    *model.Lazy[*tally]      // of the whole trace
}

type viewKey struct{}

// viewOf returns the one view of some threads that have a history.
func viewOf(threads *model.Threads) *view {
	v := &view{Threads: threads}
	v.index = model.NewLazy(func(ctx context.Context) (*index, error) { return buildIndex(ctx, threads) })
	v.all = model.NewLazy(func(ctx context.Context) (*tally, error) { return v.measure(ctx, model.Everything()) })
	v.groups = model.NewLazy(v.numberGroups)
	kept, _ := threads.Index.LoadOrStore(viewKey{}, v)
	return kept.(*view)
}

// Prepare builds the index of some threads, which may be nil, so that the first question about them need not.
func Prepare(ctx context.Context, threads *model.Threads) error {
	if threads == nil || threads.History == nil {
		return nil
	}
	_, err := viewOf(threads).index.Get(ctx)
	return err
}

// PartsOf describes the threads of a trace, which may have none. It computes nothing until a part is used.
func PartsOf(threads *model.Threads) (parts Parts) {
	if threads == nil || threads.History == nil {
		return parts
	}
	v := viewOf(threads)
	parts.Sheets = v.sheets()
	parts.TrackSources = []model.TrackSource{
		{ID: model.ThreadsTrack, Title: "Threads", Auto: threads.ShowLanes, Build: v.tracks},
		{ID: countsTrack, Title: "Threads over time", Build: v.countTracks},
	}
	if threads.Labelled {
		families := model.TrackSource{ID: familiesTrack, Title: "Threads alive, by family", Build: v.familyTracks}
		parts.TrackSources = append(parts.TrackSources, families)
	}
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
