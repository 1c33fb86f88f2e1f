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

func (u *user) page(tab, title string) {
	u.tab(tab)
	u.tabs.pages.chooser.OnChoose(title)
	u.settle()
}

func TestEveryPageShowsSomething(t *testing.T) {
	for _, file := range []string{haskell, java} {
		u := opening(t, file)
		for _, page := range u.listPages() {
			u.page(page.tab, page.title)
			pane := u.tabs.pages
			u.expect(pane.figure.figure != nil || pane.table.Screen().Headings != nil || pane.text.Text() != "", page.title+" of "+file+" is filled")
			u.expect(!strings.Contains(pane.text.Text(), "Not available"), page.title+" has no error")
		}
	}
}

func TestTheStallIsExplained(t *testing.T) {
	u := opening(t, haskell)
	findings := u.tabs.pages.text
	before := findings.Text()
	u.expect(strings.Contains(before, "janitor"), "a finding names the thread that ended the wait")
	findings.TakeKeyboard()
	u.press("Down", "Return")
	u.expect(u.desk.Selected() && u.view() != u.desk.Scene.Extent(), "Show goes to the evidence")
	u.expect(findings.Text() == before && strings.Contains(u.inspector.page.Text(), "janitor"), "the inspector explains it")
}

func TestTablesSortFilterJumpCopyAndFollowTheSelection(t *testing.T) {
	u := opening(t, java)
	u.tab("Pauses")
	table, pauses := u.tabs.pages.table, u.trace().Pauses
	for _, page := range u.listPages() {
		if page.tab == "Pauses" && table.Screen().Total != int64(pauses.Len()) {
			u.page(page.tab, page.title)
		}
	}
	u.expect(table.Screen().Total == int64(pauses.Len()), "every pause is listed")
	table.Sort(slices.IndexFunc(table.Screen().Headings, func(h model.Heading) bool { return h.Unit == model.UnitDuration }))
	u.settle()
	u.click(table, image.Pt(30, firstRow))
	u.expect(u.desk.Overlay.Item.Range == u.longestPause().Range && u.view().Contains(u.cursor()), "the first row is the longest pause")
	u.press("Ctrl+C")
	u.expect(strings.Contains(u.app.Clipboard().Content(), u.longestPause().Length().String()), "the row is copied")
	u.tap("Copy the table")
	u.expect(strings.Count(u.app.Clipboard().Content(), "\n") == pauses.Len()+1, "the table is copied")
	u.press("End")
	u.expect(table.Screen().First+int64(len(table.Screen().Cells)) == table.Screen().Total, "End reaches the last row")

	half := model.Range{To: u.trace().Duration / 2}
	u.desk.Select(half, "")
	u.settle()
	_, count := pauses.Starting(half)
	u.expect(table.Screen().Total == int64(count), "it follows the selection")
	u.tabs.pages.filter.SetText("remark")
	u.settle()
	u.expect(table.Screen().Total < int64(count) && strings.Contains(strings.Join(table.Screen().Cells[0], ""), "Remark"), "it filters")
}

func TestAThreadCanBePinned(t *testing.T) {
	u := opening(t, haskell)
	u.tab("Threads")
	u.pick(u.trackItems(), "Threads")
	u.click(u.tabs.pages.table, image.Pt(30, firstRow))
	u.pick(u.tabs.pages.table.Menu(), "Pin")
	table, row := u.tabs.pages.table.Selection()
	u.expect(u.desk.Shows(0, table.Track(row)), "its lane shows")
}

func TestEventsAndCursorFollowEachOther(t *testing.T) {
	u := opening(t, haskell)
	u.tab(u.trace().Events.Title)
	list, middle := u.tabs.events.list, u.trace().Duration/2
	u.expect(list.Screen().Total == u.trace().EventCount, "every event is listed")
	u.desk.Scrub(middle)
	u.settle()
	row := list.Screen().Selected
	u.expect(row > 0 && list.shown[row].Time >= middle && list.shown[row-1].Time < middle, "the list goes to the cursor")
	u.click(list, image.Pt(30, firstRow))
	u.expect(u.cursor() == list.shown[0].Time, "the cursor goes to a row")
	first := list.Screen().First
	u.press("Up")
	u.expect(list.Screen().First == first-1 && u.cursor() == list.shown[0].Time, "keys step exactly")
	list.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, -25)})
	u.settle()
	u.expect(list.Screen().First == first+2, "a notch is three rows")
	u.press("End")
	u.expect(list.Screen().First+int64(len(list.shown)) == u.trace().EventCount, "End reaches the last event")
}

