package ui

import (
	"image"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/model"
	"fermata/timeline/scenes"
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
	wantEqual(u, u.chosen(), helpMenu.title(), "Up wraps round")
	u.press("Home", "Return", "Down")
	wantEqual(u, u.chosen(), "Open a demo", "Enter opens a submenu, and what is disabled is passed over")
	u.press("Left", "t", "t")
	wantEqual(u, u.chosen(), "Theme", "a letter goes from item to item")
	u.press("Right", "End", "Return")
	wantEqual(u, u.env.Palette.Name, "mono", "Enter runs an item")
	wantNil(u, u.Canvas().Overlays().Top(), "Enter runs an item")
	u.press("F10", "Escape")
	wantNil(u, u.Canvas().Overlays().Top(), "Escape closes it")
}

func TestALongMenuScrolls(t *testing.T) {
	u := opening(t, haskell)
	u.tab(eventsTab)
	u.tap("Any type")
	items, _ := u.menu().Items()
	first, last := items[0].Label, items[len(items)-1].Label
	wantSome(u, u.label(first), "only its start shows")
	wantNil(u, u.label(last), "only its start shows")
	u.press("End")
	wantNil(u, u.label(first), "it follows the keys")
	wantSome(u, u.label(last), "it follows the keys")
	for range len(items) / 3 {
		u.menu().Scrolled(&fyne.ScrollEvent{PointEvent: fyne.PointEvent{Position: u.label("RUN_THREAD", "GC_START").Position()},
			Scrolled: fyne.NewDelta(0, 25)})
	}
	wantSome(u, u.label(first), "and the wheel")
	u.menu().Tapped(&fyne.PointEvent{})
	wantNil(u, u.Canvas().Overlays().Top(), "a click outside closes it")
}

func TestSettingsMenus(t *testing.T) {
	u := opening(t, java)
	for label, palette := range map[string]string{"Light": "light", "Dark": "dark", "Black and white": "mono"} {
		u.tap("Menu")
		u.choose("Theme", label)
		wantEqual(u, u.env.Palette.Name, palette, label+" is in force and saved")
		u.wantSaved(`theme = "`+palette+`"`, label+" is in force and saved")
	}
	u.tap("Menu")
	u.choose("Theme", "Follow the system")
	wantOther(u, u.env.Palette.Name, "mono", "the system chooses")
	u.wantSaved(`theme = "system"`, "the system chooses")
	u.tap("Menu")
	u.choose(fileMenu.title(), "Open a demo", "A Haskell")
	for label, clock := range map[string]scenes.Clock{"Uptime": scenes.Uptime, "Wall": scenes.Wall, "Elapsed": scenes.Elapsed} {
		u.click(u.plot, image.Pt(20, u.plot.Frame.Ruler.Min.Y+5))
		u.choose(label)
		wantSome(u, u.plot.Frame, label+" is in force and saved")
		wantEqual(u, u.desk.View.Clock, clock, label+" is in force and saved")
		u.wantSaved(`clock = "`+string(clock)+`"`, label+" is in force and saved")
	}
	u.tap("Auto speed")
	u.choose("10×")
	wantEqual(u, u.desk.Player.Speed, 10, "the button sets the speed")
	u.tap("Menu")
	u.choose(playMenu.title(), "Speed", "0.5")
	wantEqual(u, u.toolbar.speed.Text, speedLabel(0.5), "so does the menu")
}

func TestThePlotsMenu(t *testing.T) {
	u := opening(t, haskell)
	at := u.on("pauses", u.trace().Duration/2)
	u.rightClick(u.plot, at)
	u.choose("Bookmark here")
	wantEqual(u, len(u.desk.View.Bookmarks), 1, "the instant is marked")
	wantEqual(u, u.desk.View.Bookmarks[0].At, u.plot.TimeAt(at.X), "the instant is marked")
	u.click(u.plot, image.Pt(20, u.on("pauses", 0).Y))
	u.choose("Derive a track", "By expression")
	wantEqual(u, u.Canvas().Focused().(*widgets.Entry).Text, "stops", "the form starts from the track")
	u.tap("Cancel")
	u.press("w", "Ctrl+A")
	u.rightClick(u.plot, at)
	u.choose("Cut the selection")
	u.wantSuffix(u.Canvas().Focused().(*widgets.Entry).Text, "server-cut.eventlog", "a cut is offered")
	u.press("Escape")
	u.rightClick(u.plot, at)
	u.choose("Clear the selection")
	wantEqual(u, u.desk.Selected(), false, "the selection is cleared")
	u.rightClick(u.plot, at)
	u.choose("Tracks", "Lanes", "Cap 1")
	wantEqual(u, u.desk.Shows(0, "cap1"), false, "one lane is hidden")
	wantEqual(u, u.desk.Shows(0, "cap0"), true, "one lane is hidden")
	u.tap("Tracks")
	u.choose("How to record more")
	wantSome(u, u.dialog, "the flags are named")
	u.wantShown("+RTS", "the flags are named")
}

