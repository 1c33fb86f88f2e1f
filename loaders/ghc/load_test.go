package ghc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/edit"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
	"fermata/model/sched"
)

// define writes the global events of a process with two capsets, which starts at the given time and wall clock.
func (b *builder) define(at model.Time, capset, pid int, seconds uint64, caps ...uint16) *builder {
	b.on(global).add(at, eventlog.CapsetCreate, capset, uint16(2)).add(at, eventlog.CapsetCreate, capset+1, uint16(3))
	for _, number := range caps {
		b.add(at, eventlog.CapCreate, number).add(at, eventlog.CapsetAssignCap, capset, number).add(at,
			eventlog.CapsetAssignCap, capset+1, number)
	}
	return b.add(at, eventlog.WallClockTime, capset+1, seconds, 0).add(at, eventlog.OSProcessPID, capset, pid).
		add(at, eventlog.RTSIdentifier, capset, "GHC-9.8.1 rts_thr").add(at, eventlog.ProgramArgs, capset,
		"/bin/prog\x00+RTS\x00-A8m\x00-RTS\x00x\x00").
		add(at, eventlog.ProgramEnv, capset, "TOKEN=hunter2\x00").add(at, eventlog.HeapInfoGHC, capset, uint16(2),
		uint64(0), uint64(8<<20), uint64(1<<20), uint64(4096))
}

// smallLog has a little of everything, in a few hundred bytes after the header.
func smallLog() []byte {
	return newLog(nil).on(1).add(1, eventlog.CreateThread, 2).add(2, eventlog.ThreadLabel, 2, "two").run(3, 9, 2, eventlog.BlockedOnMVar).
		collect(40, 50, 1, 2).add(53, eventlog.HeapLive, 0, uint64(99)).add(54, eventlog.HeapSize, 0, uint64(1<<20)).
		add(55, eventlog.SparkCounters, [7]uint64{5, 0, 0, 2, 1, 1, 1}).
		on(0).add(10, eventlog.RunThread, 1).add(11, eventlog.UserMsg, "START 1 a").add(12, eventlog.ThreadWakeup, 2,
		uint16(1)).add(13, eventlog.SparkRun).
		add(14, eventlog.UserMsg, "STOP 1 a").add(15, eventlog.UserMarker, "m").stop(20, 1, eventlog.HeapOverflow).collect(22, 30, 0, 1).
		define(0, 0, 7, 1e9, 0, 1).add(60, eventlog.HeapProfSampleBegin, uint64(0)).add(61,
		eventlog.HeapProfSampleString, uint8(0), uint64(64), "0x10\x00").
		add(62, eventlog.IPE, uint64(16), "t\x001\x00T\x00l\x00M\x00M.hs:1\x00").add(63, eventlog.ProfSampleCostCentre,
		0, uint64(1), uint8(1), 4).bytes()
}

func TestLaneOfACapability(t *testing.T) {
	b := newLog(nil).on(0).add(1, eventlog.ThreadLabel, 1, "first").run(10, 20, 1, eventlog.HeapOverflow).add(22, eventlog.RequestParGC).
		add(25, eventlog.GCStart).add(27, eventlog.GCWork).add(35, eventlog.GCIdle).add(36, eventlog.GCDone).stats(42,
		0, 2).add(40, eventlog.GCEnd).
		add(45, eventlog.ThreadLabel, 1, "second").run(50, 60, 1, eventlog.BlockedOnSTM).add(70, eventlog.UserMsg, "end")
	equal(t, "lane", laneText(track(t, load(t, b.bytes()), "cap0").Shape.(model.Band)), `0-10 
10-20 first
20-22 first heap overflow
22-25 stopping the other capabilities
25-35 GC
35-40 GC
40-50 
50-60 second
60-70 second blocked in STM retry
`)
}

