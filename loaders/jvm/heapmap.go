package jvm

import (
	"fermata/loaders/jvm/regions"
	"fermata/model"
)

// regionLine reads a line about single regions of G1, and reports whether it is one. The lines of a table share a token.
func (s *scanner) regionLine(text []byte) bool {
	switch text[0] {
	case '|', 'G', '#', 'H':
	default:
		return starts(text, "AC ") // a row of PrintHeapAtGCExtended, which other threads tear too often to be used
	}
	s.records = append(s.records, regions.Record{})
	if !s.records[len(s.records)-1].Parse(text) {
		s.records = s.records[:len(s.records)-1]
		torn := starts(text, "G1HR ") || starts(text, "###") || text[0] == '|' && contains(text, "|0x")
		if torn {
			s.emit(tokenRegions).length = 0
		}
		return torn || starts(text, "Heap Regions:")
	}
	if n := len(s.tokens); n > 0 {
		if last := &s.tokens[n-1]; last.kind == tokenRegions && last.length > 0 && last.id == s.id && last.stamp == s.stamp {
			last.length++
			return true
		}
	}
	s.emit(tokenRegions).length = 1
	return true
}

// heapMap feeds region records to their driver.
//
// Whether a pause is a copy, or the first of a new run, is known only at its end. So records that may be either are
// held until the next pause has been placed.
type heapMap struct {
	driver regions.Driver
	held   []heldRecord
	torn   tally
}

type heldRecord struct {
	regions.Record
	stamp stamp
	id    int32
}

// maxHeldRecords is the two tables of a pause and the events before them, in a heap of 65,536 regions.
const maxHeldRecords = 1 << 18

func (b *builder) regionLines(t *token, records []regions.Record) {
	m := &b.heapMap
	if b.holds |= holdsRegions; len(records) == 0 {
		m.torn.add(1, t.line)
		return
	}
	fallen, at := !b.observe(t), b.regionTime(t.stamp)
	past := at != regions.NoTime && at < b.state.pauseEnd-2*rounding || t.id != noID && t.id <= b.state.lastEvacuationID
	doubtful := fallen || past || b.state.replaying
	for i := range records {
		if record := &records[i]; doubtful || len(m.held) > 0 || m.driver.StartsAgain(record) {
			m.held = append(m.held, heldRecord{*record, t.stamp, t.id})
		} else if !m.driver.Apply(record, at, t.id) {
			m.torn.add(1, t.line)
		}
	}
	if len(m.held) > maxHeldRecords {
		b.releaseRegions()
	}
}

func (b *builder) regionTime(s stamp) model.Time {
	reading, stamped := b.run.clock.reading(&s)
	if !stamped {
		return regions.NoTime
	}
	b.run.settleOrigin(b.run.clock.first)
	return b.run.place(reading)
}

func (b *builder) releaseRegions() {
	m := &b.heapMap
	for i := range m.held {
		if held := &m.held[i]; !m.driver.Apply(&held.Record, b.regionTime(held.stamp), held.id) {
			m.torn.add(1, b.lines)
		}
	}
	m.held = m.held[:0]
}
