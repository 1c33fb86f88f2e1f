package ghc

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/rts"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/sched"
)

const (
	ms     = model.Millisecond
	global = eventlog.NoCap
)

func check(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func mentions(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// builder writes a log byte by byte, apart from the project's own writer.
type builder struct {
	sizes map[eventlog.ID]uint16
	data  []byte
	block int // where the open block starts, or 0
	last  model.Time
}

// newLog declares every known type. An override of -1 leaves a type out.
func newLog(overrides map[eventlog.ID]int) *builder {
	b := &builder{sizes: map[eventlog.ID]uint16{}}
	for _, t := range eventlog.StandardHeader().Types {
		b.sizes[t.ID] = t.Size
	}
	for id, size := range overrides {
		if b.sizes[id] = uint16(size); size < 0 {
			delete(b.sizes, id)
		}
	}
	b.data = wire("hdrbhetb")
	for id := range eventlog.ID(1000) {
		if size, declared := b.sizes[id]; declared {
			b.data = append(b.data, wire("etb\x00", uint16(id), size, uint32(4), "some", uint32(0), "ete\x00")...)
		}
	}
	b.data = append(b.data, "hetehdredatb"...)
	return b
}

// wire encodes strings as they are, an int as 32 bits, and sized numbers in their size.
func wire(parts ...any) (out []byte) {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			out = append(out, part...)
		case int:
			out = binary.BigEndian.AppendUint32(out, uint32(part))
		default:
			out, _ = binary.Append(out, binary.BigEndian, part)
		}
	}
	return out
}

func (b *builder) closeBlock() {
	if b.block > 0 {
		copy(b.data[b.block+10:], wire(len(b.data)-b.block, b.last))
	}
	b.block, b.last = 0, 0
}

// on starts a block.
func (b *builder) on(capability uint16) *builder {
	b.closeBlock()
	b.block = len(b.data)
	b.data = append(b.data, wire(uint16(eventlog.BlockMarker), uint64(0), 0, uint64(0), capability)...)
	return b
}

func (b *builder) add(at model.Time, id eventlog.ID, parts ...any) *builder {
	payload := wire(parts...)
	b.data, b.last = append(b.data, wire(uint16(id), at)...), max(b.last, at)
	if b.sizes[id] == eventlog.Variable {
		b.data = append(b.data, wire(uint16(len(payload)))...)
	}
	b.data = append(b.data, payload...)
	return b
}

func (b *builder) stop(at model.Time, thread int, why eventlog.StopStatus) *builder {
	return b.add(at, eventlog.StopThread, thread, uint16(why), 0)
}

func (b *builder) run(from, to model.Time, thread int, why eventlog.StopStatus) *builder {
	return b.add(from, eventlog.RunThread, thread).stop(to, thread, why)
}

// stats describes a collection that copied 1,000 bytes, 600 of them by the busiest thread and 700 in balance.
func (b *builder) stats(at model.Time, generation uint16, threads int) *builder {
	parts := []any{0, generation, uint64(1000), uint64(50), uint64(0), threads, uint64(600), uint64(1000), uint64(700)}
	if b.sizes[eventlog.GCStatsGHC] == 50 {
		parts = parts[:8]
	}
	return b.add(at, eventlog.GCStatsGHC, parts...)
}

// collect writes a leader's events as the runtime does, with the end stamped before the statistics.
func (b *builder) collect(from, to model.Time, generation uint16, threads int) *builder {
	return b.add(from, eventlog.GCStart).add(to+1, eventlog.GCGlobalSync).stats(to+2, generation, threads).add(to, eventlog.GCEnd)
}

func (b *builder) bytes() []byte {
	b.closeBlock()
	return append(slices.Clip(b.data), 0xFF, 0xFF)
}

func load(t testing.TB, data []byte) *model.Trace {
	t.Helper()
	trace, err := Format().Bytes(t.Context(), data)
	check(t, err)
	return analysis.Enrich(trace)
}

func fromCorpus(t testing.TB, name string) []byte {
	t.Helper()
	return corpus.Read(t, corpus.Path(t, "eventlog/"+name+".eventlog"))
}

// recording returns one of the project's own logs.
func recording(t testing.TB, name string) []byte {
	t.Helper()
	packed, err := gzip.NewReader(bytes.NewReader(corpus.Read(t, corpus.Testdata("ghc/"+name+".eventlog.gz"))))
	check(t, err)
	data, err := io.ReadAll(packed)
	check(t, err)
	return data
}

func summary(t testing.TB, trace *model.Trace, r model.Range) *rts.RuntimeStats {
	t.Helper()
	f, err := trace.RuntimeStats(t.Context(), r)
	check(t, err)
	return f.(*rts.RuntimeStats)
}

func findings(t testing.TB, trace *model.Trace) map[string]model.Finding {
	t.Helper()
	found, err := analysis.Findings(t.Context(), trace, model.Everything(), nil)
	check(t, err)
	byID := map[string]model.Finding{}
	for _, finding := range found {
		byID[finding.ID] = finding
	}
	return byID
}

