package ui

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"fermata/internal/events"
	"fermata/model"
	"fermata/ui/desk"
	"fermata/ui/widgets"
)

// eventPane is the raw event list with the search's filters.
type eventPane struct {
	w                   *Window
	content             *fyne.Container
	bar                 *fyne.Container
	list                *eventList
	count               *widgets.Line
	types, streams      *widgets.Button
	context             *widgets.Button
	previous, next, end *widgets.Button
	thread              *widgets.Entry
	threadBox           *fyne.Container
	wantType, stream    string
	inContext           bool // all events are listed, not only the hits
}

func newEventPane(w *Window) *eventPane {
	p := &eventPane{w: w, list: newEventList(w), count: widgets.NewLine(w.env, false), thread: widgets.NewEntry(w.env, "Thread")}
	p.types = w.dropButton("Filter by type", func() []*fyne.MenuItem {
		return p.options("Any type", slices.Sorted(slices.Values(p.events().Types)), &p.wantType)
	})
	p.streams = w.dropButton("Filter", func() []*fyne.MenuItem { return p.options("Any", p.events().Streams, &p.stream) })
	p.thread.OnChanged, p.thread.OnSubmitted = func(string) { p.find() }, func(string) { p.step(1) }
	p.threadBox = widgets.Wide(110, p.thread)
	p.previous = widgets.NewButton(w.env, "", theme.MoveUpIcon(), "Previous hit   (P)", func() { p.step(-1) })
	p.next = widgets.NewButton(w.env, "", theme.MoveDownIcon(), "Next hit   (Enter or N)", func() { p.step(1) })
	p.context = widgets.NewButton(w.env, "In context", nil, "List all events, not only the hits", func() {
		p.inContext = !p.inContext
		p.update(desk.Hits | desk.Cursor)
	})
	p.end = widgets.NewButton(w.env, "", theme.CancelIcon(), "End the search", p.clear)
	tools := container.NewHBox(p.previous, p.next, p.context, p.end, p.types, p.streams, p.threadBox)
	p.bar = container.NewBorder(nil, nil, nil, container.New(layout.NewCustomPaddedLayout(3, 2, 0, 6), tools), p.count)
	p.content = widgets.Frame(p.bar, p.list, nil)
	p.content.Hidden = true
	return p
}

func (p *eventPane) events() *model.Events { return p.w.desk.Subject().Trace.Events }

func (p *eventPane) options(all string, names []string, chosen *string) []*fyne.MenuItem {
	option := func(title, value string) *fyne.MenuItem {
		return checked(title, *chosen == value, func() { *chosen = value; p.find() })
	}
	items := []*fyne.MenuItem{option(all, "")}
	for _, name := range slices.Compact(slices.Clone(names[:min(len(names), maxOptions)])) {
		if name != "" {
			items = append(items, option(name, name))
		}
	}
	return items
}

func (p *eventPane) searching() bool { return p.w.desk.Search.Query != events.Query{} }

func (p *eventPane) find() {
	if p.w.desk.Scene == nil || p.events() == nil {
		return
	}
	p.w.desk.Find(events.Query{Text: p.w.toolbar.search.Text, Type: p.wantType, Stream: p.stream, Thread: strings.TrimSpace(p.thread.Text)})
	if p.searching() {
		p.w.tabs.choose(eventsTab)
	}
}

func (p *eventPane) step(direction int) {
	if p.searching() {
		p.w.tabs.choose(eventsTab)
		p.w.desk.StepHit(direction)
	}
}

// clear ends the search.
func (p *eventPane) clear() {
	p.wantType, p.stream = "", ""
	p.thread.Text, p.w.toolbar.search.Text = "", ""
	p.thread.Refresh()
	p.w.toolbar.search.Refresh()
	p.find()
}

// reset is for when other traces are open.
func (p *eventPane) reset() {
	p.list.forget()
	if !p.searching() {
		p.clear()
	}
}

func (p *eventPane) update(change desk.Change) {
	search, all := p.w.desk.Search, p.events()
	p.list.update(change, p.searching() && !p.inContext)
	p.types.Set(short(orAny(p.wantType, "type")), p.types.Icon, p.wantType != "", true)
	p.streams.Set(short(orAny(p.stream, all.StreamNoun)), p.streams.Icon, p.stream != "", true)
	p.context.Set(p.context.Text, nil, p.inContext, true)
	for _, button := range []*widgets.Button{p.previous, p.next, p.context, p.end} {
		widgets.Reveal(button, p.searching())
	}
	widgets.Reveal(p.streams, all.StreamNoun != "")
	widgets.Reveal(p.threadBox, all.ThreadName != nil)
	if change.Has(desk.Hits | desk.Data) {
		p.bar.Refresh()
	}
	switch {
	case !p.searching():
		p.count.Set("Click a row to put the cursor there", false, 0)
	case search.Failure != nil:
		p.count.Set("The search failed: "+search.Failure.Error(), true, 0)
	case search.Hits == nil:
		p.count.Set("Searching…", true, 0)
	case search.Done < 1:
		p.count.Set(model.Counted(search.Hits.Len(), "hit")+" so far", true, search.Done)
	case search.Current != nil && search.Rank > 0:
		p.count.Set(fmt.Sprintf("Hit %s of %s", model.Count(search.Rank), model.Count(search.Hits.Len())), true, 0)
	default:
		p.count.Set(model.Counted(search.Hits.Len(), "hit"), true, 0)
	}
}

func orAny(chosen, noun string) string {
	if chosen == "" {
		return "Any " + strings.ToLower(noun)
	}
	return chosen
}
