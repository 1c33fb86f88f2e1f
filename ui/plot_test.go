package ui

import (
	"image"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/model"
	"fermata/timeline"
)

func (u *user) wheel(at image.Point, across, down float32) {
	u.plot.Scrolled(&fyne.ScrollEvent{PointEvent: mouse(at, 0).PointEvent, Scrolled: fyne.NewDelta(across, down)})
	u.settle()
}

func (u *user) longestPause() model.Interval {
	pauses := u.trace().Pauses
	return pauses.At(pauses.Longest(0, pauses.Len()))
}

func TestWheelZoomsAboutThePointerDownToNanoseconds(t *testing.T) {
	u := opening(t, haskell)
	at := u.on("activity", u.trace().Duration/3)
	before, pixel := u.plot.timeAt(at.X), u.plot.frame.Axis.PerPixel()
	for range 20 {
		u.wheel(at, 0, 1000)
	}
	moved := u.plot.timeAt(at.X) - before
	u.expect(u.view().Length() == timeline.ShortestView && max(moved, -moved) <= 3*pixel, "the pointer's instant stays")
	view := u.view()
	u.wheel(at, -100, 0)
	u.expect(u.view().From > view.From, "a sideways wheel pans")
	view = u.view()
	u.wheel(image.Pt(20, at.Y), 0, -25)
	u.expect(u.view() == view && u.desk.View.Scroll > 0, "the wheel over the names scrolls")
}

func TestDragsSelectScrubAndPan(t *testing.T) {
	u := opening(t, haskell)
	whole := u.trace().Duration
	from, to := u.on("activity", whole/4), u.on("activity", whole/2)
	near := func(a, b model.Time) bool { return max(a-b, b-a) < whole/200 }

	u.drag(desktop.MouseButtonPrimary, to, from)
	selection := u.desk.Overlay.Selection
	u.expect(near(selection.From, whole/4) && near(selection.To, whole/2) && u.shows(selection.Length().String()), "a drag selects")
	u.drag(desktop.MouseButtonPrimary, to, u.on("activity", whole*3/4))
	u.expect(u.desk.Overlay.Selection.From == selection.From && near(u.desk.Overlay.Selection.To, whole*3/4), "an edge moves alone")

	frame := u.plot.frame
	u.drag(desktop.MouseButtonPrimary, image.Pt(from.X, frame.Ruler.Min.Y+5), image.Pt(to.X, frame.Ruler.Min.Y+5))
	u.expect(near(u.cursor(), whole/2) && u.shows("Cursor") && u.plot.frame == frame, "the ruler scrubs, and paints no tracks")

	y := frame.Overview.Min.Y + 5
	u.drag(desktop.MouseButtonPrimary, image.Pt(from.X, y), image.Pt(to.X, y))
	u.expect(near(u.view().From, whole/4) && near(u.view().To, whole/2), "a drag in the overview draws the view")
	u.drag(desktop.MouseButtonPrimary, image.Pt((from.X+to.X)/2, y), image.Pt(to.X, y))
	u.expect(near(u.view().From, whole*3/8) && near(u.view().Length(), whole/4), "its middle moves it")

	view := u.view()
	u.drag(desktop.MouseButtonTertiary, to, from)
	u.expect(u.view().From > view.From && u.view().Length() == view.Length(), "the middle button pans")
	u.press("Ctrl+Z")
	u.expect(u.view() == view, "a drag is undone whole")
}

func TestHoverAndClickOnAPause(t *testing.T) {
	u := opening(t, java)
	pause := u.longestPause()
	at := u.on("pauses", pause.From)
	u.plot.MouseMoved(mouse(at, 0))
	u.settle()
	u.expect(len(u.env.Tips.Lines()) > 0 && strings.HasSuffix(u.env.Tips.Lines()[0], pause.Length().String()), "hovering gives its length")
	u.click(u.plot, at)
	u.expect(u.desk.Overlay.Item.Range == pause.Range && u.shows("Pause "), "the inspector has its own lines")
	u.plot.clicks.Double(mouse(at, 0).Position.AddXY(50, 0))
	u.plot.clicks.Double(mouse(at, 0).Position)
	u.click(u.plot, at)
	u.expect(u.desk.Overlay.Selection == pause.Range && u.view().Length() < 2*pause.Length(), "a double click zooms to it")
}

