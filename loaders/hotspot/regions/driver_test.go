package regions_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/jvm"
	"fermata/model"
	"fermata/model/heapmap"
)

func TestTheJavaOnThePath(t *testing.T) {
	if err := exec.CommandContext(t.Context(), "java", "-Xlog:disable", "-version").Run(); err != nil || testing.Short() {
		t.Skip("needs java 11 or later, and some seconds")
	}
	dir := t.TempDir()
	java := exec.CommandContext(t.Context(), "java", "-Xmx96m", "-XX:+UseG1GC",
		"-Xlog:gc*,gc+heap+region=trace,gc+region=trace,gc+liveness=trace:file=gc.log::filesize=0",
		corpus.Testdata("workloads/Leak.java"), "130")
	java.Dir = dir
	if output, err := java.CombinedOutput(); err != nil {
		t.Skipf("needs a JDK that runs a source file: %v: %s", err, output)
	}
	log, err := os.ReadFile(filepath.Join(dir, "gc.log"))
	if err != nil {
		t.Fatal(err)
	}
	checkAgainstTables(t, log)
}

func TestSnapshotsLieAtTheEndsOfTheirPauses(t *testing.T) {
	for _, release := range []string{"8", "11", "25"} {
		trace := load(t, recorded(t, release))
		heap := heapmap.Of(trace)
		if heap.Pauses().Len() != trace.Pauses.Len() {
			t.Fatalf("JDK %s: got %d pairs for %d pauses; want one for each", release, heap.Pauses().Len(), trace.Pauses.Len())
		}
		for i, pair := range heap.Pauses().Between(0, heap.Pauses().Len()) {
			pause, before, after := trace.Pauses.At(i), heap.Time(pair.Before), heap.Time(pair.After)
			const rounding = 2 * model.Millisecond
			if before < pause.From || before > pause.From+rounding || after < pause.To || after > pause.To+rounding ||
				heap.Name(pair.After) != "After "+trace.Pauses.KindAt(i).Name {
				t.Fatalf("JDK %s: the pause %v has %s from %d to %d; want its own pair, named after it",
					release, pause, heap.Name(pair.After), before, after)
			}
		}
	}
}

// TestLiveBytesAddUpToTheJVMsSummary loads liveness alone, so that each table is a snapshot.
func TestLiveBytesAddUpToTheJVMsSummary(t *testing.T) {
	summary := regexp.MustCompile(`(?s)PHASE Post-Marking.*?SUMMARY[^\n]* (?:next-)?live: ([\d.]+) MB`)
	for _, release := range []string{"8", "11", "17", "21", "25"} {
		log := regexp.MustCompile(` G1HR [^\n]*`).ReplaceAll(recorded(t, release), nil)
		// JDK 8 prints a second table in the same pause, which has to agree with the first.
		heap, marking := heapmap.Of(load(t, without(log, tableMarks))), map[bool]string{true: "Cleanup", false: "Remark"}[release == "8"]
		var got, want []string
		for i := range heap.Len() {
			if heap.Name(i) == "Liveness at "+marking {
				sum := 0.0
				for _, live := range heap.Values(0, streamNamed(heap, "live bytes"), i) {
					sum += float64(max(live, 0))
				}
				got = append(got, strconv.FormatFloat(sum/(1<<20), 'f', 2, 64))
			}
		}
		for _, m := range summary.FindAllSubmatch(log, -1) {
			want = append(want, string(m[1]))
		}
		if len(want) < 5 || !slices.Equal(got, want) {
			t.Errorf("JDK %s: live MB are\n%v, want\n%v", release, got, want)
		}
	}
}

// event prints a line of gc+region=trace about a region of 1 MiB, in a heap that starts at 4 GiB.
func event(ms, id int, action string, region, usedKiB int) string {
	bottom, collection := 1<<32+region<<20, ""
	if id >= 0 {
		collection = fmt.Sprintf("GC(%d) ", id)
	}
	return fmt.Sprintf("[%dms][trace][gc,region] %sG1HR %s [0x%016x, 0x%016x, 0x%016x]\n", ms, collection, action,
		bottom, bottom+usedKiB<<10, bottom+1<<20)
}

func pauseEnd(ms, id int) string {
	return fmt.Sprintf("[%dms][info][gc] GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 3M->2M(5M) 2.000ms\n", ms, id)
}

