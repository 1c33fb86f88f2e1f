package jvm

import (
	"fermata/loaders/hotspot"
	"fermata/loaders/hotspot/regions"
	"fermata/loaders/jvm/scan"
)

// heapMap feeds region records to their driver.
//
// Whether a pause is a copy, or the first of a new run, is known only at its end. So records that may be either are
// held until the next pause has been placed.
type heapMap struct {
	held []heldRecord
}

type heldRecord struct {
	regions.Record
	stamp scan.Stamp
	id    int32
}

// maxHeldRecords is the two tables of a pause and the events before them, in a heap of 65,536 regions.
const maxHeldRecords = 1 << 18

func (b *builder) regionLines(t *scan.Token, records []regions.Record) {
	m := &b.heapMap
	b.Holds |= hotspot.HoldsRegions
	if len(records) == 0 {
		b.torn.add(1, t.Line)
		return
	}
	fallen, at := !b.observe(t), b.run.regionTime(t.Stamp)
	past := at != regions.NoTime && at < b.state.pauseEnd-2*hotspot.Rounding ||
		t.ID != hotspot.NoID && t.ID <= b.state.lastEvacuationID
	doubtful := fallen || past
	for i := range records {
		if record := &records[i]; doubtful || len(m.held) > 0 || b.Regions.StartsAgain(record) {
			m.held = append(m.held, heldRecord{*record, t.Stamp, t.ID})
		} else if !b.Regions.Apply(record, at, t.ID) {
			b.torn.add(1, t.Line)
		}
	}
	if len(m.held) > maxHeldRecords {
		b.releaseRegions()
	}
}

func (b *builder) releaseRegions() {
	m := &b.heapMap
	for i := range m.held {
		if held := &m.held[i]; !b.Regions.Apply(&held.Record, b.run.regionTime(held.stamp), held.id) {
			b.torn.add(1, b.lines)
		}
	}
	m.held = m.held[:0]
}
