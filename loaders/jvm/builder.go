package jvm

import (
	"strings"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// builder applies tokens in the order of the file. It is the only writer of its store.
type builder struct {
	hotspot.Writer
	runs []run
	run  *run // the last of them
	runState
	mentions   mentions
	pages      model.Column[model.Page]
	sawUnified bool // some pause had the format of JDK 9 and later

	reader     pauseReader
	classifier classifier
	// Whether a pause is a copy, or the first of a new run, is known only at its end. So records of regions that may be
	// either are held until the next pause has been placed.
	heldRegions []heldRecord

	problems
	lines         int64 // before the current piece
	lastLostStamp int64 // the last whose stamp was noticed
	pageTime      model.Time
}

// runState is what is remembered while in one run.
type runState struct {
	cycle cycleState

	pauseEnd         model.Time
	latestStart      model.Time // of any pause, on the run's clock
	lastID           int32      // of any pause or concurrent work
	lastEvacuationID int32

	pid          int32
	announcement *scan.Token // "Using G1", once it has been read
	rotated      bool        // a legacy header is due that is no restart
	trailing     scan.Stamp  // the latest date that no event has vouched for

	rewind *rewind

	unreported model.Range // the pauses since the last safepoint line
	operation  *scan.Word
	stallEnds  map[string]model.Time // by thread
	mostPaced  model.Time            // in the report that is being read
	begun      []work
}

func newBuilder() *builder {
	b := &builder{Writer: *hotspot.NewWriter()}
	b.reader = pauseReader{builder: b, blank: blankDraft()}
	b.classifier = classifier{writer: &b.Writer, byHead: map[classKey]*hotspot.Class{}}
	b.classifier.work = map[*hotspot.Class]*workKind{}
	b.startRun(0)
	return b
}

// apply takes in what a scanner found in the next stretch of the input.
func (b *builder) apply(s *scan.Scanner) {
	records := s.Records
	for i := range s.Tokens {
		t := &s.Tokens[i]
		t.Line += b.lines
		if t.Kind < scan.TokenHead {
			b.reader.detail(t)
		} else if t.Kind == scan.TokenRegions {
			b.regionLines(t, records[:t.Length])
			records = records[t.Length:]
		} else {
			b.event(t, s.Texts[t.First:t.End])
		}
	}
	if b.counts.Foreign == 0 {
		b.counts.FirstForeign = b.lines + s.Counts.FirstForeign
	}
	b.counts.Own += s.Counts.Own
	b.counts.Foreign += s.Counts.Foreign
	b.counts.Bare = b.counts.Bare || s.Counts.Bare
	b.lines += int64(s.Reader.Number)
}

func (b *builder) event(t *scan.Token, text []byte) {
	switch t.Kind {
	case scan.TokenHead:
		b.reader.head(t)
	case scan.TokenEnd:
		b.reader.end(t)
	case scan.TokenBegun, scan.TokenConcurrent, scan.TokenSafepoint, scan.TokenStall, scan.TokenReport:
		b.timed(t)
	case scan.TokenTick:
		b.tick(t)
	case scan.TokenStart:
		b.start(t)
	case scan.TokenOperation:
		b.operation = t.Word
	case scan.TokenCollector:
		b.run.NoteCollector(t.Word.Collector)
	case scan.TokenRotation:
		b.rotated = true
	case scan.TokenFact:
		b.run.noteFact(t.Word.Text, text, b.Secrets)
	case scan.TokenSummary:
		readGen0Line(&b.run.Gen0, text)
	case scan.TokenDropped:
		b.dropped.add(int64(t.Length), t.Line)
	case scan.TokenHole:
		b.notice(t.Line, "a stretch of NUL bytes was skipped: "+
			"the file was truncated while the JVM had it open, and what stood there is lost")
	case scan.TokenPage:
		b.page(t)
	}
}

func (b *builder) page(t *scan.Token) {
	b.pages.Append(model.Page{
		Offset: t.Offset, Size: t.Size, Count: int32(t.Length), Checksum: uint32(t.ID),
		Earliest: b.pageTime, Last: max(b.pageTime, b.run.now()),
	})
	b.pageTime = b.pages.Last().Last
}

// start takes a line that only a starting JVM prints.
func (b *builder) start(t *scan.Token) {
	if t.Traits&scan.IsLegacy != 0 && b.rotated {
		b.rotated = false
		b.run.headless = b.run.Collections == 0 && !b.run.HasStart
		return
	}
	b.reader.finish()
	b.Holds |= hotspot.HoldsStart
	announces := strings.HasPrefix(t.Word.Name, "Using ")
	again := announces && b.announcement != nil && b.announcement.Stamp.Uptime != t.Stamp.Uptime &&
		t.Stamp.Has&b.announcement.Stamp.Has&scan.HasUptime != 0
	if b.run.Collections > 0 || b.run.fixed && b.rewind != nil || again || b.run.hasFallen(&t.Stamp) {
		b.restart(t.Offset)
	}
	if announces {
		b.announcement = new(*t)
	}
	b.run.HasStart = true
	b.run.legacy = t.Traits&scan.IsLegacy != 0
	b.run.NoteCollector(t.Word.Collector)
	b.observe(t)
}

// complete accounts for the end of the input.
func (b *builder) complete(lastLineCut bool) {
	noticed := b.reader.draft.open && !b.reader.draft.nested || b.reader.draft.lacksEnd()
	b.reader.finish()
	if lastLineCut && !noticed {
		b.notice(b.lines, "the log ends in the middle of a line")
	}
	if r := b.rewind; r != nil && len(r.held) > 0 {
		b.restart(r.offset)
	}
	if b.trailing.Has != 0 {
		b.run.clock.advance(&b.trailing)
	}
	b.releaseRegions()
	b.endShenandoahCycle()
	b.End(b.run.now())
}

// timed takes a token that is an interval of its own: concurrent work, a safepoint, a stall or a report on them.
func (b *builder) timed(t *scan.Token) {
	d := &b.reader.draft
	if t.Kind == scan.TokenSafepoint && (d.closed || d.nested && !d.legacy) ||
		d.closed && hotspot.Known(t.Sizes.After) && t.Kind == scan.TokenConcurrent {
		b.reader.finish()
	}
	if b.isAbsurd(t.Length, t.Line) {
		return
	}
	isOfThisRun := b.observe(t)
	switch r := b.rewind; {
	case t.Repeated:
	case isOfThisRun:
		b.record(t)
	case len(r.held) < maxHeld:
		r.held = append(r.held, *t)
	}
}

func (b *builder) record(t *scan.Token) {
	r := b.run
	r.clock.advance(&t.Stamp)
	reading, stamped := r.clock.reading(&t.Stamp)
	if !stamped {
		reading = r.clock.latest
	}
	if t.Kind != scan.TokenReport {
		b.noteID(t.ID, t.Line)
	}
	switch t.Kind {
	case scan.TokenBegun:
		b.beginWork(t, reading)
	case scan.TokenConcurrent:
		b.endWork(t, reading)
	case scan.TokenSafepoint:
		b.safepoint(t, reading)
	case scan.TokenStall:
		b.stall(t, reading)
	case scan.TokenReport:
		b.report(t, reading)
	}
}
