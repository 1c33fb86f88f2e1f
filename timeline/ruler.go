package timeline

import (
	"image"

	"fermata/model"
	"fermata/timeline/paint"
)

type tick struct {
	x     int
	label *paint.Label
}

// ticks places round readings of the clock as close together as their labels allow.
func (f *Frame) ticks(c *paint.Canvas) []tick {
	if f.timeFormat.Part.Trace.Untimed {
		return nil
	}
	round := func(pixels int) model.Time {
		return model.Time(min(paint.RoundStep(model.UnitDuration, f.Axis.perPixel*float64(pixels)), float64(model.Forever)))
	}
	step := round(c.Px(84))
	widest := c.Shape(f.timeFormat.Label(f.Axis.To, step), paint.Small).Width
	step = max(step, round(widest+c.Px(28)))

	var ticks []tick
	// A clock may jump between runs, so each tick is found from the reading at the one before.
	for t := f.Axis.From; t <= f.Axis.To; t += step/2 + 1 {
		if gap, inside := f.Axis.skipped.Holding(t); inside {
			t = gap.To
		}
		t = f.timeFormat.NextRound(t, step)
		_, isSkipped := f.Axis.skipped.Holding(t)
		if !isSkipped && t <= f.Axis.To && f.timeFormat.Reading(t)%step == 0 {
			ticks = append(ticks, tick{min(f.Axis.X(t), f.Axis.Right-1), c.Shape(f.timeFormat.Label(t, step), paint.Small)})
		}
	}
	return ticks
}

func (p *pass) paintRuler(ticks []tick) {
	f := p.frame
	y := f.Ruler.Max.Y - p.Px(9)
	if f.timeFormat.Part.Trace.Untimed {
		p.prompt("This log has no time stamps: pauses are in order and to scale, but the gaps between them are not", f.Ruler)
		return
	}
	p.Write(p.Fit(f.timeFormat.Title(f.Axis.From), paint.Small, f.Axis.Left-p.Px(sideMargin+6)), p.Px(sideMargin), y, paint.Left, p.Faint)
	free := 0
	for _, tick := range ticks {
		p.VLine(tick.x, f.Ruler.Max.Y-p.Px(14), f.Plot.Min.Y, p.Border)
		if x := tick.x + p.Px(5); x >= free && x+tick.label.Width <= f.Size.X {
			p.Write(tick.label, x, y, paint.Left, p.Faint)
			f.tickLabels = append(f.tickLabels, image.Rect(x, y-p.Px(7), x+tick.label.Width, y+p.Px(8)))
			free = x + tick.label.Width + p.Px(8)
		}
	}
}
