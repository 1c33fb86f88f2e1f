package tuningfork

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"fermata/loaders/tuningfork/synthetic"
	"fermata/model"
	"fermata/model/analysis"
)

// The event types of preamble.
const (
	start, stop           = 0, 1
	localStart, localStop = 2, 3
	point                 = 4
	mark                  = 100_000
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func preamble() []byte {
	return slices.Concat(synthetic.Header(), synthetic.Property(frequencyKey, "1000000000"), synthetic.Timer(start, "plain"),
		synthetic.Type(localStart, "Feedlet Interval Start: local", [4]int{}),
		synthetic.Type(localStop, "Feedlet Interval Stop: local", [4]int{}),
		synthetic.Type(point, "Point: level", [4]int{doubles: 1}, "level"),
		synthetic.Type(mark, "Bookmark: notes", [4]int{texts: 1}, "notes"),
		synthetic.Feedlet(0, "a"), synthetic.Feedlet(1, "b"))
}

// chunk takes ticks and type ids in turn. A point's value and a bookmark's text are its tick.
func chunk(feedlet, sequence int, events ...int) []byte {
	body := synthetic.EventsOf(feedlet, sequence)
	for pair := range slices.Chunk(events, 2) {
		switch body = body.Event(int64(pair[0]), pair[1]); pair[1] {
		case point:
			body = body.Long(int64(math.Float64bits(float64(pair[0]))))
		case mark:
			body = body.Text(fmt.Sprint(pair[0]))
		}
	}
	return body.Chunk(synthetic.Events)
}

func load(t testing.TB, parts ...[]byte) *model.Trace {
	t.Helper()
	trace, err := Format().Bytes(t.Context(), slices.Concat(parts...))
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// sheet returns a table's rows by their first cell.
func sheet(t testing.TB, trace *model.Trace, id string) map[string][]model.Value {
	t.Helper()
	at := slices.IndexFunc(trace.Sheets, func(s model.Sheet) bool { return s.ID == id })
	table, rows := must(trace.Sheets[at].Table(t.Context(), model.Everything())), map[string][]model.Value{}
	for row := range table.Len {
		key := table.Cell(row, 0).String()
		rows[key] = nil
		for column := range table.Headings {
			rows[key] = append(rows[key], table.Cell(row, column))
		}
	}
	return rows
}

func seriesOf(t testing.TB, trace *model.Trace, id string) *model.Series {
	return must(analysis.Tracks(t.Context(), trace, id))[0].Shape.(model.Chart).Layers[0].Series
}

func allEvents(t testing.TB, trace *model.Trace) (events []model.Event) {
	for _, page := range trace.Events.Pages.Between(0, trace.Events.Pages.Len()) {
		events = trace.Events.Codec.Decode(events, page, must(trace.Events.Read(page, nil)))
	}
	equal(t, "listed events", int64(len(events)), trace.EventCount)
	slices.SortStableFunc(events, func(a, b model.Event) int { return cmp.Compare(a.Time, b.Time) })
	return events
}

func listOf(list *model.Intervals) (members []string) {
	for i, member := range list.In(model.Everything()) {
		members = append(members, fmt.Sprintf("%s %d-%d", list.KindAt(i).Name, member.From, member.To))
	}
	return members
}

func spansOf(t testing.TB, trace *model.Trace) []string {
	return listOf(must(analysis.Spans(t.Context(), trace)))
}

// everything prints all that a snapshot can tell.
func everything(t testing.TB, trace *model.Trace) string {
	var out []any
	out = append(out, trace.Duration, trace.Notices, trace.Presets, spansOf(t, trace),
		must(trace.RuntimeStats(t.Context(), model.Everything())).Sections())
	matches := trace.Events.Codec.Matcher(func(text []byte) bool { return len(text) > 2 })
	for _, event := range allEvents(t, trace) {
		if event.Time < 0 || event.Time > trace.Duration {
			t.Errorf("an event at %d is off the axis", event.Time)
		}
		out = append(out, event.Time, string(trace.Events.Codec.Describe(nil, event)), matches(&event))
	}
	for i, at := range trace.Markers.Times.Between(0, trace.Markers.Times.Len()) {
		out = append(out, at, trace.Markers.Name(i))
	}
	for _, s := range trace.Sheets {
		out = append(out, sheet(t, trace, s.ID))
	}
	tracks := slices.Clone(trace.Tracks)
	for _, source := range trace.TrackSources {
		tracks = append(tracks, must(source.Build(t.Context(), ""))...)
	}
	for _, track := range tracks {
		switch shape := track.Shape.(type) {
		case model.Bars:
			for _, row := range shape.Rows {
				out = append(out, track.ID, listOf(row))
			}
		case model.Chart:
			for i := range shape.Layers[0].Series.Len() {
				at, value := shape.Layers[0].Series.Sample(i)
				out = append(out, at, value)
			}
		}
	}
	return fmt.Sprintln(out...)
}

func TestPairing(t *testing.T) {
	for name, test := range map[string]struct {
		chunks [][]byte
		want   []string
	}{
		"nested": {[][]byte{chunk(0, 0, 0, start, 1, start, 2, stop, 5, stop)}, []string{"plain 0-5", "plain 1-2"}},
		"own feedlet first": {[][]byte{chunk(0, 0, 0, start, 2, stop), chunk(1, 0, 1, start, 3, stop)},
			[]string{"plain 0-2", "plain 1-3"}},
		"handed back and forth": {[][]byte{chunk(0, 0, 0, start, 4, stop), chunk(1, 0, 2, stop, 3, start)},
			[]string{"plain 0-2", "plain 3-4"}},
		"start in a later chunk": {[][]byte{chunk(0, 0, 19, stop), chunk(1, 0, 10, start)}, []string{"plain 0-9"}},
		"local timers stay home": {[][]byte{chunk(0, 0, 0, localStart), chunk(1, 0, 2, localStop)}, nil},
		"leftovers":              {[][]byte{chunk(0, 0, 0, stop, 1, start, 2, start, 3, stop)}, []string{"plain 2-3"}},
		"logged out of order":    {[][]byte{chunk(0, 0, 7, start, 9, stop, 0, start, 3, stop)}, []string{"plain 0-3", "plain 7-9"}},
		"negative ticks":         {[][]byte{chunk(0, 0, -5, start, 5, stop)}, []string{"plain 0-10"}},
		"frequency given last": {[][]byte{chunk(0, 0, 1, start, 4, stop), synthetic.Property(frequencyKey, "3")},
			[]string{"plain 0-1000000000"}},
	} {
		equal(t, name, spansOf(t, load(t, preamble(), slices.Concat(test.chunks...))), test.want)
	}
}

// randomFeed returns chunks out of time order, and the spans that a plain scan finds in their events.
func randomFeed(random *rand.Rand) (data []byte, spans []string) {
	type opened struct{ at, feedlet, id int }
	var open []opened
	var events [3][]int
	for tick := range 120 {
		feedlet, id := random.IntN(3), []int{start, start, stop, stop, localStart, localStop, point, mark}[random.IntN(8)]
		events[feedlet] = append(events[feedlet], tick, id)
		match := -1
		for i, o := range open {
			if o.id == id-1 && (o.feedlet == feedlet || id == stop && (match < 0 || open[match].feedlet != feedlet)) {
				match = i
			}
		}
		if id == start || id == localStart {
			open = append(open, opened{tick, feedlet, id})
		} else if match >= 0 {
			spans = append(spans, fmt.Sprintf("%s %d-%d", map[int]string{stop: "plain", localStop: "local"}[id], open[match].at, tick))
			open = slices.Delete(open, match, match+1)
		}
	}
	data = preamble()
	for sequences := [3]int{}; len(events[0])+len(events[1])+len(events[2]) > 0; {
		feedlet := random.IntN(3)
		n := min(len(events[feedlet]), 2*random.IntN(12))
		data = append(data, chunk(feedlet, sequences[feedlet], events[feedlet][:n]...)...)
		events[feedlet], sequences[feedlet] = events[feedlet][n:], sequences[feedlet]+1
	}
	return data, spans
}

// inSteps feeds a decoder a little at a time, reading each snapshot while it goes on.
func inSteps(t testing.TB, data []byte, step func() int) (*model.Trace, error) {
	decoder := Format().New(bytes.NewReader(data))
	var readers sync.WaitGroup
	defer readers.Wait()
	for size := step(); size < len(data); size += step() {
		if err := decoder.Advance(t.Context(), int64(size), false); err != nil {
			return nil, err
		}
		readers.Wait()
		snapshot := decoder.Snapshot()
		readers.Go(func() { everything(t, snapshot) })
	}
	err := decoder.Advance(t.Context(), int64(len(data)), true)
	return decoder.Snapshot(), err
}

func TestRandomFeedsMatchAPlainScanHoweverTheyArrive(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		data, want := randomFeed(random)
		whole := load(t, data)
		equal(t, "spans", slices.Sorted(slices.Values(spansOf(t, whole))), slices.Sorted(slices.Values(want)))
		grown := must(inSteps(t, data, func() int { return 1 + random.IntN(300) }))
		equal(t, "grown", everything(t, grown), everything(t, whole))
	}
}

func TestTheSpanReaderAgreesWithTheSpans(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		data, _ := randomFeed(random)
		trace := load(t, data)
		plain := *trace
		plain.SpanReader = nil
		for _, r := range []model.Range{model.Everything(), {From: model.Time(random.IntN(60)), To: 90}} {
			equal(t, "totals", must(analysis.SpanTotals(t.Context(), trace, r)), must(analysis.SpanTotals(t.Context(), &plain, r)))
		}
		drawn := load(t, data)
		must(analysis.Tracks(t.Context(), drawn, "feedlets"))
		equal(t, "totals of the lanes", must(analysis.SpanTotals(t.Context(), drawn, model.Everything())),
			must(analysis.SpanTotals(t.Context(), &plain, model.Everything())))
		for _, name := range analysis.Names(must(trace.Spans.Get(t.Context()))) {
			want := listOf(must(analysis.SpansNamed(t.Context(), &plain, name)))
			equal(t, name, listOf(must(trace.SpanReader.Named(t.Context(), []string{name}))), want)
			equal(t, name+" when drawn", listOf(must(drawn.SpanReader.Named(t.Context(), []string{name}))), want)
		}
	}
}

