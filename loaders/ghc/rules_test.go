package ghc

import (
	"maps"
	"slices"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/eventlog"
	"fermata/model"
	"fermata/model/analysis"
)

func TestPlantedProblemsAreFoundAndTheirCuresAreNot(t *testing.T) {
	for _, c := range []struct {
		id, planted, cured string
		words              []string
	}{
		{"stall", "lock", "lock-cured", []string{"“worker-0”", "for “flusher”", "blocked on an MVar", "span “flush”"}},
		{"stall", "lone-lock", "lock-cured", []string{"“worker-0” waited for “flusher”"}},
		{"stall", "convoy", "sleepers", []string{"waited for “worker-"}},
		{"stall", "polling-lock", "polling-cured", []string{"for “flusher”", "span “flush”"}},
		{"stall", "quick-convoy", "quick-batches", []string{"39 times", "waited for “worker-"}},
		{"sequential", "sequential", "parallel", []string{"span “load”"}},
		{"uneven-capabilities", "uneven", "parallel", []string{"Cap 2"}},
		{"black-hole", "black-hole", "parallel", []string{"“worker-"}},
		{"spark-waste", "tiny-sparks", "coarse-sparks", []string{"phase “search”", "threshold"}},
		{"spark-waste", "fizzle", "coarse-sparks", []string{"phase “sum”"}},
		{"gc-overhead", "churn", "churn-cured", []string{"(-A) of 1 MiB", "Try -A16m"}},
		{"gc-imbalance", "long-list", "long-list-cured", []string{"on 2 threads"}},
		{"explicit-gc", "long-list", "churn", []string{"12 collections", "performGC in thread 5"}},
		{"gc-sync", "spin", "spin-cured", []string{"“worker-0” kept running", "-fno-omit-yields"}},
		{"heap-growth", "leak", "plateau", []string{"“ghc-prim:GHC.Types.:” grew most"}},
	} {
		t.Run(c.planted, func(t *testing.T) {
			trace := load(t, recording(t, c.planted))
			finding, found := findings(t, trace)[c.id]
			if !found {
				t.Fatalf("no %s finding", c.id)
			}
			mentions(t, wording(finding), c.words...)
			track(t, trace, finding.Track)
			equal(t, "has evidence and a cost", finding.Evidence.Length() > 0 && finding.Cost > 0, true)
			if still, found := findings(t, load(t, recording(t, c.cured)))[c.id]; found {
				t.Errorf("%s: %s; want no such finding", c.cured, still.Headline)
			}
		})
	}
}

func TestSleepingProducersAndJoinsAreNoStalls(t *testing.T) {
	for _, name := range []string{"chan-batches", "stm-batches", "joins", "polling-batches"} {
		if finding, found := findings(t, load(t, recording(t, name)))["stall"]; found {
			t.Errorf("%s: %s; want no such finding", name, finding.Headline)
		}
	}
}

// Consumers that share one capability wait long for each other too, which must not hide who feeds them.
func TestConsumersThatTakeTurnsAreStillFed(t *testing.T) {
	b := newLog(nil).on(0).run(0, 1, 1, eventlog.BlockedOnDelay)
	turn := func(from, to model.Time, thread, next int, why eventlog.StopStatus) {
		if b.add(from, eventlog.RunThread, thread); next != 0 {
			b.add(from, eventlog.ThreadWakeup, next, uint16(0))
		}
		b.stop(to, thread, why)
	}
	turn(1, 2, 2, 0, eventlog.BlockedOnMVar)
	turn(2, 3, 3, 0, eventlog.BlockedOnMVar)
	for at := 30 * ms; at < 200*ms; at += 30 * ms {
		turn(at, at+1, 1, 2, eventlog.BlockedOnDelay)
		for i, step := range [][2]model.Time{{0, 1}, {1, 2}, {2, 5}} {
			b.add(at+step[0]*ms+1, eventlog.RunThread, 2+i%2).add(at+step[1]*ms, eventlog.ThreadWakeup, 3-i%2, uint16(0))
			b.stop(at+step[1]*ms, 2+i%2, eventlog.BlockedOnMVar)
		}
		turn(at+5*ms+1, at+6*ms, 3, 0, eventlog.BlockedOnMVar)
	}
	equal(t, "findings", len(findings(t, load(t, b.bytes()))), 0)
}

func TestHealthyProgramsHaveNoFindings(t *testing.T) {
	for _, name := range []string{"chan-pool", "stm-pool", "pipeline", "sleepers", "parallel", "lock-cured",
		"coarse-sparks", "churn-cured"} {
		for _, finding := range findings(t, load(t, recording(t, name))) {
			t.Errorf("%s: %s", name, finding.Headline)
		}
	}
}

// The runtime's own figures, of runs that were recorded with the advice and without it, say that it helps.
func TestAdviceImprovesThePlantedPrograms(t *testing.T) {
	const elapsed, gcElapsed, gcCPU = `Total +time +\S+ +\(#s`, `GC +time +\S+ +\(#s`, "GC +time#s"
	for _, c := range []struct{ planted, cured, figure string }{
		{"lock", "lock-cured", elapsed}, {"tiny-sparks", "coarse-sparks", elapsed}, {"churn", "churn-cured", gcElapsed},
		{"long-list", "long-list-cured", gcCPU},
	} {
		figure := func(name string) float64 {
			return numbers(t, string(corpus.Read(t, corpus.Testdata("ghc/"+name+".stats"))), c.figure)[0]
		}
		if before, after := figure(c.planted), figure(c.cured); after > 0.8*before {
			t.Errorf("%s: %v s before and %v s after; want a fifth less", c.planted, before, after)
		}
	}
}

