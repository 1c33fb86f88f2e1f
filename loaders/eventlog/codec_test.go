package eventlog_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	logs "fermata/internal/testkit/eventlogtest"
	"fermata/loaders/eventlog"
)

func wantEvents(t *testing.T, got, want []eventlog.Event) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d events, want %d", len(got), len(want))
	}
	for i := range want {
		if !logs.Same(got[i], want[i]) {
			t.Fatalf("event %d: got %#v, want %#v", i, got[i], want[i])
		}
	}
}

func TestCorpusSurvivesARoundTrip(t *testing.T) {
	logs.EachInCorpus(t, func(t *testing.T, _ string, log []byte) {
		events, header := logs.Events(t, log), eventlog.NewReader(bytes.NewReader(log)).Header()
		written := logs.LogWith(t, header, events...)
		wantEvents(t, logs.Events(t, written), events)
		if again := eventlog.NewReader(bytes.NewReader(written)).Header(); !reflect.DeepEqual(again.Types, header.Types) {
			t.Errorf("got the types %v, want %v", again.Types, header.Types)
		}
	})
}

// awkwardText mixes scripts, emoji, combining marks, controls and bytes that are not UTF-8.
func awkwardText(random *rand.Rand, size int, nul bool) string {
	pieces := []string{"a", "=", "完了", "🚀", "👩‍👩‍👧", "e\u0301", "\u202e", "\n", "\x1b[2J", `"`, `\`, "\xff", "\xe3\x81", "\x00"}
	if !nul {
		pieces = pieces[:len(pieces)-1]
	}
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()[:size]
}

func awkwardValue(random *rand.Rand, kind eventlog.Kind) (value eventlog.Value) {
	switch kind {
	case eventlog.Text, eventlog.Binary, eventlog.String:
		value.Text = awkwardText(random, random.IntN(40), kind != eventlog.String)
	case eventlog.Strings:
		for range random.IntN(4) {
			value.Strings = append(value.Strings, awkwardText(random, random.IntN(3)*9, false))
		}
	case eventlog.Stack:
		for range random.IntN(256) {
			value.Stack = append(value.Stack, random.Uint32())
		}
	default:
		value.Number = random.Uint64() >> (64 - 8*kind)
	}
	return value
}

func checkPrintable(t *testing.T, header *eventlog.Header, event eventlog.Event) {
	t.Helper()
	printer := eventlog.Printer{Header: header, Environment: true}
	text, object := printer.AppendText(nil, event), printer.AppendJSON(nil, event)
	var decoded struct{ Text string }
	if err := json.Unmarshal(object, &decoded); err != nil || decoded.Text != string(text) || !utf8.Valid(text) || !utf8.Valid(object) {
		t.Fatalf("%s prints as %q and as %q: %v; want the same valid UTF-8", event.ID.Name(), text, object, err)
	}
}

func TestEveryLayoutKeepsAwkwardValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for layout := range eventlog.Layouts() {
		if layout.ID == eventlog.BlockMarker {
			continue
		}
		var written [][]eventlog.Value
		var events []eventlog.Event
		for i := range 30 {
			var values []eventlog.Value
			for _, field := range layout.Fields {
				values = append(values, awkwardValue(random, field.Kind))
			}
			written, events = append(written, values), append(events, logs.With(layout.ID, uint16(i%3), uint64(i+1), values...))
		}
		read := logs.Events(t, logs.Log(t, events...))
		if len(read) != len(events) {
			t.Fatalf("%s: read %d events of %d", layout.Name, len(read), len(events))
		}
		for i, event := range read {
			checkPrintable(t, nil, event)
			for f, field := range layout.Fields {
				if got, found := event.Get(field.Name); !found || !reflect.DeepEqual(got, written[i][f]) {
					t.Fatalf("%s.%s is %+v, want %+v", layout.Name, field.Name, got, written[i][f])
				}
			}
		}
	}
}

func TestLongestPayloads(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var events []eventlog.Event
	for i := range 40 { // more than a block
		events = append(events, logs.With(eventlog.UserMsg, 0, uint64(i+1), eventlog.Value{Text: awkwardText(random, 65535, true)}))
	}
	wantEvents(t, logs.Events(t, logs.Log(t, events...)), events)
	if got, want := events[0].String(), string([]rune(string(events[0].Payload))); got != want {
		t.Errorf("got the text %q, want %q", got, want)
	}
}

func TestUnknownEventsAndTailsAreKept(t *testing.T) {
	header := eventlog.NewHeader([]eventlog.EventType{
		{ID: eventlog.RunThread, Size: 6}, {ID: eventlog.BlockMarker, Size: 16},
		{ID: eventlog.HeapProfSampleString, Size: eventlog.Variable},
		{ID: 250, Size: 2, Description: "From the future", Extra: []byte{1}}, {ID: 4000, Size: eventlog.Variable},
	})
	events := []eventlog.Event{
		{ID: eventlog.RunThread, Time: 1, Payload: []byte{0, 0, 0, 9, 0xAB, 0xCD}},
		{ID: eventlog.HeapProfSampleString, Time: 2, Payload: []byte("\x00\x00\x00\x00\x00\x00\x00\x00\x08TSO\x00more")},
		{ID: 250, Cap: 1, Time: 3, Payload: []byte{1, 2}},
		{ID: 4000, Cap: eventlog.NoCap, Time: 4, Payload: []byte{3}},
	}
	wantEvents(t, logs.Events(t, logs.LogWith(t, header, events...)), events)
	for i, want := range []string{
		`"running thread 9","fields":{"thread":9},"tail":"abcd"}`, `"label":"TSO"},"tail":"6d6f7265"}`,
		`"From the future","fields":{},"tail":"0102"}`, `"Unknown event type 4000","fields":{},"tail":"03"}`,
	} {
		if got := string(eventlog.Printer{Header: header}.AppendJSON(nil, events[i])); !strings.HasSuffix(got, want) {
			t.Errorf("got %s, want it to end in %s", got, want)
		}
	}
}

func TestWriterRefusesWhatWouldBreakTheLog(t *testing.T) {
	var log bytes.Buffer
	writer := eventlog.NewWriter(&log, eventlog.StandardHeader())
	for _, event := range []eventlog.Event{
		{ID: 250}, {ID: eventlog.RunThread, Payload: []byte{1}}, {ID: eventlog.UserMsg, Payload: make([]byte, 65536)},
		{ID: eventlog.BlockMarker, Payload: make([]byte, 14)},
	} {
		if writer.Write(event) == nil {
			t.Errorf("%s of %d bytes was accepted", event.ID.Name(), len(event.Payload))
		}
	}
	if err := writer.Close(); err != nil || !bytes.Equal(log.Bytes(), logs.Log(t)) {
		t.Errorf("the log is not empty and whole: %v", err)
	}
	for id, values := range map[eventlog.ID][]eventlog.Value{
		eventlog.RunThread: {{Number: 1 << 32}}, eventlog.StopThread: {{}}, eventlog.GCEnd: {{}}, 250: nil,
		eventlog.HeapProfSampleString: {{}, {}, {Text: "a\x00b"}}, eventlog.ProfSampleCostCentre: {{}, {}, {Stack: make([]uint32, 256)}},
	} {
		if _, err := eventlog.NewEvent(id, 0, 0, values...); err == nil {
			t.Errorf("%s was made from %d unfit values", id.Name(), len(values))
		}
	}
}

func TestReaderIsTheSameByteByByteAndWhenCut(t *testing.T) {
	events := logs.Events(t, logs.Recorded(t, "unruly"))
	events = slices.Concat(events[:40], events[len(events)-20:])
	log := logs.Log(t, events...)
	reader, count := eventlog.NewReader(iotest.OneByteReader(bytes.NewReader(log))), 0
	for ; reader.Next(); count++ {
		if !logs.Same(reader.Event(), events[count]) {
			t.Fatalf("event %d differs", count)
		}
	}
	if count != len(events) {
		t.Errorf("read %d events of %d", count, len(events))
	}
	previous := 0
	for size := len(logs.Log(t)) - 40; size < len(log); size++ {
		reader, count, damaged := eventlog.NewReader(bytes.NewReader(log[:size])), 0, false
		reader.OnDamage = func(eventlog.Block) { damaged = true }
		for ; reader.Next(); count++ {
			if !logs.Same(reader.Event(), events[count]) {
				t.Fatalf("cut at %d, event %d differs", size, count)
			}
		}
		if count < previous || !damaged && reader.Err() == nil {
			t.Fatalf("cut at %d: %d events after %d, damage reported: %v", size, count, previous, damaged)
		}
		previous = count
	}
}

func TestTextIsThatOfGHCEvents(t *testing.T) {
	// These have changed since Debian's version, and are in the corpus's references. It cannot read the retired sparks.
	differing := []eventlog.ID{eventlog.BlockMarker, eventlog.NonmovingHeapCensus, eventlog.NonmovingPrunedSegments,
		eventlog.TickyCounterDef, eventlog.RunSpark, eventlog.StealSpark}
	var events []eventlog.Event
	for layout := range eventlog.Layouts() {
		var values []eventlog.Value
		for i, field := range layout.Fields {
			value := eventlog.Value{Number: uint64(i + 1), Text: string(rune('1' + i)),
				Strings: []string{"a \"b\"\t\\\x0eH\x7f", "c"}, Stack: []uint32{4, 5}}
			if field.Name == "tag" {
				value.Number = 0x55
			}
			if field.Name == "status" {
				value.Number = uint64(eventlog.BlockedOnBlackHole)
			}
			values = append(values, value)
		}
		if !slices.Contains(differing, layout.ID) {
			events = append(events, logs.With(layout.ID, 2, uint64(len(events)+1), values...))
		}
	}
	_, listing, _ := strings.Cut(logs.Peer(t, logs.Log(t, events...), "show"), "Events:\n")
	lines := strings.Split(strings.TrimSpace(listing), "\n")
	if len(lines) != len(events) {
		t.Fatalf("ghc-events read %d events of %d, ending with %s", len(lines), len(events), lines[len(lines)-1])
	}
	for i, event := range events {
		_, want, _ := strings.Cut(lines[i], ": cap 2: ")
		if got := string(eventlog.Printer{Environment: true}.AppendText(nil, event)); got != want {
			t.Errorf("%s is %q, want %q", event.ID.Name(), got, want)
		}
	}
}

func TestTextOfOlderAndOddEvents(t *testing.T) {
	ghc782 := eventlog.NewHeader([]eventlog.EventType{{ID: eventlog.UserMarker}})
	environment := eventlog.Value{Strings: []string{"A=secret", "=C:=secret", "secret", "B=x=secret"}}
	for _, c := range []struct {
		header *eventlog.Header
		event  eventlog.Event
		want   string
	}{
		{nil, logs.Event(eventlog.StopThread, 0, 1, 4, 2), "stopping thread 4 (stack overflow)"},
		{nil, logs.Event(eventlog.StopThread, 0, 1, 4, 18, 0), "stopping thread 4 (blocked in throwTo)"},
		{nil, logs.Event(eventlog.StopThread, 0, 1, 4, 15, 0), "stopping thread 4 (status 15)"},
		{ghc782, logs.Event(eventlog.StopThread, 0, 1, 4, 8, 0), "stopping thread 4 (blocked reading an MVar)"},
		{ghc782, logs.Event(eventlog.StopThread, 0, 1, 4, 9, 3), "stopping thread 4 (blocked on black hole owned by thread 3)"},
		{nil, eventlog.Event{ID: eventlog.NonmovingHeapCensus, Payload: append([]byte{5}, make([]byte, 12)...)},
			"nonmoving heap census 32: 0 active segments, 0 filled segments, 0 live blocks"},
		{nil, eventlog.Event{ID: eventlog.ProgramArgs, Payload: []byte("\x00\x00\x00\x00é\xff\x00\x00")}, `capset 0: args: ["é�",""]`},
		{nil, eventlog.Event{ID: eventlog.ProgramArgs, Payload: []byte("\x00\x00\x00\x00a\x00b")}, `capset 0: args: ["a","b"]`},
		{nil, logs.With(eventlog.ProgramEnv, 0, 1, eventlog.Value{}, environment),
			`capset 0: env: ["A=(withheld)","=C:=(withheld)","(withheld)","B=(withheld)"]`},
	} {
		if got := string(eventlog.Printer{Header: c.header}.AppendText(nil, c.event)); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func FuzzEvent(f *testing.F) {
	for layout := range eventlog.Layouts() {
		f.Add(uint8(layout.ID), []byte("\x00\x00\x00\x01\x00\x08\x00\x00\x00\x02\x00\x00\x01text\x00more\x00"))
	}
	f.Fuzz(func(t *testing.T, id uint8, payload []byte) {
		event := eventlog.Event{ID: eventlog.ID(id), Payload: slices.Clone(payload)}
		checkPrintable(t, nil, event)
		if layout := event.Layout(); layout != nil {
			for _, field := range layout.Fields {
				event.Get(field.Name)
			}
		}
		event.Thread()
		flip := func(_ eventlog.Role, number uint64) uint64 { return number ^ 1 }
		if once, twice := event.Renumber(flip), event.Renumber(flip); !once || !twice || !bytes.Equal(event.Payload, payload) {
			t.Errorf("renumbering and undoing it gave %x; want %x", event.Payload, payload)
		}
	})
}
