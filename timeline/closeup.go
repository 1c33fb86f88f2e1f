package timeline

import (
	"image"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

func fetch(source model.Fetch, visible model.Range) []model.Mark {
	if source == nil {
		return nil
	}
	marks, _ := source(visible)
	return marks
}

func markKeys(marks []model.Mark, shape paint.KeyMark) []paint.Key {
	var keys []paint.Key
	for _, mark := range marks {
		if key := (paint.Key{Name: mark.Name, Tone: mark.Tone, Mark: shape}); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// closeup draws marks that are read from the file. It has no row while the view is too wide for them.
type closeup struct {
	model.Closeup
	marks   []model.Mark
	legend  []paint.Key
	colours *scenes.Colours // with those of its marks
}

// namedShare is the fraction of the view, as its denominator, under which a mark is too thin to show a colour.
const namedShare = 500

func newCloseup(shape model.Closeup, visible model.Range, l look) closeup {
	c := closeup{Closeup: shape, marks: slices.Clone(fetch(shape.Fetch, visible))}
	isThin := func(mark model.Mark) bool { return mark.Clip(visible).Length() <= visible.Length()/namedShare }
	c.colours = l.colours.WithMarks(slices.DeleteFunc(slices.Clone(c.marks), isThin))
	used := 0
	for i, mark := range c.marks {
		c.marks[i].Tone = c.colours.Tone(mark.Name, mark.Tone)
		used = max(used, mark.Row+1)
	}
	named := slices.DeleteFunc(slices.Clone(c.marks), isThin)
	c.legend = markKeys(named, paint.Swatch)
	c.marks = slices.DeleteFunc(c.marks, func(mark model.Mark) bool { return l.hides(mark.Name) })
	c.Rows = c.Rows[:min(used, len(c.Rows))]
	return c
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
