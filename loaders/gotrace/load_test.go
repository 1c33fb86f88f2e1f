package gotrace_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/exp/trace"

	"fermata/internal/events"
	"fermata/internal/testkit/corpus"
	"fermata/loaders/gotrace"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/sched"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recording returns one that testdata/record/go.sh made.
func recording(t testing.TB, name string) []byte {
	t.Helper()
	return corpus.Gunzip(t, corpus.Testdata("go/"+name+".trace.gz"))
}

func load(data []byte) *model.Trace {
	return analysis.Enrich(must(gotrace.Format().Bytes(context.Background(), data)))
}

// reported reads a figure that the runtime, or go tool trace, gave of a recording.
func reported(t *testing.T, name, key string) float64 {
	t.Helper()
	text := corpus.Read(t, corpus.Testdata("go/"+name+".txt"))
	return must(strconv.ParseFloat(string(regexp.MustCompile(key + `: ([\d.]+)`).FindSubmatch(text)[1]), 64))
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.Abs(got-want) > tolerance*want || want == 0 {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func figuresOf(loaded *model.Trace) (figures map[string]float64) {
	data := must(json.Marshal(must(loaded.RuntimeStats(context.Background(), model.Everything()))))
	if err := json.Unmarshal(data, &figures); err != nil {
		panic(err)
	}
	return figures
}

func TestCollectionsAgreeWithTheRuntime(t *testing.T) {
	for _, name := range []string{"garbage", "explicit", "growth"} {
		loaded := load(recording(t, name))
		cycles := reported(t, name, "cycles")
		near(t, name+" cycles", figuresOf(loaded)["cycles"], cycles, 1/cycles) // one may end after the trace does
		near(t, name+" pauses", float64(loaded.Pauses.Len()), 2*cycles, 1/cycles)
		allocated := loaded.Memory(model.Everything()).AllocationRate.Number * loaded.Duration.Seconds()
		near(t, name+" allocation", allocated, reported(t, name, "allocated"), 0.05)
	}
}

func TestWaitsAgreeWithGoToolTrace(t *testing.T) {
	threads := load(recording(t, "lock")).Threads
	var locked model.Time
	err := sched.Periods(t.Context(), threads, threads.History, model.Everything(), func(wait sched.Period) {
		if threads.Reasons[wait.Reason].Heading == "Lock" && wait.Waker != 0 {
			locked += wait.Length()
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	near(t, "time on locks", float64(locked), reported(t, "lock", "locked"), 0.001)
}

// Reading a generation at a time must give what the library gives when it reads straight through.
func TestEventsAndSpansAgreeWithOneLongRead(t *testing.T) {
	data := recording(t, "http")
	reader := must(trace.NewReader(bytes.NewReader(data)))
	counts := map[string]int64{}
	for {
		event, err := reader.ReadEvent()
		if errors.Is(err, io.EOF) {
			break
		}
		counts[must(event, err).Kind().String()]++
	}
	counts["Sync"]-- // the mark of the end
	if counts["Sync"] < 2 {
		t.Fatalf("got %d generations, want several", counts["Sync"])
	}
	loaded := load(data)
	for _, kind := range loaded.Events.Types {
		if got := must(events.Search(t.Context(), loaded, events.Query{Type: kind}, nil)).Len(); got != counts[kind] {
			t.Errorf("%s: got %d events, want %d", kind, got, counts[kind])
		}
	}
	totals := must(analysis.SpanTotals(t.Context(), loaded, model.Everything()))
	if got := []int{totals["request"].Count, totals["handle"].Count}; !slices.Equal(got, []int{20, 20}) {
		t.Errorf("got %v tasks and regions, want 20 of each", got)
	}
	if got := loaded.Markers.Name(1); got != "client: done" {
		t.Errorf("got marker %q, want the log of a client", got)
	}
	if got := must(events.Search(t.Context(), loaded, events.Query{Text: "client: done"}, nil)).Len(); got != 2 {
		t.Errorf("got %d logs by search, want 2", got)
	}
}

func summary(loaded *model.Trace) string {
	spans := must(analysis.SpanTotals(context.Background(), loaded, model.Everything()))
	return fmt.Sprint(loaded.EventCount, loaded.Duration, loaded.Stops.Len(), loaded.Notices, figuresOf(loaded), spans)
}

// damaged spoils the frame of the first batch.
func damaged(data []byte) []byte {
	data = slices.Clone(data)
	data[16] = 0xee
	return data
}

func TestAGrowingFileGivesTheSameTrace(t *testing.T) {
	whole := recording(t, "growth")
	for _, data := range [][]byte{whole, whole[:len(whole)-100], damaged(whole)} {
		decoder := gotrace.Format().New(bytes.NewReader(data))
		for size := 0; size < len(data); {
			size = min(size+7, len(data))
			if err := decoder.Advance(t.Context(), int64(size), size == len(data)); err != nil {
				t.Fatal(err)
			}
		}
		if got, want := summary(decoder.Snapshot()), summary(load(data)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDamageCostsOneGeneration(t *testing.T) {
	data := recording(t, "growth")
	whole, cut, headless := load(data), load(data[:len(data)-100]), load(damaged(data))
	for want, part := range map[string]*model.Trace{"cut short": cut, "damaged bytes": headless} {
		if len(part.Notices) != 1 || !strings.Contains(part.Notices[0].Message, want) {
			t.Errorf("got notices %v, want one with %q", part.Notices, want)
		}
		if part.EventCount == 0 || part.EventCount >= whole.EventCount {
			t.Errorf("%s: got %d events, want some of %d", want, part.EventCount, whole.EventCount)
		}
	}
}

func TestACutAfterTheTablesKeepsTheLastGeneration(t *testing.T) {
	data := recording(t, "little")
	whole, cut := load(data), load(data[:len(data)-1])
	if cut.EventCount != whole.EventCount || len(cut.Notices) != 1 || !strings.Contains(cut.Notices[0].Message, "cut short") {
		t.Errorf("got %d events and notices %v, want %d and one of the cut", cut.EventCount, cut.Notices, whole.EventCount)
	}
}

// Go writes a generation's stacks and strings last, so a cut before them costs its events.
func TestEveryCutIsTold(t *testing.T) {
	data := recording(t, "http")
	for size := len(data) / 2; size < len(data); size += 97 {
		part, err := gotrace.Format().Bytes(t.Context(), data[:size])
		if err == nil && len(part.Notices) == 1 {
			err = errors.New(part.Notices[0].Message)
		}
		if err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("cut at %d: got %v, want one message that the trace is cut short", size, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	body := string(recording(t, "little")[16:])
	for want, data := range map[string]string{
		"Go 1.99":    "go 1.99 trace\x00\x00\x00" + body,
		"Go 1.9,":    "go 1.9 trace\x00\x00\x00\x00" + body,
		"cut short":  "go 1.26 trace\x00\x00\x00" + body[:100],
		"trace.Stop": "go 1.26 trace\x00\x00\x00",
	} {
		_, err := gotrace.Format().Bytes(t.Context(), []byte(data))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAChangedFileIsNoticed(t *testing.T) {
	data := recording(t, "little")
	loaded := load(data)
	data[len(data)/2]++
	if _, err := loaded.Events.Read(loaded.Events.Pages.At(0), nil); !errors.Is(err, model.ErrInputChanged) {
		t.Errorf("got %v, want %v", err, model.ErrInputChanged)
	}
}

func TestVerdicts(t *testing.T) {
	for name, want := range map[string]string{
		"lock":       `^stall .*(refreshRates|fetchRates)`,
		"checkpoint": `^stall main.main in \S+awaitReplica `,
		"ticker":     `^stall main.main in \S+awaitReplica `,
		"unlocked":   `^$`,
		"garbage":    `^gc-overhead main.renderPage \[GOGC=\d+ GOMEMLIMIT=\d+MiB\]`,
		"explicit":   `^explicit-gc main.tidyUp`,
		"growth":     `^heap-growth`,
		"queue":      `^hog main.thumbnailer`,
		"leak":       `^thread-leak main.lookUp`,
		"http":       `^slow-io main.fetchStock`,
		"little":     `^$`,
		"batch":      `^$`,
		"fast":       `^$`,
	} {
		got := ""
		for _, f := range must(analysis.Findings(t.Context(), load(recording(t, name)), model.Everything(), nil)) {
			if f.Severity != model.Info {
				got += fmt.Sprintln(f.ID, f.Culprit, f.Flags, f.Headline)
			}
		}
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s: got %q, want %s", name, got, want)
		}
	}
}

func TestTheForecastStartsFromTheShareInTheHeadline(t *testing.T) {
	got := must(analysis.Findings(t.Context(), load(recording(t, "garbage")), model.Everything(), nil))[0]
	want := model.UnitShare.Of(got.Expected.GCShareNow).String()
	if !strings.Contains(got.Headline, want) {
		t.Errorf("got %q, want the forecast's %s in it", got.Headline, want)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(recording(f, "batch"))
	f.Add(recording(f, "fast"))
	f.Add([]byte("go 1.21 trace\x00\x00\x00\x41\x00\x01\x02\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		loaded, err := gotrace.Format().Bytes(t.Context(), data)
		if err != nil {
			return
		}
		loaded = analysis.Enrich(loaded)
		must(analysis.Findings(t.Context(), loaded, model.Everything(), nil))
		must(events.Search(t.Context(), loaded, events.Query{Text: "main"}, nil))
		loaded.Memory(model.Everything())
	})
}
