package regions

import (
	"bytes"
	"math/bits"
)

// G1's regions are powers of two from 1 MiB to 512 MiB. The bounds leave room for other builds.
const (
	minRegionSize = 1 << 16
	maxRegionSize = 1 << 30
)

// Parse reads a message, which is a line without its decorators and its GC(n). It reports whether that is whole
// region output, and gives up on any other line at its first word.
func (r *Record) Parse(message []byte) bool {
	s := scanner{rest: message}
	s.spaces()
	if len(s.rest) < 3 {
		return false
	}
	*r = Record{index: unknown, used: unknown, kind: noKind}
	switch s.rest[0] {
	case '|':
		return r.parseTableRow(&s)
	case 'G':
		return s.skip("G1HR ") && r.parseEvent(&s)
	case '#':
		return s.skip("###") && r.parseLiveness(&s)
	case 'H':
		r.action = tableHead
		return s.skip("Heap Regions: E=")
	}
	return false
}

// parseTableRow reads "|  57|0x…, 0x…, 0x…|100%| E|CS|TAMS 0x…| PB 0x…| Complete |  0".
func (r *Record) parseTableRow(s *scanner) bool {
	r.action = tableRow
	s.skip("|")
	r.index = s.number()
	if r.index == unknown || !s.skip("|") || !r.parseExtent(s) || !s.skip("|") {
		return false
	}
	s.number()
	if !s.skip("%|") {
		return false
	}
	s.spaces()
	r.kind = kindNamed(s.word())
	if r.kind == noKind || !s.skip("|") {
		return false
	}
	r.chosen = s.skip("CS")
	// JDK 9 and 10 have no state, and JDK 25 has a number after it.
	tail := s.rest
	for len(tail) > 0 && !isWordByte(tail[len(tail)-1]) {
		tail = tail[:len(tail)-1]
	}
	r.state = stateNamed(tail[bytes.LastIndexByte(tail, ' ')+1:])
	return true
}

// parseExtent reads "bottom, top, end".
func (r *Record) parseExtent(s *scanner) bool {
	bottom, hasBottom := s.address()
	s.skip(",")
	top, hasTop := s.address()
	s.skip(",")
	end, hasEnd := s.address()
	r.used = int32(top - bottom)
	return hasBottom && hasTop && hasEnd && bottom <= top && top <= end && r.place(bottom, end)
}

func (r *Record) place(bottom, end uint64) bool {
	size := end - bottom
	r.bottom = bottom
	r.size = int32(size)
	return bottom < end && size >= minRegionSize && size <= maxRegionSize && bits.OnesCount64(size) == 1
}

// parseEvent reads "48 CSET(EDEN) [bottom, top, end]", where the index is optional, and JDK 8's
// "ALLOC(Old) bottom top", "COMMIT [bottom,end]" and "#StartGC 1".
func (r *Record) parseEvent(s *scanner) bool {
	r.index = s.number()
	r.legacy = s.skip("#")
	s.spaces()
	r.action = actionNamed(s.word())
	if r.action >= startCollection || r.action == ignored {
		return r.legacy && r.action != ignored
	}
	named := s.skip("(")
	if named {
		r.kind = kindNamed(s.word())
		if r.kind == noKind || !s.skip(")") {
			return false
		}
	} else if r.action == allocate || r.action == compact {
		return false
	}
	s.spaces()
	bracket := s.skip("[")
	if bracket && named {
		return r.parseExtent(s) && s.skip("]")
	}
	r.legacy = true
	bottom, hasBottom := s.address()
	s.skip(",")
	second, hasSecond := s.address()
	if bracket {
		return hasBottom && hasSecond && r.place(bottom, second) && s.skip("]")
	}
	r.bottom = bottom
	if hasSecond && second >= bottom {
		r.used = int32(min(second-bottom, maxRegionSize))
	}
	return hasBottom && bottom != 0 && bottom%minRegionSize == 0
}

