package ghc

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/rts"
	"fermata/model"
	"fermata/model/analysis"
)

func wording(f model.Finding) string {
	return strings.Join([]string{f.Headline, f.Detail, f.Culprit, f.Cure()}, " ")
}

// aboutMemory returns the verdicts on collection and memory.
func aboutMemory(t *testing.T, trace *model.Trace, r model.Range) []analysis.Verdict {
	t.Helper()
	verdicts, err := analysis.Verdicts(t.Context(), trace, r, nil)
	check(t, err)
	ids := []string{"gc-overhead", "gc-sync", "gc-imbalance", "explicit-gc", "pinned-memory", "heap-growth", "long-pause"}
	return slices.DeleteFunc(verdicts, func(v analysis.Verdict) bool { return !slices.Contains(ids, v.ID) })
}

func warnings(verdicts []analysis.Verdict) string {
	var ids []string
	for _, verdict := range verdicts {
		if verdict.Severity != model.Info {
			ids = append(ids, verdict.ID)
		}
	}
	return strings.Join(ids, " ")
}

type verdictCase struct {
	log, warnings string
	id            string // of the finding that has the words
	words         []string
}

func (c verdictCase) judge(t *testing.T, trace *model.Trace) {
	t.Helper()
	verdicts := aboutMemory(t, trace, model.Everything())
	equal(t, "warnings", warnings(verdicts), c.warnings)
	if c.id != "" {
		mentions(t, wording(findings(t, trace)[c.id]), c.words...)
	}
	if c.warnings == "" {
		return
	}
	lead := verdicts[0]
	margin := max(trace.Extent().Length()/4, lead.Evidence.Length())
	around := model.Range{From: lead.Evidence.From - margin, To: lead.Evidence.To + margin}
	mentions(t, warnings(aboutMemory(t, trace, around)), lead.ID)
}

func TestVerdictsOnTheKnownFaults(t *testing.T) {
	for _, c := range []verdictCase{
		{"sync-wait", "gc-sync gc-overhead", "gc-sync", []string{"3 times for “db-pool”", "222 ms for “checksum”"}},
		{"sync-wait-parallel", "gc-sync", "gc-sync", []string{"460 ms for “checksum”"}},
		{"pinned", "pinned-memory", "pinned-memory", []string{"of the 227 MiB", "ShortByteString"}},
		{"lazy-leak", "heap-growth", "heap-growth", []string{"119 MiB", "foldl'"}},
		{"lazy-leak-no-samples", "heap-growth", "heap-growth", []string{"more often, with +RTS -i0."}},
		{"pandoc-9.10", "gc-overhead", "heap-growth", []string{"batch job"}},
		{"pandoc-9.10-hT", "gc-overhead", "gc-overhead", []string{"without -h"}},
		{"pandoc-9.10-hi", "gc-overhead", "heap-growth", []string{"not built with -finfo-table-map"}},
		{"pandoc-9.10-server", "gc-overhead", "gc-overhead", []string{"-O32m", "in which it worked", "1.22 MiB alive"}},
		{log: "late-connect"},
		{log: "late-connect-from-start"},
		{log: "hogged-capability"},
	} {
		t.Run(c.log, func(t *testing.T) { c.judge(t, loadFault(t, c.log)) })
	}
}

func TestVerdictsOnMemoryAndTheirTwins(t *testing.T) {
	for _, c := range []verdictCase{
		{"kept-keys", "pinned-memory", "pinned-memory", []string{"ShortByteString"}},
		{log: "kept-buffers"},
		{"leak-then-idle", "heap-growth", "heap-growth", []string{"-hT"}},
		{"growth-lazy-total", "heap-growth", "heap-growth", []string{"“THUNK” holds much"}},
		{"growth-while-forcing", "heap-growth", "heap-growth", []string{"“THUNK” holds much"}},
		{log: "full-cache"},
		{"short-calls", "gc-sync", "gc-sync", []string{"“driver”", "make the call safe"}},
		{log: "naps"},
	} {
		t.Run(c.log, func(t *testing.T) { c.judge(t, load(t, recording(t, c.log))) })
	}
	equal(t, "a job that builds a list", findings(t, load(t, recording(t, "leak")))["heap-growth"].Severity, model.Info)
}

