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

// row is a track's place in a frame. A folded group has one, which holds its summary under the ID of its first track.
type row struct {
	scenes.Track
	group   []string // the IDs of the tracks that fold with it; empty if it cannot fold
	opens   bool     // it is the first row of its group
	folded  bool
	pinned  bool
	heading string
	remark  string // in small type after the heading

	// These are set on the row that stands for a whole trace of a fleet.
	compact bool
	leads   *model.Track // that it shows
	odd     string       // how the trace stands out, if it does
	ceiling float64      // of the scale that it shares

	look    look
	painter painter
	size    sizing
	height  float64 // that the user has set, or zero
	legend  legend
	header  int // the pixels that its heading and legend take

	unnamed bool            // it is so thin that its name would touch the one above
	top     int             // of its header
	area    image.Rectangle // of its plot; it may lie outside window when scrolled
	window  image.Rectangle // the part of Frame.Plot in which it can show
}

func isLane(track scenes.Track) bool {
	_, is := track.Shape.(model.Band)
	return is
}

// foldTogether reports whether two neighbours are of one group. Lanes with no heading count as one too.
func foldTogether(a, b scenes.Track) bool {
	return a.Part == b.Part && a.Group == b.Group && (a.Group != "" || isLane(a) && isLane(b))
}

// arrangeRows decides which rows there are in a view, and in what order.
func arrangeRows(s *scenes.Scene, visible model.Range) []row {
	var pinned []row
	loose := make([]scenes.Track, 0, len(s.Tracks))
	for _, track := range s.InOrder() {
		if !slices.Contains(s.Arrangement(track.Part).Pinned, track.ID) {
			if !s.IsShut(track.Part) {
				loose = append(loose, track)
			}
			continue
		}
		if len(s.Parts) > 1 { // it has left the heading that says whose it is
			track.Note = s.Parts[track.Part].Trace.Name
		}
		track.Group = ""
		pinned = append(pinned, row{Track: track, pinned: true})
	}
	rows := pinned
	for len(loose) > 0 {
		n := 1
		for n < len(loose) && foldTogether(loose[0], loose[n]) {
			n++
		}
		rows = appendGroup(rows, loose[:n], s.Arrangement(loose[0].Part), visible)
		loose = loose[n:]
	}
	if s.Compact {
		return withFleetRows(s, rows)
	}
	return rows
}

func appendGroup(rows []row, tracks []scenes.Track, a scenes.Arrangement, visible model.Range) []row {
	var group []string
	if len(tracks) > 1 || tracks[0].Group != "" {
		for _, track := range tracks {
			group = append(group, track.ID)
		}
	}
	if a.Folds(group) {
		return append(rows, row{Track: summary(tracks, visible), group: group, folded: true})
	}
	for _, track := range shortlist(tracks, visible) {
		rows = append(rows, row{Track: track, group: group})
	}
	return rows
}

// summary is the track that stands for a folded group: the sum of its lanes, or else its first track.
func summary(tracks []scenes.Track, visible model.Range) scenes.Track {
	sum := tracks[0]
	sum.Title, sum.Note = cmp.Or(sum.Group, "Lanes"), sum.Title
	first, is := sum.Shape.(model.Band)
	if !is {
		return sum
	}
	lanes := model.Activity{Style: first.Style}
	for _, track := range shortlist(tracks, visible) {
		if shape, is := track.Shape.(model.Band); is && shape.Style.States == first.Style.States {
			lanes.Lanes = append(lanes.Lanes, shape.Lane)
		}
	}
	sum.Shape, sum.Note = lanes, "sum of "+model.Count(len(lanes.Lanes)).String()
	return sum
}

// addRows makes the frame's rows, all but their places.
func (f *Frame) addRows(visible model.Range, kept *cache) {
	colours := f.Scene.Colours()
	rows := arrangeRows(f.Scene, visible)
	marks := make([][]model.Mark, len(rows))
	paint.Parallel(len(rows), func(_, i int) {
		rows[i].Shape, marks[i] = inView(rows[i].Shape, visible.Shift(-rows[i].Offset))
	})
	markColours := colours // one set for all rows, so that a phase and its workers agree
	f.rows = rows[:0]
	for i, r := range rows {
		a := f.Scene.Arrangement(r.Part)
		if r.compact { // they all go by the first trace's choices, so as to stay comparable
			a = f.Scene.Arrangement(0)
		}
		own := visible.Shift(-r.Offset)
		markColours = markColours.WithMarks(namedMarks(marks[i], own))
		r.legend.ID = legendID(r.Track)
		r.look = look{colours, markColours, own, a.Muted[r.legend.ID], a.Scale, kept}
		r.painter = newPainter(r.Shape, marks[i], r.look)
		if c, is := r.painter.(closeup); is && len(c.Rows) == 0 {
			f.prompt = c.Prompt
			continue
		}
		r.chooseSize(a)
		last := len(f.rows) - 1
		r.opens = r.group != nil && (last < 0 || f.rows[last].pinned || !foldTogether(f.rows[last].Track, r.Track) ||
			f.rows[last].folded || r.folded)
		if f.Scene.Compact && !r.folded && !r.underHeading() { // the trace's compact row is its heading
			r.opens, r.group = false, nil
		}
		if r.opens && !r.folded {
			r.heading, r.remark = r.Group, r.Caveat
			if r.Optional {
				r.remark = strings.TrimSuffix("busiest in view · "+r.Caveat, " · ")
			}
		}
		f.rows = append(f.rows, r)
	}
	if f.Scene.Compact {
		f.shareScale(visible)
	}
}

func (r *row) chooseSize(a scenes.Arrangement) {
	r.size = r.painter.size()
	if _, is := r.painter.(closeup); is && r.Note != "" {
		noted := r.size.gap + notedRow // the note qualifies the marks, so they never show without it
		r.size.least = max(r.size.least, noted)
		r.size.ideal = max(r.size.ideal, noted)
		r.size.most = max(r.size.most, noted)
	}
	if r.folded {
		r.size = sizing{least: 38, ideal: 42, most: 48, gap: 6}
	}
	if r.compact {
		r.size = sizing{least: 22, ideal: 30, most: 64, gap: 3}
	}
	if slices.Contains(a.Enlarged, r.sizeID()) {
		r.size.least, r.size.ideal = r.size.most, r.size.most
	}
	if height, set := a.Heights[r.sizeID()]; set {
		r.height = scenes.ConfineHeight(height)
	}
}

// sizeID keeps the height of a folded group apart from that of its first track.
func (r *row) sizeID() string {
	if r.folded {
		return "folded/" + r.ID
	}
	return r.ID
}
