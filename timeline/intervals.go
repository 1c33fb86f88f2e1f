package timeline

import (
	"image"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// longestByColumn queries a list, and widens lone members into the empty columns beside them so that they are seen.
func (p *pass) longestByColumn(list members) []int {
	p.indexes = resized(p.indexes, p.columns())
	longest := p.indexes
	list.Columns(p.edges, longest)
	narrowest := p.Px(2)
	for x, width := 1, 1; x < len(longest); x++ {
		switch {
		case longest[x] == longest[x-1]:
			width++
		case longest[x] < 0 && width < narrowest:
			longest[x] = longest[x-1]
			width++
		default:
			width = 1
		}
	}
	return longest
}

// bars draws rows of labelled intervals.
type bars struct {
	rows, compact []barRow
	colours       *scenes.Colours
	legend        []paint.Key
}

type barRow struct {
	list  *model.Intervals
	shown members
}

func newBars(shape model.Bars, l look) *bars {
	rows := func(lists []*model.Intervals) (rows []barRow) {
		for _, list := range lists {
			rows = append(rows, barRow{list, l.shown(list)})
		}
		return rows
	}
	return &bars{rows(shape.Rows), rows(shape.Compact), l.colours, l.kindKeys(shape.Rows...)}
}

func (b *bars) size() sizing {
	n := float64(max(len(b.rows), 1))
	size := sizing{least: 6 + max(16, min(n, 3)*14, 4*n), ideal: 8 + max(18, 15*n), most: 8 + 22*n, gap: 6}
	if b.compact != nil {
		few := float64(len(b.compact))
		size.least, size.ideal = 6+max(min(few, 4)*14, 4*few), 8+17*few
	}
	return size
}

func (b *bars) keys() []paint.Key { return b.legend }

// slot returns the part of an area that belongs to one of n rows.
func slot(area image.Rectangle, row, n int) image.Rectangle {
	top, bottom := area.Min.Y+area.Dy()*row/n, area.Min.Y+area.Dy()*(row+1)/n
	if bottom-top > 2 {
		bottom--
	}
	return image.Rect(area.Min.X, top, area.Max.X, bottom)
}

func (b *bars) paint(p *pass, area image.Rectangle) {
	for i, row := range b.rows {
		area := slot(area, i, len(b.rows))
		if !area.Overlaps(p.row.window) {
			continue
		}
		longest := p.longestByColumn(row.shown)
		// Neighbours too narrow to tell apart are filled as one.
		var pending image.Rectangle
		var tone, kindTone model.Tone
		var kind *model.Kind
		for from, to := range paint.Stretches(longest, -1) {
			bar := image.Rect(area.Min.X+from, area.Min.Y, area.Min.X+to, area.Max.Y)
			if own := row.list.KindAt(longest[from]); own != kind {
				kind, kindTone = own, b.colours.OfKind(own.Name)
			}
			switch {
			case bar.Dx() >= p.Px(6):
				p.paintBar(bar, kindTone, kind.Name, row.list.LengthAt(longest[from]))
			case kindTone == tone && bar.Min.X == pending.Max.X:
				pending.Max.X = bar.Max.X
			default:
				p.paintCrowd(pending, row, tone)
				pending, tone = bar, kindTone
			}
		}
		p.paintCrowd(pending, row, tone)
	}
}

// paintCrowd fills a stretch of members that are too many to draw. It is pale, and solid to the height of their share
// of the time, so that a rare timer does not look like a busy one.
func (p *pass) paintCrowd(area image.Rectangle, row barRow, tone model.Tone) {
	pitch := p.Px(4)
	if area.Dx() < 3*pitch {
		p.Rect(area, p.Tone(tone))
		return
	}
	p.Rect(area, p.Wash(p.Tone(tone), 0.4))
	runs := p.Runs(area.Dx())
	var edges []model.Time
	for x := 0; x < len(runs)+pitch; x += pitch {
		edges = append(edges, p.edges[area.Min.X-p.axis.Left+min(x, len(runs))])
	}
	firsts := make([]int, len(edges))
	row.list.NextStarts(edges, firsts)
	for x := 0; x < len(runs); x += pitch {
		end, step := min(x+pitch, len(runs)), x/pitch
		share := min(float32(row.shown.Sum(firsts[step], firsts[step+1]))/float32(max(edges[step+1]-edges[step], 1)), 1)
		for i := x; i < end; i++ {
			runs[i] = paint.Run{Top: float32(area.Max.Y) - max(share*float32(area.Dy()), 1), Bottom: float32(area.Max.Y)}
		}
	}
	p.Columns(area.Min.X, runs, p.Tone(tone))
}

func (p *pass) paintBar(bar image.Rectangle, tone model.Tone, name string, length model.Time) {
	if bar.Dx() >= p.Px(6) {
		bar.Max.X--
	}
	p.Round(bar, p.Px(2), p.Tone(tone))
	if bar.Dx() >= p.Px(30) && bar.Dy() >= p.Px(12) {
		label := p.fitEither(name+" "+length.String(), name, bar.Dx()-p.Px(8))
		p.Write(label, bar.Min.X+p.Px(5), (bar.Min.Y+bar.Max.Y)/2, paint.Left, paint.InkOn(p.Tone(tone)))
	}
}

func (b *bars) probe(q query) Hit {
	return q.inRows(len(b.rows), func(row int) Hit {
		hit, _ := q.longest(b.rows[row].list, b.rows[row].shown, b.colours, q.track.Inspect)
		return hit
	})
}

// longestIn returns the longest member that touches a range, or -1.
func longestIn(list members, r model.Range) int {
	var longest [1]int
	list.Columns([]model.Time{r.From, r.To}, longest[:])
	return longest[0]
}

// longest describes the longest member in the pointer's column, or failing that near it, and gives its index or -1.
func (q query) longest(list *model.Intervals, shown members, colours *scenes.Colours, inspect inspector) (Hit, int) {
	for _, r := range []model.Range{q.column, q.near} {
		index := longestIn(shown, r)
		if index < 0 {
			continue
		}
		hit := q.intervalHit(list, index, inspect)
		hit.mark(0, colours.OfKind(list.KindAt(index).Name))
		count := 0
		for i, j := list.Starting(r); i < j; i++ {
			if shown.LengthAt(i) >= 0 {
				count++
			}
		}
		if count > 1 {
			hit.Tip = append(hit.Tip, "the longest of "+model.Count(count).String()+" here")
		}
		return hit, index
	}
	return Hit{}, -1
}

func (q query) intervalHit(list *model.Intervals, i int, inspect inspector) Hit {
	member, kind := list.At(i), list.KindAt(i)
	section := model.Section{Title: kind.Name}
	section.Add("Cause", model.Text(kind.Cause))
	section.Add("Failure", model.Text(kind.Failure))
	tip := []string{kind.Name + " " + member.Length().String()}
	for _, fact := range section.Facts {
		tip = append(tip, fact.Value.Text)
	}
	return q.hit(member, tip, section, inspect)
}
