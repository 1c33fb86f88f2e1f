package timeline

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"sync"

	"fermata/model"
	"fermata/timeline/paint"
)

// states is a lane's style with its tones settled, and with what its legend hides.
type states struct {
	*model.LaneStyle
	hidden [model.BusyStates]bool
}

func newStates(style *model.LaneStyle, l look) states {
	s := states{LaneStyle: new(*style)}
	for i, state := range s.States {
		s.States[i].Tone = l.colours.Tone(state.Name, state.Tone)
		s.hidden[i] = state.Name == "" || l.hides(state.Name)
	}
	return s
}

func (s states) keys() []paint.Key {
	keys := make([]paint.Key, 0, model.BusyStates)
	for _, state := range s.States {
		keys = append(keys, paint.Key{Name: state.Name, Tone: state.Tone})
	}
	return keys
}

// fills reports whether a state is drawn as a share of the lane's height.
func (s states) fills(state int) bool { return !s.hidden[state] && !s.States[state].Thin }

// laneColumns is the query of a lane that shows. An activity chart may need it too, and whichever is first runs it.
type laneColumns struct {
	once   sync.Once
	offset model.Time
	shares []model.Shares
}

// shareLanes gives each lane in sight one of the renderer's buffers.
func (r *Renderer) shareLanes(f *Frame) map[*model.Lane]*laneColumns {
	lanes := map[*model.Lane]*laneColumns{}
	for i := range f.rows {
		if shape, is := f.rows[i].Shape.(model.Band); is && f.rows[i].visible() {
			if len(lanes) == len(r.laneShares) {
				r.laneShares = append(r.laneShares, nil)
			}
			buffer := &r.laneShares[len(lanes)]
			*buffer = resized(*buffer, f.Axis.Right-f.Axis.Left)
			lanes[shape.Lane] = cmp.Or(lanes[shape.Lane], &laneColumns{offset: f.rows[i].Offset, shares: *buffer})
		}
	}
	return lanes
}

// sharesOf queries a lane. The result lasts until the next call.
func (p *pass) sharesOf(lane *model.Lane) []model.Shares {
	if shared := p.lanes[lane]; shared != nil && shared.offset == p.row.Offset {
		shared.once.Do(func() { lane.Columns(p.edges, shared.shares) })
		return shared.shares
	}
	p.shares = resized(p.shares, p.columns())
	lane.Columns(p.edges, p.shares)
	return p.shares
}