func (r *Record) parseLiveness(s *scanner) bool {
	s.spaces()
	word := s.word()
	switch string(word) {
	case "PHASE":
		s.spaces()
		r.action = livenessPhase
		r.numbers[0] = postSorting
		if s.skip("Post-Marking") {
			r.numbers[0] = postMarking
		} else if s.skip("Post-Cleanup") {
			r.numbers[0] = postCleanup
		}
	case "HEAP":
		s.spaces()
		s.skip("reserved:")
		bottom, found := s.address()
		s.skip("-")
		s.address()
		s.spaces()
		s.skip("region-size:")
		r.action, r.index = livenessHeap, 0
		return found && r.place(bottom, bottom+uint64(max(s.number(), 0)))
	case "type":
		r.parseColumns(s)
	case "SUMMARY":
		r.action = livenessEnd
	default:
		r.kind = kindNamed(word)
		if r.kind != noKind {
			return r.parseLivenessRow(s)
		}
	}
	return true
}

// parseColumns reads the header row, since every release has other columns.
func (r *Record) parseColumns(s *scanner) {
	r.action = livenessColumns
	for i := range r.numbers {
		r.numbers[i] = unknown
	}
	s.field() // address-range
	for column := range int32(len(r.numbers)) {
		switch string(s.field()) {
		case "used":
			r.numbers[usedColumn] = column
		case "live":
			r.numbers[liveColumn] = column
			r.numbers[freshLiveColumn] = column
		case "prev-live":
			r.numbers[liveColumn] = column
		case "next-live":
			r.numbers[freshLiveColumn] = column
		case "remset":
			r.numbers[rememberedColumn] = column
		}
	}
}

func (r *Record) parseLivenessRow(s *scanner) bool {
	r.action = livenessRow
	bottom, hasBottom := s.address()
	s.skip("-")
	end, hasEnd := s.address()
	for i := range r.numbers {
		field := scanner{s.field()}
		r.numbers[i] = field.number()
		if r.numbers[i] == unknown && r.state == stateUnknown {
			r.state = stateNamed(field.rest)
		}
	}
	return hasBottom && hasEnd && r.place(bottom, end)
}

// kindNamed knows the names in logs and in recordings.
func kindNamed(name []byte) kind {
	switch string(name) {
	case "F", "FREE", "Free":
		return free
	case "E", "EDEN", "Eden":
		return eden
	case "S", "SURV", "Survivor":
		return survivor
	case "O", "OLD", "Old":
		return old
	case "HS", "HUMS", "SingleH", "StartsH", "Starts Humongous":
		return humongous
	case "HC", "HUMC", "ContinuesH", "Continues Humongous":
		return continuation
	case "A", "OA", "CA", "ARC", "OARC", "CARC", "Archive", "OpenArchive", "ClosedArchive":
		return archive
	}
	return noKind
}

func stateNamed(name []byte) remembered {
	switch string(name) {
	case "Untracked", "UNTRA":
		return untracked
	case "Updating", "UPDAT":
		return updating
	case "Complete", "CMPLT":
		return complete
	}
	return stateUnknown
}

func actionNamed(name []byte) action {
	switch string(name) {
	case "COMMIT":
		return commit
	case "ACTIVE":
		return activate
	case "UNCOMMIT", "INACTIVE":
		return uncommit
	case "ALLOC", "ALLOC-FORCE":
		return allocate
	case "RETIRE":
		return retire
	case "REUSE":
		return reuse
	case "CSET":
		return choose
	case "EVAC-FAILURE":
		return failEvacuation
	case "CLEANUP", "EAGER-RECLAIM", "EVAC-RECLAIM", "MARK-RECLAIM":
		return reclaim
	case "POST-COMPACTION":
		return compact
	case "StartGC", "StartFullGC":
		return startCollection
	case "EndGC":
		return endCollection
	case "EndFullGC":
		return endFullCollection
	}
	return ignored
}
