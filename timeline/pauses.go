package timeline

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// pauses draws each column's longest interval with its length as its height. Of a stop, the pause is at the bottom
// and the rest stands on it.
type pauses struct {
	look
	list       *model.Intervals
	stops      *model.Stops // nil unless the list is its own
	shown      members
	legend     []paint.Key
	onlyBeyond bool // every kind is hidden, which leaves the parts beyond their pauses
	hasBeyond  bool // some stop is longer than its pause
	spread     spread
	log        bool
}

func newPauses(shape model.Pauses, l look) pauses {
	s := pauses{look: l, list: shape.Intervals, stops: shape.Stops, shown: shape.Intervals}
	s.hasBeyond = s.stops != nil && s.stops.BeyondPauses()
	s.legend = l.kindKeys(s.list)
	if len(l.muted) > 0 && s.list.Len() > 0 {
		s.onlyBeyond = !slices.ContainsFunc(s.legend, func(key paint.Key) bool { return !l.hides(key.Name) })
		s.shown = l.sieve.subsets.get(s.list, l, s.sift)
	}
	s.spread = l.sieve.spreads.get(s.shown, look{}, func() spread { return spreadOf(s.shown, s.list.Len()) })
	s.log = s.spread.isLog(l.scale)
	return s
}

func (s pauses) sift() *subset {
	switch {
	case s.hides(scenes.BeyondName):
		return newSubset(s.list, s.mask(s.list), func(i int) model.Time { return s.list.LengthAt(i) - s.beyond(i) })
	case s.onlyBeyond:
		none := make([]model.Time, len(s.list.Kinds))
		return newSubset(s.list, none, func(i int) model.Time { return cmp.Or(s.beyond(i), -1) })
	}
	return newSubset(s.list, s.mask(s.list), nil)
}

func (pauses) size() sizing { return sizing{least: 42, ideal: 92, most: 280, gap: 12} }

func (s pauses) keys() []paint.Key {
	keys := s.legend
	hasPause := func(kind model.Kind) bool { return kind.Tone != scenes.BeyondTone }
	if s.hasBeyond && slices.ContainsFunc(s.list.Kinds, hasPause) {
		keys = append(keys, paint.Key{Name: scenes.BeyondName, Tone: scenes.BeyondTone})
	}
	return append(keys, paint.Key{Name: s.failures(), Tone: model.ToneFailure, Mark: paint.Dot})
}