func TestARowStandsForTheSpansOfANameOnlyIfItIsAllOfThem(t *testing.T) {
	for name, test := range map[string]struct {
		second []byte
		isRow  bool
		want   []string
	}{
		"alone in its row": {chunk(1, 0, 2, localStart, 3, localStop), true, []string{"plain 0-1"}},
		"beside another":   {chunk(0, 1, 2, localStart, 3, localStop), false, []string{"plain 0-1"}},
		"in a second lane": {chunk(1, 0, 2, start, 3, stop), false, []string{"plain 0-1", "plain 2-3"}},
		"with an open one": {chunk(0, 1, 2, start), true, []string{"plain 0-1"}},
		"in the row above": {chunk(0, 1, 2, start, 3, start, 4, stop, 5, stop), false, []string{"plain 0-1", "plain 2-5", "plain 3-4"}},
	} {
		trace := load(t, preamble(), chunk(0, 0, 0, start, 1, stop), test.second)
		must(analysis.Tracks(t.Context(), trace, "feedlets"))
		row := must(trace.SpanReader.(*feed).drawnRow(t.Context(), []string{"plain"}))
		equal(t, name+": a row", row != nil, test.isRow)
		equal(t, name, listOf(must(analysis.SpansNamed(t.Context(), trace, "plain"))), test.want)
	}
}

