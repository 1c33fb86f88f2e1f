package figure

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"

	"fermata/model"
	"fermata/timeline/paint"
)

const (
	maxWedges   = model.Categories
	leastWedge  = 0.02 // smaller ones are gathered
	pieRow      = 18   // the least height of a row of the table, in layout units
	pieHoleSize = 0.6
)

// pie divides intervals among their categories, beside a table of the same.
type pie struct {
	*population
	byCount bool
	skip    int      // the largest categories left out, so that the others fill the ring
	order   []int32  // of the categories, largest first
	all     category // their sum
}

// wedge is the category at a place in a pie's order, or the sum of all from there on.
type wedge struct {
	category
	place    int
	from, to float64 // in turns, clockwise from the top
}

func buildPie(ctx context.Context, s *request) (parts []panel, err error) {
	populations, err := s.populations(ctx, "pie", false)
	if err != nil {
		return nil, err
	}
	byCause := s.chooseGrouping(populations[0].list)
	byCount := s.pick("measure", "Measure", "time", "count") == "count"
	skip, err := strconv.Atoi(cmp.Or(s.Set["skip"], "0"))
	if err != nil || skip < 0 {
		return nil, fmt.Errorf("skip cannot be %q: give the number of large categories to leave out", s.Set["skip"])
	}
	if skip > 0 {
		s.free("skip", "Leave out the largest", "0")
	}
	for _, p := range populations {
		p.classify(byCause, math.MaxInt32)
		part := &pie{population: p}
		for i := range p.categories {
			part.order = append(part.order, int32(i))
		}
		part.all = part.gathered(0)
		part.byCount = byCount || part.all.total == 0
		slices.SortStableFunc(part.order, func(a, b int32) int {
			return cmp.Compare(part.size(p.categories[b]), part.size(p.categories[a]))
		})
		if skip < len(part.order) {
			part.skip = skip
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func (p *pie) size(c category) float64 {
	if p.byCount {
		return float64(c.count)
	}
	return float64(c.total)
}

func (p *pie) gathered(first int) (sum category) {
	for _, i := range p.order[first:] {
		sum = merged(sum, p.categories[i])
	}
	return sum
}

// wedges cuts the ring into at most the given number, of which the last may gather several categories.
func (p *pie) wedges(limit int) (wedges []wedge) {
	whole, colours := max(p.size(p.gathered(p.skip)), 1), p.colours()
	for w := (wedge{place: p.skip}); w.place < len(p.order) && w.gathers == 0; w.place++ {
		w.category = p.categories[p.order[w.place]]
		isMinor := len(wedges) == limit-1 || p.size(w.category) < leastWedge*whole
		if isMinor && w.place > p.skip && w.place+1 < len(p.order) {
			w.category = p.gathered(w.place)
		}
		w.from, w.to = w.to, w.to+p.size(w.category)/whole
		w.claimTone(colours, len(wedges))
		wedges = append(wedges, w)
	}
	return wedges
}

func (p *pie) paint(c *pass, area image.Rectangle) {
	if p.count == 0 {
		paintMessage(c, area, c.prefix+"Nothing starts in this range")
		return
	}
	note := "by share of their time"
	if p.byCount {
		note = "by share of their number"
	}
	if p.skip > 0 {
		note += " · without the largest " + strconv.Itoa(p.skip)
	}
	room := paintHeading(c, area, model.Count(p.count).String()+" "+p.noun(), note, nil)
	room.Max.Y -= c.Px(6)
	wedges := p.wedges(min(max(room.Dy()/c.Px(pieRow)-1, 2), maxWedges))

	radius := min(room.Dy(), room.Dx()*36/100, c.Px(520)) / 2
	gap := min(c.Px(20)+radius/3, room.Dx()/16)
	tableWidth := min(room.Dx()-2*radius-gap, c.Px(620))
	left := room.Min.X + (room.Dx()-2*radius-gap-tableWidth)/2
	centre := image.Pt(left+radius, (room.Min.Y+room.Max.Y)/2)
	p.paintRing(c, centre, radius, wedges)
	left += 2*radius + gap
	p.paintTable(c, image.Rect(left, room.Min.Y, left+tableWidth, room.Max.Y), wedges)
	c.answer(area, func(at image.Point) Hit {
		dx, dy := float64(at.X-centre.X)+0.5, float64(at.Y-centre.Y)+0.5
		distance, turn := math.Hypot(dx, dy)/float64(radius), math.Mod(math.Atan2(dx, -dy)/(2*math.Pi)+1, 1)
		switch i := slices.IndexFunc(wedges, func(w wedge) bool { return turn < w.to }); {
		case distance < pieHoleSize && p.skip > 0:
			return Hit{Tip: []string{"Click to show every category"}, Set: map[string]string{"skip": "0"}}
		case distance >= pieHoleSize && distance <= 1 && i >= 0:
			return p.hit(wedges[i])
		}
		return Hit{}
	})
}

func (p *pie) hit(w wedge) Hit {
	hit := Hit{Tip: []string{
		w.name,
		"Time\t" + w.total.String() + " (" + model.Share(w.total, max(p.all.total, 1)).String() + ")",
		"Count\t" + countAndShare(w.count, p.count),
	}}
	hit.Swatches = map[int]model.Tone{0: w.tone}
	if w.gathers > 0 {
		hit.Tip = append(hit.Tip, "Click to open these "+model.Count(w.gathers).String())
		hit.Set = map[string]string{"skip": strconv.Itoa(w.place)}
		return hit
	}
	hit.Members = p.members(func(member model.Interval) bool { return p.categoryOf[member.Kind] == p.order[w.place] })
	return hit
}

func (p *pie) paintRing(c *pass, centre image.Point, radius int, wedges []wedge) {
	parting := 0.8 * c.Scale
	if len(wedges) == 1 {
		parting = 0
	}
	for _, w := range wedges {
		paintWedge(c, centre, radius, w.from, w.to, min(parting, (w.to-w.from)*float64(radius)/2), c.Tone(w.tone))
	}
	hole := int(pieHoleSize * float64(radius))
	c.Dot(centre, hole, c.Background)
	for _, w := range wedges {
		percent := int(math.Round(100 * p.size(w.category) / p.size(p.all)))
		label := c.Shape(strconv.Itoa(percent)+"%", paint.Style{Size: 12, Bold: true})
		middle := float64(radius+hole) / 2
		if room := float64(label.Width + c.Px(10)); float64(radius-hole) > room && (w.to-w.from)*2*math.Pi*middle > room && p.skip == 0 {
			sin, cos := math.Sincos((w.from + w.to) * math.Pi)
			c.Write(label, centre.X+int(middle*sin), centre.Y-int(middle*cos), paint.Centre, paint.InkOn(c.Tone(w.tone)))
		}
	}
	sum := p.gathered(p.skip)
	text := sum.total.String()
	if p.byCount {
		text = model.Count(sum.count).String()
	}
	style := paint.Style{Size: math.Round(min(max(float64(hole)/c.Scale/4, 12), 28)), Bold: true}
	if label := c.Shape(text, style); label.Width < 2*hole-c.Px(8) {
		c.Write(label, centre.X, centre.Y, paint.Centre, c.Ink)
	}
}

// paintWedge fills part of a disc, drawn back from its two straight edges by the parting. Within each half of the
// disc a wedge crosses a column of pixels once.
func paintWedge(c *pass, centre image.Point, radius int, from, to, parting float64, ink color.NRGBA) {
	for half := range 2 {
		// The left half is the right one turned upside down.
		a, b := from-0.5*float64(half), to-0.5*float64(half)
		if b <= 0 || a >= 0.5 {
			continue
		}
		runs := c.Runs(radius)
		for i := range runs {
			across := float64(i) + 0.5
			rim := math.Sqrt(float64(radius*radius) - across*across)
			top := max(-rim, wedgeEdge(a, across, parting, math.Inf(-1)))
			bottom := min(rim, wedgeEdge(b, across, -parting, math.Inf(1)))
			if half == 0 {
				runs[i] = paint.Run{Top: float32(float64(centre.Y) + top), Bottom: float32(float64(centre.Y) + bottom)}
			} else {
				runs[radius-1-i] = paint.Run{Top: float32(float64(centre.Y) - bottom), Bottom: float32(float64(centre.Y) - top)}
			}
		}
		c.Columns(centre.X-half*radius, runs, ink)
	}
}

// wedgeEdge returns how far below the centre an edge crosses a column, or outside if it lies in the other half.
func wedgeEdge(turn, across, parting, outside float64) float64 {
	if turn < -1e-9 || turn > 0.5+1e-9 {
		return outside
	}
	sin, cos := math.Sincos(2 * math.Pi * turn)
	below := (parting - across*cos) / max(sin, 1e-9)
	if cos > 0 { // an edge ends at the centre, and so does its parting
		return min(below, math.Abs(2*parting))
	}
	return max(below, -math.Abs(2*parting))
}

// paintTable lists the wedges with as many columns as fit.
func (p *pie) paintTable(c *pass, area image.Rectangle, wedges []wedge) {
	height := min(area.Dy()/(len(wedges)+1), c.Px(28))
	columns := []string{"Share", "Total", "Count", "Mean"}
	columns = columns[:min(max((area.Dx()-c.Px(130))/c.Px(76), 1), len(columns))]
	top := area.Min.Y + (area.Dy()-height*(len(wedges)+1))/2
	write := func(cells []string, y int, ink color.NRGBA) {
		for i := range columns {
			c.Write(c.Fit(cells[i], paint.Style{Size: 12}, c.Px(72)), area.Max.X-c.Px(76)*(len(columns)-1-i), y, paint.Right, ink)
		}
	}
	write(columns, top+height/2, c.Faint)
	for i, w := range wedges {
		row := image.Rect(area.Min.X, top+height*(i+1), area.Max.X, top+height*(i+2))
		y, name := (row.Min.Y+row.Max.Y)/2+c.Px(1), w.name
		if w.gathers > 0 {
			name += " (" + model.Count(w.gathers).String() + ")"
		}
		c.HLine(row.Min.X, row.Max.X, row.Min.Y, c.Grid)
		c.Round(image.Rect(row.Min.X, y-c.Px(5), row.Min.X+c.Px(10), y+c.Px(5)), c.Px(2), c.Tone(w.tone))
		c.Write(c.Fit(name, paint.Style{Size: 12}, row.Dx()-c.Px(18)-c.Px(76)*len(columns)), row.Min.X+c.Px(18), y, paint.Left, c.Ink)
		mean := w.total / model.Time(w.count)
		share := model.Share(p.size(w.category), p.size(p.all))
		write([]string{share.String(), w.total.String(), model.Count(w.count).String(), mean.String()}, y, c.Ink)
		c.answer(row, func(image.Point) Hit { return p.hit(w) })
	}
}
