package ui

import (
	"context"
	"maps"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/sched"
	"fermata/timeline"
	"fermata/timeline/figure"
	"fermata/ui/desk"
	"fermata/ui/figures"
	"fermata/ui/task"
	"fermata/ui/widgets"
)

const (
	filterWidth   = 170
	membersWidth  = 340
	chooserWidth  = 340 // what the pages' names need
	captionHeight = 24
	// Figures that take longer than this are taken away while new ones are computed, so that old ones never mislead.
	workingDelay = 250 * time.Millisecond
)

// pagePane shows one page of a tab at a time: a table, text or a figure.
type pagePane struct {
	w       *Window
	content *fyne.Container
	bar     *fyne.Container
	chooser *widgets.TabBar
	tools   *fyne.Container
	filter  *widgets.Entry
	choices *figures.ChoiceBar

	table   *widgets.TableView
	text    *widgets.Page
	figure  *figures.View
	members *widgets.Dock
	listed  *widgets.TableView
	caption *widgets.Line
	closer  *widgets.Button

	page    page
	chosen  map[model.Tab]string         // a page's key, by tab
	set     map[string]map[string]string // the user's choices, by a page's key
	subject desk.Subject                 // of the table or text that shows, if any does
	work    task.Latest
	slow    task.Timer // runs out if the work takes long
}

func newPagePane(w *Window) *pagePane {
	p := &pagePane{
		w: w, chooser: widgets.NewTabBar(w.env), filter: widgets.NewEntry(w.env, "Filter"), text: widgets.NewPage(w.env),
		figure: figures.NewView(w.env, w.desk), chosen: map[model.Tab]string{}, work: task.Latest{Loop: w.env.Loop},
	}
	p.chooser.OnChoose = func(key string) {
		p.chosen[p.page.tab] = key
		w.tabs.update(0)
		w.inspector.updateMap()
	}
	p.table = p.newTable(&p.subject)
	p.listed = p.newTable(&p.figure.Subject)
	p.filter.OnChanged = p.table.SetFilter
	p.filter.OnSubmitted = func(string) { p.table.TakeKeyboard() }
	p.choices = figures.NewChoiceBar(w.env, p.choose)
	p.figure.OnSet, p.figure.OnMembers, p.figure.OnBuilt = p.choose, p.listMembers, p.built
	p.closer = widgets.NewButton(w.env, "", theme.CancelIcon(), "Close the list", func() { p.foldMembers(true) })
	p.caption = widgets.NewLine(w.env, false)
	head := widgets.Tall(captionHeight, container.NewBorder(nil, nil, nil, p.closer, p.caption))
	p.members = widgets.NewDock(p.figure, widgets.Frame(head, p.listed, nil), false, membersWidth/2)
	p.members.Length, p.members.Folded = membersWidth, true
	copier := widgets.NewButton(w.env, "", theme.ContentCopyIcon(), "Copy the table", p.table.CopyTable)
	p.tools = container.NewHBox(widgets.Wide(filterWidth, p.filter), copier)
	right := container.New(layout.NewCustomPaddedLayout(3, 2, 0, 6), container.NewHBox(p.choices.Content, p.tools))
	p.bar = container.NewBorder(nil, nil, nil, right, p.chooser)
	p.content = widgets.Frame(p.bar, container.NewStack(p.table, p.text, p.members.Container), nil)
	return p
}

func (p *pagePane) newTable(subject *desk.Subject) *widgets.TableView {
	view, d := widgets.NewTableView(p.w.env), p.w.desk
	view.OnPick = func(t *model.Table, row int) {
		if t.Trace != nil {
			d.ShowTrace(t.Trace(row))
		}
		if t.Place != nil {
			d.Jump(subject.Index, t.Place(row), timeline.Hit{Details: describeRow(*subject, t, row)})
		}
	}
	view.OnActivate = func(t *model.Table, row int) {
		if t.Track != nil && t.Track(row) != "" {
			d.ShowTrack(subject.Index, t.Track(row))
		} else if t.Place != nil {
			d.FitSelection()
		}
	}
	view.OnMenu = func(t *model.Table, row int) (items []*fyne.MenuItem) {
		if p.page.rowMenu != nil {
			return p.page.rowMenu(t, row)
		}
		if t.Track != nil && t.Track(row) != "" {
			items = append(items, fyne.NewMenuItem("Pin to the timeline", func() { view.OnActivate(t, row) }))
		}
		if t.Place != nil && t.Place(row).Length() > 0 {
			place := t.Place(row).Shift(subject.Part.Offset)
			items = append(items, fyne.NewMenuItem("Select its time", func() { d.Select(place, "") }))
		}
		return items
	}
	return view
}

// describeRow repeats a row in the inspector, with a way to pin its track and what went on during it.
func describeRow(s desk.Subject, t *model.Table, row int) describer {
	return func(ctx context.Context) ([]model.Section, error) {
		section := model.Section{Title: "Selected row"}
		for column, heading := range t.Headings {
			if heading.Key != model.KeyTrend {
				section.Add(heading.Title, t.Cell(row, column))
			}
		}
		if t.Track != nil && t.Track(row) != "" {
			pin := model.Fact{Name: "Its track", Value: model.Text("Pin to the timeline"), Track: t.Track(row)}
			section.Facts = append(section.Facts, pin)
			return []model.Section{section}, nil
		}
		sections := []model.Section{section}
		place := t.Place(row)
		if place.Length() == 0 {
			return sections, nil
		}
		more, err := describeSpanAt(ctx, s.Trace, place)
		sections = append(sections, more...)
		if err != nil || s.Trace.Threads == nil {
			return sections, err
		}
		more, err = sched.Explain(ctx, s.Trace.Threads, place)
		return append(sections, more...), err
	}
}

