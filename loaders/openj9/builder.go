package openj9

import (
	"cmp"
	"fmt"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// Limits far past real use, which keep a small compressed file from taking all memory.
const (
	maxRecords = 16_000_000
	maxRuns    = 100_000
)

// builder applies the tags of a log, in order.
type builder struct {
	*hotspot.Writer
	product     string
	linesBefore int64 // the piece that is being applied
	line        int64 // of the latest tag
	sawRoot     bool
	build       string // of the JVM, from the latest root

	run       run
	runs      int
	header    *header // it has been read, and nothing after it has told yet what it is the head of
	draft     draft
	beat      summary // of Metronome
	records   model.Column[record]
	summaries model.Column[summary]

	writer       string // of the latest pause, as a container runtime or syslog names it
	otherWriters bool
	notices      model.Notices
	repeats      model.Notice
	err          error
}

// record is where the text of a pause lies in the input. It has the pause's index.
type record struct{ from, to int64 }

func newBuilder() *builder {
	b := &builder{Writer: hotspot.NewWriter(), product: "OpenJ9"}
	b.run = run{Run: b.StartRun(0), isNew: true}
	b.draft.reset()
	return b
}

func (b *builder) apply(t *tag) {
	b.line = b.linesBefore + int64(t.line)
	switch {
	case t.element <= vmArg:
		b.applyHead(t)
	case t.element <= concurrentEnd:
		b.applyCurrent(t)
	case t.element <= oldTenured:
		b.applyOld(t)
	default:
		b.applyMetronome(t)
	}
}

func (b *builder) applyCurrent(t *tag) {
	d := &b.draft
	switch t.element {
	case exclusiveStart:
		b.open(t)
	case exclusiveEnd:
		b.close(t)
	case responseInfo:
		d.reach, d.lastThread = t.length, t.word
	case allocationFailure:
		d.cause = causeAllocation
	case systemStart:
		d.cause = systemCause(t.word)
		d.isJVMsWish = d.cause != hotspot.CauseSystemGC && d.cause != causeDump
	case taxation:
		d.cause = "allocation taxation"
	case concurrentFinal:
		d.endsMarking = true
	case cycleStart:
		d.cycle = t.word
		if t.word == typeGlobalMark {
			b.run.markingSince = t.stamp
		}
	case cycleEnd:
		d.endsCycle = true
	case gcStart:
		d.startCollection(t.word)
	case gcEnd:
		d.endCollection(t)
	case memInfo, mem:
		d.noteMemory(t)
	case gcOp:
		b.applyOperation(t)
	case warning:
		d.noteWarning(t.word)
	case kickoff:
		b.run.markingSince = t.stamp
		b.run.noteID(t.id)
	case concurrentStart:
		b.run.workSince = t.stamp
		b.run.noteID(t.id)
	case concurrentEnd:
		b.endWork(t)
	}
}

func (b *builder) applyOperation(t *tag) {
	d := &b.draft
	switch {
	case t.word == "heartbeat":
		b.beat = summary{stamp: t.stamp, offset: t.from, id: t.id}
	case t.word == "syncgc":
		b.openSynchronous(t)
		b.draft.length = t.length
	case d.inConcurrentEnd:
		d.inConcurrentEnd = false
		b.run.noteID(t.id)
	default:
		d.addPhase(t.word, t.length)
	}
}

// endWork takes the end of work that the collector's threads did beside the program.
func (b *builder) endWork(t *tag) {
	const latest = 1800 * model.Second // after the last pause; past that, the clock must have been set
	r := &b.run
	b.draft.inConcurrentEnd = true
	r.noteID(t.id)
	from, to := r.workSince+r.shift, t.stamp+r.shift
	if r.workSince != 0 && !r.isNew && r.From <= from && from <= to && to < r.To+latest {
		b.addWork(model.Capitalised(t.word), false, model.Range{From: from, To: to})
	}
	r.workSince = 0
}

func (b *builder) addWork(name string, isCycle bool, span model.Range) {
	b.AddWork(b.InternWork(name, "", isCycle), span, span.Length())
}

// finish takes the end of the input.
func (b *builder) finish() {
	b.closeSynchronous()
	if b.draft.isOpen {
		b.lose(b.draft.line, "the log ends within a pause, which is not counted")
	}
	b.draft.reset()
	b.flushHeader()
	b.End(b.run.To)
}

// lose gives a notice of something that the figures lack.
func (b *builder) lose(line int64, format string, arguments ...any) {
	b.notices.Add(model.Notice{Line: line, Message: fmt.Sprintf(format, arguments...)})
}

func (b *builder) noteWriter(name string) {
	if name != "" && b.writer != "" && name != b.writer && !b.otherWriters && b.header == nil {
		b.otherWriters = true
		b.notices.Add(model.Notice{
			Line: b.line, Message: "the lines of several JVMs are mixed, and their pauses are not told apart",
			Remedy: "put each JVM's lines in a file of their own",
		})
	}
	b.writer = cmp.Or(name, b.writer)
}

func (b *builder) checkLimits() {
	switch {
	case b.records.Len()+b.summaries.Len() > maxRecords:
		b.err = fmt.Errorf("line %d: the log has more than %s pauses; split it", b.line, model.Count(maxRecords))
	case b.runs > maxRuns || b.run.To > model.Forever/2:
		b.err = fmt.Errorf("line %d: the log has more than %s runs or spans more than 36 years, so it must be damaged",
			b.line, model.Count(maxRuns))
	}
}
