package loaders

import (
	"context"
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/source"
	"fermata/loaders/tuningfork"
	"fermata/model"
	"fermata/model/analysis"
)

func TestFollowing(t *testing.T) {
	type folder = func(string) string
	write := func(path string, data []byte) { must(0, os.WriteFile(path, data, 0o600)) }
	rename := func(from, to string) { must(0, os.Rename(from, to)) }
	// Each starts from ten pauses in gc.log, and goes on in the file that it returns.
	for name, test := range map[string]struct {
		change           func(in folder) string
		pauses, restarts int
	}{
		"growth": {func(in folder) string {
			appendTo(t, in("gc.log"), gcLog(10, 30))
			return "gc.log"
		}, 30, 0},
		"renamed with unread lines": {func(in folder) string {
			rename(in("gc.log"), in("gc.log.0"))
			write(in("gc.log"), nil)
			appendTo(t, in("gc.log.0"), gcLog(10, 20))
			appendTo(t, in("gc.log"), gcLog(20, 30))
			return "gc.log"
		}, 30, 0},
		"rotated twice between looks": {func(in folder) string {
			write(in("gc.log.0"), gcLog(10, 20))
			rename(in("gc.log"), in("gc.log.4"))
			time.Sleep(2 * source.PollInterval)
			write(in("gc.log"), gcLog(20, 30))
			return "gc.log"
		}, 30, 0},
		"continued under a new name": {func(in folder) string {
			rename(in("gc.log"), in("gc.log.0"))
			write(in("gc.log.1.current"), gcLog(10, 30))
			return "gc.log.1.current"
		}, 30, 0},
		"copied and truncated": {func(in folder) string {
			write(in("gc.log.1"), gcLog(0, 20))
			write(in("gc.log"), gcLog(20, 30))
			return "gc.log"
		}, 30, 0},
		"copied and truncated, leaving a hole": {func(in folder) string {
			write(in("gc.log.1"), gcLog(0, 10))
			write(in("gc.log"), slices.Concat(make([]byte, len(gcLog(0, 10))), gcLog(10, 30)))
			return "gc.log"
		}, 30, 0},
		"replaced by a longer copy": {func(in folder) string {
			write(in("temporary"), gcLog(0, 30))
			rename(in("temporary"), in("gc.log"))
			return "gc.log"
		}, 30, 0},
		"deleted and made again": {func(in folder) string {
			must(0, os.Remove(in("gc.log")))
			time.Sleep(2 * source.PollInterval)
			write(in("gc.log"), gcLog(10, 30))
			return "gc.log"
		}, 30, 0},
		"truncated": {func(in folder) string {
			write(in("gc.log"), gcLog(25, 30))
			return "gc.log"
		}, 5, 1},
		"rewritten longer": {func(in folder) string {
			write(in("gc.log"), gcLog(10, 30))
			return "gc.log"
		}, 20, 1},
	} {
		t.Run(name, func(t *testing.T) {
			noLeaks(t)
			in := folderOf(t, file{"gc.log", gcLog(0, 10)}, file{"gc.log.9", gcLog(500, 501)})
			check(t, os.Chtimes(in("gc.log.9"), time.Time{}, time.Now().Add(-time.Hour)))
			w := startWatching(t, File(in("gc.log")), true)
			w.untilPauses(10)
			live := test.change(in)
			w.untilPauses(test.pauses)
			appendTo(t, in(live), gcLog(30, 31))
			w.SetFollow(false)
			end := w.untilFinished()
			check(t, errors.Join(end.Err, readEveryPage(end.Trace)))
			if end.Trace.Pauses.Len() != test.pauses+1 || w.restarts != test.restarts ||
				hasNotice(end.Trace, "truncated or replaced") != (test.restarts > 0) {
				t.Errorf("got %d pauses, %d restarts, %v; want %d pauses and %d restarts",
					end.Trace.Pauses.Len(), w.restarts, end.Trace.Notices, test.pauses+1, test.restarts)
			}
		})
	}
}

func TestFollowingARotatedSet(t *testing.T) {
	in := folderOf(t, rotatedSet()...)
	check(t, os.Chtimes(in("gc.log.3"), time.Time{}, time.Now().Add(-time.Hour)))
	w := startWatching(t, must(Resolve(t.Context(), []string{in("")}, nil))[0], true)
	w.untilPauses(40)
	appendTo(t, in("gc.log"), gcLog(40, 45))
	w.untilPauses(45)
	check(t, os.Rename(in("gc.log"), in("gc.log.2")))
	appendTo(t, in("gc.log"), gcLog(45, 50))
	check(t, readEveryPage(w.untilPauses(50)))
}

