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

// Prepare builds the index of some threads, which may be nil, so that the first question about them need not.
func Prepare(ctx context.Context, threads *model.Threads) error {
	if threads == nil || threads.History == nil {
		return nil
	}
	_, err := indexOf(ctx, threads)
	return err
}

// PartsOf describes the threads of a trace, which may have none. It computes nothing until a part is used.
func PartsOf(threads *model.Threads) (parts Parts) {
	if threads == nil || threads.History == nil {
		return parts
	}
	sheet := func(id, title string, table func(*index, context.Context, model.Range) (*model.Table, error)) {
		parts.Sheets = append(parts.Sheets, model.Sheet{ID: id, Tab: model.TabThreads, Title: title, Table: ask(threads, table)})
	}
	sheet("threads", "Threads", (*index).threadTable)
	parts.TrackSources = []model.TrackSource{
		{ID: model.ThreadsTrack, Title: "Threads", Auto: threads.ShowLanes, Build: ask(threads, (*index).laneTracks)},
		{ID: countsTrack, Title: "Threads over time", Build: ask(threads, (*index).countTracks)},
	}
	if threads.Labelled {
		sheet("threads-by-label", "By label", (*index).labelTable)
		sheet("threads-by-family", "By label, ignoring numbers", (*index).familyTable)
		parts.TrackSources = append(parts.TrackSources, model.TrackSource{
			ID: familiesTrack, Title: "Threads alive, by family", Build: ask(threads, (*index).familyTracks),
		})
	}
	if threads.Stacks != nil {
		sheet("waits", "Waits by stack", (*index).stackTable)
		parts.Profiles = []model.Profile{waitProfile(threads)}
	}
	if threads.WaitedOn != nil {
		sheet("waits-by-target", "Waits by lock, peer or file", (*index).targetTable)
	}
	return parts
}

// ask makes a function of a method of the index, which is built when it is first needed.
func ask[Q, A any](
	threads *model.Threads, method func(*index, context.Context, Q) (A, error),
) func(context.Context, Q) (A, error) {
	return func(ctx context.Context, question Q) (answer A, err error) {
		x, err := indexOf(ctx, threads)
		if err != nil {
			return answer, err
		}
		return method(x, ctx, question)
	}
}
