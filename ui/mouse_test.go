package ui

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/internal/testkit/corpus"
	"fermata/model"
	"fermata/timeline/figure"
	"fermata/ui/widgets"
)

// clickLink clicks a page's first link in a column of pixels.
func (u *user) clickLink(page *widgets.Page, x int) {
	u.t.Helper()
	for y := range page.Pixels.Y {
		page.MouseMoved(mouse(image.Pt(x, y), 0))
		if page.Cursor() == desktop.PointerCursor {
			u.click(page, image.Pt(x, y))
			return
		}
	}
	u.fail("the page has a link", "none", "one")
}

func TestThePickerGoesThroughFoldersAndTakesABareName(t *testing.T) {
	u := newUser(t)
	t.Chdir(u.folder)
	t.Setenv("HOME", u.path("home"))
	u.must(os.Mkdir(u.path("home"), 0o700))
	u.settle()
	u.tap("Open a file…")
	path := u.Canvas().Focused().(*widgets.Entry)
	u.tap("Go to the home folder")
	wantEqual(u, path.Text, "~"+separator, "it goes home")
	u.tap("Go up a folder")
	u.press("Down", "Return")
	wantEqual(u, path.Text, u.path("home")+separator, "it enters a listed folder")
	wantSome(u, u.dialog, "it enters a listed folder")
	u.tap("Go up a folder")
	wantEqual(u, filepath.Clean(path.Text), u.folder, "it goes up")
	t.Chdir(u.path("home"))
	u.enter(java)
	wantEqual(u, u.Title(), java+" – Fermata", "a name is looked for in the folder that is listed")
}

func TestTabsAreClickedAndTheirEdgeIsDragged(t *testing.T) {
	u := opening(t, java)
	u.press("w", "Ctrl+A", "b", "m")
	bar := u.tabs.bar
	bar.Tapped(&mouse(image.Pt(110, 10), 0).PointEvent)
	u.settle()
	wantEqual(u, u.tabs.current, summaryTab, "a click turns the tab")
	for x := bar.Pixels.X; u.Canvas().Overlays().Top() == nil && x > 0; x -= 10 {
		bar.Tapped(&mouse(image.Pt(x, 10), 0).PointEvent)
	}
	u.choose("Compare")
	wantEqual(u, u.tabs.current, compareTab, "those that do not fit are in a menu")

	edge, height := u.bottom.Objects[2].(fyne.Draggable), u.plot.Size().Height
	edge.Dragged(&fyne.DragEvent{PointEvent: fyne.PointEvent{AbsolutePosition: fyne.NewPos(100, 300)}})
	wantBelow(u, u.plot.Size().Height, height-50, "the tabs grow")
	edge.Dragged(&fyne.DragEvent{PointEvent: fyne.PointEvent{AbsolutePosition: fyne.NewPos(100, 630)}})
	wantEqual(u, u.tabs.body.Visible(), false, "and fold away")
}

func TestTheTabsGrowWithTheWindowUntilTheUserSizesThem(t *testing.T) {
	u := opening(t, java)
	u.Resize(fyne.NewSize(1920, 1080))
	wantAbove(u, u.bottom.Shown(), 300, "the tabs' height in a large window")
	u.bottom.Objects[2].(fyne.Draggable).Dragged(&fyne.DragEvent{PointEvent: fyne.PointEvent{AbsolutePosition: fyne.NewPos(9, 900)}})
	chosen := u.bottom.Shown()
	u.Quit()
	u.launch()
	u.Resize(fyne.NewSize(1920, 1080))
	u.open(u.path(java))
	wantEqual(u, u.bottom.Shown(), chosen, "their height in the next window")
}

func TestTheSearchGivesWayToTheButtons(t *testing.T) {
	u := openingFleet(t)
	u.Resize(fyne.NewSize(880, 700))
	u.settle()
	left := func(object fyne.CanvasObject) float32 { return u.app.Driver().AbsolutePositionForObject(object).X }
	last := u.toolbar.active
	wantAtLeast(u, left(u.tabs.events.Search), left(last)+last.Size().Width, "where the search starts")
}

func TestAWideTableSlidesByItsScrollbar(t *testing.T) {
	u := opening(t, haskell)
	u.tab(model.TabSpans)
	view := u.tabs.pages.table
	headings := slices.Repeat([]model.Heading{{Title: "Figure", Unit: model.UnitCount}}, 30)
	view.SetTable(model.NewTable(headings, nil), model.Value.String, "")
	u.settle()
	size := view.Pixels
	sortedColumn := func() int {
		u.click(view, image.Pt(110, 10))
		return view.Screen().Order.Column
	}
	wantEqual(u, sortedColumn(), 1, "a heading sorts")
	wantEqual(u, view.Screen().Order.Sorted, true, "a heading sorts")
	view.MouseDown(mouse(image.Pt(100, size.Y-3), desktop.MouseButtonPrimary))
	view.Dragged(&fyne.DragEvent{PointEvent: mouse(image.Pt(size.X, size.Y-3), 0).PointEvent, Dragged: fyne.NewDelta(600, 0)})
	view.DragEnd()
	u.settle()
	wantAbove(u, sortedColumn(), 1, "later columns come into sight")
	u.press(slices.Repeat([]string{"Left"}, 30)...)
	wantEqual(u, sortedColumn(), 1, "the arrows slide it back")
}

