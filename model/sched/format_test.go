package sched_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/profile"
	"fermata/model/sched"
	"fermata/model/sched/threadlog"
	"fermata/timeline/figure"
)

const ms = model.Millisecond

// The reasons of a made-up runtime.
const (
	onLock = model.FirstOwnReason + iota
	onDisk
	unknown
)

func newLog() *threadlog.Log {
	return threadlog.New(
		model.Reason{State: model.ThreadBlocked, Name: "blocked on a lock", Heading: "Lock", Lock: true},
		model.Reason{State: model.ThreadIO, Name: "waiting for the disk", Heading: "Disk"},
		model.Reason{State: model.ThreadUnknown, Name: "not recorded", Heading: "Unknown"},
	)
}

// Each line has a time in milliseconds, a thread, what it does, a stack and a waker. The flusher holds a lock while it
// waits for the disk.
const exactTrace = `0 flusher run - -
0 worker-1 run - -
0 worker-2 run - -
10 flusher disk main;flush;write -
11 worker-1 lock main;serve;lock -
12 worker-2 lock main;serve;lock -
60 flusher run - -
61 worker-1 run - flusher
62 worker-2 run - worker-1
100 flusher exit - -`

// readToy is the whole loader of that format.
func readToy(t *testing.T, text string) *model.Trace {
	t.Helper()
	reasons := map[string]model.ReasonID{
		"run": model.ReasonRunning, "exit": model.ReasonFinished, "lock": onLock, "disk": onDisk,
	}
	log := newLog()
	threads := map[string]model.ThreadID{"-": 0}
	var stacks model.StackBuilder
	var at model.Time
	for line := range strings.Lines(text) {
		var name, does, stack, waker string
		_, err := fmt.Sscan(line, &at, &name, &does, &stack, &waker)
		check(t, err)
		at *= ms
		if threads[name] == 0 {
			threads[name] = log.Thread(1<<40 + uint64(len(threads)))
			log.SetLabel(threads[name], at, name)
		}
		var frames []int32
		for function := range strings.FieldsFuncSeq(stack, func(r rune) bool { return r == ';' || r == '-' }) {
			frames = append(frames, stacks.Frame(model.Frame{Name: function}))
		}
		log.Append(model.Transition{
			Time: at, Thread: threads[name], Reason: reasons[does], Waker: threads[waker], Stack: stacks.Stack(frames...),
		})
	}
	return analysis.Enrich(&model.Trace{Duration: at, Threads: log.Snapshot(model.Range{To: at}, nil, stacks.Snapshot())})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("got\n%s\nwant it to contain\n%s", got, want)
		}
	}
}

func tableText(t *testing.T, trace *model.Trace, id string, r model.Range) string {
	t.Helper()
	i := slices.IndexFunc(trace.Sheets, func(sheet model.Sheet) bool { return sheet.ID == id })
	if i < 0 {
		t.Fatalf("got no sheet %q", id)
	}
	table, err := trace.Sheets[i].Table(t.Context(), r)
	check(t, err)
	var text strings.Builder
	for row := range table.Len {
		for column, heading := range table.Headings {
			fmt.Fprintf(&text, "%s=%s; ", heading.Title, table.Cell(row, column))
		}
		text.WriteString("\n")
	}
	return text.String()
}

func sectionText(sections []model.Section) string {
	var text strings.Builder
	for _, section := range sections {
		for _, fact := range section.Facts {
			fmt.Fprintf(&text, "%s=%s; ", fact.Name, fact.Value)
		}
	}
	return text.String()
}

func findingText(t *testing.T, trace *model.Trace) string {
	t.Helper()
	findings, err := analysis.Findings(t.Context(), trace, model.Everything(), nil)
	check(t, err)
	return fmt.Sprint(findings)
}

