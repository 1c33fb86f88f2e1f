package sched

import (
	"context"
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
	lives       []*[livesInChunk]life // in the order of their first transitions
	born        int32                 // how many there are
	totals      timeTable
	processes   model.Packed // of each row of totals
	spent       model.Packed // likewise: its spentReasons
	checkpoints []checkpoint // the last is at Forever
	gaps        model.Column[gap]
	spans       *SpanParts // nil if the threads have none
	groupings   [2]func() grouping

	sliceMutex sync.Mutex
	recent     []*slice // the latest last

	selectionMutex sync.Mutex
	selected       *selection // the latest, which several panes ask for
}

// life is a thread from its first transition to its last. An ID that comes back after its end has another life.
type life struct {
	model.Range
	id     model.ThreadID
	totals int32          // its row in the index's
	reason model.ReasonID // in which it spent most time

	created  bool // the trace has its beginning
	finished bool
	internal bool
}

// checkpoint is the threads just before an instant.
type checkpoint struct {
	at        model.Time
	crossings []*crossing
	born      int32 // the lives so far
	activity  programActivity
	waits     sliceWaits // that end in the slice after it
}

// crossing is a thread in a state that lasts past a checkpoint. It is shared by all those that it lasts past.
type crossing struct {
	threadState
	totals int32 // as the state began
	whole  *Period
}

// indexOf returns the index of some threads that have a history.
func indexOf(ctx context.Context, threads *model.Threads) (*index, error) {
	type key struct{}
	build := func(ctx context.Context) (*index, error) { return buildIndex(ctx, threads) }
	kept, _ := threads.Index.LoadOrStore(key{}, model.NewLazy(build))
	return kept.(*model.Lazy[*index]).Get(ctx)
}

func (x *index) life(number int32) *life { return &x.lives[number/livesInChunk][number%livesInChunk] }

// sliceAt returns the number of the slice that holds an instant.
func (x *index) sliceAt(at model.Time) int {
	after := sort.Search(len(x.checkpoints)-1, func(i int) bool { return x.checkpoints[i].at > at })
	return max(after-1, 0)
}

// indexer builds an index.
type indexer struct {
	*tracker
	x       *index
	stops   stopFinder
	program programWatch
	spans   *spanMeter
	waits   waitCollector

	latest    model.Time
	sinceLast int // transitions since the last checkpoint
}

func buildIndex(ctx context.Context, threads *model.Threads) (*index, error) {
	x := &index{Threads: threads, totals: make(timeTable, len(threads.Reasons)+1), checkpoints: make([]checkpoint, 1)}
	var labels sync.WaitGroup
	defer labels.Wait()
	if threads.Labelled {
		labels.Go(func() { threads.Label(0, 0) }) // a format may read them all on first use
	}
	x.groupings[byLabel] = sync.OnceValue(x.groupByLabel)
	x.groupings[byFamily] = sync.OnceValue(x.groupByFamily)
	b := &indexer{tracker: newTracker(threads, 0), x: x, stops: stopFinder{threads: threads}}
	b.onAdd, b.onLeave, b.onFinish = b.openLife, b.leave, b.closeLife
	b.program = newProgramWatch(b.tracker, programActivity{})
	b.program.gaps = &x.gaps
	b.waits = waitCollector{threads: threads}
	var err error
	b.spans, err = newSpanMeter(ctx, b.tracker)
	if err != nil {
		return nil, err
	}
	if err := threads.History.Replay(ctx, model.Everything(), b.take); err != nil {
		return nil, err
	}
	b.addCheckpoint(model.Forever)
	b.program.flush()
	b.program.gaps = nil // the end of the trace ends no wait
	b.end(model.Forever)
	for _, t := range b.threads {
		b.closeLife(t)
	}
	x.spans = b.spans.parts
	return x, nil
}

func (b *indexer) take(change *model.Transition) error {
	if b.sinceLast >= sliceTransitions && change.Time > b.latest && b.sinceLast >= transitionsPerThread*len(b.threads) {
		b.addCheckpoint(change.Time)
	}
	b.latest = change.Time
	b.sinceLast++
	return b.apply(change)
}

func (b *indexer) addCheckpoint(at model.Time) {
	b.x.checkpoints[len(b.x.checkpoints)-1].waits = b.waits.flush()
	point := checkpoint{at: at, born: b.x.born, activity: b.program.programActivity}
	point.crossings = make([]*crossing, len(b.threads))
	for i, t := range b.threads {
		point.crossings[i] = b.cross(t)
	}
	b.x.checkpoints = append(b.x.checkpoints, point)
	b.sinceLast = 0
}

func (b *indexer) cross(t *thread) *crossing {
	if t.crossing == nil {
		t.crossing = &crossing{t.threadState, b.addRow(t), new(Period)}
	} else if t.crossing.threadState != t.threadState { // a wake-up has come early
		t.crossing = &crossing{t.threadState, t.crossing.totals, t.crossing.whole}
	}
	return t.crossing
}

func (b *indexer) addRow(t *thread) int32 {
	b.x.processes.Append(int64(t.process))
	b.x.spent.Append(spentReasons(t.totals))
	return b.x.totals.add(t.totals)
}

func (b *indexer) openLife(t *thread, first *model.Transition) {
	if b.x.born%livesInChunk == 0 {
		b.x.lives = append(b.x.lives, new([livesInChunk]life))
	}
	if t.totals == nil {
		t.totals = make([]model.Time, len(b.x.totals))
	}
	t.spans.due = never
	t.life = b.x.born
	b.x.born++
	// A format that has only waits begins a thread with no more than its first transition.
	created := first.Kind == model.Create || b.WaitsOnly && first.Time > b.Processes[t.process].Recorded.From
	*b.x.life(t.life) = life{Range: model.Range{From: t.since}, id: t.id, created: created, internal: t.internal}
	if first.Kind == model.Wake { // it has been waiting all along
		for i := range b.x.checkpoints {
			b.x.checkpoints[i].crossings = append(b.x.checkpoints[i].crossings, b.cross(t))
		}
	}
}

func (b *indexer) leave(t *thread, left *Period, next model.ReasonID) {
	if b.spans.isDue(t, left.To) {
		b.spans.leave(t, left.To)
	}
	b.stops.charge(t.totals, t.process, left.Reason, left.Range)
	isWait := b.program.roles[left.Reason].waits && !t.internal
	if t.crossing != nil {
		*t.crossing.whole = *left
		if isWait {
			b.waits.crossed = append(b.waits.crossed, t.crossing.whole)
		}
		t.crossing = nil
	} else if isWait {
		b.waits.add(left)
	}
	b.program.leave(t, left, next)
}

func (b *indexer) closeLife(t *thread) {
	l := b.x.life(t.life)
	l.To = t.since
	l.totals = b.addRow(t)
	l.reason = mainReason(t.totals)
	// A format that has only waits also ends every thread with the recording.
	outlivesRecording := b.WaitsOnly && l.To >= b.Processes[t.process].Recorded.To
	l.finished = t.reason == model.ReasonFinished && !outlivesRecording
	b.spans.finish(t)
}
