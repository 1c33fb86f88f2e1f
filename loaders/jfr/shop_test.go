package jfr_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"fermata/internal/events"
	"fermata/loaders/jfr"
	"fermata/model"
	"fermata/model/analysis"
)

// The figures in this file are those of the JDK's own jfr view and jfr print. They change when testdata is recorded.

// rowsOf returns the cells of a sheet as text.
func rowsOf(t *testing.T, trace *model.Trace, id string) (rows []string) {
	t.Helper()
	i := slices.IndexFunc(trace.Sheets, func(sheet model.Sheet) bool { return sheet.ID == id })
	if i < 0 {
		t.Fatalf("there is no sheet %q", id)
	}
	table := must(trace.Sheets[i].Table(t.Context(), model.Everything()))
	for row := range table.Len {
		var cells []string
		for column := range table.Headings {
			cells = append(cells, table.Cell(row, column).String())
		}
		rows = append(rows, strings.Join(cells, " | "))
	}
	return rows
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("got %s\nwant %q in it", text, part)
		}
	}
}

func textOf(sections []model.Section) (text string) {
	for _, section := range sections {
		for _, fact := range section.Facts {
			text += fact.Name + " " + fact.Value.String() + "\n"
		}
	}
	return text
}

func TestWaitsAreThoseThatTheJDKLists(t *testing.T) {
	wantIn(t, strings.Join(rowsOf(t, shop(t, "lock"), "waits-by-target"), "\n"),
		"Shop$Ledger | blocked on a monitor | 12 | 3.58 s | 300 ms")
	wantIn(t, strings.Join(rowsOf(t, shop(t, "io"), "waits-by-target"), "\n"),
		"localhost:35117 | reading a socket | 35 | 6.46 s | 205 ms", "sleeping | 67 | 9.48 s | 205 ms")
}

func TestALaneHasWaitsAndNeverRunning(t *testing.T) {
	trace := shop(t, "lock")
	track := must(threadLanes(trace, "worker-0"))[0]
	band := track.Shape.(model.Band)
	if want := "waits from 10 ms"; track.Note != want {
		t.Errorf("the lane's note is %q, want %q", track.Note, want)
	}
	blocked := 0
	for span := range band.Lane.Segments(0) {
		reason := trace.Threads.Reasons[span.Reason]
		if reason.State == model.ThreadRunning || reason.State == model.ThreadRunnable {
			t.Errorf("the thread is %s at %v, which the recording cannot tell", reason.State, span.From)
		}
		if reason.Owned {
			blocked++
			wantIn(t, textOf(must(track.Inspect(t.Context(), model.Interval{Range: span.Range}))),
				"Waited on Shop$Ledger at 0x", "Wait ended by", "Shop.book line")
		}
	}
	if blocked != 3 {
		t.Errorf("it is blocked %d times, want 3", blocked)
	}
}

func TestOnlyTheLockIsAStall(t *testing.T) {
	wantIn(t, findings(t, shop(t, "lock"))["stall"].Headline, "queued for a lock in Shop.book", "stock-auditor")
	if found := findings(t, shop(t, "healthy")); len(found) > 0 {
		t.Errorf("a healthy run has the findings %v, want none", found)
	}
}

// weights sums a profile by the innermost frame, and by thread.
func weights(t *testing.T, trace *model.Trace, id string) (sums map[string]int64, total int64) {
	t.Helper()
	i := slices.IndexFunc(trace.Profiles, func(p model.Profile) bool { return p.ID == id })
	if i < 0 {
		t.Fatalf("there is no profile %q", id)
	}
	samples, sums := must(trace.Profiles[i].Samples.Get(t.Context())), map[string]int64{}
	for _, sample := range samples.Between(0, samples.Len()) {
		if stack := samples.Stacks.At(sample.Stack); len(stack) > 0 {
			sums[samples.Stacks.Frames.At(int(stack[len(stack)-1])).Name] += sample.Weight
		}
		sums[strings.TrimRight(trace.Threads.Label(sample.Thread, sample.Time), "0123")] += sample.Weight
		total += sample.Weight
	}
	return sums, total
}

func TestProfilesNameThePlantedCauses(t *testing.T) {
	sums, total := weights(t, shop(t, "lock"), model.CPUProfile)
	if sums["Shop.price"] != 15 || sums["worker-"] != 15 || total != 17 {
		t.Errorf("the running samples are %v, want 15 of 17 in Shop.price, on the workers", sums)
	}
	sums, total = weights(t, shop(t, "alloc"), "allocation")
	// The JDK gives 92.84 to 4.75, and counts main's first sample too, which is what it allocated before the recording.
	if ratio := float64(sums["Shop.renderInvoice"]) / float64(sums["Shop.wrapGift"]); ratio < 19.5 || ratio > 19.6 {
		t.Errorf("Shop.renderInvoice allocates %.2f times what Shop.wrapGift does, want 19.55", ratio)
	}
	if sums["main"] > total/500 {
		t.Errorf("main allocates %d of %d bytes, want next to none", sums["main"], total)
	}
	sums, total = weights(t, shop(t, "leak"), "old-objects")
	if sums["Shop.remember"] < total*3/4 {
		t.Errorf("the old objects are %v, want most from Shop.remember", sums)
	}
	wantIn(t, rowsOf(t, shop(t, "leak"), "old-objects-by-class")[0], "long[]")
	if sums, _ = weights(t, shop(t, "lock"), "waits"); model.Time(sums["Shop.book"]).String() != "3.58 s" {
		t.Errorf("the waits are %v, want 3.58 s in Shop.book", sums)
	}
}

