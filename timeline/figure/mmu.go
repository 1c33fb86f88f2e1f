package figure

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"
	"sort"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
)

// mmuFigure plots minimum mutator utilisation against the length of the window. Every point on it is exact.
type mmuFigure struct {
	windows paint.Axis
	curves  []*mmuCurve
}

type mmuCurve struct {
	*population
	tone    model.Tone
	longest model.Time
	points  []analysis.Utilisation
}

func buildMMU(ctx context.Context, s *request) ([]panel, error) {
	populations, err := s.populations(ctx, "mmu", true)
	if err != nil {
		return nil, err
	}
	f := &mmuFigure{windows: paint.Axis{Unit: model.UnitDuration, Low: math.Inf(1), High: 0, Log: true}}
	for i, p := range populations {
		curve := &mmuCurve{population: p, tone: model.ToneRunning}
		if len(populations) > 1 {
			curve.tone = model.Category(i)
		}
		length := max(p.extent().Length(), 1)
		if p.count > 0 {
			curve.longest = p.list.LengthAt(p.list.Longest(p.first, p.end))
		}
		low := float64(min(cmp.Or(curve.longest, length/100)/2, length/10))
		f.windows.Low = min(f.windows.Low, math.Pow(10, math.Floor(math.Log10(max(low, 1)))))
		f.windows.High = max(f.windows.High, float64(length), 10*f.windows.Low)
		f.curves = append(f.curves, curve)
	}
	for _, curve := range f.curves {
		stopped := *curve.Trace
		if curve.name != stopsList {
			stopped.Stops = model.StopsOf(curve.list)
		}
		curve.points, err = analysis.MMU(ctx, &stopped, curve.Range, curve.windows(model.Time(f.windows.Low)))
		if err != nil {
			return nil, err
		}
	}
	return []panel{f}, nil
}

// windows lists round lengths from a power of ten up to the whole range, closer together where they cost little.
// The longest pause is among them, since the curve leaves zero there.
func (m *mmuCurve) windows(low model.Time) []model.Time {
	length := max(m.extent().Length(), 1)
	fineness := model.Time(1)
	if m.count > 100_000 {
		fineness = 5
	}
	windows := []model.Time{length, min(max(m.longest, low), length)}
	for decade := low; decade < length; decade *= 10 {
		for window := decade; window/10 < decade && window < length; {
			windows = append(windows, window)
			switch step := decade * fineness; {
			case window < 2*decade:
				window += max(step/25, 1)
			case window < 5*decade:
				window += max(step/10, 1)
			default:
				window += max(step/5, 1)
			}
		}
		if decade > length/10 {
			break
		}
	}
	slices.Sort(windows)
	return slices.Compact(windows)
}

// from returns the index of the first point whose window is at least the given length.
func (m *mmuCurve) from(window float64) int {
	return sort.Search(len(m.points), func(i int) bool { return float64(m.points[i].Window) >= window })
}

func (f *mmuFigure) paint(c *pass, area image.Rectangle) {
	room := f.paintHeading(c, area)
	shares := paint.Axis{Unit: model.UnitShare, High: 1}
	plot := image.Rect(room.Min.X, room.Min.Y+c.Px(8), room.Max.X, room.Max.Y-c.Px(axisHeight))
	plot.Min.X += shares.Gutter(c.Canvas, plot.Dy())
	y := func(share float64) float64 { return float64(plot.Max.Y) - share*float64(plot.Dy()) }

	heights := make([][]float64, len(f.curves))
	for i, curve := range f.curves {
		heights[i] = f.heights(curve, plot.Dx(), y)
	}
	if len(f.curves) == 1 {
		runs := c.Runs(plot.Dx())
		for x, top := range heights[0][:len(runs)] {
			runs[x] = paint.Run{Top: float32(top), Bottom: float32(plot.Max.Y)} // which is empty where top is NaN
		}
		c.Columns(plot.Min.X, runs, c.Wash(c.Tone(f.curves[0].tone), 0.13))
	}
	shares.PaintUp(c.Canvas, plot)
	paintAxisAcross(c, f.windows, plot, axisRow(c, room, plot))
	c.HLine(plot.Min.X, plot.Max.X, plot.Max.Y, c.Border)
	for i, curve := range f.curves {
		paintCurve(c, plot.Min.X, heights[i], c.Tone(curve.tone))
	}
	if len(f.curves) == 1 {
		f.paintReadings(c, plot, y)
	}
	c.answer(plot.Inset(-c.Px(6)), func(at image.Point) Hit {
		return f.hit(f.windows.Value(float64(at.X-plot.Min.X) / float64(plot.Dx())))
	})
}