func TestSteppingVisitsEveryPauseOnce(t *testing.T) {
	u := opening(t, java)
	for i, pause := range u.trace().Pauses.In(model.Everything()) {
		if u.desk.StepStop(1); u.desk.Overlay.Item.Range != pause.Range {
			t.Fatalf("step %d is at %v", i, u.desk.Overlay.Item)
		}
	}
	u.press(".")
	u.expect(u.shows("no later stop"), "the end is told")
}

func TestTracksAndBookmarksAreRemembered(t *testing.T) {
	u := opening(t, java)
	heap := u.desk.Scene.Tracks[slices.IndexFunc(u.desk.Scene.Tracks, func(track timeline.Track) bool { return track.ID == "heap" })]
	u.pick(u.trackMenu(heap), "Derive a track", "")
	derived := u.desk.Active().Notes.Shown[0]
	u.pick(u.trackMenu(heap), "Hide")
	u.desk.Scrub(model.Second / 10)
	u.press("m")
	u.tab(bookmarksTab)
	u.tabs.pages.table.Step(1)
	u.pick(u.tabs.pages.table.Menu(), "Rename")
	u.enter("démarrage")

	u.launch()
	u.settle()
	u.tap(java)
	u.expect(u.desk.Shows(0, derived) && !u.desk.Shows(0, "heap"), "the tracks come back")
	u.expect(slices.Equal(u.desk.View.Bookmarks, []timeline.Bookmark{{At: model.Second / 10, Name: "démarrage"}}), "the bookmark comes back")
	u.pick(u.trackItems(), "Reset the tracks")
	u.expect(!u.desk.Shows(0, derived) && u.desk.Shows(0, "heap"), "they can be reset")
	u.tab(bookmarksTab)
	u.tabs.pages.table.Step(1)
	u.pick(u.tabs.pages.table.Menu(), "Remove")
	u.expect(len(u.desk.View.Bookmarks) == 0, "it can be removed")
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
				u.expect(u.trackItems()[i].Checked != item.Checked, item.Label+" toggles")
			}
		}
	}
}

func TestForms(t *testing.T) {
	u := opening(t, haskell)
	u.press("g")
	u.enter("soon")
	u.expect(u.dialog != nil && u.dialog.problem.Visible(), "a bad time is refused")
	u.enter("10ms to 30ms")
	u.expect(u.desk.Overlay.Selection == model.Range{From: 10 * model.Millisecond, To: 30 * model.Millisecond}, "a range is selected")

	u.askDerive("")
	u.enter("nonsense(")
	u.expect(u.dialog != nil && u.dialog.problem.Visible(), "a bad expression is refused")
	u.enter("durations(pauses)")
	u.expect(u.dialog == nil && u.desk.Shows(0, deriveSource), "a track is derived")

	u.askPauses()
	u.settle()
	u.tick("evict")
	u.tap("Apply")
	u.expect(u.trace().Pauses.KindAt(0).Name == "evict", "spans become the pauses")

	u.askPair()
	u.settle()
	u.selectAll(0)
	u.tap("Apply")
	u.expect(len(u.desk.Active().Notes.Pairs) == 1, "events are paired")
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
	u.expect(u.cursor() == target && u.trace().HeapMap.Free.At(target) < 10, "it stops where few tiles are free")
}

func TestTheCursorCountsOpenSpansByName(t *testing.T) {
	u := opening(t, haskell)
	u.desk.Scrub(200 * model.Millisecond)
	u.settle()
	u.expect(strings.Contains(u.inspector.page.Text(), "request: 47.1 ms (longest of 8)"), "eight requests are one line")
}
