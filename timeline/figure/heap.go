package figure

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"fermata/model"
	"fermata/timeline/paint"
)

// The layouts of the heap view.
const (
	heapTiles = iota
	heapCompared
	heapProfile
)

// heapFigure shows the heap at the cursor.
type heapFigure struct {
	heapChoice
	layout  int
	frames  []*heapFrame // one, or the two around a pause
	changed []bool       // by slot
	changes int
}

func buildHeap(_ context.Context, subject Subject) (Figure, error) {
	choice, err := chooseHeap(subject)
	if err != nil {
		return nil, err
	}
	h := &heapFigure{heapChoice: choice}
	h.layout = h.pickIndex("layout", "As", heapTiles, "tiles", "before and after", "profile")
	if h.layout == heapCompared {
		h.compare(subject)
	} else {
		h.frames = []*heapFrame{h.frame(max(subject.Trace.HeapSnapshotAt(subject.At), 0))}
		h.frames[0].shadeTiles()
	}
	return h, h.err
}

func (h *heapFigure) compare(subject Subject) {
	snapshot := subject.Trace.HeapSnapshotAt(subject.At)
	// A pause's first snapshot may lie just after its start, where a click on the pause puts the cursor.
	if i, j := subject.Trace.Pauses.Starting(model.Range{From: subject.At, To: subject.At + 1}); i < j {
		snapshot = max(snapshot, h.heap.At(subject.Trace.Pauses.At(i).To-1))
	}
	around := h.heap.Around(snapshot)
	before, after := h.frame(around.Before), h.frame(around.After)
	if after.scale.floats() {
		before.scale.high = max(before.scale.high, after.scale.high)
		after.scale.high = before.scale.high
	}
	before.shadeTiles()
	after.shadeTiles()
	h.frames = []*heapFrame{before, after}
	h.changed = make([]bool, len(h.tiles))
	for slot, tile := range h.tiles {
		h.changed[slot] = after.differs(before, int(tile))
		if h.changed[slot] {
			h.changes++
		}
	}
}

// Paint implements Figure.
func (h *heapFigure) Paint(c *paint.Canvas, area image.Rectangle) Prober {
	area = heapInset(c, area)
	frame := h.frames[len(h.frames)-1]
	colours := frame.scale.colours(c.Palette)
	if h.layout != heapCompared {
		notes := []string{frame.when(), fmt.Sprintf("snapshot %s of %s", model.Count(frame.snapshot+1), model.Count(h.heap.Len()))}
		if h.stream != model.KindStream {
			notes = slices.Insert(notes, 1, frame.scale.stream.Name)
		}
		notes = append(notes, frame.size())
		if note := strings.Fields(h.heap.Note(h.space, frame.snapshot)); len(note) > 0 {
			notes = append(notes, strings.Join(note, " "))
		}
		area = heapHeading(c, area, h.heap.Name(frame.snapshot), notes...)
	}
	area = h.legend(colours).paint(c, area)
	if area.Dx() < 8 || area.Dy() < 8 || len(h.tiles) == 0 {
		return noHit
	}
	if h.layout == heapProfile {
		return paintHeapProfile(c, area, frame, colours)
	}
	grids := make([]tileGrid, len(h.frames))
	for i, pane := range h.panes(c, area) {
		if h.layout == heapCompared {
			pane = heapHeading(c, pane, h.heap.Name(h.frames[i].snapshot), h.frames[i].when())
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
func (h *heapFigure) panes(c *paint.Canvas, area image.Rectangle) []image.Rectangle {
	if len(h.frames) == 1 {
		return []image.Rectangle{area}
	}
	first, second := area, area
	if area.Dx() > area.Dy() && area.Dx() > c.Px(320) {
		width := (area.Dx() - c.Px(2*heapMargin)) / 2
		first.Max.X, second.Min.X = area.Min.X+width, area.Max.X-width
	} else {
		height := (area.Dy() - min(c.Px(6), area.Dy()/4)) / 2
		first.Max.Y, second.Min.Y = area.Min.Y+height, area.Max.Y-height
	}
	return []image.Rectangle{first, second}
}

// size tells how many tiles there are, and of what size.
func (f *heapFrame) size() string {
	text := model.Count(len(f.tiles) - f.counts[shadeAbsent]).With(f.layout.Noun + "s").String()
	if f.layout.TileBytes > 0 {
		text += " of " + model.Bytes(f.layout.TileBytes).String()
	}
	return text
}

func (h *heapFigure) legend(colours *tileColours) heapLegend {
	first, last := h.frames[0], h.frames[len(h.frames)-1]
	each := func(figure func(*heapFrame) model.Value) string {
		if first == last {
			return figure(last).String()
		}
		return figure(first).String() + " › " + figure(last).String()
	}
	legend := heapLegend{colours: colours, keys: shadeKeys(&last.scale, colours,
		func(shade tileShade) bool { return first.counts[shade]+last.counts[shade] > 0 || h.steady(shade) },
		func(shade tileShade) string {
			return each(func(f *heapFrame) model.Value { return model.Count(f.counts[shade]) })
		})}
	if last.scale.stream.Classes == nil {
		name, _ := last.total()
		total := each(func(f *heapFrame) model.Value {
			_, value := f.total()
			if first != last {
				value.Text = ""
			}
			return value
		})
		legend.scale = &last.scale
		legend.keys = append([]heapKey{{name: name, value: total}}, legend.keys...)
	}
	legend.wide = first != last
	if legend.wide {
		legend.keys = append(legend.keys, heapKey{name: "changed", value: model.Count(h.changes).String()})
	}
	if h.space == h.heap.Main() && h.steady(shadeFree) {
		run := each(func(f *heapFrame) model.Value {
			return model.UnitCount.Of(h.heap.LongestFree.At(h.heap.Time(f.snapshot)))
		})
		legend.keys = append(legend.keys, heapKey{name: "largest free run", value: run})
	}
	return legend
}

// steady reports whether a shade is listed even while no tile has it, so that the legend holds still during play.
func (h *heapFigure) steady(shade tileShade) bool {
	if shade == shadeFree {
		return h.space == h.heap.Main() && h.heap.Free.Extremes(0, h.heap.Free.Len()).Max > 0
	}
	return shade >= shadeFirst && shade != shadeOver && (h.stream != model.KindStream || h.heap.HasKind(h.space, int(shade-shadeFirst)))
}
