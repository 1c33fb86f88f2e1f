package timeline

import (
	"cmp"
	"fmt"
	"image"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// fleetRowID is the ID of every trace's compact row.
const fleetRowID = "trace"

// fleetRow stands for a whole trace: its track with the fleet's ID, or else the first of them that has a height.
func fleetRow(s *scenes.Scene, part int) row {
	own := s.Parts[part]
	tracks := own.Trace.Tracks
	i := slices.IndexFunc(tracks, func(t model.Track) bool { return t.ID == s.LeadingTrack() })
	if i < 0 {
		i = slices.IndexFunc(tracks, scenes.CanLead)
	}
	if i < 0 {
		tracks, i = []model.Track{{Shape: model.Bars{}}}, 0
	}
	r := row{compact: true, folded: true, leads: &tracks[i], odd: s.Fleet[part].Odd}
	track := *r.leads
	track.ID, track.Title, track.Note, track.Group = fleetRowID, own.Trace.Name, "", ""
	track.Offset += own.Offset
	r.Track = scenes.Track{Track: track, Part: part}
	return r
}

// withFleetRows puts each trace's compact row before those of its own rows that show.
func withFleetRows(s *scenes.Scene, rows []row) []row {
	all := make([]row, 0, len(rows)+len(s.Parts))
	for len(rows) > 0 && rows[0].pinned {
		all, rows = append(all, rows[0]), rows[1:]
	}
	for part := range s.Parts {
		all = append(all, fleetRow(s, part))
		for len(rows) > 0 && rows[0].Part == part {
			all, rows = append(all, rows[0]), rows[1:]
		}
	}
	return all
}

// shareScale puts the compact rows that show one track on one scale, and says in a heading what that is.
func (f *Frame) shareScale(visible model.Range) {
	type measure struct {
		track string
		unit  model.Unit
	}
	measureOf := func(r *row) measure {
		chart, _ := r.Shape.(model.Chart)
		return measure{r.leads.ID, chart.Unit}
	}
	alike := map[measure][]*row{}
	for i := range f.rows {
		if r := &f.rows[i]; r.compact {
			alike[measureOf(r)] = append(alike[measureOf(r)], r)
		}
	}
	for shared, rows := range alike {
		title, scale := rows[0].leads.Title, scaleOf(rows, visible, f.Scene.Arrangement(0).Scale)
		for _, r := range rows {
			if shape, is := r.painter.(*pauses); is && shape.hasBeyond {
				title = r.leads.Title // a pause is a stop too, so the wider word suits all
			}
		}
		for i := range f.rows {
			r := &f.rows[i]
			if slices.Contains(rows, r) && (i == 0 || !f.rows[i-1].compact || measureOf(&f.rows[i-1]) != shared) {
				r.heading, r.remark = title, scale
			}
		}
	}
}

// scaleOf sets the scale of some rows, and describes it.
func scaleOf(rows []*row, visible model.Range, chosen scenes.Scale) string {
	unit, ceiling := model.UnitDuration, 0.0
	var spreads []spread
	for _, r := range rows {
		own := model.Range{From: visible.From, To: visible.To + 1}.Shift(-r.Offset)
		switch shape := r.painter.(type) {
		case *pauses:
			if i := longestIn(shape.shown, own); i >= 0 {
				ceiling = max(ceiling, float64(shape.shown.LengthAt(i)))
			}
			if shape.spread.longest > 0 {
				spreads = append(spreads, shape.spread)
			}
		case chart:
			unit = shape.Unit
			for _, layer := range shape.Layers {
				ceiling = max(ceiling, extremesIn(layer.Series, own).Max)
			}
		}
	}
	common := commonSpread(spreads)
	log := len(spreads) > 0 && common.isLog(chosen)
	for _, r := range rows {
		r.ceiling = ceiling
		if shape, is := r.painter.(*pauses); is {
			shape.spread, shape.log = common, log
		}
	}
	switch {
	case log:
		axis := common.logAxis()
		return fmt.Sprintf("%s to %s", paint.ExactTime(model.Time(axis.Low)), paint.ExactTime(model.Time(axis.High)))
	case ceiling > 0:
		return "0 to " + unit.Format(ceiling)
	}
	return ""
}

func commonSpread(spreads []spread) (common spread) {
	if len(spreads) == 0 {
		return common
	}
	slices.SortFunc(spreads, func(a, b spread) int { return cmp.Compare(a.usual, b.usual) })
	common = spreads[len(spreads)/2]
	for _, s := range spreads {
		common.longest = max(common.longest, s.longest)
	}
	return common
}

// paintOdd goes under the row of a trace that stands out. The word is there for those who cannot see the colour.
func (p *pass) paintOdd(r *row) {
	if r.odd == "" {
		return
	}
	tone := p.Tone(model.ToneFull)
	p.Rect(image.Rect(0, r.area.Min.Y, p.axis.Right, r.area.Max.Y), p.Wash(tone, 0.12))
	label := p.Shape("odd", paint.Small)
	middle, right := (r.area.Min.Y+r.area.Max.Y)/2, p.axis.Left-p.Px(6)
	box := image.Rect(right-label.Width-p.Px(10), middle-p.Px(8), right, middle+p.Px(8))
	if r.shows(box) {
		p.Round(box, p.Px(3), tone)
		p.Write(label, (box.Min.X+box.Max.X)/2, middle, paint.Centre, paint.InkOn(tone))
		p.labelled = box.Dx() + p.Px(2)
	}
}

// ScrollToTrace returns the scroll, in layout units, that brings a trace's row into view, and if it is open to the top.
func (f *Frame) ScrollToTrace(part int) float64 {
	if f.Scene.IsShut(part) {
		return f.ScrollTo(part, fleetRowID)
	}
	scroll := f.scroll
	if i := f.indexOf(part, fleetRowID); i >= 0 {
		scroll += f.rows[i].top - f.rows[i].window.Min.Y
	}
	return float64(min(max(scroll, 0), f.Overflow)) / f.Scale
}
