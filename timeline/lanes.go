package timeline

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
)

func styleKeys(style *model.LaneStyle) []paint.Key {
	keys := make([]paint.Key, 0, model.BusyStates)
	for _, state := range style.States {
		keys = append(keys, paint.Key{Name: state.Name, Tone: state.Tone})
	}
	return keys
}

// paintShares stacks the states from the bottom of an area, in which a share of full reaches the top.
func (p *pass) paintShares(area image.Rectangle, shares []model.Shares, style *model.LaneStyle, full float32) {
	const faintest = 0.5 // of a pixel: a state that is there at all can be seen
	top, bottom := float32(area.Min.Y), float32(area.Max.Y)
	perShare := (bottom - top) / full
	// Upper states go first and reach a pixel into the next, so that no background shows through where they meet.
	for state := model.BusyStates - 1; state >= 0; state-- {
		if style.States[state].Name == "" || style.States[state].Thin {
			continue
		}
		runs := p.Runs(len(shares))
		for x := range shares {
			if share := shares[x][state]; share > 0 {
				base := bottom
				for below := range state {
					if !style.States[below].Thin {
						base -= shares[x][below] * perShare
					}
				}
				runs[x] = paint.Run{Top: larger(base-larger(share*perShare, faintest), top), Bottom: float32(min(int(base)+1, area.Max.Y))}
			}
		}
		p.Columns(area.Min.X, runs, p.Tone(style.States[state].Tone))
	}
}

// larger is max without its care for NaN and the sign of zero, which costs several times the comparison.
func larger(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}

// activity is the sum of several lanes.
type activity struct{ model.Activity }

func (activity) size() sizing        { return sizing{least: 46, ideal: 76, most: 200, gap: 8} }
func (a activity) keys() []paint.Key { return styleKeys(a.Style) }

func (a activity) paint(p *pass, area image.Rectangle) {
	if len(a.Lanes) == 0 {
		return
	}
	p.HLine(area.Min.X, area.Max.X, area.Min.Y, p.Grid)
	p.HLine(area.Min.X, area.Max.X, area.Max.Y, p.Grid)
	p.paintShares(area, p.lanes.sums[a.Lanes[0]], a.Style, float32(len(a.Lanes)))
	if area.Min.Y >= p.frame.Plot.Min.Y+p.Px(2) && area.Dy() >= p.Px(22) {
		p.Write(p.Shape(model.Count(len(a.Lanes)).String(), paint.Small), area.Min.X-p.Px(6), area.Min.Y+p.Px(3), paint.Right, p.Faint)
	}
}

func (a activity) probe(q query) Hit {
	var sum model.Totals
	for _, lane := range a.Lanes {
		for state, total := range lane.Totals(q.column) {
			sum[state] += total
		}
	}
	tip := []string{q.track.Title + " at " + q.when}
	for state, style := range a.Style.States {
		if style.Name != "" {
			average := float64(sum[state]) / float64(q.column.Length())
			tip = append(tip, fmt.Sprintf("%s\t%.2f of %d", style.Name, average, len(a.Lanes)))
		}
	}
	return Hit{Tip: tip}
}

// band is one lane.
type band struct {
	model.Band
	instants []model.Mark
}

func (b band) has(trait func(model.StateStyle) bool) bool {
	return slices.ContainsFunc(b.Style.States[:], trait)
}

func inStrip(state model.StateStyle) bool { return state.Strip }
func isThin(state model.StateStyle) bool  { return state.Thin }

func (b band) size() sizing {
	if b.has(inStrip) {
		return sizing{least: 24, ideal: 34, most: 70, gap: 5}
	}
	return sizing{least: 18, ideal: 21, most: 28, gap: 3}
}

func (b band) keys() []paint.Key {
	return append(styleKeys(b.Style), markKeys(b.instants, paint.Dot)...)
}

func (b band) paint(p *pass, area image.Rectangle) {
	shares := p.lanes.kept[b.Lane]
	if b.has(inStrip) {
		strip := area
		strip.Min.Y = area.Max.Y - max(min(p.Px(4), area.Dy()/5), 1)
		area.Max.Y = max(strip.Min.Y-min(p.Px(1), area.Dy()/8), area.Min.Y)
		b.paintStrip(p, strip, shares)
	}
	if b.has(isThin) {
		b.paintWaits(p, area, shares)
	} else {
		// Outside its extent a lane is unknown, and has no ground to be idle on.
		left, right := p.span(b.Lane.Extent())
		p.Rect(image.Rect(left, area.Min.Y, right, area.Max.Y), p.Panel)
	}
	p.paintShares(area, shares, b.Style, 1)
	if area.Dy() >= p.Px(12) {
		b.paintLabels(p, area, shares)
	}
	painted := -1
	for _, mark := range b.instants {
		if x, right := p.span(mark.Range); right > 0 && len(b.instants) > area.Dx()/p.Px(24) { // dots would hide the lane
			p.VLine(x, area.Min.Y-p.Px(3), area.Min.Y-p.Px(1), p.Tone(mark.Tone))
		} else if right > 0 && x > painted {
			dot := image.Rect(x-p.Px(2), area.Min.Y-p.Px(3), x+p.Px(3), area.Min.Y+p.Px(2))
			p.VLine(x, area.Min.Y, area.Min.Y+area.Dy()/4, p.Tone(mark.Tone))
			p.Round(dot, p.Px(3), p.Tone(mark.Tone))
			painted = x + p.Px(2)
		}
	}
}

