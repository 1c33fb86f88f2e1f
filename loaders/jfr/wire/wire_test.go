package wire

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
)

// reading is what a whole input gave.
type reading struct {
	counts   map[string]int
	events   int
	paths    map[string]bool // of shop.Request
	problems []Problem
}

// visit decodes every field of a value.
func visit(v Value, depth int) {
	v.Text()
	v.Float()
	v.Nanos()
	if depth == 0 {
		return
	}
	for _, field := range v.Fields() {
		visit(field, depth-1)
	}
	for item := range v.Items() {
		visit(item, 0)
	}
}

// read takes the input in steps of a size.
func read(data []byte, step int) (reading, error) {
	return readFrom(bytes.NewReader(data), len(data), step)
}

func readFrom(input io.ReaderAt, length, step int) (reading, error) {
	got := reading{counts: map[string]int{}, paths: map[string]bool{}}
	splitter := Splitter{Input: input, Report: func(p Problem) { got.problems = append(got.problems, p) }}
	reader := Reader{Input: input, Cache: &Cache{}}
	for size := min(step, length); ; {
		segment, found, err := splitter.Next(int64(size), size == length)
		if err != nil || !found && size == length {
			return got, err
		}
		if !found {
			size = min(size+step, length)
			continue
		}
		var chunk Chunk
		var runs []byte
		problems, err := reader.Read(&chunk, segment, func(_ int64, run []byte) { runs = append(runs, run...) })
		if err != nil {
			return got, err
		}
		got.problems = append(got.problems, problems...)
		for event := range chunk.Events(runs) {
			got.counts[event.Type.Name]++
			got.events++
			value := chunk.Value(event.Type, event.Body)
			visit(value, 2)
			if event.Type.Name == "shop.Request" {
				got.paths[value.Get("path").Text()] = true
			}
		}
	}
}