func (f *mmuFigure) paintHeading(c *pass, area image.Rectangle) image.Rectangle {
	first := f.curves[0]
	note := "the least share of any window of this length that " + first.noun() + " left to the program"
	if first.name != stopsList && first.name != "pauses" {
		note = "by length of window, counting " + first.noun() + " as pauses"
	}
	if slices.ContainsFunc(f.curves, func(curve *mmuCurve) bool { return curve.points[0].UpperBound }) {
		note = "an upper bound, since the log does not say at which moments the program was paced"
	}
	var keys []paint.Key
	for _, curve := range f.curves {
		if len(f.curves) > 1 {
			keys = append(keys, paint.Key{Name: curve.label(), Tone: curve.tone, Mark: paint.Stroke})
		}
	}
	return paintHeading(c, area, "Minimum mutator utilisation", note, keys)
}

// heights joins a curve's points with straight lines, at the edge of each column.
func (f *mmuFigure) heights(curve *mmuCurve, columns int, y func(float64) float64) []float64 {
	heights := make([]float64, columns+1)
	for x := range heights {
		window := f.windows.Value(float64(x)/float64(columns)) * (1 - 1e-12)
		switch i := curve.from(window); i {
		case len(curve.points):
			heights[x] = math.NaN()
		case 0:
			heights[x] = y(curve.points[0].Utilisation)
		default:
			a, b := curve.points[i-1], curve.points[i]
			heights[x] = y(a.Utilisation + (b.Utilisation-a.Utilisation)*(window-float64(a.Window))/float64(b.Window-a.Window))
		}
	}
	return heights
}

// paintReadings writes the value at the end of the curve and at each power of ten.
func (f *mmuFigure) paintReadings(c *pass, plot image.Rectangle, y func(float64) float64) {
	curve, left := f.curves[0], math.MaxInt
	for i, point := range slices.Backward(curve.points) {
		exponent := math.Log10(float64(point.Window))
		text := model.UnitShare.Format(point.Utilisation)
		lastZero := point.Window == curve.longest && point.Utilisation == 0
		if lastZero {
			text = "longest " + curve.longest.String()
		} else if i < len(curve.points)-1 && math.Abs(exponent-math.Round(exponent)) > 1e-9 || point.Utilisation == 0 {
			continue
		}
		at := image.Pt(f.windows.X(float64(point.Window), plot), int(math.Round(y(point.Utilisation))))
		label := c.Shape(text, paint.Small)
		// The curve mostly rises, so there is room above it on the left and below it on the right.
		x, middle := at.X-c.Px(5)-label.Width, at.Y-c.Px(10)
		if middle < plot.Min.Y {
			x, middle = min(at.X+c.Px(5), plot.Max.X-label.Width-c.Px(2)), at.Y+c.Px(13)
		}
		if x > plot.Min.X && x+label.Width+c.Px(8) < left && middle < plot.Max.Y {
			c.Dot(at, c.Px(3), c.Tone(curve.tone))
			c.Write(label, x, middle, paint.Left, c.Ink)
			left = x
		}
	}
}

func (f *mmuFigure) hit(window float64) Hit {
	hit := Hit{Tip: []string{"Worst window"}}
	for _, curve := range f.curves {
		i := min(curve.from(window), len(curve.points)-1)
		if i > 0 && window-float64(curve.points[i-1].Window) < float64(curve.points[i].Window)-window {
			i--
		}
		point := curve.points[i]
		share, span := point.Value().String(), point.Window.String()
		hit.Place = cmp.Or(hit.Place, &point.Worst)
		if len(f.curves) > 1 {
			hit.Tip = append(hit.Tip, curve.label()+"\t"+share+" of "+span)
			continue
		}
		paused := model.Time(math.Round((1 - point.Utilisation) * float64(point.Worst.Length())))
		from := curve.timeFormat().Format(model.Instant(point.Worst.From))
		hit.Tip = []string{share + " of the worst " + span, "Worst window from\t" + from,
			"Stopped in it\t" + paused.String(), "Click to go there"}
	}
	return hit
}
