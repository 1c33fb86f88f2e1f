package jvm

import (
	"strings"

	"fermata/model"
)

// draft is the pause that is being read. The world is stopped during a pause, so there is only ever one.
//
// A pause is placed on the axis as soon as its duration is read. It is finished, and its details stored, once they
// are known to be complete: a legacy log prints them afterwards, and both formats print CPU times afterwards.
type draft struct {
	active  bool
	open    bool // its head has been read, and its duration not yet
	closed  bool
	legacy  bool
	placed  *class // nil until then
	dropped bool   // it is a copy, or its duration is damaged
	doubted bool   // it may be a copy

	announced bool // by a start line of legacy Shenandoah, so its head will come again

	head   *word
	traits traits
	stamp  stamp
	id     int32
	from   model.Time
	logged model.Time
	length model.Time

	offset, end, line int64
	spaces            [spaces]sizes
	inRegions         bool
	detail            detail
	detailed          bool
	ages              [maxAge]float32
	plotted           bool
	allocated         float32

	// Up to JDK 11, Serial and CMS log a pause inside another. The two are one stop, as long as the outer.
	innerID int32
	inner   *token
	nested  bool // inner holds its end line or, in a legacy log, its head and then its length
}

// start converts a reading of the draft's stamp to its start: a legacy log stamps the start and a unified one the end.
func (d *draft) start(reading model.Time) model.Time {
	if d.legacy {
		return reading
	}
	return reading - d.length
}

// lacksEnd reports whether a legacy pause's details stop short.
func (d *draft) lacksEnd() bool {
	return d.closed && d.legacy && d.detailed && !known(d.spaces[spaceHeap].after) && d.placed != nil && d.placed.evacuates()
}

func (b *builder) begin(t *token) {
	b.finish()
	d := &b.draft
	*d = b.blank
	d.id, d.offset, d.end, d.line = t.id, t.offset, t.offset+int64(t.size), t.line
	b.outline.reset()
}

func blankDraft() draft {
	d := draft{active: true, innerID: noID, allocated: unknown()}
	for i := range d.spaces {
		d.spaces[i] = noSizes()
	}
	d.detail.user, d.detail.system, d.detail.real, d.detail.desiredSurvivors = unknown(), unknown(), unknown(), unknown()
	return d
}

func (b *builder) head(t *token) {
	d, legacy := &b.draft, t.traits&isLegacy != 0
	switch {
	case !d.open || d.head == nil:
	case legacy && d.announced && t.traits&stampedAtStart == 0 && t.word.baseName() == d.head.baseName():
		d.announced = false
		return
	case !legacy && t.id == d.id && t.word.baseName() == d.head.baseName():
		return // two outputs in one stream
	case legacy && b.mayScavenge(t.word):
		b.outline.brackets = append(b.outline.brackets, openBracket{word: t.word, sizes: noSizes()})
		d.inner, d.nested = new(*t), true
		return
	case !legacy && t.id > d.id && b.mayNest(d.head, t.word):
		d.innerID = t.id
		return
	}
	if !d.active || d.closed || d.open || legacy || d.id != t.id || t.word.name == "Pause Remark" || t.word.name == "Pause Cleanup" {
		b.begin(t)
	}
	b.observe(t)
	if !d.active { // a new process has begun
		b.begin(t)
	}
	d.open, d.legacy, d.head, d.stamp, d.line = true, legacy, t.word, t.stamp, t.line
	d.announced = t.traits&stampedAtStart != 0
}

// mayScavenge reports whether a head can be that of a young collection inside the draft, as a remark of CMS.
// With neither causes nor details, only a second end will show that it was.
func (b *builder) mayScavenge(inner *word) bool {
	d := &b.draft
	if d.nested || len(b.outline.brackets) > 0 || len(b.outline.rows) > 0 {
		return false
	}
	isRemark := d.traits&cmsRemark != 0 || d.head.name == "GC (CMS Final Remark)"
	return isRemark || d.head.name == "GC" && inner.name == "GC" && !d.detailed
}

// keepScavenge makes a pause of what was taken for a scavenge inside a remark, whose own end has not come.
func (b *builder) keepScavenge() {
	d := &b.draft
	d.head, d.stamp, d.line, d.offset = d.inner.word, d.inner.stamp, d.inner.line, d.inner.offset
	d.traits &^= cmsRemark
	d.spaces[spaceHeap] = d.inner.sizes
	d.open, d.closed, d.nested, d.length = false, true, false, d.inner.length
}

func (b *builder) mayNest(outer, inner *word) bool {
	c := b.run.collector
	return (c == serial || c == cms || c == "" && inner.collector == "") &&
		(strings.HasPrefix(outer.name, "Pause Young") && strings.HasPrefix(inner.name, "Pause Full") ||
			outer.name == "Pause Remark" && strings.HasPrefix(inner.name, "Pause Young"))
}