func TestFindingsOfTheCorpus(t *testing.T) {
	server := findings(t, load(t, fromCorpus(t, "recorded/Server")))
	equal(t, "server", len(server), 3)
	mentions(t, server["stall"].Headline+server["stall"].Detail, "twice", "80.5 ms", "worker-1-é", "worker-8-é",
		"for “janitor <cache&evict>”", "“evict”")
	mentions(t, server["gc-imbalance"].Headline, "33.8%")

	sparks := findings(t, load(t, fromCorpus(t, "recorded/Sparks")))
	equal(t, "sparks", slices.Equal(slices.Sorted(maps.Keys(sparks)), []string{"gc-imbalance", "gc-overhead", "spark-waste"}), true)
	mentions(t, sparks["spark-waste"].Headline, "phase “too fine”")
	equal(t, "evidence", sparks["spark-waste"].Evidence, model.Range{From: 20312358, To: 44339613})
}

func TestSlowSyncWithNothingRunningIsBlamedOnTheMachine(t *testing.T) {
	b := newLog(nil).on(1).run(0, 1, 2, eventlog.ThreadFinished).on(0)
	for at := model.Time(0); at < 100*ms; at += 10 * ms {
		b.run(at, at+5*ms, 1, eventlog.HeapOverflow).add(at+5*ms, eventlog.RequestParGC).collect(at+9*ms, at+9*ms+10, 0, 2)
	}
	finding := findings(t, load(t, b.bytes()))["gc-sync"]
	mentions(t, finding.Headline+finding.Detail, "40 ms", "to get a core", "overloaded")
}

// stallLog has thread 1 wake at 25 ms, sleep for 50 ms out of 100 and then wake the first of some waiters, each of which
// wakes the next. Without work they all go straight back to waiting.
func stallLog(waiters int, work bool) []byte {
	b := newLog(nil).on(0).run(0, 1, 1, eventlog.BlockedOnDelay)
	for i := range waiters {
		b.run(ms, ms, i+2, eventlog.ThreadYielding)
	}
	b.run(24*ms, 25*ms, 1, eventlog.BlockedOnDelay)
	for i := range waiters {
		b.run(25*ms, 25*ms, i+2, eventlog.BlockedOnMVar)
	}
	b.add(75*ms, eventlog.RunThread, 1).add(75*ms, eventlog.ThreadWakeup, 2, uint16(0)).stop(76*ms, 1, eventlog.ThreadYielding)
	for i := range waiters {
		at := 76*ms + model.Time(i)*ms
		if b.add(at, eventlog.RunThread, i+2); work {
			b.add(at, eventlog.ThreadWakeup, (i+1)%waiters+2, uint16(0))
			at += ms
		}
		b.stop(at, i+2, eventlog.BlockedOnMVar)
	}
	return b.run(90*ms, 100*ms, 1, eventlog.ThreadFinished).bytes()
}

func TestStallNeedsWaitersWithWorkAndObeysItsThresholds(t *testing.T) {
	stalls := func(data []byte, r model.Range, limits model.Thresholds) int {
		found, err := analysis.Findings(t.Context(), load(t, data), r, limits)
		check(t, err)
		return len(found)
	}
	all := model.Everything()
	equal(t, "three waiters", stalls(stallLog(3, true), all, nil), 1)
	equal(t, "one waiter", stalls(stallLog(1, true), all, model.Thresholds{"stall_waiters": 3}), 0)
	equal(t, "nothing to do", stalls(stallLog(3, false), all, nil), 0)
	equal(t, "a higher threshold", stalls(stallLog(3, true), all, model.Thresholds{"stall_ms": 60}), 0)
	equal(t, "another range", stalls(stallLog(3, true), model.Range{From: 80 * ms, To: 100 * ms}, nil), 0)
	equal(t, "a range inside it", stalls(stallLog(3, true), model.Range{From: 30 * ms, To: 70 * ms}, nil), 1)
}

func TestALogThatHasLostCapabilitiesSaysSoAndBlamesNoThread(t *testing.T) {
	whole := corpus.Read(t, "../../assets/demos/server.eventlog")
	_, found := findings(t, load(t, whole))["stall"]
	equal(t, "the whole log's stall", found, true)
	trace := load(t, whole[:len(whole)/2])
	mentions(t, trace.Notices[0].Message, "but capability 1's at", "none for at least 2 more")
	_, found = findings(t, trace)["stall"]
	equal(t, "a stall seen from some capabilities", found, false)
}

func TestRunningWithoutCollectingCountsAsWork(t *testing.T) {
	const millisecond, quiet = model.Millisecond, model.Second
	b := newLog(nil).on(0).run(0, quiet, 1, eventlog.HeapOverflow)
	for i := range model.Time(500) {
		at := quiet + 2*millisecond*i
		b.add(at+1, eventlog.RequestSeqGC).collect(at+2, at+millisecond, 0, 1)
		b.run(at+millisecond+10, at+2*millisecond, 1, eventlog.HeapOverflow)
	}
	mentions(t, findings(t, load(t, b.bytes()))["gc-overhead"].Headline, "25.0% of the run")
}
