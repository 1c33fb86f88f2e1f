package widgets

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"

	"fermata/model"
	"fermata/model/table"
	"fermata/ui/task"
)

// maxCopiedRows keeps a copy to what a spreadsheet holds.
const maxCopiedRows = 1_000_000

// TableView shows a model.Table, sorted and filtered.
type TableView struct {
	Grid
	// These are given the table as it is arranged. All may be nil.
	OnPick, OnActivate, OnSwatch func(t *model.Table, row int)
	OnMenu                       func(t *model.Table, row int) []*fyne.MenuItem
	// OnSort hears of the user's sorting, and may be nil.
	OnSort func(table.Order)
	// Swatch, if set, gives each row a swatch by the text of its first cell. It is called in the background.
	Swatch func(name string) (tone model.Tone, shown bool)

	source, arranged *model.Table
	format           func(model.Value) string
	message, filter  string
	order            table.Order
	top, selected    int
	arranging        task.Latest
}

// NewTableView makes an empty view.
func NewTableView(env *Env) *TableView {
	v := &TableView{selected: -1, arranging: task.Latest{Loop: env.Loop}}
	v.Init(v, env, v)
	v.tapSwatch = func(row int) {
		row += int(v.layout.First)
		if row < v.length() {
			v.OnSwatch(v.arranged, row)
		}
	}
	return v
}

// SetTable shows a table, whose values format prints. The message stands in when it is nil or has no rows.
func (v *TableView) SetTable(t *model.Table, format func(model.Value) string, message string) {
	v.source, v.format, v.message = t, format, message
	v.arrange()
}

// Reset forgets the position, for a table that is not just a newer copy of the last.
func (v *TableView) Reset() {
	v.arranging.Cancel()
	v.top, v.selected = 0, -1
}

// Unsort returns to the table's own order.
func (v *TableView) Unsort() { v.order = table.Order{} }

// SetFilter keeps the rows that hold some text.
func (v *TableView) SetFilter(filter string) {
	v.filter = filter
	v.Reset()
	v.arrange()
}

// Selection returns the table as it is arranged, and the selected row or -1.
func (v *TableView) Selection() (*model.Table, int) { return v.arranged, v.selected }

// Select selects the row whose first cell is name, or else none, and brings it into view. It calls no OnPick.
func (v *TableView) Select(name model.Value) {
	v.selected = nearest(v.arranged, name, 0)
	if v.selected >= 0 {
		v.revealSelected()
	}
	v.Repaint()
}

func (v *TableView) revealSelected() {
	v.top = max(min(v.top, v.selected), v.selected-max(len(v.layout.Cells), 1)+1, 0)
}

func (v *TableView) arrange() {
	if v.source == nil {
		v.arranging.Cancel()
		v.show(nil)
		return
	}
	v.arranging.Run(func() task.Job {
		source, filter, order, old, selected := v.source, v.filter, v.order, v.arranged, v.selected
		return func(ctx context.Context) func() {
			arranged, err := table.Arrange(ctx, source, filter, order)
			if err != nil {
				return nil // it only fails when cancelled
			}
			moved := -1 // the selection follows its row into a newer copy of the table
			if selected >= 0 {
				moved = nearest(arranged, old.Cell(selected, 0), selected)
			}
			return func() {
				if v.selected == selected {
					v.selected = moved
				}
				v.show(arranged)
			}
		}
	})
}

// nearest finds the row whose first cell is name that lies nearest to another row, or else gives -1.
func nearest(t *model.Table, name model.Value, row int) int {
	for away := 0; t != nil && away <= max(row, t.Len); away++ {
		for _, other := range [...]int{row + away, row - away} {
			if other >= 0 && other < t.Len && t.Cell(other, 0) == name {
				return other
			}
		}
	}
	return -1
}

func (v *TableView) show(arranged *model.Table) {
	v.arranged = arranged
	if v.selected >= v.length() {
		v.selected = -1
	}
	v.Repaint()
}

func (v *TableView) length() int {
	if v.arranged == nil {
		return 0
	}
	return v.arranged.Len
}

