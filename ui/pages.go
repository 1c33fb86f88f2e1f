package ui

import (
	"cmp"
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"fermata/internal/config"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/bands"
	"fermata/timeline/figure"
	"fermata/ui/desk"
	"fermata/ui/widgets"
)

// page is one thing that a tab can show. Exactly one of table, content and view is set.
type page struct {
	tab, title string
	follows    desk.Change // what it depends on, besides the data
	quick      bool        // worth computing while the trace is still loading

	table   func(ctx context.Context, chosen string) (*model.Table, []figure.Choice, error) // it may offer a choice of tables
	empty   string
	rowMenu func(t *model.Table, row int) []*fyne.MenuItem

	content func(context.Context) widgets.Content

	view     *figure.View
	compared bool
}

// listPages gives every page that the active trace has data for, in the order of the tabs.
func (w *Window) listPages() []page {
	s := w.desk.Subject()
	pages := append(w.fleetPages(), w.findingsPage(s), w.summaryPage(s))
	special, general := viewPages(s)
	pages = append(pages, special...)
	empty := "Nothing in this trace"
	if w.desk.Selected() {
		empty = "Nothing starts in the selection"
	}
	for _, sheet := range s.Trace.Sheets {
		if bands.IsSheet(sheet) {
			continue // the explorer shows them
		}
		if sheet.Facts != nil {
			pages = append(pages, w.factsPage(s, sheet.Tab, sheet.Title, func(ctx context.Context) ([]model.Section, error) {
				return sheet.Facts(ctx, s.Range)
			}))
			continue
		}
		table := func(ctx context.Context, _ string) (*model.Table, []figure.Choice, error) {
			rows, err := sheet.Table(ctx, s.Range)
			return rows, nil, err
		}
		pages = append(pages, page{tab: sheet.Tab, title: sheet.Title, follows: desk.Selection, table: table, empty: empty})
	}
	pages = append(pages, general...)
	if len(w.desk.Active().Notes.Bookmarks) > 0 {
		pages = append(pages, w.bookmarksPage())
	}
	return append(pages, w.comparePages()...)
}

func (w *Window) factsPage(s desk.Subject, tab, title string, describe describer) page {
	return page{tab: tab, title: title, follows: desk.Selection, content: func(ctx context.Context) widgets.Content {
		sections := orProblem(describe(ctx))
		if len(sections) == 0 {
			return widgets.Message("Nothing to show for this range")
		}
		return widgets.Facts(sections, s.Format, func(fact model.Fact) { w.followFact(s, fact) })
	}}
}

// summaryPage leads with the runtime's own figures, since the inspector already shows the general ones.
func (w *Window) summaryPage(s desk.Subject) page {
	p := w.factsPage(s, summaryTab, summaryTab, func(ctx context.Context) ([]model.Section, error) {
		own, err := analysis.RuntimeSummary(ctx, s.Trace, s.Range)
		general, failed := analysis.Overview(ctx, s.Trace, s.Range)
		return slices.Concat(own, general, hintSections(s.Trace)), cmp.Or(err, failed)
	})
	p.quick = true
	return p
}

func hintSections(trace *model.Trace) []model.Section {
	if len(trace.Hints) == 0 {
		return nil
	}
	section := model.Section{Title: "Not in this trace, and how to record it"}
	for _, hint := range trace.Hints {
		section.Lines = append(section.Lines, hint.Feature+": "+hint.Advice)
	}
	return []model.Section{section}
}

// viewPages gives the figures that have a tab of their own, and the rest.
func viewPages(s desk.Subject) (special, general []page) {
	for _, view := range figure.Views() {
		p := page{tab: cmp.Or(view.Tab, figuresTab), title: view.Title, follows: desk.Selection, view: &view}
		if view.FollowsCursor {
			p.follows |= desk.Cursor
		}
		switch {
		case !view.Applies(s.Trace):
		case view.Tab != "":
			special = append(special, p)
		default:
			general = append(general, p)
		}
	}
	return special, general
}

func (w *Window) bookmarksPage() page {
	var rows []model.Row
	for _, mark := range w.desk.Active().Notes.Bookmarks {
		rows = append(rows, model.Row{Cells: []model.Value{model.Instant(mark.At), model.Text(mark.Name)}})
	}
	table := model.NewTable([]model.Heading{{Title: "At", Unit: model.UnitInstant}, {Title: "Name (right-click to rename)"}}, rows)
	marks := w.desk.Active().Notes.Bookmarks
	table.Place = func(row int) model.Range { return model.Range{From: marks[row].At, To: marks[row].At} }
	return page{
		tab: bookmarksTab, title: bookmarksTab, follows: desk.Bookmarks, quick: true,
		table: func(context.Context, string) (*model.Table, []figure.Choice, error) { return table, nil, nil },
		rowMenu: func(t *model.Table, row int) []*fyne.MenuItem {
			mark := config.Bookmark{At: t.Place(row).From, Name: t.Cell(row, 1).Text}
			return []*fyne.MenuItem{
				fyne.NewMenuItem("Rename…", func() { w.askRename(mark) }),
				fyne.NewMenuItem("Remove", func() { w.desk.ToggleBookmark(mark.At + w.desk.Subject().Part.Offset) }),
			}
		},
	}
}
