package ui

import (
	"image"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"fermata/loaders"
	"fermata/model"
	"fermata/ui/desk"
)

const firstRow = 34 // a pixel's y in a grid

func (u *user) page(tab model.Tab, title string) {
	u.t.Helper()
	u.tab(tab)
	for _, page := range u.listPages() {
		if page.tab == tab && page.title == title {
			u.tabs.pages.chooser.OnChoose(page.key)
		}
	}
	u.settle()
	wantEqual(u, u.tabs.pages.page.title, title, "the page")
}

func TestEveryPageShowsSomething(t *testing.T) {
	for _, file := range []string{haskell, java} {
		u := opening(t, file)
		for _, page := range u.listPages() {
			u.page(page.tab, page.title)
			pane := u.tabs.pages
			if pane.figure.Figure == nil && pane.table.Screen().Headings == nil && pane.text.Text() == "" {
				u.fail(page.title+" of "+file+" is filled", "an empty pane", "a figure, a table or text")
			}
			u.wantNoText(pane.text.Text(), "Not available", page.title+" has no error")
		}
	}
}

func TestTheStallIsExplained(t *testing.T) {
	u := opening(t, haskell)
	findings := u.tabs.pages.text
	before := findings.Text()
	u.wantText(before, "janitor", "a finding names the thread that ended the wait")
	findings.TakeKeyboard()
	u.press("Down", "Return")
	wantEqual(u, u.desk.Selected(), true, "Show goes to the evidence")
	wantOther(u, u.view(), u.desk.Scene.Extent(), "Show goes to the evidence")
	wantEqual(u, findings.Text(), before, "the inspector explains it")
	u.wantText(u.inspector.page.Text(), "janitor", "the inspector explains it")
}

func TestTablesSortFilterJumpCopyAndFollowTheSelection(t *testing.T) {
	u := opening(t, java)
	u.tab(model.TabPauses)
	table, pauses := u.tabs.pages.table, u.trace().Pauses
	for _, page := range u.listPages() {
		if page.tab == model.TabPauses && table.Screen().Total != int64(pauses.Len()) {
			u.page(page.tab, page.title)
		}
	}
	wantEqual(u, table.Screen().Total, int64(pauses.Len()), "every pause is listed")
	table.Sort(slices.IndexFunc(table.Screen().Headings, func(h model.Heading) bool { return h.Unit == model.UnitDuration }))
	u.settle()
	u.click(table, image.Pt(30, firstRow))
	wantEqual(u, u.desk.Overlay.Item.Range, u.longestPause().Range, "the first row is the longest pause")
	u.wantWithin(u.cursor(), u.view(), "the first row is the longest pause")
	u.press("Ctrl+C")
	u.wantText(u.app.Clipboard().Content(), u.longestPause().Length().String(), "the row is copied")
	u.tap("Copy the table")
	wantEqual(u, strings.Count(u.app.Clipboard().Content(), "\n"), pauses.Len()+1, "the table is copied")
	u.press("End")
	wantEqual(u, table.Screen().First+int64(len(table.Screen().Cells)), table.Screen().Total, "End reaches the last row")

	half := model.Range{To: u.trace().Duration / 2}
	u.desk.Select(half, "")
	u.settle()
	_, count := pauses.Starting(half)
	wantEqual(u, table.Screen().Total, int64(count), "it follows the selection")
	u.tabs.pages.filter.SetText("remark")
	u.settle()
	wantBelow(u, table.Screen().Total, int64(count), "it filters")
	u.wantText(strings.Join(table.Screen().Cells[0], ""), "Remark", "it filters")
}

func TestAThreadCanBePinned(t *testing.T) {
	u := opening(t, haskell)
	u.tab(model.TabThreads)
	u.pick(u.trackItems(), "Threads")
	u.click(u.tabs.pages.table, image.Pt(30, firstRow))
	u.pick(u.tabs.pages.table.Menu(), "Pin")
	table, row := u.tabs.pages.table.Selection()
	wantEqual(u, u.desk.Shows(0, table.Track(row)), true, "its lane shows")
}

func TestEventsAndCursorFollowEachOther(t *testing.T) {
	u := opening(t, haskell)
	u.tab(eventsTab)
	list, middle := u.tabs.events.List, u.trace().Duration/2
	wantEqual(u, list.Screen().Total, u.trace().EventCount, "every event is listed")
	u.desk.Scrub(middle)
	u.settle()
	row := list.Screen().Selected
	wantAbove(u, row, 0, "the list goes to the cursor")
	wantAtLeast(u, list.Shown[row].Time, middle, "the list goes to the cursor")
	wantBelow(u, list.Shown[row-1].Time, middle, "the list goes to the cursor")
	u.click(list, image.Pt(30, firstRow))
	wantEqual(u, u.cursor(), list.Shown[0].Time, "the cursor goes to a row")
	first := list.Screen().First
	u.press("Up")
	wantEqual(u, list.Screen().First, first-1, "keys step exactly")
	wantEqual(u, u.cursor(), list.Shown[0].Time, "keys step exactly")
	list.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, -25)})
	u.settle()
	wantEqual(u, list.Screen().First, first+2, "a notch is three rows")
	u.press("End")
	wantEqual(u, list.Screen().First+int64(len(list.Shown)), u.trace().EventCount, "End reaches the last event")
}

