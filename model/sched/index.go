package sched

import (
	"context"
	"encoding/binary"
	"slices"
	"sort"
	"sync"

	"fermata/model"
)

const (
	// A slice has at least so many transitions, which take about a millisecond to replay, and so many for each thread
	// that is alive, so that checkpoints stay small beside the trace.
	sliceTransitions     = 1 << 14
	transitionsPerThread = 8

	livesInChunk = 1 << 12
)

// index is what one replay of a whole trace leaves behind, so that later questions replay only the slices of time at
// the ends of their range. It has a few dozen bytes for each thread, and a checkpoint before each slice.
//
// A checkpoint also says how each of its states came to end. A slice therefore yields the same whole periods as a
// replay from the start, although what a wait was for may show only long after the slice.
type index struct {
	*model.Threads
	lives       [][]life // in the order of their first transitions
	totals      packedTimes
	checkpoints []checkpoint // the last is at Forever
	gaps        model.Column[gap]
	spans       *SpanParts // nil if the threads have none

	recentMutex sync.Mutex
	recent      []*slice // the latest last
}

// life is a thread from its first transition to its last. An ID that comes back after its end has another life.
type life struct {
	model.Range
	id       model.ThreadID
	groups   [groupings]int32
	totals   uint32         // where they are in the index's
	reason   model.ReasonID // in which it spent most time, or ReasonFinished if it spent none
	created  bool           // the trace has its beginning
	finished bool
	internal bool
}

// checkpoint is the threads just before an instant.
type checkpoint struct {
	at        model.Time
	crossings []*crossing
	born      int32 // the lives so far
	activity  programActivity
	longWaits []Period // of those that lie wholly in the slice after it
}

// crossing is a thread in a state that lasts past a checkpoint. It is shared by all those that it lasts past.
type crossing struct {
	thread        // without its times
	totals uint32 // as the state began
	whole  *Period
}

// totals is a thread's time for each reason, followed by these.
type totals []model.Time

const (
	runsFromEnd = iota + 1
	processFromEnd
)

func (x *index) newTotals() totals { return make(totals, len(x.Reasons)+processFromEnd) }

func (t totals) times() []model.Time  { return t[:len(t)-processFromEnd] }
func (t totals) runs() *model.Time    { return &t[len(t)-runsFromEnd] }
func (t totals) process() *model.Time { return &t[len(t)-processFromEnd] }

// packedTimes holds short lists of times, most of which are zero, in a few bytes each.
type packedTimes []byte

// add returns the place of a list of up to 64 times.
func (p *packedTimes) add(times []model.Time) uint32 {
	place := uint32(len(*p))
	var used uint64
	for i, time := range times {
		if time != 0 {
			used |= 1 << i
		}
	}
	data := binary.AppendUvarint(*p, used)
	for _, time := range times {
		if time != 0 {
			data = binary.AppendUvarint(data, uint64(time))
		}
	}
	*p = data
	return place
}

func (p packedTimes) read(place uint32, times []model.Time) {
	clear(times)
	data := p[place:]
	used, size := binary.Uvarint(data)
	for i := range times {
		if used&(1<<i) != 0 {
			data = data[size:]
			var time uint64
			time, size = binary.Uvarint(data)
			times[i] = model.Time(time)
		}
	}
}

func (x *index) life(number int32) *life { return &x.lives[number/livesInChunk][number%livesInChunk] }

func (x *index) eachLife(yield func(*life) bool) {
	for _, chunk := range x.lives {
		for i := range chunk {
			if !yield(&chunk[i]) {
				return
			}
		}
	}
}

// sliceAt returns the number of the slice that holds an instant.
func (x *index) sliceAt(at model.Time) int {
	after := sort.Search(len(x.checkpoints)-1, func(i int) bool { return x.checkpoints[i].at > at })
	return max(after-1, 0)
}

// indexer builds an index. It is the keeper of its tracker.
type indexer struct {
	tracker
	x        *index
	born     int32
	ended    map[model.ThreadID]uint64 // a bit for each thread that has finished, by its ID over 64
	crossing map[int32]*crossing       // by life, until its state ends
	program  programWatch
	spans    *spanMeter
	long     longWaits
	scratch  totals

	latest    model.Time
	sinceLast int // transitions since the last checkpoint
	sliceFrom model.Time
}

