package ghc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/rts"
	"fermata/model"
)

// numbers returns the groups of the first match of a pattern in the output of +RTS -s.
func numbers(t *testing.T, stats, pattern string) (found []float64) {
	t.Helper()
	match := regexp.MustCompile(strings.ReplaceAll(pattern, "#", `\s*([\d,.]+)`)).FindStringSubmatch(stats)
	if match == nil {
		t.Fatalf("no %q in:\n%s", pattern, stats)
	}
	for _, digits := range match[1:] {
		n, err := strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64)
		check(t, err)
		found = append(found, n)
	}
	return found
}

func near(t *testing.T, what string, got, want, slack float64) {
	t.Helper()
	if math.Abs(got-want) > slack {
		t.Errorf("%s: got %v, want %v ± %v", what, got, want, slack)
	}
}

func equalsRuntime(t *testing.T, trace *model.Trace, stats string) {
	t.Helper()
	f := summary(t, trace, model.Everything())
	equal(t, "notices", len(trace.Notices), 0)
	equal(t, "allocated", float64(*f.Allocated), numbers(t, stats, "# bytes allocated")[0])
	equal(t, "copied", float64(*f.Copied), numbers(t, stats, "# bytes copied")[0])
	equal(t, "slop", float64(*f.MaxSlop), numbers(t, stats, "# bytes maximum slop")[0])
	equal(t, "residency", fmt.Sprint([]float64{float64(*f.MaxResidency), float64(f.ResidencySamples)}),
		fmt.Sprint(numbers(t, stats, `# bytes maximum residency \(# sample`)))
	equal(t, "generations", len(f.Generations), 2)
	for number, g := range f.Generations {
		want := numbers(t, stats, fmt.Sprintf("Gen +%d # colls,# par#s#s#s#s", number))
		equal(t, "collections", fmt.Sprint(g.Collections, g.Parallel), fmt.Sprint(want[0], want[1]))
		if !strings.Contains(stats, "'-h") { // the runtime leaves the time of a census out
			near(t, "elapsed", g.Total.Seconds(), want[3], 0.00051)
			near(t, "longest", g.Max.Seconds(), want[5], 0.000051)
		}
	}
	if strings.Contains(stats, "work balance") {
		near(t, "balance", 100**f.WorkBalance, numbers(t, stats, "balance:#%")[0], 0.0051)
	} else if f.WorkBalance != nil {
		t.Errorf("a work balance of %v without parallel collections", *f.WorkBalance)
	}
	s := f.Sparks
	equal(t, "sparks", fmt.Sprint([]float64{float64(s.Total()), float64(s.Converted), float64(s.Overflowed),
		float64(s.Dud), float64(s.Collected), float64(s.Fizzled)}),
		fmt.Sprint(numbers(t, stats, `SPARKS:# \(# converted,# overflowed,# dud,# GC'd,# fizzled`)))
	equal(t, "pauses", trace.Pauses.Len(), f.Generations[0].Collections+f.Generations[1].Collections)
}

func TestSlopBelowZeroCountsAsNone(t *testing.T) {
	below := uint64(1<<64 - 179456)
	b := newLog(nil).on(0).add(10, eventlog.GCStatsGHC, 0, uint16(1), uint64(1000), below, below, 1, uint64(0), uint64(0), uint64(0))
	equal(t, "slop", *summary(t, load(t, b.bytes()), model.Everything()).MaxSlop, 0)
}

func TestUnrecordedCollectionsAreNotZeroPauses(t *testing.T) {
	b := newLog(nil).on(0).run(10, 20, 1, eventlog.ThreadFinished)
	unasked := load(t, b.bytes())
	equal(t, "pauses", unasked.Pauses, nil)
	equal(t, "idle time", summary(t, unasked, model.Everything()).Idle, nil)
	asked := load(t, b.on(global).add(1, eventlog.HeapInfoGHC, 0, uint16(2), [4]uint64{}).bytes())
	equal(t, "an empty list", asked.Pauses != nil && asked.Pauses.Len() == 0, true)
}