// end takes the last line of a unified pause.
func (b *builder) end(t *token) {
	d := &b.draft
	if d.open && d.innerID == t.id {
		d.inner, d.nested, d.end = new(*t), true, t.offset+int64(t.size)
		return
	}
	if d.nested && d.id == t.id && (t.length < d.inner.length || !b.mayNest(t.word, d.inner.word)) {
		b.finish()
	}
	endsAnother := d.open && d.head != nil && d.head != t.word && d.head.baseName() != t.word.baseName()
	if d.closed || d.id != t.id || endsAnother {
		b.finish()
	}
	if b.observe(t); !d.active {
		b.begin(t)
	}
	if c := b.run.collector; !d.open && (c == serial || c == cms || c == "" && t.word.collector == "") &&
		t.id != b.state.lastID+1 && strings.HasPrefix(t.word.name, "Pause Full") {
		// With no start lines, only the id that it skips shows that a Full GC may be inside a young pause.
		d.open, d.id, d.innerID, d.inner, d.nested, d.end = true, t.id-1, t.id, new(*t), true, t.offset+int64(t.size)
		return
	}
	if d.nested && strings.HasPrefix(d.inner.word.name, "Pause Full") {
		d.traits |= oldCollected
	}
	b.closeUnified(t)
}

func (b *builder) closeUnified(t *token) {
	d := &b.draft
	d.open, d.closed, d.head, d.stamp, d.length, d.spaces[spaceHeap] = false, true, t.word, t.stamp, t.length, t.sizes
	d.end = max(d.end, t.offset+int64(t.size))
	b.place()
}

// detail takes a token that is part of a pause.
func (b *builder) detail(t *token) {
	d := &b.draft
	switch {
	case t.id == noID:
		if b.legacyBracket(t) || !d.active || !d.legacy && (t.kind != tokenTraits || t.traits != promotionFailed) {
			return
		}
	case t.kind == tokenCPU:
		if !d.closed || t.id != d.id {
			return
		}
	case d.active && !d.closed && (t.id == d.id || t.id == d.innerID):
	case d.open && !d.nested, t.id == d.id && d.closed, t.kind == tokenWorkers, t.kind == tokenStepStart && !strings.HasPrefix(t.word.text, "Phase "):
		return
	default:
		b.begin(t)
	}
	d.end = t.offset + int64(t.size)
	switch t.kind {
	case tokenTraits:
		d.traits |= t.traits
	case tokenSpace:
		b.space(t.word, t.space, t.sizes)
		d.inRegions = d.inRegions || t.traits&inRegions != 0
	case tokenWorkers:
		d.detail.workers = max(d.detail.workers, uint16(min(t.length, 1<<15)))
	case tokenThreshold:
		d.detail.desiredSurvivors, d.detailed = t.sizes.before, true
		d.detail.threshold, d.detail.maxThreshold = uint8(min(t.sizes.after, 99)), uint8(min(t.sizes.capacity, 99))
	case tokenAge:
		d.ages[t.indent-1], d.detail.ages, d.detailed = t.sizes.after, max(d.detail.ages, t.indent), true
	case tokenCPU:
		if d.closed {
			d.detail.user, d.detail.system, d.detail.real, d.detailed = t.sizes.before, t.sizes.after, t.sizes.capacity, true
			b.finish()
		}
	case tokenClose:
		b.closeLegacy(t)
	case tokenPhase:
		if t.word.role == roleWorkerStart && d.placed == nil && d.stamp.has == 0 && b.run.clock.isUptime {
			d.stamp = stamp{uptime: t.length, has: hasUptime}
		}
		d.detailed = true
		b.outline.add(t)
	default:
		if !d.closed {
			b.outline.add(t)
		}
	}
}

// legacyBracket takes the tokens that belong to a bracket inside or between pauses, and reports whether t is one.
func (b *builder) legacyBracket(t *token) bool {
	d, brackets := &b.draft, b.outline.brackets
	inConcurrent := len(brackets) > 0 && brackets[len(brackets)-1].word.bracket == bracketConcurrent
	switch {
	case t.kind == tokenOpen:
		b.outline.add(t)
		if d.open && t.word.space == spaceOld {
			d.traits |= oldCollected
		}
	case t.kind == tokenSpace && t.space == spaceHeap && len(brackets) > 0 && (d.open || inConcurrent):
		brackets[len(brackets)-1].sizes = t.sizes
	case t.kind == tokenClose && inConcurrent:
		work, end := brackets[len(brackets)-1], *t
		b.outline.brackets = brackets[:len(brackets)-1]
		end.kind, end.traits = tokenConcurrent, isLegacy|stampedAtStart
		end.word, end.sizes, end.stamp = work.word, work.sizes, work.stamp
		b.timed(&end)
	case t.kind == tokenClose && len(brackets) > 0 && !d.open:
		b.outline.brackets = brackets[:len(brackets)-1]
	case t.kind == tokenClose && len(brackets) > 0:
		closed, _ := b.outline.closeBracket(t.length)
		if closed.word.space != noSpace {
			b.space(closed.word, closed.word.space, closed.sizes)
		}
		if d.nested && d.legacy && d.inner.kind == tokenHead && len(brackets) == 1 {
			d.inner.kind, d.inner.length, d.inner.sizes = tokenClose, t.length, closed.sizes
		}
	case t.kind == tokenClose && !d.open:
		b.finish()
		b.notice(t.line, "the start of a pause is missing, so it is not counted")
	default:
		return false
	}
	return true
}

