package ui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"fermata/model"
	"fermata/timeline/figure"
	"fermata/ui/desk"
	"fermata/ui/eventpane"
	"fermata/ui/explorer"
	"fermata/ui/widgets"
)

// The tabs that the window adds to a trace's own.
const (
	fleetTab     model.Tab = "fleet"
	findingsTab  model.Tab = "findings"
	summaryTab   model.Tab = "summary"
	figuresTab   model.Tab = "figures"
	eventsTab    model.Tab = "events"
	bookmarksTab model.Tab = "bookmarks"
	compareTab   model.Tab = "compare"
)

// The heap explorer needs more room than other tabs.
const (
	explorerWidth = 1100
	explorerShare = 0.52 // of the height
)

// tabs is the panel under the timeline. Only the tab that shows does any work.
type tabs struct {
	w       *Window
	content fyne.CanvasObject
	bar     *widgets.TabBar
	body    *fyne.Container
	pages   *pagePane
	events  *eventpane.Pane
	heap    *explorer.Pane

	wanted  model.Tab // by the user; it stays while a trace that is loading lacks it; at first, none
	current model.Tab
	share   float32 // of the window's height; none once the user has chosen a height
}

func newTabs(w *Window) *tabs {
	t := &tabs{w: w, bar: widgets.NewTabBar(w.env), pages: newPagePane(w)}
	t.events = eventpane.New(w.env, w.desk, func() { t.choose(eventsTab) })
	t.bar.OnPanel = true
	t.bar.OnChoose = func(key string) { t.choose(model.Tab(key)) }
	t.heap = explorer.New(w.env, w.desk, t.pages.newTable)
	t.heap.Content.Hidden = true
	t.body = container.NewStack(t.pages.content, t.events.Content, t.heap.Content)
	buttons := container.New(layout.NewCustomPaddedHBoxLayout(0),
		widgets.NewButton(w.env, "", theme.MoveUpIcon(), "Enlarge the tabs   (E)", t.enlarge),
		widgets.NewButton(w.env, "", theme.MoveDownIcon(), "Fold the tabs   (T)", t.fold))
	top := widgets.Panel(widgets.Tall(widgets.TabBarHeight, container.NewBorder(nil, nil, nil, buttons, t.bar)))
	t.content = widgets.Frame(top, t.body, nil)
	return t
}

func (t *tabs) choose(tab model.Tab) {
	t.wanted = tab
	if t.w.bottom.Folded {
		t.fold()
	}
	t.update(0)
	t.w.inspector.updateMap()
}

// fold goes one step down: from enlarged to the usual height, and from there to folded. If folded, it opens the tabs.
func (t *tabs) fold() {
	dock := t.w.bottom
	dock.Folded = !dock.Folded && !dock.Enlarged
	dock.Enlarged = false
	dock.Arrange()
}

// enlarge goes one step up. If enlarged, it goes back to the usual height.
func (t *tabs) enlarge() {
	dock := t.w.bottom
	dock.Enlarged = !dock.Enlarged && !dock.Folded
	dock.Folded = false
	dock.Arrange()
}

// folded is called when the tabs fold or come back. They do no work in between.
func (t *tabs) folded() {
	defer t.w.keepKeyboard(t.body)()
	widgets.Reveal(t.body, !t.w.bottom.Folded)
	t.update(desk.Data)
	t.w.inspector.updateMap()
}

// showing returns the title of the open page, and its figure and its table, either of which may be nil.
func (t *tabs) showing() (title string, shown figure.Figure, rows *model.Table) {
	switch {
	case t.heap.Content.Visible():
		rows, _ = t.heap.Table.Selection()
		return model.TabHeapProfile.Title(), t.heap.Figure(), rows
	case t.pages.content.Visible():
		rows, _ = t.pages.table.Selection()
		return t.pages.page.title, t.pages.figure.Figure, rows
	}
	return "", nil, nil
}

