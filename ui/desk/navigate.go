package desk

import (
	"slices"
	"time"

	"fermata/model"
	"fermata/timeline"
)

const (
	maxUndo = 200
	// Moves of one sort that follow each other this closely, like the notches of a wheel, are undone as one.
	gesturePause = 500 * time.Millisecond
	jumpMargin   = 1.5
	fitMargin    = 0.03
)

// Gesture names a sort of move. Moves of the empty gesture are each undone alone.
type Gesture string

// place is what undo restores.
type place struct {
	view, selection model.Range
	fitted          bool
}

type history struct {
	back, forward []place
	gesture       Gesture
	when          time.Time
	held          bool // a drag is in progress, however long it rests
}

func (d *Desk) place() place { return place{d.View.Range, d.Overlay.Selection, d.fitted} }

// move goes to a place, and notes the one that it leaves.
func (d *Desk) move(to place, gesture Gesture) {
	from, h := d.place(), &d.history
	if to == from {
		return
	}
	if gesture == "" || gesture != h.gesture || !h.held && time.Since(h.when) > gesturePause {
		h.back = append(h.back[max(len(h.back)-maxUndo, 0):], from)
	}
	h.forward, h.gesture, h.when = nil, gesture, time.Now()
	d.arrive(to)
}

func (d *Desk) arrive(to place) {
	var change Change
	if to.fitted {
		to.view = d.Scene.Extent()
	}
	if to.view != d.View.Range {
		change |= Viewport
	}
	if to.selection != d.Overlay.Selection {
		change |= Selection
	}
	d.View.Range, d.Overlay.Selection, d.fitted = to.view, to.selection, to.fitted
	d.host.OnChange(change)
}

// Hold says that a drag has begun or ended.
func (d *Desk) Hold(held bool) { d.history.held, d.history.gesture = held, "" }

// CanUndo reports whether there is a move to undo.
func (d *Desk) CanUndo() bool { return len(d.history.back) > 0 }

// CanRedo reports whether there is an undone move to make again.
func (d *Desk) CanRedo() bool { return len(d.history.forward) > 0 }

// Undo goes back to the view and selection before the last move.
func (d *Desk) Undo() { d.travel(&d.history.back, &d.history.forward) }

// Redo undoes Undo.
func (d *Desk) Redo() { d.travel(&d.history.forward, &d.history.back) }

func (d *Desk) travel(from, to *[]place) {
	last := len(*from) - 1
	target := (*from)[last]
	*from = (*from)[:last]
	*to = append(*to, d.place())
	d.history.gesture = ""
	d.arrive(target)
}

func (d *Desk) looking(view model.Range) place {
	view = timeline.Confine(view, d.Scene.Extent())
	return place{view, d.Overlay.Selection, view == d.Scene.Extent()}
}

// Look shows a range, or as much of it as lies in the scene.
func (d *Desk) Look(view model.Range, gesture Gesture) { d.move(d.looking(view), gesture) }

// Zoom scales the view's length about an instant.
func (d *Desk) Zoom(about model.Time, factor float64) {
	skipped := d.View.Skipped(d.Scene)
	view, extent := skipped.ShortenRange(d.View.Range), skipped.ShortenRange(d.Scene.Extent())
	d.Look(skipped.RestoreRange(timeline.Zoom(view, extent, skipped.Shorten(about), factor)), "zoom")
}

// Pan moves the view by a share of its length.
func (d *Desk) Pan(share float64) { d.PanFrom(d.View, share) }

// PanFrom shows what lies a share of its length beside an earlier view.
func (d *Desk) PanFrom(start timeline.View, share float64) {
	skipped := start.Skipped(d.Scene)
	view := skipped.ShortenRange(start.Range)
	view = view.Shift(model.Time(float64(view.Length()) * share))
	view = timeline.Confine(view, skipped.ShortenRange(d.Scene.Extent()))
	d.Look(skipped.RestoreRange(view), "pan")
}

// FitAll shows everything, and goes on doing so while the trace grows.
func (d *Desk) FitAll() { d.Look(d.Scene.Extent(), "") }

// FitSelection fills the view with the selection, or else the item that was clicked, or else everything.
func (d *Desk) FitSelection() {
	switch item := d.Overlay.Item; {
	case item != nil && item.Length() > 0:
		d.Look(timeline.Around(item.Range, d.Scene.Extent(), 4*fitMargin), "")
	case d.Selected():
		d.Look(timeline.Around(d.Overlay.Selection, d.Scene.Extent(), fitMargin), "")
	default:
		d.FitAll()
	}
}

// ScrollTracks scrolls to a number of layout units from the top.
func (d *Desk) ScrollTracks(to float64) {
	d.ScrollTarget = nil
	if to != d.View.Scroll {
		d.View.Scroll = to
		d.host.OnChange(Viewport)
	}
}

// Select makes a range the subject of all figures.
func (d *Desk) Select(r model.Range, gesture Gesture) {
	d.Evidence = false
	if d.Overlay.Cursor != nil || d.Hit.Details != nil {
		d.Point(nil, timeline.Hit{})
	}
	to := d.place()
	to.selection = r.Clip(d.Scene.Extent())
	if to.selection.Length() == 0 {
		to.selection = model.Range{}
	}
	d.move(to, gesture)
}

// Deselect drops the selection and the cursor.
func (d *Desk) Deselect() { d.Select(model.Range{}, "") }

