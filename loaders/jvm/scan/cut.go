package scan

import (
	"bytes"
	"io"

	"fermata/model"
)

// Cutter divides an input into pieces that can be scanned apart.
type Cutter struct {
	Input     io.ReaderAt
	PieceSize int64
	window    []byte
	unwrapper Unwrapper
}

// Cut returns the end of the piece that starts at from: the last end of a line that is not a fragment of a longer one.
func (c *Cutter) Cut(from, size int64, last bool) (end int64, overlong bool, err error) {
	limit := min(from+c.PieceSize, size)
	if limit == size && last {
		return size, false, nil
	}
	for width := int64(1 << 10); ; width *= 8 {
		start := max(limit-width, from)
		c.window, err = ReadAt(c.Input, c.window, start, limit-start)
		if err != nil {
			return from, false, err
		}
		lastEnd := bytes.LastIndexByte(c.window, '\n')
		if settled := c.lastSettled(start == from); settled > 0 {
			return start + int64(settled), false, nil
		}
		switch {
		case start > from:
		case limit-from < c.PieceSize:
			return from, false, nil
		case lastEnd >= 0:
			return from + int64(lastEnd) + 1, false, nil
		case bytes.IndexByte(c.window, '\r') >= 0:
			return from + int64(bytes.LastIndexByte(c.window, '\r')) + 1, false, nil
		default:
			// The end of the line is kept for the next piece, in case the JVM has written there.
			return limit - c.PieceSize/16, true, nil
		}
	}
}

// lastSettled returns the last line end in the window at which neither output stream waits for the rest of a line.
func (c *Cutter) lastSettled(startsLine bool) (settled int) {
	var waiting [2]bool
	end := 0
	for line := range bytes.Lines(c.window) {
		first := end == 0
		end += len(line)
		if first && !startsLine || !Ends(line, "\n") {
			continue
		}
		record := c.unwrapper.Unwrap(line[:len(line)-1])
		waiting[record.Stream] = record.Continues
		if waiting == [2]bool{} {
			settled = end
		}
	}
	return settled
}

func ReadAt(input io.ReaderAt, buffer []byte, offset, size int64) ([]byte, error) {
	return model.AppendAt(buffer[:0], input, offset, size)
}

// PieceSize keeps a piece and its tokens in a core's cache. It is also the longest line that is read whole.
const PieceSize = 256 << 10
