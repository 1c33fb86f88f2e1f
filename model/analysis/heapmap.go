package analysis

import (
	"context"
	"strconv"

	"fermata/model"
	"fermata/model/heapmap"
)

// withFragmentation adds the track that sets the free tiles beside the most that one large object could use.
func withFragmentation(tracks []model.Track, heap *heapmap.Map) []model.Track {
	if heap.Free.Extremes(0, heap.Free.Len()).Max == 0 {
		return tracks
	}
	free := "free " + heap.Space(heap.Main(), heap.Len()-1).Noun + "s"
	added := []model.Track{{
		ID: "fragmentation", Title: "Fragmentation", Note: free,
		Shape: model.Chart{Unit: model.UnitCount, Layers: []model.Layer{
			{Name: free, Tone: model.ToneMuted, Style: model.Area, Series: &heap.Free},
			{Name: "largest free run", Tone: model.ToneLive, Style: model.Line, Series: &heap.LongestFree},
		}},
	}}
	return append(without(tracks, added, func(track model.Track) string { return track.ID }), added...)
}

// tileSheets lists each space's tiles as they stand at the end of the range.
func tileSheets(heap *heapmap.Map) []model.Sheet {
	sheets := make([]model.Sheet, heap.Spaces())
	for space := range sheets {
		sheet := model.Sheet{ID: "tiles", Tab: model.TabHeapMap, Title: "Table: " + heap.Space(space, heap.Len()-1).Name}
		if space != heap.Main() {
			sheet.ID += "-" + strconv.Itoa(space)
		}
		sheet.Table = func(_ context.Context, r model.Range) (*model.Table, error) {
			return heap.TileTable(space, heap.At(r.To-1)), nil
		}
		sheets[space] = sheet
	}
	return sheets
}
