package timeline

import (
	"image"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
)

// pauses draws each column's longest interval with its length as its height. Of a stop, the pause is at the bottom
// and the rest stands on it.
type pauses struct {
	list  *model.Intervals
	stops *model.Stops // nil unless the list is its own
}

const beyondTone = model.ToneSafepoint

func (pauses) size() sizing { return sizing{least: 56, ideal: 92, most: 280, gap: 12} }

func (s pauses) keys() []paint.Key {
	if s.stops == nil || !s.stops.BeyondPauses() {
		return kindKeys(s.list.Kinds)
	}
	keys := slices.DeleteFunc(kindKeys(s.list.Kinds), func(key paint.Key) bool { return key.Tone == beyondTone })
	return append(keys, paint.Key{Name: "stopped, not in a GC pause", Tone: beyondTone})
}

func (s pauses) parts(i int) model.StopParts {
	if s.stops == nil {
		return model.StopParts{GC: s.list.LengthAt(i)}
	}
	return s.stops.PartsAt(i)
}

func (s pauses) paint(p *pass, area image.Rectangle) {
	if s.list.Failures().Len() > 0 {
		area.Max.Y = max(area.Max.Y-p.Px(8), area.Min.Y)
		s.paintFailures(p, area.Max.Y+p.Px(3))
	}
	longest := p.longestByColumn(s.list)
	var tallest model.Time
	for from := range paint.Stretches(longest, -1) {
		tallest = max(tallest, s.list.LengthAt(longest[from]), 1)
	}
	if s.list.Len() == 0 {
		p.prompt("There was no pause", area)
	}
	if tallest == 0 {
		p.HLine(area.Min.X, area.Max.X, area.Max.Y, p.Grid)
		return
	}
	axis := p.paintValueAxis(area, model.UnitDuration, 0, float64(tallest))
	for from, to := range paint.Stretches(longest, -1) {
		length := s.list.LengthAt(longest[from])
		height := max(int(axis.Fraction(float64(length))*float64(area.Dy())+0.5), p.Px(2))
		s.paintBar(p, image.Rect(area.Min.X+from, area.Max.Y-height, area.Min.X+to, area.Max.Y), longest[from])
	}
}

func (s pauses) paintBar(p *pass, bar image.Rectangle, i int) {
	length := s.list.LengthAt(i)
	kind := s.list.KindAt(i)
	parts := s.parts(i)
	beyond := int(float64(bar.Dy())*float64(length-parts.GC)/float64(max(length, 1)) + 0.5)
	if beyond > 0 {
		p.Rect(image.Rect(bar.Min.X, bar.Min.Y, bar.Max.X, bar.Min.Y+beyond), p.Tone(beyondTone))
	}
	if beyond < bar.Dy() {
		p.Rect(image.Rect(bar.Min.X, bar.Min.Y+beyond, bar.Max.X, bar.Max.Y), p.Tone(kind.Tone))
	}
	if bar.Dx() < p.Px(30) || bar.Dx() < p.Shape(length.String(), paint.Small).Width+p.Px(8) {
		return
	}
	text := kind.Name + " " + length.String()
	if largest := parts.Largest(); largest.Time > parts.GC && kind.Tone != beyondTone {
		text += ", mostly " + largest.Name
	}
	label := p.fitEither(text, length.String(), bar.Dx()-p.Px(8))
	if bar.Dy() < p.Px(16) {
		p.Write(label, bar.Min.X+p.Px(2), bar.Min.Y-p.Px(8), paint.Left, p.Faint)
		return
	}
	ground := kind.Tone
	if beyond > p.Px(9) {
		ground = beyondTone
	}
	p.Write(label, bar.Min.X+p.Px(5), bar.Min.Y+p.Px(9), paint.Left, paint.InkOn(p.Tone(ground)))
}

// fitEither returns the full label if it fits, and otherwise as much as fits of the short one.
func (p *pass) fitEither(full, short string, width int) *paint.Label {
	if label := p.Shape(full, paint.Small); label.Width <= width {
		return label
	}
	return p.Fit(short, paint.Small, width)
}

func (s pauses) paintFailures(p *pass, y int) {
	starts := s.list.Failures()
	for i := model.Search(starts, p.edges[0]); i < starts.Len() && starts.At(i) < p.edges[p.columns()]; {
		x, _ := p.span(model.Range{From: starts.At(i), To: model.Forever})
		p.Round(image.Rect(x-p.Px(2), y, x+p.Px(3), y+p.Px(5)), p.Px(3), p.Tone(model.ToneFull))
		i = model.Gallop(starts, i+1, p.axis.TimeAt(x+p.Px(3))-p.offset)
	}
}

func (s pauses) probe(q query) Hit {
	inspect := q.track.Inspect
	if inspect == nil {
		inspect = q.part.Trace.DescribePause
	}
	hit := probeIntervals(q, s.list, inspect)
	if hit.Item == nil {
		return hit
	}
	parts := s.parts(s.list.Index(hit.Item.Shift(-q.track.Offset)))
	for _, part := range parts.Named() {
		if part.Time > 0 && part.Time < parts.Total() {
			hit.Tip = append(hit.Tip, part.Name+"\t"+part.Time.String())
		}
	}
	return hit
}
