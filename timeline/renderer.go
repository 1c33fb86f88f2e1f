package timeline

import (
	"cmp"
	"image"
	"math"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// View is how a scene is looked at.
type View struct {
	Range     model.Range
	Scroll    float64 // of the tracks, in layout units
	Clock     scenes.Clock
	SkipEmpty bool // the scene's Gaps are drawn short
	Part      int  // whose clock the ruler reads
	Bookmarks []Bookmark
	Hits      []model.Time // places to mark in the overview, such as search hits; sorted
	Pointed   Pointed
	Caption   string // a line above everything, for pictures
	Squeeze   bool   // fit every track in, however thin, since a picture cannot scroll
}

// Renderer paints frames. It owns scratch space and caches, so each goroutine needs its own. The zero value is ready.
type Renderer struct {
	edges    []model.Time
	indexes  []int
	extremes [][]model.Extremes[float64]
	spans    []paint.Run
	lanes    laneColumns
	overview overview
	sieve    sieve
}

// pass is the painting of one frame.
type pass struct {
	*paint.Canvas
	*Renderer
	frame   *Frame
	pointed Pointed
	row     *row // in hand
	axis    Axis
	offset  model.Time // of the track in hand, whose own times are in edges
	end     model.Time // of its trace, in those times
	// labelled is how much of the gutter the track's axis labels have taken from its name.
	labelled int
}

// Measure returns the size that suits a picture of the given width.
func Measure(c *paint.Canvas, scene *scenes.Scene, view View, width int) image.Point {
	return layOut(c, scene, view, image.Pt(width, 0), &sieve{}).Size
}

// Paint draws a scene over the whole of a canvas of the given size.
func (r *Renderer) Paint(c *paint.Canvas, size image.Point, scene *scenes.Scene, view View) *Frame {
	f := layOut(c, scene, view, size, &r.sieve)
	p := &pass{Canvas: c, Renderer: r, frame: f, axis: f.Axis, pointed: view.Pointed}
	ticks := f.ticks(c)
	waitForLanes := r.lanes.query(f)
	p.paintGround(f.scrolling, ticks)
	waitForLanes()
	p.offset, p.edges = 0, p.axis.edges(p.edges, 0)
	p.paintRows(f.scrolling)
	if pinned := image.Rect(f.Plot.Min.X, f.Plot.Min.Y, f.Plot.Max.X, f.scrolling.Min.Y); !pinned.Empty() {
		p.paintGround(pinned, ticks)
		p.paintRows(pinned)
		c.HLine(0, size.X, pinned.Max.Y-c.Px(1), c.Wash(c.Faint, 0.6))
	}
	if len(f.rows) == 0 {
		p.prompt(cmp.Or(f.prompt, "No tracks to show"), f.Plot)
	}

	// Scrolled tracks reach under these two, which is all the clipping there is.
	c.Rect(image.Rect(0, 0, size.X, f.Plot.Min.Y), c.Background)
	c.Rect(image.Rect(0, f.Plot.Max.Y, size.X, size.Y), c.Background)
	c.Write(c.Fit(view.Caption, paint.Strong, size.X-2*c.Px(sideMargin)), c.Px(sideMargin), c.Px(captionHeight/2+4), paint.Left, c.Ink)
	p.paintOverview(view.Hits)
	p.paintRuler(ticks)
	p.labelGaps()
	p.paintMarkers()
	p.paintScrollbar()
	p.paintDrop()
	return f
}

func (p *pass) paintGround(window image.Rectangle, ticks []tick) {
	p.Rect(image.Rect(0, window.Min.Y, p.frame.Size.X, window.Max.Y), p.Background)
	p.paintGaps(window)
	for _, tick := range ticks {
		p.VLine(tick.x, window.Min.Y, window.Max.Y, p.Grid)
	}
}

// paintRows draws the rows of the pinned or of the scrolling part.
func (p *pass) paintRows(window image.Rectangle) {
	f := p.frame
	for i := range f.rows {
		row := &f.rows[i]
		if row.window != window || !row.visible() {
			continue
		}
		if row.Offset != p.offset {
			p.offset = row.Offset
			p.edges = p.axis.edges(p.edges, row.Offset)
		}
		p.row, p.labelled, p.end = row, 0, f.Scene.EndOf(row.Track)
		p.paintOdd(row)
		p.paintPointed(row)
		p.paintHeader(row)
		row.painter.paint(p, row.area)
		p.paintName(row)
		p.paintControls(row)
	}
}

func (p *pass) paintName(row *row) {
	x, style := p.Px(sideMargin), paint.Normal
	if _, isLane := row.Shape.(model.Band); row.folded || !isLane && row.Group == "" {
		style = paint.Strong
	}
	if row.Group != "" && !row.folded {
		x += p.Px(8)
	}
	if row.area.Dy() < p.Px(13) {
		style = (paint.Style{Size: 10})
		if row.area.Dy() < p.Px(7) {
			return
		}
	}
	shown := row.area.Intersect(row.window)
	if shown.Dy() < min(row.area.Dy(), p.Px(14)) {
		return
	}
	width, y := p.axis.Left-x-p.Px(8)-p.labelled, (shown.Min.Y+shown.Max.Y)/2
	lines := p.nameLines(row.Title, style, width, shown.Dy() >= p.Px(32))
	hasNote := row.Note != "" && shown.Dy() >= p.Px(14)*(len(lines)+1)
	y -= p.Px(8) * (len(lines) - 1)
	if hasNote {
		y -= p.Px(7)
	}
	for _, line := range lines {
		p.Write(line, x, y, paint.Left, p.Ink)
		y += p.Px(16)
	}
	if hasNote {
		p.Write(p.Fit(row.Note, paint.Small, width), x, y, paint.Left, p.Faint)
	}
}

// nameLines breaks a name that is too wide at its last space that fits, if there is room for a second line.
// What is still too wide loses its middle, since names of one family differ at their ends.
func (p *pass) nameLines(text string, style paint.Style, width int, twoLines bool) []*paint.Label {
	if twoLines && p.Shape(text, style).Width > width {
		for i := min(len(text)-1, 60); i > 0; i-- {
			if text[i] == ' ' && p.Shape(text[:i], style).Width <= width {
				return []*paint.Label{p.Shape(text[:i], style), p.FitMiddle(text[i+1:], style, width)}
			}
		}
	}
	return []*paint.Label{p.FitMiddle(text, style, width)}
}

func (p *pass) prompt(text string, area image.Rectangle) {
	p.Write(p.Fit(text, paint.Small, area.Dx()), (area.Min.X+area.Max.X)/2, (area.Min.Y+area.Max.Y)/2, paint.Centre, p.Faint)
}

// paintValueAxis chooses a round scale for a track, and draws its grid and labels.
func (p *pass) paintValueAxis(area image.Rectangle, unit model.Unit, low, high float64) paint.Axis {
	if p.row.ceiling > 0 { // the heading gives the scale
		return paint.Axis{Low: min(low, 0), High: p.row.ceiling}
	}
	axis := paint.NewAxis(unit, low, high, min(max(area.Dy()/p.Px(10), 2), 10))
	// The scale's fine steps waste little height. Labels go on coarser ones, or on its ends if there is no room for two.
	step := paint.RoundStep(unit, (axis.High-axis.Low)*float64(p.Px(28))/float64(max(area.Dy(), 1)))
	coarse := paint.Axis{Low: math.Ceil(axis.Low/step) * step, High: math.Floor(axis.High/step+1e-9) * step, Step: step}
	ticks := []float64{axis.Low, axis.High}
	if steps := (coarse.High - coarse.Low) / step; steps > 1.5 && steps < float64(area.Dy()) {
		ticks = coarse.Ticks()
	}
	for i := range ticks {
		y := area.Max.Y - int(axis.Fraction(ticks[i])*float64(area.Dy()))
		p.HLine(area.Min.X, area.Max.X, y, p.Grid)
		p.paintAxisLabel(area, y, axis.Label(ticks[i]))
	}
	return axis
}

func (p *pass) paintAxisLabel(area image.Rectangle, y int, text string) {
	y = min(max(y, area.Min.Y+p.Px(3)), area.Max.Y-p.Px(3))
	if p.row.compact || area.Dy() < p.Px(22) || !p.row.shows(image.Rect(0, y-p.Px(5), 0, y+p.Px(5))) {
		return
	}
	label := p.Shape(text, paint.Small)
	p.Write(label, area.Min.X-p.Px(6), y, paint.Right, p.Faint)
	if distance := y - p.row.middle(); max(distance, -distance) < p.Px(30) { // the name's three lines are centred there
		p.labelled = max(p.labelled, label.Width+p.Px(4))
	}
}

func (p *pass) paintScrollbar() {
	f := p.frame
	if f.Overflow == 0 {
		return
	}
	content := f.scrolling.Dy() + f.Overflow
	length := max(f.scrolling.Dy()*f.scrolling.Dy()/content, p.Px(20))
	top := f.scrolling.Min.Y + (f.scrolling.Dy()-length)*f.scroll/f.Overflow
	p.Round(image.Rect(f.Plot.Max.X+p.Px(4), top, f.Plot.Max.X+p.Px(10), top+length), p.Px(3), p.Wash(p.Faint, 0.6))
}

// span is Axis.Span in the time of the track in hand.
func (p *pass) span(r model.Range) (left, right int) { return p.axis.Span(r.Shift(p.offset)) }

func (p *pass) columns() int { return len(p.edges) - 1 }

// resized returns a slice of n items that reuses s; their values are stale.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
