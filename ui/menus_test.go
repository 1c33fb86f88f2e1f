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
	"fermata/ui/widgets"
)

func (u *user) rightClick(target fyne.SecondaryTappable, at image.Point) {
	target.TappedSecondary(&mouse(at, desktop.MouseButtonSecondary).PointEvent)
	u.settle()
}

func (u *user) chosen() string {
	items, chosen := u.menu().Items()
	return items[chosen].Label
}

func TestAMenuIsWorkedByKeys(t *testing.T) {
	u := newUser(t)
	u.settle()
	u.press("F10", "Up")
	u.expect(u.chosen() == helpMenu, "Up wraps round")
	u.press("Home", "Return", "Down")
	u.expect(u.chosen() == "Open a demo", "Enter opens a submenu, and what is disabled is passed over")
	u.press("Left", "t", "t")
	u.expect(u.chosen() == "Theme", "a letter goes from item to item")
	u.press("Right", "End", "Return")
	u.expect(u.env.Palette.Name == "mono" && u.Canvas().Overlays().Top() == nil, "Enter runs an item")
	u.press("F10", "Escape")
	u.expect(u.Canvas().Overlays().Top() == nil, "Escape closes it")
}

func TestALongMenuScrolls(t *testing.T) {
	u := opening(t, haskell)
	u.tab(u.trace().Events.Title)
	u.tap("Any type")
	items, _ := u.menu().Items()
	first, last := items[0].Label, items[len(items)-1].Label
	u.expect(u.label(first) != nil && u.label(last) == nil, "only its start shows")
	u.press("End")
	u.expect(u.label(first) == nil && u.label(last) != nil, "it follows the keys")
	for range len(items) / 3 {
		u.menu().Scrolled(&fyne.ScrollEvent{PointEvent: fyne.PointEvent{Position: u.label("RUN_THREAD", "GC_START").Position()}, Scrolled: fyne.NewDelta(0, 25)})
	}
	u.expect(u.label(first) != nil, "and the wheel")
	u.menu().Tapped(&fyne.PointEvent{})
	u.expect(u.Canvas().Overlays().Top() == nil, "a click outside closes it")
}

func TestSettingsMenus(t *testing.T) {
	u := opening(t, java)
	for label, palette := range map[string]string{"Light": "light", "Dark": "dark", "Black and white": "mono"} {
		u.tap("Menu")
		u.choose("Theme", label)
		u.expect(u.env.Palette.Name == palette && u.saved(`theme = "`+palette+`"`), label+" is in force and saved")
	}
	u.tap("Menu")
	u.choose("Theme", "Follow the system")
	u.expect(u.env.Palette.Name != "mono" && u.saved(`theme = "system"`), "the system chooses")
	u.tap("Menu")
	u.choose(fileMenu, "Open a demo", "A Haskell")
	for label, clock := range map[string]timeline.Clock{"Uptime": timeline.Uptime, "Wall": timeline.Wall, "Elapsed": timeline.Elapsed} {
		u.click(u.plot, image.Pt(20, u.plot.frame.Ruler.Min.Y+5))
		u.choose(label)
		u.expect(u.plot.frame != nil && u.desk.View.Clock == clock && u.saved(`clock = "`+string(clock)+`"`), label+" is in force and saved")
	}
	u.tap("Auto speed")
	u.choose("10×")
	u.expect(u.desk.Player.Speed == 10, "the button sets the speed")
	u.tap("Menu")
	u.choose(playMenu, "Speed", "0.5")
	u.expect(u.toolbar.speed.Text == speedLabel(0.5), "so does the menu")
}

func TestThePlotsMenu(t *testing.T) {
	u := opening(t, haskell)
	at := u.on("pauses", u.trace().Duration/2)
	u.rightClick(u.plot, at)
	u.choose("Bookmark here")
	u.expect(len(u.desk.View.Bookmarks) == 1 && u.desk.View.Bookmarks[0].At == u.plot.timeAt(at.X), "the instant is marked")
	u.click(u.plot, image.Pt(20, u.on("pauses", 0).Y))
	u.choose("Derive a track", "By expression")
	u.expect(u.Canvas().Focused().(*widgets.Entry).Text == "pauses", "the form starts from the track")
	u.tap("Cancel")
	u.press("w", "Ctrl+A")
	u.rightClick(u.plot, at)
	u.choose("Cut the selection")
	u.expect(strings.HasSuffix(u.Canvas().Focused().(*widgets.Entry).Text, "server-cut.eventlog"), "a cut is offered")
	u.press("Escape")
	u.rightClick(u.plot, at)
	u.choose("Clear the selection")
	u.expect(!u.desk.Selected(), "the selection is cleared")
	u.rightClick(u.plot, at)
	u.choose("Tracks", "Lanes", "Cap 1")
	u.expect(!u.desk.Shows(0, "cap1") && u.desk.Shows(0, "cap0"), "one lane is hidden")
	u.tap("Tracks")
	u.choose("How to record more")
	u.expect(u.dialog != nil && u.shows("+RTS"), "the flags are named")
}

