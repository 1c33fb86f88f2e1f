package ui

import (
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"fermata/timeline/scenes"
	"fermata/ui/widgets"
)

func TestAFigureIsWorkedByKeys(t *testing.T) {
	u := opening(t, java)
	u.tab(figuresTab)
	pane := u.tabs.pages
	u.press("F6", "Right")
	first := u.env.Tips.Lines()
	u.press("Right")
	wantAbove(u, len(first), 0, "each arrow describes another part")
	wantOther(u, spell(u.env.Tips.Lines()), spell(first), "each arrow describes another part")
	u.press("Left")
	wantList(u, first, u.env.Tips.Lines(), "and goes back")
	u.press("Return")
	wantEqual(u, pane.members.Folded, false, "Enter lists a bar's members")
	wantAbove(u, pane.listed.Screen().Total, 0, "Enter lists a bar's members")
	pane.listed.TakeKeyboard()
	u.tap("Close the list")
	wantEqual(u, pane.members.Folded, true, "the list closes, and hands the keyboard back")
	u.wantFocus(pane.figure, "the list closes, and hands the keyboard back")
}

func TestEveryTrackHasItsMenuWithoutThePointer(t *testing.T) {
	u := opening(t, haskell)
	u.pick(u.trackItems(), "Allocation rate")
	heap := slices.IndexFunc(u.desk.Scene.Tracks, func(track scenes.Track) bool { return track.ID == "heap" })
	wantEqual(u, u.desk.Scene.Tracks[heap+1].ID, "allocation", "a track joins those that it belongs with")
	u.pick(u.trackMenus(), "Heap", "Full height")
	wantMember(u, u.desk.Scene.Arrangement(0).Enlarged, "heap", "the heap is enlarged")
	u.pick(u.trackMenus(), "Heap", "Hide")
	wantEqual(u, u.desk.Shows(0, "heap"), false, "the heap is hidden")
}

func TestAClickedWaitLeadsToTheThreadThatEndedIt(t *testing.T) {
	u := opening(t, haskell)
	u.tabs.pages.text.TakeKeyboard()
	u.press("Down", "Return")
	stall := u.desk.Overlay.Selection
	for _, track := range u.desk.Scene.Tracks {
		if strings.HasPrefix(track.Title, "worker") {
			u.click(u.plot, u.on(track.ID, stall.From+stall.Length()/2))
		}
	}
	wait := u.desk.Overlay.Item.Range
	for _, section := range u.inspector.pointed.shown {
		for _, fact := range section.Facts {
			if fact.Name == "Wait ended by" {
				u.followFact(u.desk.Subject(), fact)
				u.settle()
				wantEqual(u, u.desk.Shows(0, fact.Track), true, "its lane shows at the wait's end")
				wantAbove(u, u.cursor(), stall.To, "its lane shows at the wait's end")
				wantAtMost(u, u.cursor(), wait.To, "its lane shows at the wait's end")
				return
			}
		}
	}
	u.fail("the inspector", u.inspector.page.Text(), "a line that says who ended the wait")
}

func TestATrackIsInspectedWithoutThePointer(t *testing.T) {
	u := opening(t, haskell)
	u.press("g")
	u.enter("200ms")
	u.press("F9", "w", "Return", "End", "Return")
	u.wantShown("Wait ended by", "the wait at the cursor is described")
	u.wantWithin(u.cursor(), u.desk.Overlay.Item.Range, "the wait at the cursor is described")
}

func TestTheKeyboardNeverStaysWithWhatIsHidden(t *testing.T) {
	u := opening(t, haskell)
	u.tab(figuresTab)
	u.Canvas().Focus(u.tabs.pages.choices.Content.Objects[1].(*widgets.Button))
	u.press("]")
	u.wantFocus(u.tabs.events.List, "the next tab takes it from a button")
	u.press("t")
	u.wantFocus(u.plot, "the timeline takes it from folded tabs")
	u.press("F6", "i")
	u.wantFocus(u.plot, "and from a folded inspector")
}

func TestKeysWorkEveryControl(t *testing.T) {
	u := opening(t, haskell)
	u.tabs.bar.TakeKeyboard()
	u.press("Right", "Right", "Left")
	wantEqual(u, u.tabs.current, summaryTab, "the arrows turn the tabs")
	u.tabs.pages.text.TakeKeyboard()
	u.press("Ctrl+C")
	u.wantPrefix(u.app.Clipboard().Content(), "Memory", "a page is copied")
	top := u.picture(u.tabs.pages.text)
	u.press(string(fyne.KeyPageDown))
	u.wantOtherBytes(top, u.picture(u.tabs.pages.text), "it scrolls down")
	u.press(string(fyne.KeyPageUp))
	u.wantSameBytes(top, u.picture(u.tabs.pages.text), "and up")
	u.Canvas().Focus(u.toolbar.buttons[u.command("zoom-in")])
	u.press("Return")
	wantOther(u, u.view(), u.desk.Scene.Extent(), "Enter presses a button")
	u.press("/", "Ctrl+E")
	u.wantShown("Export", "an entry lets shortcuts through")
	u.askPair()
	u.settle()
	u.press("Return", "g", "Return")
	u.wantPrefix(u.Canvas().Focused().(*widgets.Select).Selected, "GC", "a list is picked from")
	u.press("Escape")
	wantNil(u, u.dialog, "and lets Escape through")
}

func TestASecondPressTakesBack(t *testing.T) {
	u := opening(t, haskell)
	size := u.plot.Size()
	for _, keys := range [][]string{{"t", "t"}, {"e", "e"}, {"e", "t"}, {"t", "e"}, {"t", "]"}, {"i", "i"}} {
		u.press(keys...)
		wantEqual(u, u.plot.Size(), size, strings.Join(keys, " and ")+" leave the layout as it was")
	}
	u.press("m", "m")
	wantEqual(u, len(u.desk.View.Bookmarks), 0, "the bookmark goes")
	u.desk.SetSpeed(0.001)
	for _, stop := range []string{" ", "Escape"} {
		u.typedRune(' ')
		wantEqual(u, u.desk.Player.Direction, 1, "it plays")
		u.Window.press(stop)
		wantEqual(u, u.desk.Player.Direction, 0, "it stops where it is")
		wantSome(u, u.desk.Overlay.Cursor, "it stops where it is")
	}
}
