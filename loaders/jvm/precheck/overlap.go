package precheck

import (
	"bytes"
	"io"
	"math/bits"

	"fermata/loaders/jvm/scan"
)

// lineHashes remembers where lines stood, by their hashes. Level n takes one hash in 2ⁿ and so forgets that much more
// slowly: a copy of any length is noticed within its first thousandth or so.
type lineHashes [16]*[1024]hashSlot

type hashSlot struct {
	hash   uint64
	offset int64
}

// swap notes a line, and returns the offset of an earlier one with the same hash, or -1.
func (e *lineHashes) swap(hash uint64, offset int64) int64 {
	level := &e[bits.TrailingZeros16(uint16(hash>>32)|1<<15)]
	if *level == nil {
		*level = new([1024]hashSlot)
	}
	slot := &(*level)[hash>>54]
	if slot.hash == hash && slot.offset < offset {
		return slot.offset
	}
	slot.hash, slot.offset = hash, offset
	return -1
}

// Overlap is text that repeats earlier text byte for byte, as where two copies of a log were put in one file.
// Without the whole lines from from up to to, the log is as the JVM wrote it, wherever the copies were cut.
type Overlap struct {
	From, To int64
	Lines    int64
	Settled  bool // to is known

	seam, matched int64 // the bytes between them are known to repeat
	distance      int64
}

const (
	// leastOverlap is how much must repeat of a copy that does not reach the place where it began.
	leastOverlap = 4 << 10
	maxOverlaps  = 1024
)

// comparer compares an input with itself.
type comparer struct {
	input         io.ReaderAt
	here, earlier []byte
}

func (c *comparer) read(offset, size, distance int64) (err error) {
	c.here, err = scan.ReadAt(c.input, c.here, offset, size)
	if err == nil {
		c.earlier, err = scan.ReadAt(c.input, c.earlier, offset-distance, size)
	}
	return err
}

// overlapAt looks for an overlap around an offset, no further back than floor. It returns nil if there is none.
func (c *comparer) overlapAt(offset, distance, floor, size int64) (*Overlap, error) {
	o := &Overlap{seam: offset, matched: offset, distance: distance}
	for limit := max(floor, distance, offset-distance); o.seam > limit; {
		n := min(o.seam-limit, leastOverlap)
		if err := c.read(o.seam-n, n, distance); err != nil {
			return nil, err
		}
		for ; n > 0 && c.here[n-1] == c.earlier[n-1]; n-- {
			o.seam--
		}
		if n > 0 && c.here[n-1] == '\n' { // a part that is cut inside a line is given a line end before the next
			o.seam--
		}
		if n > 0 {
			break
		}
	}
	if differs, err := c.extend(o, min(o.seam+leastOverlap, size)); err != nil || differs {
		return nil, err
	}
	start, err := c.lineStart(o.seam, max(floor, o.seam-distance))
	o.From = start
	return o, err
}

// extend matches up to limit, or until the copy has reached the seam.
func (c *comparer) extend(o *Overlap, limit int64) (differs bool, err error) {
	for limit = min(limit, o.seam+o.distance); o.matched < limit; o.matched += int64(len(c.here)) {
		if err := c.read(o.matched, min(limit-o.matched, scan.PieceSize), o.distance); err != nil {
			return false, err
		}
		if !bytes.Equal(c.here, c.earlier) {
			for i := 0; c.here[i] == c.earlier[i]; i++ {
				o.matched++
			}
			return true, nil
		}
	}
	return false, nil
}

// lineStart returns the start of the line that holds an offset, but nothing before floor.
func (c *comparer) lineStart(offset, floor int64) (_ int64, err error) {
	from := max(offset-leastOverlap, floor)
	c.here, err = scan.ReadAt(c.input, c.here, from, offset-from)
	return from + int64(bytes.LastIndexByte(c.here, '\n')) + 1, err
}

// Settle finds the end of an overlap, unless the copy may go on past size.
func (c *comparer) Settle(o *Overlap, size int64, last bool) (err error) {
	differs, err := c.extend(o, size)
	whole := o.matched >= o.seam+o.distance
	if err != nil || !whole && !differs && !last {
		return err
	}
	o.Settled, o.To = true, o.From+o.distance
	if !whole {
		o.To = o.matched
		if differs {
			o.To, err = c.lineStart(o.matched, o.From)
		}
		if err == nil && o.From < o.seam { // the copy does not bring the line of the seam again
			c.here, err = scan.ReadAt(c.input, c.here, o.From, min(o.To-o.From, 2*leastOverlap))
			o.From += int64(bytes.IndexByte(c.here, '\n')) + 1
		}
		if o.matched-o.seam < leastOverlap {
			o.To = o.From
		}
	}
	for at := o.From; at < o.To && err == nil; at += scan.PieceSize {
		c.here, err = scan.ReadAt(c.input, c.here, at, min(o.To-at, scan.PieceSize))
		o.Lines += int64(bytes.Count(c.here, []byte{'\n'}))
	}
	return err
}
