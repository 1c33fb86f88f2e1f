package jvm

import (
	"fermata/loaders/hotspot"
	"fermata/loaders/hotspot/regions"
	"fermata/loaders/jvm/scan"
)

type heldRecord struct {
	regions.Record
	stamp scan.Stamp
	id    int32
}

// maxHeldRecords is the two tables of a pause and the events before them, in a heap of 65,536 regions.
const maxHeldRecords = 1 << 18

func (b *builder) regionLines(t *scan.Token, records []regions.Record) {
	b.Holds |= hotspot.HoldsRegions
	if len(records) == 0 {
		b.torn.add(1, t.Line)
		return
	}
	fallen, at := !b.observe(t), b.run.regionTime(t.Stamp)
	past := at != regions.NoTime && at < b.pauseEnd-2*hotspot.Rounding ||
		t.ID != hotspot.NoID && t.ID <= b.lastEvacuationID
	doubtful := fallen || past
	for i := range records {
		if record := &records[i]; doubtful || len(b.heldRegions) > 0 || b.Regions.StartsAgain(record) {
			b.heldRegions = append(b.heldRegions, heldRecord{*record, t.Stamp, t.ID})
		} else if !b.Regions.Apply(record, at, t.ID) {
			b.torn.add(1, t.Line)
		}
	}
	if len(b.heldRegions) > maxHeldRecords {
		b.releaseRegions()
	}
}

func (b *builder) releaseRegions() {
	for i := range b.heldRegions {
		if held := &b.heldRegions[i]; !b.Regions.Apply(&held.Record, b.run.regionTime(held.stamp), held.id) {
			b.torn.add(1, b.lines)
		}
	}
	b.heldRegions = b.heldRegions[:0]
}
