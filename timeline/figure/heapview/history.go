package heapview

import (
	"context"
	"image"
	"slices"
	"sync/atomic"

	"fermata/model"
	"fermata/model/heapmap"
	"fermata/timeline/paint"
)

// A history keeps no more than this, which is about what a screen can show. Further events are sampled evenly, and
// further tiles share a column.
const (
	maxHistoryRows    = 1024
	maxHistoryColumns = 2048
	maxHistoryTiles   = 128 << 20 // read in all, which leaves the largest spaces fewer rows
)

// History draws tiles across and events down.
type History struct {
	*Stream
	events  int   // in the range
	rows    []int // their snapshots
	columns int
	shades  []tileShade // row by row
	present [256]bool
	scale   tileScale
	fulls   []bool                // by row: a full collection has happened since the row above
	probed  atomic.Pointer[frame] // the last row hovered
}

// NewHistory reads some snapshots, of which there must be at least one, and marks the full collections among pauses.
func NewHistory(ctx context.Context, stream *Stream, snapshots []int, pauses *model.Intervals) (*History, error) {
	h := &History{Stream: stream, events: len(snapshots), columns: min(len(stream.tiles), maxHistoryColumns)}
	h.rows = make([]int, min(len(snapshots), maxHistoryRows, maxHistoryTiles/max(len(h.tiles), 1)))
	for row := range h.rows {
		h.rows[row] = snapshots[(row+1)*len(snapshots)/len(h.rows)-1]
	}
	h.scale = h.scaleAt(h.rows[len(h.rows)-1])
	if h.scale.floats() {
		if err := h.replay(ctx, func(kinds, values, _ []int32) { h.scale.cover(kinds, values) }); err != nil {
			return nil, err
		}
	}
	h.shades = make([]tileShade, 0, len(h.rows)*h.columns)
	h.markFulls(pauses)
	return h, h.replay(ctx, h.addRow)
}

func (h *History) replay(ctx context.Context, visit func(kinds, values, wholes []int32)) error {
	readers := map[int]func(snapshot int) []int32{}
	read := func(stream, snapshot int) []int32 {
		if readers[stream] == nil {
			readers[stream] = h.heap.Reader(h.space, stream)
		}
		return readers[stream](snapshot)
	}
	for _, snapshot := range h.rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		visit(read(heapmap.KindStream, snapshot), read(h.stream, snapshot), read(h.scale.stream.Whole, snapshot))
	}
	return nil
}

func (h *History) addRow(kinds, values, wholes []int32) {
	for column := range h.columns {
		shade := shadeBlank
		for _, tile := range h.tiles[column*len(h.tiles)/h.columns : (column+1)*len(h.tiles)/h.columns] {
			shade = max(shade, h.scale.shade(kinds, values, wholes, int(tile)))
		}
		h.shades = append(h.shades, shade)
		h.present[shade] = true
	}
}

func (h *History) markFulls(pauses *model.Intervals) {
	h.fulls = make([]bool, len(h.rows))
	from := h.heap.Time(h.heap.Around(h.rows[0]).Before)
	for row, snapshot := range h.rows {
		to := h.heap.Time(snapshot)
		for i, j := pauses.Starting(model.Range{From: from, To: to}); i < j && !h.fulls[row]; i++ {
			h.fulls[row] = pauses.KindAt(i).Full
		}
		from = to
	}
}

