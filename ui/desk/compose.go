package desk

import (
	"context"
	"slices"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline"
	"fermata/timeline/scenes"
	"fermata/ui/task"
)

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
	docs := d.showable()
	if len(docs) == 0 {
		return nil
	}
	spec := scenes.Spec{Alignment: d.Alignment, Thresholds: d.host.Thresholds}
	zone := d.zone
	var snapshots []*model.Trace
	for _, doc := range docs {
		spec.Inputs = append(spec.Inputs, doc.input())
		snapshots = append(snapshots, doc.Load.Trace)
	}
	return func(ctx context.Context) func() {
		for i, snapshot := range snapshots {
			if spec.Inputs[i].Trace == nil {
				spec.Inputs[i].Trace = analysis.Enrich(snapshot.In(zone))
			}
		}
		scene, err := scenes.Build(ctx, spec)
		return func() {
			for i, doc := range docs {
				if !spec.Inputs[i].Quick {
					doc.built, doc.builtFrom = spec.Inputs[i], snapshots[i]
				}
			}
			d.complain(err)
			d.install(scene, docs)
		}
	}
}

// input is the document's part of a spec. Its Trace is nil unless an earlier scene was built from the same snapshot.
func (doc *Document) input() scenes.Input {
	var input scenes.Input
	if doc.builtFrom == doc.Load.Trace {
		input = doc.built
	} else if doc.Settled { // pairing reads every event, so it waits for the last snapshot
		input = scenes.Input{Pairs: doc.Notes.Pairs, Pauses: doc.Notes.Pauses}
	}
	input.Offset = doc.Offset
	input.Picks = scenes.Picks{Only: doc.only, Shown: doc.Notes.Shown, Hidden: doc.Notes.Hidden, Quick: !doc.Settled}
	if doc.pathLanes != "" {
		input.Shown = including(input.Shown, doc.pathLanes)
	}
	return input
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

func (d *Desk) install(scene *scenes.Scene, docs []*Document) {
	var arrived []*Document
	for _, doc := range docs {
		if doc.closed {
			d.compose()
			return
		}
		if slices.Contains(d.Arriving, doc) {
			arrived = append(arrived, doc)
		}
	}
	change := Data | Viewport | Bookmarks
	for _, doc := range arrived {
		change = Everything
		d.Arriving = excluding(d.Arriving, doc)
		if doc.batch.replaces {
			doc.batch.replaces = false
			d.replace(doc.batch.keepsView)
		}
	}
	d.Documents, d.View.Part = docs, min(d.View.Part, len(docs)-1)
	d.follow(scene)
	d.Scene = d.arranged(scene)
	d.placeBookmarks()
	d.keepItemInSight()
	d.host.OnChange(change)
	for _, doc := range arrived {
		d.host.OnOpen(doc)
	}
	d.turnToOdd()
	d.searchAgain()
}

func (d *Desk) replace(keepView bool) {
	for _, old := range d.Documents {
		d.close(old)
	}
	d.Scene, d.Baseline = nil, nil
	if keepView {
		d.point(d.Overlay.Cursor, timeline.Hit{})
	} else {
		d.reset()
	}
}

// reset forgets all that belonged to the traces that were open.
func (d *Desk) reset() {
	d.View = timeline.View{Clock: d.View.Clock, SkipEmpty: d.View.SkipEmpty, Range: d.View.Range}
	d.fleetTrack, d.oddShown = "", false
	d.Overlay = timeline.Overlay{}
	d.Hit = timeline.Hit{}
	d.ScrollTarget = nil
	d.Baseline = nil
	d.fitted, d.stop, d.history = true, -1, history{}
	d.Player.stop()
	d.Search.clear()
}

// follow keeps a view that was fitted, or at the end, so as the trace grows.
func (d *Desk) follow(scene *scenes.Scene) {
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
func (d *Desk) SetAlignment(alignment scenes.Alignment, offset model.Time) {
	d.Alignment, d.Active().Offset, d.fitted = alignment, offset, true
	d.Deselect()
	d.compose()
}
