package jvm

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"fermata/loaders/jvm/scan"
	"fermata/model"
)

func listStops(stops *model.Stops) string {
	var text strings.Builder
	for i := range stops.Len() {
		stop := stops.At(i)
		fmt.Fprintln(&text, stop.Range, *stop.Kind, stop.Parts, stops.List.At(i).Ref)
	}
	return text.String()
}

func TestTheStopsOfAGrowingLogAreThoseOfTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range []string{"8-g1", "21-g1", "25-zgc", "25-shenandoah"} {
		log := front(t, name, 60_000)
		d := newDecoder(strings.NewReader(log), scan.PieceSize)
		taken := map[*model.Stops]string{}
		for at := 0; at < len(log); at += random.IntN(600) {
			if err := d.Advance(t.Context(), int64(at), false); err != nil {
				t.Fatal(err)
			}
			stops := d.Snapshot().Stops
			taken[stops] = listStops(stops)
		}
		if err := d.Advance(t.Context(), int64(len(log)), true); err != nil {
			t.Fatal(err)
		}
		got, want := listStops(d.Snapshot().Stops), listStops(load(t, log).Stops)
		if got != want || want == "" {
			t.Errorf("%s: %s", name, firstDifference(got, want))
		}
		for stops, want := range taken {
			if got := listStops(stops); got != want {
				t.Fatalf("%s: a snapshot has changed: %s", name, firstDifference(got, want))
			}
		}
	}
}
