package model

import "iter"

// State is what a lane is doing. State 0 is idle, or nothing; a LaneStyle names the others.
type State uint8

// BusyStates is how many states besides idle a lane can have. They are numbered from 1.
const BusyStates = 4

// MaxReason is the largest reason that a segment can carry.
const MaxReason = 31

// Phase is what a segment of a lane holds.
type Phase struct {
	State  State
	Reason uint8  // the loader's own code, such as why the previous run stopped; at most MaxReason
	Tag    uint32 // the loader's own number, such as the running thread; 0 is none and costs nothing
}

// Segment is a stretch of a lane in one phase.
type Segment struct {
	Range
	Phase
}

// Totals is the time spent in each busy state; state s is at index s-1.
type Totals [BusyStates]Time

// Shares is the fraction of a column spent in each busy state; state s is at index s-1.
type Shares [BusyStates]float32

// A packed segment: length, then whether it has a tag, its reason and its state.
const (
	stateMask   = 1<<3 - 1
	reasonShift = 3
	taggedBit   = 1 << 8
	lengthShift = 9
	longSpan    = 1<<(32-lengthShift) - 1 // 8 ms; such a segment ends its group, and the next group says when it ended
	groupSize   = 64
)

type laneGroup struct {
	totals       Totals // up to the group's start
	segment, tag uint32 // the group's first segment and tag or, after a packed group, where that one lies
}

// Lane is a gapless sequence of segments, such as the life of a capability or a thread. A copy is a snapshot.
//
// Time in a state is a sum, so a lane needs no tree. Segments take 4 bytes each, in groups of at most 64 whose headers
// hold running totals. The total up to any instant is one header and a short scan, and a column is the difference
// between its two edges, exact to the nanosecond.
type Lane struct {
	starts   Column[Time] // of the groups
	groups   Column[laneGroup]
	segments Column[uint32]
	tags     Column[uint32]
	totals   [stateMask + 1]Time // by state, up to the end
	room     int                 // segments that still fit in the last group
	extent   Range
	length   int // in segments
	isPacked bool
	plain    int // the groups from before it was packed
	packed   packedGroups
}

// NewLane starts a lane at the given instant.
func NewLane(start Time) Lane { return Lane{extent: Range{start, start}} }

// Extent is the time for which the lane is known. What lies outside is unknown, not idle.
func (l *Lane) Extent() Range { return l.extent }

// Len returns the number of segments.
func (l *Lane) Len() int { return l.length }

// Pack has the lane keep its further segments in under a third of the room. They take several times as long to read,
// so it is for traces that would not fit in memory otherwise.
func (l *Lane) Pack() {
	if !l.isPacked {
		l.isPacked, l.plain, l.room = true, l.starts.length, 0
	}
}

// Append adds a segment from the lane's end until the given instant. It adds nothing unless that is later.
func (l *Lane) Append(until Time, phase Phase) {
	length := until - l.extent.To
	if length <= 0 {
		return
	}
	if l.room == 0 {
		l.openGroup()
	}
	l.room--
	l.length++
	l.totals[phase.State&stateMask] += length
	l.extent.To = until
	if length >= longSpan {
		length, l.room = longSpan, 0
	}
	packed := uint32(length)<<lengthShift | uint32(phase.Reason&MaxReason)<<reasonShift | uint32(phase.State&stateMask)
	if phase.Tag != 0 {
		packed |= taggedBit
	}
	if l.isPacked {
		l.packed.open.add(packed, phase.Tag)
		return
	}
	if phase.Tag != 0 {
		l.tags.Append(phase.Tag)
	}
	l.segments.Append(packed)
}