func (b *builder) space(name *word, space space, sizes sizes) {
	d := &b.draft
	if name != nil && b.state.rewind == nil {
		b.run.noteCollector(name.collector)
	}
	if d.legacy && d.open && space == spaceOld {
		d.traits |= oldCollected
	}
	if earlier := d.spaces[space].before; d.innerID != noID && known(earlier) {
		sizes.before = earlier
	}
	d.spaces[space], d.detailed = sizes, d.detailed || space != spaceHeap
}

func (b *builder) closeLegacy(t *token) {
	d := &b.draft
	if d.nested {
		d.traits |= cmsRemark
	}
	d.open, d.closed, d.nested, d.length = false, true, false, t.length
	// A pause that has lost its stamp waits for the time at which its workers started.
	if d.stamp.has != 0 || !b.run.clock.isUptime {
		b.place()
	}
}

// place puts the draft's pause on the axis.
func (b *builder) place() {
	d := &b.draft
	if d.dropped = b.isAbsurd(d.length, d.line); d.dropped {
		return
	}
	c := b.classOfWord(d.head, d.traits)
	if c.category == categoryConcurrent { // its name is damaged
		c = b.classOf("Pause Other", 0)
	}
	if index := b.original(c); index >= 0 {
		original := b.collection(index)
		if d.legacy && known(original.heap.after) && !known(d.spaces[spaceHeap].after) && !d.doubted {
			d.doubted = true // its sizes are still to come
			return
		}
		d.dropped = true
		b.state.replaying = b.state.replaying || b.state.rewind != nil || original.span().To < b.pauses.End()
		b.repeated.add(1, d.line)
		b.heapMap.held = b.heapMap.held[:0]
		return
	}
	b.settleRun(c)
	r, s := b.run, &b.state
	r.noteCollector(c.collector)
	if b.noteID(max(d.id, d.innerID), d.line); c.evacuates() || c.Full {
		s.lastEvacuationID = d.id
	}
	if r.legacy = d.legacy; !d.legacy {
		b.holds |= holdsUnified
	}
	d.from, d.logged = b.now(), r.clock.latest
	if reading, stamped := r.clock.reading(&d.stamp); stamped {
		d.logged = d.start(reading)
		d.from = b.fix(d.logged, d.legacy)
	}
	// Stamps are rounded to the millisecond, but pauses cannot overlap.
	d.from, d.placed, r.fixed = max(d.from, s.pauseEnd), c, r.clock.running
	span := model.Range{From: d.from, To: min(d.from+d.length, model.Forever)}
	b.pauses.Append(model.Interval{Range: span, Kind: c.id})
	b.collections.open(c)
	if b.holds&holdsRegions != 0 {
		b.releaseRegions()
		b.heapMap.driver.EndPause(span, &b.pauses.Kinds[c.id])
	}
	if s.unreported == (model.Range{}) {
		s.unreported.From = span.From
	}
	s.pauseEnd, s.unreported.To, s.longest, r.To = span.To, span.To, max(s.longest, d.length), max(r.To, span.To)
	r.collections++
	s.latestStart = max(s.latestStart, d.logged)
	b.followLegacyCycle(c, span)
	if !d.legacy || known(d.spaces[spaceHeap].after) && (r.collector != g1 || b.holds&holdsSpaces == 0) {
		b.plot()
	}
}

// fix converts the start of an event to the axis. The first such event settles where the run begins.
func (b *builder) fix(reading model.Time, legacy bool) model.Time {
	r := b.run
	if !r.fixed && legacy && r.clock.isUptime && r.clock.first < startUpTime && !b.run.headless {
		r.whole = true
	}
	if !r.fixed {
		r.settleOrigin(reading)
		r.fixed = true
	}
	return r.place(reading)
}

// finish stores the draft, or gives it up.
func (b *builder) finish() {
	d := &b.draft
	if !d.active {
		return
	}
	if d.open && d.head != nil {
		b.notice(d.line, "a pause has no end, so it is not counted")
	}
	if d.open && d.nested && !d.legacy {
		d.id = d.inner.id
		b.closeUnified(d.inner)
	}
	if d.open && d.nested && d.legacy && d.inner.kind == tokenClose {
		b.keepScavenge()
	}
	if d.closed && d.placed == nil && !d.dropped {
		d.doubted = true
		b.place()
	}
	if d.lacksEnd() {
		b.notice(d.line, "the details of a pause are cut short")
	}
	if d.placed != nil {
		b.plot()
		b.keep()
	}
	d.active, d.open, d.closed, d.nested, d.placed, d.id = false, false, false, false, nil, noID
	b.outline.brackets = b.outline.brackets[:0]
}