func TestSearchMarksFiltersAndWraps(t *testing.T) {
	u := opening(t, haskell)
	u.press("/")
	u.enter("START EVICT")
	hits, first := u.desk.Search.Hits.Len(), u.cursor()
	wantAtLeast(u, hits, 2, "hits are listed and marked")
	wantEqual(u, len(u.desk.View.Hits), int(hits), "hits are listed and marked")
	wantEqual(u, u.tabs.events.List.Screen().Total, hits, "hits are listed and marked")
	u.wantShown("Hit 1 of", "hits are listed and marked")
	for range hits {
		u.tap("Next hit")
	}
	wantEqual(u, u.cursor(), first, "stepping wraps round")
	u.tap("Previous hit")
	wantEqual(u, u.desk.Search.Rank, hits, "backwards too")
	u.tap("In context")
	wantEqual(u, u.tabs.events.List.Screen().Total, u.trace().EventCount, "the hit shows among its neighbours")
	wantAtLeast(u, u.tabs.events.List.Screen().Selected, 0, "the hit shows among its neighbours")
	u.tabs.events.Thread.SetText("worker")
	u.settle()
	wantEqual(u, u.desk.Search.Hits.Len(), 0, "no worker evicts")
	u.press("Escape", "Escape", "Escape")
	wantEqual(u, u.tabs.events.Searching(), false, "Escape ends the search")
	wantEqual(u, u.tabs.events.Search.Text, "", "Escape ends the search")
	wantEqual(u, len(u.desk.View.Hits), 0, "Escape ends the search")
}

func TestFiguresAnswerClicksAndChoices(t *testing.T) {
	u := opening(t, java)
	u.tab(figuresTab)
	pane := u.tabs.pages
	for x := 0; x < pane.figure.Pixels.X && pane.members.Folded; x += 3 {
		if at := image.Pt(x, pane.figure.Pixels.Y/2); pane.figure.Probe(at).Members != nil {
			u.click(pane.figure, at)
		}
	}
	wantAbove(u, pane.listed.Screen().Total, 0, "a bar lists its members")
	last := len(pane.figure.Figure.Choices()) - 1
	choice := pane.figure.Figure.Choices()[last]
	other := choice.Options[slices.IndexFunc(choice.Options, func(option string) bool { return option != choice.Value })]
	u.tap(choice.Title + ": " + choice.Value)
	u.choose(other)
	wantEqual(u, pane.figure.Figure.Choices()[last].Value, other, "a choice takes effect")

	wantEqual(u, u.inspector.heapMap.Visible(), true, "the heap map is in the inspector")
	u.tab(model.TabHeapMap)
	before := pane.figure.Figure
	u.press(">")
	wantOther(u, pane.figure.Figure, before, "its tab follows the cursor")
	wantEqual(u, u.inspector.heapMap.Visible(), false, "its tab follows the cursor")
}

func TestTabsGoFromWhatHappenedToTheProcess(t *testing.T) {
	u := opening(t, haskell)
	u.press("m")
	var titles []string
	for _, tab := range titled(orderTabs(u.listPages(), u.trace()), u.trace()) {
		titles = append(titles, tab.Title)
	}
	names := strings.Join(titles, " ")
	wantEqual(u, names, "Findings Summary Stops Pauses Threads Spans Markers Figures Events Process Bookmarks", "the order of the tabs")
	u.tab(summaryTab)
	u.wantPrefix(u.tabs.pages.text.Text(), "Memory", "the summary leads with the runtime's figures")
}

func TestARowStaysSelectedWhenItsTableGrows(t *testing.T) {
	u := opening(t, haskell)
	u.tab(model.TabPauses)
	view := u.tabs.pages.table
	show := func(names ...string) {
		var rows []model.Row
		for _, name := range names {
			rows = append(rows, model.Row{Cells: []model.Value{model.Text(name)}})
		}
		view.SetTable(model.NewTable([]model.Heading{{Title: "Name"}}, rows), model.Value.String, "")
		u.settle()
	}
	show("a", "b")
	view.Pick(1)
	show("c", "d", "a", "b", "e")
	_, row := view.Selection()
	wantEqual(u, row, 3, "the selection moves with its row")
	show("a", "c", "d", "e")
	_, row = view.Selection()
	wantEqual(u, row, -1, "it does not pass to another")
}

func TestAWrongFlagStaysAmongTheNotices(t *testing.T) {
	u := newUser(t)
	u.Open(desk.Request{Sources: []loaders.Source{loaders.File(u.path(haskell))}, Only: []string{"heap", "nonesuch"},
		Pauses: []string{"nowhere"}})
	u.settle()
	u.desk.ShowTrack(0, "pauses")
	u.settle()
	u.tap("2 notices")
	u.wantShown("nonesuch", "both are named")
	u.wantShown("nowhere", "both are named")
	u.press("Escape")
	u.open(u.path(java))
	wantEqual(u, u.status.notices.Visible(), false, "they go with their trace")
}

func TestAPauseShowsItsLogLinesWithoutDecorators(t *testing.T) {
	u := opening(t, java)
	u.press(".")
	u.wantShown("\n  Pause Young (Normal)", "the lines start with their message")
	u.wantNotShown("[info", "the lines start with their message")
	wantEqual(u, u.desk.Shows(0, "utilisation"), true, "a trace without lanes shows the time in the app")
}

func TestTheSlowestRequestIsNamed(t *testing.T) {
	u := opening(t, haskell)
	u.page(model.TabSpans, "Every span")
	u.click(u.tabs.pages.table, image.Pt(30, firstRow))
	text, line := u.inspector.page.Text(), regexp.MustCompile(`As: START \d+ request\n`)
	u.compare(line.MatchString(text), text, "text that matches ", line.String(), "the inspector gives its number")
}
