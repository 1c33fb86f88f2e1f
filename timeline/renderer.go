package timeline

import (
	"cmp"
	"image"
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
	scratch    [paint.Workers]scratch
	laneShares [][]model.Shares
	overview   overview
	cache      cache
}

// scratch is one worker's.
type scratch struct {
	edges        []model.Time // of the columns, in the time of the row in hand
	indexes      []int
	extremes     [][]model.Extremes[float64]
	spans        []paint.Run
	pauseBars    []pauseBar
	shares, sums []model.Shares
}

// pass is the painting of one strip of a frame.
type pass struct {
	*paint.Canvas
	*scratch
	frame   *Frame
	lanes   map[*model.Lane]*laneColumns
	pointed Pointed
	axis    Axis
	row     *row // in hand
	// labelled is how much of the gutter the row's axis labels have taken from its name.
	labelled int
}

// Measure returns the size that suits a picture of the given width.
func Measure(c *paint.Canvas, scene *scenes.Scene, view View, width int) image.Point {
	return layOut(c, scene, view, image.Pt(width, 0), &cache{}).Size
}

// Paint draws a scene over the whole of a canvas of the given size.
func (r *Renderer) Paint(c *paint.Canvas, size image.Point, scene *scenes.Scene, view View) *Frame {
	f := layOut(c, scene, view, size, &r.cache)
	f.prepareClick(view.Pointed)
	ticks, edges, markers := f.ticks(c), f.Axis.edges(0), f.placeMarkers()
	lanes := r.shareLanes(f)
	areas, rows := f.strips()
	// What scrolls out of the plot strays into these two.
	areas = append(areas, image.Rect(0, f.Plot.Max.Y, size.X, size.Y), image.Rect(0, 0, size.X, f.Plot.Min.Y))
	c.Strips(areas, func(c *paint.Canvas, worker, i int) {
		p := &pass{Canvas: c, scratch: &r.scratch[worker], frame: f, lanes: lanes, axis: f.Axis, pointed: view.Pointed}
		c.Rect(areas[i], c.Background)
		if i < len(rows) {
			p.paintGround(areas[i], ticks)
			p.paintRows(rows[i], edges)
			p.paintMarkerLines(markers, areas[i], rows[i])
		} else if i == len(areas)-1 {
			PaintCaption(c, view.Caption, size.X)
			p.paintOverview(r.overview.update(f), view.Hits)
			p.paintRuler(ticks)
			p.labelGaps()
			p.paintMarkers(markers)
		}
	})

	p := &pass{Canvas: c, frame: f, pointed: view.Pointed}
	if f.scrolling.Min.Y > f.Plot.Min.Y {
		c.HLine(0, size.X, f.scrolling.Min.Y-c.Px(1), c.Wash(c.Faint, 0.6))
	}
	if len(f.rows) == 0 {
		p.prompt(cmp.Or(f.prompt, "No tracks to show"), f.Plot)
	}
	p.paintScrollbar()
	p.paintDrop()
	return f
}

// CaptionHeight is the room that a caption takes at the top of a picture, in layout units.
const CaptionHeight = 30

// PaintCaption writes a line at the top of a picture of some width.
func PaintCaption(c *paint.Canvas, text string, width int) {
	label := c.Fit(text, paint.Strong, width-2*c.Px(sideMargin))
	c.Write(label, c.Px(sideMargin), c.Px(CaptionHeight/2+4), paint.Left, c.Ink)
}

// strips divides the plot into areas that can be painted apart, each with its rows. It cuts where there is room
// between two rows. The pinned rows come last, since the others scroll under them.
func (f *Frame) strips() (areas []image.Rectangle, rows [][]*row) {
	pinned := f.Plot
	pinned.Max.Y = f.scrolling.Min.Y
	for _, window := range []image.Rectangle{f.scrolling, pinned} {
		areas = append(areas, image.Rect(0, window.Min.Y, f.Size.X, window.Max.Y))
		rows = append(rows, nil)
		for i := range f.rows {
			r, last := &f.rows[i], len(areas)-1
			if r.window != window || !r.visible() {
				continue
			}
			cut := r.top + f.px(2) // below the lines under the row above
			holdsName := r.header > 0 || r.area.Dy() >= f.px(smallestName)
			if len(rows[last]) > 0 && holdsName && cut < min(r.area.Min.Y, window.Max.Y) {
				areas[last].Max.Y = cut
				areas = append(areas, image.Rect(0, cut, f.Size.X, window.Max.Y))
				rows = append(rows, nil)
				last++
			}
			rows[last] = append(rows[last], r)
		}
	}
	return areas, rows
}

func (p *pass) paintGround(window image.Rectangle, ticks []tick) {
	p.paintGaps(window)
	for _, tick := range ticks {
		p.VLine(tick.x, window.Min.Y, window.Max.Y, p.Grid)
	}
}

func (p *pass) paintRows(rows []*row, edges []model.Time) {
	for _, row := range rows {
		p.row, p.labelled = row, 0
		p.edges = resized(p.edges, len(edges))
		for x, edge := range edges {
			p.edges[x] = edge - row.Offset
		}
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
	if row.folded || !isLane(row.Track) && row.Group == "" {
		style = paint.Strong
	}
	if row.Group != "" && !row.folded {
		x += p.Px(8)
	}
	if row.area.Dy() < p.Px(13) {
		style = paint.Style{Size: 10}
	}
	shown := row.area.Intersect(row.window)
	if row.unnamed || shown.Dy() < min(row.area.Dy(), p.Px(14)) {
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
	ticks := axis.Ticks(area.Dy() / p.Px(28))
	if len(ticks) < 3 {
		ticks = []float64{axis.Low, axis.High}
	}
	for _, tick := range ticks {
		p.HLine(area.Min.X, area.Max.X, axis.Y(tick, area), p.Grid)
		p.paintAxisLabel(area, axis.Y(tick, area), axis.Label(tick))
	}
	return axis
}

func (p *pass) paintAxisLabel(area image.Rectangle, y int, text string) {
	y = min(max(y, area.Min.Y+p.Px(3)), area.Max.Y-p.Px(5))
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
func (p *pass) span(r model.Range) (left, right int) { return p.axis.Span(r.Shift(p.row.Offset)) }

func (p *pass) columns() int { return len(p.edges) - 1 }

// resized returns a slice of n items that reuses s; their values are stale.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