func smallLog() []byte {
	log := "[1ms][info][gc] Using G1\n"
	for region := range 5 {
		log += event(2, -1, "COMMIT(FREE)", region, 0)
	}
	return []byte(log + event(3, -1, "ALLOC(EDEN)", 4, 0) + event(5, -1, "ALLOC(HUMS)", 1, 1024) + event(5, -1, "ALLOC(HUMC)", 2, 512) +
		event(10, 0, "CSET(EDEN)", 4, 768) + event(11, 0, "ALLOC(OLD)", 0, 0) + event(12, 0, "RETIRE(OLD)", 0, 256) + pauseEnd(12, 0) +
		pauseEnd(22, 1))
}

func dump(heap *heapmap.Map) string {
	var text strings.Builder
	for i := range heap.Len() {
		fmt.Fprintf(&text, "%v %s, run %v:", heap.Time(i), heap.Name(i), heap.LongestFree.At(heap.Time(i)))
		table := heap.TileTable(0, i)
		for row := range min(table.Len, 64) {
			for column := 2; column < len(table.Headings) && table.Cell(row, 2).Text != "free"; column++ {
				fmt.Fprint(&text, " ", table.Cell(row, column))
			}
			text.WriteString(";")
		}
		text.WriteString("\n")
	}
	return text.String()
}