// The first blocks of a call are read before any event is known, so a small trace read whole is scanned by the decoder
// alone, and the same trace read in steps is scanned ahead of it.
func TestScanningAheadChangesNothing(t *testing.T) {
	var sound bytes.Buffer
	must(0, synthetic.Workload(&sound, 2*blockSize))
	for seed := range uint64(6) {
		random, data := rand.New(rand.NewPCG(seed, 2)), slices.Clone(sound.Bytes())
		for range 2 * seed {
			copy(data[blockSize/4+random.IntN(len(data)-blockSize/2):],
				[][]byte{chunk(7, 0, 7e12, start)[:30], {0xff}, []byte(chunkMagic)}[random.IntN(3)])
		}
		whole, decoder := load(t, data), Format().New(bytes.NewReader(data))
		must(0, decoder.Advance(t.Context(), blockSize/4, false))
		must(0, decoder.Advance(t.Context(), int64(len(data)), true))
		equal(t, "pages", decoder.Snapshot().Events.Pages, whole.Events.Pages)
		equal(t, "notices", decoder.Snapshot().Notices, whole.Notices)
		equal(t, "markers", decoder.Snapshot().Markers.Times, whole.Markers.Times)
	}
}

func TestOnlyTheChosenOfManyLanesAreBuilt(t *testing.T) {
	data := preamble()
	for feedlet := range maxLanes + 1 {
		data = append(data, chunk(feedlet, 0, feedlet, point)...)
	}
	trace := load(t, data, chunk(900, 1, 2000, start), chunk(5, 1, 2003, stop))
	tracks := must(analysis.Tracks(t.Context(), trace, "feedlets"))
	equal(t, "lanes", len(tracks), shownFeedlets)
	equal(t, "the last", tracks[shownFeedlets-1].ID, "feedlets:900")
	equal(t, "its bars", listOf(must(analysis.Tracks(t.Context(), trace, "feedlets:900"))[0].Shape.(model.Bars).Rows[0]),
		[]string{"plain 2000-2003"})
}

