package jfr

import (
	"fmt"
	"io"
	"math"
	"slices"

	"fermata/loaders/decode"
	"fermata/loaders/jfr/wire"
	"fermata/loaders/secret"
	"fermata/model"
)

// Limits on what is kept in memory.
const (
	maxThreads = 1 << threadBits
	maxRuns    = 10_000
)

// contents is what has been read. Its lists are only appended to, so a copy with its own chunks and runs is a snapshot.
type contents struct {
	input   io.ReaderAt
	secrets secret.Policy
	loaded  *chunkCache

	chunks  []*chunk
	runs    []run
	pages   model.Column[page]
	types   []eventType
	threads []thread // by ThreadID
	targetTable
	instants []instant

	eventCount int64
	waitCount  int
}

// chunk is what it takes to read a chunk's events again. It never changes.
type chunk struct {
	*wire.Chunk // without its constants
	offset      int64
	run         int32
	types       []int32 // by Type.Index, an index into contents.types
	threads     map[uint64]model.ThreadID
}

// eventType is a type that has events.
type eventType struct {
	name, label string
	count       int64
	own         bool
	lasts       bool // one of its events has a length
}

// recording adds pieces to the contents.
type recording struct {
	contents
	notices model.Notices
	stacks  model.StackBuilder

	typeIDs     map[string]int32
	listedNames map[int64]string // by thread.listed
	// Of the last run:
	threadIDs  map[int64]model.ThreadID // by number
	knownFacts map[fact]bool
	starts     map[[2]int64]bool // of its chunks
}

func newRecording(input io.ReaderAt) recording {
	return recording{
		contents: contents{
			input: input, loaded: &chunkCache{input: input}, threads: make([]thread, 1), targetTable: newTargetTable(),
		},
		typeIDs: map[string]int32{}, listedNames: map[int64]string{},
	}
}

// numbering turns a piece's numbers into the trace's.
type numbering struct {
	threads []int32
	stacks  []model.StackID
	targets []model.TargetID
}

func (r *recording) add(p *piece) error {
	continued := p.segment.Continues() && len(r.chunks) > 0 && r.chunks[len(r.chunks)-1].offset == p.segment.Offset
	if continued {
		r.chunks = r.chunks[:len(r.chunks)-1]
	} else {
		r.chooseRun(p)
	}
	if len(r.threads)+len(p.threads) > maxThreads || len(r.runs) > maxRuns {
		return fmt.Errorf("%w: the recording has over %s or %s", model.ErrTooLarge,
			model.Counted(maxThreads, "thread"), model.Counted(maxRuns, "run"))
	}
	numbers := numbering{threads: r.addThreads(p), stacks: r.addStacks(p)}
	for _, target := range p.targets {
		numbers.targets = append(numbers.targets, r.target(target))
	}
	added := &chunk{
		Chunk: p.chunk.Outline(), offset: p.segment.Offset, run: int32(len(r.runs) - 1),
		types: r.addTypes(p), threads: p.threadIDs,
	}
	for key, own := range added.threads {
		added.threads[key] = model.ThreadID(numbers.threads[own])
	}
	r.chunks = append(r.chunks, added)
	r.addPages(p, added)

	last := &r.runs[added.run]
	last.cover(p)
	last.add(&p.records, numbers)
	r.waitCount += len(p.waits)
	for _, f := range p.facts {
		if !r.knownFacts[f] {
			r.knownFacts[f] = true
			last.facts = append(last.facts, f)
		}
	}
	r.noteLosses(p)
	return nil
}

// spareNumbers lie past any that a JVM or a system gives its threads.
const spareNumbers = 1e12

func (r *recording) addThreads(p *piece) []int32 {
	ids := make([]int32, 1, len(p.threads)+1)
	for _, t := range p.threads {
		id, known := r.threadIDs[t.number]
		if !known {
			id, t.run = model.ThreadID(len(r.threads)), int32(len(r.runs)-1)
			r.threadIDs[t.number] = id
			t.listed = max(t.number, -t.number)
			if name, taken := r.listedNames[t.listed]; taken && name != t.name {
				t.listed = spareNumbers + int64(id)
			}
			r.listedNames[t.listed] = t.name
			r.threads = append(r.threads, t)
		}
		ids = append(ids, int32(id))
	}
	return ids
}

func (r *recording) addStacks(p *piece) []model.StackID {
	frames := make([]int32, len(p.frames))
	for i, frame := range p.frames {
		frames[i] = r.stacks.Frame(frame)
	}
	ids := make([]model.StackID, 1, len(p.stacks.ends)+1)
	start := 0
	for _, end := range p.stacks.ends {
		stack := p.stacks.frames[start:end]
		start = end
		for i, frame := range stack {
			stack[i] = frames[frame]
		}
		ids = append(ids, r.stacks.Stack(stack...))
	}
	return ids
}

func (r *recording) addTypes(p *piece) []int32 {
	for i, count := range p.counts {
		t := p.chunk.Types[i]
		if count == 0 {
			continue
		}
		id, known := r.typeIDs[t.Name]
		if !known {
			id = int32(len(r.types))
			r.typeIDs[t.Name] = id
			r.types = append(r.types, eventType{name: decode.Name(t.Name), label: decode.Name(t.Label), own: isOwn(t)})
		}
		r.types[id].count += count
		r.eventCount += count
	}
	ids := make([]int32, len(p.chunk.Types))
	for i, t := range p.chunk.Types {
		ids[i] = r.typeIDs[t.Name]
	}
	return ids
}

