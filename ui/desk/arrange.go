package desk

import "fermata/timeline/scenes"

// Arrange lays out a part's tracks in another way, and remembers that. It builds nothing, so the next frame shows it.
func (d *Desk) Arrange(part int, arrangement scenes.Arrangement) {
	d.TryArrangement(part, arrangement)
	d.remember(d.Documents[part])
}

// TryArrangement is Arrange for the steps of a drag, which are not worth a write to the disk.
func (d *Desk) TryArrangement(part int, arrangement scenes.Arrangement) {
	d.Documents[part].Notes.Arrangement = arrangement
	d.Scene = d.arranged(d.Scene)
	d.host.OnChange(Viewport)
}

// ScrollToTrack brings a track into view.
func (d *Desk) ScrollToTrack(part int, id string) {
	d.ScrollTarget = &TrackPlace{part, id}
	d.host.OnChange(Viewport)
}

// arranged gives a scene the newest arrangements, which may have changed while it was built.
func (d *Desk) arranged(scene *scenes.Scene) *scenes.Scene {
	arrangements := make([]scenes.Arrangement, len(d.Documents))
	for i, doc := range d.Documents {
		arrangements[i] = doc.Notes.Arrangement
	}
	scene = scene.Arranged(arrangements)
	scene.FleetTrack = d.fleetTrack
	return scene
}