func mustRead(t *testing.T, data []byte, step int) reading {
	t.Helper()
	got, err := read(data, step)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func shop(t testing.TB) []byte { return corpus.Gunzip(t, corpus.Testdata("jfr/flushed.jfr.gz")) }

func TestVarints(t *testing.T) {
	for text, want := range map[string]uint64{
		"\x05":                                 5,
		"\x85\x80\x80\x00":                     5,
		"\xff\xff\xff\xff\x0f":                 math.MaxUint32,
		"\xff\xff\xff\xff\xff\xff\xff\xff\xff": math.MaxUint64,
	} {
		got, next := varint([]byte(text+"\x01"), 0)
		in := cursor{data: []byte(text + "\x01")}
		in.skipVarints(1)
		if got != want || next != len(text) || in.at != next {
			t.Errorf("%q is %d, read up to %d and skipped up to %d; want %d and %d",
				text, got, next, in.at, want, len(text))
		}
	}
}

func TestStringsOfEveryEncoding(t *testing.T) {
	for data, want := range map[string]string{
		"\x00": "", "\x01": "", "\x03\x02\xc3\xa9": "é", "\x05\x01\xe9": "é",
		"\x04\x02\xbd\xb0\x03\xd2\xbd\x03": "🛒",
	} {
		in := cursor{data: []byte(data)}
		if got := in.text(); got != want || in.at != len(data) {
			t.Errorf("%q is %q, up to %d; want %q", data, got, in.at, want)
		}
	}
	got := mustRead(t, shop(t), math.MaxInt32).paths
	for _, path := range []string{"/cart", "/search", "/checkout/confirm-and-pay", "/café/€/🛒"} {
		if !got[path] || len(got) != 4 {
			t.Errorf("the paths are %v, want four with %q", got, path)
		}
	}
}

func TestTicksOfALongChunkDoNotOverflow(t *testing.T) {
	h := Header{Rate: 2_800_000_000, nanosInTick: 1e9 / 2.8e9}
	if got, want := h.Length(3600*h.Rate), int64(3600e9); max(got-want, want-got) > 1 {
		t.Errorf("an hour is %d ns, want %d", got, want)
	}
}

func TestVersion09IsRefusedByName(t *testing.T) {
	_, err := read([]byte(Magic+"\x00\x00\x00\x09"+strings.Repeat("\x00", 100)), 1000)
	if !errors.Is(err, ErrOldVersion) {
		t.Errorf("got %v, want %v", err, ErrOldVersion)
	}
}

func TestDamageLosesLittle(t *testing.T) {
	whole := shop(t)
	all := mustRead(t, whole, math.MaxInt32).events
	zeroed := slices.Clone(whole)
	firstRun := -1
	reader := Reader{Input: bytes.NewReader(whole), Cache: &Cache{}}
	header, _ := ParseHeader(whole)
	segment := Segment{Header: header, From: HeaderSize, To: header.Size}
	_, err := reader.Read(&Chunk{}, segment, func(offset int64, run []byte) {
		if firstRun < 0 && len(run) > 2000 {
			firstRun = int(offset)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	clear(zeroed[firstRun+100:][:300])
	unfinished := slices.Clone(whole)
	unfinished[64] = 7
	cut := whole[:len(whole)-5000]

	for name, c := range map[string]struct {
		data        []byte
		least, most int
		problem     string
	}{
		"twice":                 {slices.Concat(whole, whole), 2 * all, 2 * all, ""},
		"zeroed":                {zeroed, all - 40, all - 1, "damaged"},
		"cut":                   {cut, all / 2, all, "cut short"},
		"cut, then whole":       {slices.Concat(cut, whole), all + all/2, 2 * all, "cut short"},
		"junk between":          {slices.Concat(whole, make([]byte, 999), whole), 2 * all, 2 * all, "no chunk starts"},
		"unfinished, with more": {slices.Concat(unfinished, []byte("not yet counted")), all, all, ""},
		"unfinished, then more": {slices.Concat(unfinished, whole), 2 * all, 2 * all, ""},
	} {
		for _, step := range []int{math.MaxInt32, 7001} {
			got := mustRead(t, c.data, step)
			if got.events < c.least || got.events > c.most {
				t.Errorf("%s: %d events, want %d to %d", name, got.events, c.least, c.most)
			}
			named := slices.ContainsFunc(got.problems, func(p Problem) bool {
				return strings.Contains(p.Message, c.problem)
			})
			if named != (c.problem != "") {
				t.Errorf("%s: the problems are %v, want %q", name, got.problems, c.problem)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	whole := shop(f)
	f.Add(uint32(0), []byte(Magic), uint32(0))
	f.Add(uint32(len(whole)/2), []byte{0xff, 0xff, 0}, uint32(100))
	// Whole files are too large to mutate well, so the fuzzer patches and cuts a real one.
	f.Fuzz(func(t *testing.T, at uint32, patch []byte, cut uint32) {
		data := slices.Clone(whole)
		copy(data[int(at)%len(data):], patch)
		_, err := read(data[:len(data)-int(cut)%len(data)], math.MaxInt32)
		if err != nil && !errors.Is(err, ErrOldVersion) {
			t.Errorf("damage gave the error %v, want only problems", err)
		}
	})
}

// failingInput fails every read after some.
type failingInput struct {
	io.ReaderAt
	reads int
}

func (f *failingInput) ReadAt(p []byte, offset int64) (int, error) {
	f.reads--
	if f.reads < 0 {
		return 0, io.ErrClosedPipe
	}
	return f.ReaderAt.ReadAt(p, offset)
}

func TestAFailedReadIsAnErrorAndNoDamage(t *testing.T) {
	data := slices.Repeat(shop(t), 2)
	for reads := 0; ; reads++ {
		input := &failingInput{bytes.NewReader(data), reads}
		got, err := readFrom(input, len(data), len(data))
		if input.reads >= 0 {
			return
		}
		if !errors.Is(err, io.ErrClosedPipe) || len(got.problems) > 0 {
			t.Fatalf("after %d reads: got %v and %v, want only %v", reads, err, got.problems, io.ErrClosedPipe)
		}
	}
}