func TestAFormatOnlyDescribesItsEvents(t *testing.T) {
	trace := readToy(t, exactTrace)
	t.Run("tables", func(t *testing.T) {
		contains(t, tableText(t, trace, "threads-by-family", model.Everything()),
			"Label=worker-N; Threads=2; Running=100 ms; Runnable=0 s; Lock=100 ms;")
		contains(t, tableText(t, trace, "waits", model.Range{From: 20 * ms, To: 30 * ms}),
			"Stack=lock ← serve ← main; State=blocked on a lock; Waits=2; Total=20")
	})
	t.Run("lanes", func(t *testing.T) {
		tracks, err := analysis.Tracks(t.Context(), trace, "threads:#1099511627778")
		check(t, err)
		band := tracks[0].Shape.(model.Band)
		wait, _ := band.Lane.At(30 * ms)
		contains(t, band.Style.Label(wait), "blocked on a lock, ended by flusher")
		sections, err := tracks[0].Inspect(t.Context(), model.Interval{Range: wait.Range})
		check(t, err)
		contains(t, sectionText(sections), "Label=worker-1; Wait ended by=flusher; lock=", "serve=")
	})
	t.Run("waits", func(t *testing.T) {
		sections, err := sched.Explain(t.Context(), trace.Threads, model.Range{From: 20 * ms, To: 50 * ms})
		check(t, err)
		contains(t, sectionText(sections), "Blocked on a lock=2; ", "Wait ended by=flusher; ", "In=write ← flush ← main")
	})
	t.Run("stall", func(t *testing.T) {
		contains(t, findingText(t, trace), "“worker-1” and “worker-2” waited for “flusher”", "waiting for the disk in write")
	})
	t.Run("flame graph", func(t *testing.T) {
		views := figure.Views()
		flame := views[slices.IndexFunc(views, func(view figure.View) bool { return view.Name == "flame" })]
		if !flame.Applies(trace) {
			t.Error("got no flame graph, want one of the waits")
		}
		sums, err := profile.Sum(t.Context(), trace, trace.Profiles[0], model.Everything(), profile.Filter{})
		check(t, err)
		want := []model.SampleTotal{{}, {Count: 1, Weight: int64(50 * ms)}, {Count: 2, Weight: int64(100 * ms)}}
		if got := sums.ByStack; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestAFormatMayKnowOnlyItsLongWaits(t *testing.T) {
	log := newLog()
	holder, first, second := log.Thread(1), log.Thread(2), log.Thread(3)
	log.AppendWaits([]sched.Period{
		{Range: model.Range{From: 12 * ms, To: 62 * ms}, Thread: second, Reason: onLock, Waker: first},
		{Range: model.Range{From: 10 * ms, To: 60 * ms}, Thread: holder, Reason: onDisk},
		{Range: model.Range{From: 11 * ms, To: 61 * ms}, Thread: first, Reason: onLock, Waker: holder},
	}, unknown)
	trace := analysis.Enrich(&model.Trace{Duration: 100 * ms, Threads: log.Snapshot(model.Range{To: 100 * ms}, nil, nil)})
	contains(t, tableText(t, trace, "threads", model.Everything()), "Running=0 s; Runnable=0 s; Lock=50", "Unknown=39")
	contains(t, findingText(t, trace), "Work was held up once", "thread 2 and thread 3 waited for thread 1")
}

func TestAReplayFromACheckpointEqualsOneFromTheStart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	reasons := []model.ReasonID{model.ReasonRunning, model.ReasonRunnable, model.ReasonFinished, onLock, onDisk}
	log := newLog()
	var changes []model.Transition
	var at model.Time
	for range 30_000 {
		at += model.Time(random.IntN(3))
		change := model.Transition{
			Time: at, Thread: log.Thread(random.Uint64N(1 + random.Uint64N(500))), Waker: log.Thread(random.Uint64N(3)),
			Reason: reasons[random.IntN(len(reasons))], Stack: model.StackID(random.IntN(200)),
		}
		changes = append(changes, change)
		log.Append(change)
	}
	threads := log.Snapshot(model.Range{To: at + 1}, nil, nil)
	log.Append(model.Transition{Time: at, Thread: 1, Reason: onLock}) // which the snapshot must not see

	for range 20 {
		from := model.Time(random.Int64N(int64(at)))
		r := model.Range{From: from, To: min(from+1+model.Time(random.IntN(5000)), at+1)}
		// Weighting each time by its thread, reason and stack makes one sum that any mix-up changes.
		weigh := func(p sched.Period) int64 {
			if p.Reason == model.ReasonFinished {
				return 0
			}
			if p.Reason == model.ReasonRunning {
				p.Stack = 0
			}
			return int64(p.Clip(r).Length()) * int64(p.Thread) * int64(p.Reason) * int64(p.Stack+1)
		}
		var got, want int64
		check(t, sched.Periods(t.Context(), threads, threads.History, r, func(p sched.Period) { got += weigh(p) }))
		until := map[model.ThreadID]model.Time{}
		for _, change := range slices.Backward(changes) {
			to, seen := until[change.Thread]
			if !seen {
				to = r.To
			}
			whole := model.Range{From: change.Time, To: to}
			want += weigh(sched.Period{Range: whole, Thread: change.Thread, Reason: change.Reason, Stack: change.Stack})
			until[change.Thread] = change.Time
		}
		if got != want {
			t.Errorf("%v: got %d, want %d", r, got, want)
		}
	}
}