func TestSmallLog(t *testing.T) {
	const want = `2 ms Heap resized, run 5:;;;;;
3 ms Allocation, run 4:;;;; eden 0% outside 0;
5 ms Humongous allocation, run 1:; humongous 100% outside 0; humongous 50.0% outside 0;; eden 0% outside 0;
10 ms Before Young, run 1:; humongous 100% outside 0; humongous 50.0% outside 0;; eden 75.0% in the set 0;
12 ms After Young, run 2: old 25.0% outside 0; humongous 100% outside 1; humongous 50.0% outside 1;;;
20 ms Before Young, run 2: old 25.0% outside 0; humongous 100% outside 1; humongous 50.0% outside 1;;;
22 ms After Young, run 2: old 25.0% outside 1; humongous 100% outside 2; humongous 50.0% outside 2;;;
`
	if got := dump(heapmap.Of(load(t, smallLog()))); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func sameRegions(t *testing.T, what string, got, want *heapmap.Map, skipped int) {
	t.Helper()
	snapshots, wanted := aroundCollections(got), aroundCollections(want)
	if len(snapshots) != skipped+len(wanted) {
		t.Fatalf("%s: %d snapshots around collections, want %d", what, len(snapshots), skipped+len(wanted))
	}
	for i, snapshot := range wanted {
		if !maps.Equal(regionsAt(got, snapshots[skipped+i]), regionsAt(want, snapshot)) {
			t.Fatalf("%s: %s at %v differs", what, want.Name(snapshot), want.Time(snapshot))
		}
	}
}

func TestLogsAsPeopleHaveThem(t *testing.T) {
	for what, log := range map[string][]byte{
		"8": recorded(t, "8"), "11's events": without(recorded(t, "11"), tableMarks), "25's tables": without(recorded(t, "25"), eventMarks),
	} {
		clean := heapmap.Of(load(t, log))
		eachLine := func(change func(line string) string) (changed []byte) {
			for line := range strings.Lines(string(log)) {
				changed = append(changed, change(strings.TrimSuffix(line, "\n"))...)
			}
			return changed
		}
		variants := map[string][]byte{
			"CRLF":     eachLine(func(line string) string { return line + "\r\n" }),
			"prefixed": eachLine(func(line string) string { return "2027-01-02T00:17:38.123456789Z stdout F " + line + "\n" }),
		}
		if what != "8" {
			variants["undecorated"] = eachLine(func(line string) string { return line[strings.Index(line, "] ")+2:] + "\n" })
			variants["doubled"] = eachLine(func(line string) string { return line + "\n" + line + "\n" })
			middle := bytes.Index(log, []byte("GC(60)"))
			variants["overlapping"] = slices.Concat(log[:middle+bytes.Index(log[middle:], []byte("ms\n"))+3],
				log[bytes.LastIndexByte(log[:middle/2], '\n')+1:])
		}
		for name, variant := range variants {
			sameRegions(t, what+", "+name, heapmap.Of(load(t, variant)), clean, 0)
		}
		sameRegions(t, what+", as a second run", heapmap.Of(load(t, slices.Concat(recorded(t, "21"), log))), clean,
			len(aroundCollections(heapmap.Of(load(t, recorded(t, "21"))))))
	}
}

func TestALogThatBeginsMidwayCatchesUp(t *testing.T) {
	for _, log := range [][]byte{recorded(t, "8"), without(recorded(t, "17"), tableMarks, livenessMarks),
		without(recorded(t, "21"), eventMarks)} {
		whole, rest := heapmap.Of(load(t, log)), heapmap.Of(load(t, log[len(log)/3:]))
		if got, want := regionsAt(rest, rest.Len()-1), regionsAt(whole, whole.Len()-1); !maps.Equal(got, want) {
			t.Errorf("it ends with\n%v, want\n%v", got, want)
		}
	}
}

func TestRegionOutputAlone(t *testing.T) {
	log := without(recorded(t, "21"), eventMarks, livenessMarks, []string{"[info"})
	heap, tables := heapmap.Of(load(t, log)), printedTables(log)
	if !jvm.Format().Detect(log) || heap.Len() != len(tables) {
		t.Fatalf("got %d snapshots for %d tables; want one for each, in a log that is detected", heap.Len(), len(tables))
	}
	for i, table := range tables {
		compare(t, "tables alone", heap, i, table)
	}
}

func TestACutLogShowsNoHalfTable(t *testing.T) {
	log := without(recorded(t, "21"), eventMarks, livenessMarks)
	tables := printedTables(log)
	from, to := bytes.Index(log, []byte("GC(0)")), bytes.Index(log, []byte("GC(3)"))
	for cut := from; cut < to; cut += 29 {
		trace, _ := jvm.Format().Bytes(t.Context(), log[:cut])
		for i := range heapmap.Of(trace).Len() {
			compare(t, fmt.Sprint("cut at ", cut), heapmap.Of(trace), i, tables[i])
		}
	}
}

func TestEveryCutAndEveryDivision(t *testing.T) {
	log := smallLog()
	want := dump(heapmap.Of(load(t, log)))
	for cut := range log {
		part, _ := jvm.Format().Bytes(t.Context(), log[:cut])
		dump(heapmap.Of(part))
		decoder := jvm.Format().New(bytes.NewReader(log))
		_ = decoder.Advance(t.Context(), int64(cut), false)
		dump(heapmap.Of(decoder.Snapshot()))
		if err := decoder.Advance(t.Context(), int64(len(log)), true); err != nil || dump(heapmap.Of(decoder.Snapshot())) != want {
			t.Fatalf("divided at %d: %v", cut, err)
		}
	}
}

func TestHintsAndNotices(t *testing.T) {
	hinted := func(trace *model.Trace, flag string) bool {
		return slices.ContainsFunc(trace.Hints, func(h model.Hint) bool {
			return h.Feature == model.HeapMapFeature &&
				strings.Contains(h.Advice, flag)
		})
	}
	plain := load(t, without(recorded(t, "21"), tableMarks, eventMarks, livenessMarks))
	legacy := load(t, without(regexp.MustCompile(` G1HR [^\n]*`).ReplaceAll(recorded(t, "8"), nil), livenessMarks))
	if heapmap.Of(plain) != nil || !hinted(plain, "gc+heap+region=trace") || !hinted(legacy, "+G1PrintHeapRegions") ||
		hinted(load(t, smallLog()), "") {
		t.Errorf("the hints are %v and %v; want each to name its flag, and none for a log with regions",
			plain.Hints, legacy.Hints)
	}
	for _, damage := range []string{"[30ms] G1HR ALLOC(EDEN) [0x00000001002\n", event(30, -1, "ALLOC(EDEN)", 1<<30, 0)} {
		trace := load(t, append(smallLog(), damage...))
		if len(trace.Notices) != 1 || trace.Notices[0].Line != 15 || dump(heapmap.Of(trace)) != dump(heapmap.Of(load(t, smallLog()))) {
			t.Errorf("%q gives the notices %v; want one on line 15, and the same map", damage, trace.Notices)
		}
	}
}

func FuzzRegions(f *testing.F) {
	f.Add(smallLog())
	for _, release := range []string{"8", "17", "25"} {
		log := recorded(f, release)
		for _, mark := range []string{"### PHASE", "POST-COMPACTION", "Heap Regions:"} {
			f.Add(log[bytes.Index(log, []byte(mark))-300:][:2000])
		}
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		trace, _ := jvm.Format().Bytes(t.Context(), log)
		if heap := heapmap.Of(trace); heap.Len() > 0 {
			heap.TileTable(0, heap.Around(heap.Len()-1).After)
			if _, err := heap.TileHistory(t.Context(), 0, 0); err != nil || heap.Stats(model.Everything()) == nil {
				t.Fatal("the map cannot be read", err)
			}
		}
	})
}
