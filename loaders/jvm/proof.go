package jvm

import (
	"io"
	"sort"

	"fermata/model"
)

// proofreader reads each piece before the builder does, for the two faults that show only in what follows them: an
// overlap of copies, and a damaged stamp. The store cannot take anything back, so the decoder reads the piece again
// without the fault, or the whole input if the fault began in an earlier piece.
type proofreader struct {
	progress
	comparer comparer
	echoes   echoTable
	overlaps []*overlap // in order
	misses   int64      // echoes that were no overlap
	strays   map[strayKey]reading
	fault    int64 // where the earliest new one begins, or noFault
}

// strayKey is a damaged stamp on the first line that has it.
type strayKey struct {
	offset int64
	value  model.Time
}

const noFault = 1<<63 - 1

// progress is what the proofreader knows of the current run.
type progress struct {
	uptime, wall stampWatch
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

func newProofreader(input io.ReaderAt) *proofreader {
	return &proofreader{progress: startOfProof(), comparer: comparer{input: input}, strays: map[strayKey]reading{}, fault: noFault}
}

func startOfProof() progress {
	return progress{uptime: stampWatch{part: hasUptime}, wall: stampWatch{part: hasWall}}
}

// read takes the stamps that are known to be damaged off the tokens, and looks for new faults. An overlap is of use
// only if it begins at floor or later.
func (p *proofreader) read(tokens []token, floor, size int64) error {
	for i := range tokens {
		t := &tokens[i]
		if t.kind < tokenOpen {
			continue
		}
		if t.stamp.pid != p.pid && t.stamp.pid != 0 || t.kind == tokenStart && !p.rotated || t.kind == tokenEnd && t.id == 0 && t.stamp.has == 0 {
			p.endRun()
			p.began, p.pid = t.offset, t.stamp.pid
		}
		switch t.kind {
		case tokenRotation, tokenStart:
			p.rotated = t.kind == tokenRotation
		case tokenClose, tokenEnd:
			if t.length <= absurdTime {
				p.longest = max(p.longest, t.length)
			}
			fallthrough
		case tokenOpen, tokenConcurrent, tokenSafepoint:
			if twin := p.twin(t); twin > p.began {
				if found, err := p.overlapAt(t, twin, floor, size); found || err != nil {
					return err
				}
			}
		}
		if t.stamp.has != 0 && t.stamp.has&mayBeGlued == 0 && (t.kind > tokenClose && t.kind <= tokenStart || t.kind == tokenRegions) {
			if t.stamp.has&hasUptime != 0 {
				p.watch(&p.uptime, t, t.stamp.uptime)
			}
			if t.stamp.has&hasWall != 0 {
				p.watch(&p.wall, t, t.stamp.wall)
			}
		}
	}
	return nil
}

// overlapsFrom returns the overlaps that lie ahead of an offset.
func (p *proofreader) overlapsFrom(offset int64) []*overlap {
	return p.overlaps[sort.Search(len(p.overlaps), func(i int) bool { return p.overlaps[i].from >= offset }):]
}

// twin returns the offset of an earlier line that may be the same as a token's, or -1.
func (p *proofreader) twin(t *token) int64 {
	if t.kind == tokenSafepoint && t.word == nil { // a burst of these, in whole microseconds, repeats by chance
		return -1
	}
	at := t.stamp.uptime + t.stamp.wall
	if t.stamp.has == 0 && t.id == noID {
		// A line alone can repeat by chance, so it goes with the last stamp. A log without any has nothing to go by.
		if at = p.latest; at == 0 {
			return -1
		}
	}
	if t.stamp.has == 0 && t.kind == tokenClose { // in a copy that begins inside this pause, the last stamp is another's
		for _, earlier := range p.closes {
			if earlier.length == t.length && earlier.offset < t.offset {
				return earlier.offset
			}
		}
		p.closes = [...]closing{{t.length, t.offset}, p.closes[0], p.closes[1], p.closes[2]}
	}
	const mix = 0x9e3779b97f4a7c15
	hash := (uint64(at)*mix>>7 ^ uint64(t.length) ^ uint64(t.id+t.size<<20)<<32) * mix
	// Two unified outputs in one stream double every line, which the builder sees to at less cost.
	if twin := p.echoes.swap(hash, t.offset); t.kind <= tokenClose || t.offset-twin > int64(t.size) {
		return twin
	}
	return -1
}

func (p *proofreader) overlapAt(t *token, twin, floor, size int64) (found bool, err error) {
	const bytesPerMiss = 16 << 10 // two outputs in one stream echo each other all the time
	if n := len(p.overlaps); n > 0 {
		if previous := p.overlaps[n-1]; n == maxOverlaps || !previous.settled || t.offset < max(previous.to, previous.matched) {
			return false, nil
		}
		floor = max(floor, p.overlaps[n-1].to)
	}
	if p.misses > maxOverlaps+t.offset/bytesPerMiss {
		return false, nil
	}
	for _, o := range p.overlaps { // a third copy carries on the second
		if later := twin + o.distance; o.seam <= later && later < o.matched {
			twin = later
		}
	}
	o, err := p.comparer.overlapAt(t.offset, t.offset-twin, floor, size)
	if o == nil || err != nil {
		p.misses++
		return false, err
	}
	p.overlaps, p.fault = append(p.overlaps, o), min(p.fault, o.from)
	return true, nil
}

func (p *proofreader) watch(w *stampWatch, t *token, value model.Time) {
	p.latest = value
	if len(p.strays) > 0 {
		if stray, found := p.strays[strayKey{t.offset, value}]; found {
			w.erased = stray
		}
		if w.erased != (reading{}) && w.erased.value == value && w.erased.first <= t.offset && t.offset <= w.erased.last {
			t.stamp.erase(w.part)
			t.traits |= lostStamp
			return
		}
	}
	if stray, found := w.see(value, t.offset, p.longest); found {
		p.condemn(stray)
	}
}

func (p *proofreader) endRun() {
	for _, w := range []*stampWatch{&p.uptime, &p.wall} {
		if stray, found := w.end(); found {
			p.condemn(stray)
		}
	}
	p.longest = 0
}

func (p *proofreader) condemn(stray reading) {
	key := strayKey{stray.first, stray.value}
	if _, known := p.strays[key]; !known {
		p.strays[key], p.fault = stray, min(p.fault, stray.first)
	}
}