// Prepare implements Lister.
func (v *TableView) Prepare() func(int) (Screen, func()) {
	t, format, top, selected := v.arranged, v.format, v.top, v.selected
	swatch := v.Swatch
	screen := Screen{Selected: -1, Order: v.order, Empty: v.message}
	if v.filter != "" && v.source != nil && v.source.Len > 0 {
		screen.Empty = "No row holds “" + v.filter + "”"
	}
	return func(rows int) (Screen, func()) {
		if t == nil {
			return screen, nil
		}
		top = max(min(top, t.Len-rows), 0)
		screen.Headings = t.Headings
		screen.First = int64(top)
		screen.Total = int64(t.Len)
		for row := top; row < min(top+rows, t.Len); row++ {
			screen.Cells = append(screen.Cells, formatRow(t, row, format))
			if swatch != nil {
				tone, shown := swatch(t.Cell(row, 0).Text)
				screen.Swatches = append(screen.Swatches, Swatch{tone, shown})
			}
			if row == selected {
				screen.Selected = row - top
			}
		}
		return screen, nil
	}
}

func formatRow(t *model.Table, row int, format func(model.Value) string) []string {
	cells := make([]string, len(t.Headings))
	for column := range cells {
		cells[column] = format(t.Cell(row, column))
	}
	return cells
}

func (v *TableView) lastTop() int { return max(v.length()-len(v.layout.Cells), 0) }

// Scroll implements Lister.
func (v *TableView) Scroll(rows int) { v.top = min(max(min(v.top, v.lastTop())+rows, 0), v.lastTop()) }

// Seek implements Lister.
func (v *TableView) Seek(fraction float64) { v.top = int(fraction*float64(v.lastTop()) + 0.5) }

// Step implements Lister.
func (v *TableView) Step(rows int) {
	visible := max(len(v.layout.Cells), 1)
	if v.selected < v.top || v.selected >= v.top+visible {
		v.selected, rows = v.top, 0
	}
	v.selectRow(min(max(v.selected+rows, 0), v.length()-1))
	v.revealSelected()
}

// Pick implements Lister.
func (v *TableView) Pick(row int) { v.selectRow(min(int(v.layout.First)+row, v.length()-1)) }

func (v *TableView) selectRow(row int) {
	v.selected = row
	if row >= 0 && v.OnPick != nil {
		v.OnPick(v.arranged, row)
	}
}

// Activate implements Lister.
func (v *TableView) Activate() {
	if v.selected >= 0 && v.OnActivate != nil {
		v.OnActivate(v.arranged, v.selected)
	}
}

// Sort implements Lister. Figures start with the largest, names and times with the first; a third click undoes it.
func (v *TableView) Sort(column int) {
	unit := v.layout.Headings[column].Unit
	largestFirst := unit != model.UnitText && unit != model.UnitID && unit != model.UnitInstant
	switch {
	case !v.order.Sorted || v.order.Column != column:
		v.order = table.Order{Sorted: true, Column: column, Descending: largestFirst}
	case v.order.Descending == largestFirst:
		v.order.Descending = !largestFirst
	default:
		v.Unsort()
	}
	v.Reset()
	v.arrange()
	if v.OnSort != nil {
		v.OnSort(v.order)
	}
}

// Menu implements Lister.
func (v *TableView) Menu() (items []*fyne.MenuItem) {
	if v.arranged == nil {
		return nil
	}
	if v.selected >= 0 {
		if v.OnMenu != nil {
			items = v.OnMenu(v.arranged, v.selected)
		}
		items = append(items, fyne.NewMenuItem("Copy row", v.CopyRows))
	}
	var sorts []*fyne.MenuItem
	for column, heading := range v.layout.Headings {
		sorts = append(sorts, fyne.NewMenuItem(heading.Title, func() { v.Sort(column) }))
	}
	return append(items, fyne.NewMenuItem("Copy table", v.CopyTable), Submenu("Sort by", sorts...))
}

// CopyRows implements Lister: it copies the selected row as it reads, or else the table.
func (v *TableView) CopyRows() {
	if v.selected < 0 {
		v.CopyTable()
		return
	}
	v.Env.Copy(JoinCells(formatRow(v.arranged, v.selected, v.format)))
}

// JoinCells makes a line that pastes into a spreadsheet as text.
func JoinCells(cells []string) string {
	inert := make([]string, len(cells))
	for i, cell := range cells {
		inert[i] = table.Inert(cell)
	}
	return strings.Join(inert, "\t")
}

// CopyTable copies the arranged rows with exact numbers, for a spreadsheet.
func (v *TableView) CopyTable() {
	if v.arranged == nil {
		return
	}
	head := *v.arranged
	head.Len = min(head.Len, maxCopiedRows)
	v.Env.Loop.Go(context.Background(), func(context.Context) func() {
		var text strings.Builder
		_ = table.WriteCSV(&text, &head, '\t') // a Builder cannot fail
		return func() { v.Env.Copy(text.String()) }
	})
}
