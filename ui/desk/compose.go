package desk

import (
	"context"
	"errors"
	"slices"

	"fermata/internal/config"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline"
	"fermata/ui/task"
)

// sitting is a document as it was when a scene was asked for.
type sitting struct {
	doc         *Document
	raw, shaped *model.Trace
	unshaped    error
	notes       config.Notes
}

// compose builds the scene again from the newest snapshots.
func (d *Desk) compose() { d.composing.Run(d.sceneJob) }

// showable returns the documents of the next scene, in the order in which they were opened.
func (d *Desk) showable() []*Document {
	ready := slices.DeleteFunc(slices.Clone(d.Arriving), func(doc *Document) bool { return doc.Load.Trace == nil })
	if !slices.ContainsFunc(ready, func(doc *Document) bool { return doc.batch.replaces }) {
		ready = append(ready, d.Documents...)
	}
	slices.SortFunc(ready, func(a, b *Document) int { return a.order - b.order })
	return ready
}

func (d *Desk) sceneJob() task.Job {
	var sittings []sitting
	var picks []timeline.Picks
	var nudges []model.Time
	for _, doc := range d.showable() {
		s := sitting{doc: doc, raw: doc.Load.Trace, notes: doc.Notes}
		if doc.shapedFor == s.raw {
			s.shaped, s.unshaped = doc.shaped, doc.unshaped
		} else if !doc.Settled {
			s.notes = config.Notes{} // pairing reads every event, so it waits for the last snapshot
		}
		sittings, nudges = append(sittings, s), append(nudges, doc.Nudge)
		picks = append(picks, timeline.Picks{Only: doc.only, Shown: doc.Notes.Shown, Hidden: doc.Notes.Hidden, Quick: !doc.Settled})
	}
	if len(sittings) == 0 {
		return nil
	}
	alignment := d.Alignment
	return func(ctx context.Context) func() {
		var problems []error
		traces := make([]*model.Trace, len(sittings))
		for i := range sittings {
			sittings[i].shape(ctx)
			traces[i], problems = sittings[i].shaped, append(problems, sittings[i].unshaped)
		}
		parts, misaligned := timeline.Align(traces, alignment, nudges)
		scene, unbuilt := timeline.Compose(ctx, parts, picks)
		return func() {
			d.complain(errors.Join(append(problems, misaligned, unbuilt)...))
			d.install(scene, sittings, picks)
		}
	}
}

// complain tells of a problem once, however often a growing trace is composed again.
func (d *Desk) complain(problem error) {
	if problem == nil {
		d.Problem = ""
	} else if d.Problem != problem.Error() {
		d.Problem = problem.Error()
		d.host.Tell(d.Problem)
	}
}

// shape applies the user's pairs and pauses. Those that no longer fit the trace are passed over.
func (s *sitting) shape(ctx context.Context) {
	if s.shaped != nil {
		return
	}
	s.shaped = analysis.Enrich(s.raw)
	for _, reshape := range analysis.Reshapings(s.notes.Pairs, s.notes.Pauses) {
		trace, err := reshape(ctx, s.shaped)
		if s.unshaped = errors.Join(s.unshaped, err); err == nil {
			s.shaped = trace
		}
	}
}

func (d *Desk) install(scene *timeline.Scene, sittings []sitting, picks []timeline.Picks) {
	var docs, arrived []*Document
	for i, s := range sittings {
		if s.doc.closed {
			d.compose()
			return
		}
		if docs = append(docs, s.doc); slices.Contains(d.Arriving, s.doc) {
			arrived = append(arrived, s.doc)
		}
		if !picks[i].Quick {
			s.doc.shapedFor, s.doc.shaped, s.doc.unshaped = s.raw, s.shaped, s.unshaped
		}
	}
	change := Data | Viewport | Bookmarks
	for _, doc := range arrived {
		change, d.Arriving = Everything, excluding(d.Arriving, doc)
		if doc.batch.replaces {
			doc.batch.replaces = false
			d.replace(doc.batch.keepsView)
		}
	}
	d.Documents, d.View.Part = docs, min(d.View.Part, len(docs)-1)
	d.follow(scene)
	d.Scene = scene
	d.placeBookmarks()
	d.host.OnChange(change)
	for _, doc := range arrived {
		d.host.OnOpen(doc)
	}
	d.searchAgain()
}

func (d *Desk) replace(keepView bool) {
	for _, old := range d.Documents {
		d.close(old)
	}
	if d.Scene, d.Baseline = nil, nil; keepView {
		d.point(d.Overlay.Cursor, timeline.Hit{})
	} else {
		d.reset()
	}
}

// reset forgets all that belonged to the traces that were open.
func (d *Desk) reset() {
	d.View = timeline.View{Clock: d.View.Clock, Range: d.View.Range}
	d.Overlay, d.Hit, d.Sought, d.Baseline = timeline.Overlay{}, timeline.Hit{}, nil, nil
	d.fitted, d.stop, d.history = true, -1, history{}
	d.Player.stop()
	d.Search.clear()
}

// follow keeps a view that was fitted, or at the end, so as the trace grows.
func (d *Desk) follow(scene *timeline.Scene) {
	extent := scene.Extent()
	switch {
	case d.fitted:
		d.View.Range = extent
	case d.Scene != nil && d.View.Range.To >= d.Scene.Extent().To && d.Active().Settled:
		d.View.Range = timeline.Confine(d.View.Range.Shift(extent.To-d.View.Range.To), extent)
	case d.Active().Settled:
		d.View.Range = timeline.Confine(d.View.Range, extent)
	}
}

// SetAlignment puts the traces on one axis in another way, and moves one of them on by hand.
func (d *Desk) SetAlignment(alignment timeline.Alignment, nudge model.Time) {
	d.Alignment, d.Active().Nudge, d.fitted = alignment, nudge, true
	d.Deselect()
	d.compose()
}
