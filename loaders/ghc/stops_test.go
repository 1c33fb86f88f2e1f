package ghc

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	logs "fermata/internal/testkit/eventlogtest"
	"fermata/loaders/eventlog"
	"fermata/model"
	"fermata/model/sched"
)

func stopText(trace *model.Trace) string {
	var text strings.Builder
	for i, stop := range trace.Stops.List.In(model.Everything()) {
		parts := trace.Stops.PartsAt(i)
		fmt.Fprintf(&text, "%d: %d+%d+%d %s; ", stop.From, parts.Sync, parts.GC, parts.Other, trace.Stops.List.KindAt(i).Name)
	}
	return strings.TrimSuffix(text.String(), "; ")
}

func describedStop(t *testing.T, trace *model.Trace, i int) string {
	t.Helper()
	sections, err := trace.DescribeStop(t.Context(), trace.Stops.List.At(i))
	check(t, err)
	return sectionText(sections)
}

func longestStop(trace *model.Trace) int { return trace.Stops.List.Longest(0, trace.Stops.Len()) }

func TestWhereAStopBeginsAndEnds(t *testing.T) {
	const full, done, request = eventlog.HeapOverflow, eventlog.ThreadFinished, eventlog.RequestSeqGC
	asking := func() *builder { return newLog(nil).on(0).run(0, 10, 1, full).add(12, request) }
	for _, c := range []struct {
		name string
		log  *builder
		want string
	}{
		{"the leader goes on", asking().collect(20, 30, 0, 1).run(35, 40, 1, done), "12: 8+10+5 Gen 0"},
		{
			"another capability goes on first",
			asking().collect(20, 30, 0, 1).run(90, 95, 1, done).
				on(1).add(29, eventlog.HeapAllocated, 0, uint64(1)).run(34, 40, 2, done),
			"12: 8+10+4 Gen 0",
		},
		{"no threads", newLog(nil).on(0).run(0, 10, 1, full).collect(20, 30, 0, 1).run(35, 40, 1, done), "20: 0+10+5 Gen 0"},
		{"asked twice", asking().add(15, request).collect(20, 30, 0, 1).run(35, 40, 1, done), "12: 8+10+5 Gen 0"},
		{
			"asked in vain",
			asking().run(14, 16, 1, full).add(18, request).collect(20, 30, 0, 1).run(35, 40, 1, done),
			"18: 2+10+5 Gen 0",
		},
		{
			"idle afterwards",
			newLog(nil).on(0).run(0, 10, 1, eventlog.BlockedOnMVar).add(12, request).collect(20, 30, 1, 1).run(900, 910, 1, done),
			"12: 8+10+0 Gen 1",
		},
		{
			"two collections with no run between",
			asking().collect(20, 30, 0, 1).add(34, request).collect(36, 60, 1, 1).run(65, 70, 1, done),
			"12: 10+34+9 Gen 1",
		},
		{"the log ends", asking().collect(20, 30, 0, 1).add(900, eventlog.UserMsg, "end"), "12: 8+10+0 Gen 0"},
		{
			"a non-moving synchronisation",
			newLog(nil).on(0).run(0, 50, 1, eventlog.ThreadYielding).run(70, 80, 1, done).collect(90, 95, 1, 1).
				on(global).add(40, eventlog.ConcSyncBegin).add(65, eventlog.ConcSyncEnd),
			"40: 10+0+15 Post-mark synchronisation; 90: 0+5+0 Gen 1",
		},
		{
			"a synchronisation that lets a collection go first",
			asking().collect(20, 30, 0, 1).run(55, 60, 1, done).
				on(global).add(25, eventlog.ConcSyncBegin).add(50, eventlog.ConcSyncEnd),
			"12: 8+10+25 Gen 0",
		},
	} {
		equal(t, c.name, stopText(load(t, c.log.bytes())), c.want)
	}
}

