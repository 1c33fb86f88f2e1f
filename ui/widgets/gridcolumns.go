package widgets

import (
	"slices"
	"sort"

	"fermata/model"
	"fermata/timeline/paint"
)

// isMain reports whether a column should be in sight without scrolling.
func isMain(heading model.Heading) bool {
	return slices.Contains([]model.Key{model.KeyCount, model.KeyTotal, model.KeyMax, model.KeyMain, model.KeyTrend}, heading.Key)
}

// fitColumns returns the columns' widths, with none for those that must go so that the main ones stay in sight. Details
// go first, until all else fits. Then other figures go, but only those that push a main column out. The first column
// and the one that the table is sorted by always stay. Last, text is cut. Numbers never are.
func (l *gridLayout) fitColumns(c *paint.Canvas, room int) []int {
	widths := slices.Clone(l.wanted)
	cutTo := func(text int) []int {
		cut := slices.Clone(widths)
		for column, heading := range l.Headings {
			if heading.Unit == model.UnitText {
				cut[column] = min(cut[column], text)
			}
		}
		return cut
	}
	all, main := len(widths), 0 // how many columns, and how many up to the last main one
	fit := func(columns, text int) bool { return sum(cutTo(text)[:columns]) <= room }
	mayGo := func(column int) bool { return column > 0 && (!l.Order.Sorted || l.Order.Column != column) }
	roomy, narrowest := c.Px(roomyText), c.Px(narrowestText)
	for column, heading := range slices.Backward(l.Headings) {
		if heading.Key == model.KeyDetail && mayGo(column) && !fit(all, roomy) {
			widths[column] = 0
		}
		if isMain(heading) {
			main = max(main, column+1)
		}
	}
	for column, heading := range l.Headings[:main] {
		if heading.Key == model.NoKey && heading.Unit != model.UnitText && mayGo(column) && !fit(main, roomy) {
			widths[column] = 0
		}
	}
	inSight, widest := all, room
	if !fit(all, narrowest) { // the table slides however much is cut, so text gives way only to the main columns
		inSight, widest = main, min(roomy, room/3)
	}
	spare := sort.Search(widest-narrowest, func(more int) bool { return !fit(inSight, narrowest+more+1) })
	return cutTo(narrowest + spare)
}

func sum(widths []int) (total int) {
	for _, width := range widths {
		total += width
	}
	return total
}

// namesRow reports whether a column says which row this is: the first, and a label that follows a number.
func (l *gridLayout) namesRow(column int) bool {
	return column == 0 || column == 1 && l.Headings[0].Unit == model.UnitID && l.Headings[1].Unit == model.UnitText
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