func (l *Lane) openGroup() {
	group := laneGroup{Totals(l.totals[1 : BusyStates+1]), uint32(l.segments.length), uint32(l.tags.length)}
	// A group never crosses a chunk, so that a scan reads one slice.
	l.room = min(groupSize, chunkSize-l.segments.length&(chunkSize-1))
	if l.isPacked {
		if l.packed.open.filled > 0 {
			group.segment, group.tag = l.packed.seal()
		}
		l.room = packedGroupSize
	}
	l.starts.Append(l.extent.To)
	l.groups.Append(group)
}

// group returns a group's segments, at least up to the one that holds t, and the instant at which the last of them
// ends. A packed group is read into *buffer, which is made if it is nil. Its tags are there too if t is Forever.
func (l *Lane) group(g int, t Time, buffer **groupBuffer) (segments []uint32, end Time) {
	next := laneGroup{segment: uint32(l.segments.length)}
	isLast := g+1 == l.groups.length
	end = l.extent.To
	if !isLast {
		next, end = l.groups.At(g+1), l.starts.At(g+1)
	}
	if !l.isPacked || g < l.plain {
		return l.segments.Stretch(int(l.groups.At(g).segment), int(next.segment)), end
	}
	if *buffer == nil {
		*buffer = new(groupBuffer)
	}
	into, start := *buffer, l.starts.At(g)
	switch {
	case isLast:
		*into = l.packed.open
	case t == Forever:
		l.packed.unpack(next.segment, next.tag, Forever, into)
	default:
		end = start + min(l.packed.unpack(next.segment, next.tag, t-start, into), end-start)
	}
	return into.segments[:into.filled], end
}

// laneCursor sums a lane up to instants that never go back.
type laneCursor struct {
	lane     *Lane
	group    int
	groupEnd Time
	buffer   *groupBuffer
	segments []uint32            // from the segment that holds at
	start    Time                // of that segment
	end      Time                // of that segment; zero outside the lane
	at       Time                // the last instant asked for
	totals   [stateMask + 1]Time // up to at
	fetched  uint32              // keeps the loads of prefetch from being optimised away
}

// advance moves to t. Its callers read the totals in place: copying them just after they are written stalls the processor.
func (c *laneCursor) advance(t Time) {
	l := c.lane
	switch {
	case t >= l.extent.To:
		c.totals, c.end = l.totals, 0
		return
	case t <= l.extent.From:
		return
	case c.segments == nil || t >= c.groupEnd:
		group, upTo := Gallop(&l.starts, c.group, t+1)-1, t
		if c.segments != nil && group == c.group { // the instants are close, so all of the group will be needed
			upTo = l.extent.To
		}
		c.group = group
		c.segments, c.groupEnd = l.group(group, upTo, &c.buffer)
		c.start = l.starts.At(c.group)
		*(*Totals)(c.totals[1:]) = l.groups.At(c.group).totals
	default:
		c.totals[c.segments[0]&stateMask] -= c.at - c.start
	}
	// The last segment ends with its group whatever its stored length, which is why long segments need no special case.
	segments := c.segments
	start := c.start
	end := c.groupEnd
	i := 0
	for ; i < len(segments)-1; i++ {
		length := Time(segments[i] >> lengthShift)
		if start+length > t {
			end = start + length
			break
		}
		c.totals[segments[i]&stateMask] += length
		start += length
	}
	c.segments = segments[i:]
	c.start = start
	c.end = end
	c.at = t
	c.totals[segments[i]&stateMask] += t - start
}

const prefetchBatch = 64

// prefetch loads what advance will read for a batch of instants. In a wide view that lies far apart in memory: loads in
// a row wait for it side by side, while each scan would wait alone.
func (c *laneCursor) prefetch(instants []Time) {
	const cacheLine, linesOfAGroup = 64, 4
	l := c.lane
	nexts := make([]int, prefetchBatch)[:len(instants)] // the group after that of each instant
	SearchEach(&l.starts, instants, nexts)
	for _, next := range nexts {
		if 0 < next && next < l.groups.length {
			c.fetched += uint32(l.groups.At(next - 1).totals[0]) + l.groups.At(next).tag
		}
	}
	for _, next := range nexts {
		if next == 0 || next == l.groups.length {
			continue
		}
		place := l.groups.At(next)
		for line := range uint32(linesOfAGroup) {
			if l.isPacked && next > l.plain {
				c.fetched += uint32(l.packed.slabs[place.segment][(place.tag+line*cacheLine)%slabSize])
			} else {
				c.fetched += l.segments.At(max(int(place.segment)-1-int(line)*cacheLine/4, 0))
			}
		}
	}
}

