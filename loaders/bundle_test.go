package loaders

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"fermata/internal/testkit/corpus"
	"fermata/model"
)

// outline gives the name, pauses and runs of traces, and marks those that are not complete.
func outline(traces ...*model.Trace) string {
	var outlines []string
	for _, trace := range traces {
		text := fmt.Sprintf("%s %d/%d", trace.Name, trace.Pauses.Len(), len(trace.Runs))
		if len(model.Losses(trace.Notices)) > 0 {
			text += " partial"
		}
		outlines = append(outlines, text)
	}
	return strings.Join(outlines, ", ")
}

// datedLog is gcLog of a JVM that was started at a second of the day.
func datedLog(started, first, end int) []byte {
	var log []byte
	for id := first; id < end; id++ {
		date := time.Date(2027, 1, 2, 0, 0, started+id, 500_000_000, time.UTC)
		log = append(log, date.Format("[2006-01-02T15:04:05.000-0700]")...)
		length := fmt.Sprintf(".%03dms", started) // so that no two JVMs are copies
		log = append(log, bytes.Replace(gcLog(id, id+1), []byte(".250ms"), []byte(length), 1)...)
	}
	return log
}

// legacyLog has no header and no GC ids.
func legacyLog(first, end int) []byte {
	var log []byte
	for second := first; second < end; second++ {
		log = fmt.Appendf(log, "%d.500: [GC (Allocation Failure)  2048K->512K(9728K), 0.0012000 secs]\n", second)
	}
	return log
}

func noise(size int) []byte {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return data
}

func TestBundlesAreSearchedToAnyDepth(t *testing.T) {
	noLeaks(t)
	files := []file{
		{"a/logs/gc.log", gcLog(20, 30)},
		{"a/logs/gc.log.1.xz", xzOf(gcLog(10, 20))},
		{"a/logs/gc.log.2.zip", zipOf(file{"var/log/gc.log.2", gcLog(0, 10)})},
		{"a/heap.hprof", slices.Concat([]byte("JAVA PROFILE 1.0.2\x00"), gcLog(0, 9))},
		{"a/notes.txt", bytes.Repeat([]byte("nothing\n"), 1<<18)},
		{"b.tar.zst", zstdOf(tarOf(file{"b.zip", zipOf(file{"logs/gc.log.gz", gzipOf(gcLog(0, 7))})}))},
	}
	const want = "gc.log 30/1, gc.log.gz 7/1"
	if got := outline(loadArgs(t, folderOf(t, files...)(""))...); got != want {
		t.Errorf("a folder: got %s, want %s", got, want)
	}
	for name, data := range map[string][]byte{"tar.gz": gzipOf(tarOf(files...)), "zip": zipOf(files...)} {
		if got := outline(loadArgs(t, folderOf(t, file{"bundle", data})("bundle"))...); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
		piped := must(loadSource(t, Source{Name: "-", Address: Stdin}, bytes.NewReader(data)))
		if got := outline(piped.WithOthers()...); strings.ReplaceAll(got, " in -", "") != want {
			t.Errorf("%s in a pipe: got %s, want %s", name, got, want)
		}
	}
}

