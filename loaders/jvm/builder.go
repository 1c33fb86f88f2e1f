package jvm

import (
	"fmt"
	"strings"

	"fermata/model"
)

// builder applies tokens in the order of the file. It is the only writer of its store.
type builder struct {
	store
	run   *run // the last of the runs
	state runState

	draft      draft
	blank      draft // copying one is faster than filling one in
	outline    outline
	classIndex classIndex
	workKinds  []workKind // by class
	pathIDs    map[phasePath]pathID
	heapMap    heapMap

	notices   model.Notices
	census    census
	lines     int64 // before the current piece
	repeated  tally // pauses that were logged twice
	dropped   tally // lines that asynchronous logging lost
	skipped   tally // lines of an overlap
	strayLine int64 // the last whose stamp was noticed
	pageTime  model.Time
}

// runState is what the builder remembers while it is in one run.
type runState struct {
	heap heapState

	pauseEnd, longest model.Time
	latestStart       model.Time // of any pause, on the run's clock
	lastID            int32      // of any pause or concurrent work
	lastEvacuationID  int32
	pid               int32

	announcement *token // "Using G1", once it has been read
	rotated      bool   // a legacy header is due that is no restart
	trailing     stamp  // the latest date that no event has vouched for

	rewind    *rewind
	replaying bool // pauses are coming again, so what lies between them is too

	unreported  model.Range // the pauses since the last safepoint line
	operation   *word
	stops, work echoes
	suffering   suffering
	begun       []work
	markingFrom model.Time // of a legacy G1 cycle, or -1
}

// tally counts a problem that gets one notice however often it happens.
type tally struct{ count, firstLine int64 }

func (t *tally) add(count, line int64) {
	if t.count == 0 {
		t.firstLine = line
	}
	t.count += count
}

func newBuilder() *builder {
	b := &builder{blank: blankDraft(), pathIDs: map[phasePath]pathID{}}
	b.paths, b.used.pace = []phasePath{{}}, 1
	b.startRun(0)
	return b
}

// apply takes in what a scanner found in the next stretch of the input.
func (b *builder) apply(s *scanner) {
	records := s.records
	for i := range s.tokens {
		t := &s.tokens[i]
		if t.line += b.lines; t.kind < tokenHead {
			b.detail(t)
		} else if t.kind == tokenRegions {
			b.regionLines(t, records[:t.length])
			records = records[t.length:]
		} else {
			b.event(t, s.texts[t.first:t.end])
		}
	}
	if b.census.foreign == 0 {
		b.census.firstForeign = b.lines + s.census.firstForeign
	}
	b.census.own, b.census.foreign = b.census.own+s.census.own, b.census.foreign+s.census.foreign
	b.census.bare = b.census.bare || s.census.bare
	b.lines += int64(s.reader.number)
}

// skip passes over the lines of an overlap.
func (b *builder) skip(lines int64) {
	b.skipped.add(lines, b.lines+1)
	b.lines += lines
}

func (b *builder) event(t *token, text []byte) {
	switch t.kind {
	case tokenHead:
		b.head(t)
	case tokenEnd:
		b.end(t)
	case tokenBegun, tokenConcurrent, tokenSafepoint, tokenStall, tokenReport:
		b.timed(t)
	case tokenTick:
		b.tick(t)
	case tokenStart:
		b.start(t)
	case tokenOperation:
		b.state.operation = t.word
	case tokenCollector:
		b.run.noteCollector(t.word.collector)
	case tokenRotation:
		b.state.rotated = true
	case tokenFact:
		b.run.noteFact(t.word.text, text, b.secrets)
	case tokenSummary:
		b.run.gen0.read(text)
	case tokenDropped:
		b.dropped.add(int64(t.length), t.line)
	case tokenHole:
		b.notice(t.line, "a stretch of NUL bytes was skipped: the file was truncated while the JVM had it open, and what stood there is lost")
	case tokenPage:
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

func (b *builder) page(t *token) {
	b.pages.Append(model.Page{
		Offset: t.offset, Size: t.size, Count: int32(t.length), Checksum: uint32(t.id),
		Earliest: b.pageTime, Last: max(b.pageTime, b.now()),
	})
	b.pageTime = b.pages.Last().Last
}

// start takes a line that only a starting JVM prints.
func (b *builder) start(t *token) {
	if t.traits&isLegacy != 0 && b.state.rotated {
		b.state.rotated, b.run.headless = false, b.run.collections == 0 && !b.run.whole
		return
	}
	b.finish()
	b.holds |= holdsStart
	announces := strings.HasPrefix(t.word.name, "Using ")
	again := announces && b.state.announcement != nil && b.state.announcement.stamp.uptime != t.stamp.uptime &&
		t.stamp.has&b.state.announcement.stamp.has&hasUptime != 0
	if b.run.collections > 0 || b.run.fixed && b.state.rewind != nil || again || b.hasFallen(&t.stamp) {
		b.restart(t.offset)
	}
	if announces {
		b.state.announcement = new(*t)
	}
	b.run.whole, b.run.legacy = true, t.traits&isLegacy != 0
	b.run.noteCollector(t.word.collector)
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
	if b.state.trailing.has != 0 {
		b.run.clock.advance(&b.state.trailing)
	}
	if !b.state.replaying {
		b.releaseRegions()
	}
	b.endShenandoahCycle()
	b.heapMap.driver.EndRun(b.now())
}

// allNotices adds those that count things to those that were given one by one.
func (b *builder) allNotices() []model.Notice {
	list := append(b.missingStarts(), b.notices.List()...)
	add := func(t tally, harmless bool, one, many string) {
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
	if !b.census.bare {
		add(tally{b.census.foreign, b.census.firstForeign}, true,
			"a line that is not the JVM's was skipped", "lines from here on are not the JVM's, and were skipped")
	}
	return list
}
