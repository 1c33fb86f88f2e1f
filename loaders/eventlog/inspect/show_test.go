package inspect

import (
	"bytes"
	"context"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	logs "fermata/internal/testkit/eventlogtest"
	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/edit"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
)

const global = eventlog.NoCap

type shower func(context.Context, io.Writer, *ordered.Log, *Listing) error

func incrementally(log []byte) shower {
	return func(ctx context.Context, w io.Writer, _ *ordered.Log, l *Listing) error {
		_, err := Incremental(w, l).Bytes(ctx, log)
		return err
	}
}

func shown(t *testing.T, show shower, log []byte, l Listing) string {
	t.Helper()
	if l.Range == (model.Range{}) {
		l.Range = model.Everything()
	}
	var out strings.Builder
	if err := show(t.Context(), &out, logs.Index(t, log), &l); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d is %.200q, want %.200q", i+1, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Fatalf("got %d lines, want %d", len(gotLines), len(wantLines))
	}
}

func TestShowEqualsTheReferences(t *testing.T) {
	compared := 0
	logs.EachInCorpus(t, func(t *testing.T, path string, log []byte) {
		if reference, err := os.ReadFile(path + ".reference"); err == nil {
			wantText(t, shown(t, Show, log, Listing{Environment: true}), string(reference))
			compared++
		}
	})
	if compared == 0 {
		t.Error("the corpus has no references")
	}
}

func TestListingsEqualThoseOfGHCEvents(t *testing.T) {
	// Versions differ in whether they list blocks, and in two stop statuses.
	versioned := regexp.MustCompile(`(?m)^.*event block: .*\n\n|, size \d+|blocked in throwTo|waiting for data to be globalised`)
	for _, name := range []string{"unruly", "profiled"} {
		log := logs.Recorded(t, name)
		for command, show := range map[string]shower{"show": Show, "show caps": ShowCaps, "show threads": ShowThreads,
			"inc": incrementally(log)} {
			t.Run(name+" "+command, func(t *testing.T) {
				want := logs.Peer(t, log, strings.Fields(command)...)
				wantText(t, versioned.ReplaceAllString(shown(t, show, log, Listing{Environment: true}), ""),
					versioned.ReplaceAllString(want, ""))
			})
		}
	}
}

func message(capability uint16, time uint64, text string) eventlog.Event {
	return logs.With(eventlog.UserMsg, capability, time, eventlog.Value{Text: text})
}

func TestFiltersAndForms(t *testing.T) {
	log := logs.Log(t,
		logs.With(eventlog.ProgramEnv, global, 1, eventlog.Value{}, eventlog.Value{Strings: []string{"KEY=hunter2"}}),
		logs.With(eventlog.ThreadLabel, 0, 2, eventlog.Value{Number: 7}, eventlog.Value{Text: "wörker"}),
		logs.Event(eventlog.RunThread, 1, 3, 7), message(1, 4, "a\x1b[2J\nb"), logs.Event(eventlog.StopThread, 1, 5, 7, 3, 0),
		logs.Event(eventlog.GCStart, 1, 1_002_003_004))
	filter := func(caps, threads, types string) (f Filter) {
		f.SetThreads(strings.Fields(threads))
		if f.SetCaps(strings.Fields(caps)) != nil || f.SetTypes(strings.Fields(types)) != nil {
			t.Fatalf("the filter %q %q is refused", caps, types)
		}
		return f
	}
	const ofThread = "2: cap 0: thread 7 has label \"wörker\"\n3: cap 1: running thread 7\n4: cap 1: a\x1b[2J\nb\n5: cap 1: stopping thread 7 (thread yielding)\n"
	for name, c := range map[string]struct {
		Listing
		want string
	}{
		"thread":    {Listing{Filter: filter("", "7", "")}, ofThread},
		"label":     {Listing{Filter: filter("", "wörker", "")}, ofThread},
		"global":    {Listing{Filter: filter("global", "", "")}, "1: capset 0: env: [\"KEY=(withheld)\"]\n"},
		"types":     {Listing{Filter: filter("1", "", "run-thread 44")}, "3: cap 1: running thread 7\n"},
		"range":     {Listing{Range: model.Range{From: 3, To: 4}}, "3: cap 1: running thread 7\n"},
		"pretty":    {Listing{Filter: filter("", "", "gc"), PrettyTime: true}, "  1s   2ms   3.004us: cap 1: starting GC\n"},
		"terminal":  {Listing{Filter: Filter{Pattern: regexp.MustCompile("^a")}, Terminal: true}, `4: cap 1: a\x1b[2J\nb` + "\n"},
		"on screen": {Listing{Filter: filter("global", "", ""), Terminal: true}, "1: capset 0: env: [\"KEY=(withheld)\"]\n"},
		"secret":    {Listing{Filter: Filter{Pattern: regexp.MustCompile("hunter")}, JSON: true}, ""},
		"environment": {Listing{Filter: filter("global", "", ""), JSON: true, Environment: true},
			`{"time_ns":1,"id":31,"type":"PROGRAM_ENV","text":"capset 0: env: [\"KEY=hunter2\"]","fields":{"capset":0,"env":["KEY=hunter2"]}}` + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			wantText(t, shown(t, Show, log, c.Listing), c.want)
			wantText(t, shown(t, incrementally(log), log, c.Listing), c.want)
		})
	}
	if all := shown(t, Show, log, Listing{JSON: true}); strings.Count(all, "\n") != 6 || strings.Contains(all, "hunter2") {
		t.Errorf("JSON should have a line for each event and no secret:\n%s", all)
	}
	if new(Filter).SetTypes([]string{"banana"}) == nil || new(Filter).SetCaps([]string{"70000"}) == nil {
		t.Error("a filter that can match nothing was accepted")
	}
}

