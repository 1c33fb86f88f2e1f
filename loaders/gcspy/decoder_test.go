package gcspy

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
	"fermata/model"
	"fermata/model/heapmap"
)

func sample(t testing.TB, suffix string) []byte {
	data := corpus.Read(t, corpus.Path(t, "gcspy/gcspy-reconstructed."+suffix))
	if suffix != "gz" {
		return data
	}
	plain, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(plain)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestSamplesGiveTheExpectedRun(t *testing.T) {
	var want struct {
		EventNames []string `json:"event_names"`
		Snapshots  []struct {
			Event        int
			Elapsed      model.Time `json:"elapsed_ms"`
			Compensation model.Time `json:"compensation_ms"`
			Spaces       []struct {
				Tiles int
				Used  int     `json:"used_tiles"`
				Sums  []int32 `json:"stream_sums"`
			}
		}
	}
	if err := json.Unmarshal(sample(t, "expected.json"), &want); err != nil {
		t.Fatal(err)
	}
	for _, suffix := range []string{"gz", "server.bin"} {
		data := sample(t, suffix)
		trace, err := Format().Bytes(t.Context(), data)
		if !Format().Detect(data) || err != nil || len(trace.Notices) > 0 || heapmap.Of(trace).Len() != len(want.Snapshots) {
			t.Fatalf("%s: %d snapshots, %v, %v; want %d snapshots and no notice",
				suffix, heapmap.Of(trace).Len(), trace.Notices, err, len(want.Snapshots))
		}
		heap, now := heapmap.Of(trace), model.Time(0)
		for i, snapshot := range want.Snapshots {
			now += (snapshot.Elapsed - snapshot.Compensation) * model.Millisecond
			if heap.Time(i) != now || heap.Name(i) != want.EventNames[snapshot.Event] {
				t.Errorf("%s: snapshot %d is %s at %v; want %s at %v",
					suffix, i, heap.Name(i), heap.Time(i), want.EventNames[snapshot.Event], now)
			}
			for s, space := range snapshot.Spaces {
				sums := make([]int32, len(space.Sums))
				for stream := range sums {
					for _, value := range heap.Values(s, 1+stream, i) {
						sums[stream] += value
					}
				}
				kinds := heap.Values(s, heapmap.KindStream, i)
				used := heap.Space(s, i).Streams[heapmap.KindStream].Count(kinds)[usedTile]
				if len(kinds) != space.Tiles || used != space.Used || !slices.Equal(sums, space.Sums) {
					t.Errorf("%s: snapshot %d, space %d has %d tiles, %d used, sums %v; want %v", suffix, i, s,
						len(kinds), used, sums, space)
				}
			}
		}
		if got := heap.Space(0, 0).Address(65); got != "[40208000-40210000)" {
			t.Errorf("%s: tile 65 is named %q; want [40208000-40210000)", suffix, got)
		}
	}
}

// message joins fields: a byte, an int16, an int as 32 bits, a string with its NUL, or bytes as they are.
func message(fields ...any) (data []byte) {
	for _, field := range fields {
		switch value := field.(type) {
		case string:
			data = append(append(data, value...), 0)
		case int:
			data = binary.BigEndian.AppendUint32(data, uint32(value))
		default:
			data, _ = binary.Append(data, binary.BigEndian, value)
		}
	}
	return data
}

func framed(payload []byte) []byte { return message(len(payload), payload) }

func command(code byte, operands ...any) []byte {
	return framed(request(message(code, message(operands...))...))
}

// smallSpace has a stream of shorts that is a share of a stream of ints.
func smallSpace(tiles int) []byte {
	stream := func(id, dataType, style, maxima byte, name string) []byte {
		return message(id, dataType, name, 0, 100, 0, 0, name+": ", " bytes", style, byte(0), maxima, []byte{255, 0, 0, 0})
	}
	return message(int16(0), "Nursery", "Driver", "Block ", "4K", tiles, "UNUSED", true, int16(2),
		stream(0, 1, variablePercentStyle, 7, "Used"), stream(7, 2, 0, 0, "Room"), bytes.Repeat([]byte("name\x00"), tiles))
}

func smallServer() []byte { return message(int16(1), "About", int16(2), "Start", "End") }

func handshake() []byte {
	return slices.Concat(framed(message([]byte(greeting), "Test")), framed(smallServer()), framed(smallSpace(3)))
}

func smallWire() []byte {
	return slices.Concat(handshake(),
		command(streamData, byte(0), byte(0), 2, []int16{10, -5}), command(streamData, byte(0), byte(7), 3, 40, 40, 40),
		command(summary, byte(0), byte(0), 2, 5, 120), command(spaceInformation, byte(0), "note"),
		command(control, byte(0), 3, []byte{controlUsed | controlLink, controlUsed | controlUnused, controlUnused | controlSeparator}),
		command(eventCounts, 2, 4, 3), command(event, byte(0), 30, 10),
		command(spaceRedefined, smallSpace(5)), command(event, byte(1), 5, 0), command(shutDown))
}

// smallFile is the same run as smallWire, in blocks of seven bytes.
func smallFile() []byte {
	object := func(fields ...any) []byte { return framed(message([]byte(javaMagic), message(fields...))) }
	array := func(letter byte, items ...any) []byte {
		return object(byte(javaArray), []byte("\x72\x00\x02["), letter, make([]byte, 13), message(items...))
	}
	records := message(framed(smallServer()), framed(smallSpace(3)),
		[]byte{streamRecord, 0, 0}, array('S', 2, []int16{10, -5}), array('I', 2, 5, 120),
		[]byte{streamRecord, 0, 7}, array('I', 3, 40, 40, 40), object(byte(javaNull)),
		[]byte{informationRecord, 0}, object(byte(javaString), int16(4), []byte("note")),
		[]byte{controlRecord, 0},
		array('B', 3, []byte{controlUsed | controlLink, controlUsed | controlUnused, controlUnused | controlSeparator}),
		byte(countsRecord), array('I', 2, 4, 3), []byte{eventRecord, 0}, 30, 10,
		byte(redefinedRecord), framed(smallSpace(5)), []byte{eventRecord, 1}, 5, 0)
	data := []byte(javaMagic)
	for block := range slices.Chunk(records, 7) {
		data = message(data, byte(javaShortBlock), byte(len(block)), block)
	}
	return data
}

// dump prints all that can be asked of a trace's heap map, and reads its other parts.
func dump(t testing.TB, trace *model.Trace) string {
	var text strings.Builder
	heap := heapmap.Of(trace)
	for i := range min(heap.Len(), 50) {
		for space := range heap.Spaces() {
			fmt.Fprintln(&text, heap.Name(i), heap.Time(i), heap.Note(space, i), heap.Reported(space, 1, i))
			table, marks := heap.TileTable(space, i), heap.Marks(space, i)
			for row := range min(table.Len, 8) {
				for column := range table.Headings {
					fmt.Fprintf(&text, "%v|", table.Cell(row, column))
				}
				fmt.Fprintln(&text, max(heapmap.TileValue(marks, row), 0))
			}
		}
	}
	if heap.Len() > 0 {
		history, err := heap.TileHistory(t.Context(), 0, 0)
		for cell := 0; err == nil && cell < history.Len*len(history.Headings); cell++ {
			history.Cell(cell/len(history.Headings), cell%len(history.Headings))
		}
		page := trace.Events.Pages.At(0)
		data, err := trace.Events.Read(page, nil)
		if err != nil || heap.Stats(model.Everything()).Snapshots != int(trace.EventCount) {
			t.Fatalf("the events do not match the snapshots: %v", err)
		}
		first := trace.Events.Codec.Decode(nil, page, data)[0]
		fmt.Fprintf(&text, "%s: %s\n", trace.Events.Types[first.Type], trace.Events.Codec.Describe(nil, first))
	}
	return text.String()
}

func TestSmallRun(t *testing.T) {
	const want = `Start 20 ms note [5 120]
0|name|used|25.0%|40 B|0
1|name|used|-12.5%|40 B|1
2|name|unused||40 B|2
End 25 ms note []
0|name|used|||0
1|name|used|||0
2|name|used|||0
3|name|used|||0
4|name|used|||0
Start: 30 ms since the event before, 10 ms of it gathering data
`
	for _, data := range [][]byte{smallWire(), smallFile()} {
		trace, err := Format().Bytes(t.Context(), data)
		if got := dump(t, trace); !Format().Detect(data) || err != nil || len(trace.Notices) > 0 || got != want {
			t.Errorf("%v, %v:\n%s\nwant:\n%s", err, trace.Notices, got, want)
		}
	}
}

func TestEveryCutAndEveryDivision(t *testing.T) {
	for _, data := range [][]byte{smallWire(), smallFile()} {
		whole, _ := Format().Bytes(t.Context(), data)
		silent := 0
		for cut := range data {
			part, err := Format().Bytes(t.Context(), data[:cut])
			if (err == nil) != (heapmap.Of(part).Len() > 0) {
				t.Fatalf("cut at %d: %d snapshots and %v; want an error only if there is no snapshot",
					cut, heapmap.Of(part).Len(), err)
			}
			if first, _, _ := strings.Cut(dump(t, part), "Start:"); !strings.HasPrefix(dump(t, whole), first) {
				t.Fatalf("cut at %d gives other snapshots:\n%s", cut, first)
			}
			if err == nil && len(part.Notices) == 0 {
				silent++
			}
			decoder := Format().New(bytes.NewReader(data))
			_ = decoder.Advance(t.Context(), int64(cut), false)
			if err := decoder.Advance(t.Context(), int64(len(data)), true); err != nil || dump(t, decoder.Snapshot()) != dump(t, whole) {
				t.Fatalf("divided at %d: %v", cut, err)
			}
		}
		if silent > 2 {
			t.Errorf("%d cuts gave no notice, and only those just after an event may", silent)
		}
	}
}

func TestDamageIsReported(t *testing.T) {
	tick := command(event, byte(0), 1, 0)
	for want, test := range map[string]struct {
		damage    []byte
		snapshots int
	}{
		"unknown command 99":    {command(99, 1), 2},
		"without its markers":   {framed([]byte("noise")), 2},
		"space 9, which":        {command(control, byte(9), 0), 2},
		"stream 3 of space 0":   {command(streamData, byte(0), byte(3), 0), 2},
		"damaged message":       {command(streamData, byte(0), byte(7), 1<<30), 2},
		"limit of 1,048,576":    {command(spaceRedefined, int16(0), "", "", "", "", 1<<30, "", true, int16(0)), 2},
		"limit of 64 MiB":       {message(1 << 30), 1},
		"the server's shutdown": {command(shutDown), 1},
	} {
		trace, err := Format().Bytes(t.Context(), slices.Concat(handshake(), tick, test.damage, tick))
		if err != nil || heapmap.Of(trace).Len() != test.snapshots || len(trace.Notices) != 1 ||
			!strings.Contains(trace.Notices[0].Message, want) {
			t.Errorf("%s: %d snapshots, %v, %v", want, heapmap.Of(trace).Len(), trace.Notices, err)
		}
	}
	if Format().Detect(message([]byte(javaMagic), byte(javaShortBlock), byte(9), framed([]byte("other")))) {
		t.Error("another program's Java serialisation was taken for a trace")
	}
}

func FuzzDecoder(f *testing.F) {
	f.Add(smallWire())
	f.Add(smallFile())
	f.Fuzz(func(t *testing.T, data []byte) {
		Format().Detect(data)
		trace, _ := Format().Bytes(t.Context(), data)
		dump(t, trace)
	})
}

func BenchmarkDecode(b *testing.B) {
	data := sample(b, "server.bin")
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := Format().Bytes(b.Context(), data); err != nil {
			b.Fatal(err)
		}
	}
}

func TestGrowthWithoutValuesIsLimited(t *testing.T) {
	r := run{server: &server{spaces: 1}, unfilled: maxUnfilledTiles - 1}
	if err := r.describe(smallSpace(3)); err != nil {
		t.Fatal(err)
	}
	if err := r.redefine(fieldsOf(smallSpace(5))); err == nil || !strings.Contains(err.Error(), "no values came") {
		t.Errorf("one too many: %v; want \"no values came\"", err)
	}
	r.setValues(r.spaces[0], 1, array{[]byte{1}, 1})
	if err := r.redefine(fieldsOf(smallSpace(5))); err != nil {
		t.Errorf("after a value: %v", err)
	}
}

func TestTilesAreLimitedOverAllSpaces(t *testing.T) {
	r := run{server: &server{spaces: 2}, spaces: []*space{{description: &description{heap: &heapmap.Space{Tiles: maxAllTiles - 3}}}}}
	if err := r.describe(smallSpace(4)); err == nil || !strings.Contains(err.Error(), "together") {
		t.Errorf("one too many: %v; want \"together\"", err)
	}
	if err := r.describe(smallSpace(3)); err != nil {
		t.Error(err)
	}
}