// Totals returns the time that the lane spends in each busy state during r.
func (l *Lane) Totals(r Range) (totals Totals) {
	cursor := laneCursor{lane: l}
	cursor.advance(r.From)
	before := cursor.totals
	cursor.advance(max(r.To, r.From))
	for s := range totals {
		totals[s] = cursor.totals[s+1] - before[s+1]
	}
	return totals
}

// Columns fills shares[i] for the time from edges[i] to edges[i+1]. Edges never go back; a column narrower than a
// nanosecond shows the nanosecond it starts in. Any time in a state at all gives a share above zero.
func (l *Lane) Columns(edges []Time, shares []Shares) {
	c := laneCursor{lane: l}
	c.advance(edges[0])
	for i := 0; i < len(shares); i++ {
		if c.end > 0 && edges[i+1] < c.end { // whole columns inside one segment need no sums
			var full Shares
			if state := c.segments[0] & stateMask; state > 0 && state <= BusyStates {
				full[state-1] = 1
			}
			for ; i < len(shares) && edges[i+1] < c.end; i++ {
				shares[i] = full
			}
			c.advance(edges[i])
			if i == len(shares) {
				return
			}
		}
		if i%prefetchBatch == 0 && edges[i+1] >= c.groupEnd {
			c.prefetch(edges[i+1 : min(i+1+prefetchBatch, len(edges))])
		}
		first, second := c.totals[1], c.totals[2]
		third, fourth := c.totals[3], c.totals[4]
		ahead := &c
		if edges[i+1] == edges[i] {
			peek := c
			peek.buffer = nil
			ahead = &peek
		}
		end := max(edges[i+1], edges[i]+1)
		ahead.advance(end)
		per, after := 1/float32(end-edges[i]), &ahead.totals
		share := &shares[i]
		share[0], share[1] = float32(after[1]-first)*per, float32(after[2]-second)*per
		share[2], share[3] = float32(after[3]-third)*per, float32(after[4]-fourth)*per
	}
}

// Segments yields the segments in order, from the one that holds the given instant.
func (l *Lane) Segments(from Time) iter.Seq[Segment] {
	return func(yield func(Segment) bool) {
		var buffer *groupBuffer
		for g := max(Search(&l.starts, from+1)-1, 0); g < l.groups.length; g++ {
			segments, groupEnd := l.group(g, Forever, &buffer)
			start, tag := l.starts.At(g), 0
			for i, packed := range segments {
				segment := Segment{Range: Range{start, start + Time(packed>>lengthShift)}}
				if i == len(segments)-1 {
					segment.To = groupEnd
				}
				start = segment.To
				tagged := packed&taggedBit != 0
				if tagged {
					tag++
				}
				if segment.To <= from {
					continue
				}
				segment.State = State(packed & stateMask)
				segment.Reason = uint8(packed >> reasonShift & MaxReason)
				if tagged && buffer != nil {
					segment.Tag = buffer.tags[tag-1]
				} else if tagged {
					segment.Tag = l.tags.At(int(l.groups.At(g).tag) + tag - 1)
				}
				if !yield(segment) {
					return
				}
			}
		}
	}
}

// At returns the segment that holds t.
func (l *Lane) At(t Time) (Segment, bool) {
	for segment := range l.Segments(t) {
		return segment, segment.Contains(t)
	}
	return Segment{}, false
}
