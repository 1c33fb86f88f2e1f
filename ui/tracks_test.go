package ui

import (
	"image"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2/driver/desktop"

	"fermata/model"
	"fermata/timeline"
	"fermata/timeline/scenes"
)

// control returns the first pixel of a track's control.
func (u *user) control(id string, control timeline.Control) image.Point {
	u.t.Helper()
	u.desk.ScrollToTrack(0, id)
	u.settle()
	frame := u.plot.Frame
	for y := frame.Plot.Max.Y - 1; y >= frame.Plot.Min.Y; y -= 2 {
		for x := 4; x < frame.Plot.Max.X; x += 4 {
			if h, _ := frame.HandleAt(image.Pt(x, y)); h.Track.ID == id && h.Control == control {
				return image.Pt(x, y)
			}
		}
	}
	u.fail("a track has a control", "none", id)
	return image.Point{}
}

func (u *user) rows() (ids []string) {
	for _, h := range u.plot.Frame.Handles() {
		ids = append(ids, h.Track.ID)
	}
	return ids
}

func (u *user) handle(id string) timeline.Handle {
	h, _ := u.plot.Frame.HandleOf(0, id)
	return h
}

func TestTracksAreArrangedWithTheMouseAndRemembered(t *testing.T) {
	u := opening(t, java)
	usual := u.rows()
	u.drag(desktop.MouseButtonPrimary, u.control("heap", timeline.MoveTrack), image.Pt(40, u.plot.Frame.Plot.Min.Y))
	wantEqual(u, u.rows()[0], "heap", "a track is dragged to the top")

	edge, height := u.control("heap", timeline.ResizeTrack), u.handle("heap").Height
	u.drag(desktop.MouseButtonPrimary, edge, edge.Add(image.Pt(0, 30)))
	wantEqual(u, u.handle("heap").Height, height+30, "its edge follows the pointer")

	u.click(u.plot, u.control("pauses", timeline.PinTrack))
	wantList(u, u.rows()[:2], []string{"pauses", "heap"}, "a pinned track comes first")
	scale := u.handle("pauses").Scale
	u.click(u.plot, u.control("pauses", timeline.SwitchScale))
	wantOther(u, u.handle("pauses").Scale, scale, "a click on the scale's name switches it")

	arranged := u.picture(u.plot)
	u.launch()
	u.open(u.path(java))
	u.wantSameBytes(u.picture(u.plot), arranged, "the next window looks the same")
	u.pick(u.trackItems(), "Reset the tracks")
	wantList(u, u.rows(), usual, "the arrangement is reset")
}

func TestALegendEntryIsHiddenAndIsolated(t *testing.T) {
	u := opening(t, java)
	at := u.control("heap", timeline.LegendEntry)
	h, _ := u.plot.Frame.HandleAt(at)
	muted := func() []string { return u.desk.Scene.Arrangement(0).Muted["heap"] }
	u.plot.MouseDown(mouse(at, desktop.MouseButtonPrimary))
	u.plot.MouseUp(mouse(at, desktop.MouseButtonPrimary))
	wantList(u, muted(), []string{h.Entry}, "a click hides an entry")
	u.click(u.plot, at)
	others := slices.DeleteFunc(h.Legend.Names(), func(name string) bool { return name == h.Entry })
	wantList(u, muted(), others, "a second click at once isolates it")
	u.pick(u.trackMenus(), "Heap", "Show", "All")
	wantEqual(u, len(muted()), 0, "the menu shows all again")
	u.pick(u.trackMenus(), "Heap", "Show only", h.Entry)
	wantList(u, muted(), others, "the menu isolates it too")
}

func TestAFoldedGroupOpensByItsArrow(t *testing.T) {
	u := opening(t, haskell)
	usual := u.rows()
	u.click(u.plot, u.control("cap0", timeline.FoldGroup))
	wantEqual(u, len(u.rows()), len(usual)-len(u.handle("cap1").Group)+1, "the lanes fold to one row")
	u.click(u.plot, u.control("cap0", timeline.FoldGroup))
	wantList(u, u.rows(), usual, "they open again")
}

// onTrack points at a track, and checks how a command changes it and its place among the rows.
func onTrack(id string, changed func(before, after timeline.Handle, moved int) bool) effect {
	return func(u *user, do func()) {
		u.plot.MouseMoved(mouse(u.control(id, timeline.MoveTrack), 0))
		u.plot.MouseOut()
		before, place := u.handle(id), slices.Index(u.rows(), id)
		do()
		after := u.handle(id)
		u.compare(changed(before, after, slices.Index(u.rows(), id)-place), after, "the right change to ", before, "the track changes")
	}
}

func trackEffects() map[string]effect {
	type handle = timeline.Handle
	taller := onTrack("heap", func(before, after handle, _ int) bool { return after.Height > before.Height })
	return map[string]effect{
		"Move up":        onTrack("cap1", func(_, _ handle, moved int) bool { return moved == -1 }),
		"Move down":      onTrack("cap0", func(_, _ handle, moved int) bool { return moved == 1 }),
		"Pin to the top": onTrack("cap1", func(_, _ handle, moved int) bool { return moved == -2 }),
		"Fold the group": onTrack("cap1", func(_, after handle, _ int) bool { return after.Folded }),
		"Taller":         taller,
		"Full height":    taller,
		"Shorter":        onTrack("heap", func(before, after handle, _ int) bool { return after.Height < before.Height }),
		"Log scale":      onTrack("pauses", func(before, after handle, _ int) bool { return after.Scale != before.Scale }),
		"Reset the tracks": func(u *user, do func()) {
			u.desk.Arrange(0, scenes.Arrangement{}.TogglePin("heap"))
			do()
			wantEqual(u, u.rows()[0], "activity", "the usual order is back")
		},
	}
}

func TestThreadLanesFollowTheView(t *testing.T) {
	u := opening(t, haskell)
	threads := func() []string {
		return slices.DeleteFunc(u.rows(), func(id string) bool { return !strings.HasPrefix(id, "threads:") })
	}
	usual := threads()
	wantNoMember(u, usual, "threads:#1", "a thread that hardly lived has no row")
	u.desk.Look(model.Range{From: 190 * model.Millisecond, To: 200 * model.Millisecond}, "")
	u.settle()
	isJanitor := func(id string) bool { return strings.HasPrefix(u.handle(id).Track.Title, "janitor") }
	u.compare(slices.ContainsFunc(threads(), isJanitor), threads(), "the lane of ", "janitor", "the lanes inside a stall")
	wantEqual(u, len(usual), 5, "a few threads show")
	i := slices.IndexFunc(u.desk.Scene.Tracks, func(track scenes.Track) bool {
		return track.Optional && !slices.Contains(usual, track.ID)
	})
	wantAtLeast(u, i, 0, "more threads could show")
	other := u.desk.Scene.Tracks[i]
	lane := other.Shape.(model.Band).Lane
	span, known := lane.At(lane.Extent().From)
	for known && span.State != 1 { // running
		span, known = lane.At(span.To)
	}
	u.desk.Look(span.Range, "")
	u.settle()
	wantMember(u, threads(), other.ID, "a thread shows where it runs")
	u.desk.FitAll()
	u.desk.ShowTrack(0, other.ID)
	u.settle()
	wantMember(u, threads(), other.ID, "a thread that is asked for always shows")
}
