package jvm

import (
	"bytes"
	"strings"

	"fermata/model"
)

// report says what a tokenReport tells. Its length is the amount: bytes, or for pacing a time.
type report uint8

const (
	reportLateThread report = iota // word: a thread that -XX:+SafepointTimeout found still running
	reportPaced                    // of one thread
	reportPacingEnd                // the time that the lines before it speak of

	// The rows of ZGC's tables, as its cycle leaves them. The token's space is the generation, or the heap.
	reportCapacity
	reportHeapUsed
	reportGenerationUsed
	reportLive
	reportReclaimed
	reportPromoted

	// Shenandoah's.
	reportImmediateGarbage // what the first cleanup of a cycle frees
	reportEvacuatedGarbage // and the second
	reportOldUsed
	reportYoungUsed
	reportOldLive // as the last marking of the old generation found it
)

// reportLine reads a line that accounts for a concurrent cycle or a wait, and reports whether this is one.
func (s *scanner) reportLine(text []byte) bool {
	// Most lines of a detailed log come by here, and their first letter rules them out.
	switch first := text[0]; {
	case isDigit(first):
		return s.pacingLine(text)
	case strings.IndexByte("AR#CTyYOULP", first) < 0:
		return false
	case starts(text, "Allocation Stall ("), starts(text, "Relocation Stall ("):
		s.stallLine(text)
	case starts(text, `# "`) && contains(text, " nid="):
		name, _, _ := bytes.Cut(text[len(`# "`):], []byte(`" `))
		s.emitReport(reportLateThread, name, 0)
	case starts(text, "Collectable Garbage: "):
		s.reportSize(reportImmediateGarbage, text, "Immediate:")
		s.reportSize(reportEvacuatedGarbage, text, "CSet:")
	case starts(text, "At end of "):
		s.reportSize(reportYoungUsed, text, "Young generation used:")
		s.reportSize(reportOldUsed, text, "Old generation used:")
	case starts(text, "Trigger (Old"):
		s.reportSize(reportOldLive, text, "live at end of previous OLD marking:")
	default:
		return s.id != noID && s.heapTableRow(text)
	}
	return true
}

func (s *scanner) emitReport(report report, name []byte, amount model.Time) *token {
	t := s.emitWord(tokenReport, name)
	t.indent, t.length, t.space = uint8(report), amount, spaceHeap
	return t
}

func (s *scanner) reportSize(report report, text []byte, label string) {
	if size, _, hasUnit := readSize(following(text, label)); hasUnit {
		s.emitReport(report, []byte(label), model.Time(min(size, longestTime)))
	}
}

// stallLine reads "Allocation Stall (main) 5.037ms". A wait of the collector's own workers holds no program back.
func (s *scanner) stallLine(text []byte) {
	rest, length, found := cutDuration(text[len("Allocation Stall ("):])
	thread := bytes.TrimSuffix(rest, []byte(")"))
	s.complete = found
	if found && !startsAny(thread, "ZWorker", "XWorker") {
		t := s.emitWord(tokenStall, thread)
		t.length, t.indent = length, uint8(forAllocation)
		if text[0] == 'R' {
			t.indent = uint8(forRelocation)
		}
	}
}

// pacingLine reads "19 of   251 ms (  7.7%): main".
func (s *scanner) pacingLine(text []byte) bool {
	paced := readNumber(text)
	if !starts(text[paced.width:], " of ") {
		return false
	}
	figures, thread, found := bytes.Cut(text[paced.width+len(" of "):], []byte("%): "))
	if !found || !contains(figures, " ms (") {
		return false
	}
	switch {
	case string(thread) == "<total>":
		s.emitReport(reportPacingEnd, thread, readNumber(trimLeft(figures)).times(model.Millisecond))
	case !starts(thread, "<average "):
		s.emitReport(reportPaced, thread, paced.times(model.Millisecond))
	}
	return true
}

// heapTableRow reads "y:  Used:  38M (10%)  66M (16%)  62M (16%)  42M (10%)". Its columns are Mark Start, Mark End,
// Relocate Start and Relocate End, and for the whole heap also High and Low.
func (s *scanner) heapTableRow(text []byte) bool {
	const relocateEnd, high = 3, 4
	row, generation := text, spaceHeap
	if startsAny(text, "y: ", "Y: ", "O: ") {
		row, generation = trimLeft(text[len("y: "):]), spaceYoung
		if text[0] == 'O' {
			generation = spaceOld
		}
	}
	label, cells, _ := bytes.Cut(row, []byte(":"))
	report, column := reportGenerationUsed, relocateEnd
	switch string(label) {
	case "Capacity":
		report, column = reportCapacity, high
	case "Used":
		if known(tableCell(cells, high)) {
			report = reportHeapUsed
		}
	case "Live":
		report = reportLive
	case "Reclaimed":
		report = reportReclaimed
	case "Promoted":
		report = reportPromoted
	default:
		return false
	}
	if size := tableCell(cells, column); known(size) {
		name := text[:len(text)-len(cells)]
		s.emitReport(report, name, model.Time(min(size, longestTime))).space = generation
	}
	return true
}

// tableCell returns the size in a column of cells such as "38M (10%)" and "-", or unknown.
func tableCell(cells []byte, column int) float32 {
	for range column {
		cells = trimLeft(cells)
		end := 0
		if !starts(cells, "- ") {
			end = bytes.IndexByte(cells, ')')
		}
		cells = cells[end+1:]
	}
	if size, _, hasUnit := readSize(trimLeft(cells)); hasUnit {
		return size
	}
	return unknown()
}
