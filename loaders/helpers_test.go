package loaders

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"

	"fermata/loaders/tuningfork/synthetic"
	"fermata/model"
)

// patience bounds a wait that only a fault makes long.
const patience = 20 * time.Second

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// gcLog is a unified G1 log of the pauses numbered from first up to end, one a second.
func gcLog(first, end int) []byte {
	var log []byte
	for id := first; id < end; id++ {
		log = fmt.Appendf(log, "[%d.500s][info][gc] GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(256M) %d.250ms\n", id, id,
			1+id%7)
	}
	return log
}

func tuningForkTrace(size int64) []byte {
	var data bytes.Buffer
	if err := synthetic.Workload(&data, size); err != nil {
		panic(err)
	}
	return data.Bytes()
}

func compressed[W io.WriteCloser](data []byte, writer func(io.Writer) W) []byte {
	var out bytes.Buffer
	w := writer(&out)
	must(w.Write(data))
	must(0, w.Close())
	return out.Bytes()
}

func gzipOf(data []byte) []byte { return compressed(data, gzip.NewWriter) }

func zstdOf(data []byte) []byte {
	return compressed(data, func(w io.Writer) *zstd.Encoder { return must(zstd.NewWriter(w, zstd.WithEncoderConcurrency(1))) })
}

func xzOf(data []byte) []byte {
	return compressed(data, func(w io.Writer) *xz.Writer { return must(xz.NewWriter(w)) })
}

func utf16Of(data []byte, order unicode.Endianness) []byte {
	return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(data))
}

type file struct {
	name string
	data []byte
}

func zipOf(entries ...file) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, entry := range entries {
		must(must(archive.Create(entry.name)).Write(entry.data))
	}
	must(0, archive.Close())
	return out.Bytes()
}

func tarOf(entries ...file) []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, entry := range entries {
		must(0, archive.WriteHeader(&tar.Header{Name: entry.name, Size: int64(len(entry.data))}))
		must(archive.Write(entry.data))
	}
	must(0, archive.Close())
	return out.Bytes()
}

// folderOf writes files to a new folder, and returns a function that gives their paths.
func folderOf(t testing.TB, files ...file) func(name string) string {
	folder := t.TempDir()
	for _, f := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, f.name)), 0o700))
		check(t, os.WriteFile(filepath.Join(folder, f.name), f.data, 0o600))
	}
	return func(name string) string { return filepath.Join(folder, name) }
}

func appendTo(t testing.TB, path string, data []byte) {
	out := must(os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600))
	must(out.Write(data))
	check(t, out.Close())
}

func loadSource(t testing.TB, source Source, stdin io.Reader) (*model.Trace, error) {
	session := Open(source, Options{Stdin: stdin})
	t.Cleanup(func() {
		check(t, session.Close())
		session = nil // or this function would keep what was unpacked for it
	})
	return session.Load(t.Context())
}

func loadArgs(t testing.TB, args ...string) (traces []*model.Trace) {
	for _, source := range must(Resolve(t.Context(), args, nil)) {
		traces = append(traces, must(loadSource(t, source, nil)))
	}
	return traces
}

func hasNotice(trace *model.Trace, words string) bool {
	return strings.Contains(fmt.Sprint(trace.Notices), words)
}

// readEveryPage fails if the input no longer holds what was loaded.
func readEveryPage(trace *model.Trace) error {
	for _, page := range trace.Events.Pages.Between(0, trace.Events.Pages.Len()) {
		if _, err := trace.Events.Read(page, nil); err != nil {
			return err
		}
	}
	return nil
}

// watcher is a load that runs beside its test.
type watcher struct {
	*Session
	t        testing.TB
	cancel   context.CancelFunc
	updates  chan Update
	restarts int
}

func startWatching(t testing.TB, source Source, follow bool) *watcher {
	ctx, cancel := context.WithCancel(t.Context())
	w := &watcher{t: t, cancel: cancel, updates: make(chan Update, 1000)}
	w.Session = Open(source, Options{Follow: follow, Progress: func(update Update) { w.updates <- update }})
	go w.Load(ctx) //nolint:errcheck // the last update has the outcome
	t.Cleanup(func() { check(t, w.Close()) })
	return w
}

func (w *watcher) until(what string, reached func(Update) bool) Update {
	w.t.Helper()
	var update Update
	for deadline := time.After(patience); ; {
		select {
		case update = <-w.updates:
			if update.Restarted {
				w.restarts++
			}
			if reached(update) {
				return update
			}
		case <-deadline:
			w.t.Fatalf("never saw %s; the last update was %+v", what, update)
		}
	}
}

func (w *watcher) untilPauses(n int) *model.Trace {
	w.t.Helper()
	return w.until(fmt.Sprint(n, " pauses"), func(u Update) bool { return u.Trace != nil && u.Trace.Pauses.Len() == n }).Trace
}

func (w *watcher) untilFinished() Update {
	w.t.Helper()
	return w.until("the end", func(u Update) bool { return u.Finished })
}

func openFiles() int {
	files, _ := os.ReadDir("/dev/fd")
	return len(files)
}

// noLeaks fails a test that leaves goroutines or open files behind, or ever gives a spool a name.
func noLeaks(t *testing.T) {
	spools := t.TempDir()
	t.Setenv("TMPDIR", spools)
	usage := func() [2]int { return [2]int{runtime.NumGoroutine(), openFiles()} }
	before := usage()
	t.Cleanup(func() {
		for deadline := time.Now().Add(patience); usage()[0] > before[0] || usage()[1] > before[1]; time.Sleep(time.Millisecond) {
			runtime.GC() // which closes what was unpacked of a bundle
			if time.Now().After(deadline) {
				t.Fatalf("goroutines and open files went from %v to %v", before, usage())
			}
		}
		if left, _ := filepath.Glob(filepath.Join(spools, "fermata*")); len(left) > 0 {
			t.Errorf("left %v", left)
		}
	})
}