func TestAJumpScrollsToItsTrack(t *testing.T) {
	u := opening(t, haskell)
	u.page(model.TabSpans, "Every span")
	u.click(u.tabs.pages.table, image.Pt(30, firstRow))
	track, _ := u.plot.Frame.TrackAt(u.plot.Frame.Plot.Max.Y - 20)
	wantEqual(u, track.ID, "spans", "the spans are in sight")
}

func TestATileInTheInspectorOpensItsHistory(t *testing.T) {
	u := opening(t, java)
	u.click(u.inspector.heapMap, image.Pt(25, 42))
	pane := u.tabs.pages
	wantEqual(u, u.tabs.current, model.TabHeapMap, "the tab lists it")
	wantEqual(u, pane.caption.Text(), "Region 0", "the tab lists it")
	wantAbove(u, pane.listed.Screen().Total, 0, "the tab lists it")
}

func TestAnExpressionIsBuiltByClicks(t *testing.T) {
	u := opening(t, java)
	u.askDerive("")
	u.settle()
	u.visit(func(object fyne.CanvasObject) {
		if page, is := object.(*widgets.Page); is {
			u.clickLink(page, 50)
			u.clickLink(page, page.Pixels.X-80)
		}
	})
	wantEqual(u, u.Canvas().Focused().(*widgets.Entry).Text, "filter(stops)", "the stream goes inside the operator")
}

func TestATraceWithoutPausesAsksWhatTheyAre(t *testing.T) {
	u := newUser(t)
	u.open(corpus.Path(t, "tuningfork/metronome.trace"))
	u.clickLink(u.tabs.pages.text, 50)
	u.press(" ", "Return")
	wantAbove(u, u.trace().Pauses.Len(), 0, "the first span becomes the pause")
	u.wantNotShown("nothing to judge", "the first span becomes the pause")
}

func TestScrollbarsAndTheOverviewAnswerClicks(t *testing.T) {
	u := opening(t, haskell)
	frame := u.plot.Frame
	u.click(u.plot, image.Pt(frame.Plot.Max.X+6, frame.Plot.Max.Y-2))
	wantEqual(u, u.desk.View.Scroll, float64(frame.Overflow), "the tracks scroll to their end")
	u.press("w", "w", "w", "w")
	u.click(u.plot, frame.Overview.Min.Add(image.Pt(2, 5)))
	wantEqual(u, u.view().From, 0, "the view goes to the start")
	wantBelow(u, u.view().To, u.trace().Duration/2, "the view goes to the start")

	u.page(model.TabPauses, "Every pause")
	view := u.tabs.pages.table
	u.click(view, view.Pixels.Sub(image.Pt(4, 1)))
	wantEqual(u, view.Screen().First+int64(len(view.Screen().Cells)), view.Screen().Total, "the table scrolls to its end")
	u.press("Home")
	view.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, -25)})
	u.settle()
	wantEqual(u, view.Screen().First, 3, "Home and a notch of the wheel go to the fourth row")

	u.tab(summaryTab)
	page := u.tabs.pages.text
	top := u.picture(page)
	u.click(page, page.Pixels.Sub(image.Pt(4, 1)))
	u.wantOtherBytes(top, u.picture(page), "the summary scrolls")
	for range 9 {
		page.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, 100)})
	}
	u.wantSameBytes(top, u.picture(page), "and back by the wheel")
}

func TestAFigureLeadsToTheTimelineAndZooms(t *testing.T) {
	u := opening(t, java)
	u.tab(figuresTab)
	view := u.tabs.pages.figure
	clickPart := func(wanted func(figure.Hit) bool) {
		var at image.Point
		for size := view.Pixels; !wanted(view.Probe(at)); at.Y += 3 {
			if at.Y >= size.Y {
				at = image.Pt(at.X+3, 0)
			}
			wantBelow(u, at.X, size.X, "the figure has such a part")
		}
		view.MouseMoved(mouse(at, 0))
		u.settle()
		wantAbove(u, len(u.env.Tips.Lines()), 0, "hovering shows that it can be clicked")
		wantEqual[desktop.Cursor](u, view.Cursor(), desktop.PointerCursor, "hovering shows that it can be clicked")
		u.click(view, at)
	}
	clickPart(func(hit figure.Hit) bool { return hit.Place != nil })
	wantEqual(u, u.desk.Overlay.Item.Range, u.longestStop().Range, "the maximum leads to the longest stop")
	clickPart(func(hit figure.Hit) bool { return hit.Set != nil })
	u.wantText(u.tabs.pages.set["view:histogram"]["zoom"], "..", "the axis zooms in")
}