func TestFiguresEqualTheRuntimesOwn(t *testing.T) {
	paths, err := filepath.Glob(corpus.Testdata("ghc/*.stats"))
	check(t, err)
	if len(paths) < 20 {
		t.Fatalf("only %d recordings; want at least 20", len(paths))
	}
	for _, path := range paths {
		if name := strings.TrimSuffix(filepath.Base(path), ".stats"); name != "nonmoving" {
			t.Run(name, func(t *testing.T) { equalsRuntime(t, load(t, recording(t, name)), string(corpus.Read(t, path))) })
		}
	}
	for _, name := range []string{"Server", "Sparks"} {
		t.Run(name, func(t *testing.T) {
			trace := load(t, fromCorpus(t, "recorded/"+name))
			equalsRuntime(t, trace, string(corpus.Read(t, corpus.Path(t, "eventlog/recorded/"+name+".stats"))))
			equal(t, "tasks", *summary(t, trace, model.Everything()).Tasks, 10)
		})
	}
}

func TestNeighbouringRangesAddUp(t *testing.T) {
	trace := load(t, recording(t, "tiny-sparks"))
	sums := func(f *rts.RuntimeStats) [6]uint64 {
		return [...]uint64{*f.Allocated, *f.Copied, f.Sparks.Total(), uint64(f.Generations[0].Collections),
			uint64(*f.Running), uint64(*f.Idle)}
	}
	whole, random := sums(summary(t, trace, model.Everything())), rand.New(rand.NewPCG(1, 2))
	for range 50 {
		cut := model.Time(random.Int64N(int64(trace.Duration)))
		got := sums(summary(t, trace, model.Range{To: cut}))
		for i, n := range sums(summary(t, trace, model.Range{From: cut, To: model.Forever})) {
			got[i] += n
		}
		equal(t, "the two sides of "+cut.String(), got, whole)
	}
}

func TestWhatIsNotRecordedIsLeftOut(t *testing.T) {
	text, err := json.Marshal(summary(t, load(t, newLog(nil).on(0).add(5, eventlog.UserMarker, "m").bytes()), model.Everything()))
	check(t, err)
	equal(t, "figures", string(text), `{"capabilities":1}`)
}

func TestCorpusLoadsEveryEventOfItsReference(t *testing.T) {
	paths, err := filepath.Glob(corpus.Path(t, "eventlog/*/*.eventlog"))
	check(t, err)
	stamped := regexp.MustCompile(`(?m)^\d+: `)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			trace := load(t, corpus.Read(t, path))
			dump(t, trace)
			damaged := strings.Contains(path, "testlog-part") || strings.Contains(path, "killed")
			equal(t, "has notices", len(trace.Notices) > 0, damaged)
			if references, _ := filepath.Glob(path + ".reference"); references != nil {
				_, lines, _ := bytes.Cut(corpus.Read(t, references[0]), []byte("\nEvents:\n"))
				equal(t, "events", int(trace.EventCount), len(stamped.FindAll(lines, -1))-bytes.Count(lines, []byte(": event block: ")))
				if collections := bytes.Count(lines, []byte(": GC stats for heap")); collections > 0 {
					equal(t, "pauses", trace.Pauses.Len(), collections)
				}
			}
		})
	}
}

func TestOldAndForeignLogsHaveLanesAndPauses(t *testing.T) {
	old := load(t, fromCorpus(t, "ghc-events/testlog"))
	equal(t, "collections, one for each request", old.Pauses.Len(), 11)
	equal(t, "capabilities", *summary(t, old, model.Everything()).Capabilities, 4)

	eden := load(t, fromCorpus(t, "ghc-events/parallelTest"))
	mentions(t, laneText(track(t, eden, "cap0").Shape.(model.Band)), "thread 1\n", "receiving\n", "GC\n")
	mentions(t, strings.Join(eden.Events.Types, " "), "SEND_MESSAGE", "CREATE_MACHINE")

	mercury := load(t, newLog(map[eventlog.ID]int{eventlog.GCStatsGHC: -1}).on(0).add(10, eventlog.RunThread, 1).
		add(15, eventlog.MerCreateSpark, uint64(7), 1).stop(20, 1, eventlog.ThreadYielding).add(30,
		eventlog.GCStart).add(50, eventlog.GCEnd).bytes())
	equal(t, "pause", mercury.Pauses.At(0).Range, model.Range{From: 30, To: 50})
	marks, _ := track(t, mercury, "cap0").Shape.(model.Band).Instants(model.Everything())
	equal(t, "instant", fmt.Sprint(len(marks), marks[0].Name), "1Mercury")
}