func TestFollowingFromNothingInUTF16(t *testing.T) {
	noLeaks(t)
	path, data := folderOf(t)("gc.log"), utf16Of(gcLog(0, 10), unicode.LittleEndian)
	w := startWatching(t, File(path), true)
	for piece := range slices.Chunk(data, 601) {
		appendTo(t, path, piece)
		time.Sleep(source.PollInterval)
	}
	w.untilPauses(10)
	check(t, os.WriteFile(path, utf16Of(gcLog(0, 3), unicode.LittleEndian), 0o600))
	w.untilPauses(3)
	w.cancel()
	if end := w.untilFinished(); end.Err != nil || end.Trace.Pauses.Len() != 3 {
		t.Errorf("cancelling gave %+v; want 3 pauses and no error", end)
	}
}

// disturbances are the ways to give a path other content.
func disturbances() map[string]func(path string, data []byte) {
	write := func(path string, data []byte) { must(0, os.WriteFile(path, data, 0o600)) }
	return map[string]func(string, []byte){
		"overwritten": write,
		"truncated": func(path string, data []byte) {
			write(path, nil)
			time.Sleep(2 * source.PollInterval)
			write(path, data)
		},
		"replaced": func(path string, data []byte) {
			write(path+"~", data)
			must(0, os.Rename(path+"~", path))
		},
		"deleted": func(path string, data []byte) {
			must(0, os.Remove(path))
			time.Sleep(2 * source.PollInterval)
			write(path, data)
		},
	}
}

func TestAFollowedBinaryTraceStartsAgain(t *testing.T) {
	for name, disturb := range disturbances() {
		t.Run(name, func(t *testing.T) {
			noLeaks(t)
			path := folderOf(t, file{"feed", tuningForkTrace(500_000)})("feed")
			w := startWatching(t, File(path), true)
			w.until("the first trace", func(u Update) bool { return u.Trace != nil && u.CaughtUp })
			files := openFiles()
			for _, size := range []int64{300_000, 200_000, 100_000} {
				data := tuningForkTrace(size)
				want := must(tuningfork.Format().Bytes(t.Context(), data))
				disturb(path, data)
				got := w.until("the new trace", func(u Update) bool {
					return u.Trace != nil &&
						u.Trace.EventCount == want.EventCount
				}).Trace
				if !hasNotice(got, "truncated or replaced") ||
					must(got.Spans.Get(t.Context())).Len() != must(want.Spans.Get(t.Context())).Len() {
					t.Errorf("the spans differ, or there is no notice among %v", got.Notices)
				}
			}
			if more := openFiles() - files; more > 1 || w.restarts != 3 {
				t.Errorf("%d more open files after %d restarts; want at most 1 after 3", more, w.restarts)
			}
		})
	}
}

func TestAFollowedFileThatIsEmptiedOrDeletedKeepsItsTrace(t *testing.T) {
	for name, change := range map[string]func(string) error{"deleted": os.Remove,
		"emptied": func(path string) error { return os.Truncate(path, 0) }} {
		t.Run(name, func(t *testing.T) {
			noLeaks(t)
			path := folderOf(t, file{"gc.log", gcLog(0, 10)})("gc.log")
			w := startWatching(t, File(path), true)
			w.untilPauses(10)
			check(t, change(path))
			time.Sleep(2 * source.PollInterval)
			if name == "emptied" { // on a busy machine it may not have been noticed yet
				w.until("the notice", func(u Update) bool { return u.Trace != nil && hasNotice(u.Trace, "what it held before") })
			}
			w.SetFollow(false)
			end := w.untilFinished()
			if told := hasNotice(end.Trace, "what it held before"); end.Err != nil || told != (name == "emptied") ||
				end.Trace.Pauses.Len() != 10 {
				t.Errorf("got %d pauses, %v, %v; want 10 pauses, and a notice only if emptied",
					end.Trace.Pauses.Len(), end.Trace.Notices, end.Err)
			}
		})
	}
}

// What is built on demand comes from the bytes that were loaded, or not at all.
func TestLateReadsOfADisturbedFileAreRightOrRefused(t *testing.T) {
	data := tuningForkTrace(300_000)
	other := slices.Clone(data)
	for at := 1000; at < len(other); at += 1000 {
		other[at]++
	}
	for name, disturb := range disturbances() {
		for packing, pack := range map[string]func([]byte) []byte{"plain": slices.Clone[[]byte], "gzip": gzipOf} {
			t.Run(name+"/"+packing, func(t *testing.T) {
				noLeaks(t)
				path := folderOf(t, file{"feed", pack(data)})("feed")
				trace := analysis.Enrich(loadArgs(t, path)[0])
				disturb(path, pack(other))
				var want error
				if packing == "plain" && (name == "overwritten" || name == "truncated") {
					want = model.ErrInputChanged
				}
				for _, id := range []string{"feedlets", "values", "spans", "spans:GC Quantum"} {
					if _, err := analysis.Tracks(t.Context(), trace, id); !errors.Is(err, want) {
						t.Errorf("%s: got %v; want %v", id, err, want)
					}
				}
				if _, err := trace.RuntimeStats(t.Context(), model.Everything()); !errors.Is(err, want) {
					t.Errorf("figures: got %v; want %v", err, want)
				}
			})
		}
	}
}

