package analysis

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"fermata/model"
)

// inside says of each nanosecond before end whether a member holds it.
func inside(list *model.Intervals, end model.Time) []bool {
	held := make([]bool, end)
	for _, member := range list.In(model.Everything()) {
		for t := member.From; t < min(member.To, end); t++ {
			held[t] = true
		}
	}
	return held
}

func plainUtilisation(paused []bool, window model.Range) float64 {
	lost := 0
	for _, is := range paused[window.From:window.To] {
		if is {
			lost++
		}
	}
	return 1 - float64(lost)/float64(window.Length())
}

func TestMMUMatchesEveryWindow(t *testing.T) {
	for seed := range 300 {
		random := rand.New(rand.NewPCG(uint64(seed), 3))
		trace := Enrich(&model.Trace{Duration: 300, Pauses: randomList(random, random.IntN(60), 300, model.Time(1+random.IntN(12)))})
		paused, r := inside(trace.Pauses, 300), span(model.Time(random.IntN(40)), model.Time(250+random.IntN(100)))
		bounds := r.Clip(trace.Extent())
		for _, got := range must(MMU(t.Context(), trace, r, []model.Time{1, 2, 5, 13, 30, 77, 200, 1000})) {
			window, want := min(got.Window, bounds.Length()), 1.0
			for from := bounds.From; from+window <= bounds.To; from++ {
				want = min(want, plainUtilisation(paused, span(from, from+window)))
			}
			if got.Utilisation != want || got.Worst.Clip(bounds).Length() != window || plainUtilisation(paused, got.Worst) != want {
				t.Fatalf("seed %d: got %+v, want %v", seed, got, want)
			}
		}
		series := must(Tracks(t.Context(), trace, "utilisation:25ns"))[0].Shape.(model.Chart).Layers[0].Series
		for from := range model.Time(276) {
			if got, want := series.At(from+12), plainUtilisation(paused, span(from, from+25)); !(math.Abs(got-want) < 1e-9) {
				t.Fatalf("seed %d: the track shows %v from %d, want %v", seed, got, from, want)
			}
		}
	}
}

func TestMMURefusesWhatItCannotKnow(t *testing.T) {
	for want, trace := range map[error]*model.Trace{ErrNoPauses: {Duration: 9},
		ErrUntimed: {Duration: 9, Untimed: true, Pauses: listOf("")}} {
		if _, err := MMU(t.Context(), Enrich(trace), model.Everything(), []model.Time{1}); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	if _, err := MMU(t.Context(), serviceTrace(), model.Everything(), []model.Time{0}); err == nil {
		t.Error("got a utilisation for a window of no length, want an error")
	}
}
