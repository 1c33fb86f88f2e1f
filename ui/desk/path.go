package desk

import (
	"cmp"
	"slices"

	"fermata/model"
	"fermata/timeline"
)

// DrawPath draws a chain of wake-ups of one part on those of its lanes that show. An empty one takes it away.
func (d *Desk) DrawPath(part int, legs model.Path) {
	if len(legs) == 0 && d.Overlay.Path == nil {
		return
	}
	d.Overlay.Path = nil
	if len(legs) > 0 && part < len(d.Scene.Parts) {
		d.Overlay.Path = &timeline.Path{Legs: legs.Shift(d.Scene.Parts[part].Offset), Part: part}
	}
	d.host.OnChange(WakeUps)
}

// ShowPathLanes adds the lanes that a path needs, in place of those of the one before. They stay when the path goes, so
// that the tracks do not move at every click.
func (d *Desk) ShowPathLanes(part int, legs model.Path) {
	if len(legs) == 0 || part >= len(d.Documents) || d.Documents[part].pathLanes == legs.Lanes() {
		return
	}
	d.Documents[part].pathLanes = legs.Lanes()
	d.lanesComing = true
	d.compose()
}

// keepItemInSight scrolls to what was clicked once the lanes of its path, which may push it away, are in the scene.
func (d *Desk) keepItemInSight() {
	item := d.Overlay.Item
	if !d.lanesComing || item == nil || item.Part >= len(d.Documents) {
		return
	}
	doc := d.Documents[item.Part]
	if !slices.Contains(doc.built.Shown, doc.pathLanes) {
		return
	}
	d.lanesComing = false
	id := cmp.Or(item.Track, d.trackHolding(item.Part, d.Scene.Parts[item.Part].Own(item.Range)))
	if id != "" {
		d.ScrollTarget = &TrackPlace{item.Part, id}
	}
}
