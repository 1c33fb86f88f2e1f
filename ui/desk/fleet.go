package desk

import (
	"context"
	"slices"
)

// turnToOdd shows the trace that stands out, and has the inspector describe it, once a whole fleet has been read.
func (d *Desk) turnToOdd() {
	isDue := func(doc *Document) bool { return doc.builtFrom == nil }
	if d.oddShown || d.Scene.Fleet == nil || len(d.Arriving) > 0 || slices.ContainsFunc(d.Documents, isDue) {
		return
	}
	d.oddShown = true
	if odd := d.Scene.Fleet.Odd(); len(odd) > 0 && d.View.Part == 0 {
		d.Activate(odd[0])
		d.ScrollToTrack(odd[0], "")
	}
}

func (d *Desk) setOpen(part int, open bool) {
	arrangement := d.Documents[part].Notes.Arrangement
	if d.Scene.Compact && arrangement.Open != open {
		arrangement.Open = open
		d.TryArrangement(part, arrangement)
	}
}

// ToggleTrace opens or closes the tracks under a fleet's row.
func (d *Desk) ToggleTrace(part int) {
	d.setOpen(part, !d.Documents[part].Notes.Arrangement.Open)
	d.Activate(part)
}

// OpenTraces opens the tracks of every trace of a fleet, or closes them.
func (d *Desk) OpenTraces(open bool) {
	for _, doc := range d.Documents {
		doc.Notes.Arrangement.Open = open
	}
	d.Scene = d.arranged(d.Scene)
	d.host.OnChange(Viewport)
}

// ShowTrace opens the tracks of one trace alone, and turns to it.
func (d *Desk) ShowTrace(part int) {
	if part >= len(d.Documents) { // the table may be older than the closing of a trace
		return
	}
	d.OpenTraces(false)
	d.setOpen(part, true)
	d.Activate(part)
	d.ScrollToTrack(part, "")
}

// CompareBy makes every compact row show the track with an ID.
func (d *Desk) CompareBy(id string) {
	d.fleetTrack = id
	d.OpenTraces(false)
}

// ShareTracks gives every trace the active one's choice of tracks and their arrangement, and remembers that.
func (d *Desk) ShareTracks() {
	chosen := d.Active()
	for _, doc := range d.Documents {
		arrangement := chosen.Notes.Arrangement
		arrangement.Open = doc.Notes.Arrangement.Open
		doc.Notes.Shown, doc.Notes.Hidden, doc.Notes.Arrangement = chosen.Notes.Shown, chosen.Notes.Hidden, arrangement
		doc.only = chosen.only
	}
	d.compose()
	d.rememberEach(slices.Clone(d.Documents))
	d.host.Tell("Every trace now has the tracks of " + chosen.Source.Name)
}

// rememberEach saves one document at a time, so that a hundred writes do not hold up a frame.
func (d *Desk) rememberEach(docs []*Document) {
	if len(docs) == 0 {
		return
	}
	d.remember(docs[0])
	d.host.Loop.Go(context.Background(), func(context.Context) func() {
		return func() { d.rememberEach(docs[1:]) }
	})
}