// describeSpanAt gives the details of the span that fills a range, if one does.
func describeSpanAt(ctx context.Context, trace *model.Trace, place model.Range) ([]model.Section, error) {
	if trace.Spans == nil || trace.DescribeSpan == nil {
		return nil, nil
	}
	spans, err := trace.Spans.Get(ctx)
	if err != nil {
		return nil, err
	}
	i := spans.Index(place)
	if i < 0 {
		return nil, nil
	}
	return analysis.DescribeSpan(ctx, trace, spans.At(i))
}

// clear lets go of the traces that were open.
func (p *pagePane) clear() {
	p.blank("")
	p.page, p.set = page{}, map[string]map[string]string{}
}

func (p *pagePane) blank(message string) {
	p.work.Cancel()
	p.slow.Stop()
	p.subject = desk.Subject{}
	p.say(message)
	p.listed.SetTable(nil, nil, "")
	p.figure.Clear()
	p.figure.Message = message
}

func (p *pagePane) update(pages []page, change desk.Change) {
	old := p.page
	p.page = pages[0]
	var offered []widgets.Tab
	for _, page := range pages {
		offered = append(offered, widgets.Tab{Key: page.key, Title: page.title})
		if page.key == p.chosen[page.tab] {
			p.page = page
		}
	}
	if len(pages) == 1 && p.page.title == p.page.tab.Title() { // it would only say again what the tab says
		offered = nil
	}
	p.chooser.Set(offered, p.page.key)
	turned := old.tab != p.page.tab || old.key != p.page.key
	if turned || p.bar.Visible() != (offered != nil || p.page.content == nil) {
		p.turn(offered != nil)
	}
	switch {
	case !p.page.quick && !p.w.desk.Active().Settled:
		p.blank("Reading the trace…")
	case turned || change.Has(p.page.follows&^desk.Cursor):
		p.work.Cancel()
		p.foldMembers(true) // they were those of another range
		p.compute()
	case change.Has(p.page.follows | desk.Data):
		p.compute()
	}
}

// turn lays the pane out for another page.
func (p *pagePane) turn(several bool) {
	p.blank("")
	p.filter.SetText("")
	p.table.Unsort()
	p.table.Reset()
	p.text.Rewind()
	p.choices.Set(nil, p.content.Size().Width-chooserWidth)
	p.members.Folded = true
	isTable := p.page.content == nil && p.page.view == nil
	widgets.Reveal(p.table, isTable)
	widgets.Reveal(p.tools, isTable)
	widgets.Reveal(p.text, p.page.content != nil)
	widgets.Reveal(p.members.Container, p.page.view != nil)
	widgets.Reveal(p.bar, several || p.page.content == nil)
	p.content.Refresh()
}

func (p *pagePane) compute() {
	if p.set[p.page.key] == nil {
		p.set[p.page.key] = map[string]string{}
	}
	if p.page.view != nil {
		p.figure.Build(*p.page.view, p.set[p.page.key], p.page.tab == compareTab)
		return
	}
	p.work.Run(func() task.Job {
		page := p.page
		s := p.w.desk.Subject()
		chosen := p.set[p.page.key][tableChoice]
		if s.Range != p.subject.Range || p.subject.Trace == nil {
			p.slow.Set(p.w.env.Loop, workingDelay, func() { p.say("Working…") })
		}
		return func(ctx context.Context) func() {
			if page.content != nil {
				content := page.content(ctx)
				return func() {
					p.answered(s)
					p.text.SetContent(content)
				}
			}
			table, choices, err := page.table(ctx, chosen)
			if err != nil {
				table, page.empty = nil, widgets.Sentence(err)
			}
			return func() {
				p.answered(s)
				p.table.SetTable(table, s.Format, page.empty)
				p.choices.Set(choices, p.content.Size().Width-chooserWidth)
				widgets.Relayout(p.bar)
			}
		}
	})
}

func (p *pagePane) say(message string) {
	p.table.SetTable(nil, nil, message)
	p.text.SetContent(widgets.Message(message))
}

func (p *pagePane) answered(s desk.Subject) {
	p.slow.Stop()
	if s.Range != p.subject.Range {
		p.table.Reset()
	}
	p.subject = s
}

func (p *pagePane) choose(changes map[string]string) {
	maps.Copy(p.set[p.page.key], changes)
	p.compute()
}

func (p *pagePane) built(shown figure.Figure) {
	if shown != nil {
		p.choices.Set(shown.Choices(), p.content.Size().Width-chooserWidth)
	} else {
		p.choices.OfferReset(len(p.set[p.page.key]) > 0, func() { clear(p.set[p.page.key]); p.compute() })
	}
	widgets.Relayout(p.bar)
}

func (p *pagePane) foldMembers(folded bool) {
	if focused := p.w.Canvas().Focused(); folded && (focused == p.listed || focused == p.closer) {
		p.figure.TakeKeyboard()
	}
	p.members.Folded = folded
	p.members.Arrange()
}

func (p *pagePane) listMembers(hit figure.Hit) {
	format := p.w.desk.Subject().Format
	p.work.Replace(func(ctx context.Context) func() {
		table, err := hit.Members(ctx)
		message := "Nothing here"
		if err != nil {
			table, message = nil, widgets.Sentence(err)
		}
		return func() {
			p.foldMembers(false)
			p.caption.Set(strings.Join(hit.Tip[:min(len(hit.Tip), 1)], ""), true, 0)
			p.listed.Reset()
			p.listed.SetTable(table, format, message)
		}
	})
}
