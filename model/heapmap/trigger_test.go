package heapmap

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"fermata/model"
)

const ms = model.Millisecond

func parsed(t *testing.T, text string) Trigger {
	t.Helper()
	trigger, err := ParseTrigger(text)
	if err != nil {
		t.Fatal(err)
	}
	return trigger
}

// changingHeap has a snapshot each millisecond. It also returns them as text, with a letter for each tile's kind.
func changingHeap() (*model.Trace, []string) {
	const tiles, letters = 60, "fyo"
	classes := []TileClass{{Name: "free", Free: true}, {Name: "young"}, {Name: "old"}}
	var builder Builder
	space := builder.AddSpace(&Space{Tiles: tiles, Streams: []Stream{{Classes: classes}}})
	random := rand.New(rand.NewPCG(5, 1))
	now := []byte(strings.Repeat(" ", tiles))
	var snapshots []string
	for i := range 600 {
		kind, first := random.IntN(len(letters)), random.IntN(tiles)
		for tile := first; tile < min(first+random.IntN(20)+1, tiles); tile++ {
			space.Set(KindStream, tile, int32(kind))
			now[tile] = letters[kind]
		}
		name := "After Young"
		if i == 200 {
			name = "After Full"
		}
		builder.Commit(model.Time(i)*ms, name)
		snapshots = append(snapshots, string(now))
	}
	pauses := []model.Interval{{Range: model.Range{From: 10 * ms, To: 20 * ms}}, {Range: model.Range{From: 100 * ms, To: 200 * ms}}}
	return &model.Trace{HeapMap: builder.Snapshot(), Pauses: model.NewIntervals([]model.Kind{{}}, pauses)}, snapshots
}

func TestTriggersMatchPlainScans(t *testing.T) {
	trace, snapshots := changingHeap()
	for text, holds := range map[string]func(string) bool{
		"free < 10":  func(s string) bool { return strings.Count(s, "f") < 10 },
		"Old>=40":    func(s string) bool { return strings.Count(s, "o") >= 40 },
		"old > 50 %": func(s string) bool { return 2*strings.Count(s, "o") > len(s)-strings.Count(s, " ") },
		"run == 7":   func(s string) bool { return strings.Contains(s, "fffffff") && !strings.Contains(s, "ffffffff") },
	} {
		var got, want []model.Time
		for i, snapshot := range snapshots {
			if holds(snapshot) {
				want = append(want, model.Time(i)*ms)
			}
		}
		trigger := parsed(t, text)
		at, found, err := trigger.Next(t.Context(), trace, -1)
		for found {
			got = append(got, at)
			at, found, err = trigger.Next(t.Context(), trace, at)
		}
		if err != nil || len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestTriggersOnPausesAndEvents(t *testing.T) {
	trace, _ := changingHeap()
	for text, want := range map[string]model.Time{"pause > 50 ms": 100 * ms, "pause<=10ms": 10 * ms, "event = full": 200 * ms} {
		got, found, err := parsed(t, text).Next(t.Context(), trace, 0)
		if got != want || !found || err != nil {
			t.Errorf("%s: got %v, %v, %v; want %v", text, got, found, err, want)
		}
	}
	for _, text := range []string{"", "free", "< 3", "free <", "free <> 3", "free < many", "free < NaN", "pause > 50", "event > x"} {
		if got, err := ParseTrigger(text); err == nil {
			t.Errorf("%q: got %v, want an error", text, got)
		}
	}
	_, _, err := parsed(t, "eden > 1").Next(t.Context(), trace, 0)
	if want := "young, old"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("an unknown kind: got %v, want an error that lists %s", err, want)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err = parsed(t, "old > 500").Next(cancelled, trace, 0)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search: got %v, want %v", err, context.Canceled)
	}
}
