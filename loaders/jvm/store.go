package jvm

import (
	"fermata/loaders/hotspot"
	"fermata/model"
)

// mentions holds, for each of the store's collections, where and when the log tells of it.
type mentions struct {
	offset, size model.Packed
	lag          model.Packed // from its start on its run's clock to that on the axis
}

// stretch is some bytes of the input.
type stretch struct{ offset, end int64 }

func (m *mentions) add(text stretch, lag model.Time) {
	m.offset.Append(text.offset)
	m.size.Append(text.end - text.offset)
	m.lag.Append(int64(lag))
}

func (m *mentions) textAt(i int) stretch {
	offset := m.offset.At(i)
	return stretch{offset, offset + m.size.At(i)}
}

// loggedAt is the start of collection i on its run's clock.
func (b *builder) loggedAt(i int) model.Time {
	return b.SpanAt(i).From - model.Time(b.mentions.lag.At(i))
}

// updatePause stores what has been read of the draft since it was placed.
func (b *builder) updatePause() {
	d := &b.draft
	b.SetHeap(d.spaces[hotspot.SpaceHeap])
	b.mentions.size.SetLast(d.end - d.offset)
}

// storePause stores the finished draft.
func (b *builder) storePause() {
	d := &b.draft
	b.updatePause()
	if !d.detailed && len(b.outline.Rows) == 0 {
		return
	}
	for i := range b.outline.Rows {
		b.AddPhase(new(b.outline.Rows[i].Phase()))
	}
	d.detail.Spaces = b.divide()
	b.SetDetail(&d.detail, d.ages[:d.oldestAge])
}