func TestAnyDivisionOfTheInputGivesTheSameTrace(t *testing.T) {
	damaged := slices.Clone(recording(t, "lock"))
	copy(damaged[len(damaged)/3:], bytes.Repeat([]byte{0xEE}, 40))
	for name, data := range map[string][]byte{
		"small": smallLog(), "twice": slices.Concat(smallLog(), smallLog()), "sparks": recording(t, "spark-sizes"),
		"damaged": damaged, "zero tail": append(smallLog()[:len(smallLog())-200], make([]byte, 500)...),
	} {
		want := dump(t, load(t, data))
		for _, stride := range []int{1 + len(data)/5000, 1009} {
			d := newDecoder(bytes.NewReader(data))
			for size := 0; size < len(data); size += stride {
				check(t, d.Advance(t.Context(), int64(size), false))
				if size%101 == 0 {
					d.Snapshot()
				}
			}
			check(t, d.Advance(t.Context(), int64(len(data)), true))
			if dump(t, d.Snapshot()) != want {
				t.Errorf("%s differs when read %d bytes at a time", name, stride)
			}
		}
	}
}

// busyLog has many small blocks, in which threads pass a token round several capabilities.
func busyLog(seed uint64, caps, rounds int) []byte {
	b, random, now := newLog(nil), rand.New(rand.NewPCG(seed, 0)), model.Time(1)
	type job struct {
		from, to model.Time
		thread   int
		collects bool
	}
	pending := make([][]job, caps)
	flush := func(number int) {
		b.on(uint16(number))
		for _, j := range pending[number] {
			if j.collects {
				b.collect(j.from, j.to, uint16(j.thread%2), 1).add(j.to+3, eventlog.HeapSize, 0, uint64(j.from))
			} else {
				b.add(j.from, eventlog.RunThread, j.thread).add(j.from+1, eventlog.ThreadWakeup, j.thread%9+1,
					uint16(0)).stop(j.to, j.thread, eventlog.BlockedOnMVar)
			}
		}
		pending[number] = nil
	}
	for range rounds {
		number, length := random.IntN(caps), model.Time(2+random.IntN(50))
		pending[number] = append(pending[number], job{now, now + length, 1 + random.IntN(9), random.IntN(5) == 0})
		if now += length + 4; number > 0 && random.IntN(20) == 0 {
			flush(number)
		}
	}
	for number := range pending {
		flush(number)
	}
	return b.bytes()
}

func TestPackedLanesGiveTheSameTrace(t *testing.T) {
	for _, name := range []string{"lock", "parallel"} {
		data := recording(t, name)
		d := newDecoder(bytes.NewReader(data))
		d.packFrom = int64(len(data) / 2)
		check(t, d.Advance(t.Context(), d.packFrom, false))
		check(t, d.Advance(t.Context(), int64(len(data)), true))
		packed, plain := d.Snapshot(), load(t, data)
		lane := func(trace *model.Trace) string { return laneText(track(t, trace, "cap0").Shape.(model.Band)) }
		equal(t, "lane", lane(packed), lane(plain))
		equal(t, "trace", dump(t, packed), dump(t, plain))
	}
}

func TestSnapshotsStayAsTheyAreWhileLoadingGoesOn(t *testing.T) {
	data := busyLog(1, 3, 1500)
	d := newDecoder(bytes.NewReader(data))
	var readers sync.WaitGroup
	for size := len(data) / 5; size < len(data); size += len(data) / 5 {
		check(t, d.Advance(t.Context(), int64(size), false))
		trace := d.Snapshot()
		before := dump(t, d.Snapshot())
		readers.Go(func() { equal(t, "unchanged", dump(t, trace) == before, true) })
	}
	check(t, d.Advance(t.Context(), int64(len(data)), true))
	readers.Wait()
	equal(t, "as if read at once", dump(t, d.Snapshot()) == dump(t, load(t, data)), true)
}

func TestCutAtEveryOffset(t *testing.T) {
	data := smallLog()
	_, headerSize, err := eventlog.ParseHeader(data)
	check(t, err)
	var events int64
	for size := range data {
		trace, err := Format().Bytes(t.Context(), data[:size])
		if size < headerSize {
			equal(t, fmt.Sprint("an error at ", size), err != nil, true)
			continue
		}
		check(t, err)
		if dump(t, trace); len(trace.Notices) != 1 || trace.EventCount < events || trace.EventCount > events+1 {
			t.Fatalf("at %d: %d events after %d, with notices %v; want one notice and at most one more event",
				size, trace.EventCount, events, trace.Notices)
		}
		events = trace.EventCount
	}
	equal(t, "events without the end marker", events, load(t, data).EventCount)
}

