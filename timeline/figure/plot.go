package figure

import (
	"image"
	"image/color"
	"math"
	"slices"

	"fermata/timeline/paint"
)

// The least room for a figure, and its margins, in layout units.
const (
	leastWidth, leastHeight = 220, 84
	sideMargin              = 14
	axisHeight              = 22
	leastPlot               = 60 // that a legend leaves
)

func paintMessage(c *pass, area image.Rectangle, text string) {
	if area.Dy() >= c.Px(20) {
		c.Write(c.Fit(text, paint.Normal, area.Dx()-c.Px(4)), (area.Min.X+area.Max.X)/2, (area.Min.Y+area.Max.Y)/2, paint.Centre, c.Faint)
	}
}

// paintHeading writes a title, a note and a legend across the top of an area, and returns the room that is left
// within the margins. A legend that does not fit beside the note takes its place in a low area, or goes below it.
func paintHeading(c *pass, area image.Rectangle, title, note string, keys []paint.Key) image.Rectangle {
	roomy, line := area.Dy() >= c.Px(260), c.Px(paint.LegendLine)
	room := image.Rect(area.Min.X+c.Px(sideMargin), area.Min.Y+c.Px(4), area.Max.X-c.Px(sideMargin), area.Max.Y)
	if roomy {
		room.Min.Y, room.Max.Y = room.Min.Y+c.Px(8), room.Max.Y-c.Px(6)
	}
	x, y := room.Min.X, room.Min.Y+line/2
	if label := c.Fit(c.prefix+title, paint.Strong, room.Dx()); label != nil {
		c.Write(label, x, y, paint.Left, c.Ink)
		x += label.Width + c.Px(12)
	}
	noteEnd, noted := room.Max.X, x+c.Shape(note, paint.Small).Width+c.Px(16)
	beside := image.Rect(x, room.Min.Y, room.Max.X, room.Min.Y+line)
	placed, shift := c.PlaceKeys(keys, beside), 0
	room.Min.Y += line
	if len(keys) > 0 {
		last := placed[len(placed)-1].Box
		shift = room.Max.X - last.Max.X
		noteEnd = x + shift - c.Px(16)
		if last.Min.Y > beside.Min.Y || shift < 0 || roomy && x+shift < noted {
			shift, noteEnd = 0, room.Max.X
			placed, room.Min.Y = placeLegend(c, keys, room)
		}
	}
	for _, key := range placed {
		c.PaintKey(key, image.Pt(shift, 0), false)
	}
	c.Write(c.Fit(note, paint.Small, noteEnd-x), x, y+c.Px(1), paint.Left, c.Faint)
	room.Min.Y += c.Px(2)
	if roomy {
		room.Min.Y += c.Px(8)
	}
	return room
}

// placeLegend lays keys out from the top of a room. If they would leave a plot too little of it, the last that fits
// says how many more there are.
func placeLegend(c *pass, keys []paint.Key, room image.Rectangle) (placed []paint.PlacedKey, bottom int) {
	line := image.Rect(room.Min.X, room.Min.Y, room.Max.X, room.Min.Y+c.Px(paint.LegendLine))
	for shown := len(keys); shown >= 0; shown-- {
		fewer := slices.Clone(keys[:shown])
		if shown < len(keys) {
			fewer = append(fewer, paint.Key{Name: "more", Mark: paint.NoMark, Count: len(keys) - shown})
		}
		placed = c.PlaceKeys(fewer, line)
		bottom = placed[len(placed)-1].Box.Max.Y
		if room.Max.Y-bottom >= c.Px(leastPlot) {
			return placed, bottom
		}
	}
	return nil, room.Min.Y
}

// labelRow places labels along a line. Each is left out if it would touch one placed before.
type labelRow struct {
	left, right, y int
	taken          []image.Rectangle
}

// put centres a label on x, or as near as the row's ends allow. It returns the room taken, which is empty if none.
func (r *labelRow) put(c *pass, text string, x int, ink color.NRGBA) image.Rectangle {
	label := c.Shape(text, paint.Small)
	left := max(min(x-label.Width/2, r.right-label.Width), r.left)
	box := image.Rect(left, r.y-c.Px(7), left+label.Width, r.y+c.Px(7))
	if box.Max.X > r.right || slices.ContainsFunc(r.taken, box.Inset(-c.Px(8)).Overlaps) {
		return image.Rectangle{}
	}
	c.Write(label, left, r.y, paint.Left, ink)
	r.taken = append(r.taken, box)
	return box
}

// paintCurve draws a line through the heights at the edges of consecutive columns. NaN leaves a gap.
func paintCurve(c *pass, x int, heights []float64, ink color.NRGBA) {
	half := 0.95 * c.Scale
	runs, reach := c.Runs(len(heights)-1), int(c.Scale)
	for i := range runs {
		if math.IsNaN(heights[i] + heights[i+1]) {
			continue
		}
		// The line is the sweep of a round pen, so it is as thick on a slope as on the level.
		top, bottom := math.Inf(1), math.Inf(-1)
		for k := max(i-reach+1, 0); k <= min(i+reach, len(runs)); k++ {
			across := math.Abs(float64(k-i) - 0.5)
			if rise := math.Sqrt(half*half - across*across); !math.IsNaN(heights[k] + rise) {
				top, bottom = min(top, heights[k]-rise), max(bottom, heights[k]+rise)
			}
		}
		runs[i] = paint.Run{Top: float32(top), Bottom: float32(bottom)}
	}
	c.Columns(x, runs, ink)
}

// paintAxisAcross draws an axis's grid over a plot, and its labels in a row below.
func paintAxisAcross(c *pass, axis paint.Axis, plot image.Rectangle, row *labelRow) {
	for _, tick := range axis.Ticks(plot.Dx() / c.Px(76)) {
		x := axis.X(tick, plot)
		c.VLine(x, plot.Min.Y, plot.Max.Y, c.Grid)
		c.VLine(x, plot.Max.Y, plot.Max.Y+c.Px(4), c.Border)
		row.put(c, axis.Label(tick), x, c.Faint)
	}
}

func axisRow(c *pass, room, plot image.Rectangle) *labelRow {
	return &labelRow{left: room.Min.X, right: room.Max.X + c.Px(sideMargin-6), y: plot.Max.Y + c.Px(13)}
}
