// Package eventpane is the tab of raw events, with the search.
package eventpane

import (
	"cmp"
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

// Pane is the raw event list with the search's filters.
type Pane struct {
	Content        *fyne.Container
	List           *List
	Search, Thread *widgets.Entry // Search is for the toolbar to show

	desk                *desk.Desk
	reveal              func()
	bar                 *fyne.Container
	count               *widgets.Line
	types, streams      *widgets.Button
	context             *widgets.Button
	previous, next, end *widgets.Button
	threadBox           *fyne.Container
	wantType, stream    string
	inContext           bool // all events are listed, not only the hits
}

// New makes the pane. It calls reveal to be brought into view.
func New(env *widgets.Env, d *desk.Desk, reveal func()) *Pane {
	p := &Pane{desk: d, reveal: reveal, List: &List{desk: d}, count: widgets.NewLine(env, false)}
	p.List.Init(p.List, env, p.List)
	p.Search, p.Thread = widgets.NewEntry(env, "Search the events   /"), widgets.NewEntry(env, "Thread")
	for _, entry := range []*widgets.Entry{p.Search, p.Thread} {
		entry.OnChanged = func(string) { p.find() }
		entry.OnSubmitted = func(string) { p.Step(1) }
	}
	p.types = widgets.NewDropButton(env, "Filter by type", func() []*fyne.MenuItem {
		return p.options("Any type", slices.Sorted(slices.Values(p.events().Types)), &p.wantType)
	})
	p.streams = widgets.NewDropButton(env, "Filter", func() []*fyne.MenuItem {
		return p.options("Any", p.events().Streams, &p.stream)
	})
	p.threadBox = widgets.Wide(110, p.Thread)
	p.previous = widgets.NewButton(env, "", theme.MoveUpIcon(), "Previous hit   (P)", func() { p.Step(-1) })
	p.next = widgets.NewButton(env, "", theme.MoveDownIcon(), "Next hit   (Enter or N)", func() { p.Step(1) })
	p.context = widgets.NewButton(env, "In context", nil, "List all events, not only the hits", func() {
		p.inContext = !p.inContext
		p.Update(desk.Hits | desk.Cursor)
	})
	p.end = widgets.NewButton(env, "", theme.CancelIcon(), "End the search", p.Clear)
	tools := container.NewHBox(p.previous, p.next, p.context, p.end, p.types, p.streams, p.threadBox)
	p.bar = container.NewBorder(nil, nil, nil, container.New(layout.NewCustomPaddedLayout(3, 2, 0, 6), tools), p.count)
	p.Content = widgets.Frame(p.bar, p.List, nil)
	p.Content.Hidden = true
	return p
}

func (p *Pane) events() *model.Events { return p.desk.Subject().Trace.Events }

// options starts with the empty name, which filters nothing.
func (p *Pane) options(all string, names []string, chosen *string) []*fyne.MenuItem {
	names = slices.Compact(append([]string{""}, names[:min(len(names), widgets.MaxOptions)]...))
	return widgets.Options(names, *chosen, func(name string) string { return cmp.Or(name, all) }, func(name string) {
		*chosen = name
		p.find()
	})
}

// Searching reports whether there is a query.
func (p *Pane) Searching() bool { return p.desk.Search.Query != events.Query{} }

func (p *Pane) find() {
	if p.desk.Scene == nil || p.events() == nil {
		return
	}
	thread := strings.TrimSpace(p.Thread.Text)
	p.desk.Find(events.Query{Text: p.Search.Text, Type: p.wantType, Stream: p.stream, Thread: thread})
	if p.Searching() {
		p.reveal()
	}
}

// Step goes to the next hit, or with -1 the one before.
func (p *Pane) Step(direction int) {
	if p.Searching() {
		p.reveal()
		p.desk.StepHit(direction)
	}
}

// Clear ends the search.
func (p *Pane) Clear() {
	p.wantType, p.stream = "", ""
	p.Thread.Text, p.Search.Text = "", ""
	p.Thread.Refresh()
	p.Search.Refresh()
	p.find()
}

// Reset is for when other traces are open.
func (p *Pane) Reset() {
	p.List.forget()
	if !p.Searching() {
		p.Clear()
	}
}

// Update follows the desk.
func (p *Pane) Update(change desk.Change) {
	search, all := p.desk.Search, p.events()
	p.List.update(change, p.Searching() && !p.inContext)
	p.types.Set(widgets.Short(cmp.Or(p.wantType, "Any type")), p.types.Icon, p.wantType != "", true)
	stream := cmp.Or(p.stream, "Any "+strings.ToLower(all.StreamNoun))
	p.streams.Set(widgets.Short(stream), p.streams.Icon, p.stream != "", true)
	p.context.Set(p.context.Text, nil, p.inContext, true)
	for _, button := range []*widgets.Button{p.previous, p.next, p.context, p.end} {
		widgets.Reveal(button, p.Searching())
	}
	widgets.Reveal(p.streams, all.StreamNoun != "")
	widgets.Reveal(p.threadBox, all.ThreadName != nil)
	if change.Has(desk.Hits | desk.Data) {
		p.bar.Refresh()
	}
	switch {
	case !p.Searching():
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
