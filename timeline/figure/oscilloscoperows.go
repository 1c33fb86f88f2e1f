package figure

import (
	"image"
	"image/color"
	"math"
	"math/bits"
	"slices"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
)

const (
	maxScopeRows = 128
	scopeShades  = 8
	faintest     = 0.5 // the opacity of a cell that one strip in a great many touches
)

// scopeLayout is a scope laid out in a plot: rows of cells, each the sum of fold strips.
type scopeLayout struct {
	*scope
	plot        image.Rectangle
	cell        int // its width in pixels
	cells, rows int
	lanes       int // in a row
	fold        float64
	wrap        wrapping
}

func (s *scope) paint(c *pass, area image.Rectangle) {
	if s.count == 0 {
		paintMessage(c, area, c.prefix+"Nothing starts in this range")
		return
	}
	// The heading tells of the folding, which depends on the room below it: allow for the tallest heading.
	w := s.layOut(c, area.Dy()-c.Px(axisHeight+26)-min(area.Dy()/c.Px(260), 1)*c.Px(62))
	room := paintHeading(c, area, "Strips of "+model.Time(math.Round(s.period)).String(), w.note(), s.keys())
	w.plot = image.Rect(room.Min.X+c.Px(66), room.Min.Y, room.Max.X, room.Max.Y-c.Px(axisHeight))
	w.cell = c.Px(max(1, float64(w.plot.Dx())/c.Scale/1300))
	w.cells = w.plot.Dx() / w.cell
	w.wrap = wrapping{s.origin, uint64(math.Ldexp(1, 63) / s.period), uint64(w.cells)}
	w.plot.Max.X = w.plot.Min.X + w.cells*w.cell

	c.Rect(w.plot, c.Panel)
	paintAxisAcross(c, paint.Axis{Unit: model.UnitDuration, High: s.period}, w.plot, axisRow(c, room, w.plot))
	w.paintRows(c)
	w.paintRowTimes(c)
	w.paintMarkers(c)
	slack := c.Px(3)
	c.answer(w.plot, func(at image.Point) Hit { return w.hit(at, slack) })
}

func (s *scope) layOut(c *pass, height int) *scopeLayout {
	lanes := 1
	if s.split {
		lanes = len(s.categories)
	}
	strips := math.Floor(float64(max(s.extent().To-s.origin-1, 0))/s.period) + 1
	most := float64(min(max(height/c.Px(2)/lanes, 1), maxScopeRows))
	w := &scopeLayout{scope: s, lanes: lanes, fold: min(float64(s.fold), strips)}
	if s.fold == 0 {
		w.fold = math.Ceil(strips / most)
	} else {
		most = float64(max(height/lanes, 1))
	}
	w.rows = int(min(math.Ceil(strips/w.fold), most))
	return w
}

func (w *scopeLayout) note() string {
	note := "time runs across, then down"
	if w.fold > 1 {
		note = model.UnitCount.Format(w.fold) + " folded onto each row"
	}
	if end := w.rowStart(w.rows); end < w.extent().To {
		note += " · only the first " + (end - w.extent().From).String() + " fits"
	}
	if w.comment != "" {
		note = w.comment + " · " + note
	}
	return note
}

func (w *scopeLayout) rowStart(row int) model.Time {
	return w.origin + model.Time(min(math.Ceil(float64(row)*w.fold*w.period), float64(2*model.Forever)))
}

func (w *scopeLayout) rowRange(row int) model.Range {
	return model.Range{From: max(w.rowStart(row), w.Range.From), To: min(w.rowStart(row+1), w.Range.To)}
}

func (w *scopeLayout) rowTop(row int) int { return w.plot.Min.Y + w.plot.Dy()*row/w.rows }

// wrapping places time in the cells of a strip. A place is a fraction of 2^64, so overflow does the wrapping.
type wrapping struct {
	origin  model.Time
	perHalf uint64 // of a nanosecond
	cells   uint64
}

// cellsOf returns the first and last cells that a stretch of time touches, and how often it wraps between them.
func (w wrapping) cellsOf(from, length model.Time) (first, last int, wraps int64) {
	start := (2*uint64(from-w.origin) + 1) * w.perHalf // the middle of its first nanosecond
	whole, part := bits.Mul64(2*uint64(max(length, 1)-1), w.perHalf)
	end, carry := bits.Add64(start, part, 0)
	return int(start >> 32 * w.cells >> 32), int(end >> 32 * w.cells >> 32), int64(whole + carry)
}