func TestStopsOfProcessesThatOverlapCountOnce(t *testing.T) {
	b := newLog(nil).on(0).add(10, eventlog.RequestSeqGC).collect(20, 30, 0, 1)
	b.on(1).add(22, eventlog.RequestSeqGC).collect(35, 60, 1, 1)
	b.define(0, 0, 7, 1e9, 0).define(0, 2, 8, 1e9, 1)
	equal(t, "stops", stopText(load(t, b.bytes())), "10: 15+35+0 Gen 1")
}

func TestACapabilityThatIsLateByItself(t *testing.T) {
	b := newLog(nil).on(0).run(0, 10, 1, eventlog.HeapOverflow).add(12, eventlog.RequestParGC).collect(100, 110, 0, 3)
	b.on(1).run(0, 14, 2, eventlog.ThreadYielding).add(15, eventlog.GCStart).add(112, eventlog.GCEnd)
	b.on(2).add(98, eventlog.GCStart).add(112, eventlog.GCEnd)
	mentions(t, describedStop(t, load(t, b.bytes()), 0),
		"Asked for by=Cap 0\nAfter running=thread 1\nLast to stop=Cap 2\n", "no thread was running")
}

func TestEachPauseLiesInsideAStop(t *testing.T) {
	logs.EachInCorpus(t, func(t *testing.T, _ string, log []byte) {
		trace := load(t, log)
		if trace.Pauses == nil || len(trace.Runs) > 1 {
			return
		}
		for _, pause := range trace.Pauses.In(model.Everything()) {
			equal(t, fmt.Sprint("stopped in ", pause.Range), trace.Stops.Lost(pause.Range), pause.Length())
		}
		equal(t, "GC", trace.Stops.Parts(model.Everything()).GC, trace.Pauses.Sum(0, trace.Pauses.Len()))
	})
}

func TestTheLongestStopIsTheFreezeThatTheProgramMeasured(t *testing.T) {
	for _, name := range []string{"freeze-call", "freeze-loop"} {
		trace := load(t, recording(t, name))
		measured, err := strconv.ParseFloat(regexp.MustCompile(`freeze (\d+)`).FindStringSubmatch(eventText(t, trace))[1], 64)
		check(t, err)
		near(t, name, float64(trace.Stops.List.LengthAt(longestStop(trace))), measured, measured/100)
		mentions(t, describedStop(t, trace, longestStop(trace)), "After running=watch", "Last to stop=culprit", "On=Cap 1")
	}
}

func TestAThreadThatWaitsForACollectionIsStopped(t *testing.T) {
	b := newLog(nil).on(0).run(0, 10, 1, eventlog.HeapOverflow).add(12, eventlog.RequestSeqGC).collect(20, 30, 0, 1)
	trace := load(t, b.run(35, 40, 2, eventlog.ThreadFinished).run(40, 50, 1, eventlog.ThreadFinished).bytes())
	equal(t, "lane", laneText(track(t, trace, "threads:#1").Shape.(model.Band)),
		"0-10 running\n10-12 runnable\n12-35 stopped for GC\n35-40 runnable\n40-50 running\n")
	mentions(t, tableText(table(t, trace, "threads", model.Everything())), "Runnable=7 ns; Stopped=23 ns")
	sections, err := sched.Explain(t.Context(), trace.Threads, model.Range{From: 11, To: 34})
	check(t, err)
	mentions(t, sectionText(sections), "Stopped for GC=1")
}

func TestAHeapCensusIsNotGCWait(t *testing.T) {
	b := newLog(nil).on(0).add(10, eventlog.RequestParGC).add(12, eventlog.GCStart).add(13, eventlog.GCWork)
	b.add(20, eventlog.GCDone).stats(61, 1, 2).add(60, eventlog.GCEnd)
	b.on(1).add(11, eventlog.GCStart).add(14, eventlog.GCWork).add(18, eventlog.GCDone).add(62, eventlog.GCEnd)
	trace := load(t, b.on(global).add(55, eventlog.HeapProfSampleBegin, uint64(0)).bytes())
	mentions(t, laneText(track(t, trace, "cap0").Shape.(model.Band)), "12-20 GC\n20-60 heap census\n")
	mentions(t, laneText(track(t, trace, "cap1").Shape.(model.Band)), "18-20 GC wait\n20-60 heap census\n60-62 GC wait\n")
}
