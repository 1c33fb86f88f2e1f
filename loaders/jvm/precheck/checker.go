// Package precheck finds the two faults of a log that show only in what follows them: text that repeats earlier text,
// and a damaged time stamp.
package precheck

import (
	"io"
	"sort"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// Checker reads each piece before the builder does, for the two faults that show only in what follows them: an
// overlap of copies, and a damaged stamp. The store cannot take anything back, so the decoder reads the piece again
// without the fault, or the whole input if the fault began in an earlier piece.
type Checker struct {
	Progress
	Comparer comparer
	hashes   lineHashes
	Overlaps []*Overlap // in order
	misses   int64      // equal hashes that were no overlap
	damaged  map[stampKey]reading
	Fault    int64 // where the earliest new one begins, or NoFault
}

// stampKey is a damaged stamp on the first line that has it.
type stampKey struct {
	offset int64
	value  model.Time
}

const NoFault = 1<<63 - 1

// Progress is what the checker knows of the current run.
type Progress struct {
	Uptime, Wall stampWatch
	began        int64 // the offset of its start; a whole log that comes again is another run
	rotated      bool  // a legacy header is due that is no restart
	latest       model.Time
	longest      model.Time // of its pauses
	pid          int32
	closes       [4]closing // the latest without a stamp, newest first
}

type closing struct {
	length model.Time
	offset int64
}

func NewChecker(input io.ReaderAt) *Checker {
	return &Checker{
		Progress: NewProgress(), Comparer: comparer{input: input}, damaged: map[stampKey]reading{}, Fault: NoFault,
	}
}

func NewProgress() Progress {
	return Progress{Uptime: stampWatch{part: scan.HasUptime}, Wall: stampWatch{part: scan.HasWall}}
}

// Read takes the stamps that are known to be damaged off the tokens, and looks for new faults. An overlap is of use
// only if it begins at floor or later.
func (p *Checker) Read(tokens []scan.Token, floor, size int64) error {
	for i := range tokens {
		t := &tokens[i]
		if t.Kind < scan.TokenOpen {
			continue
		}
		// In a log with stamps, a line without one is where a copy was cut.
		countsAnew := t.Kind == scan.TokenEnd && t.ID == 0 && t.Stamp.Has == 0 && p.latest == 0
		if t.Stamp.PID != p.pid && t.Stamp.PID != 0 || t.Kind == scan.TokenStart && !p.rotated || countsAnew {
			p.EndRun()
			p.began, p.pid = t.Offset, t.Stamp.PID
		}
		switch t.Kind {
		case scan.TokenRotation, scan.TokenStart:
			p.rotated = t.Kind == scan.TokenRotation
		case scan.TokenClose, scan.TokenEnd:
			if t.Length <= AbsurdTime {
				p.longest = max(p.longest, t.Length)
			}
			fallthrough
		case scan.TokenOpen, scan.TokenConcurrent, scan.TokenSafepoint:
			if twin := p.twin(t); twin > p.began {
				if found, err := p.overlapAt(t, twin, floor, size); found || err != nil {
					return err
				}
			}
		}
		if t.Stamp.Has != 0 && t.Stamp.Has&scan.MayBeGlued == 0 &&
			(t.Kind > scan.TokenClose && t.Kind <= scan.TokenStart || t.Kind == scan.TokenRegions) {
			if t.Stamp.Has&scan.HasUptime != 0 {
				p.watch(&p.Uptime, t, t.Stamp.Uptime)
			}
			if t.Stamp.Has&scan.HasWall != 0 {
				p.watch(&p.Wall, t, t.Stamp.Wall)
			}
		}
	}
	return nil
}

// OverlapsFrom returns the overlaps that lie ahead of an offset.
func (p *Checker) OverlapsFrom(offset int64) []*Overlap {
	return p.Overlaps[sort.Search(len(p.Overlaps), func(i int) bool { return p.Overlaps[i].From >= offset }):]
}

// twin returns the offset of an earlier line that may be the same as a token's, or -1.
func (p *Checker) twin(t *scan.Token) int64 {
	if t.Kind == scan.TokenSafepoint && t.Word == nil { // a burst of these, in whole microseconds, repeats by chance
		return -1
	}
	at := t.Stamp.Uptime + t.Stamp.Wall
	if t.Stamp.Has == 0 && t.ID == hotspot.NoID {
		// A line alone can repeat by chance, so it goes with the last stamp. A log without any has nothing to go by.
		at = p.latest
		if at == 0 {
			return -1
		}
	}
	if t.Stamp.Has == 0 && t.Kind == scan.TokenClose { // in a copy that begins inside this pause, the last stamp is another's
		for _, earlier := range p.closes {
			if earlier.length == t.Length && earlier.offset < t.Offset {
				return earlier.offset
			}
		}
		p.closes = [...]closing{{t.Length, t.Offset}, p.closes[0], p.closes[1], p.closes[2]}
	}
	const mix = 0x9e3779b97f4a7c15
	hash := (uint64(at)*mix>>7 ^ uint64(t.Length) ^ uint64(t.ID+t.Size<<20)<<32) * mix
	// Two unified outputs in one stream double every line, which the builder sees to at less cost.
	if twin := p.hashes.swap(hash, t.Offset); t.Kind <= scan.TokenClose || t.Offset-twin > int64(t.Size) {
		return twin
	}
	return -1
}

func (p *Checker) overlapAt(t *scan.Token, twin, floor, size int64) (found bool, err error) {
	const bytesPerMiss = 16 << 10 // two outputs in one stream repeat each other all the time
	if n := len(p.Overlaps); n > 0 {
		previous := p.Overlaps[n-1]
		if n == maxOverlaps || !previous.Settled || t.Offset < max(previous.To, previous.matched) {
			return false, nil
		}
		floor = max(floor, p.Overlaps[n-1].To)
	}
	if p.misses > maxOverlaps+t.Offset/bytesPerMiss {
		return false, nil
	}
	for _, o := range p.Overlaps { // a third copy carries on the second
		if later := twin + o.distance; o.seam <= later && later < o.matched {
			twin = later
		}
	}
	o, err := p.Comparer.overlapAt(t.Offset, t.Offset-twin, floor, size)
	if o == nil || err != nil {
		p.misses++
		return false, err
	}
	p.Overlaps = append(p.Overlaps, o)
	p.Fault = min(p.Fault, o.From)
	return true, nil
}

func (p *Checker) watch(w *stampWatch, t *scan.Token, value model.Time) {
	p.latest = value
	if len(p.damaged) > 0 {
		if damaged, found := p.damaged[stampKey{t.Offset, value}]; found {
			w.erased = damaged
		}
		if w.erased != (reading{}) && w.erased.value == value && w.erased.first <= t.Offset && t.Offset <= w.erased.last {
			t.Stamp.Erase(w.part)
			t.Traits |= scan.LostStamp
			return
		}
	}
	if damaged, found := w.see(value, t.Offset, p.longest); found {
		p.markDamaged(damaged)
	}
}

func (p *Checker) EndRun() {
	for _, w := range []*stampWatch{&p.Uptime, &p.Wall} {
		if damaged, found := w.end(); found {
			p.markDamaged(damaged)
		}
	}
	p.longest = 0
}

func (p *Checker) markDamaged(damaged reading) {
	key := stampKey{damaged.first, damaged.value}
	if _, known := p.damaged[key]; !known {
		p.damaged[key] = damaged
		p.Fault = min(p.Fault, damaged.first)
	}
}
