package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"fermata/internal/config"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/figure"
	"fermata/ui/desk"
	"fermata/ui/verdicts"
	"fermata/ui/widgets"
)

// page is one thing that a tab can show. Exactly one of table, content and view is set.
type page struct {
	tab        model.Tab
	key, title string      // the key is the same in every trace that has such a page
	follows    desk.Change // what it depends on, besides the data
	quick      bool        // worth computing while the trace is still loading

	table   func(ctx context.Context, chosen string) (*model.Table, []figure.Choice, error) // it may offer a choice of tables
	empty   string
	rowMenu func(t *model.Table, row int) []*fyne.MenuItem

	content func(context.Context) widgets.Content

	view *figure.View
}

// listPages gives every page that the active trace has data for, in the order of the tabs.
func (w *Window) listPages() []page {
	s := w.desk.Subject()
	pages := append(w.fleetPages(), w.findingsPage(s), w.summaryPage(s))
	var general []page // the figures that have no tab of their own come after the tables
	for _, view := range figure.Views() {
		switch {
		case !view.Applies(s.Trace):
		case view.Tab != "":
			pages = append(pages, viewPage(view))
		default:
			general = append(general, viewPage(view))
		}
	}
	for _, sheet := range s.Trace.Sheets {
		if sheet.Tab != model.TabHeapProfile { // the explorer shows those
			pages = append(pages, w.sheetPage(s, sheet))
		}
	}
	pages = append(pages, general...)
	if len(w.desk.Active().Notes.Bookmarks) > 0 {
		pages = append(pages, w.bookmarksPage())
	}
	return append(pages, w.comparePages()...)
}

// onlyPage starts the page of a tab that has no other.
func onlyPage(tab model.Tab, follows desk.Change) page {
	return page{tab: tab, key: string(tab), title: tab.Title(), follows: follows}
}

func (w *Window) sheetPage(s desk.Subject, sheet model.Sheet) page {
	p := page{tab: sheet.Tab, key: sheet.ID, title: sheet.Title, follows: desk.Selection, empty: "Nothing in this trace"}
	if w.desk.Selected() {
		p.empty = "Nothing starts in the selection"
	}
	if sheet.Facts != nil {
		p.content = func(ctx context.Context) widgets.Content { return w.facts(s, orProblem(sheet.Facts(ctx, s.Range))) }
		return p
	}
	p.table = func(ctx context.Context, _ string) (*model.Table, []figure.Choice, error) {
		rows, err := sheet.Table(ctx, s.Range)
		return rows, nil, err
	}
	return p
}

func (w *Window) facts(s desk.Subject, sections []model.Section) widgets.Content {
	if len(sections) == 0 {
		return widgets.Message("Nothing to show for this range")
	}
	return widgets.Facts(sections, s.Format, func(fact model.Fact) { w.followFact(s, fact) })
}

func (w *Window) findingsPage(s desk.Subject) page {
	p := onlyPage(findingsTab, desk.Selection)
	if w.desk.Evidence {
		p.follows, s.Range = 0, model.Everything()
	}
	judge := w.desk.Verdicts(s)
	p.content = func(ctx context.Context) widgets.Content {
		found, err := judge(ctx)
		switch {
		case len(found) > 0:
			return verdicts.Writer{Desk: w.desk, Subject: s, Copy: w.copy}.All(found)
		case err != nil:
			return widgets.Message(widgets.Sentence(err))
		case s.Range != model.Everything() && len(model.Losses(s.Trace.Notices)) == 0:
			return widgets.Message("Nothing stands out in the selection. Clear it for the findings of the whole trace.")
		}
		sections := withoutFindings(s.Trace)
		if s.Trace.Pauses == nil && s.Trace.Spans != nil {
			link := model.Text("Choose what counts as a pause…")
			sections[0].Facts = []model.Fact{{Name: "For findings and pause figures", Value: link, Track: "pauses"}}
		}
		return widgets.Facts(sections, s.Format, func(model.Fact) { w.askPauses() })
	}
	return p
}

// withoutFindings says what the silence rests on, since a trace that lacks data has no findings either.
func withoutFindings(trace *model.Trace) []model.Section {
	if shortfall := analysis.Shortfall(trace.Notices); len(shortfall.Lines) > 0 {
		shortfall.Lines = append(shortfall.Lines, analysis.NoFindings(trace))
		return []model.Section{shortfall}
	}
	title := strings.TrimSuffix(analysis.NoFindings(trace), ".")
	silence := model.Section{Title: title, Lines: []string{"The Summary tab has its figures."}}
	return append([]model.Section{silence}, hintSections(trace)...)
}

// summaryPage leads with the runtime's own figures, since the inspector already shows the general ones.
func (w *Window) summaryPage(s desk.Subject) page {
	p := onlyPage(summaryTab, desk.Selection)
	p.content = func(ctx context.Context) widgets.Content {
		own, err := analysis.RuntimeSummary(ctx, s.Trace, s.Range)
		general := analysis.Overview(s.Trace, s.Range)
		return w.facts(s, orProblem(slices.Concat(own, general, hintSections(s.Trace)), err))
	}
	p.quick = true
	return p
}

func hintSections(trace *model.Trace) []model.Section {
	if len(trace.Hints) == 0 {
		return nil
	}
	section := model.Section{Title: "Not in this trace, and how to record it"}
	for _, hint := range trace.Hints {
		section.Lines = append(section.Lines, hint.String())
	}
	return []model.Section{section}
}

func viewPage(view figure.View) page {
	p := page{tab: cmp.Or(view.Tab, figuresTab), key: "view:" + view.Name, title: view.Title, view: &view}
	p.follows = desk.Selection
	if view.FollowsCursor {
		p.follows |= desk.Cursor
	}
	return p
}

func (w *Window) bookmarksPage() page {
	marks := w.desk.Active().Notes.Bookmarks
	var rows []model.Row
	for _, mark := range marks {
		rows = append(rows, model.Row{Cells: []model.Value{model.Instant(mark.At), model.Text(mark.Name)}})
	}
	table := model.NewTable([]model.Heading{{Title: "At", Unit: model.UnitInstant}, {Title: "Name"}}, rows)
	table.Place = func(row int) model.Range { return model.Range{From: marks[row].At, To: marks[row].At} }
	p := onlyPage(bookmarksTab, desk.Bookmarks)
	p.quick = true
	p.table = func(context.Context, string) (*model.Table, []figure.Choice, error) { return table, nil, nil }
	p.rowMenu = func(t *model.Table, row int) []*fyne.MenuItem {
		mark := config.Bookmark{At: t.Place(row).From, Name: t.Cell(row, 1).Text}
		return []*fyne.MenuItem{
			fyne.NewMenuItem("Rename…", func() { w.askRename(mark) }),
			fyne.NewMenuItem("Remove", func() { w.desk.ToggleBookmark(mark.At + w.desk.Subject().Part.Offset) }),
		}
	}
	return p
}