func TestEachServiceIsATrace(t *testing.T) {
	for name, test := range map[string]struct {
		files []file
		want  string
	}{
		"other names": {
			[]file{{"api.log", datedLog(0, 0, 5)}, {"worker.log", datedLog(100, 0, 6)}},
			"api.log 5/1, worker.log 6/1",
		},
		"other folders": {
			[]file{{"a/logs/gc.log", gcLog(0, 5)}, {"b/logs/gc.log", gcLog(0, 6)}},
			"a/logs/gc.log 5/1, b/logs/gc.log 6/1",
		},
		"pids at once": {
			[]file{{"gc-101.log", datedLog(0, 0, 5)}, {"gc-102.log", datedLog(2, 0, 6)}},
			"gc-101.log 5/1, gc-102.log 6/1",
		},
		"one stem at once": {
			[]file{{"gc.log.101", datedLog(0, 0, 5)}, {"gc.log.102", datedLog(2, 0, 6)}},
			"gc.log.101 5/1, gc.log.102 6/1",
		},
		"replicas without dates": {
			[]file{{"api-1.log", gcLog(0, 5)}, {"api-2.log", gcLog(0, 6)}},
			"api-1.log 5/1, api-2.log 6/1",
		},
		"restarts by pid": {
			[]file{{"gc-pid7.log", datedLog(100, 0, 5)}, {"gc-pid4312.log", datedLog(0, 0, 6)}},
			"gc-*.log 11/2",
		},
		"restarts by date": {
			[]file{
				{"gc-2027-01-02_00-00-00.log.0", datedLog(0, 0, 5)}, {"gc-2027-01-02_00-00-00.log", datedLog(0, 5, 9)},
				{"gc-2027-01-02_00-01-40.log", datedLog(100, 0, 6)},
			},
			"gc-*.log 15/2",
		},
		"restarts in one set": {
			[]file{{"gc.log.0", datedLog(0, 0, 5)}, {"gc.log", datedLog(100, 0, 6)}},
			"gc.log 11/2",
		},
		"copies that overlap": {
			[]file{{"gc.log.1", datedLog(0, 0, 8)}, {"gc.log", datedLog(0, 4, 12)}},
			"gc.log 12/1",
		},
		"parts under any names": {[]file{{"xaa", gcLog(0, 5)}, {"xab", gcLog(5, 9)}}, "xaa 9/1"},
		"old parts in a folder": {
			[]file{{"gc.log", datedLog(0, 5, 9)}, {"old/gc.log.1.gz", gzipOf(datedLog(0, 0, 5))}},
			"gc.log 9/1",
		},
	} {
		if got := outline(loadArgs(t, folderOf(t, test.files...)(""))...); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestLogsWithoutDatesGoByTheTimesOfTheirFiles(t *testing.T) {
	other := bytes.ReplaceAll(gcLog(0, 60), []byte(".250ms"), []byte(".125ms"))
	in := folderOf(t, file{"gc-4311.log", gcLog(0, 50)}, file{"gc-4312.log", other})
	for apart, want := range map[time.Duration]string{
		5 * time.Second: "gc-4311.log 50/1, gc-4312.log 60/1",
		time.Hour:       "gc-*.log 110/2",
		0:               "gc-*.log 110/2",
	} {
		now := time.Now()
		check(t, os.Chtimes(in("gc-4311.log"), now, now.Add(-apart)))
		check(t, os.Chtimes(in("gc-4312.log"), now, now))
		if got := outline(loadArgs(t, in(""))...); got != want {
			t.Errorf("written %s apart: got %s, want %s", apart, got, want)
		}
	}
}

func TestTwoRecordedServices(t *testing.T) {
	const want = "api-gc.log 145/1 partial, worker-gc.log 140/1 partial" // rotation has taken their starts
	if got := outline(loadArgs(t, corpus.Fault(t, "sources/two-services"))...); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAPartNeverPassesForTheWhole(t *testing.T) {
	live, whole := file{"gc.log", gcLog(10, 20)}, file{"gc.log", gcLog(0, 10)}
	bundle := tarOf(whole, file{"z.log", gcLog(0, 3)})
	deep := gcLog(0, 1)
	for range maxLayers + 1 {
		deep = tarOf(file{"inner", deep})
	}
	for name, test := range map[string]struct {
		files     []file
		arg, want string // an empty want is a complete trace
	}{
		"the last part":        {[]file{live, {"gc.log.0", gcLog(0, 10)}}, "gc.log", "not read: gc.log.0"},
		"the first part":       {[]file{live, {"gc.log.0", gcLog(0, 10)}}, "gc.log.0", "not read: gc.log"},
		"a run beside another": {[]file{whole, {"gc.log.0", gcLog(0, 7)}}, "gc.log", ""},
		"no start":             {[]file{live}, "", "begins at GC(10)"},
		"no middle":            {[]file{{"gc.log.0", gcLog(0, 9)}, {"gc.log.2", gcLog(11, 20)}}, "", "part is missing"},
		"no legacy middle":     {[]file{{"gc.log.0", legacyLog(0, 8)}, {"gc.log.2", legacyLog(11, 20)}}, "", "part is missing"},
		"legacy parts":         {[]file{{"gc.log.0", legacyLog(0, 8)}, {"gc.log.1", legacyLog(11, 20)}}, "", ""},
		"a late collection":    {[]file{{"gc.log", legacyLog(5000, 5009)}}, "", ""},
		"unknown compression":  {[]file{whole, {"gc.log.1.lz4", noise(999)}}, "", "gc.log.1.lz4 could not be read"},
		"an unknown suffix":    {[]file{whole, {"gc.log.1.packed", noise(999)}}, "", "gc.log.1.packed could not be read"},
		"an unknown archive":   {[]file{whole, {"more.7z", noise(999)}}, "", "more.7z could not be read"},
		"a damaged file":       {[]file{whole, {"other.gz", gzipOf(gcLog(0, 9))[:14]}}, "", "other.gz could not be read"},
		"other files":          {[]file{whole, {"core", noise(999)}, {"gc.log.1.md5", []byte("0f\n")}}, "", ""},
		"a tar cut at a file":  {[]file{{"b.tar", bundle[:len(tarOf(whole))-1024]}}, "b.tar", "cut short"},
		"bundles with dates": {[]file{{"b-20270101.zip", zipOf(live)}, {"b-20270102.zip", zipOf(file{"gc.log.0", whole.data})}},
			"b-20270102.zip", ""},
		"deep nesting": {[]file{whole, {"deep.tar", deep}}, "", "times over"},
	} {
		losses := model.Losses(loadArgs(t, folderOf(t, test.files...)(test.arg))[0].Notices)
		if !strings.Contains(fmt.Sprint(losses), test.want) || test.want == "" && len(losses) > 0 {
			t.Errorf("%s: got %v, want %q", name, losses, test.want)
		}
	}
}

func TestLinksInAFolder(t *testing.T) {
	in := folderOf(t, file{"gc.log", gcLog(0, 10)})
	if err := os.Symlink("gc.log", in("current")); err != nil {
		t.Skipf("needs symbolic links: %v", err)
	}
	check(t, os.Symlink(".", in("loop")))
	if got, want := outline(loadArgs(t, in(""))...), "gc.log 10/1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	check(t, os.Symlink("gone", in("gc.log.1")))
	if got, want := outline(loadArgs(t, in(""))...), "gc.log 10/1 partial"; got != want {
		t.Errorf("with a part that cannot be opened: got %s, want %s", got, want)
	}
}

func TestAnArchiveThatHasChangedIsUnpackedAgain(t *testing.T) {
	path := folderOf(t, file{"b.tar", tarOf(file{"a/gc.log", gcLog(0, 2)}, file{"b/gc.log", gcLog(0, 3)})})("b.tar")
	sources := must(Resolve(t.Context(), []string{path}, nil))
	check(t, os.WriteFile(path, tarOf(file{"b/gc.log", gcLog(0, 70)}), 0o600))
	if got := must(loadSource(t, sources[1], nil)).Pauses.Len(); got != 70 {
		t.Errorf("got %d pauses, want 70", got)
	}
	if _, err := loadSource(t, sources[0], nil); err == nil || !strings.Contains(err.Error(), "no longer hold") {
		t.Errorf("got %v, want an error that the trace is gone", err)
	}
}

func TestRotatedSetsInOneFolderHaveTheirOwnKeys(t *testing.T) {
	in := folderOf(t, file{"a.log.0", gcLog(0, 2)}, file{"a.log", gcLog(2, 4)}, file{"b.log.0", gcLog(0, 3)}, file{"b.log", gcLog(3, 6)})
	var got []string
	for _, found := range must(Resolve(t.Context(), []string{in("")}, nil)) {
		got = append(got, found.Key())
	}
	if want := []string{in("a.log*"), in("b.log*")}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestABinaryFileIsNoLog(t *testing.T) {
	log := gcLog(0, 100)
	for name, data := range map[string][]byte{
		"a heap dump": slices.Concat([]byte("JAVA PROFILE 1.0.2\x00\n"), log),
		"a core":      slices.Concat([]byte("\x7fELF"), make([]byte, 4096), log),
		"any other":   slices.Concat(noise(50_000), log, noise(50_000)),
		"a large one": slices.Concat(noise(2*sampleSize), log),
	} {
		if _, err := loadSource(t, Memory("m", data), nil); err == nil || !strings.Contains(err.Error(), "binary file") {
			t.Errorf("%s: got %v, want it refused as binary", name, err)
		}
	}
	for name, data := range map[string][]byte{
		"a hole":           slices.Concat(gcLog(0, 1), make([]byte, 100_000), gcLog(1, 100)),
		"bad bytes first":  slices.Concat(noise(200), []byte("\n"), log),
		"bad bytes within": slices.Concat(gcLog(0, 50), noise(8000), []byte("\n"), gcLog(50, 100)),
	} {
		if trace, err := loadSource(t, Memory("m", data), nil); err != nil || trace.Pauses.Len() != 100 {
			t.Errorf("a log with %s: got %v, want its 100 pauses", name, err)
		}
	}
}

func TestALineCutBetweenPartsGivesANotice(t *testing.T) {
	log := gcLog(0, 9)
	cut := bytes.Index(log, []byte("5.250ms"))
	trace := loadArgs(t, folderOf(t, file{"gc.log.1", log[:cut]}, file{"gc.log", log[cut-3:]})(""))[0]
	if want := "cut between gc.log.1 and gc.log"; !hasNotice(trace, want) {
		t.Errorf("got the notices %v, want one of a line %s", trace.Notices, want)
	}
}
