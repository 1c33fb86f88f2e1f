package ghc

import (
	"maps"
	"regexp"
	"strconv"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/model"
	"fermata/model/heapmap"
)

func TestSegmentMapMatchesTheReferenceCensuses(t *testing.T) {
	entry := regexp.MustCompile(`(?m)^(\d+): nonmoving heap census (\d+): (\d+) active segments, (\d+) filled`)
	path := corpus.Path(t, "eventlog/ghc-events/nonmoving-gc-pruned-segments.eventlog")
	trace, err := Format().Bytes(t.Context(), corpus.Read(t, path))
	if err != nil {
		t.Fatal(err)
	}
	censuses, want := 0, map[string]int{}
	for _, match := range entry.FindAllSubmatch(corpus.Read(t, path+".reference"), -1) {
		number := func(i int) int { n, _ := strconv.Atoi(string(match[i])); return n }
		if segments := number(3) + number(4); segments > 0 {
			want[model.Bytes(number(2)).String()] = segments
		}
		if number(2) == 16384 {
			censuses++
			got := heapmap.Of(trace).Stats(model.Range{To: model.Time(number(1)) + 1})
			if got == nil || got.Snapshots != censuses || !maps.Equal(got.Last.Kinds, want) {
				t.Fatalf("census %d is %v, want %v", censuses, got, want)
			}
			clear(want)
		}
	}
	if censuses == 0 || heapmap.Of(trace).Len() != censuses {
		t.Errorf("%d snapshots for %d censuses", heapmap.Of(trace).Len(), censuses)
	}
}
