package ghc

// These are real logs whose right figures are known.

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"fermata/internal/testkit/corpus"
	logs "fermata/internal/testkit/eventlogtest"
	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/edit"
	"fermata/model"
)

func loadFault(t *testing.T, name string) *model.Trace {
	t.Helper()
	unpacker, err := zstd.NewReader(nil)
	check(t, err)
	defer unpacker.Close()
	log, err := unpacker.DecodeAll(corpus.Read(t, corpus.Fault(t, "haskell/"+name+".eventlog.zst")), nil)
	check(t, err)
	return load(t, log)
}

func TestStopsNameTheThreadThatHeldThemUp(t *testing.T) {
	trace := loadFault(t, "sync-wait")
	var long []string
	for i, stop := range trace.Stops.List.In(model.Everything()) {
		if stop.Length() > 50*ms {
			_, last, _ := strings.Cut(describedStop(t, trace, i), "Last to stop=")
			long = append(long, fmt.Sprint(int(stop.Length()/(20*ms))*20, " ", strings.Fields(last)[0]))
		}
	}
	equal(t, "long stops", strings.Join(long, ", "), "80 db-pool, 80 db-pool, 80 db-pool, 220 checksum")

	trace = loadFault(t, "sync-wait-parallel")
	equal(t, "wait", trace.Stops.PartsAt(longestStop(trace)).Sync.String(), "461 ms")
	mentions(t, describedStop(t, trace, longestStop(trace)), "After running=http", "Last to stop=checksum")
}

func TestTheOneThreadOfPandocIsStoppedNotRunnable(t *testing.T) {
	threads := table(t, loadFault(t, "pandoc-9.10"), "threads", model.Everything())
	mentions(t, tableText(threads), "Running=611 ms; Runnable=1.07 ms; Stopped=888 ms")
}

func TestTheFindingGivesTheShareOfTheStops(t *testing.T) {
	trace := loadFault(t, "pinned")
	share := model.Share(trace.Stops.Lost(trace.Extent()), trace.Extent().Length())
	mentions(t, findings(t, trace)["gc-overhead"].Headline, share.String()+" of the run")
	mentions(t, sectionText(summary(t, trace, model.Everything()).Sections()), "GC wait=645 µs\nHeap census=8.20 ms")
}

func TestTheFindingAndTheTableAgreeOnGrowth(t *testing.T) {
	trace := loadFault(t, "pandoc-9.10-hT")
	mentions(t, findings(t, trace)["heap-growth"].Headline, "Set.Internal.Bin” grew most, by 29.7 MiB")
	largest, _, _ := strings.Cut(tableText(table(t, trace, "heap-profile", model.Everything())), "\n")
	mentions(t, largest, "Set.Internal.Bin;", "Growth=29.7 MiB")
}

func allocationRate(t *testing.T, trace *model.Trace, r model.Range) float64 {
	t.Helper()
	f := summary(t, trace, r)
	return float64(*f.Allocated) / f.Allocating.Seconds()
}

func TestALateLogHasTheAllocationRateOfAWholeOne(t *testing.T) {
	for _, name := range []string{"late-connect", "late-connect-from-start"} {
		near(t, name, allocationRate(t, loadFault(t, name), model.Everything())/(1<<20), 443, 5)
	}
}

func TestAForkedChildCountsNothingOfItsParent(t *testing.T) {
	trace := load(t, corpus.Read(t, corpus.Fault(t, "reported/fork-child-duration.eventlog")))
	equal(t, "length", trace.Extent().Length().String(), "60.1 ms")
	equal(t, "allocated", *summary(t, trace, model.Everything()).Allocated, 163396152-66730976)
}

func TestTotalsFromBeforeALateLogAreLeftOut(t *testing.T) {
	b := newLog(nil).on(0)
	for i := range uint64(4) {
		at := model.Second + model.Time(i)*10*ms
		b.run(at, at+8*ms, 1, eventlog.HeapOverflow).add(at+10*ms, eventlog.HeapAllocated, 0, 9000+80*i)
		b.collect(at+8*ms, at+10*ms, 0, 1).add(at+10*ms, eventlog.SparkCounters, 500+7*i, [6]uint64{})
	}
	copy(b.data[b.block+2:], wire(model.Second)) // when the buffer was opened
	whole := b.bytes()
	afterFirst := model.Range{From: model.Second + 15*ms, To: model.Forever}
	beforeFirst := model.Range{From: model.Second + ms, To: model.Forever}
	var fromZero bytes.Buffer
	check(t, edit.Cut(t.Context(), &fromZero, logs.Index(t, whole), beforeFirst, edit.CutOptions{FromZero: true}))
	for name, trace := range map[string]*model.Trace{
		"late": load(t, whole), "cut": loadCut(t, whole, afterFirst), "cut from zero": load(t, fromZero.Bytes()),
	} {
		f := summary(t, trace, model.Everything())
		equal(t, name, fmt.Sprint(*f.Allocated, f.Sparks.Created), "240 21")
	}
	trace := load(t, whole)
	aroundOneReport := model.Range{From: model.Second + 29*ms, To: model.Second + 31*ms}
	near(t, "rate", allocationRate(t, trace, model.Everything()), 10000, 1)
	near(t, "rate in a short range", allocationRate(t, trace, aroundOneReport), 10000, 1)
	series := track(t, trace, "allocation").Shape.(model.Chart).Layers[0].Series
	near(t, "highest rate drawn", series.Extremes(0, series.Len()-1).Max, 8000, 1)
}
