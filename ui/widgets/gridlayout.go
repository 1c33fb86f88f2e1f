package widgets

import (
	"image"
	"image/color"
	"math"
	"slices"

	"fermata/model"
	"fermata/model/bands"
	"fermata/timeline/paint"
)

// Sizes in layout units.
const (
	headerHeight    = 24
	rowHeight       = 21
	cellPadding     = 10
	narrowestText   = 130
	roomyText       = 300 // for which minor columns give way
	swatchWidth     = 18
	trendWidth      = 72
	sortArrowWidth  = 12
	widestEarlyText = 420 // of a text column that is not the last
)

var (
	cellStyle    = paint.Style{Size: 12.5}
	headingStyle = paint.Style{Size: 12, Bold: true}
)

// gridLayout is where a screen's cells lie, in pixels.
type gridLayout struct {
	Screen
	size           image.Point
	header, pitch  int
	indent         int   // of the first column, for the swatches
	wanted         []int // by each column so far; it only grows, so that columns keep still while scrolling
	edges          []int
	overflow, left int
	bar            scrollbar
	cut            []image.Point // the column and row of each cell that does not fit
}

func layOutGrid(c *paint.Canvas, size image.Point, screen Screen, old gridLayout, left int) gridLayout {
	l := gridLayout{Screen: screen, size: size, header: c.Px(headerHeight), pitch: c.Px(rowHeight)}
	l.wanted = make([]int, len(screen.Headings))
	if slices.Equal(old.Headings, screen.Headings) && old.pitch == l.pitch {
		copy(l.wanted, old.wanted)
	}
	for column, heading := range screen.Headings {
		widest := c.Shape(heading.Title, headingStyle).Width + c.Px(sortArrowWidth)
		for _, row := range screen.Cells {
			if heading.Key == model.KeyTrend {
				widest = c.Px(trendWidth)
				break
			}
			widest = max(widest, c.Shape(row[column], cellStyle).Width)
		}
		if column < len(screen.Headings)-1 {
			widest = min(widest, c.Px(widestEarlyText))
		}
		l.wanted[column] = max(l.wanted[column], widest+2*c.Px(cellPadding))
	}
	if screen.Swatches != nil {
		l.indent = c.Px(swatchWidth)
	}
	room := size.X - c.Px(scrollbarWidth+4) - l.indent
	widths := l.fitColumns(c, room)
	l.overflow = max(sum(widths)-room, 0)
	l.left = min(left, l.overflow)
	l.edges = []int{c.Px(4) + l.indent}
	passed := 0
	for column, width := range widths {
		if !l.namesRow(column) && column < len(widths)-1 && passed < l.left {
			passed, width = passed+width, 0
		}
		l.edges = append(l.edges, l.edges[column]+width)
	}
	rows := image.Rect(0, l.header, size.X, size.Y)
	l.bar = newScrollbar(c, rows, float64(screen.First), float64(len(screen.Cells)), float64(screen.Total))
	return l
}

func (l *gridLayout) onSwatch(at image.Point) bool { return at.X < l.indent*3/2 }

// cellAt gives -1 for a row or a column where there is none.
func (l *gridLayout) cellAt(at image.Point) (row, column int) {
	row, column = -1, slices.IndexFunc(l.edges, func(edge int) bool { return edge > at.X })-1
	if l.pitch > 0 && at.Y >= l.header && (at.Y-l.header)/l.pitch < len(l.Cells) {
		row = (at.Y - l.header) / l.pitch
	}
	return row, max(column, -1)
}

func (l *gridLayout) paint(c *paint.Canvas, hover int, focused bool) {
	Clear(c, l.size)
	for column := range l.Headings {
		l.paintHeading(c, column)
	}
	if len(l.Headings) > 0 {
		c.HLine(0, l.size.X, l.header-c.Px(1), c.Border)
	}
	for row := range l.Cells {
		area := image.Rect(0, l.header+row*l.pitch, l.size.X, l.header+(row+1)*l.pitch)
		switch {
		case row == l.Selected && focused:
			c.Rect(area, c.Wash(c.Accent, 0.3))
		case row == l.Selected:
			c.Rect(area, c.Wash(c.Accent, 0.17))
		case row == hover:
			c.Rect(area, c.Grid)
		case (l.First+int64(row))%2 == 1:
			c.Rect(area, c.Wash(c.Panel, 0.55))
		}
		l.paintRow(c, row, area.Min.Y+l.pitch/2)
	}
	if len(l.Cells) == 0 {
		Say(c, image.Rect(0, l.header, l.size.X, l.size.Y), l.Empty)
	}
	if focused && l.Selected < 0 {
		c.HLine(0, l.size.X, l.header-c.Px(1), c.Accent)
	}
	if l.overflow > 0 {
		c.Rect(l.bar.track, c.Background) // over the cells that run on under it
		length := l.size.X * l.size.X / (l.size.X + l.overflow)
		x := (l.size.X - length) * l.left / l.overflow
		c.Round(image.Rect(x, l.size.Y-c.Px(7), x+length, l.size.Y-c.Px(1)), c.Px(3), c.Wash(c.Faint, 0.6))
	}
	l.bar.paint(c)
}

