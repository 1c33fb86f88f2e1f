package heapview

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"fermata/model"
	"fermata/model/heapmap"
	"fermata/timeline/paint"
)

// Layout is how the tiles of one moment are drawn.
type Layout int

// The layouts.
const (
	Grid Layout = iota
	BeforeAndAfter
	Profile
)

// Tiles shows the heap at the cursor.
type Tiles struct {
	*Stream
	layout  Layout
	frames  []*frame // one, or the two around a pause
	changed []bool   // by slot
	changes int
}

// NewTiles reads the heap at an instant, or around the pause that is nearest to it.
func NewTiles(stream *Stream, layout Layout, trace *model.Trace, at model.Time) *Tiles {
	h := &Tiles{Stream: stream, layout: layout}
	if layout == BeforeAndAfter {
		h.compare(trace, at)
		return h
	}
	h.frames = []*frame{h.frame(max(heapmap.SnapshotAt(trace, at), 0))}
	h.frames[0].shadeTiles()
	return h
}

func (h *Tiles) compare(trace *model.Trace, at model.Time) {
	snapshot := heapmap.SnapshotAt(trace, at)
	// A pause's first snapshot may lie just after its start, where a click on the pause puts the cursor.
	if i, j := trace.Pauses.Starting(model.Range{From: at, To: at + 1}); i < j {
		snapshot = max(snapshot, h.heap.At(trace.Pauses.At(i).To-1))
	}
	around := h.heap.Around(snapshot)
	before, after := h.frame(around.Before), h.frame(around.After)
	if after.scale.floats() {
		before.scale.high = max(before.scale.high, after.scale.high)
		after.scale.high = before.scale.high
	}
	before.shadeTiles()
	after.shadeTiles()
	h.frames = []*frame{before, after}
	h.changed = make([]bool, len(h.tiles))
	for slot, tile := range h.tiles {
		h.changed[slot] = after.differs(before, int(tile))
		if h.changed[slot] {
			h.changes++
		}
	}
}

// Paint fills an area, whose background is already painted.
func (h *Tiles) Paint(c *paint.Canvas, area image.Rectangle) Prober {
	area = inset(c, area)
	frame := h.frames[len(h.frames)-1]
	colours := frame.scale.colours(c.Palette, h.colours)
	if h.layout != BeforeAndAfter {
		notes := []string{frame.when(), fmt.Sprintf("snapshot %s of %s", model.Count(frame.snapshot+1), model.Count(h.heap.Len()))}
		if h.stream != heapmap.KindStream {
			notes = slices.Insert(notes, 1, frame.scale.stream.Name)
		}
		notes = append(notes, frame.size())
		if note := strings.Fields(h.heap.Note(h.space, frame.snapshot)); len(note) > 0 {
			notes = append(notes, strings.Join(note, " "))
		}
		area = paintHeading(c, area, h.heap.Name(frame.snapshot), notes...)
	}
	area = h.legend(colours).paint(c, area)
	if area.Dx() < 8 || area.Dy() < 8 || len(h.tiles) == 0 {
		return noHit
	}
	if h.layout == Profile {
		return paintProfile(c, area, frame, colours)
	}
	grids := make([]tileGrid, len(h.frames))
	for i, pane := range h.panes(c, area) {
		if h.layout == BeforeAndAfter {
			pane = paintHeading(c, pane, h.heap.Name(h.frames[i].snapshot), h.frames[i].when())
		}
		grids[i] = newTileGrid(c, pane, len(h.tiles))
		(&tilePainter{c, grids[i], h.frames[i], colours, h.changed}).paint()
	}
	return func(at image.Point) Hit {
		for i, grid := range grids {
			if cell, inside := grid.cellAt(at); inside {
				return h.frames[i].hit(int(h.tiles[grid.shown(h.frames[i].shades, cell)]))
			}
		}
		return Hit{}
	}
}

// panes gives each frame an equal part of the area.
func (h *Tiles) panes(c *paint.Canvas, area image.Rectangle) []image.Rectangle {
	if len(h.frames) == 1 {
		return []image.Rectangle{area}
	}
	first, second := area, area
	if area.Dx() > area.Dy() && area.Dx() > c.Px(320) {
		width := (area.Dx() - c.Px(2*margin)) / 2
		first.Max.X, second.Min.X = area.Min.X+width, area.Max.X-width
	} else {
		height := (area.Dy() - min(c.Px(6), area.Dy()/4)) / 2
		first.Max.Y, second.Min.Y = area.Min.Y+height, area.Max.Y-height
	}
	return []image.Rectangle{first, second}
}

// size tells how many tiles there are, and of what size.
func (f *frame) size() string {
	text := model.Count(len(f.tiles) - f.counts[shadeAbsent]).With(f.layout.Noun + "s").String()
	if f.layout.TileBytes > 0 {
		text += " of " + model.Bytes(f.layout.TileBytes).String()
	}
	return text
}

func (h *Tiles) legend(colours *tileColours) legend {
	first, last := h.frames[0], h.frames[len(h.frames)-1]
	each := func(figure func(*frame) model.Value) string {
		if first == last {
			return figure(last).String()
		}
		return figure(first).String() + " › " + figure(last).String()
	}
	legend := newLegend(&last.scale, colours,
		func(shade tileShade) bool { return first.counts[shade]+last.counts[shade] > 0 || h.steady(shade) },
		func(shade tileShade) string {
			return each(func(f *frame) model.Value { return model.Count(f.counts[shade]) })
		})
	if legend.scale != nil {
		name, _ := last.total()
		total := each(func(f *frame) model.Value {
			_, value := f.total()
			if first != last {
				value.Text = ""
			}
			return value
		})
		legend.keys = append([]legendKey{{name: name, value: total}}, legend.keys...)
	}
	legend.wide = first != last
	if legend.wide {
		legend.keys = append(legend.keys, legendKey{name: "changed", value: model.Count(h.changes).String()})
	}
	if h.space == h.heap.Main() && h.steady(shadeFree) {
		run := each(func(f *frame) model.Value {
			return model.UnitCount.Of(h.heap.LongestFree.At(h.heap.Time(f.snapshot)))
		})
		legend.keys = append(legend.keys, legendKey{name: "largest free run", value: run})
	}
	return legend
}

// steady reports whether a shade is listed even while no tile has it, so that the legend holds still during play.
func (h *Tiles) steady(shade tileShade) bool {
	if shade == shadeFree {
		return h.space == h.heap.Main() && h.heap.Free.Extremes(0, h.heap.Free.Len()).Max > 0
	}
	return shade >= shadeFirst && shade != shadeOver && (h.stream != heapmap.KindStream || h.heap.HasKind(h.space, int(shade-shadeFirst)))
}
