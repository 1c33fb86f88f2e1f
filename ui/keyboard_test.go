package ui

import (
	"slices"
	"strings"
	"testing"

	"fermata/timeline"
)

func TestAFigureIsWorkedByKeys(t *testing.T) {
	u := opening(t, java)
	u.tab(figuresTab)
	pane := u.tabs.pages
	u.press("F6", "Right")
	first := u.env.Tips.Lines()
	u.press("Right")
	u.expect(len(first) > 0 && !slices.Equal(first, u.env.Tips.Lines()), "each arrow describes another part")
	u.press("Left")
	u.expect(slices.Equal(first, u.env.Tips.Lines()), "and goes back")
	u.press("Return")
	u.expect(!pane.members.Folded && pane.listed.Screen().Total > 0, "Enter lists a bar's members")
	pane.listed.TakeKeyboard()
	u.tap("Close the list")
	u.expect(pane.members.Folded && u.Canvas().Focused() == pane.figure, "the list closes, and hands the keyboard back")
}

func TestEveryTrackHasItsMenuWithoutThePointer(t *testing.T) {
	u := opening(t, haskell)
	u.pick(u.trackItems(), "Allocation rate")
	heap := slices.IndexFunc(u.desk.Scene.Tracks, func(track timeline.Track) bool { return track.ID == "heap" })
	u.expect(u.desk.Scene.Tracks[heap+1].ID == "allocation", "a track joins those that it belongs with")
	u.pick(u.trackMenus(), "Heap", "Full height")
	u.expect(slices.Contains(u.desk.View.Enlarged, "heap"), "the heap is enlarged")
	u.pick(u.trackMenus(), "Heap", "Hide")
	u.expect(!u.desk.Shows(0, "heap"), "the heap is hidden")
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
				u.expect(u.desk.Shows(0, fact.Track) && u.cursor() > stall.To && u.cursor() <= wait.To, "its lane shows at the wait's end")
				return
			}
		}
	}
	t.Fatal("the inspector does not say who ended the wait")
}