func TestSearchMarksFiltersAndWraps(t *testing.T) {
	u := opening(t, haskell)
	u.press("/")
	u.enter("START EVICT")
	hits, first := u.desk.Search.Hits.Len(), u.cursor()
	u.expect(hits >= 2 && len(u.desk.View.Hits) == int(hits) && u.tabs.events.list.Screen().Total == hits && u.shows("Hit 1 of"), "hits are listed and marked")
	for range hits {
		u.tap("Next hit")
	}
	u.expect(u.cursor() == first, "stepping wraps round")
	u.tap("Previous hit")
	u.expect(u.desk.Search.Rank == hits, "backwards too")
	u.tap("In context")
	u.expect(u.tabs.events.list.Screen().Total == u.trace().EventCount && u.tabs.events.list.Screen().Selected >= 0, "the hit shows among its neighbours")
	u.tabs.events.thread.SetText("worker")
	u.settle()
	u.expect(u.desk.Search.Hits.Len() == 0, "no worker evicts")
	u.press("Escape", "Escape", "Escape")
	u.expect(!u.tabs.events.searching() && u.toolbar.search.Text == "" && len(u.desk.View.Hits) == 0, "Escape ends the search")
}

func TestFiguresAnswerClicksAndChoices(t *testing.T) {
	u := opening(t, java)
	u.tab(figuresTab)
	pane := u.tabs.pages
	for x := 0; x < pane.figure.Pixels().X && pane.members.Folded; x += 3 {
		if at := image.Pt(x, pane.figure.Pixels().Y/2); pane.figure.probe(at).Members != nil {
			u.click(pane.figure, at)
		}
	}
	u.expect(pane.listed.Screen().Total > 0, "a bar lists its members")
	last := len(pane.choices.choices) - 1
	choice := pane.choices.choices[last]
	other := choice.Options[slices.IndexFunc(choice.Options, func(option string) bool { return option != choice.Value })]
	u.pick(pane.choices.items(choice), other)
	u.expect(pane.choices.choices[last].Value == other, "a choice takes effect")

	u.expect(u.inspector.heapMap.Visible(), "the heap map is in the inspector")
	u.tab("Heap map")
	before := pane.figure.figure
	u.press(">")
	u.expect(pane.figure.figure != before && !u.inspector.heapMap.Visible(), "its tab follows the cursor")
}

func TestTabsGoFromWhatHappenedToTheProcess(t *testing.T) {
	u := opening(t, haskell)
	u.press("m")
	names := strings.Join(tabNames(u.listPages(), u.trace()), " ")
	u.expect(names == "Findings Summary Pauses Threads Spans Markers Figures Events Process Bookmarks", "the order is not "+names)
	u.tab(summaryTab)
	u.expect(strings.HasPrefix(u.tabs.pages.text.Text(), "Memory"), "the summary leads with the runtime's figures")
}

func TestARowStaysSelectedWhenItsTableGrows(t *testing.T) {
	u := opening(t, haskell)
	u.tab("Pauses")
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
	u.expect(row == 3, "the selection moves with its row")
	show("a", "c", "d", "e")
	_, row = view.Selection()
	u.expect(row == -1, "it does not pass to another")
}

func TestAWrongFlagStaysAmongTheNotices(t *testing.T) {
	u := newUser(t)
	u.Open(desk.Request{Sources: []loaders.Source{loaders.File(u.path(haskell))}, Only: []string{"heap", "nonesuch"}, Pauses: []string{"nowhere"}})
	u.settle()
	u.desk.ShowTrack(0, "pauses")
	u.settle()
	u.tap("2 notices")
	u.expect(u.shows("nonesuch") && u.shows("nowhere"), "both are named")
	u.press("Escape")
	u.open(u.path(java))
	u.expect(!u.status.notices.Visible(), "they go with their trace")
}

func TestAPauseShowsItsLogLinesWithoutDecorators(t *testing.T) {
	u := opening(t, java)
	u.press(".")
	u.expect(u.shows("\n  Pause Young (Normal)") && !u.shows("[info"), "the lines start with their message")
	u.expect(u.desk.Shows(0, "utilisation"), "a trace without lanes shows the time in the app")
}

func TestTheSlowestRequestIsNamed(t *testing.T) {
	u := opening(t, haskell)
	u.page("Spans", "Every span")
	u.click(u.tabs.pages.table, image.Pt(30, firstRow))
	u.expect(regexp.MustCompile(`As: START \d+ request\n`).MatchString(u.inspector.page.Text()), "the inspector gives its number")
}
