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

func newPauses(shape model.Pauses, l look) *pauses {
	s := &pauses{look: l, list: shape.Intervals, stops: shape.Stops, shown: shape.Intervals}
	s.hasBeyond = s.stops != nil && s.stops.BeyondPauses()
	s.legend = l.kindKeys(s.list)
	if len(l.muted) > 0 && s.list.Len() > 0 {
		s.onlyBeyond = !slices.ContainsFunc(s.legend, func(key paint.Key) bool { return !l.hides(key.Name) })
		s.shown = l.cache.subsets.get(s.list, l, s.newSubset)
	}
	s.spread = l.cache.spreads.get(s.shown, look{}, func() spread { return spreadOf(s.shown, s.list.Len()) })
	s.log = s.spread.isLog(l.scale)
	return s
}

func (s *pauses) newSubset() *subset {
	switch {
	case s.hides(scenes.BeyondName):
		return newSubset(s.list, s.mask(s.list), func(i int) model.Time { return s.list.LengthAt(i) - s.beyond(i) })
	case s.onlyBeyond:
		none := make([]model.Time, len(s.list.Kinds))
		return newSubset(s.list, none, func(i int) model.Time { return cmp.Or(s.beyond(i), -1) })
	}
	return newSubset(s.list, s.mask(s.list), nil)
}

func (*pauses) size() sizing { return sizing{least: 42, ideal: 92, most: 280, gap: 12} }

func (s *pauses) keys() []paint.Key {
	keys := s.legend
	hasPause := func(kind model.Kind) bool { return kind.Tone != scenes.BeyondTone }
	if s.hasBeyond && slices.ContainsFunc(s.list.Kinds, hasPause) {
		keys = append(keys, paint.Key{Name: scenes.BeyondName, Tone: scenes.BeyondTone})
	}
	return append(keys, paint.Key{Name: s.failures(), Tone: model.ToneFailure, Mark: paint.Dot})
}

// failures names all that the dots stand for.
func (s *pauses) failures() string {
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

func (s *pauses) parts(i int) model.StopParts {
	if s.stops == nil {
		return model.StopParts{GC: s.list.LengthAt(i)}
	}
	return s.stops.PartsAt(i)
}

// beyond is how much of a stop lies outside its pause. A stop with no pause is all in the colour of its own kind.
func (s *pauses) beyond(i int) model.Time {
	if !s.hasBeyond || s.list.KindAt(i).Tone == scenes.BeyondTone {
		return 0
	}
	return s.list.LengthAt(i) - s.parts(i).GC
}

// pauseBar is a member that is the longest in the columns from one up to another.
type pauseBar struct {
	from, to, index int
	kind            *model.Kind
	length, beyond  model.Time
}

func (s *pauses) paint(p *pass, area image.Rectangle) {
	if s.list.Failures().Len() > 0 && !s.hides(s.failures()) {
		area.Max.Y = max(area.Max.Y-p.Px(8), area.Min.Y)
		s.paintFailures(p, area.Max.Y+p.Px(3))
	}
	if s.list.Len() == 0 {
		p.prompt("There was no pause", area)
	}
	longest := p.longestByColumn(s.shown)
	p.pauseBars = p.pauseBars[:0]
	var tallest model.Time
	for from, to := range paint.Stretches(longest, -1) { // apart from the drawing, the waits for memory overlap
		i := longest[from]
		bar := pauseBar{from, to, i, s.list.KindAt(i), s.shown.LengthAt(i), s.beyond(i)}
		p.pauseBars = append(p.pauseBars, bar)
		tallest = max(tallest, bar.length, 1)
	}
	switch {
	case s.log && s.spread.longest > 0:
		s.paintBars(p, area, p.paintLogAxis(area, s.spread.logAxis()))
	case tallest > 0:
		s.paintBars(p, area, p.paintValueAxis(area, model.UnitDuration, 0, float64(tallest)))
	default:
		p.HLine(area.Min.X, area.Max.X, area.Max.Y, p.Grid)
	}
}

// paintBars fills neighbours of one kind together, since most bars are a column wide.
func (s *pauses) paintBars(p *pass, area image.Rectangle, axis paint.Axis) {
	hidesBeyond, lowest, labelled := s.hides(scenes.BeyondName), p.Px(2), p.Px(30)
	runs := p.Runs(2 * area.Dx())
	inPause, beyondPause := runs[:area.Dx()], runs[area.Dx():]
	first := 0 // of the bars that are still to be filled
	for n, bar := range p.pauseBars {
		exactTop := axis.Y(float64(bar.length), area)
		top := min(exactTop, area.Max.Y-lowest)
		split := top
		if s.onlyBeyond {
			split = area.Max.Y
		} else if bar.beyond > 0 && !hidesBeyond {
			split += axis.Y(float64(bar.length-bar.beyond), area) - exactTop
		}
		for x := bar.from; x < bar.to; x++ {
			beyondPause[x] = paint.Run{Top: float32(top), Bottom: float32(split)}
			inPause[x] = paint.Run{Top: float32(split), Bottom: float32(area.Max.Y)}
		}
		isWide := bar.to-bar.from >= labelled
		if isWide || n+1 == len(p.pauseBars) || p.pauseBars[n+1].kind != bar.kind {
			from := p.pauseBars[first].from
			p.Columns(area.Min.X+from, beyondPause[from:bar.to], p.Tone(scenes.BeyondTone))
			p.Columns(area.Min.X+from, inPause[from:bar.to], p.Tone(s.colours.OfKind(bar.kind.Name)))
			first = n + 1
		}
		if isWide {
			s.paintLabel(p, image.Rect(area.Min.X+bar.from, top, area.Min.X+bar.to, area.Max.Y), split-top, bar.index)
		}
	}
}

// paintLabel names member i, of whose bar the given number of pixels at the top are the part beyond its pause.
func (s *pauses) paintLabel(p *pass, bar image.Rectangle, beyond, i int) {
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

func (s *pauses) paintFailures(p *pass, y int) {
	starts := s.list.Failures()
	for i := model.Search(starts, p.edges[0]); i < starts.Len() && starts.At(i) < p.edges[p.columns()]; {
		x, _ := p.span(model.Range{From: starts.At(i), To: model.Forever})
		p.Round(image.Rect(x-p.Px(2), y, x+p.Px(3), y+p.Px(5)), p.Px(3), p.Tone(model.ToneFailure))
		i = model.Gallop(starts, i+1, p.axis.TimeAt(x+p.Px(3))-p.row.Offset)
	}
}

func (s *pauses) probe(q query) Hit {
	inspect := q.track.Inspect
	if inspect == nil {
		inspect = q.part.Trace.DescribePause
	}
	hit, i := q.longest(s.list, s.shown, s.colours, inspect)
	if i < 0 {
		return hit
	}
	parts := s.parts(i)
	inPause := model.StopParts{GC: parts.GC}.Named()
	for k, part := range parts.Named() {
		if part.Time == 0 || part.Time == parts.Total() {
			continue
		}
		tone := hit.Swatches[0]
		if inPause[k].Time == 0 && s.beyond(i) > 0 {
			tone = scenes.BeyondTone
		}
		hit.addLine(part.Name+"\t"+part.Time.String(), tone)
	}
	return hit
}