// failures names all that the dots stand for.
func (s pauses) failures() string {
	if s.list.Failures().Len() == 0 {
		return ""
	}
	var names []string
	for _, kind := range s.list.Kinds {
		name, _, _ := strings.Cut(kind.Failure, ":")
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func (s pauses) parts(i int) model.StopParts {
	if s.stops == nil {
		return model.StopParts{GC: s.list.LengthAt(i)}
	}
	return s.stops.PartsAt(i)
}

// beyond is how much of a stop lies outside its pause. A stop with no pause is all in the colour of its own kind.
func (s pauses) beyond(i int) model.Time {
	if !s.hasBeyond || s.list.KindAt(i).Tone == scenes.BeyondTone {
		return 0
	}
	return s.list.LengthAt(i) - s.parts(i).GC
}

type pauseBar struct {
	kind           *model.Kind
	length, beyond model.Time
}

func (s pauses) paint(p *pass, area image.Rectangle) {
	if s.list.Failures().Len() > 0 && !s.hides(s.failures()) {
		area.Max.Y = max(area.Max.Y-p.Px(8), area.Min.Y)
		s.paintFailures(p, area.Max.Y+p.Px(3))
	}
	longest := p.longestByColumn(s.shown)
	p.pauseBars = resized(p.pauseBars, len(longest))
	var tallest model.Time
	for from := range paint.Stretches(longest, -1) { // apart from the drawing, the waits for memory overlap
		i := longest[from]
		p.pauseBars[from] = pauseBar{s.list.KindAt(i), s.shown.LengthAt(i), s.beyond(i)}
		tallest = max(tallest, p.pauseBars[from].length, 1)
	}
	if s.list.Len() == 0 {
		p.prompt("There was no pause", area)
	}
	var axis paint.Axis
	switch {
	case s.log && s.spread.longest > 0:
		axis = s.spread.logAxis()
		p.paintLogAxis(area, axis)
	case tallest > 0:
		axis = p.paintValueAxis(area, model.UnitDuration, 0, float64(tallest))
	default:
		p.HLine(area.Min.X, area.Max.X, area.Max.Y, p.Grid)
	}
	height := func(length model.Time) int { return area.Max.Y - axis.Y(float64(length), area) }
	hidesBeyond := s.hides(scenes.BeyondName)
	lowest, labelled := p.Px(2), p.Px(30)
	var kind *model.Kind
	var tone model.Tone
	for from, to := range paint.Stretches(longest, -1) {
		i := longest[from]
		if own := p.pauseBars[from].kind; own != kind {
			kind, tone = own, s.colours.OfKind(own.Name)
		}
		length, rest := p.pauseBars[from].length, p.pauseBars[from].beyond
		full := height(length)
		bar := image.Rect(area.Min.X+from, area.Max.Y-max(full, lowest), area.Min.X+to, area.Max.Y)
		pause := bar
		if s.onlyBeyond {
			pause.Min.Y = bar.Max.Y
		} else if rest > 0 && !hidesBeyond {
			pause.Min.Y += full - height(length-rest)
		}
		if pause != bar {
			p.Rect(image.Rect(bar.Min.X, bar.Min.Y, bar.Max.X, pause.Min.Y), p.Tone(scenes.BeyondTone))
		}
		p.Rect(pause, p.Tone(tone))
		if bar.Dx() >= labelled {
			s.paintLabel(p, bar, bar.Dy()-pause.Dy(), i)
		}
	}
}

// paintLabel names member i, of whose bar the given number of pixels at the top are the part beyond its pause.
func (s pauses) paintLabel(p *pass, bar image.Rectangle, beyond, i int) {
	length, kind := s.list.LengthAt(i), s.list.KindAt(i)
	tone := s.colours.OfKind(kind.Name)
	if bar.Dx() < p.Shape(length.String(), paint.Small).Width+p.Px(8) {
		return
	}
	text, parts := kind.Name+" "+length.String(), s.parts(i)
	if largest := parts.Largest(); largest.Time > parts.GC && kind.Tone != scenes.BeyondTone {
		text += ", mostly " + largest.Name
	}
	label := p.fitEither(text, length.String(), bar.Dx()-p.Px(8))
	if bar.Dy() < p.Px(16) {
		if bar.Min.Y-p.Px(14) >= p.row.area.Min.Y {
			p.Write(label, bar.Min.X+p.Px(2), bar.Min.Y-p.Px(8), paint.Left, p.Faint)
		}
		return
	}
	if beyond > p.Px(9) {
		tone = scenes.BeyondTone
	}
	p.Write(label, bar.Min.X+p.Px(5), bar.Min.Y+p.Px(9), paint.Left, paint.InkOn(p.Tone(tone)))
}

// fitEither returns the full label if it fits, and otherwise what is worth reading of the short one.
func (p *pass) fitEither(full, short string, width int) *paint.Label {
	if label := p.Shape(full, paint.Small); label.Width <= width {
		return label
	}
	return p.fitWorthReading(short, width)
}

// fitWorthReading returns nil in place of a stub, which says nothing and crowds the picture.
func (p *pass) fitWorthReading(text string, width int) *paint.Label {
	if width < p.Px(44) && p.Shape(text, paint.Small).Width > width {
		return nil
	}
	return p.Fit(text, paint.Small, width)
}

func (s pauses) paintFailures(p *pass, y int) {
	starts := s.list.Failures()
	for i := model.Search(starts, p.edges[0]); i < starts.Len() && starts.At(i) < p.edges[p.columns()]; {
		x, _ := p.span(model.Range{From: starts.At(i), To: model.Forever})
		p.Round(image.Rect(x-p.Px(2), y, x+p.Px(3), y+p.Px(5)), p.Px(3), p.Tone(model.ToneFailure))
		i = model.Gallop(starts, i+1, p.axis.TimeAt(x+p.Px(3))-p.row.Offset)
	}
}

func (s pauses) probe(q query) Hit {
	inspect := q.track.Inspect
	if inspect == nil {
		inspect = q.part.Trace.DescribePause
	}
	i, crowd := q.longest(s.list, s.shown)
	if i < 0 {
		return Hit{}
	}
	hit := q.intervalHit(s.list, i, inspect)
	hit.Tip = append(hit.Tip, crowd...)
	own := s.colours.OfKind(s.list.KindAt(i).Name)
	hit.mark(0, own)
	parts := s.parts(i)
	pause := model.StopParts{GC: 1}.Largest().Name
	for _, part := range parts.Named() {
		if part.Time == 0 || part.Time == parts.Total() {
			continue
		}
		tone := own
		if part.Name != pause && s.beyond(i) > 0 {
			tone = scenes.BeyondTone
		}
		hit.addLine(part.Name+"\t"+part.Time.String(), tone)
	}
	return hit
}
