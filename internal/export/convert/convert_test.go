package convert

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"fermata/internal/outfile"
	"fermata/model"
	"fermata/timeline/scenes"
)

const hostile = "=1+1 <cache&evict> \"\\\n\xff"

func intervals(kind model.Kind, edges ...model.Time) *model.Intervals {
	var items []model.Interval
	for pair := range slices.Chunk(edges, 2) {
		items = append(items, model.Interval{Range: model.Range{From: pair[0], To: pair[1]}})
	}
	return model.NewIntervals([]model.Kind{kind}, items)
}

func sample() *model.Trace {
	lane := model.NewLane(0)
	lane.Append(1000, model.Phase{})
	lane.Append(3500, model.Phase{State: 1})
	style := &model.LaneStyle{States: [model.BusyStates]model.StateStyle{{Name: "running"}},
		Label: func(model.Segment) string { return hostile }}
	var heap model.Stack
	heap.Append(2000, 30, 12)
	heap.Append(4000, math.NaN(), math.NaN())
	layers := []model.Layer{{Name: "old", Style: model.Stacked, Series: heap.Top(0, true)},
		{Name: "eden", Style: model.Stacked, Series: heap.Top(1, true)}}
	markers := &model.Markers{Name: func(int) string { return "phase 2" }}
	markers.Times.Append(7001)
	var stacks model.StackBuilder
	main := stacks.Frame(model.Frame{Name: "main", Module: "Main", Location: "Main.hs:3:1-9"})
	fib := stacks.Frame(model.Frame{Name: "fib", Module: "Main", Location: "Main.hs:(7,1)-(9,4)"})
	samples := &model.StackSamples{Stacks: &stacks.Stacks, Period: int64(model.Millisecond)}
	for i, frames := range [][]int32{{main}, {main, fib}, {main, fib}, {main, fib}} {
		samples.Append(model.Sample{Time: model.Time(i), Weight: samples.Period, Stack: stacks.Stack(frames...)})
	}
	profiles := []model.Profile{{ID: model.CPUProfile, Unit: model.UnitDuration, Samples: model.Ready(samples)}}
	pauses := intervals(model.Kind{Name: "Full", Cause: hostile, Full: true}, 3500, 4001, 9000, 9000)
	return &model.Trace{
		Name: "@sample", Duration: 10_000, Pauses: pauses, Markers: markers, Profiles: profiles,
		Runs:  []model.Run{{Range: model.Range{To: 10_000}, Wall: time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)}},
		Spans: model.Ready(intervals(model.Kind{Name: "request"}, 0, 5000, 4000, 8000)),
		Tracks: []model.Track{
			{ID: "cap0", Title: "Cap 0", Shape: model.Band{Lane: &lane, Style: style}},
			{ID: "pauses", Title: "Pauses", Shape: model.Pauses{Intervals: pauses}},
			{ID: "heap", Title: "Heap", Shape: model.Chart{Layers: layers}},
		},
	}
}

func converted(t *testing.T, encode encoder, r model.Range, parts ...scenes.Part) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := encode(t.Context(), &out, parts, r); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

type chromeEvent struct {
	Ph, Name string
	Pid, Tid int
	Ts, Dur  float64
	Args     json.RawMessage
}

func chromeEvents(t *testing.T, r model.Range, parts ...scenes.Part) []chromeEvent {
	t.Helper()
	var file struct{ TraceEvents []chromeEvent }
	if err := json.Unmarshal(converted(t, writeChrome, r, parts...), &file); err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(file.TraceEvents, func(e chromeEvent) bool { return e.Ph == "M" })
}