func (d *Desk) point(cursor *model.Time, hit timeline.Hit) {
	d.Overlay.Cursor, d.Overlay.Item, d.Hit, d.stop, d.Search.Current = cursor, hit.Item, hit, -1, nil
}

// Point puts the cursor somewhere, or nowhere, and shows a hit in the inspector.
func (d *Desk) Point(cursor *model.Time, hit timeline.Hit) {
	d.point(cursor, hit)
	d.host.OnChange(Cursor)
}

// Scrub moves the cursor.
func (d *Desk) Scrub(t model.Time) {
	d.Point(new(min(max(t, d.Scene.Extent().From), d.Scene.Extent().To)), timeline.Hit{})
}

// Reveal brings an instant into view without zooming.
func (d *Desk) Reveal(t model.Time) {
	if view := d.View.Range; t < view.From || t > view.To {
		d.Look(timeline.Centre(view, d.Scene.Extent(), t), "reveal")
	}
}

// Jump goes to a range of one part's own time, and describes it by details unless it is a stop or a pause.
// It leaves the selection, since the table that the jump came from follows that.
func (d *Desk) Jump(part int, own model.Range, hit timeline.Hit) {
	trace := d.Scene.Parts[part].Trace
	r := own.Shift(d.Scene.Parts[part].Offset).Clip(d.Scene.Extent())
	hit.Part = part
	if stop := stopList(trace).Index(own); stop >= 0 {
		hit = timeline.StopHit(d.Scene, part, stop)
	} else if pause := trace.Pauses.Index(own); pause >= 0 {
		hit = timeline.PauseHit(d.Scene, part, pause)
	}
	if hit.Item == nil {
		hit.Item = &timeline.Item{Range: r, Part: part}
	}
	if id := d.trackHolding(part, own); id != "" {
		d.ScrollTarget = &TrackPlace{part, id}
		d.host.OnChange(Viewport)
	}
	d.Point(&r.From, hit)
	if r.Length() > 0 {
		d.Look(timeline.Around(r, d.Scene.Extent(), jumpMargin), "")
	} else {
		d.Reveal(r.From)
	}
}

// trackHolding gives the first track that draws a range as a pause or a bar, if any does.
func (d *Desk) trackHolding(part int, own model.Range) string {
	for _, track := range d.Scene.Tracks {
		if track.Part == part && slices.ContainsFunc(track.Intervals(), func(list *model.Intervals) bool { return isMember(list, own) }) {
			return track.ID
		}
	}
	return ""
}

// ShowEvidence selects what a finding points at.
func (d *Desk) ShowEvidence(part int, finding model.Finding) {
	r := finding.Evidence.Shift(d.Scene.Parts[part].Offset).Clip(d.Scene.Extent())
	if finding.Track != "" {
		d.ShowTrack(part, finding.Track)
	}
	trace := d.Scene.Parts[part].Trace
	if r.Length() == 0 || isMember(stopList(trace), finding.Evidence) || isMember(trace.Pauses, finding.Evidence) {
		d.Jump(part, finding.Evidence, timeline.Hit{})
		return
	}
	to := d.looking(timeline.Around(r, d.Scene.Extent(), 0.5))
	to.selection, d.Evidence = r, true
	d.Point(nil, timeline.Hit{})
	d.move(to, "")
}

func isMember(list *model.Intervals, r model.Range) bool { return list.Index(r) >= 0 }

// stopList is nil for a trace that has no stops.
func stopList(trace *model.Trace) *model.Intervals {
	if trace.Stops == nil {
		return nil
	}
	return &trace.Stops.List
}

// StepStop goes to the next stop of the active trace, or with -1 the one before. It keeps the zoom if the stop fits.
func (d *Desk) StepStop(direction int) {
	s, view := d.Subject(), d.View.Range
	next := d.stop + direction
	if d.stop < 0 {
		here := model.Range{From: view.To, To: view.From} // with no cursor, start from the far edge of the view
		if cursor := d.Overlay.Cursor; cursor != nil {
			here = model.Range{From: *cursor, To: *cursor + 1}
		}
		if item := d.Overlay.Item; item != nil && isMember(stopList(s.Trace), item.Shift(-s.Part.Offset)) {
			here = model.Range{From: item.From, To: item.From + 1}
		}
		next = startingFrom(s, here.To)
		if direction < 0 {
			next = startingFrom(s, here.From) - 1
		}
	}
	if next < 0 {
		d.host.Tell("There is no earlier stop")
		return
	} else if next >= s.Trace.Stops.Len() {
		d.host.Tell("There is no later stop")
		return
	}
	hit := timeline.StopHit(d.Scene, s.Index, next)
	d.Point(&hit.Item.From, hit)
	d.stop = next
	switch r := hit.Item.Range; {
	case r.Length() > view.Length():
		d.Look(timeline.Around(r, d.Scene.Extent(), 4*fitMargin), "step")
	case r.From < view.From || r.To > view.To:
		d.Look(timeline.Centre(view, d.Scene.Extent(), r.From+r.Length()/2), "step")
	}
}

// startingFrom returns the first stop that starts at or after an instant of the scene.
func startingFrom(s Subject, t model.Time) int {
	i, _ := stopList(s.Trace).Starting(model.Range{From: t - s.Part.Offset, To: model.Forever})
	return i
}