func TestLanesPutSpansAboveThoseInsideThem(t *testing.T) {
	trace := load(t, preamble(), chunk(0, 0, 0, start, 1, localStart, 2, localStop, 3, point, 4, stop))
	var rows [][]string
	for _, row := range must(analysis.Tracks(t.Context(), trace, "feedlets:a"))[0].Shape.(model.Bars).Rows {
		rows = append(rows, listOf(row))
	}
	equal(t, "rows", rows, [][]string{{"plain 0-4"}, {"local 1-2"}, {"Sample 3-3"}})
}

func TestDamageCostsOnlyWhatItTouches(t *testing.T) {
	first, last := chunk(0, 0, 10, start, 20, stop), chunk(1, 0, 50, start, 60, stop)
	middle := chunk(0, 1, 30, start, 40, stop)
	withLength := func(length int) []byte {
		return slices.Concat(middle[:8], synthetic.Body{}.Int(length), middle[12:])
	}
	for name, test := range map[string]struct {
		middle []byte
		events int64
		notice string
	}{
		"junk":             {[]byte("some junk between two chunks"), 4, "no chunk starts here; 28 B skipped"},
		"undefined type":   {chunk(0, 1, 30, point, 31, 77, 32, point), 5, "undefined type 77"},
		"negative length":  {withLength(-1), 4, "length of -1"},
		"absurd length":    {withLength(math.MaxInt32), 4, "length of 2147483647"},
		"a little long":    {withLength(len(middle) + 4), 6, "shorter than it claims"},
		"longer than file": {withLength(1 << 20), 6, "shorter than it claims"},
		"absurd time":      {chunk(0, 1, math.MinInt64, point, 30, point), 5, "many years"},
		"dropped chunks":   {chunk(0, 3, 30, point), 5, "2 of the chunks of a are missing"},
		"lying count":      {synthetic.Body{}.Int(math.MaxInt32).Chunk(synthetic.EventTypes), 4, "definitions is damaged"},
		"another trace":    {synthetic.Timer(point, "other"), 2, "defined again"},
	} {
		trace := load(t, preamble(), first, test.middle, last)
		equal(t, name, trace.EventCount, test.events)
		if len(trace.Notices) != 1 || !strings.Contains(trace.Notices[0].Message, test.notice) {
			t.Errorf("%s: got %v, want a notice of %q", name, trace.Notices, test.notice)
		}
	}
	unknown := synthetic.Body{}.Raw(chunkMagic).Chunk(99)
	equal(t, "notices for an unknown chunk", len(load(t, preamble(), first, unknown, last).Notices), 0)
}

func TestCutAtEveryOffset(t *testing.T) {
	data := slices.Concat(preamble(), chunk(0, 0, 1, start, 2, mark, 3, stop), chunk(1, 0, 0, point, 4, point))
	var events int64
	for size := range data {
		trace, err := Format().Bytes(t.Context(), data[:size])
		everything(t, trace)
		atBoundary := bytes.HasPrefix(data[size:], []byte(chunkMagic))
		if trace.EventCount < events || err == nil && atBoundary != (len(trace.Notices) == 0) {
			t.Fatalf("cut at %d: %d events after %d, notices %v; want no fewer, and a notice unless the cut is between chunks",
				size, trace.EventCount, events, trace.Notices)
		}
		events = trace.EventCount
	}
	equal(t, "events with the last byte missing", events, 4)
}

func TestPropertyValuesAreWithheld(t *testing.T) {
	trace := load(t, preamble(), synthetic.Property("environment.TOKEN", "s3cret"), synthetic.Property("db password", "s3cret"))
	if all := everything(t, trace) + fmt.Sprint(trace.Runtime, trace.Flags); strings.Contains(all, "s3cret") ||
		!strings.Contains(all, "environment.TOKEN") {
		t.Errorf("want the names of properties without their values, got %s", all)
	}
}

func TestAbsurdNamesAreShortened(t *testing.T) {
	trace := load(t, preamble(), synthetic.Timer(8, strings.Repeat("é", 1<<20)), chunk(0, 0, 0, 8, 1, 9))
	if spans := spansOf(t, trace); len(spans) != 1 || len(spans[0]) > 1100 || !strings.HasSuffix(spans[0], "é… 0-1") {
		t.Errorf("got %.2000q; want one name, cut to under 1100 bytes", spans)
	}
}

