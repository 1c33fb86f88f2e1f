package ordered_test

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	logs "fermata/internal/testkit/eventlogtest"
	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

func TestWalkEqualsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for name, advance := range map[string]func(clock uint64) uint64{
		"in order":    func(clock uint64) uint64 { return clock + random.Uint64N(900) },
		"coarse":      func(clock uint64) uint64 { return clock + random.Uint64N(5000)/4999 },
		"stopped":     func(clock uint64) uint64 { return clock },
		"back-dated":  func(clock uint64) uint64 { return clock + random.Uint64N(900) - 300 },
		"random":      func(uint64) uint64 { return random.Uint64() },
		"at the ends": func(uint64) uint64 { return []uint64{0, math.MaxUint64}[random.IntN(2)] },
	} {
		t.Run(name, func(t *testing.T) {
			var want []ordered.Item
			var events []eventlog.Event
			clocks, running := [5]uint64{1e6, 1e6, 1e6, 1e6, 1e6}, [5]uint32{}
			for len(events) < 70_000 {
				capability := random.IntN(len(clocks))
				for range 1 << random.IntN(13) {
					clocks[capability] = advance(clocks[capability])
					id, thread := []eventlog.ID{eventlog.RunThread, eventlog.CreateThread}[min(random.IntN(900), 1)], uint32(len(events)+1)
					events = append(events, logs.Event(id, uint16(capability), clocks[capability], uint64(thread)))
					want = append(want, ordered.Item{Event: events[len(events)-1], Named: thread, Running: running[capability]})
					running[capability] = ordered.RunningAfter(running[capability], id, thread)
				}
			}
			slices.SortStableFunc(want, func(a, b ordered.Item) int { return cmp.Compare(a.Time, b.Time) })
			segment := logs.Index(t, logs.Log(t, events...)).Segments[0]
			for _, selection := range []ordered.Selection{
				ordered.Select(ordered.AllTypes().Without(eventlog.BlockMarker)),
				{From: want[20_000].Time, Through: want[50_000].Time, Types: ordered.TypesOf(eventlog.CreateThread)},
			} {
				left := slices.DeleteFunc(slices.Clone(want), func(item ordered.Item) bool {
					return item.Time < selection.From || item.Time > selection.Through || !selection.Types.Has(item.ID)
				})
				err := ordered.Each(t.Context(), segment.Pages(), selection, func(item *ordered.Item) {
					if len(left) == 0 || !logs.Same(item.Event, left[0].Event) || item.Named != left[0].Named ||
						item.Running != left[0].Running {
						t.Fatalf("with %d events to go, got %+v", len(left), *item)
					}
					left = left[1:]
				})
				if err != nil || len(left) > 0 {
					t.Fatalf("%d events were left out: %v", len(left), err)
				}
			}
		})
	}
}

func TestHopelessDisorderIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a large log")
	}
	filler := make([]byte, 16<<10)
	var events []eventlog.Event
	for i := range uint64(3 * ordered.MaxOverlap / len(filler)) {
		events = append(events, eventlog.Event{ID: eventlog.GCEnd, Time: 1e9},
			eventlog.Event{ID: eventlog.UserMsg, Time: i + 1, Payload: filler})
	}
	err := logs.Index(t, logs.Log(t, events...)).Runs[0].Each(t.Context(), ordered.Select(ordered.AllTypes()), func(*ordered.Item) {})
	if err == nil || !strings.Contains(err.Error(), "out of order") {
		t.Errorf("got %v; want \"out of order\"", err)
	}
}

func TestRunsFollowTheClock(t *testing.T) {
	part := func(from, to uint64) []byte {
		return logs.Log(t, logs.Event(eventlog.WallClockTime, eventlog.NoCap, from, 1, 1000, from), logs.Event(eventlog.GCEnd, 0, to))
	}
	log := logs.Index(t, slices.Concat(part(10, 500), part(600, 900), part(20, 300)))
	if len(log.Runs) != 2 || !log.Runs[0].Partial() || log.Runs[1].Partial() || log.Runs[1].Start != 900 {
		t.Fatalf("got %d runs, the last %+v; want a partial run and a whole one from 900",
			len(log.Runs), log.Runs[len(log.Runs)-1])
	}
	if axis := log.Axis(""); axis.Duration != 1200 || axis.Runs[1].Wall.UnixNano() != 1000e9 {
		t.Errorf("the axis is %+v; want a length of 1200, with the second run at 1000 s", axis.Runs)
	}
}

func TestOtherInputIsRefused(t *testing.T) {
	text := []byte("[0.012s][info][gc] Using G1\n")
	if _, err := ordered.Scan(t.Context(), bytes.NewReader(text), int64(len(text))); !errors.Is(err, ordered.ErrNotEventlog) {
		t.Errorf("got %v; want %v", err, ordered.ErrNotEventlog)
	}
}

func TestSearchKeepsEveryPageOfARange(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var pages ordered.Pages
	for i := range uint64(500) {
		earliest := 1000 + 100*i - random.Uint64N(1<<random.IntN(10))
		pages.Append(ordered.Page{Earliest: earliest, Latest: earliest + random.Uint64N(200)})
	}
	for from := uint64(0); from < 52_000; from += 37 {
		through := from + random.Uint64N(300)
		i, j := pages.Search(from, through)
		for at := range pages.Len() {
			if page := pages.At(at); page.Latest >= from && page.Earliest <= through && (at < i || at >= j) {
				t.Fatalf("from %d through %d: got pages %d up to %d, want page %d too", from, through, i, j, at)
			}
		}
		if j-i > 20 {
			t.Fatalf("from %d through %d: got %d pages, want at most 20", from, through, j-i)
		}
	}
}