func TestRequestsAreSpans(t *testing.T) {
	trace := shop(t, "lock")
	spans := must(trace.Spans.Get(t.Context()))
	if want := 1534; spans.Len() != want { // by the program's own count
		t.Fatalf("got %d spans, want %d", spans.Len(), want)
	}
	longest := spans.At(spans.Longest(0, spans.Len()))
	wantIn(t, textOf(must(trace.DescribeSpan(t.Context(), longest))),
		"Label worker-", "Path /", "Response Size", "Shop.serve")

	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		from := model.Time(random.Int64N(int64(trace.Duration)))
		r := model.Range{From: from, To: from + model.Time(random.Int64N(int64(trace.Duration)))}
		var want model.SpanTotal
		for _, span := range spans.In(r) {
			want.Add(model.SpanTotal{Count: 1, Total: span.Length(), Max: span.Length()})
		}
		if got := must(analysis.SpanTotals(t.Context(), trace, r))["shop.Request"]; got != want {
			t.Errorf("the totals of %v are %v, want %v", r, got, want)
		}
	}
}

func TestSpansOfManyPagesAreInOrder(t *testing.T) {
	const copies = 50
	trace := must(fromBytes(bytes.Repeat(shopBytes(t, "flushed"), copies)))
	spans := must(trace.Spans.Get(t.Context()))
	one := must(must(fromBytes(shopBytes(t, "flushed"))).Spans.Get(t.Context()))
	if len(trace.Runs) != copies || spans.Len() != copies*one.Len() {
		t.Fatalf("got %d runs and %d spans, want %d and %d", len(trace.Runs), spans.Len(), copies, copies*one.Len())
	}
	for i, span := range spans.In(model.Everything()) {
		if want := one.At(i % one.Len()).Shift(trace.Runs[i/one.Len()].From); span.Range != want {
			t.Fatalf("span %d is %v, want %v", i, span.Range, want)
		}
	}
}

func TestSearchFindsFieldsStacksAndThreads(t *testing.T) {
	trace := shop(t, "lock")
	for query, want := range map[events.Query]int64{
		{Text: "CAFÉ/€"}: 383,
		{Text: "Shop.book", Type: "jdk.JavaMonitorEnter"}:  12,
		{Thread: "worker-1", Type: "jdk.JavaMonitorEnter"}: 3,
	} {
		if got := must(events.Search(t.Context(), trace, query, nil)).Len(); got != want {
			t.Errorf("%+v finds %d events, want %d", query, got, want)
		}
	}
}

func TestACutRecordingGivesWhatWasFlushed(t *testing.T) {
	data := shopBytes(t, "flushed")
	whole, cut := must(fromBytes(data)), must(fromBytes(data[:len(data)-12_000]))
	if cut.EventCount == 0 || cut.EventCount >= whole.EventCount || cut.Duration >= whole.Duration {
		t.Errorf("got %d events in %v, want some of the %d in %v",
			cut.EventCount, cut.Duration, whole.EventCount, whole.Duration)
	}
	if losses := model.Losses(cut.Notices); len(losses) != 1 || !strings.Contains(losses[0].Message, "cut short") {
		t.Errorf("got the notices %v, want one of the cut", cut.Notices)
	}
	_, err := fromBytes(data[:5000])
	if err == nil || !strings.Contains(err.Error(), "metadata") {
		t.Errorf("a file cut before its metadata gives %v, want an error that says so", err)
	}
}

func TestStridesDoNotChangeTheTrace(t *testing.T) {
	data := slices.Concat(shopBytes(t, "lock"), shopBytes(t, "g1"))
	decoder := jfr.Format().New(bytes.NewReader(data))
	for size := 0; size < len(data); size += 50_001 {
		if err := decoder.Advance(t.Context(), int64(size), false); err != nil {
			t.Fatal(err)
		}
		decoder.Snapshot()
	}
	if err := decoder.Advance(t.Context(), int64(len(data)), true); err != nil {
		t.Fatal(err)
	}
	want := useAll(t, analysis.Enrich(must(fromBytes(data))))
	sameText(t, "in strides", useAll(t, analysis.Enrich(decoder.Snapshot())), want)
}

// sameText lets lines come in any order, since threads that tie in a table are in the order in which they were met.
func sameText(t *testing.T, name, got, want string) {
	t.Helper()
	surplus := map[string]int{}
	for line := range strings.Lines(got) {
		surplus[line]++
	}
	for line := range strings.Lines(want) {
		surplus[line]--
	}
	for line, count := range surplus {
		if count != 0 {
			t.Fatalf("%s: got %q %+d times more than wanted", name, line, count)
		}
	}
}

func FuzzLoad(f *testing.F) {
	recordings := [][]byte{shopBytes(f, "flushed"), shopBytes(f, "g1"), shopBytes(f, "zgc")}
	for which := range recordings {
		f.Add(uint8(which), uint32(40), []byte{0x7f}, uint32(9000), []byte{0xff, 0x03})
	}
	// Whole files are too large to mutate well, so the fuzzer patches real ones.
	f.Fuzz(func(t *testing.T, which uint8, at uint32, patch []byte, at2 uint32, patch2 []byte) {
		data := slices.Clone(recordings[int(which)%len(recordings)])
		copy(data[int(at)%len(data):], patch)
		copy(data[int(at2*7919)%len(data):], patch2)
		if trace, err := fromBytes(data); err == nil {
			useAll(t, analysis.Enrich(trace))
		}
	})
}
