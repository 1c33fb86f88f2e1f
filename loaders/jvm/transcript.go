package jvm

import (
	"bytes"
	"io"
	"slices"
	"sort"
	"sync"

	"github.com/klauspost/compress/s2"
)

const transcriptBlock = 32 << 10

// transcript holds the lines of one writer, as it wrote them. They are compressed, to a fraction of the input's size.
// One goroutine adds to it, and any may read.
type transcript struct {
	mutex  sync.RWMutex
	blocks [][]byte // of whole lines
	ends   []int64
	tail   []byte
	size   int64
	packed []byte // a buffer

	offsets []int64 // of each line in the input
	links   []link
}

// link is how a line is bound to the one before it.
type link uint8

const (
	apart link = iota
	sameArrival
	sameRecord
)

func (t *transcript) add(text []byte, offset int64, bond link) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.tail = append(t.tail, text...)
	t.tail = append(t.tail, '\n')
	t.size += int64(len(text) + 1)
	t.offsets = append(t.offsets, offset)
	t.links = append(t.links, bond)
	if len(t.tail) >= transcriptBlock {
		t.packed = s2.Encode(t.packed[:cap(t.packed)], t.tail)
		t.blocks = append(t.blocks, bytes.Clone(t.packed))
		t.ends = append(t.ends, t.size)
		t.tail = t.tail[:0]
	}
}

// block returns the text of a block, in the buffer if that is large enough. The tail counts as the last.
func (t *transcript) block(buffer []byte, i int) []byte {
	if i == len(t.blocks) {
		return append(buffer[:0], t.tail...)
	}
	text, _ := s2.Decode(buffer[:cap(buffer)], t.blocks[i]) // add wrote it
	return text
}

func (t *transcript) ReadAt(p []byte, offset int64) (read int, err error) {
	t.mutex.RLock()
	defer t.mutex.RUnlock()
	var text []byte
	for read < len(p) {
		at := offset + int64(read)
		if at >= t.size {
			return read, io.EOF
		}
		i := sort.Search(len(t.ends), func(i int) bool { return t.ends[i] > at })
		if i > 0 {
			at -= t.ends[i-1]
		}
		text = t.block(text, i)
		read += copy(p[read:], text[at:])
	}
	return read, nil
}

// reversed puts the last line first. Lines that are bound at least so tightly keep their order.
func (t *transcript) reversed(keep link) *transcript {
	reversed := new(transcript)
	var group [][]byte
	number := len(t.offsets)
	for i := len(t.blocks); i >= 0; i-- {
		for _, line := range slices.Backward(slices.Collect(bytes.Lines(t.block(nil, i)))) {
			number--
			group = append(group, bytes.TrimSuffix(line, []byte("\n")))
			if t.links[number] >= keep && number > 0 {
				continue
			}
			for j := range group {
				reversed.add(group[len(group)-1-j], t.offsets[number+j], apart)
			}
			group = group[:0]
		}
	}
	return reversed
}

// volume is a transcript as far as it had been written.
type volume struct {
	*transcript
	size  int64
	lines int
}

// volumes is transcripts one after another. The last may grow.
type volumes []volume

// offsetOf returns where a line, counted from 1, stands in the input.
func (v volumes) offsetOf(line int64) int64 {
	for _, volume := range v[:len(v)-1] {
		if line <= int64(volume.lines) {
			return volume.offsets[line-1]
		}
		line -= int64(volume.lines)
	}
	offsets := v[len(v)-1].offsets
	return offsets[min(line, int64(len(offsets)))-1]
}