func TestATablesMenu(t *testing.T) {
	u := opening(t, java)
	u.page("Pauses", "Every pause")
	view, clipboard := u.tabs.pages.table, u.app.Clipboard()
	u.press("F6", "F9")
	u.choose("Sort by", "Start")
	u.press("Down", string(fyne.KeyPageDown), "F9")
	u.choose("Copy row")
	table, row := view.Selection()
	u.expect(row > 1 && table.Place(row) == u.trace().Pauses.At(row).Range, "the rows are in order of time")
	u.expect(strings.Contains(clipboard.Content(), table.Place(row).Length().String()) && !strings.Contains(clipboard.Content(), "\n"), "one is copied")
	u.rightClick(view, image.Pt(30, firstRow))
	u.choose("Copy table")
	u.expect(strings.Count(clipboard.Content(), "\n") == table.Len+1, "all are copied")
	u.press("Return")
	u.expect(u.view().Length() < 2*table.Place(row).Length(), "Enter zooms to the row")
	u.press("F9")
	u.choose("Select its time")
	u.expect(u.desk.Overlay.Selection == table.Place(row), "its time is selected")
	u.rightClick(u.inspector.page, image.Pt(30, 30))
	u.choose("Copy as text")
	u.expect(strings.HasPrefix(clipboard.Content(), "Selection"), "the inspector is copied")
}

func TestTheEventListsMenuAndFilters(t *testing.T) {
	u := opening(t, haskell)
	u.tab(u.trace().Events.Title)
	list := u.tabs.events.list
	u.tap("Any type")
	u.choose("GC_START")
	u.tap("Any capability")
	u.choose("Cap 2")
	row := list.Screen().Cells[0]
	u.expect(slices.Contains(row, "GC_START") && slices.Contains(row, "Cap 2"), "both filters hold")
	u.click(list, image.Pt(30, firstRow))
	for _, label := range []string{"Copy row", "Zoom in on it", "Bookmark"} {
		u.rightClick(list, image.Pt(30, firstRow))
		u.choose(label)
	}
	u.expect(u.app.Clipboard().Content() == strings.Join(row, "\t"), "the row is copied")
	u.expect(u.view().Length() < u.trace().Duration/5 && u.view().Contains(u.cursor()), "the view closes in on it")
	u.expect(u.desk.View.Bookmarks[0].At == u.cursor(), "it is marked")
	u.tap("End the search")
	u.expect(list.Screen().Total == u.trace().EventCount, "every event is back")
}

func TestAFiguresChoiceCanBeTypedAndReset(t *testing.T) {
	u := opening(t, java)
	u.page(figuresTab, "Oscilloscope")
	pane := u.tabs.pages
	u.tap("Period: auto")
	u.choose("Type it in")
	u.enter("now and then")
	u.expect(pane.figure.figure == nil && strings.Contains(pane.figure.message, "now and then"), "a bad value is named")
	u.tap("Reset the choices")
	u.expect(pane.figure.figure != nil, "the figure is back")
}

func TestAComparisonNamesItsSides(t *testing.T) {
	u := opening(t, java)
	u.desk.Select(model.Range{From: 3 * model.Second, To: 4 * model.Second}, "")
	u.press("b")
	u.desk.Select(model.Range{To: model.Second / 2}, "")
	u.settle()
	screen := u.tabs.pages.table.Screen()
	u.expect(strings.HasPrefix(screen.Headings[2].Title, "3.0") && screen.Headings[3].Title == "Selection", "the headings say which is which")
	figures, _ := u.tabs.pages.table.Selection()
	full := 0
	for full < figures.Len-1 && figures.Cell(full, 1).Text != "Full" {
		full++
	}
	u.expect(figures.Cell(full, 3) == model.Count(0), "no full collection is a zero")
	u.tap("Of: Figures")
	u.choose("Minimum mutator")
	u.expect(u.tabs.pages.table.Screen().Headings[0].Title == "Window", "another table shows")

	u.open(u.path(haskell), u.path(java))
	u.tap("Trace 1 of 2")
	u.choose(java)
	u.expect(u.trace().Format == "jvm-gc" && u.shows("Whole trace: "+java), "the inspector names the chosen trace")
}