func TestGroupsSurviveSpilling(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	sorter := groupSorter{limit: 3 * (groupPrefix + 1)}
	defer sorter.close()
	for i, letter := range "abcdefghijk" {
		run := sortedRun{}.appendGroup(group(2-i%3), func(text []byte) []byte { return append(text, byte(letter)) })
		if err := sorter.add(t.Context(), run.appendGroup(9, slices.Clip)); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := sorter.writeTo(t.Context(), &out, new(Listing).appendHeading); err != nil || len(sorter.spilled) != 3 {
		t.Fatalf("spilled %d runs: %v; want 3", len(sorter.spilled), err)
	}
	wantText(t, out.String(), "Nothing\ncfiJust 0\nbehkJust 1\nadgj")
}

// exercise runs every command on what may not be a log, and checks that what they write can be read.
func exercise(t *testing.T, data []byte) []Verdict {
	_, _ = Incremental(io.Discard, &Listing{Range: model.Everything()}).Bytes(t.Context(), data)
	log, err := ordered.Scan(t.Context(), bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil
	}
	for _, show := range []shower{Show, ShowCaps, ShowThreads} {
		if err := show(t.Context(), io.Discard, log, &Listing{Range: model.Everything()}); err != nil {
			t.Fatal(err)
		}
	}
	var merged, part bytes.Buffer
	if _, err := edit.Merge(t.Context(), &merged, []edit.Input{{Log: log}, {Log: log}}, edit.MergeOptions{}); err == nil {
		logs.Index(t, merged.Bytes())
	}
	if end := log.Axis("").Duration; edit.Cut(t.Context(), &part, log, model.Range{From: end / 3, To: end/2 + 1},
		edit.CutOptions{}) == nil {
		logs.Index(t, part.Bytes())
	}
	verdicts, err := Validate(t.Context(), log, Machines())
	if err != nil {
		t.Fatal(err)
	}
	return verdicts
}

// smallLog is valid, and has something for every machine under a short header.
func smallLog(t testing.TB) []byte {
	events := slices.Concat(healthyEvents(),
		[]eventlog.Event{message(1, 30, "é"), logs.Event(eventlog.WallClockTime, global, 1, 1, 1000, 0)})
	types := slices.DeleteFunc(eventlog.StandardHeader().Types, func(declared eventlog.EventType) bool {
		return declared.ID != eventlog.BlockMarker &&
			!slices.ContainsFunc(events, func(e eventlog.Event) bool { return e.ID == declared.ID })
	})
	return logs.LogWith(t, eventlog.NewHeader(types), events...)
}

func TestALogCutAnywhereIsIncomplete(t *testing.T) {
	log := smallLog(t)
	for size := range log {
		for _, verdict := range exercise(t, log[:size]) {
			if verdict.Outcome != Incomplete {
				t.Fatalf("cut at %d: %s; want %s", size, verdict, Incomplete)
			}
		}
	}
}

func FuzzCommands(f *testing.F) {
	f.Add(smallLog(f))
	f.Add(slices.Concat(smallLog(f), smallLog(f)))
	f.Fuzz(func(t *testing.T, data []byte) { exercise(t, data) })
}
