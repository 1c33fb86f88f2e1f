package ghc

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"fermata/loaders/eventlog"
	"fermata/model"
)

func TestMarkersAndLabelsAgreeWithAPlainSort(t *testing.T) {
	type marker struct {
		time model.Time
		name string
	}
	random := rand.New(rand.NewPCG(1, 2))
	b := newLog(nil)
	var want []marker
	for capability, othersBetween := range []int{0, 0, 40} { // only the last leaves its pages room for excerpts
		b.on(uint16(capability))
		at := model.Time(1)
		for i := range 1500 {
			at += model.Time(random.IntN(3) << random.IntN(16))
			want = append(want, marker{at, fmt.Sprint(capability, "-", i)})
			b.add(at, eventlog.UserMarker, want[len(want)-1].name).add(at, eventlog.ThreadLabel, len(want), want[len(want)-1].name)
			for range othersBetween {
				b.add(at, eventlog.SparkDud)
			}
		}
	}
	trace := load(t, b.bytes())
	for i, m := range want {
		equal(t, "label", trace.Events.ThreadName(int64(i+1)), m.name)
	}
	slices.SortStableFunc(want, func(a, b marker) int { return cmp.Compare(a.time, b.time) })
	equal(t, "markers", trace.Markers.Times.Len(), len(want))
	for _, i := range random.Perm(len(want)) {
		equal(t, "marker", marker{trace.Markers.Times.At(i), trace.Markers.Name(i)}, want[i])
	}
}
