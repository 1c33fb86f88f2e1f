package scan

import (
	"bytes"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// Report says what a TokenReport tells. Its length is the amount: bytes, or for pacing a time.
type Report uint8

const (
	ReportLateThread Report = iota // word: a thread that -XX:+SafepointTimeout found still running
	ReportPaced                    // of one thread
	ReportPacingEnd                // the time that the lines before it speak of

	// The rows of ZGC's tables, as its cycle leaves them. The token's space is the generation, or the heap.
	ReportCapacity
	ReportHeapUsed
	ReportGenerationUsed
	ReportLive
	ReportReclaimed
	ReportPromoted

	// Shenandoah's.
	ReportImmediateGarbage // what the first cleanup of a cycle frees
	ReportEvacuatedGarbage // and the second
	ReportOldUsed
	ReportYoungUsed
	ReportOldLive // as the last marking of the old generation found it
)

// reportLine reads a line that accounts for a concurrent cycle or a wait, and reports whether this is one.
func (s *Scanner) reportLine(text []byte) bool {
	// Most lines of a detailed log come by here, and their first letter rules them out.
	switch first := text[0]; {
	case IsDigit(first):
		return s.pacingLine(text)
	case strings.IndexByte("AR#CTyYOULP", first) < 0:
		return false
	case Starts(text, "Allocation Stall ("), Starts(text, "Relocation Stall ("):
		s.stallLine(text)
	case Starts(text, `# "`) && Contains(text, " nid="):
		name, _, _ := bytes.Cut(text[len(`# "`):], []byte(`" `))
		s.emitReport(ReportLateThread, name, 0)
	case Starts(text, "Collectable Garbage: "):
		s.reportSize(ReportImmediateGarbage, text, "Immediate:")
		s.reportSize(ReportEvacuatedGarbage, text, "CSet:")
	case Starts(text, "At end of "):
		s.reportSize(ReportYoungUsed, text, "Young generation used:")
		s.reportSize(ReportOldUsed, text, "Old generation used:")
	case Starts(text, "Trigger (Old"):
		s.reportSize(ReportOldLive, text, "live at end of previous OLD marking:")
	default:
		return s.ID != hotspot.NoID && s.heapTableRow(text)
	}
	return true
}

func (s *Scanner) emitReport(report Report, name []byte, amount model.Time) *Token {
	t := s.emitWord(TokenReport, name)
	t.Indent = uint8(report)
	t.Length = amount
	t.Space = hotspot.SpaceHeap
	return t
}

func (s *Scanner) reportSize(report Report, text []byte, label string) {
	if size, _, hasUnit := ReadSize(Following(text, label)); hasUnit {
		s.emitReport(report, []byte(label), model.Time(min(size, hotspot.LongestTime)))
	}
}

// stallLine reads "Allocation Stall (main) 5.037ms". A wait of the collector's own workers holds no program back.
func (s *Scanner) stallLine(text []byte) {
	rest, length, found := cutDuration(text[len("Allocation Stall ("):])
	thread := bytes.TrimSuffix(rest, []byte(")"))
	s.complete = found
	if found && !startsAny(thread, "ZWorker", "XWorker") {
		t := s.emitWord(TokenStall, thread)
		t.Length = length
		t.Indent = uint8(hotspot.ForAllocation)
		if text[0] == 'R' {
			t.Indent = uint8(hotspot.ForRelocation)
		}
	}
}

// pacingLine reads "19 of   251 ms (  7.7%): main".
func (s *Scanner) pacingLine(text []byte) bool {
	paced := ReadNumber(text)
	if !Starts(text[paced.Width:], " of ") {
		return false
	}
	figures, thread, found := bytes.Cut(text[paced.Width+len(" of "):], []byte("%): "))
	if !found || !Contains(figures, " ms (") {
		return false
	}
	switch {
	case string(thread) == "<total>":
		s.emitReport(ReportPacingEnd, thread, ReadNumber(TrimLeft(figures)).Times(model.Millisecond))
	case !Starts(thread, "<average "):
		s.emitReport(ReportPaced, thread, paced.Times(model.Millisecond))
	}
	return true
}

// heapTableRow reads "y:  Used:  38M (10%)  66M (16%)  62M (16%)  42M (10%)". Its columns are Mark Start, Mark End,
// Relocate Start and Relocate End, and for the whole heap also High and Low.
func (s *Scanner) heapTableRow(text []byte) bool {
	const relocateEnd, high = 3, 4
	row, generation := text, hotspot.SpaceHeap
	if startsAny(text, "y: ", "Y: ", "O: ") {
		row = TrimLeft(text[len("y: "):])
		generation = hotspot.SpaceYoung
		if text[0] == 'O' {
			generation = hotspot.SpaceOld
		}
	}
	label, cells, _ := bytes.Cut(row, []byte(":"))
	report, column := ReportGenerationUsed, relocateEnd
	switch string(label) {
	case "Capacity":
		report, column = ReportCapacity, high
	case "Used":
		if hotspot.Known(tableCell(cells, high)) {
			report = ReportHeapUsed
		}
	case "Live":
		report = ReportLive
	case "Reclaimed":
		report = ReportReclaimed
	case "Promoted":
		report = ReportPromoted
	default:
		return false
	}
	if size := tableCell(cells, column); hotspot.Known(size) {
		name := text[:len(text)-len(cells)]
		s.emitReport(report, name, model.Time(min(size, hotspot.LongestTime))).Space = generation
	}
	return true
}

// tableCell returns the size in a column of cells such as "38M (10%)" and "-", or unknown.
func tableCell(cells []byte, column int) float32 {
	for range column {
		cells = TrimLeft(cells)
		end := 0
		if !Starts(cells, "- ") {
			end = bytes.IndexByte(cells, ')')
		}
		cells = cells[end+1:]
	}
	if size, _, hasUnit := ReadSize(TrimLeft(cells)); hasUnit {
		return size
	}
	return hotspot.Unknown()
}