func buildIndex(ctx context.Context, threads *model.Threads) (*index, error) {
	x := &index{Threads: threads, checkpoints: make([]checkpoint, 1)}
	b := &indexer{
		tracker: tracker{Threads: threads, measured: model.Everything()}, x: x, scratch: x.newTotals(),
		ended: map[model.ThreadID]uint64{}, crossing: map[int32]*crossing{}, long: longWaits{within: model.Everything()},
	}
	b.keeper = b
	b.program = newProgramWatch(&b.tracker, programActivity{})
	b.program.gaps = &x.gaps
	var err error
	b.spans, err = newSpanMeter(ctx, &b.tracker)
	if err != nil {
		return nil, err
	}
	b.begin(0)
	err = threads.History.Replay(ctx, model.Everything(), b.take)
	if err != nil {
		return nil, err
	}
	b.addCheckpoint(model.Forever)
	b.program.flush()
	b.end(model.Forever)
	for _, t := range b.threads {
		b.closeLife(t)
	}
	x.spans = b.spans.result()
	return x, nil
}

func (b *indexer) take(change *model.Transition) error {
	if change.Time > b.latest && b.sinceLast >= max(sliceTransitions, transitionsPerThread*len(b.threads)) {
		b.addCheckpoint(change.Time)
	}
	b.latest = change.Time
	b.sinceLast++
	return b.apply(change)
}

func (b *indexer) addCheckpoint(at model.Time) {
	b.x.checkpoints[len(b.x.checkpoints)-1].longWaits = b.long.waits
	b.long.waits = nil
	point := checkpoint{at: at, born: b.born, activity: b.program.programActivity}
	point.crossings = make([]*crossing, len(b.threads))
	for i, t := range b.threads {
		point.crossings[i] = b.cross(t)
	}
	b.x.checkpoints = append(b.x.checkpoints, point)
	b.sinceLast = 0
	b.sliceFrom = at
}

func (b *indexer) cross(t *thread) *crossing {
	earlier := b.crossing[t.life]
	if earlier != nil && earlier.likelyWaker == t.likelyWaker {
		return earlier
	}
	c := &crossing{thread: *t, totals: b.pack(t), whole: new(Period)}
	c.times = nil
	c.spans = nil
	if earlier != nil {
		c.whole = earlier.whole
	}
	b.crossing[t.life] = c
	t.crosses = true
	return c
}

func (b *indexer) pack(t *thread) uint32 {
	copy(b.scratch, t.times)
	*b.scratch.runs() = model.Time(t.runs)
	*b.scratch.process() = model.Time(t.process)
	return b.x.totals.add(b.scratch)
}

// admits passes over a wake-up that comes after its thread has finished.
func (b *indexer) admits(first *model.Transition) bool {
	return first.Kind != model.Wake || b.ended[first.Thread/64]&(1<<(first.Thread%64)) == 0
}

func (b *indexer) added(t *thread, first *model.Transition) {
	if b.born%livesInChunk == 0 {
		b.x.lives = append(b.x.lives, make([]life, 0, livesInChunk))
	}
	// A format that has only waits begins a thread with no more than its first transition.
	created := first.Kind == model.Create || b.WaitsOnly && first.Time > b.Processes[t.process].Recorded.From
	chunk := &b.x.lives[len(b.x.lives)-1]
	*chunk = append(*chunk, life{Range: model.Range{From: t.since}, id: t.id, created: created, internal: t.internal})
	t.life = b.born
	b.born++
	if first.Kind != model.Wake {
		return
	}
	c := b.cross(t) // it has been waiting all along
	for i := range b.x.checkpoints {
		b.x.checkpoints[i].crossings = append(b.x.checkpoints[i].crossings, c)
	}
}

func (b *indexer) moved(t *thread, until model.Time, next model.ReasonID, waker model.ThreadID) {
	if t.crosses {
		*b.crossing[t.life].whole = t.period(until, waker)
		delete(b.crossing, t.life)
		t.crosses = false
	} else if b.program.roles[t.reason].waits && !t.internal && b.long.wants(until-t.since) {
		b.long.add(t.period(until, waker))
	}
	if b.sliceFrom < model.Forever {
		b.program.moved(t, until, next, waker)
	}
	b.spans.moved(t, until)
}

func (b *indexer) finished(t *thread) {
	b.ended[t.id/64] |= 1 << (t.id % 64)
	b.closeLife(t)
}

func (b *indexer) closeLife(t *thread) {
	l := b.x.life(t.life)
	l.To = t.since
	l.totals = b.pack(t)
	l.reason = mainReason(t.times)
	// Such a format also ends every thread with the recording.
	outlivesRecording := b.WaitsOnly && l.To >= b.Processes[t.process].Recorded.To
	l.finished = t.reason == model.ReasonFinished && !outlivesRecording
	b.spans.closed(t)
}

// mainReason returns the reason with the most time, or ReasonFinished if none has any.
func mainReason(times []model.Time) model.ReasonID {
	if most := slices.Max(times); most > 0 {
		return model.ReasonID(slices.Index(times, most))
	}
	return model.ReasonFinished
}