// add adds members, cut off at end, to the changes from cell to cell in how many strips touch it. Any part of a cell
// counts in full, so that the shortest member is seen.
func (w *scopeLayout) add(
	changes *[maxColours][]int64, end model.Time, starts, lengths []model.Time, kinds []model.KindID,
) {
	lengths, kinds = lengths[:len(starts)], kinds[:len(starts)]
	wrap, leftOut, categoryOf := w.wrap, w.leftOut, w.categoryOf
	for k, start := range starts {
		if leftOut[kinds[k]] {
			continue
		}
		first, last, wraps := wrap.cellsOf(start, min(lengths[k], end-start))
		own := changes[categoryOf[kinds[k]]]
		if wraps > 0 {
			own[0] += wraps
		}
		own[first]++
		own[last+1]--
	}
}

func (w *scopeLayout) countRow(row int, changes *[maxColours][]int64) {
	r := w.rowRange(row)
	for i := range w.list.Open(r.From) {
		if member := w.list.At(i); i >= w.first {
			w.add(changes, r.To, []model.Time{r.From}, []model.Time{member.To - r.From}, []model.KindID{member.Kind})
		}
	}
	for i, j := w.list.Starting(r); i < j; {
		starts, lengths, kinds := w.list.Stretch(i, j)
		w.add(changes, r.To, starts, lengths, kinds)
		i += len(starts)
	}
}

// look is a cell's category, times 16, plus its shade from 1 up. An empty cell is 0.
type look uint8

// shade works out the cells of each lane of each row, on all cores. Smaller categories lie over larger ones.
func (w *scopeLayout) shade() []look {
	looks := make([]look, w.rows*w.lanes*w.cells)
	var scratch [paint.Workers][maxColours][]int64
	paint.Parallel(w.rows, func(worker, row int) {
		steps := &scratch[worker]
		for i := range w.categories {
			steps[i] = slices.Grow(steps[i][:0], w.cells+2)[:w.cells+2]
		}
		w.countRow(row, steps)
		for i := range w.categories {
			lane := looks[(row*w.lanes+i%w.lanes)*w.cells:][:w.cells]
			touched := int64(0)
			perStrip := 1 / w.fold
			for x := range lane {
				touched += steps[i][x]
				if touched > 0 {
					lane[x] = look(i<<4 + 1 + min(int(math.Sqrt(float64(touched)*perStrip)*(scopeShades-1)), scopeShades-1))
				}
			}
			clear(steps[i])
		}
	})
	return looks
}

func (w *scopeLayout) paintRows(c *pass) {
	var inks [maxColours][scopeShades + 1]color.NRGBA
	for i, category := range w.categories {
		for shade := 1; shade <= scopeShades; shade++ {
			inks[i][shade] = paint.Mix(c.Panel, c.Tone(category.tone), faintest+(1-faintest)*float64(shade-1)/(scopeShades-1))
		}
	}
	looks, narrowest := w.shade(), c.Px(2)
	for n := range w.rows * w.lanes {
		top := w.rowTop(n / w.lanes)
		height := w.rowTop(n/w.lanes+1) - w.rowTop(n/w.lanes)
		if height >= c.Px(6) {
			height -= c.Px(1)
		}
		top, bottom := top+height*(n%w.lanes)/w.lanes, top+height*(n%w.lanes+1)/w.lanes
		lane := looks[n*w.cells:][:w.cells]
		for from, to := range paint.Stretches(lane, 0) {
			right := to * w.cell
			if to < len(lane) && lane[to] == 0 { // a lone cell spreads, to be seen
				right = min(max(right, from*w.cell+narrowest), w.plot.Dx())
			}
			ink := inks[lane[from]>>4][lane[from]&15]
			c.Rect(image.Rect(w.plot.Min.X+from*w.cell, top, w.plot.Min.X+right, bottom), ink)
		}
	}
}

