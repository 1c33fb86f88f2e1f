package tuningfork

import (
	"encoding/json"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/model/heapmap"
)

func TestCorpusJikesHeapMapHoldsTheRightPages(t *testing.T) {
	var want struct {
		Held map[string]int `json:"pages_held_at_end"`
	}
	if err := json.Unmarshal(corpus.Read(t, corpus.Path(t, "tuningfork/jikes.expected.json")), &want); err != nil {
		t.Fatal(err)
	}
	trace, expected := fromCorpus(t, "jikes")
	heap := heapmap.Of(trace)
	last := heap.Len() - 1
	got, held := map[string]int{}, heap.Values(0, heldStream, last)
	for tile, kind := range heap.Values(0, heapmap.KindStream, last) {
		if class := heap.Space(0, last).Streams[heapmap.KindStream].Class(kind); class != nil {
			got[class.Name] += int(held[tile]) / int(expected.PageSize)
		}
	}
	want.Held["free"] = 0
	for space, pages := range want.Held {
		equal(t, space, got[space], pages)
	}
	equal(t, "notices", len(trace.Notices), 0)
}