func TestProcessFactsWithholdTheEnvironment(t *testing.T) {
	trace := load(t, smallLog())
	equal(t, "runtime", fmt.Sprint(trace.Runtime, trace.Flags), "[GHC 9.8.1 2 capabilities] [-A8m]")
	equal(t, "wall clock", trace.Runs[0].Wall.Unix(), 1e9)
	all := dump(t, trace)
	mentions(t, all, "Command=/bin/prog +RTS -A8m -RTS x", "Process ID=7", "Allocation area=8 MiB", "Environment=1 ")
	equal(t, "shows a value", strings.Contains(all, "hunter2"), false)
	equal(t, "finds a value", len(matching(t, trace, "hunter2")), 0)
}

func TestMergedProcessesStayApart(t *testing.T) {
	trace := load(t, newLog(nil).
		on(0).add(20, eventlog.UserMsg, "START job").collect(100, 200, 0, 1).add(210, eventlog.HeapSize, 0,
		uint64(1)).add(300, eventlog.UserMsg, "STOP job").
		on(1).add(60, eventlog.UserMsg, "START job").collect(150, 180, 1, 1).add(190, eventlog.HeapSize, 2,
		uint64(2)).add(400, eventlog.UserMsg, "STOP job").
		define(0, 0, 7, 1000, 0).define(50, 2, 8, 2000, 1).bytes())
	equal(t, "groups", track(t, trace, "cap0").Group+", "+track(t, trace, "heap-2").Group, "prog (pid 7), prog (pid 8)")
	equal(t, "pauses", fmt.Sprint(trace.Pauses.At(0).Range, trace.Pauses.At(1).Range, trace.Pauses.KindAt(1).Full),
		"{100 ns 200 ns} {150 ns 180 ns} true")
	equal(t, "second run", trace.Runs[1], model.Run{Range: model.Range{From: 50, To: 400}, Wall: time.Unix(2000, 0).UTC()})
	equal(t, "second heap", track(t, trace, "heap-2").Shape.(model.Chart).Layers[0].Series.At(250), 2)
	equal(t, "first heap, after its process", fmt.Sprint(track(t, trace, "heap").Shape.(model.Chart).Layers[0].Series.At(350)), "NaN")
	equal(t, "spans", spanText(t, trace), "job 20-300\njob 60-400\n")
}

func TestNewHeaderIsARestartOrAnotherRun(t *testing.T) {
	first := newLog(nil).on(0).add(5, eventlog.ThreadLabel, 1, "early").run(10, 1000, 1, eventlog.ThreadYielding).bytes()
	again := load(t, slices.Concat(first, newLog(nil).on(0).run(5000, 6000, 1, eventlog.ThreadFinished).bytes()))
	equal(t, "restart", fmt.Sprint(len(again.Runs), again.Duration, again.Notices), "1 6 µs []")
	mentions(t, laneText(track(t, again, "cap0").Shape.(model.Band)), "1000-5000 not recorded\n5000-6000 early\n")

	other := load(t, slices.Concat(first, newLog(nil).on(0).run(10, 500, 1, eventlog.ThreadFinished).bytes()))
	equal(t, "two runs", fmt.Sprint(len(other.Runs), other.Duration), "2 1.50 µs")
	mentions(t, laneText(track(t, other, "cap0-run2").Shape.(model.Band)), "1010-1500 thread 1\n")
	equal(t, "threads", table(t, other, "threads", model.Everything()).Len, 2)
	equal(t, "thread of the second run", track(t, other, "threads:#1.2").Title, "thread 1")
}

func TestCapabilitiesAddedAndDisabled(t *testing.T) {
	trace := load(t, recording(t, "resize"))
	f := summary(t, trace, model.Everything())
	equal(t, "capabilities", *f.Capabilities, 3)
	equal(t, "some time disabled", f.Usage.Disabled > 0, true)
	added := track(t, trace, "cap2").Shape.(model.Band)
	equal(t, "unknown before it was added", added.Lane.Extent().From > 2*ms, true)
	mentions(t, laneText(added), "disabled")
}