func (l *gridLayout) paintRow(c *paint.Canvas, row, y int) {
	ink, trendInk := c.Ink, c.Faint
	if l.Swatches != nil {
		swatch := l.Swatches[row]
		box := image.Rect(c.Px(10), y-c.Px(6), c.Px(22), y+c.Px(6))
		switch {
		case !swatch.Shown:
			ink, trendInk = c.Faint, c.Border
			c.Outline(box, c.Faint)
		case swatch.Tone != model.ToneOthers:
			trendInk = c.Tone(swatch.Tone)
			fallthrough
		default:
			c.Round(box, c.Px(2), c.Tone(swatch.Tone))
		}
	}
	for column, text := range l.Cells[row] {
		x, align := l.anchor(c, column)
		width := l.edges[column+1] - l.edges[column] - 2*c.Px(cellPadding)
		fit := c.Fit
		if l.namesRow(column) {
			fit = c.FitMiddle // names often differ only at their ends
		}
		switch {
		case width <= 0:
		case l.Headings[column].Key == model.KeyTrend:
			paintTrend(c, image.Rect(x, y-c.Px(7), x+width, y+c.Px(7)), bands.TrendHeights(text), trendInk)
		default:
			label := fit(text, cellStyle, width)
			if label != c.Shape(text, cellStyle) {
				l.cut = append(l.cut, image.Pt(column, row))
			}
			c.Write(label, x, y, align, ink)
		}
	}
}

func paintTrend(c *paint.Canvas, area image.Rectangle, heights []float64, ink color.NRGBA) {
	if len(heights) < 2 {
		return
	}
	runs := c.Runs(area.Dx())
	for x := range runs {
		whole, part := math.Modf(float64(x*(len(heights)-1)) / float64(len(runs)))
		height := heights[int(whole)]*(1-part) + heights[int(whole)+1]*part
		top := float64(area.Max.Y-c.Px(1)) - height*float64(area.Dy()-c.Px(1))
		runs[x] = paint.Run{Top: float32(top), Bottom: float32(area.Max.Y)}
	}
	c.Columns(area.Min.X, runs, ink)
}

func (l *gridLayout) anchor(c *paint.Canvas, column int) (int, paint.Align) {
	if l.Headings[column].Unit == model.UnitText {
		return l.edges[column] + c.Px(cellPadding), paint.Left
	}
	return l.edges[column+1] - c.Px(cellPadding), paint.Right
}

func (l *gridLayout) paintHeading(c *paint.Canvas, column int) {
	x, align := l.anchor(c, column)
	label := c.Fit(l.Headings[column].Title, headingStyle, l.edges[column+1]-l.edges[column]-2*c.Px(cellPadding))
	if !l.Order.Sorted || l.Order.Column != column || label == nil {
		c.Write(label, x, l.header/2, align, c.Faint)
		return
	}
	c.Write(label, x, l.header/2, align, c.Ink)
	middle, height := x+label.Width+c.Px(8), c.Px(4)
	if align == paint.Right {
		middle = x - label.Width - c.Px(8)
	}
	for i := range height {
		half := i + 1
		if l.Order.Descending {
			half = height - i
		}
		y := (l.header-height)/2 + i
		c.Rect(image.Rect(middle-half, y, middle+half, y+1), c.Accent)
	}
}

// Say writes a message in the middle of an area.
func Say(c *paint.Canvas, area image.Rectangle, message string) {
	lines := wrap(c, message, paint.Normal, min(area.Dx()-c.Px(28), c.Px(640)))
	for i, line := range lines {
		c.Write(line, (area.Min.X+area.Max.X)/2, (area.Min.Y+area.Max.Y)/2+c.Px(10)*(2*i+1-len(lines)), paint.Centre, c.Faint)
	}
}
