package jvm

import (
	"strings"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// pauseReader pieces the tokens of one pause together, and hands the result to the builder.
type pauseReader struct {
	builder *builder
	draft   draft
	blank   draft // copying one is faster than filling one in
	outline scan.Outline
}

// draft is the pause that is being read. The world is stopped during a pause, so there is only ever one.
//
// A pause is placed on the axis as soon as its duration is read. It is finished, and its details stored, once they
// are known to be complete: a legacy log prints them afterwards, and both formats print CPU times afterwards.
type draft struct {
	active bool
	open   bool // its head has been read, and its duration not yet
	closed bool
	legacy bool
	placed *hotspot.Class // nil until then

	announced bool // by a start line of legacy Shenandoah, so its head will come again

	head   *scan.Word
	traits scan.Traits
	stamp  scan.Stamp
	id     int32
	length model.Time

	offset, end, line int64
	spaces            [hotspot.SpaceCount]hotspot.Sizes
	inRegions         bool
	detail            hotspot.Detail
	detailed          bool
	ages              [hotspot.MaxAge]float32
	oldestAge         uint8
	divided, plotted  bool

	// Up to JDK 11, Serial and CMS log a pause inside another. The two are one stop, as long as the outer.
	innerID int32
	inner   *scan.Token
	nested  bool // inner holds its end line or, in a legacy log, its head and then its length
}

// nest takes the head or the end of a pause inside the draft.
func (d *draft) nest(t *scan.Token) {
	d.inner = new(*t)
	d.nested = true
	d.end = t.Offset + int64(t.Size)
}

// lacksEnd reports whether a legacy pause's details stop short.
func (d *draft) lacksEnd() bool {
	return d.closed && d.legacy && d.detailed && !hotspot.Known(d.spaces[hotspot.SpaceHeap].After) &&
		d.placed != nil && d.placed.Evacuates()
}

func (p *pauseReader) begin(t *scan.Token) {
	p.finish()
	d := &p.draft
	*d = p.blank
	d.id = t.ID
	d.offset = t.Offset
	d.end = t.Offset + int64(t.Size)
	d.line = t.Line
	p.outline.Reset()
}

func blankDraft() draft {
	d := draft{active: true, innerID: hotspot.NoID, detail: hotspot.NewDetail()}
	for i := range d.spaces {
		d.spaces[i] = hotspot.NoSizes()
	}
	return d
}

func (p *pauseReader) head(t *scan.Token) {
	d, legacy := &p.draft, t.Traits&scan.IsLegacy != 0
	switch {
	case !d.open || d.head == nil:
	case legacy && d.announced && t.Traits&scan.StampedAtStart == 0 && t.Word.BaseName() == d.head.BaseName():
		d.announced = false
		return
	case !legacy && t.ID == d.id && t.Word.BaseName() == d.head.BaseName():
		return // two outputs in one stream
	case legacy && p.mayScavenge(t.Word):
		p.outline.Brackets = append(p.outline.Brackets, scan.OpenBracket{Word: t.Word, Sizes: hotspot.NoSizes()})
		d.nest(t)
		return
	case !legacy && t.ID > d.id && p.builder.run.mayNest(d.head.Name, t.Word):
		d.innerID = t.ID
		return
	}
	if d.closed || d.open || legacy || d.id != t.ID || t.Word.Name == "Pause Remark" || t.Word.Name == "Pause Cleanup" {
		p.finish()
	}
	p.builder.observe(t)
	if !d.active {
		p.begin(t)
	}
	d.open = true
	d.legacy = legacy
	d.head = t.Word
	d.stamp = t.Stamp
	d.line = t.Line
	d.announced = t.Traits&scan.StampedAtStart != 0
}

// mayScavenge reports whether a head can be that of a young collection inside the draft, as a remark of CMS.
// With neither causes nor details, only a second end will show that it was.
func (p *pauseReader) mayScavenge(inner *scan.Word) bool {
	d := &p.draft
	if d.nested || len(p.outline.Brackets) > 0 || len(p.outline.Rows) > 0 {
		return false
	}
	isRemark := d.traits&scan.CMSRemark != 0 || d.head.Name == "GC (CMS Final Remark)"
	return isRemark || d.head.Name == "GC" && inner.Name == "GC" && !d.detailed
}

// keepScavenge makes a pause of what was taken for a scavenge inside a remark, whose own end has not come.
func (p *pauseReader) keepScavenge() {
	d := &p.draft
	d.head = d.inner.Word
	d.stamp = d.inner.Stamp
	d.line = d.inner.Line
	d.offset = d.inner.Offset
	d.traits &^= scan.CMSRemark
	d.spaces[hotspot.SpaceHeap] = d.inner.Sizes
	d.open = false
	d.closed = true
	d.nested = false
	d.length = d.inner.Length
}

// end takes the last line of a unified pause.
func (p *pauseReader) end(t *scan.Token) {
	d := &p.draft
	if d.open && d.innerID == t.ID {
		d.nest(t)
		return
	}
	if t.Repeated {
		p.dropRepeat(t)
		return
	}
	if d.nested && d.id == t.ID && (t.Length < d.inner.Length || !p.builder.run.mayNest(t.Word.Name, d.inner.Word)) {
		p.finish()
	}
	endsAnother := d.open && d.head != nil && d.head != t.Word && d.head.BaseName() != t.Word.BaseName()
	if d.closed || d.id != t.ID || endsAnother {
		p.finish()
	}
	p.builder.observe(t)
	if !d.active {
		p.begin(t)
	}
	if !d.open && t.ID != p.builder.lastID+1 && p.builder.run.mayNest("Pause Young", t.Word) {
		// With no start lines, only the id that it skips shows that a Full GC may be inside a young pause.
		d.open = true
		d.id = t.ID - 1
		d.innerID = t.ID
		d.nest(t)
		return
	}
	if d.nested && strings.HasPrefix(d.inner.Word.Name, "Pause Full") {
		d.traits |= scan.OldCollected
	}
	p.closeUnified(t)
}

// dropRepeat takes the end of a pause that has been counted already, and gives up what was read of it this time.
func (p *pauseReader) dropRepeat(t *scan.Token) {
	b, d := p.builder, &p.draft
	b.repeated.add(1, t.Line)
	b.observe(t) // it may be of the only output that has stamps
	b.rewind = nil
	b.heldRegions = b.heldRegions[:0]
	if !d.closed && d.id == t.ID {
		p.discard()
	}
}

func (p *pauseReader) closeUnified(t *scan.Token) {
	d := &p.draft
	d.open = false
	d.closed = true
	d.head = t.Word
	d.stamp = t.Stamp
	d.length = t.Length
	d.spaces[hotspot.SpaceHeap] = t.Sizes
	d.end = max(d.end, t.Offset+int64(t.Size))
	p.place()
}

// detail takes a token that is part of a pause.
func (p *pauseReader) detail(t *scan.Token) {
	d := &p.draft
	switch {
	case t.ID == hotspot.NoID:
		isOfDraft := d.active && (d.legacy || t.Kind == scan.TokenTraits && t.Traits == scan.PromotionFailed)
		if t.Kind != scan.TokenPhase && p.legacyBracket(t) || !isOfDraft {
			return
		}
	case t.Kind == scan.TokenCPU:
		if !d.closed || t.ID != d.id {
			return
		}
	case d.active && !d.closed && (t.ID == d.id || t.ID == d.innerID):
	case d.open && !d.nested, t.ID == d.id && d.closed, t.Kind == scan.TokenWorkers,
		t.Kind == scan.TokenStepStart && !strings.HasPrefix(t.Word.Text, "Phase "):
		return
	default:
		p.begin(t)
	}
	d.end = t.Offset + int64(t.Size)
	switch t.Kind {
	case scan.TokenTraits:
		d.traits |= t.Traits
	case scan.TokenSpace:
		p.space(t.Word, t.Space, t.Sizes)
		d.inRegions = d.inRegions || t.Traits&scan.InRegions != 0
	case scan.TokenWorkers:
		d.detail.Workers = max(d.detail.Workers, uint16(min(t.Length, 1<<15)))
	case scan.TokenThreshold:
		d.detail.DesiredSurvivors = t.Sizes.Before
		d.detailed = true
		d.detail.Threshold = uint8(min(t.Sizes.After, 99))
		d.detail.MaxThreshold = uint8(min(t.Sizes.Capacity, 99))
	case scan.TokenAge:
		d.ages[t.Indent-1] = t.Sizes.After
		d.oldestAge = max(d.oldestAge, t.Indent)
		d.detailed = true
	case scan.TokenCPU:
		if d.closed {
			d.detail.User = t.Sizes.Before
			d.detail.System = t.Sizes.After
			d.detail.Real = t.Sizes.Capacity
			d.detailed = true
			p.finish()
		}
	case scan.TokenClose:
		p.closeLegacy(t)
	case scan.TokenPhase:
		lacksStamp := d.stamp.Has == 0 && d.placed == nil
		if lacksStamp && t.Word.Role == hotspot.RoleWorkerStart && p.builder.run.clock.isUptime {
			d.stamp = scan.Stamp{Uptime: t.Length, Has: scan.HasUptime}
		}
		d.detailed = true
		p.outline.Add(t)
	default:
		if !d.closed {
			p.outline.Add(t)
		}
	}
}

// legacyBracket takes the tokens that belong to a bracket inside or between pauses, and reports whether t is one.
func (p *pauseReader) legacyBracket(t *scan.Token) bool {
	d, brackets := &p.draft, p.outline.Brackets
	inConcurrent := len(brackets) > 0 && brackets[len(brackets)-1].Word.Bracket == scan.BracketConcurrent
	switch {
	case t.Kind == scan.TokenOpen:
		p.outline.Add(t)
		if d.open && t.Word.Space == hotspot.SpaceOld {
			d.traits |= scan.OldCollected
		}
	case t.Kind == scan.TokenSpace && t.Space == hotspot.SpaceHeap && len(brackets) > 0 && (d.open || inConcurrent):
		brackets[len(brackets)-1].Sizes = t.Sizes
	case t.Kind == scan.TokenClose && inConcurrent:
		work, end := brackets[len(brackets)-1], *t
		p.outline.Brackets = brackets[:len(brackets)-1]
		end.Kind = scan.TokenConcurrent
		end.Traits = scan.IsLegacy | scan.StampedAtStart
		end.Word = work.Word
		end.Sizes = work.Sizes
		end.Stamp = work.Stamp
		p.builder.timed(&end)
	case t.Kind == scan.TokenClose && len(brackets) > 0 && !d.open:
		p.outline.Brackets = brackets[:len(brackets)-1]
	case t.Kind == scan.TokenClose && len(brackets) > 0:
		closed := p.outline.CloseBracket(t.Length)
		if closed.Word.Space != hotspot.NoSpace {
			p.space(closed.Word, closed.Word.Space, closed.Sizes)
		}
		if d.nested && d.legacy && d.inner.Kind == scan.TokenHead && len(brackets) == 1 {
			d.inner.Kind = scan.TokenClose
			d.inner.Length = t.Length
			d.inner.Sizes = closed.Sizes
		}
	case t.Kind == scan.TokenClose && t.Repeated:
		p.dropRepeat(t)
	case t.Kind == scan.TokenClose && !d.open:
		p.finish()
		p.builder.notice(t.Line, "the start of a pause is missing, so it is not counted")
	default:
		return false
	}
	return true
}

func (p *pauseReader) space(name *scan.Word, space hotspot.Space, sizes hotspot.Sizes) {
	d := &p.draft
	if name != nil && p.builder.rewind == nil {
		p.builder.run.NoteCollector(name.Collector)
	}
	if d.legacy && d.open && space == hotspot.SpaceOld {
		d.traits |= scan.OldCollected
	}
	if earlier := d.spaces[space].Before; d.innerID != hotspot.NoID && hotspot.Known(earlier) {
		sizes.Before = earlier
	}
	d.spaces[space] = sizes
	d.divided = false
	d.detailed = d.detailed || space != hotspot.SpaceHeap
}

func (p *pauseReader) closeLegacy(t *scan.Token) {
	d := &p.draft
	if d.nested {
		d.traits |= scan.CMSRemark
	}
	d.open = false
	d.closed = true
	d.nested = false
	d.length = t.Length
	// A pause that has lost its stamp waits for the time at which its workers started.
	if d.stamp.Has != 0 || !p.builder.run.clock.isUptime {
		p.place()
	}
}

// finish stores the draft, or gives it up.
func (p *pauseReader) finish() {
	d := &p.draft
	if !d.active {
		return
	}
	if d.open && d.head != nil {
		p.builder.notice(d.line, unendedPause)
	}
	if d.open && d.nested && !d.legacy {
		d.id = d.inner.ID
		p.closeUnified(d.inner)
	}
	if d.open && d.nested && d.legacy && d.inner.Kind == scan.TokenClose {
		p.keepScavenge()
	}
	if d.closed && d.placed == nil {
		p.place()
	}
	if d.lacksEnd() {
		p.builder.notice(d.line, "the details of a pause are cut short")
	}
	if d.placed != nil {
		p.plot()
		p.storePause()
	}
	p.discard()
}

func (p *pauseReader) discard() {
	d := &p.draft
	d.active = false
	d.open = false
	d.closed = false
	d.nested = false
	d.placed = nil
	d.id = hotspot.NoID
	p.outline.Brackets = p.outline.Brackets[:0]
}
