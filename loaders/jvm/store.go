package jvm

import (
	"math"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// mentions holds, for each of the store's collections, where the log tells of it.
type mentions struct{ offset, size model.Packed }

// stretch is some bytes of the input.
type stretch struct{ offset, end int64 }

func (m *mentions) add(text stretch) {
	m.offset.Append(text.offset)
	m.size.Append(text.end - text.offset)
}

func (m *mentions) textAt(i int) stretch {
	offset := m.offset.At(i)
	return stretch{offset, offset + m.size.At(i)}
}

// updatePause stores what has been read of the draft since it was placed.
func (p *pauseReader) updatePause() {
	b, d := p.builder, &p.draft
	b.SetHeap(d.spaces[hotspot.SpaceHeap])
	b.mentions.size.SetLast(d.end - d.offset)
}

// storePause stores the finished draft.
func (p *pauseReader) storePause() {
	b, d := p.builder, &p.draft
	p.updatePause()
	if !d.detailed && len(p.outline.Rows) == 0 {
		return
	}
	for i := range p.outline.Rows {
		b.AddPhase(&p.outline.Rows[i].Phase)
	}
	p.divide()
	b.SetDetail(&d.detail, d.ages[:d.oldestAge])
}

// place puts the draft's pause on the axis.
func (p *pauseReader) place() {
	b, d := p.builder, &p.draft
	if b.isAbsurd(d.length, d.line) {
		p.discard()
		return
	}
	c := b.classifier.classOf(d.head.Name, d.traits)
	if c.Category == hotspot.CategoryConcurrent { // its name is damaged
		c = b.classifier.classOf("Pause Other", 0)
	}
	b.settleRun(c)
	r := b.run
	r.NoteCollector(c.Collector)
	b.noteID(max(d.id, d.innerID), d.line)
	if c.Evacuates() || c.Full {
		b.lastEvacuationID = d.id
	}
	r.legacy = d.legacy
	if !d.legacy {
		b.sawUnified = true
	}
	from, logged := r.now(), r.clock.latest
	if reading, stamped := r.clock.reading(&d.stamp); stamped {
		logged = reading
		if !d.legacy { // a legacy log stamps the start, and a unified one the end
			logged -= d.length
		}
		from = r.fix(logged, d.legacy)
	}
	// Stamps are rounded to the millisecond, but pauses cannot overlap.
	from = max(from, b.pauseEnd)
	d.placed = c
	r.fixed = r.clock.running
	span := model.Range{From: from, To: min(from+d.length, model.Forever)}
	b.releaseRegions()
	b.BeginPause(c, d.id, span)
	b.mentions.add(stretch{d.offset, d.end})
	if b.unreported == (model.Range{}) {
		b.unreported.From = span.From
	}
	b.pauseEnd = span.To
	b.unreported.To = span.To
	r.longestPause = max(r.longestPause, d.length)
	b.latestStart = max(b.latestStart, logged)
	b.followLegacyCycle(c, span)
	if !d.legacy || hotspot.Known(d.spaces[hotspot.SpaceHeap].After) &&
		(r.Collector != hotspot.G1 || b.Holds&hotspot.HoldsSpaces == 0) {
		p.plot()
	}
}

// plot adds the draft's pause to the heap chart, once.
func (p *pauseReader) plot() {
	b, d := p.builder, &p.draft
	if d.plotted {
		return
	}
	d.plotted = true
	var divided *hotspot.Spaces
	if d.detailed {
		p.divide()
		divided = &d.detail.Spaces
	}
	b.ChartHeap(d.spaces[hotspot.SpaceHeap], divided)
	if hotspot.Known(d.spaces[hotspot.SpaceHeap].After) { // a pause with sizes ends Shenandoah's cycle
		b.cycle.reclaimed = math.NaN()
		b.cycle.evacuated = math.NaN()
	}
}
