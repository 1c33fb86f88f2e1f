package jvm

import (
	"strings"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// draft is the pause that is being read. The world is stopped during a pause, so there is only ever one.
//
// A pause is placed on the axis as soon as its duration is read. It is finished, and its details stored, once they
// are known to be complete: a legacy log prints them afterwards, and both formats print CPU times afterwards.
type draft struct {
	active    bool
	open      bool // its head has been read, and its duration not yet
	closed    bool
	legacy    bool
	placed    *hotspot.Class // nil until then
	dropped   bool           // it is a copy, or its duration is damaged
	mayRepeat bool           // it may be a copy

	announced bool // by a start line of legacy Shenandoah, so its head will come again

	head   *scan.Word
	traits scan.Traits
	stamp  scan.Stamp
	id     int32
	from   model.Time
	logged model.Time
	length model.Time

	offset, end, line int64
	spaces            [hotspot.SpaceCount]hotspot.Sizes
	inRegions         bool
	detail            hotspot.Detail
	detailed          bool
	ages              [hotspot.MaxAge]float32
	oldestAge         uint8
	plotted           bool

	// Up to JDK 11, Serial and CMS log a pause inside another. The two are one stop, as long as the outer.
	innerID int32
	inner   *scan.Token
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
	return d.closed && d.legacy && d.detailed && !hotspot.Known(d.spaces[hotspot.SpaceHeap].After) && d.placed != nil && d.placed.Evacuates()
}

func (b *builder) begin(t *scan.Token) {
	b.finish()
	d := &b.draft
	*d = b.blank
	d.id, d.offset, d.end, d.line = t.ID, t.Offset, t.Offset+int64(t.Size), t.Line
	b.outline.Reset()
}

func blankDraft() draft {
	d := draft{active: true, innerID: hotspot.NoID, detail: hotspot.NewDetail()}
	for i := range d.spaces {
		d.spaces[i] = hotspot.NoSizes()
	}
	return d
}

func (b *builder) head(t *scan.Token) {
	d, legacy := &b.draft, t.Traits&scan.IsLegacy != 0
	switch {
	case !d.open || d.head == nil:
	case legacy && d.announced && t.Traits&scan.StampedAtStart == 0 && t.Word.BaseName() == d.head.BaseName():
		d.announced = false
		return
	case !legacy && t.ID == d.id && t.Word.BaseName() == d.head.BaseName():
		return // two outputs in one stream
	case legacy && b.mayScavenge(t.Word):
		b.outline.Brackets = append(b.outline.Brackets, scan.OpenBracket{Word: t.Word, Sizes: hotspot.NoSizes()})
		d.inner, d.nested = new(*t), true
		return
	case !legacy && t.ID > d.id && b.mayNest(d.head, t.Word):
		d.innerID = t.ID
		return
	}
	if !d.active || d.closed || d.open || legacy || d.id != t.ID || t.Word.Name == "Pause Remark" || t.Word.Name == "Pause Cleanup" {
		b.begin(t)
	}
	b.observe(t)
	if !d.active { // a new process has begun
		b.begin(t)
	}
	d.open, d.legacy, d.head, d.stamp, d.line = true, legacy, t.Word, t.Stamp, t.Line
	d.announced = t.Traits&scan.StampedAtStart != 0
}

// mayScavenge reports whether a head can be that of a young collection inside the draft, as a remark of CMS.
// With neither causes nor details, only a second end will show that it was.
func (b *builder) mayScavenge(inner *scan.Word) bool {
	d := &b.draft
	if d.nested || len(b.outline.Brackets) > 0 || len(b.outline.Rows) > 0 {
		return false
	}
	isRemark := d.traits&scan.CmsRemark != 0 || d.head.Name == "GC (CMS Final Remark)"
	return isRemark || d.head.Name == "GC" && inner.Name == "GC" && !d.detailed
}

// keepScavenge makes a pause of what was taken for a scavenge inside a remark, whose own end has not come.
func (b *builder) keepScavenge() {
	d := &b.draft
	d.head, d.stamp, d.line, d.offset = d.inner.Word, d.inner.Stamp, d.inner.Line, d.inner.Offset
	d.traits &^= scan.CmsRemark
	d.spaces[hotspot.SpaceHeap] = d.inner.Sizes
	d.open, d.closed, d.nested, d.length = false, true, false, d.inner.Length
}

func (b *builder) mayNest(outer, inner *scan.Word) bool {
	c := b.run.Collector
	return (c == hotspot.Serial || c == hotspot.CMS || c == "" && inner.Collector == "") &&
		(strings.HasPrefix(outer.Name, "Pause Young") && strings.HasPrefix(inner.Name, "Pause Full") ||
			outer.Name == "Pause Remark" && strings.HasPrefix(inner.Name, "Pause Young"))
}

// end takes the last line of a unified pause.
func (b *builder) end(t *scan.Token) {
	d := &b.draft
	if d.open && d.innerID == t.ID {
		d.inner, d.nested, d.end = new(*t), true, t.Offset+int64(t.Size)
		return
	}
	if d.nested && d.id == t.ID && (t.Length < d.inner.Length || !b.mayNest(t.Word, d.inner.Word)) {
		b.finish()
	}
	endsAnother := d.open && d.head != nil && d.head != t.Word && d.head.BaseName() != t.Word.BaseName()
	if d.closed || d.id != t.ID || endsAnother {
		b.finish()
	}
	if b.observe(t); !d.active {
		b.begin(t)
	}
	if c := b.run.Collector; !d.open && (c == hotspot.Serial || c == hotspot.CMS || c == "" && t.Word.Collector == "") &&
		t.ID != b.state.lastID+1 && strings.HasPrefix(t.Word.Name, "Pause Full") {
		// With no start lines, only the id that it skips shows that a Full GC may be inside a young pause.
		d.open, d.id, d.innerID, d.inner, d.nested, d.end = true, t.ID-1, t.ID, new(*t), true, t.Offset+int64(t.Size)
		return
	}
	if d.nested && strings.HasPrefix(d.inner.Word.Name, "Pause Full") {
		d.traits |= scan.OldCollected
	}
	b.closeUnified(t)
}

func (b *builder) closeUnified(t *scan.Token) {
	d := &b.draft
	d.open, d.closed, d.head, d.stamp, d.length, d.spaces[hotspot.SpaceHeap] = false, true, t.Word, t.Stamp, t.Length, t.Sizes
	d.end = max(d.end, t.Offset+int64(t.Size))
	b.place()
}

// detail takes a token that is part of a pause.
func (b *builder) detail(t *scan.Token) {
	d := &b.draft
	switch {
	case t.ID == hotspot.NoID:
		if b.legacyBracket(t) || !d.active || !d.legacy && (t.Kind != scan.TokenTraits || t.Traits != scan.PromotionFailed) {
			return
		}
	case t.Kind == scan.TokenCPU:
		if !d.closed || t.ID != d.id {
			return
		}
	case d.active && !d.closed && (t.ID == d.id || t.ID == d.innerID):
	case d.open && !d.nested, t.ID == d.id && d.closed, t.Kind == scan.TokenWorkers, t.Kind == scan.TokenStepStart && !strings.HasPrefix(t.Word.Text, "Phase "):
		return
	default:
		b.begin(t)
	}
	d.end = t.Offset + int64(t.Size)
	switch t.Kind {
	case scan.TokenTraits:
		d.traits |= t.Traits
	case scan.TokenSpace:
		b.space(t.Word, t.Space, t.Sizes)
		d.inRegions = d.inRegions || t.Traits&scan.InRegions != 0
	case scan.TokenWorkers:
		d.detail.Workers = max(d.detail.Workers, uint16(min(t.Length, 1<<15)))
	case scan.TokenThreshold:
		d.detail.DesiredSurvivors, d.detailed = t.Sizes.Before, true
		d.detail.Threshold, d.detail.MaxThreshold = uint8(min(t.Sizes.After, 99)), uint8(min(t.Sizes.Capacity, 99))
	case scan.TokenAge:
		d.ages[t.Indent-1], d.oldestAge, d.detailed = t.Sizes.After, max(d.oldestAge, t.Indent), true
	case scan.TokenCPU:
		if d.closed {
			d.detail.User, d.detail.System, d.detail.Real, d.detailed = t.Sizes.Before, t.Sizes.After, t.Sizes.Capacity, true
			b.finish()
		}
	case scan.TokenClose:
		b.closeLegacy(t)
	case scan.TokenPhase:
		if t.Word.Role == hotspot.RoleWorkerStart && d.placed == nil && d.stamp.Has == 0 && b.run.clock.isUptime {
			d.stamp = scan.Stamp{Uptime: t.Length, Has: scan.HasUptime}
		}
		d.detailed = true
		b.outline.Add(t)
	default:
		if !d.closed {
			b.outline.Add(t)
		}
	}
}

// legacyBracket takes the tokens that belong to a bracket inside or between pauses, and reports whether t is one.
func (b *builder) legacyBracket(t *scan.Token) bool {
	d, brackets := &b.draft, b.outline.Brackets
	inConcurrent := len(brackets) > 0 && brackets[len(brackets)-1].Word.Bracket == scan.BracketConcurrent
	switch {
	case t.Kind == scan.TokenOpen:
		b.outline.Add(t)
		if d.open && t.Word.Space == hotspot.SpaceOld {
			d.traits |= scan.OldCollected
		}
	case t.Kind == scan.TokenSpace && t.Space == hotspot.SpaceHeap && len(brackets) > 0 && (d.open || inConcurrent):
		brackets[len(brackets)-1].Sizes = t.Sizes
	case t.Kind == scan.TokenClose && inConcurrent:
		work, end := brackets[len(brackets)-1], *t
		b.outline.Brackets = brackets[:len(brackets)-1]
		end.Kind, end.Traits = scan.TokenConcurrent, scan.IsLegacy|scan.StampedAtStart
		end.Word, end.Sizes, end.Stamp = work.Word, work.Sizes, work.Stamp
		b.timed(&end)
	case t.Kind == scan.TokenClose && len(brackets) > 0 && !d.open:
		b.outline.Brackets = brackets[:len(brackets)-1]
	case t.Kind == scan.TokenClose && len(brackets) > 0:
		closed, _ := b.outline.CloseBracket(t.Length)
		if closed.Word.Space != hotspot.NoSpace {
			b.space(closed.Word, closed.Word.Space, closed.Sizes)
		}
		if d.nested && d.legacy && d.inner.Kind == scan.TokenHead && len(brackets) == 1 {
			d.inner.Kind, d.inner.Length, d.inner.Sizes = scan.TokenClose, t.Length, closed.Sizes
		}
	case t.Kind == scan.TokenClose && !d.open:
		b.finish()
		b.notice(t.Line, "the start of a pause is missing, so it is not counted")
	default:
		return false
	}
	return true
}

func (b *builder) space(name *scan.Word, space hotspot.Space, sizes hotspot.Sizes) {
	d := &b.draft
	if name != nil && b.state.rewind == nil {
		b.run.NoteCollector(name.Collector)
	}
	if d.legacy && d.open && space == hotspot.SpaceOld {
		d.traits |= scan.OldCollected
	}
	if earlier := d.spaces[space].Before; d.innerID != hotspot.NoID && hotspot.Known(earlier) {
		sizes.Before = earlier
	}
	d.spaces[space], d.detailed = sizes, d.detailed || space != hotspot.SpaceHeap
}

func (b *builder) closeLegacy(t *scan.Token) {
	d := &b.draft
	if d.nested {
		d.traits |= scan.CmsRemark
	}
	d.open, d.closed, d.nested, d.length = false, true, false, t.Length
	// A pause that has lost its stamp waits for the time at which its workers started.
	if d.stamp.Has != 0 || !b.run.clock.isUptime {
		b.place()
	}
}

// place puts the draft's pause on the axis.
func (b *builder) place() {
	d := &b.draft
	if d.dropped = b.isAbsurd(d.length, d.line); d.dropped {
		return
	}
	c := b.classifier.classOf(d.head.Name, d.traits)
	if c.Category == hotspot.CategoryConcurrent { // its name is damaged
		c = b.classifier.classOf("Pause Other", 0)
	}
	if index := b.original(c); index >= 0 {
		original := b.Collection(index)
		if d.legacy && hotspot.Known(original.Heap.After) && !hotspot.Known(d.spaces[hotspot.SpaceHeap].After) && !d.mayRepeat {
			d.mayRepeat = true // its sizes are still to come
			return
		}
		d.dropped = true
		b.state.replaying = b.state.replaying || b.state.rewind != nil || original.Span().To < b.Pauses.End()
		b.repeated.add(1, d.line)
		b.heapMap.held = b.heapMap.held[:0]
		return
	}
	b.settleRun(c)
	r, s := b.run, &b.state
	r.NoteCollector(c.Collector)
	if b.noteID(max(d.id, d.innerID), d.line); c.Evacuates() || c.Full {
		s.lastEvacuationID = d.id
	}
	if r.legacy = d.legacy; !d.legacy {
		b.sawUnified = true
	}
	d.from, d.logged = b.now(), r.clock.latest
	if reading, stamped := r.clock.reading(&d.stamp); stamped {
		d.logged = d.start(reading)
		d.from = b.fix(d.logged, d.legacy)
	}
	// Stamps are rounded to the millisecond, but pauses cannot overlap.
	d.from, d.placed, r.fixed = max(d.from, s.pauseEnd), c, r.clock.running
	span := model.Range{From: d.from, To: min(d.from+d.length, model.Forever)}
	b.releaseRegions()
	b.BeginPause(c, d.id, span)
	b.mentions.add(stretch{d.offset, d.end}, d.from-d.logged)
	if s.unreported == (model.Range{}) {
		s.unreported.From = span.From
	}
	s.pauseEnd, s.unreported.To, s.longest = span.To, span.To, max(s.longest, d.length)
	s.latestStart = max(s.latestStart, d.logged)
	b.followLegacyCycle(c, span)
	if !d.legacy || hotspot.Known(d.spaces[hotspot.SpaceHeap].After) && (r.Collector != hotspot.G1 || b.Holds&hotspot.HoldsSpaces == 0) {
		b.plot()
	}
}

// fix converts the start of an event to the axis. The first such event settles where the run begins.
func (b *builder) fix(reading model.Time, legacy bool) model.Time {
	r := b.run
	if !r.fixed && legacy && r.clock.isUptime && r.clock.first < startUpTime && !b.run.headless {
		r.HasStart = true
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
		d.id = d.inner.ID
		b.closeUnified(d.inner)
	}
	if d.open && d.nested && d.legacy && d.inner.Kind == scan.TokenClose {
		b.keepScavenge()
	}
	if d.closed && d.placed == nil && !d.dropped {
		d.mayRepeat = true
		b.place()
	}
	if d.lacksEnd() {
		b.notice(d.line, "the details of a pause are cut short")
	}
	if d.placed != nil {
		b.plot()
		b.storePause()
	}
	d.active, d.open, d.closed, d.nested, d.placed, d.id = false, false, false, false, nil, hotspot.NoID
	b.outline.Brackets = b.outline.Brackets[:0]
}
