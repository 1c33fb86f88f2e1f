package ui

import (
	"fmt"
	"image"
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/model"
	"fermata/model/heapmap"
	"fermata/timeline"
	"fermata/timeline/scenes"
)

func (u *user) wheel(at image.Point, across, down float32) {
	u.plot.Scrolled(&fyne.ScrollEvent{PointEvent: mouse(at, 0).PointEvent, Scrolled: fyne.NewDelta(across, down)})
	u.settle()
}

func (u *user) longestPause() model.Interval {
	pauses := u.trace().Pauses
	return pauses.At(pauses.Longest(0, pauses.Len()))
}

func (u *user) longestStop() model.Interval {
	stops := &u.trace().Stops.List
	return stops.At(stops.Longest(0, stops.Len()))
}

func TestWheelZoomsAboutThePointerDownToNanoseconds(t *testing.T) {
	u := opening(t, haskell)
	at := u.on("activity", u.trace().Duration/3)
	before, pixel := u.plot.TimeAt(at.X), u.plot.Frame.Axis.PerPixel()
	for range 20 {
		u.wheel(at, 0, 1000)
	}
	moved := u.plot.TimeAt(at.X) - before
	wantEqual(u, u.view().Length(), timeline.ShortestView, "the pointer's instant stays")
	wantAtMost(u, max(moved, -moved), 3*pixel, "the pointer's instant stays")
	view := u.view()
	u.wheel(at, -100, 0)
	wantAbove(u, u.view().From, view.From, "a sideways wheel pans")
	view = u.view()
	u.wheel(image.Pt(20, at.Y), 0, -25)
	wantEqual(u, u.view(), view, "the wheel over the names scrolls")
	wantAbove(u, u.desk.View.Scroll, 0, "the wheel over the names scrolls")
}

func TestDragsSelectScrubAndPan(t *testing.T) {
	u := opening(t, haskell)
	whole := u.trace().Duration
	from, to := u.on("activity", whole/4), u.on("activity", whole/2)
	wantNear := func(got, want model.Time, what string) {
		t.Helper()
		u.compare(max(got-want, want-got) < whole/200, got, "about ", want, what)
	}

	u.drag(desktop.MouseButtonPrimary, to, from)
	selection := u.desk.Overlay.Selection
	wantNear(selection.From, whole/4, "a drag selects")
	wantNear(selection.To, whole/2, "a drag selects")
	u.wantShown(selection.Length().String(), "a drag selects")
	u.drag(desktop.MouseButtonPrimary, to, u.on("activity", whole*3/4))
	wantEqual(u, u.desk.Overlay.Selection.From, selection.From, "an edge moves alone")
	wantNear(u.desk.Overlay.Selection.To, whole*3/4, "an edge moves alone")

	frame := u.plot.Frame
	u.drag(desktop.MouseButtonPrimary, image.Pt(from.X, frame.Ruler.Min.Y+5), image.Pt(to.X, frame.Ruler.Min.Y+5))
	wantNear(u.cursor(), whole/2, "the ruler scrubs, and paints no tracks")
	u.wantShown("Cursor", "the ruler scrubs, and paints no tracks")
	wantEqual(u, u.plot.Frame, frame, "the ruler scrubs, and paints no tracks")

	y := frame.Overview.Min.Y + 5
	u.drag(desktop.MouseButtonPrimary, image.Pt(from.X, y), image.Pt(to.X, y))
	wantNear(u.view().From, whole/4, "a drag in the overview draws the view")
	wantNear(u.view().To, whole/2, "a drag in the overview draws the view")
	u.drag(desktop.MouseButtonPrimary, image.Pt((from.X+to.X)/2, y), image.Pt(to.X, y))
	wantNear(u.view().From, whole*3/8, "its middle moves it")
	wantNear(u.view().Length(), whole/4, "its middle moves it")

	view := u.view()
	u.drag(desktop.MouseButtonTertiary, to, from)
	wantAbove(u, u.view().From, view.From, "the middle button pans")
	wantEqual(u, u.view().Length(), view.Length(), "the middle button pans")
	u.press("Ctrl+Z")
	wantEqual(u, u.view(), view, "a drag is undone whole")
}

func TestHoverAndClickOnAPause(t *testing.T) {
	u := opening(t, java)
	pause := u.longestStop()
	at := u.on("pauses", pause.From)
	u.plot.MouseMoved(mouse(at, 0))
	u.settle()
	wantAbove(u, len(u.env.Tips.Lines()), 0, "hovering gives its length")
	u.wantSuffix(u.env.Tips.Lines()[0], pause.Length().String(), "hovering gives its length")
	u.click(u.plot, at)
	wantEqual(u, u.desk.Overlay.Item.Range, pause.Range, "the inspector has its own lines")
	u.wantShown("Pause ", "the inspector has its own lines")
	for _, press := range []image.Point{at.Add(image.Pt(50, 0)), at} { // the first ends any double click in hand
		u.plot.MouseDown(mouse(press, desktop.MouseButtonPrimary))
		u.plot.MouseUp(mouse(press, desktop.MouseButtonPrimary))
		u.until("the click is answered", u.quiet)
	}
	u.click(u.plot, at)
	wantEqual(u, u.desk.Overlay.Selection, pause.Range, "a double click zooms to it")
	wantBelow(u, u.view().Length(), 2*pause.Length(), "a double click zooms to it")
}

