package events

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"fermata/model"
)

// A test event is a time of four bytes, a type, a thread and two letters.
const eventSize = 8

type codec struct{}

func (codec) Decode(events []model.Event, page model.Page, data []byte) []model.Event {
	for at := 0; at < len(data); at += eventSize {
		events = append(events, model.Event{
			Time: model.Time(binary.BigEndian.Uint32(data[at:])), Offset: page.Offset + int64(at), Stream: page.Stream,
			Type: int32(data[at+4]), Thread: int64(data[at+5]), Data: data[at+6 : at+8],
		})
	}
	return events
}

func (codec) Describe(text []byte, event model.Event) []byte { return append(text, event.Data...) }

func (codec) Matcher(contains func([]byte) bool) func(*model.Event) bool {
	return func(event *model.Event) bool { return contains(event.Data) }
}

// randomTrace has streams of very different speeds, ties, and events out of order inside their pages.
func randomTrace(random *rand.Rand) (trace *model.Trace, sorted []model.Event, data []byte) {
	events := &model.Events{Streams: []string{"0", "1", "2"}, Types: []string{"run", "Stop"}, Codec: codec{}}
	events.ThreadName = func(thread int64) string { return []string{"", "Main", "worker"}[thread] }
	clocks := make([]int, 3)
	for range 1 + random.IntN(150) {
		stream := random.IntN(3)
		page := model.Page{Offset: int64(len(data)), Stream: int32(stream), Count: 1 + random.Int32N(12), Earliest: model.Forever}
		for range page.Count {
			clocks[stream] += random.IntN(1 + stream*stream*10)
			t := model.Time(clocks[stream] + random.IntN(4))
			page.Earliest, page.Last = min(page.Earliest, t), max(page.Last, t)
			data = append(binary.BigEndian.AppendUint32(data, uint32(t)), byte(random.IntN(2)), byte(random.IntN(3)),
				"aBs"[random.IntN(3)], "aBs"[random.IntN(3)])
		}
		page.Size, page.Checksum = page.Count*eventSize, model.Checksum(data[page.Offset:])
		events.Pages.Append(page)
		sorted = codec{}.Decode(sorted, page, data[page.Offset:])
	}
	events.Input = bytes.NewReader(data)
	slices.SortFunc(sorted, byKey)
	return &model.Trace{Events: events, Duration: sorted[len(sorted)-1].Time}, sorted, data
}

func sameEvents(a, b []model.Event) bool {
	return slices.EqualFunc(a, b, func(a, b model.Event) bool { return KeyOf(a) == KeyOf(b) })
}

func checkList(t *testing.T, random *rand.Rand, list *List, want []model.Event) {
	t.Helper()
	if list.Len() != int64(len(want)) {
		t.Fatalf("%d events, want %d", list.Len(), len(want))
	}
	for range min(len(want), 30) {
		i, n := random.IntN(len(want)), 1+random.IntN(20)
		from, _ := list.From(KeyOf(want[i]), n)
		before, _ := list.Before(KeyOf(want[i]), n)
		rank, _ := list.Rank(KeyOf(want[i]))
		if !sameEvents(from, want[i:min(i+n, len(want))]) || !sameEvents(before, want[max(i-n, 0):i]) || rank != int64(i) {
			t.Fatalf("wrong around event %d: rank %d", i, rank)
		}
		window, by := Window{List: list, Rows: n, Top: KeyOf(want[i])}, random.IntN(41)-20
		window.Scroll(by)
		top := max(min(i+by, len(want)-n), 0)
		if !sameEvents(window.Events(), want[top:min(top+n, len(want))]) {
			t.Fatalf("scrolling %d from %d does not reach %d", by, i, top)
		}
		target := KeyOf(want[random.IntN(len(want))])
		window.Current = &target
		if window.Reveal(target); window.CurrentRow(window.Events()) < 0 {
			t.Fatalf("%v was not revealed", target)
		}
	}
}

func TestListAndSearchMatchAPlainScan(t *testing.T) {
	queries := map[Query]func(model.Event) bool{
		{Text: "ab"}:                   func(e model.Event) bool { return string(e.Data) == "aB" },
		{Text: "S"}:                    func(e model.Event) bool { return e.Type == 1 || bytes.Contains(e.Data, []byte("s")) },
		{Type: "run", Stream: "2"}:     func(e model.Event) bool { return e.Type == 0 && e.Stream == 2 },
		{Thread: "main"}:               func(e model.Event) bool { return e.Thread == 1 },
		{Thread: "2", Text: "nowhere"}: func(model.Event) bool { return false },
	}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		trace, sorted, _ := randomTrace(random)
		checkList(t, random, All(trace.Events), sorted)
		for query, accepts := range queries {
			hits, err := Search(t.Context(), trace, query, nil)
			if err != nil {
				t.Fatal(err)
			}
			want := slices.DeleteFunc(slices.Clone(sorted), func(e model.Event) bool { return !accepts(e) })
			checkList(t, rand.New(rand.NewPCG(seed, 2)), hits, want)
			if len(want) == 0 {
				continue
			}
			if key, rank, _ := hits.Neighbour(KeyOf(want[len(want)-1]).Next(), 1, true); key != KeyOf(want[0]) || rank != 1 {
				t.Fatalf("%+v does not wrap round", query)
			}
		}
	}
}

func TestAChangedFileIsReported(t *testing.T) {
	trace, _, data := randomTrace(rand.New(rand.NewPCG(1, 1)))
	data[6]++
	if _, err := Search(t.Context(), trace, Query{Text: "a"}, nil); !errors.Is(err, model.ErrInputChanged) {
		t.Errorf("got %v; want %v", err, model.ErrInputChanged)
	}
}

func TestCaseIsIgnoredBeyondASCII(t *testing.T) {
	contains := containing("Пик É")
	for text, want := range map[string]bool{"… пИК é": true, "пик e": false} {
		if got := contains([]byte(text)); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