func TestChromeTrace(t *testing.T) {
	var got []string
	for _, e := range chromeEvents(t, model.Everything(), scenes.Part{Trace: sample()}) {
		if e.Ph != "C" {
			e.Args = nil
		}
		got = append(got, fmt.Sprintf("%s %d %s %g+%g%s", e.Ph, e.Tid, e.Name, e.Ts, e.Dur, string(e.Args)))
	}
	want := []string{
		"X 2 Full 3.5+0.501", "X 2 Full 9+0", "X 3 " + strings.ToValidUTF8(hostile, "\uFFFD") + " 1+2.5",
		`C 3 Heap 2+0{"old":30}`, `C 3 Heap 2+0{"eden":12}`, "X 4 request 0+5", "X 5 request 4+4", "i 6 phase 2 7.001+0",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestChromeTraceKeepsToTheRangeOnTheCommonAxis(t *testing.T) {
	events := chromeEvents(t, model.Range{From: 8000, To: 9001}, scenes.Part{Trace: sample()}, scenes.Part{Trace: sample(), Offset: 5000})
	var pauses []chromeEvent
	for _, e := range events {
		if e.Ts < 8 || e.Ts > 9 {
			t.Errorf("%+v is outside the range", e)
		}
		if e.Name == "Full" {
			pauses = append(pauses, e)
		}
	}
	if len(pauses) != 2 || pauses[0].Ts != 9 || pauses[1].Ts != 8.5 || pauses[0].Pid == pauses[1].Pid {
		t.Errorf("the pauses are %+v; want two, at 9 and 8.5, in different processes", pauses)
	}
}

func TestDeeplyOverlappingSpansAreAllKeptAndNoThreadOverlaps(t *testing.T) {
	const spans = 3 * maxRows
	var edges []model.Time
	for i := range model.Time(spans) {
		edges = append(edges, i*1000, (i+spans)*1000)
	}
	trace := &model.Trace{Spans: model.Ready(intervals(model.Kind{Name: "request"}, edges...))}
	phases, reach := map[string]int{}, map[int]float64{}
	for _, e := range chromeEvents(t, model.Everything(), scenes.Part{Trace: trace}) {
		if phases[e.Ph]++; e.Ph == "X" {
			if e.Ts < reach[e.Tid] {
				t.Errorf("%+v overlaps the slice before it", e)
			}
			reach[e.Tid] = e.Ts + e.Dur
		}
	}
	if phases["X"]+phases["b"] != spans || phases["b"] != phases["e"] {
		t.Errorf("%d spans became %v; want a slice or a pair of ends for each", spans, phases)
	}
}

func TestPausesAsCSV(t *testing.T) {
	rows, err := csv.NewReader(bytes.NewReader(converted(t, writePauses, model.Range{To: 5000}, scenes.Part{Trace: sample()}))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"3500", "501", "Full", "'" + model.Printable(hostile), "", "true", "2024-05-01T12:00:00.0000035Z", "'@sample"}
	if len(rows) != 2 || !slices.Equal(rows[1], want) {
		t.Errorf("got %q, want a header and %q", rows, want)
	}
}

func TestGoToolReadsTheProfile(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs go")
	}
	path := filepath.Join(t.TempDir(), "time.pprof")
	if err := Save(t.Context(), path, outfile.Inputs{}, []scenes.Part{{Trace: sample()}}, model.Everything()); err != nil {
		t.Fatal(err)
	}
	top, err := exec.Command("go", "tool", "pprof", "-top", "-lines", path).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, top)
	}
	for _, want := range []string{`3ms +75.00% +75.00% +3ms +75.00% +Main.fib Main.hs:7`,
		`1ms +25.00% +100% +4ms +100% +Main.main Main.hs:3`} {
		if !regexp.MustCompile(want).Match(top) {
			t.Errorf("no %s in:\n%s", want, top)
		}
	}
}

func TestFailureLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, test := range map[string]struct {
		ctx   context.Context
		trace *model.Trace
	}{
		"no-pauses.csv": {t.Context(), &model.Trace{}}, "no-profile.pprof": {t.Context(), &model.Trace{}},
		"unknown.xml": {t.Context(), sample()}, "cancelled.json": {cancelled, sample()},
	} {
		if Save(test.ctx, filepath.Join(folder, name), outfile.Inputs{}, []scenes.Part{{Trace: test.trace}}, model.Everything()) == nil {
			t.Errorf("%s gave no error", name)
		}
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteErrorsAreReturned(t *testing.T) {
	for i, encode := range []encoder{writeChrome, writePauses, ProfileChoice{}.write} {
		if err := encode(t.Context(), fullDisk{}, []scenes.Part{{Trace: sample()}}, model.Everything()); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("encoder %d returned %v; want %v", i, err, io.ErrShortWrite)
		}
	}
}