func TestTextIsCESU8(t *testing.T) {
	equal(t, "text", decodeText([]byte("\xed\xa0\xbd\xed\xb8\x80 \xe9 \x00")), "😀 \uFFFD \x00")
}

func TestAMillionNestedTimers(t *testing.T) {
	const depth = 1_000_000
	var events []int
	for tick := range 2 * depth {
		events = append(events, tick, start+tick/depth)
	}
	trace := load(t, preamble(), chunk(0, 0, events...))
	spans := must(trace.Spans.Get(t.Context()))
	equal(t, "spans", spans.Len(), depth)
	equal(t, "outermost", spans.LengthAt(0), 2*depth-1)
	equal(t, "note", must(analysis.Tracks(t.Context(), trace, "feedlets:a"))[0].Note, "999,984 not drawn")
}

func TestAWorkloadOfManyBatches(t *testing.T) {
	var data bytes.Buffer
	must(0, synthetic.Workload(&data, 2<<20))
	trace := load(t, data.Bytes())
	stops, totals := sheet(t, trace, "event-types"), must(analysis.SpanTotals(t.Context(), trace, model.Everything()))
	for name, longest := range map[string]model.Time{"Audio Task": 69_999, "GC Quantum": 499_999, "GC Cycle": 798_700_000} {
		equal(t, name, float64(totals[name].Count), stops["Interval Stop: "+name][1].Number)
		if got := totals[name].Max; got > longest || got < longest-10 {
			t.Errorf("the longest %s is %d, want about %d", name, got, longest)
		}
	}
}

func TestACancelledBuildLeavesNoMark(t *testing.T) {
	data, _ := randomFeed(rand.New(rand.NewPCG(1, 1)))
	trace := load(t, data)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 {
		if _, err := analysis.Tracks(cancelled, trace, "feedlets"); err == nil {
			t.Fatal("a cancelled build: got no error, want one")
		}
	}
	equal(t, "after cancelling", everything(t, trace), everything(t, load(t, data)))
}

func FuzzDecoder(f *testing.F) {
	f.Add(slices.Concat(preamble(), chunk(0, 0, 1, start, 2, mark, 3, stop), chunk(1, 0, 0, point, 4, stop)), uint8(40))
	f.Add(slices.Concat(preamble(), synthetic.Property("Figure Histogram:H", "plain,level"), chunk(0, 0, 1, point)), uint8(200))
	f.Fuzz(func(t *testing.T, data []byte, step uint8) {
		whole, err := Format().Bytes(t.Context(), data)
		want := everything(t, whole)
		if grown, _ := inSteps(t, data, func() int { return 1 + int(step) + len(data)/8 }); err == nil {
			equal(t, "events when grown", grown.EventCount, whole.EventCount)
			equal(t, "spans when grown", spansOf(t, grown), spansOf(t, whole))
			equal(t, "read again", everything(t, whole), want)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	var data bytes.Buffer
	if err := synthetic.Workload(&data, 64<<20); err != nil {
		b.Fatal(err)
	}
	for name, use := range map[string]func(*model.Trace){
		"index":  func(*model.Trace) {},
		"spans":  func(trace *model.Trace) { must(trace.Spans.Get(b.Context())) },
		"totals": func(trace *model.Trace) { must(analysis.SpanTotals(b.Context(), trace, model.Everything())) },
		"pauses": func(trace *model.Trace) { must(analysis.SpansNamed(b.Context(), trace, "GC Quantum")) },
		"lanes":  func(trace *model.Trace) { must(analysis.Tracks(b.Context(), trace, "feedlets")) },
		"values": func(trace *model.Trace) { must(analysis.Tracks(b.Context(), trace, "values")) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(data.Len()))
			b.ReportAllocs()
			for b.Loop() {
				use(must(Format().Bytes(b.Context(), data.Bytes())))
			}
		})
	}
}

func TestTimesPastTheAxisAreNoticed(t *testing.T) {
	trace := load(t, preamble(), synthetic.Property(frequencyKey, "1"), chunk(0, 0, 0, start, 1<<40, start+1))
	if len(trace.Notices) != 1 || !strings.Contains(trace.Notices[0].Message, "73 years") {
		t.Errorf("notices: %v; want one that says \"73 years\"", trace.Notices)
	}
}