// paintStrip gives any time at all in a strip state a whole column in full colour. Earlier states win.
func (b band) paintStrip(p *pass, area image.Rectangle, shares []model.Shares) {
	for state := model.BusyStates - 1; state >= 0; state-- {
		if style := b.Style.States[state]; style.Strip {
			runs := p.Runs(len(shares))
			for x := range shares {
				if shares[x][state] > 0 {
					runs[x] = paint.Run{Top: float32(area.Min.Y), Bottom: float32(area.Max.Y)}
				}
			}
			p.Columns(area.Min.X, runs, p.Tone(style.Tone))
		}
	}
}

// paintWaits draws the slim bar of whichever wait takes most of each column, over a wash of its colour.
func (b band) paintWaits(p *pass, area image.Rectangle, shares []model.Shares) {
	p.indexes = resized(p.indexes, len(shares))
	for x := range shares {
		var most float32
		p.indexes[x] = -1
		for state, share := range &shares[x] {
			if share > most && b.Style.States[state].Thin {
				p.indexes[x], most = state, share
			}
		}
	}
	for from, to := range paint.Stretches(p.indexes, -1) {
		ink := p.Tone(b.Style.States[p.indexes[from]].Tone)
		wait := image.Rect(area.Min.X+from, area.Min.Y, area.Min.X+to, area.Max.Y)
		p.Rect(wait, p.Wash(ink, 0.2))
		wait.Min.Y = max(wait.Max.Y-p.Px(2), wait.Min.Y)
		p.Rect(wait, ink)
	}
}

// paintLabels names the spans that are wide enough. Looking at every so many columns finds them all.
func (b band) paintLabels(p *pass, area image.Rectangle, shares []model.Shares) {
	narrowest := p.Px(30)
	for x := narrowest / 2; x < p.columns(); x += narrowest {
		if slices.ContainsFunc(shares[x][:], func(share float32) bool { return share > 0 && share < 0.999 }) {
			continue // the column holds several spans
		}
		span, known := b.Lane.At(p.edges[x])
		left, right := p.span(span.Range)
		if !known || right-left < narrowest {
			continue
		}
		x = max(x, right-area.Min.X-narrowest/2)
		if span.State != 0 && left > area.Min.X {
			p.VLine(left, area.Min.Y, area.Max.Y, p.Background)
		}
		text, room := b.label(span), right-left-p.Px(8)
		solid := span.State != 0 && !b.Style.States[span.State-1].Thin
		if solid || p.Shape(text, paint.Small).Width < room*3/2 { // the stub of a reason says nothing
			p.Write(p.Fit(text, paint.Small, room), left+p.Px(5), (area.Min.Y+area.Max.Y)/2, paint.Left, b.inkOn(p, span.State))
		}
	}
}

func (b band) inkOn(p *pass, state model.State) color.NRGBA {
	if state == 0 || b.Style.States[state-1].Thin {
		return p.Faint
	}
	return paint.InkOn(p.Tone(b.Style.States[state-1].Tone))
}

func (b band) label(span model.Span) string {
	if b.Style.Label == nil {
		return ""
	}
	return b.Style.Label(span)
}

func (b band) stateName(state model.State) string {
	if state == 0 {
		return b.Style.Idle
	}
	return b.Style.States[state-1].Name
}

func (b band) probe(q query) Hit {
	if q.y < q.area.Min.Y+q.area.Dy()/3 {
		if hit := probeMarks(q, b.instants, 0); hit.Item != nil {
			return hit
		}
	}
	span, known := b.Lane.At(q.column.From)
	if !known || b.stateName(span.State) == "" {
		return Hit{Tip: []string{q.track.Title + " at " + q.when, "nothing is recorded here"}}
	}
	if span.Length() < q.column.Length() {
		return b.probeShares(q)
	}
	state, label := b.stateName(span.State), b.label(span)
	section := model.Section{Title: q.track.Title}
	section.Add("State", model.Text(state))
	tip := []string{state + " " + span.Length().String()}
	if label != state && label != "" {
		section.Lines = []string{label}
		tip = append(tip, label)
	}
	return q.hit(model.Interval{Range: span.Range, Kind: model.KindID(span.State), Ref: int64(span.Tag)}, tip, section, q.track.Inspect)
}

func (b band) probeShares(q query) Hit {
	tip := []string{q.track.Title + " at " + q.when}
	length := q.column.Clip(b.Lane.Extent()).Length()
	idle := length
	for state, total := range b.Lane.Totals(q.column) {
		idle -= total
		if total > 0 {
			tip = append(tip, b.Style.States[state].Name+"\t"+model.Share(total, length).String())
		}
	}
	if idle > 0 && b.Style.Idle != "" {
		tip = append(tip, b.Style.Idle+"\t"+model.Share(idle, length).String())
	}
	return Hit{Tip: tip}
}