// Paint fills an area, whose background is already painted.
func (h *History) Paint(c *paint.Canvas, area image.Rectangle) Prober {
	colours := h.scale.colours(c.Palette, h.colours)
	space := h.heap.Space(h.space, h.rows[len(h.rows)-1])
	count := model.Count(h.events).With("snapshots down").String()
	area = paintHeading(c, inset(c, area), space.Name+": "+h.scale.stream.Name, count, space.Noun+"s across")
	isPresent := func(shade tileShade) bool { return h.present[shade] }
	legend := newLegend(&h.scale, colours, isPresent, func(tileShade) string { return "" })
	anyFull := slices.Contains(h.fulls, true)
	if anyFull {
		legend.keys = append(legend.keys, legendKey{name: "full collection", sample: c.Tone(model.ToneFull)})
	}
	plot := legend.paint(c, area)
	step := max(h.heap.Time(h.rows[len(h.rows)-1])-h.heap.Time(h.rows[0]), 1) / 100
	stamp := func(row int) *paint.Label { return c.Shape(h.clock.Label(h.heap.Time(h.rows[row]), step), paint.Small) }
	plot.Min.X += max(stamp(0).Width, stamp(len(h.rows)-1).Width, c.Px(40)) + c.Px(12)
	plot.Max.Y -= c.Px(tileRulerHeight)
	if anyFull {
		plot.Max.X -= c.Px(8)
	}
	if plot.Empty() || h.columns == 0 {
		return noHit
	}
	plot.Max.Y = min(plot.Max.Y, plot.Min.Y+len(h.rows)*c.Px(40))
	rows, columns := min(len(h.rows), plot.Dy()), min(h.columns, plot.Dx())
	rowOf := func(band int) int { return (band+1)*len(h.rows)/rows - 1 }
	labelled := plot.Min.Y - c.Px(36)
	for band := range rows {
		top, bottom := plot.Min.Y+band*plot.Dy()/rows, plot.Min.Y+(band+1)*plot.Dy()/rows
		h.paintRow(c, image.Rect(plot.Min.X, top, plot.Max.X, bottom), rowOf(band), columns, colours)
		if slices.Contains(h.fulls[rowOf(band-1)+1:rowOf(band)+1], true) {
			c.Rect(image.Rect(plot.Max.X+c.Px(3), top, plot.Max.X+c.Px(8), bottom), c.Tone(model.ToneFull))
		}
		y := (top + bottom) / 2
		if y >= labelled+c.Px(36) && y >= plot.Min.Y+c.Px(2) && stamp(rowOf(band)).Width <= plot.Min.X-c.Px(7)-area.Min.X {
			c.HLine(plot.Min.X-c.Px(4), plot.Min.X, y, c.Border)
			c.Write(stamp(rowOf(band)), plot.Min.X-c.Px(7), y, paint.Right, c.Faint)
			labelled = y
		}
	}
	tileRuler(c, plot, h.tiles)
	return func(at image.Point) Hit {
		if !at.In(plot) {
			return Hit{}
		}
		row := rowOf(partAt(at.Y-plot.Min.Y, plot.Dy(), rows))
		part := partAt(at.X-plot.Min.X, plot.Dx(), columns)
		return h.hit(row, h.columnOf(row, part, columns))
	}
}

// columnOf returns the column that one of so many parts of a row shows.
func (h *History) columnOf(row, part, parts int) int {
	return highestShade(h.shades[row*h.columns:], part*h.columns/parts, (part+1)*h.columns/parts)
}

func (h *History) paintRow(c *paint.Canvas, band image.Rectangle, row, parts int, colours *tileColours) {
	shades := make([]tileShade, parts)
	for part := range shades {
		shades[part] = h.shades[row*h.columns+h.columnOf(row, part, parts)]
	}
	for from, to := range paint.Stretches(shades, shadeBlank) {
		left, right := band.Min.X+from*band.Dx()/parts, band.Min.X+to*band.Dx()/parts
		c.Rect(image.Rect(left, band.Min.Y, right, band.Max.Y), colours[shades[from]])
	}
}

func (h *History) hit(row, column int) Hit {
	frame := h.probed.Load()
	if frame == nil || frame.snapshot != h.rows[row] {
		frame = h.frame(h.rows[row])
		frame.shadeTiles()
		h.probed.Store(frame)
	}
	hit := frame.hit(int(h.tiles[highestShade(frame.shades, column*len(h.tiles)/h.columns, (column+1)*len(h.tiles)/h.columns)]))
	hit.Tip = slices.Insert(hit.Tip, 1, model.Printable(h.heap.Name(frame.snapshot))+" at "+frame.when())
	at := h.heap.Time(frame.snapshot)
	hit.Place, hit.History = &model.Range{From: at, To: at}, nil
	return hit
}
