package desk

import "slices"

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
