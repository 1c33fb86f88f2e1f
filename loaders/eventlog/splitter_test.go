package eventlog_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"fermata/loaders/eventlog"
)

func frame(parts ...any) (out []byte) {
	for _, part := range parts {
		if text, isText := part.(string); isText {
			part = []byte(text)
		}
		out, _ = binary.Append(out, binary.BigEndian, part)
	}
	return out
}

func frameHeader() []byte {
	header := frame("hdrbhetb")
	for _, t := range [][2]uint16{{0, 4}, {18, 14}, {19, eventlog.Variable}, {169, eventlog.Variable}, {300, 1}} {
		header = frame(header, "etb\x00", t, uint32(1), "d", uint32(2), "xy", "ete\x00")
	}
	return frame(header, "hetehdredatb")
}

func frameEvent() []byte { return frame(uint16(0), uint64(5), uint32(1)) }

// frameBlock overstates the block's size by lie.
func frameBlock(capability uint16, lie int, events ...[]byte) []byte {
	body := slices.Concat(events...)
	return frame(uint16(18), uint64(1), uint32(24+len(body)+lie), uint64(9), capability, body)
}

// frames lists each event's capability, with "-" for none, and each piece of damage as !size.
func frames(t *testing.T, data []byte, stride int) string {
	t.Helper()
	input := bytes.NewReader(data)
	splitter := eventlog.NewSplitter(input, 0)
	var out strings.Builder
	for size, last := 0, false; !last; {
		size = min(size+stride, len(data))
		last = size == len(data)
		splitter.Grow(int64(size), last)
		for block, more := splitter.Next(); more; block, more = splitter.Next() {
			if block.Damage != 0 {
				fmt.Fprintf(&out, "!%d ", block.Size)
				continue
			}
			events, err := block.Read(input, nil)
			if err != nil || block.Size > eventlog.MaxBlockSize {
				t.Fatalf("%+v: %v; want a block within the limit", block, err)
			}
			cursor := block.Header.Cursor(events)
			for cursor.Next() {
				out.WriteString(strings.Replace(fmt.Sprint(block.Cap, " "), "65535", "-", 1))
			}
			if rest, damaged := block.Unread(&cursor); damaged {
				fmt.Fprintf(&out, "!%d ", rest.Size)
			}
		}
	}
	if splitter.Err() != nil {
		out.WriteString("error")
	}
	return strings.TrimSpace(out.String())
}

func TestSplitterFrames(t *testing.T) {
	h, e, end, junk := frameHeader(), frameEvent(), []byte{0xFF, 0xFF}, bytes.Repeat([]byte{0x77}, 40)
	late := frame(uint16(0), uint64(1<<35), uint32(1))
	ipe := func(stated int) []byte {
		return frame(uint16(169), uint64(5), uint16(stated), uint64(1), "a\x00\x00\x00\x00\x00\x00")
	}
	for name, c := range map[string]struct {
		parts [][]byte
		want  string
	}{
		"blocks and loose events": {[][]byte{h, e, frameBlock(0, 0, e, e), frameBlock(1, 0), e, frameBlock(2, 0, e), end}, "- 0 0 - 2"},
		"end marker in a block":   {[][]byte{h, frameBlock(0, 0, e, end)}, "0"},
		"a high ID":               {[][]byte{h, frameBlock(0, 0, frame(uint16(300), uint64(1), "x")), end}, "0"},
		"no end marker":           {[][]byte{h, frameBlock(0, 0, e)}, "0 !0"},
		"cut in an event":         {[][]byte{h, frameBlock(0, 0, e, e)[:24+14+5]}, "0 !5"},
		"zero tail":               {[][]byte{h, frameBlock(0, 100, e), make([]byte, 300)}, "0 !300"},
		"restart":                 {[][]byte{h, frameBlock(0, 0, e), end, h, frameBlock(1, 0, e), end}, "0 1"},
		"restart of GHC 9.0":      {[][]byte{frameBlock(0xFFFF, 0, h), e, end, frameBlock(0xFFFF, 0, h), frameBlock(1, 0, e), end}, "- 1"},
		"events while it was off": {[][]byte{frameBlock(0xFFFF, 0, e, e, h), frameBlock(0, 0, e), end,
			frameBlock(0xFFFF, 0, e, h, e), end}, "- - 0 - -"},
		"killed, then restarted":  {[][]byte{h, frameBlock(0, 0, e), h, frameBlock(1, 0, e), end}, "0 !0 1"},
		"damage in a block":       {[][]byte{h, frameBlock(0, 0, e, junk, e), frameBlock(1, 0, e), end}, "0 !54 1"},
		"damage between blocks":   {[][]byte{h, frameBlock(0, 0, e), junk, frameBlock(1, 0, e), end}, "0 !40 1"},
		"bytes missing":           {[][]byte{h, frameBlock(0, 9, e, late, late, junk), frameBlock(1, 0, e), end}, "0 !68 1"},
		"a marker that ends soon": {[][]byte{h, frameBlock(0, 9, e, late, late), frameBlock(1, 0, e), end}, "0 0 0 1"},
		"junk after the end":      {[][]byte{h, frameBlock(0, 0, e), end, junk}, "0 !40"},
		"size too large":          {[][]byte{h, frameBlock(0, 1<<30, e), frameBlock(1, 7, e), frameBlock(2, 0, e), end}, "0 1 2"},
		"size too small":          {[][]byte{h, frameBlock(0, -14, e, e), frameBlock(1, -38, e), end}, "0 - -"},
		"info table lengths":      {[][]byte{h, frameBlock(0, 0, ipe(15), ipe(16), ipe(3), e), end}, "0 0 0 0"},
		"cut in the header":       {[][]byte{h[:50]}, "error"},
		"not a header":            {[][]byte{junk}, "error"},
	} {
		data := slices.Concat(c.parts...)
		for _, stride := range []int{1, 13, len(data)} {
			if got := frames(t, data, stride); got != c.want {
				t.Errorf("%s, %d bytes at a time: got %q, want %q", name, stride, got, c.want)
			}
		}
	}
}