func TestATablesMenu(t *testing.T) {
	u := opening(t, java)
	u.page(model.TabPauses, "Every pause")
	view, clipboard := u.tabs.pages.table, u.app.Clipboard()
	u.press("F6", "F9")
	u.choose("Sort by", "Start")
	u.press("Down", string(fyne.KeyPageDown), "F9")
	u.choose("Copy row")
	table, row := view.Selection()
	wantAbove(u, row, 1, "the rows are in order of time")
	wantEqual(u, table.Place(row), u.trace().Pauses.At(row).Range, "the rows are in order of time")
	u.wantText(clipboard.Content(), table.Place(row).Length().String(), "one is copied")
	u.wantNoText(clipboard.Content(), "\n", "one is copied")
	u.rightClick(view, image.Pt(30, firstRow))
	u.choose("Copy table")
	wantEqual(u, strings.Count(clipboard.Content(), "\n"), table.Len+1, "all are copied")
	u.press("Return")
	wantBelow(u, u.view().Length(), 2*table.Place(row).Length(), "Enter zooms to the row")
	u.press("F9")
	u.choose("Select its time")
	wantEqual(u, u.desk.Overlay.Selection, table.Place(row), "its time is selected")
	u.rightClick(u.inspector.page, image.Pt(30, 30))
	u.choose("Copy as text")
	u.wantPrefix(clipboard.Content(), "Selection", "the inspector is copied")
}

func TestTheEventListsMenuAndFilters(t *testing.T) {
	u := opening(t, haskell)
	u.tab(eventsTab)
	list := u.tabs.events.List
	u.tap("Any type")
	u.choose("GC_START")
	u.tap("Any capability")
	u.choose("Cap 2")
	row := list.Screen().Cells[0]
	wantMember(u, row, "GC_START", "both filters hold")
	wantMember(u, row, "Cap 2", "both filters hold")
	u.click(list, image.Pt(30, firstRow))
	for _, label := range []string{"Copy row", "Zoom in on it", "Bookmark"} {
		u.rightClick(list, image.Pt(30, firstRow))
		u.choose(label)
	}
	wantEqual(u, u.app.Clipboard().Content(), strings.Join(row, "\t"), "the row is copied")
	wantBelow(u, u.view().Length(), u.trace().Duration/5, "the view closes in on it")
	u.wantWithin(u.cursor(), u.view(), "the view closes in on it")
	wantEqual(u, u.desk.View.Bookmarks[0].At, u.cursor(), "it is marked")
	u.tap("End the search")
	wantEqual(u, list.Screen().Total, u.trace().EventCount, "every event is back")
}

func TestAFiguresChoiceCanBeTypedAndReset(t *testing.T) {
	u := opening(t, java)
	u.page(figuresTab, "Oscilloscope")
	pane := u.tabs.pages
	u.tap("Period: auto")
	u.choose("Type it in")
	u.enter("now and then")
	wantNil(u, pane.figure.Figure, "a bad value is named")
	u.wantText(pane.figure.Message, "now and then", "a bad value is named")
	u.tap("Reset the choices")
	wantSome(u, pane.figure.Figure, "the figure is back")
}

func TestAComparisonNamesItsSides(t *testing.T) {
	u := opening(t, java)
	u.desk.Select(model.Range{From: 3 * model.Second, To: 4 * model.Second}, "")
	u.press("b")
	u.desk.Select(model.Range{To: model.Second / 2}, "")
	u.settle()
	screen := u.tabs.pages.table.Screen()
	u.wantPrefix(screen.Headings[2].Title, "3.0", "the headings say which is which")
	wantEqual(u, screen.Headings[3].Title, "Selection", "the headings say which is which")
	figures, _ := u.tabs.pages.table.Selection()
	full := 0
	for full < figures.Len-1 && figures.Cell(full, 1).Text != "Full" {
		full++
	}
	wantEqual(u, figures.Cell(full, 3), model.Count(0), "no full collection is a zero")
	u.tap("Of: Figures")
	u.choose("Minimum mutator")
	wantEqual(u, u.tabs.pages.table.Screen().Headings[0].Title, "Window", "another table shows")

	u.open(u.path(haskell), u.path(java))
	u.tap("1 of 2")
	u.choose(java)
	wantEqual(u, u.trace().Format, "jvm-gc", "the inspector names the chosen trace")
	u.wantShown("Whole trace: "+java, "the inspector names the chosen trace")
}
