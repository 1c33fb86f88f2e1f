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

// overview holds the outline of each whole trace, which only changes with the scene or the width.
type overview struct {
	parts    []scenes.Part
	axis     Axis
	outlines []outline
}

type outline struct {
	heights []float32 // from 0 to 1, for each column
	tone    model.Tone
}

func (o *overview) update(f *Frame) []outline {
	if slices.Equal(o.parts, f.Scene.Parts) && o.axis == f.Whole {
		return o.outlines
	}
	o.parts, o.axis, o.outlines = f.Scene.Parts, f.Whole, nil
	for _, part := range o.parts {
		own := outlineOf(part.Trace, f.Whole.edges(part.Offset))
		alike := slices.IndexFunc(o.outlines, func(other outline) bool { return other.tone == own.tone })
		if f.Scene.Fleet == nil || alike < 0 {
			o.outlines = append(o.outlines, own)
			continue
		}
		for x, height := range own.heights { // a fleet's would each be too thin to see, so the highest stands for all
			o.outlines[alike].heights[x] = max(o.outlines[alike].heights[x], height)
		}
	}
	for _, outline := range o.outlines {
		tallest := cmp.Or(slices.Max(outline.heights), 1)
		for x := range outline.heights {
			outline.heights[x] /= tallest
		}
	}
	return o.outlines
}

// outlineOf follows the first track that has a height, whether or not it is shown.
func outlineOf(trace *model.Trace, edges []model.Time) outline {
	heights := make([]float32, len(edges)-1)
	for _, track := range trace.Tracks {
		switch shape := track.Shape.(type) {
		case model.Activity:
			shares := make([]model.Shares, len(heights))
			for _, lane := range shape.Lanes {
				lane.Columns(edges, shares)
				for x := range heights {
					heights[x] += shares[x][0]
				}
			}
			return outline{heights, shape.Style.States[0].Tone}
		case model.Pauses:
			longest := make([]int, len(heights))
			shape.Intervals.Columns(edges, longest)
			lengths := spreadOf(shape.Intervals, shape.Intervals.Len())
			log, axis := lengths.flattened(), lengths.logAxis()
			for x, i := range longest {
				if i >= 0 && log {
					heights[x] = float32(axis.Fraction(float64(shape.Intervals.LengthAt(i))) + 0.01)
				} else if i >= 0 {
					heights[x] = float32(shape.Intervals.LengthAt(i) + 1)
				}
			}
			return outline{heights, model.ToneMuted}
		case model.Chart:
			extremes := make([]model.Extremes[float64], len(heights))
			for _, layer := range shape.Layers {
				layer.Series.Columns(edges, extremes)
				for x, e := range extremes {
					heights[x] = max(heights[x], float32(min(e.Max, math.MaxFloat32)))
				}
			}
			return outline{heights, model.ToneOld}
		}
	}
	return outline{heights, model.ToneMuted}
}

func (p *pass) paintOverview(outlines []outline, hits []model.Time) {
	f := p.frame
	area := f.Overview
	p.Write(p.Fit("Overview", paint.Normal, area.Min.X-p.Px(sideMargin)), p.Px(sideMargin), (area.Min.Y+area.Max.Y)/2, paint.Left, p.Faint)
	p.Round(area, p.Px(3), p.Panel)
	left, right := f.Whole.Span(f.Axis.Range)
	shown := image.Rect(left, area.Min.Y, right, area.Max.Y)
	if grow := (p.Px(4) - shown.Dx() + 1) / 2; grow > 0 {
		shown.Min.X, shown.Max.X = left-grow, right+grow
	}
	if shown.Dx() < area.Dx() {
		p.Rect(shown, paint.Mix(p.Panel, p.Accent, 0.16))
	}
	each := float32(area.Dy()-p.Px(4)) / float32(len(outlines))
	for i, outline := range outlines {
		bottom := float32(area.Min.Y+p.Px(3)) + each*float32(i+1)
		runs := p.Runs(len(outline.heights))
		for x, height := range outline.heights {
			if height > 0 {
				runs[x] = paint.Run{Top: bottom - max(height*each, 1), Bottom: bottom}
			}
		}
		p.Columns(area.Min.X, runs, paint.Mix(p.Panel, p.Tone(outline.tone), 0.75))
	}
	painted := -1
	for _, hit := range hits {
		if x := min(f.Whole.X(hit), area.Max.X-p.Px(2)); x > painted {
			p.Rect(image.Rect(x, area.Min.Y, x+p.Px(2), area.Min.Y+p.Px(9)), p.Tone(model.ToneRemark))
			painted = x
		}
	}
	p.Outline(shown, p.Accent)
}