func (r *recording) addPages(p *piece, c *chunk) {
	for _, added := range p.pages {
		added.Context = int64(len(r.chunks) - 1)
		for i := range added.spans {
			sum := &added.spans[i]
			sum.of = c.types[sum.of]
			r.types[sum.of].lasts = r.types[sum.of].lasts || sum.Max > 0
		}
		r.pages.Append(added)
	}
	for _, added := range p.instants {
		added.of = c.types[added.of]
		if !r.types[added.of].lasts && len(r.instants) <= maxInstants {
			r.instants = append(r.instants, added)
		}
	}
}

func (r *recording) noteLosses(p *piece) {
	if p.strays > 0 {
		message := fmt.Sprintf("the times of %s lie far outside their chunk, so they are only in the list of events",
			model.Counted(p.strays, "event"))
		r.notices.Add(model.NoticeAt(p.segment.Offset, message))
	}
	var lost int64
	for _, loss := range p.losses {
		lost += min(max(loss, 0), maxWeight)
	}
	if len(p.losses) > 0 {
		message := fmt.Sprintf("the JVM could not write fast enough, and dropped %s of events", model.Bytes(lost))
		notice := model.NoticeAt(p.segment.Offset, message)
		notice.Remedy = "record with a larger -XX:FlightRecorderOptions:memorysize"
		r.notices.Add(notice)
	}
}

// run is the chunks of one process that follow one another or overlap, as a profiler's do with the JVM's.
type run struct {
	records
	from, to int64 // what its chunks cover
	origin   int64 // from, or the start of a span that began before the recording

	start model.Time // of the origin, on the axis of a snapshot
}

// maxSeam is the most time between the chunks of one run.
const maxSeam = int64(model.Second)

func follows(next, before *wire.Header) bool {
	gap := next.Start - before.Start - before.Duration
	return max(gap, -gap) <= maxSeam && next.Rate == before.Rate
}

// chooseRun starts a new run unless a chunk belongs to the last.
func (r *recording) chooseRun(p *piece) {
	h := &p.segment.Header
	start := [2]int64{h.Start, h.StartTicks}
	joins := false
	if len(r.runs) > 0 {
		last := &r.runs[len(r.runs)-1]
		ours, theirs := identity(last.facts), identity(p.facts)
		touches := h.Start <= last.to+maxSeam && max(h.Start+h.Duration, p.latest) >= last.from-maxSeam
		joins = touches && !r.starts[start] && (ours == theirs || ours == "" || theirs == "")
		if !joins && (r.starts[start] || ours == theirs && ours != "") {
			const message = "this chunk does not follow the one before, and starts a new run"
			notice := model.NoticeAt(p.segment.Offset, message)
			notice.Harmless = true
			r.notices.Add(notice)
		}
	}
	if !joins {
		r.runs = append(r.runs, run{from: math.MaxInt64, origin: math.MaxInt64})
		r.threadIDs, r.knownFacts, r.starts = map[int64]model.ThreadID{}, map[fact]bool{}, map[[2]int64]bool{}
	}
	r.starts[start] = true
}

// identity tells JVMs apart, even in containers that give them one process ID. A profiler's chunk has none.
func identity(f facts) string {
	if f.version() == "" {
		return ""
	}
	return f.get(aboutJVM, "pid") + " " + f.get(aboutJVM, "jvmStartTime")
}

func (r *run) cover(p *piece) {
	h := &p.segment.Header
	r.from = min(r.from, h.Start)
	r.origin = min(r.origin, r.from, p.earliest)
	r.to = max(r.to, h.Start, p.latest)
	if !p.segment.Cut {
		r.to = max(r.to, h.Start+h.Duration)
	}
}

func (r *run) add(more *records, numbers numbering) {
	r.waits = slices.Grow(r.waits, len(more.waits))
	for _, w := range more.waits {
		w.thread, w.other = numbers.threads[w.thread], numbers.threads[w.other]
		w.stack, w.target = numbers.stacks[w.stack], numbers.targets[w.target]
		r.waits = append(r.waits, w)
	}
	for _, life := range more.lives {
		life.thread = numbers.threads[life.thread]
		r.lives = append(r.lives, life)
	}
	if len(more.samples[oldObjectSample]) > 0 {
		r.samples[oldObjectSample] = nil // each dump lists all that are still alive
	}
	for kind, samples := range more.samples {
		r.samples[kind] = slices.Grow(r.samples[kind], len(samples))
		for _, s := range samples {
			s.thread, s.stack, s.class = numbers.threads[s.thread], numbers.stacks[s.stack], numbers.targets[s.class]
			r.samples[kind] = append(r.samples[kind], s)
		}
	}
	for _, e := range more.gc {
		e.thread = numbers.threads[e.thread]
		r.gc = append(r.gc, e)
	}
	r.loads = append(r.loads, more.loads...)
	r.regions = append(r.regions, more.regions...)
}

// place puts an instant of the run on the axis.
func (r *run) place(at int64) model.Time {
	return min(r.start+model.Time(min(max(at, r.origin), r.to)-r.origin), model.Forever-1)
}

// span places what lasts. It is cut to the part that is recorded.
func (r *run) span(t timing) model.Range {
	return model.Range{From: r.place(max(t.from, r.from)), To: r.place(max(t.end(), r.from))}
}

func (r *run) extent() model.Range   { return model.Range{From: r.start, To: r.place(r.to)} }
func (r *run) recorded() model.Range { return model.Range{From: r.place(r.from), To: r.place(r.to)} }