func TestSplitterDividesAHugeBlock(t *testing.T) {
	const count = 200
	message := frame(uint16(19), uint64(5), uint16(60000), make([]byte, 60000))
	data := slices.Concat(frameHeader(), frameBlock(3, 0, bytes.Repeat(message, count)), []byte{0xFF, 0xFF})
	if got := frames(t, data, len(data)); got+" " != strings.Repeat("3 ", count) {
		t.Errorf("got %q; want %d threes", got, count)
	}
}

// countedReads adds up the bytes that are asked of it.
type countedReads struct {
	*bytes.Reader
	total int
}

func (c *countedReads) ReadAt(p []byte, offset int64) (int, error) {
	c.total += len(p)
	return c.Reader.ReadAt(p, offset)
}

func TestLyingSizesDoNotMultiplyTheReading(t *testing.T) {
	const count = 300_000
	data := slices.Concat(frameHeader(), bytes.Repeat(frameBlock(0, 3<<20+1, frameEvent()), count))
	input, blocks := &countedReads{Reader: bytes.NewReader(data)}, 0
	splitter := eventlog.NewSplitter(input, int64(len(data)))
	for block, more := splitter.Next(); more && input.total < 5*len(data); block, more = splitter.Next() {
		if block.Marked {
			blocks++
		}
	}
	if blocks != count {
		t.Errorf("%d blocks after reading %d bytes of %d; want %d blocks", blocks, input.total, len(data), count)
	}
}

func TestHeaderKeepsDescriptionsAndExtraInfo(t *testing.T) {
	header, size, err := eventlog.ParseHeader(append(frameHeader(), frameEvent()...))
	if err != nil || size != len(frameHeader()) ||
		fmt.Sprint(header.Types[4]) != fmt.Sprint(eventlog.EventType{ID: 300, Size: 1, Description: "d", Extra: []byte("xy")}) {
		t.Errorf("got %+v in %d bytes, %v; want type 300 with its extra bytes, in %d",
			header, size, err, len(frameHeader()))
	}
}

func TestCursorDoesNotAllocate(t *testing.T) {
	header, _, _ := eventlog.ParseHeader(frameHeader())
	data, count := bytes.Repeat(frameEvent(), 100), 0
	allocations := testing.AllocsPerRun(9, func() {
		for cursor := header.Cursor(data); cursor.Next(); {
			count++
		}
	})
	if allocations != 0 || count != 1000 {
		t.Errorf("%v allocations for %d events; want none for 1000", allocations, count)
	}
}

func FuzzSplitter(f *testing.F) {
	f.Add(slices.Concat(frameHeader(), frameEvent(), frameBlock(0, 0, frameEvent()), frameBlock(1, 3, frameEvent()),
		[]byte{0xFF, 0xFF}, frameHeader()))
	f.Fuzz(func(t *testing.T, data []byte) {
		frames(t, data, len(data))
		frames(t, data, 11)
	})
}
