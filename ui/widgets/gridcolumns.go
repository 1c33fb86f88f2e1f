package widgets

import (
	"slices"

	"fermata/model"
)

// isMain reports whether a column should be in sight without scrolling.
func isMain(heading model.Heading) bool {
	return slices.Contains([]model.Key{model.KeyCount, model.KeyTotal, model.KeyMax, model.KeyMain, model.KeyTrend}, heading.Key)
}

// giveWay returns the columns' widths, with none for those that must go so that the main ones stay in sight. Details go
// first, until all else fits. Then other figures go, but only those that push a main column out. Text is counted at no
// more than roomyText, since it can be cut. The first column and the one that the table is sorted by always stay.
func (l *gridLayout) giveWay(room, roomyText int) []int {
	widths := slices.Clone(l.wanted)
	needed := func(columns int) (total int) {
		for column, width := range widths[:columns] {
			if l.Headings[column].Unit == model.UnitText {
				width = min(width, roomyText)
			}
			total += width
		}
		return total
	}
	mayGo := func(column int) bool { return column > 0 && (!l.Order.Sorted || l.Order.Column != column) }
	lastMain := 0
	for column, heading := range slices.Backward(l.Headings) {
		if heading.Key == model.KeyDetail && mayGo(column) && needed(len(widths)) > room {
			widths[column] = 0
		}
		if isMain(heading) {
			lastMain = max(lastMain, column)
		}
	}
	for column, heading := range l.Headings[:lastMain] {
		if heading.Key == model.NoKey && heading.Unit != model.UnitText && mayGo(column) && needed(lastMain+1) > room {
			widths[column] = 0
		}
	}
	return widths
}

// squeeze narrows the widest text columns until all fit, or none may be narrowed further. Numbers are never cut.
// It returns the total width.
func (l *gridLayout) squeeze(widths []int, room, narrowest int) (total int) {
	for _, width := range widths {
		total += width
	}
	for total > room {
		widest := -1
		for column, width := range widths {
			if l.Headings[column].Unit == model.UnitText && width > narrowest && (widest < 0 || width > widths[widest]) {
				widest = column
			}
		}
		if widest < 0 {
			break
		}
		step := min(total-room, 8)
		widths[widest], total = widths[widest]-step, total-step
	}
	return total
}

// InSight lists the titles of the columns that show whole.
func (g *Grid) InSight() (titles []string) {
	for column, heading := range g.layout.Headings {
		if left, right := g.layout.edges[column], g.layout.edges[column+1]; left < right && right <= g.layout.size.X {
			titles = append(titles, heading.Title)
		}
	}
	return titles
}