func TestFollowingCanStartAfterTheLoadAndIsQuietWhenTheFileIs(t *testing.T) {
	noLeaks(t)
	path := folderOf(t, file{"gc.log", gcLog(0, 10)})("gc.log")
	w := startWatching(t, File(path), false)
	first := w.untilFinished()
	if first.Done != first.Total || first.Total != int64(len(gcLog(0, 10))) {
		t.Errorf("finished at %d of %d; want all of the log", first.Done, first.Total)
	}
	for pauses := 11; pauses < 14; pauses++ {
		w.SetFollow(true)
		appendTo(t, path, gcLog(pauses-1, pauses))
		w.untilPauses(pauses)
		time.Sleep(2 * updateInterval)
		if len(w.updates) > 0 {
			t.Errorf("an update with no change: %+v", <-w.updates)
		}
		w.SetFollow(false)
		check(t, w.untilFinished().Err)
	}
}

func TestFollowingACompressedFileEnds(t *testing.T) {
	w := startWatching(t, File(corpus.Testdata("jvm/21-g1.log.gz")), true)
	check(t, w.untilFinished().Err)
}

func TestALoadedTraceOutlivesItsFileOrSaysThatItChanged(t *testing.T) {
	noLeaks(t)
	for name, test := range map[string]struct {
		change func(string) error
		want   error
	}{
		"deleted":     {os.Remove, nil},
		"truncated":   {func(path string) error { return os.Truncate(path, 10) }, model.ErrInputChanged},
		"overwritten": {func(path string) error { return os.WriteFile(path, gcLog(1, 20), 0o600) }, model.ErrInputChanged},
	} {
		path := folderOf(t, file{"gc.log", gcLog(0, 10)})("gc.log")
		trace := loadArgs(t, path)[0]
		check(t, test.change(path))
		if err := readEveryPage(trace); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v; want %v", name, err, test.want)
		}
	}
}

func TestALoadThatIsDisturbedKeepsWhatItRead(t *testing.T) {
	noLeaks(t)
	data := tuningForkTrace(3 * firstStride)
	for want, disturb := range map[error]func(string, context.CancelFunc){
		context.Canceled:      func(_ string, cancel context.CancelFunc) { cancel() },
		model.ErrInputChanged: func(path string, _ context.CancelFunc) { must(0, os.Truncate(path, 100)) },
	} {
		path := folderOf(t, file{"feed", data})("feed")
		ctx, cancel := context.WithCancel(t.Context())
		session := Open(File(path), Options{Progress: func(Update) { disturb(path, cancel) }})
		trace, err := session.Load(ctx)
		if !errors.Is(err, want) || trace.EventCount == 0 || len(trace.Notices) != 1 {
			t.Errorf("want %v with a notice, got %v, %v", want, err, trace.Notices)
		}
		cancel()
		check(t, session.Close())
	}
}

func TestSessionsInQuickSuccession(t *testing.T) {
	noLeaks(t)
	path := folderOf(t, file{"feed.gz", gzipOf(tuningForkTrace(1 << 20))})("feed.gz")
	for i := range 40 {
		w := startWatching(t, File(path), i%2 == 0)
		time.Sleep(time.Duration(i) * 50 * time.Microsecond)
		w.SetFollow(i%3 == 0)
		check(t, w.Close())
	}
}

func TestASecondReadingFindsWhatRotationHasDone(t *testing.T) {
	for name, test := range map[string]struct {
		named  []string
		pauses int
	}{
		"all parts":  {[]string{"gc.log.0", "gc.log.1", "gc.log.2.current"}, 45},
		"the folder": {[]string{""}, 45},
		"some parts": {[]string{"gc.log.0", "gc.log.1"}, 20},
		"one part":   {[]string{"gc.log.1"}, 10},
	} {
		t.Run(name, func(t *testing.T) {
			in := folderOf(t, file{"gc.log.0", gcLog(0, 10)}, file{"gc.log.1", gcLog(10, 20)}, file{"gc.log.2.current", gcLog(20, 30)})
			var args []string
			for _, name := range test.named {
				args = append(args, in(name))
			}
			w := startWatching(t, must(Resolve(t.Context(), args, nil))[0], false)
			w.untilFinished()
			check(t, os.Rename(in("gc.log.2.current"), in("gc.log.2")))
			appendTo(t, in("gc.log.3.current"), gcLog(30, 45))
			w.SetFollow(true)
			again := w.until("the second reading", func(u Update) bool { return u.Trace != nil || u.Finished })
			check(t, again.Err)
			if got := again.Trace.Pauses.Len(); got != test.pauses {
				t.Errorf("got %d pauses, want %d", got, test.pauses)
			}
		})
	}
}
