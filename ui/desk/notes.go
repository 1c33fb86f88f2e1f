package desk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fermata/internal/config"
	"fermata/loaders"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline"
	"fermata/timeline/scenes"
)

func (d *Desk) loadNotes(source loaders.Source, replica string) config.Notes {
	path := Path(source)
	if path == "" {
		return config.Notes{}
	}
	if entry := source.Parts[0].Entry; entry != "" && len(source.Parts) == 1 {
		path += "/" + entry
	}
	key := source.Key()
	if replica != "" {
		key += "/" + replica
		path += "/" + replica
	}
	notes, err := d.host.Folder.Notes(key)
	if err == nil && notes.Version == 0 && path != key { // 0.1.0 kept a rotated log's notes under its folder
		notes, err = d.host.Folder.Notes(path)
		notes.Path = key
	}
	if err != nil {
		d.host.Tell("Bookmarks were not read: " + err.Error())
	}
	return notes
}

// remember saves a document's notes, with any bookmarks that another window has added.
func (d *Desk) remember(doc *Document) {
	d.save(doc, d.newestBookmarks(doc))
}

func (d *Desk) newestBookmarks(doc *Document) []config.Bookmark {
	return including(doc.Notes.Bookmarks, d.loadNotes(doc.Source, doc.replica).Bookmarks...)
}

// save does not store a stream's notes, which last only while it is open.
func (d *Desk) save(doc *Document, marks []config.Bookmark) {
	slices.SortStableFunc(marks, func(a, b config.Bookmark) int { return cmp.Compare(a.At, b.At) })
	doc.Notes.Bookmarks = marks
	if doc.Notes.Path == "" {
		return
	}
	if err := d.host.Folder.SaveNotes(doc.Notes); err != nil {
		d.host.Tell("Bookmarks and tracks were not saved: " + err.Error())
	}
}

// Shows reports whether a part's track, or any track of a source, is in the scene.
func (d *Desk) Shows(part int, id string) bool {
	return slices.ContainsFunc(d.Scene.Tracks, func(track scenes.Track) bool {
		return track.Part == part && (track.ID == id && !track.Optional || strings.HasPrefix(track.ID, id+":"))
	})
}

// ShowTrack adds a track by its ID, and scrolls to it. An ID that cannot be built is reported and not kept.
func (d *Desk) ShowTrack(part int, id string) {
	d.setOpen(part, true)
	if d.Shows(part, id) {
		d.ScrollToTrack(part, id)
		return
	}
	doc, trace := d.Documents[part], d.Scene.Parts[part].Trace
	d.host.Loop.Go(context.Background(), func(ctx context.Context) func() {
		tracks, err := analysis.Tracks(ctx, trace, id)
		return func() {
			switch {
			case doc.closed:
			case err != nil:
				d.host.Tell(err.Error())
			case len(tracks) == 0:
				d.host.Tell("This trace has nothing for that track")
			default:
				d.pin(doc, id, tracks)
				d.ScrollTarget = &TrackPlace{part, tracks[len(tracks)-1].ID}
				if tracks[0].Optional {
					d.ScrollTarget.ID = id
				}
				if closeup, is := tracks[0].Shape.(model.Closeup); is { // it may have no row at this zoom
					d.host.Tell(closeup.Prompt)
				}
			}
		}
	})
}

func (d *Desk) pin(doc *Document, id string, tracks []model.Track) {
	doc.Notes.Shown = including(doc.Notes.Shown, id)
	doc.Notes.Hidden = excluding(doc.Notes.Hidden, id)
	for _, track := range tracks {
		doc.Notes.Hidden = excluding(doc.Notes.Hidden, track.ID)
	}
	d.remember(doc)
	d.compose()
}

// HideTrack takes away a track, or all those of a source. A pinned or derived track is forgotten.
func (d *Desk) HideTrack(part int, id string) {
	doc := d.Documents[part]
	doc.Notes.Shown = slices.DeleteFunc(slices.Clone(doc.Notes.Shown), func(shown string) bool {
		return shown == id || strings.HasPrefix(shown, id+":")
	})
	doc.Notes.Hidden = including(doc.Notes.Hidden, id)
	d.remember(doc)
	d.compose()
}

// ResetTracks goes back to the active trace's usual tracks, in their usual arrangement.
func (d *Desk) ResetTracks() {
	doc := d.Active()
	doc.Notes.Shown, doc.Notes.Hidden, doc.only = nil, nil, nil
	doc.pathLanes = ""
	doc.Notes.Arrangement = scenes.Arrangement{Open: doc.Notes.Arrangement.Open}
	d.remember(doc)
	d.compose()
}

// Reshape sets which event types pair into spans, and which spans are the pauses, in the active trace.
func (d *Desk) Reshape(pairs [][2]string, pauses []string) {
	doc := d.Active()
	doc.Notes.Pairs, doc.Notes.Pauses = pairs, pauses
	doc.builtFrom = nil
	d.remember(doc)
	d.composing.Cancel()
	d.compose()
}

func (d *Desk) placeBookmarks() {
	d.View.Bookmarks = nil
	for i, doc := range d.Documents {
		for _, mark := range doc.Notes.Bookmarks {
			d.View.Bookmarks = append(d.View.Bookmarks, timeline.Bookmark{At: mark.At + d.Scene.Parts[i].Offset, Name: mark.Name})
		}
	}
}

// EditBookmarks changes the active trace's bookmarks.
func (d *Desk) EditBookmarks(edit func([]config.Bookmark) []config.Bookmark) {
	doc := d.Active()
	d.save(doc, edit(d.newestBookmarks(doc)))
	d.placeBookmarks()
	d.host.OnChange(Bookmarks | Viewport)
}

// ToggleBookmark marks an instant of the scene, or takes away the bookmark that is there.
func (d *Desk) ToggleBookmark(at model.Time) {
	at -= d.Subject().Part.Offset
	d.EditBookmarks(func(marks []config.Bookmark) []config.Bookmark {
		if i := slices.IndexFunc(marks, func(mark config.Bookmark) bool { return mark.At == at }); i >= 0 {
			return slices.Delete(marks, i, i+1)
		}
		for n := len(marks) + 1; ; n++ {
			name := fmt.Sprint("Bookmark ", n)
			if !slices.ContainsFunc(marks, func(mark config.Bookmark) bool { return mark.Name == name }) {
				return append(marks, config.Bookmark{At: at, Name: name})
			}
		}
	})
}