// paintRowTimes labels the side with round instants, each beside the row that holds it.
func (w *scopeLayout) paintRowTimes(c *pass) {
	length := float64(w.rowStart(w.rows) - w.origin)
	labels := min(max(w.plot.Dy()/c.Px(26), 1), w.rows, 12)
	step := model.Time(paint.RoundStep(model.UnitInstant, length/float64(labels)))
	above := math.MinInt / 2
	for t := w.timeFormat().NextRound(w.extent().From, step); t < min(w.extent().To, w.rowStart(w.rows)); t += step {
		row := min(int(float64(t-w.origin)/length*float64(w.rows)), w.rows-1)
		y := min(max((w.rowTop(row)+w.rowTop(row+1))/2, w.plot.Min.Y+c.Px(5)), w.plot.Max.Y-c.Px(5))
		if y-above >= c.Px(14) {
			label := c.Fit(w.timeFormat().Label(t, step), paint.Small, c.Px(66+sideMargin-9))
			c.Write(label, w.plot.Min.X-c.Px(7), y, paint.Right, c.Faint)
			above = y
		}
	}
}

// paintMarkers labels the first marker of each row that has room.
func (w *scopeLayout) paintMarkers(c *pass) {
	markers, above := w.Trace.Markers, math.MinInt/2
	for row := 0; markers != nil && row < w.rows; row++ {
		r := w.rowRange(row)
		i := model.Search(&markers.Times, r.From)
		y := (w.rowTop(row) + w.rowTop(row+1)) / 2
		y = min(max(y, w.plot.Min.Y+c.Px(8)), w.plot.Max.Y-c.Px(8))
		if i == markers.Times.Len() || markers.Times.At(i) >= r.To || y-above < c.Px(40) {
			continue
		}
		cell, _, _ := w.wrap.cellsOf(markers.Times.At(i), 0)
		x := w.plot.Min.X + cell*w.cell
		if label := c.Fit(markers.Name(i), paint.Small, min(c.Px(160), w.plot.Dx()/2-c.Px(12))); label != nil {
			left := x + c.Px(8)
			if left+label.Width > w.plot.Max.X {
				left = x - c.Px(8) - label.Width
			}
			c.Rect(image.Rect(left-c.Px(3), y-c.Px(8), left+label.Width+c.Px(3), y+c.Px(8)), paint.Translucent(c.Panel, 0xa8))
			c.Write(label, left, y, paint.Left, c.Tone(model.ToneMarker))
		}
		c.Dot(image.Pt(x, y), c.Px(3), c.Tone(model.ToneMarker))
		above = y
	}
}

// hit finds the members drawn at or near a pixel, and leads to the longest of the smallest category, which is on top.
func (w *scopeLayout) hit(at image.Point, slack int) Hit {
	row := min(((at.Y-w.plot.Min.Y+1)*w.rows-1)/w.plot.Dy(), w.rows-1)
	r := w.rowRange(row)
	left, right := (at.X-w.plot.Min.X-slack)/w.cell, (at.X-w.plot.Min.X+slack)/w.cell
	drawnHere := func(member model.Interval) bool {
		part := member.Clip(r)
		first, last, wraps := w.wrap.cellsOf(part.From, part.Length())
		if wraps > 0 {
			return wraps > 1 || first <= right || last >= left
		}
		return first <= right && last >= left
	}
	var best model.Interval
	count := 0
	consider := func(member model.Interval) {
		if w.leftOut[member.Kind] || !drawnHere(member) {
			return
		}
		higher := w.categoryOf[member.Kind] - w.categoryOf[best.Kind]
		count++
		if count == 1 || higher > 0 || higher == 0 && member.Length() > best.Length() {
			best = member
		}
	}
	for i := range w.list.Open(r.From) {
		if i >= w.first {
			consider(w.list.At(i))
		}
	}
	for _, member := range w.list.In(r) {
		consider(member)
	}
	if count == 0 {
		return Hit{}
	}
	hit := Hit{Place: &best.Range, Tip: []string{
		analysis.KindLabel(w.list.Kinds[best.Kind]) + " " + best.Length().String(),
		"Starts at\t" + w.timeFormat().Format(model.Instant(best.From)),
		"Into its strip\t" + model.Time(math.Mod(float64(best.From-w.origin), w.period)).String(),
	}}
	if count > 1 {
		hit.Tip = append(hit.Tip, "one of "+model.Count(count).String()+" here")
	}
	return hit
}
