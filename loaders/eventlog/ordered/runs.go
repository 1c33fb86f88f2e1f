package ordered

import (
	"context"
	"iter"
	"time"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// PartialNote is the text of a LogMsg event which says that a log was made from a partial one. Such a log has its end
// marker, so nothing else would tell.
const PartialNote = "fermata: some events were missing from the log that this one was made from"

// Run is the segments that share a clock. Files that were joined end to end hold several, which follow one another on
// a trace's axis.
type Run struct {
	Segments []*Segment
	Start    uint64    // where its clock's zero lies on the axis
	Last     uint64    // the time of its latest event, on its own clock
	Wall     time.Time // at its clock's zero, if it says
}

// Partial reports whether any of the run's events are missing.
func (r *Run) Partial() bool { return len(r.Segments) > 1 || r.Segments[0].Partial }

// Types returns the types of event that occur in the run.
func (r *Run) Types() (types Types) {
	for _, segment := range r.Segments {
		types = types.Union(segment.Types)
	}
	return types
}

// Pages yields the pages of all the run's segments, in the order of the file.
func (r *Run) Pages() iter.Seq[*Page] {
	return func(yield func(*Page) bool) {
		for _, segment := range r.Segments {
			for page := range segment.Pages() {
				if !yield(page) {
					return
				}
			}
		}
	}
}

// Each visits the selected events in order.
func (r *Run) Each(ctx context.Context, selection Selection, visit func(*Item)) error {
	return Each(ctx, r.Pages(), selection, visit)
}

// Within selects the part of a range of the axis that a clock can show, given where on the axis its zero lies.
// It returns false if there is none.
func Within(axis model.Range, zero uint64, types Types) (Selection, bool) {
	selection := Select(types)
	selection.From = max(uint64(max(axis.From, 0)), zero) - zero
	if axis.To < model.Forever {
		selection.Through = uint64(axis.To) - zero - 1
	}
	return selection, axis == model.Everything() || axis.Length() > 0 && axis.To > 0 && uint64(axis.To) > zero
}

// Axis describes the log's time axis and nothing else, which is enough to read times that a user gives.
func (l *Log) Axis(name string) *model.Trace {
	trace := &model.Trace{Name: name}
	for _, run := range l.Runs {
		trace.Duration = onAxis(run.Start) + onAxis(run.Last)
		trace.Runs = append(trace.Runs, model.Run{Range: model.Range{From: onAxis(run.Start), To: trace.Duration}, Wall: run.Wall})
	}
	return trace
}

func onAxis(time uint64) model.Time { return model.Time(min(time, uint64(model.Forever/2))) }

func (l *Log) findRuns(ctx context.Context) error {
	var run *Run
	for _, segment := range l.Segments {
		switch {
		case run == nil:
			run = new(Run)
			l.Runs = append(l.Runs, run)
		case segment.first != nil && segment.first.Block.StartsOver(segment.first.Earliest, run.Last):
			run = &Run{Start: uint64(onAxis(run.Start) + onAxis(run.Last))}
			l.Runs = append(l.Runs, run)
		default:
			segment.Partial = true
		}
		run.Segments = append(run.Segments, segment)
		run.Last = max(run.Last, segment.Last)
		if err := run.readProcess(ctx, segment); err != nil {
			return err
		}
	}
	return nil
}

// readProcess reads what a segment says about its process.
func (r *Run) readProcess(ctx context.Context, segment *Segment) error {
	created := !segment.Types.Has(eventlog.CapsetCreate)
	types := TypesOf(eventlog.WallClockTime, eventlog.CapsetCreate, eventlog.CapsetAssignCap, eventlog.LogMsg)
	return Each(ctx, segment.Pages(), Select(types), func(item *Item) {
		switch item.ID {
		case eventlog.WallClockTime:
			if seconds := item.Number("seconds"); r.Wall.IsZero() && seconds > 0 && seconds < 1<<33 {
				r.Wall = time.Unix(int64(seconds), int64(item.Number("nanoseconds"))).Add(-time.Duration(onAxis(item.Time)))
			}
		case eventlog.CapsetCreate:
			created = true
		case eventlog.CapsetAssignCap:
			// A newer runtime repeats its start-up events for a late listener, in reverse.
			segment.Partial = segment.Partial || !created
		default:
			segment.Partial = segment.Partial || string(item.Payload) == PartialNote
		}
	})
}
