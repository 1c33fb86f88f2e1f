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
)

func noHit(image.Point) Hit { return Hit{} }

// tooSmall says so, in place of a figure, if an area is too small for one.
func tooSmall(c *paint.Canvas, area image.Rectangle) bool {
	small := area.Dx() < c.Px(leastWidth) || area.Dy() < c.Px(leastHeight)
	if small {
		paintMessage(c, area, "Too little room for this figure")
	}
	return small
}

func paintMessage(c *paint.Canvas, area image.Rectangle, text string) {
	if area.Dy() >= c.Px(20) {
		c.Write(c.Fit(text, paint.Normal, area.Dx()-c.Px(4)), (area.Min.X+area.Max.X)/2, (area.Min.Y+area.Max.Y)/2, paint.Centre, c.Faint)
	}
}

// paintHeading writes a title, a note and a legend across the top of an area, and returns the room that is left
// within the margins. A legend that does not fit beside the note goes below it, or in a low area takes its place.
func paintHeading(c *paint.Canvas, area image.Rectangle, title, note string, keys []paint.Key) image.Rectangle {
	roomy, line := area.Dy() >= c.Px(260), c.Px(paint.LegendLine)
	room := image.Rect(area.Min.X+c.Px(sideMargin), area.Min.Y+c.Px(4), area.Max.X-c.Px(sideMargin), area.Max.Y)
	if roomy {
		room.Min.Y, room.Max.Y = room.Min.Y+c.Px(8), room.Max.Y-c.Px(6)
	}
	x, y := room.Min.X, room.Min.Y+line/2
	if label := c.Fit(title, paint.Strong, room.Dx()); label != nil {
		c.Write(label, x, y, paint.Left, c.Ink)
		x += label.Width + c.Px(12)
	}
	legend := image.Rect(room.Max.X, room.Min.Y, room.Max.X, room.Min.Y+line)
	for _, key := range keys {
		legend.Min.X -= min(c.Shape(key.Name, paint.Small).Width, c.Px(220)) + c.Px(31)
	}
	noteEnd := room.Max.X
	if len(keys) > 0 {
		legend.Min.X += c.Px(16)
		if roomy && legend.Min.X < x+c.Shape(note, paint.Small).Width+c.Px(16) {
			legend = image.Rect(room.Min.X, legend.Max.Y, room.Max.X, legend.Max.Y+c.LegendHeight(keys, room.Dx(), 2))
		} else {
			legend.Min.X = min(max(legend.Min.X, x), room.Max.X)
			noteEnd = legend.Min.X - c.Px(16)
		}
		c.Legend(keys, legend)
	}
	c.Write(c.Fit(note, paint.Small, noteEnd-x), x, y+c.Px(1), paint.Left, c.Faint)
	room.Min.Y = legend.Max.Y + c.Px(2)
	if roomy {
		room.Min.Y += c.Px(8)
	}
	return room
}

// labelRow places labels along a line. Each is left out if it would touch one placed before.
type labelRow struct {
	left, right, y int
	taken          []image.Rectangle
}

// put centres a label on x, or as near as the row's ends allow. It returns the room taken, which is empty if none.
func (r *labelRow) put(c *paint.Canvas, text string, x int, ink color.NRGBA) image.Rectangle {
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

func paintDashes(c *paint.Canvas, x, top, bottom int, ink color.NRGBA) {
	for y := top; y < bottom; y += c.Px(6) {
		c.VLine(x, y, min(y+c.Px(3), bottom), ink)
	}
}

// paintCurve draws a line through the heights at the edges of consecutive columns. NaN leaves a gap.
func paintCurve(c *paint.Canvas, x int, heights []float64, ink color.NRGBA) {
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

func paintDot(c *paint.Canvas, at image.Point, radius int, ink color.NRGBA) {
	c.Round(image.Rectangle{at, at}.Inset(-radius), radius, ink)
}
