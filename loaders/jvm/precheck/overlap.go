package precheck

import (
	"bytes"
	"io"
	"sort"

	"fermata/loaders/jvm/scan"
)

// Overlap is text that repeats earlier text byte for byte, as where two copies of a log were put in one file.
// Without the whole lines between From and To, the log is as the JVM wrote it, wherever the copies were cut.
type Overlap struct {
	From, To int64
	Lines    int64
	settled  bool // To is known

	seam, matched int64 // the bytes between them are known to repeat
	distance      int64
}

const (
	// leastOverlap is how much must repeat of a copy that does not reach the place where it began.
	leastOverlap = 4 << 10
	maxOverlaps  = 1024
)

// findOverlap compares the bytes around an event and its twin. It returns ErrOverlap if they are the same.
func (c *Checker) findOverlap(offset, twin int64) error {
	const bytesPerMiss = 16 << 10 // two outputs in one stream repeat each other all the time
	var floor int64
	if c.rereads == maxRereads {
		floor = c.offset
	}
	if n := len(c.overlaps); n > 0 {
		previous := c.overlaps[n-1]
		if n == maxOverlaps || !previous.settled || offset < max(previous.To, previous.matched) {
			return nil
		}
		floor = max(floor, previous.To)
	}
	if c.misses > maxOverlaps+offset/bytesPerMiss {
		return nil
	}
	for _, o := range c.overlaps { // a third copy carries on the second
		if later := twin + o.distance; o.seam <= later && later < o.matched {
			twin = later
		}
	}
	o, err := c.comparer.overlapAt(offset, offset-twin, floor, c.size)
	if o == nil || err != nil {
		c.misses++
		return err
	}
	c.overlaps = append(c.overlaps, o)
	c.noteFault(o.From)
	return ErrOverlap
}

// OverlapsFrom returns the overlaps that are not yet passed at an offset.
func (c *Checker) OverlapsFrom(offset int64) []*Overlap {
	return c.overlaps[sort.Search(len(c.overlaps), func(i int) bool {
		o := c.overlaps[i]
		return !o.settled || o.From >= offset || o.To > offset
	}):]
}

func (c *Checker) isLeftOut(offset int64) bool {
	ahead := c.OverlapsFrom(offset)
	return len(ahead) > 0 && ahead[0].From <= offset && offset < ahead[0].To
}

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

// Settle finds the end of an overlap, and may move its start on by a line. It reports false while the copy may go on
// past size.
func (c *Checker) Settle(o *Overlap, size int64, last bool) (settled bool, err error) {
	if !o.settled {
		err = c.comparer.findEnd(o, size, last)
	}
	return o.settled, err
}

func (c *comparer) findEnd(o *Overlap, size int64, last bool) (err error) {
	differs, err := c.extend(o, size)
	whole := o.matched >= o.seam+o.distance
	if err != nil || !whole && !differs && !last {
		return err
	}
	o.settled, o.To = true, o.From+o.distance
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