func TestASelectionOfALeakIsNotToldToTuneTheCollector(t *testing.T) {
	for _, name := range []string{"growth-while-forcing", "growth-lazy-total"} {
		trace := load(t, recording(t, name))
		verdicts := aboutMemory(t, trace, model.Range{From: trace.Duration / 10 * 4, To: trace.Duration / 10 * 9})
		equal(t, "warnings in "+name, warnings(verdicts), "heap-growth")
		mentions(t, verdicts[0].Headline, "over the whole run")
	}
}

func TestALongIdleCollectionWarnsOnlyIfWorkWaited(t *testing.T) {
	limits := model.Thresholds{analysis.LongPauseThreshold: 100}
	for name, want := range map[string]string{"long-nap": "info idle-gc", "restless-nap": "warning long-pause"} {
		found, err := analysis.Findings(t.Context(), load(t, recording(t, name)), model.Everything(), limits)
		check(t, err)
		var got []string
		for _, finding := range found {
			got = append(got, string(finding.Severity)+" "+finding.ID)
		}
		equal(t, name, strings.Join(got, ", "), want)
	}
}

func TestPausesTellWhyGHCCollected(t *testing.T) {
	causes := func(trace *model.Trace) (all []string) {
		for i := range trace.Pauses.Len() {
			all = append(all, trace.Pauses.KindAt(i).Cause)
		}
		return all
	}
	equal(t, "naps", strings.Join(slices.Compact(causes(load(t, recording(t, "naps")))), ", "),
		"nursery full, idle, performGC, exit")
	// ghc-events lists two samples of the heap profile in this log.
	equal(t, "censuses", strings.Count(strings.Join(causes(load(t, recording(t, "leak"))), ","), "heap census"), 2)
}

func TestEveryPauseHasItsSyncCopiedAndLive(t *testing.T) {
	trace := load(t, recording(t, "plateau"))
	pauses := table(t, trace, "pauses", model.Everything())
	column := func(title string) (sum, most float64) {
		at := slices.IndexFunc(pauses.Headings, func(heading model.Heading) bool { return heading.Title == title })
		for row := range pauses.Len {
			sum += pauses.Cell(row, at).Number
			most = max(most, pauses.Cell(row, at).Number)
		}
		return sum, most
	}
	printed := string(corpus.Read(t, corpus.Testdata("ghc/plateau.stats")))
	copied, _ := column("Copied")
	equal(t, "copied", copied, numbers(t, printed, "# bytes copied")[0])
	_, live := column("Live")
	equal(t, "live", live, numbers(t, printed, "# bytes maximum residency")[0])
	sync, _ := column("Sync")
	equal(t, "sync", model.Time(sync), trace.Stops.Parts(model.Everything()).Sync)
}

// The cured run was recorded with -A32m, and the forecast is for its own flag.
func TestTheForecastAgreesWithARunThatHadALargerNursery(t *testing.T) {
	finding := findings(t, load(t, recording(t, "churn")))["gc-overhead"]
	var area float64
	_, err := fmt.Sscanf(finding.Flags[0], "-A%fm", &area)
	check(t, err)
	measured := float64(load(t, recording(t, "churn-cured")).Pauses.Len())
	near(t, "collections", float64(finding.Expected.Collections)*area/32, measured, 0.15*measured)
}

