package ghc

// These are the shapes of input that people have reported against ThreadScope and ghc-events.

import (
	"fmt"
	"slices"
	"testing"

	"fermata/loaders/eventlog"
	"fermata/model"
)

func TestCutInsideAnEvent(t *testing.T) {
	b := newLog(nil).on(0).run(1*ms, 2*ms, 1, eventlog.ThreadYielding)
	end := len(b.data)
	trace := load(t, b.add(3*ms, eventlog.RunThread, 1).bytes()[:end+7])
	equal(t, "events", trace.EventCount, 2)
	equal(t, "notices", len(trace.Notices), 1)
	mentions(t, trace.Notices[0].String(), fmt.Sprintf("byte %d", end), "cut short", "2.000 ms")
}

func TestCollectionEventsInAnyOrder(t *testing.T) {
	ids := []eventlog.ID{eventlog.GCStart, eventlog.GCEnd, eventlog.GCGlobalSync, eventlog.GCStatsGHC}
	for code := range 256 {
		order := []eventlog.ID{ids[code&3], ids[code>>2&3], ids[code>>4&3], ids[code>>6]}
		if len(slices.Compact(slices.Sorted(slices.Values(order)))) < len(ids) {
			continue
		}
		b := newLog(nil).on(1).add(90, eventlog.GCStart).add(2000, eventlog.GCEnd).on(0)
		for _, base := range []model.Time{100, 1000} {
			for i, id := range order {
				if at := base + 10*model.Time(i); id == eventlog.GCStatsGHC {
					b.stats(at, 0, 2)
				} else {
					b.add(at, id)
				}
			}
			b.run(base+50, base+60, 1, eventlog.HeapOverflow)
		}
		trace := load(t, b.bytes())
		equal(t, fmt.Sprint("collections for ", order), trace.Pauses.Len(), 2)
		if start, end := slices.Index(order, eventlog.GCStart), slices.Index(order, eventlog.GCEnd); start == 0 {
			equal(t, fmt.Sprint("length for ", order), trace.Pauses.LengthAt(0), 10*model.Time(end))
		}
	}
}

func TestEventsOfNoCapability(t *testing.T) {
	b := newLog(nil).add(5, eventlog.Startup, uint16(2)).run(10, 20, 1, eventlog.HeapOverflow).
		on(global).collect(30, 40, 1, 1).add(45, eventlog.HeapAllocated, 0, uint64(4096))
	trace := load(t, b.bytes())
	f := summary(t, trace, model.Everything())
	equal(t, "figures", fmt.Sprint(*f.Capabilities, *f.Allocated, *f.Copied, f.Generations[1].Collections), "2 4096 1000 1")
	mentions(t, eventText(t, trace), "10 Global running thread 1")
	dump(t, trace)
}

func TestStopStatuses(t *testing.T) {
	lane := func(overrides map[eventlog.ID]int, field eventlog.StopStatus) string {
		trace := load(t, newLog(overrides).on(0).run(10, 20, 1, field).add(30, eventlog.UserMsg, "end").bytes())
		return laneText(track(t, trace, "cap0").Shape.(model.Band))
	}
	mentions(t, lane(nil, 18), "20-30 thread 1 blocked in throwTo")
	mentions(t, lane(nil, 999), "unknown reason")
	mentions(t, lane(map[eventlog.ID]int{eventlog.HackBugT9003: -1}, 9), "black hole") // GHC 7.8.2
}

func TestTextIsUTF8AndBadBytesDoNotStopTheRead(t *testing.T) {
	trace := load(t, newLog(nil).on(0).add(1, eventlog.UserBinaryMsg, "\x80").add(2, eventlog.UserMarker, "étape 完了 🚀").
		add(3, eventlog.ThreadLabel, 1, "wörker\xff").run(4, 5, 1, eventlog.ThreadFinished).bytes())
	equal(t, "events", fmt.Sprint(trace.EventCount, trace.Notices), "5 []")
	equal(t, "marker", trace.Markers.Name(0), "étape 完了 🚀")
	mentions(t, tableText(table(t, trace, "threads", model.Everything())), "Label=wörker\uFFFD;")
	mentions(t, eventText(t, trace), `1 Cap 0 binary message "\x80"`)
}

func TestBothSizesOfCollectionStatistics(t *testing.T) {
	for size, balance := range map[int]float64{58: 0.7, 50: 1000.0/600 - 1} {
		trace := load(t, newLog(map[eventlog.ID]int{eventlog.GCStatsGHC: size}).on(0).collect(10, 20, 0, 2).bytes())
		near(t, fmt.Sprint("balance at size ", size), *summary(t, trace, model.Everything()).WorkBalance, balance, 1e-9)
	}
}

func TestUndeclaredEventResumesAtTheNextBlock(t *testing.T) {
	b := newLog(nil).on(0).add(10, eventlog.RunThread, 1).add(20, eventlog.UserMsg, "before")
	bad := len(b.data)
	b.add(30, 777).add(40, eventlog.UserMsg, "lost").on(0).run(100, 110, 2, eventlog.ThreadFinished)
	trace := load(t, b.bytes())
	equal(t, "events", trace.EventCount, 4)
	equal(t, "notices", len(trace.Notices), 1)
	mentions(t, trace.Notices[0].String(), fmt.Sprintf("byte %d", bad), "does not declare")
	mentions(t, laneText(track(t, trace, "cap0").Shape.(model.Band)), "10-20 thread 1\n20-100 not recorded\n100-110 thread 2\n")
}