func TestACutRangeHasTheFiguresOfThatRange(t *testing.T) {
	whole, r := load(t, recording(t, "parallel")), model.Range{From: 20 * ms, To: 40 * ms}
	var data bytes.Buffer
	input := bytes.NewReader(recording(t, "parallel"))
	log, err := ordered.Scan(t.Context(), input, input.Size())
	check(t, err)
	check(t, edit.Cut(t.Context(), &data, log, r, edit.CutOptions{}))
	cut := load(t, data.Bytes())
	equal(t, "start of a lane", track(t, cut, "cap0").Shape.(model.Band).Lane.Extent().From, r.From)
	near(t, "running", summary(t, cut, r).Running.Seconds(), summary(t, whole, r).Running.Seconds(), 1e-6)
	equal(t, "allocated", *summary(t, cut, r).Allocated, *summary(t, whole, r).Allocated)

	data.Reset()
	check(t, whole.Cut(t.Context(), &data, r))
	near(t, "running, counted from zero", summary(t, load(t, data.Bytes()), model.Range{To: r.Length()}).Running.Seconds(),
		summary(t, whole, r).Running.Seconds(), 1e-6)
	equal(t, "allocated, counted from zero", *summary(t, load(t, data.Bytes()), model.Everything()).Allocated,
		*summary(t, whole, r).Allocated)
}

func TestImpossibleTimesAreSkipped(t *testing.T) {
	b := newLog(nil).on(0).add(10, eventlog.RunThread, 1).add(1<<62, eventlog.UserMsg, "x").add(50*model.Hour, eventlog.UserMsg, "y")
	b.last = 0
	trace := load(t, b.stop(20, 1, eventlog.ThreadFinished).bytes())
	equal(t, "trace", fmt.Sprint(trace.EventCount, trace.Duration), "2 20 ns")
	mentions(t, fmt.Sprint(trace.Notices), "2 events with impossible times")
	dump(t, trace)
}

func TestOneLateStampIsDamageAndManyAreABadMarker(t *testing.T) {
	b := newLog(nil).on(0).add(10, eventlog.UserMsg, "").add(model.Minute, eventlog.UserMsg, "").add(30, eventlog.UserMsg, "")
	b.last = 30
	trace := load(t, b.bytes())
	equal(t, "one", fmt.Sprint(trace.EventCount, trace.Duration, len(trace.Notices)), "2 30 ns 1")

	b = newLog(nil).on(0).add(10, eventlog.UserMsg, "").add(model.Minute, eventlog.UserMsg, "").add(2*model.Minute, eventlog.UserMsg, "")
	b.last = 30
	equal(t, "many", load(t, b.bytes()).EventCount, 3)
}

func TestEveryCapabilityThereCanBe(t *testing.T) {
	b := newLog(nil)
	for number := range global {
		b.on(number).run(10, 20+model.Time(number), int(number)+1, eventlog.ThreadFinished)
	}
	trace := load(t, b.bytes())
	equal(t, "capabilities", *summary(t, trace, model.Everything()).Capabilities, 65535)
	equal(t, "threads", table(t, trace, "threads", model.Everything()).Len, 65535)
	equal(t, "findings", len(findings(t, trace)), 0)
}

func TestChangedInputAndCancellationAreErrors(t *testing.T) {
	data := smallLog()
	trace := load(t, data)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := sched.Explain(cancelled, trace.Threads, model.Everything())
	equal(t, "cancelled", errors.Is(err, context.Canceled), true)
	data[bytes.Index(data, []byte("two"))]++
	_, err = sched.Explain(t.Context(), trace.Threads, model.Everything())
	equal(t, "changed", errors.Is(err, model.ErrInputChanged), true)
}

// FuzzEvents puts its input after a sound header, which a fuzzer would otherwise spend its time on.
func FuzzEvents(f *testing.F) {
	header := newLog(nil).data
	f.Add(smallLog()[len(header):])
	f.Add(busyLog(1, 2, 12)[len(header):])
	f.Add(stallLog(2, true)[len(header):])
	f.Add(slices.Concat(smallLog()[len(header):],
		wire("hdrbhetbetb\x00", uint16(2), uint16(3), 0, 0, "ete\x00hetehdredatb", uint16(2), uint64(9), "abc")))
	f.Fuzz(func(t *testing.T, events []byte) {
		if trace, err := Format().Bytes(t.Context(), slices.Concat(header, events)); err == nil {
			dump(t, trace)
			equal(t, "events", len(allEvents(t, trace.Events)), int(trace.EventCount))
		}
	})
}
