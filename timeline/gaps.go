package timeline

import (
	"image"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// Skipped returns the stretches that a view of a scene leaves out. A view that lies inside one shows it as it is.
func (view View) Skipped(s *scenes.Scene) *scenes.Gaps {
	gap, inside := s.Gaps.Holding(view.Range.From + 1)
	if !view.SkipEmpty || inside && view.Range.To <= gap.To {
		return nil
	}
	return s.Gaps
}

// gapColumns calls visit with each stretch that is wide enough to mark.
func (f *Frame) gapColumns(visit func(gap model.Range, left, right int)) {
	if f.Scene.Gaps == nil {
		return
	}
	for _, gap := range f.Scene.Gaps.Ranges {
		left, right := f.Axis.Span(gap)
		if right-left >= f.px(6) {
			visit(gap, left+1, right)
		}
	}
}

// paintGaps shades the empty stretches under the tracks.
func (p *pass) paintGaps(window image.Rectangle) {
	p.frame.gapColumns(func(_ model.Range, left, right int) {
		p.Rect(image.Rect(left, window.Min.Y, right, window.Max.Y), p.Wash(p.Faint, 0.12))
		if p.axis.skipped != nil {
			p.VLine(left, window.Min.Y, window.Max.Y, p.Border)
			p.VLine(right-1, window.Min.Y, window.Max.Y, p.Border)
		}
	})
}

// labelGaps says, in a strip of their own, how long the empty stretches are.
func (p *pass) labelGaps() {
	strip := p.frame.gapLabels
	free := 0
	p.frame.gapColumns(func(gap model.Range, left, right int) {
		text := gap.Length().String() + " empty"
		if p.axis.skipped != nil {
			text = gap.Length().String() + " skipped"
		} else if p.frame.Scene.Gaps.Unsure {
			text += " or missing"
		}
		p.Rect(image.Rect(left, strip.Min.Y, right, strip.Max.Y), p.Wash(p.Faint, 0.12))
		label := p.Shape(text, paint.Small)
		x := min((left+right-label.Width)/2, p.frame.Size.X-label.Width)
		if x >= free {
			p.Write(label, x, (strip.Min.Y+strip.Max.Y)/2, paint.Left, p.Faint)
			free = x + label.Width + p.Px(6)
		}
	})
}

// InGapLabels reports whether a pixel is on the strip that names the empty stretches.
func (f *Frame) InGapLabels(at image.Point) bool { return at.In(f.gapLabels) }