func (t *tabs) showsView(name string) bool {
	return t.pages.content.Visible() && t.pages.page.view != nil && t.pages.page.view.Name == name
}

// panes lists the parts of the open tab that answer the arrow keys.
func (t *tabs) panes() []fyne.Focusable {
	switch p := t.pages; {
	case t.events.Content.Visible():
		return []fyne.Focusable{t.events.List}
	case t.heap.Content.Visible():
		return []fyne.Focusable{t.heap.Table, t.heap.Chart}
	case p.page.content != nil:
		return []fyne.Focusable{p.text}
	case p.page.view == nil:
		return []fyne.Focusable{p.table}
	case p.members.Folded:
		return []fyne.Focusable{p.figure}
	default:
		return []fyne.Focusable{p.figure, p.listed}
	}
}

// turnPage goes to the open tab's next page, or with -1 the one before.
func (t *tabs) turnPage(by int) {
	if t.pages.content.Visible() {
		t.pages.chooser.Turn(by)
	}
}

// orderTabs orders the tabs: what happened, the raw events, what is known about the process, and the user's own.
func orderTabs(pages []page, trace *model.Trace) (order []model.Tab) {
	var last []model.Tab
	if trace.Events != nil {
		last = append(last, eventsTab)
	}
	for _, sheet := range trace.Sheets {
		if sheet.About && !slices.Contains(last, sheet.Tab) {
			last = append(last, sheet.Tab)
		}
	}
	for _, page := range pages {
		switch {
		case slices.Contains(order, page.tab) || slices.Contains(last, page.tab):
		case page.tab == bookmarksTab || page.tab == compareTab:
			last = append(last, page.tab)
		default:
			order = append(order, page.tab)
		}
	}
	return append(order, last...)
}

func titled(order []model.Tab, trace *model.Trace) []widgets.Tab {
	tabs := make([]widgets.Tab, len(order))
	for i, tab := range order {
		tabs[i] = widgets.Tab{Key: string(tab), Title: tab.Title()}
		if tab == eventsTab {
			tabs[i].Title = trace.Events.Title
		}
	}
	return tabs
}

func (t *tabs) update(change desk.Change) {
	if change.Has(desk.Documents) {
		if t.current != fleetTab || t.w.desk.Scene == nil { // a click on one of its rows must not unsort it
			t.pages.clear()
		}
		t.events.Reset()
		t.heap.Clear()
	}
	if t.w.desk.Scene == nil || change != 0 && !change.Has(^(desk.Viewport|desk.Progress|desk.Playback)) {
		return
	}
	pages := t.w.listPages()
	trace := t.w.desk.Subject().Trace
	order := orderTabs(pages, trace)
	current := t.wanted
	if !slices.Contains(order, current) {
		current = order[0]
	}
	if current != t.current {
		t.current, change = current, change|desk.Data|desk.Cursor
	}
	t.bar.Set(titled(order, trace), string(current))
	listing := current == eventsTab
	defer t.w.keepKeyboard(t.body)()
	widgets.Reveal(t.events.Content, listing)
	exploring := current == model.TabHeapProfile
	widgets.Reveal(t.heap.Content, exploring)
	widgets.Reveal(t.pages.content, !listing && !exploring)
	t.makeRoom(exploring)
	switch {
	case t.w.bottom.Folded:
	case listing:
		t.events.Update(change)
	case exploring:
		t.heap.Update(change)
	default:
		t.pages.update(slices.DeleteFunc(pages, func(p page) bool { return p.tab != current }), change)
	}
}

// makeRoom asks the other panes to give way while the explorer shows.
func (t *tabs) makeRoom(shown bool) {
	side, bottom := t.w.side, t.w.bottom
	width, share := float32(tracksWidth), t.share
	if shown {
		width, share = explorerWidth, explorerShare
	}
	if side.MainWants != width {
		side.MainWants, bottom.Share = width, share
		side.Arrange()
		bottom.Arrange()
		t.w.toolbar.update(0)
	}
}