func TestSteppingVisitsEveryPauseOnce(t *testing.T) {
	u := opening(t, java)
	for i, pause := range u.trace().Stops.List.In(model.Everything()) {
		u.desk.StepStop(1)
		wantEqual(u, u.desk.Overlay.Item.Range, pause.Range, fmt.Sprint("step ", i))
	}
	u.press(".")
	u.wantShown("no later stop", "the end is told")
}

func TestTracksAndBookmarksAreRemembered(t *testing.T) {
	u := opening(t, java)
	heap := u.desk.Scene.Tracks[slices.IndexFunc(u.desk.Scene.Tracks, func(track scenes.Track) bool { return track.ID == "heap" })]
	u.pick(u.trackMenu(u.handle(heap.ID)), "Derive a track", "")
	derived := u.desk.Active().Notes.Shown[0]
	u.pick(u.trackMenu(u.handle(heap.ID)), "Hide")
	u.desk.Scrub(model.Second / 10)
	u.press("m")
	u.tab(bookmarksTab)
	u.tabs.pages.table.Step(1)
	u.pick(u.tabs.pages.table.Menu(), "Rename")
	u.enter("démarrage")

	u.launch()
	u.settle()
	u.tap(java)
	wantEqual(u, u.desk.Shows(0, derived), true, "the tracks come back")
	wantEqual(u, u.desk.Shows(0, "heap"), false, "the tracks come back")
	wantList(u, u.desk.View.Bookmarks, []timeline.Bookmark{{At: model.Second / 10, Name: "démarrage"}}, "the bookmark comes back")
	u.pick(u.trackItems(), "Reset the tracks")
	wantEqual(u, u.desk.Shows(0, derived), false, "they can be reset")
	wantEqual(u, u.desk.Shows(0, "heap"), true, "they can be reset")
	u.tab(bookmarksTab)
	u.tabs.pages.table.Step(1)
	u.pick(u.tabs.pages.table.Menu(), "Remove")
	wantEqual(u, len(u.desk.View.Bookmarks), 0, "it can be removed")
}

func TestEveryTrackOfTheMenuToggles(t *testing.T) {
	for _, file := range []string{haskell, java} {
		u := opening(t, file)
		for i, item := range u.trackItems() {
			if item.IsSeparator {
				break
			}
			if item.ChildMenu == nil {
				item.Action()
				u.settle()
				wantOther(u, u.trackItems()[i].Checked, item.Checked, item.Label+" toggles")
			}
		}
	}
}

func TestForms(t *testing.T) {
	u := opening(t, haskell)
	u.press("g")
	u.enter("soon")
	wantSome(u, u.dialog, "a bad time is refused")
	wantEqual(u, u.dialog.problem.Visible(), true, "a bad time is refused")
	u.enter("10ms to 30ms")
	wantEqual(u, u.desk.Overlay.Selection, model.Range{From: 10 * model.Millisecond, To: 30 * model.Millisecond}, "a range is selected")

	u.askDerive("")
	u.enter("nonsense(")
	wantSome(u, u.dialog, "a bad expression is refused")
	wantEqual(u, u.dialog.problem.Visible(), true, "a bad expression is refused")
	u.enter("durations(pauses)")
	wantNil(u, u.dialog, "a track is derived")
	wantEqual(u, u.desk.Shows(0, deriveSource), true, "a track is derived")

	u.askPauses()
	u.settle()
	u.tick("evict")
	u.tap("Apply")
	wantEqual(u, u.trace().Pauses.KindAt(0).Name, "evict", "spans become the pauses")

	u.askPair()
	u.settle()
	u.selectAll(0)
	u.tap("Apply")
	wantEqual(u, len(u.desk.Active().Notes.Pairs), 1, "events are paired")
}

func TestPlayingStopsAtTheTrigger(t *testing.T) {
	u := opening(t, java)
	u.askTrigger()
	u.enter("free < 10")
	u.press("j")
	target := u.cursor()
	u.desk.Scrub(0)
	u.desk.SetSpeed(5)
	u.press(" ")
	u.until("playing stops", func() bool { return u.desk.Player.Direction == 0 })
	wantEqual(u, u.cursor(), target, "it stops where few tiles are free")
	wantBelow(u, heapmap.Of(u.trace()).Free.At(target), 10, "it stops where few tiles are free")
}

func TestTheCursorCountsOpenSpansByName(t *testing.T) {
	u := opening(t, haskell)
	u.desk.Scrub(200 * model.Millisecond)
	u.settle()
	u.wantText(u.inspector.page.Text(), "request: 47.1 ms (longest of 8)", "eight requests are one line")
}