func TestOneCapabilityNeverWaitsForAnother(t *testing.T) {
	b := newLog(nil).on(0)
	for at := model.Time(0); at < 100*ms; at += 10 * ms {
		b.run(at, at+5*ms, 1, eventlog.HeapOverflow).add(at+5*ms, eventlog.RequestSeqGC).collect(at+9*ms, at+9*ms+10, 0, 1)
	}
	equal(t, "verdicts", len(aboutMemory(t, load(t, b.bytes()), model.Everything())), 0)
}

func TestMemoryAgreesWithTheSummary(t *testing.T) {
	trace := load(t, recording(t, "plateau"))
	got, want := trace.Memory(model.Everything()), summary(t, trace, model.Everything())
	equal(t, "peak", got.Peak, model.Bytes(*want.MaxHeap))
	equal(t, "live", got.Live, model.Bytes(*want.MaxResidency))
	equal(t, "rate", got.AllocationRate, model.UnitByteRate.Of(allocationRate(t, trace, model.Everything())))
	equal(t, "limit", got.Limit, model.Value{})
}

// contradiction checks advice against what the trace says elsewhere.
func contradiction(t *testing.T, trace *model.Trace, f model.Finding) string {
	t.Helper()
	figures := summary(t, trace, model.Everything())
	parallel := slices.ContainsFunc(figures.Generations, func(g rts.Generation) bool { return g.Parallel > 0 })
	profiled := slices.ContainsFunc(trace.Flags, func(flag string) bool { return strings.HasPrefix(flag, "-h") })
	for _, flag := range f.Flags {
		var area uint64
		_, err := fmt.Sscanf(flag, "-A%dm", &area)
		switch {
		case slices.Contains(trace.Flags, flag):
			return flag + " is on"
		case strings.HasPrefix(flag, "-q") && !parallel:
			return "no collection was parallel"
		case strings.HasPrefix(flag, "-i") && !profiled:
			return "the heap was not profiled"
		case err == nil && area<<20*uint64(*figures.Capabilities) <= *figures.Allocated/uint64(trace.Pauses.Len()):
			return flag + " is no more than is allocated between collections now"
		}
	}
	switch {
	case f.Expected != nil && (f.Expected.Collections > trace.Pauses.Len() || f.Expected.GCShare >= f.Expected.GCShareNow):
		return "the forecast is no better"
	case f.Expected != nil && !strings.Contains(f.Headline+f.Detail, model.UnitShare.Of(f.Expected.GCShareNow).String()):
		return "the forecast starts from a share that the finding does not give"
	case profiled && strings.Contains(f.Detail, "Run with +RTS -l -hT"):
		return "the heap was profiled"
	case f.ID == "gc-sync" && *figures.Capabilities < 2:
		return "there is one capability"
	}
	return ""
}

func TestNoAdviceContradictsItsLog(t *testing.T) {
	judge := func(t *testing.T, name string, trace *model.Trace) {
		for _, verdict := range aboutMemory(t, trace, model.Everything()) {
			if why := contradiction(t, trace, verdict.Finding); why != "" {
				t.Errorf("%s: %s: %s", name, why, wording(verdict.Finding))
			}
		}
	}
	each := func(t *testing.T, folder, suffix string, open func(path, name string) *model.Trace) {
		logs := 0
		check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(path, suffix) {
				logs++
				judge(t, path, open(path, strings.TrimSuffix(entry.Name(), suffix)))
			}
			return err
		}))
		equal(t, "there are logs", logs > 0, true)
	}
	t.Run("testdata", func(t *testing.T) {
		each(t, corpus.Testdata("ghc"), ".eventlog.gz", func(_, name string) *model.Trace { return load(t, recording(t, name)) })
	})
	t.Run("faults", func(t *testing.T) {
		each(t, corpus.Fault(t, "haskell"), ".eventlog.zst", func(_, name string) *model.Trace { return loadFault(t, name) })
	})
	t.Run("corpus", func(t *testing.T) {
		each(t, corpus.Path(t, "eventlog"), ".eventlog", func(path, _ string) *model.Trace { return load(t, corpus.Read(t, path)) })
	})
}
