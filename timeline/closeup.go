package timeline

import (
	"image"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
)

// inView reads what a shape only has for a view: the layers that follow the zoom, and the marks.
func inView(shape model.Shape, visible model.Range) (_ model.Shape, marks []model.Mark) {
	var fetch model.Fetch
	switch shape := shape.(type) {
	case model.Chart:
		return shape.InView(visible), nil
	case model.Band:
		fetch = shape.Instants
	case model.Closeup:
		fetch = shape.Fetch
	}
	if fetch != nil {
		marks, _ = fetch(visible)
	}
	return shape, marks
}

// needsName reports whether a mark gets a colour and a key: it is an instant, or wide enough to show a colour.
func needsName(mark model.Mark, visible model.Range) bool {
	return mark.Length() == 0 || mark.Clip(visible).Length() > visible.Length()/500
}

func namedMarks(marks []model.Mark, visible model.Range) []model.Mark {
	return slices.DeleteFunc(slices.Clone(marks), func(mark model.Mark) bool { return !needsName(mark, visible) })
}

// shownMarks is the marks of a row that are not hidden, in their tones, and the legend of all.
type shownMarks struct {
	marks  []model.Mark
	legend []paint.Key
}

func (l look) showMarks(marks []model.Mark, shape paint.KeyMark) shownMarks {
	s := shownMarks{marks: make([]model.Mark, 0, len(marks))}
	for _, mark := range marks {
		mark.Tone = l.markColours.Tone(mark.Name, mark.Tone)
		isListed := func(key paint.Key) bool { return key.Name == mark.Name }
		if needsName(mark, l.visible) && !slices.ContainsFunc(s.legend, isListed) {
			s.legend = append(s.legend, paint.Key{Name: mark.Name, Tone: mark.Tone, Mark: shape})
		}
		if !l.hides(mark.Name) {
			s.marks = append(s.marks, mark)
		}
	}
	return s
}

// closeup draws marks that are read from the file. It has no row while the view is too wide for them.
type closeup struct {
	model.Closeup
	shownMarks
}

func newCloseup(shape model.Closeup, marks []model.Mark, l look) closeup {
	used := 0
	for _, mark := range marks {
		used = max(used, mark.Row+1)
	}
	shape.Rows = shape.Rows[:min(used, len(shape.Rows))]
	return closeup{shape, l.showMarks(marks, paint.Swatch)}
}

func (c closeup) size() sizing {
	n := float64(len(c.Rows))
	return sizing{least: 8 + max(15*min(n, 8), 5*n), ideal: 8 + 18*n, most: 8 + 24*n, gap: 8}
}

func (c closeup) keys() []paint.Key { return c.legend }

func (c closeup) paint(p *pass, area image.Rectangle) {
	for row, name := range c.Rows {
		area := slot(area, row, len(c.Rows))
		if label := p.Shape(name, paint.Small); area.Dy() >= p.Px(11) && p.row.shows(area) {
			p.Write(label, area.Min.X-p.Px(6), (area.Min.Y+area.Max.Y)/2, paint.Right, p.Faint)
			p.labelled = max(p.labelled, label.Width)
		}
	}
	for _, mark := range c.marks {
		if left, right := p.span(mark.Range); right > 0 && mark.Row < len(c.Rows) {
			area := slot(area, mark.Row, len(c.Rows))
			p.paintBar(image.Rect(left, area.Min.Y, right, area.Max.Y), mark.Tone, mark.Name, mark.Length())
		}
	}
}

func (c closeup) probe(q query) Hit {
	return q.inRows(len(c.Rows), func(row int) Hit { return probeMarks(q, c.marks, row) })
}

// probeMarks finds the mark of a row that is nearest to the pointer.
func probeMarks(q query, marks []model.Mark, row int) Hit {
	var nearest *model.Mark
	best := q.near.Length()/2 + 1
	for i, mark := range marks {
		if distance := max(mark.From-q.column.From, q.column.From-mark.To, 0); mark.Row == row && distance < best {
			nearest, best = &marks[i], distance
		}
	}
	if nearest == nil {
		return Hit{}
	}
	tip, section := []string{nearest.Name}, model.Section{Title: nearest.Name}
	if nearest.Length() > 0 {
		tip[0] += " " + nearest.Length().String()
	}
	if nearest.Label != "" {
		tip = append(tip, nearest.Label)
		section.Lines = []string{nearest.Label}
	}
	hit := q.hit(model.Interval{Range: nearest.Range}, tip, section, nil)
	hit.mark(0, nearest.Tone)
	return hit
}
