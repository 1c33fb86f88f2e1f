package desk

import (
	"slices"

	"fermata/loaders"
)

// FollowToo follows a file beside those that are open, or still on their way.
func (d *Desk) FollowToo(source loaders.Source) {
	group := &batch{replaces: len(d.Documents) == 0} // the first to arrive sets up the view
	if len(d.Documents) == 0 && len(d.Arriving) > 0 {
		group = d.Arriving[0].batch
	}
	d.start(&Document{Source: source, Following: true, Notes: d.loadNotes(source, "")}, group, nil)
}

// StopFollowing reads these files to their end and no further, also if they were reloaded in the meantime.
func (d *Desk) StopFollowing(paths []string) {
	for _, doc := range slices.Concat(d.Arriving, d.Documents) {
		if slices.Contains(paths, Path(doc.Source)) {
			doc.Following = false
			doc.Session.SetFollow(false)
		}
	}
	d.host.OnChange(Progress)
}