// paintShares stacks the states from the bottom of an area, in which a share of full reaches the top.
func (p *pass) paintShares(area image.Rectangle, shares []model.Shares, style states, full float32) {
	const faintest = 0.5 // of a pixel: a state that is there at all can be seen
	top, bottom := float32(area.Min.Y), float32(area.Max.Y)
	perShare := (bottom - top) / full
	// Upper states go first and reach a pixel into the next, so that no background shows through where they meet.
	for state := model.BusyStates - 1; state >= 0; state-- {
		if !style.fills(state) {
			continue
		}
		runs := p.Runs(len(shares))
		for x := range shares {
			if share := shares[x][state]; share > 0 {
				base := bottom
				for below := range state {
					if style.fills(below) {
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
type activity struct {
	lanes []*model.Lane
	states
}

func (activity) size() sizing { return sizing{least: 34, ideal: 76, most: 200, gap: 8} }

// keys leaves out the waits, which a sum does not draw.
func (a activity) keys() []paint.Key {
	var keys []paint.Key
	for state, key := range a.states.keys() {
		if !a.States[state].Thin {
			keys = append(keys, key)
		}
	}
	return keys
}

func (a activity) paint(p *pass, area image.Rectangle) {
	if len(a.lanes) == 0 {
		return
	}
	p.HLine(area.Min.X, area.Max.X, area.Min.Y, p.Grid)
	p.HLine(area.Min.X, area.Max.X, area.Max.Y, p.Grid)
	p.sums = resized(p.sums, p.columns())
	clear(p.sums)
	for _, lane := range slices.Backward(a.lanes) { // other cores start on the lanes from the first
		shares := p.sharesOf(lane)
		for x := range shares {
			sum, share := &p.sums[x], &shares[x]
			sum[0], sum[1], sum[2], sum[3] = sum[0]+share[0], sum[1]+share[1], sum[2]+share[2], sum[3]+share[3]
		}
	}
	p.paintShares(area, p.sums, a.states, float32(len(a.lanes)))
	if area.Min.Y >= p.row.window.Min.Y+p.Px(2) && area.Dy() >= p.Px(22) {
		p.Write(p.Shape(model.Count(len(a.lanes)).String(), paint.Small), area.Min.X-p.Px(6), area.Min.Y+p.Px(3), paint.Right, p.Faint)
	}
}

func (a activity) probe(q query) Hit {
	var sum model.Totals
	for _, lane := range a.lanes {
		for state, total := range lane.Totals(q.column) {
			sum[state] += total
		}
	}
	hit := Hit{Tip: []string{q.title}}
	for state, style := range a.States {
		if !a.hidden[state] {
			average := float64(sum[state]) / float64(q.column.Length())
			hit.addLine(fmt.Sprintf("%s\t%.2f of %d", style.Name, average, len(a.lanes)), style.Tone)
		}
	}
	return hit
}

// band is one lane.
type band struct {
	lane *model.Lane
	states
	shownMarks // its instants
}

func (b band) hasStrip() bool {
	return slices.ContainsFunc(b.States[:], func(state model.StateStyle) bool { return state.Strip })
}

func (b band) size() sizing {
	if b.hasStrip() {
		return sizing{least: 18, ideal: 34, most: 70, gap: 5}
	}
	return sizing{least: 16, ideal: 21, most: 28, gap: 3}
}

func (b band) keys() []paint.Key { return append(b.states.keys(), b.legend...) }

func (b band) paint(p *pass, area image.Rectangle) {
	shares := p.sharesOf(b.lane)
	if b.hasStrip() {
		strip := area
		strip.Min.Y = area.Max.Y - max(min(p.Px(4), area.Dy()/5), 1)
		area.Max.Y = max(strip.Min.Y-min(p.Px(1), area.Dy()/8), area.Min.Y)
		b.paintStrip(p, strip, shares)
	}
	if slices.ContainsFunc(b.States[:], func(state model.StateStyle) bool { return state.Thin }) {
		b.paintWaits(p, area, shares)
	} else {
		// Outside its extent a lane is unknown, and has no ground to be idle on.
		left, right := p.span(b.lane.Extent())
		p.Rect(image.Rect(left, area.Min.Y, right, area.Max.Y), p.Panel)
	}
	p.paintShares(area, shares, b.states, 1)
	if area.Dy() >= p.Px(12) {
		b.paintLabels(p, area, shares)
	}
	painted := -1
	for _, mark := range b.marks {
		if x, right := p.span(mark.Range); right > 0 && len(b.marks) > area.Dx()/p.Px(24) { // dots would hide the lane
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
		if style := b.States[state]; style.Strip && !b.hidden[state] {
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
			if share > most && b.States[state].Thin && !b.hidden[state] {
				p.indexes[x], most = state, share
			}
		}
	}
	for from, to := range paint.Stretches(p.indexes, -1) {
		ink := p.Tone(b.States[p.indexes[from]].Tone)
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
		span, known := b.lane.At(p.edges[x])
		left, right := p.span(span.Range)
		if !known || right-left < narrowest || span.State != 0 && b.hidden[span.State-1] {
			continue
		}
		x = max(x, right-area.Min.X-narrowest/2)
		if span.State != 0 && left > area.Min.X {
			p.VLine(left, area.Min.Y, area.Max.Y, p.Background)
		}
		text, room := b.label(span), right-left-p.Px(8)
		ink := p.Faint
		if span.State != 0 && !b.States[span.State-1].Thin {
			ink = paint.InkOn(p.Tone(b.States[span.State-1].Tone))
		} else if p.Shape(text, paint.Small).Width > room {
			continue // the stub of a reason says nothing
		}
		p.Write(p.fitWorthReading(text, room), left+p.Px(5), (area.Min.Y+area.Max.Y)/2, paint.Left, ink)
	}
}

func (b band) label(span model.Segment) string {
	if b.Label == nil {
		return ""
	}
	return b.Label(span)
}

func (b band) stateName(state model.State) string {
	if state == 0 {
		return b.Idle
	}
	return b.States[state-1].Name
}

func (b band) probe(q query) Hit {
	if q.y < q.area.Min.Y+q.area.Dy()/3 {
		if hit := probeMarks(q, b.marks, 0); hit.Item != nil {
			return hit
		}
	}
	span, known := b.lane.At(q.column.From)
	if !known || b.stateName(span.State) == "" {
		return Hit{Tip: []string{q.title, "nothing is recorded here"}}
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
	member := model.Interval{Range: span.Range, Kind: model.KindID(span.State), Ref: int64(span.Tag)}
	hit := q.hit(member, tip, section, q.track.Inspect)
	if span.State != 0 {
		hit.mark(0, b.States[span.State-1].Tone)
	}
	return hit
}

func (b band) probeShares(q query) Hit {
	hit := Hit{Tip: []string{q.title}}
	length := q.column.Clip(b.lane.Extent()).Length()
	idle := length
	for state, total := range b.lane.Totals(q.column) {
		idle -= total
		if total > 0 {
			hit.addLine(b.States[state].Name+"\t"+model.Share(total, length).String(), b.States[state].Tone)
		}
	}
	if idle > 0 && b.Idle != "" {
		hit.Tip = append(hit.Tip, b.Idle+"\t"+model.Share(idle, length).String())
	}
	return hit
}
