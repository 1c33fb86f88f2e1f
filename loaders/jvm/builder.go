package jvm

import (
	"fmt"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// builder applies tokens in the order of the file. It is the only writer of its store.
type builder struct {
	hotspot.Writer
	runs       []run
	run        *run // the last of them
	state      runState
	mentions   mentions
	pages      model.Column[model.Page]
	sawUnified bool // some pause had the format of JDK 9 and later

	draft      draft
	blank      draft // copying one is faster than filling one in
	outline    scan.Outline
	classifier classifier
	workKinds  map[*hotspot.Class]*workKind
	heapMap    heapMap

	notices       model.Notices
	counts        scan.LineCounts
	lines         int64     // before the current piece
	repeated      lineCount // pauses that were logged twice
	dropped       lineCount // lines that asynchronous logging lost
	skipped       lineCount // lines of an overlap
	lastLostStamp int64     // the last whose stamp was noticed
	pageTime      model.Time
}

// runState is what the builder remembers while it is in one run.
type runState struct {
	cycle      cycleState
	regionSize float32 // an estimate, where the log does not give it

	pauseEnd, longest model.Time
	latestStart       model.Time // of any pause, on the run's clock
	lastID            int32      // of any pause or concurrent work
	lastEvacuationID  int32
	pid               int32

	announcement *scan.Token // "Using G1", once it has been read
	rotated      bool        // a legacy header is due that is no restart
	trailing     scan.Stamp  // the latest date that no event has vouched for

	rewind    *rewind
	replaying bool // pauses are coming again, so what lies between them is too

	unreported  model.Range // the pauses since the last safepoint line
	operation   *scan.Word
	stops, work recentLines
	memoryWaits stallState
	begun       []work
	markingFrom model.Time // of a legacy G1 cycle, or -1
}

// lineCount counts a problem that gets one notice however often it happens.
type lineCount struct{ count, firstLine int64 }

func (t *lineCount) add(count, line int64) {
	if t.count == 0 {
		t.firstLine = line
	}
	t.count += count
}

func newBuilder() *builder {
	b := &builder{Writer: *hotspot.NewWriter(), blank: blankDraft(), workKinds: map[*hotspot.Class]*workKind{}}
	b.classifier = classifier{writer: &b.Writer, byHead: map[classKey]*hotspot.Class{}}
	b.startRun(0)
	return b
}

// apply takes in what a scanner found in the next stretch of the input.
func (b *builder) apply(s *scan.Scanner) {
	records := s.Records
	for i := range s.Tokens {
		t := &s.Tokens[i]
		if t.Line += b.lines; t.Kind < scan.TokenHead {
			b.detail(t)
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
	b.counts.Own, b.counts.Foreign = b.counts.Own+s.Counts.Own, b.counts.Foreign+s.Counts.Foreign
	b.counts.Bare = b.counts.Bare || s.Counts.Bare
	b.lines += int64(s.Reader.Number)
}

// skip passes over the lines of an overlap.
func (b *builder) skip(lines int64) {
	b.skipped.add(lines, b.lines+1)
	b.lines += lines
}

func (b *builder) event(t *scan.Token, text []byte) {
	switch t.Kind {
	case scan.TokenHead:
		b.head(t)
	case scan.TokenEnd:
		b.end(t)
	case scan.TokenBegun, scan.TokenConcurrent, scan.TokenSafepoint, scan.TokenStall, scan.TokenReport:
		b.timed(t)
	case scan.TokenTick:
		b.tick(t)
	case scan.TokenStart:
		b.start(t)
	case scan.TokenOperation:
		b.state.operation = t.Word
	case scan.TokenCollector:
		b.run.NoteCollector(t.Word.Collector)
	case scan.TokenRotation:
		b.state.rotated = true
	case scan.TokenFact:
		b.run.noteFact(t.Word.Text, text, b.Secrets)
	case scan.TokenSummary:
		readGen0Line(&b.run.Gen0, text)
	case scan.TokenDropped:
		b.dropped.add(int64(t.Length), t.Line)
	case scan.TokenHole:
		b.notice(t.Line, "a stretch of NUL bytes was skipped: the file was truncated while the JVM had it open, and what stood there is lost")
	case scan.TokenPage:
		b.page(t)
	}
}

func (b *builder) notice(line int64, format string, arguments ...any) {
	b.notices.Add(model.Notice{Message: fmt.Sprintf(format, arguments...), Line: line})
}

// isAbsurd reports, with a notice, a duration that would push all that follows it off the axis.
func (b *builder) isAbsurd(length model.Time, line int64) bool {
	if length > absurdTime {
		b.notice(line, "a duration of over a year must be damaged, so it is not counted")
	}
	return length > absurdTime
}

func (b *builder) page(t *scan.Token) {
	b.pages.Append(model.Page{
		Offset: t.Offset, Size: t.Size, Count: int32(t.Length), Checksum: uint32(t.ID),
		Earliest: b.pageTime, Last: max(b.pageTime, b.now()),
	})
	b.pageTime = b.pages.Last().Last
}

// start takes a line that only a starting JVM prints.
func (b *builder) start(t *scan.Token) {
	if t.Traits&scan.IsLegacy != 0 && b.state.rotated {
		b.state.rotated, b.run.headless = false, b.run.Collections == 0 && !b.run.HasStart
		return
	}
	b.finish()
	b.Holds |= hotspot.HoldsStart
	announces := strings.HasPrefix(t.Word.Name, "Using ")
	again := announces && b.state.announcement != nil && b.state.announcement.Stamp.Uptime != t.Stamp.Uptime &&
		t.Stamp.Has&b.state.announcement.Stamp.Has&scan.HasUptime != 0
	if b.run.Collections > 0 || b.run.fixed && b.state.rewind != nil || again || b.hasFallen(&t.Stamp) {
		b.restart(t.Offset)
	}
	if announces {
		b.state.announcement = new(*t)
	}
	b.run.HasStart, b.run.legacy = true, t.Traits&scan.IsLegacy != 0
	b.run.NoteCollector(t.Word.Collector)
	b.observe(t)
}

// complete accounts for the end of the input.
func (b *builder) complete(lastLineCut bool) {
	noticed := b.draft.open && !b.draft.nested || b.draft.lacksEnd()
	b.finish()
	if lastLineCut && !noticed {
		b.notice(b.lines, "the log ends in the middle of a line")
	}
	if r := b.state.rewind; r != nil && !b.state.replaying && len(r.held) > 0 {
		b.restart(r.offset)
	}
	if b.state.trailing.Has != 0 {
		b.run.clock.advance(&b.state.trailing)
	}
	if !b.state.replaying {
		b.releaseRegions()
	}
	b.endShenandoahCycle()
	b.End(b.now())
}

// allNotices adds those that count things to those that were given one by one.
func (b *builder) allNotices() []model.Notice {
	list := append(b.missingStarts(), b.notices.List()...)
	add := func(t lineCount, harmless bool, one, many string) {
		message := model.Count(t.count).String() + " " + many
		if t.count == 1 {
			message = one
		}
		if t.count > 0 {
			list = append(list, model.Notice{Message: message, Line: t.firstLine, Harmless: harmless})
		}
	}
	const lowerBound = "lost by asynchronous logging, so counts and totals are a lower bound"
	add(b.dropped, false, "a line was "+lowerBound, "lines were "+lowerBound)
	add(b.repeated, true, "a pause is logged twice, and counts once", "pauses from here on are logged twice, and count once")
	add(b.skipped, true, "a line is logged twice, and counts once", "lines from here on are logged twice, and count once")
	add(b.heapMap.torn, true, "a line about a region is damaged, and is left out of the heap map", "lines about regions are damaged, and are left out of the heap map")
	if !b.counts.Bare {
		add(lineCount{b.counts.Foreign, b.counts.FirstForeign}, true,
			"a line that is not the JVM's was skipped", "lines from here on are not the JVM's, and were skipped")
	}
	return list
}