func table(t testing.TB, trace *model.Trace, id string, r model.Range) *model.Table {
	t.Helper()
	i := slices.IndexFunc(trace.Sheets, func(sheet model.Sheet) bool { return sheet.ID == id })
	if i < 0 {
		t.Fatalf("there is no sheet %q", id)
	}
	table, err := trace.Sheets[i].Table(t.Context(), r)
	check(t, err)
	return table
}

func tableText(table *model.Table) string {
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
			fmt.Fprintf(&text, "%s=%s\n", fact.Name, fact.Value)
		}
	}
	return text.String()
}

func track(t testing.TB, trace *model.Trace, id string) model.Track {
	t.Helper()
	tracks, err := analysis.Tracks(t.Context(), trace, id)
	check(t, err)
	if len(tracks) != 1 {
		t.Fatalf("%q gives %d tracks; want 1", id, len(tracks))
	}
	return tracks[0]
}

func laneText(band model.Band) string {
	var text strings.Builder
	for span := range band.Lane.Segments(0) {
		fmt.Fprintf(&text, "%d-%d %s\n", span.From, span.To, band.Style.Label(span))
	}
	return text.String()
}

func allEvents(t testing.TB, index *model.Events) (events []model.Event) {
	t.Helper()
	for _, page := range index.Pages.Between(0, index.Pages.Len()) {
		data, err := index.Read(page, nil)
		check(t, err)
		before := len(events)
		events = index.Codec.Decode(events, page, data)
		equal(t, "events on a page", len(events)-before, int(page.Count))
	}
	return events
}

func eventText(t testing.TB, trace *model.Trace) string {
	t.Helper()
	var text []byte
	for _, e := range allEvents(t, trace.Events) {
		text = append(trace.Events.Codec.Describe(fmt.Appendf(text, "%d %s ", e.Time, trace.Events.Streams[e.Stream]), e), '\n')
	}
	return string(text)
}

// dump runs every lazy function of a trace and prints all that it gives.
func dump(t testing.TB, trace *model.Trace) string {
	t.Helper()
	trace = analysis.Enrich(trace)
	var out strings.Builder
	text, err := json.Marshal([]any{summary(t, trace, model.Everything()), trace.Notices, trace.Runs,
		findings(t, trace), trace.EventCount, trace.Duration})
	check(t, err)
	out.Write(text)
	out.WriteString(eventText(t, trace) + sectionText(summary(t, trace, model.Everything()).Sections()))
	for _, r := range []model.Range{model.Everything(), {From: trace.Duration / 3, To: trace.Duration / 2}} {
		for _, sheet := range trace.Sheets {
			if sheet.Table != nil {
				out.WriteString(tableText(table(t, trace, sheet.ID, r)))
				continue
			}
			sections, err := sheet.Facts(t.Context(), r)
			check(t, err)
			out.WriteString(sectionText(sections))
		}
		sections, err := sched.Explain(t.Context(), trace.Threads, r)
		check(t, err)
		out.WriteString(sectionText(sections))
	}
	for _, pause := range trace.Pauses.In(model.Everything()) {
		sections, err := trace.DescribePause(t.Context(), pause)
		check(t, err)
		fmt.Fprintln(&out, pause.Range, sectionText(sections))
	}
	for i := range trace.Stops.Len() {
		sections, err := trace.DescribeStop(t.Context(), trace.Stops.List.At(i))
		check(t, err)
		fmt.Fprintln(&out, trace.Stops.List.At(i).Range, trace.Stops.PartsAt(i), sectionText(sections))
	}
	if trace.Spans != nil {
		spans, err := trace.Spans.Get(t.Context())
		check(t, err)
		for i := range min(spans.Len(), 4) {
			sections, err := trace.DescribeSpan(t.Context(), spans.At(i))
			check(t, err)
			out.WriteString(sectionText(sections))
		}
	}
	for _, profile := range trace.Profiles {
		samples, err := profile.Samples.Get(t.Context())
		check(t, err)
		fmt.Fprintln(&out, *samples.Stacks)
	}
	dumpTracks(t, &out, trace)
	return out.String()
}

func dumpTracks(t testing.TB, out *strings.Builder, trace *model.Trace) {
	t.Helper()
	tracks := slices.Clone(trace.Tracks)
	for _, source := range trace.TrackSources {
		if source.ID == "derive" {
			continue // it builds nothing without an expression
		}
		built, err := source.Build(t.Context(), "")
		check(t, err)
		tracks = append(tracks, built...)
	}
	for _, track := range tracks {
		fmt.Fprintln(out, track.ID, track.Title, track.Group)
		if band, is := track.Shape.(model.Band); is {
			for state := range band.Style.States {
				fmt.Fprint(out, band.Lane.Totals(model.Everything())[state], " ")
			}
			laneText(band)
			if band.Instants != nil {
				band.Instants(model.Everything())
			}
			_, err := track.Inspect(t.Context(), model.Interval{Range: band.Lane.Extent()})
			check(t, err)
		}
	}
}
