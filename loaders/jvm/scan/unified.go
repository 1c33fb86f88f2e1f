package scan

import (
	"bytes"
	"math"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// readID reads "GC(n) ". The rest is nil if text does not start with that.
func readID(text []byte) (id int32, rest []byte) {
	if !Starts(text, "GC(") {
		return hotspot.NoID, nil
	}
	i := len("GC(")
	for ; i < len(text) && IsDigit(text[i]); i++ {
		id = id*10 + int32(text[i]-'0')
	}
	if i == len("GC(") || i == len(text) || text[i] != ')' {
		return hotspot.NoID, nil
	}
	i++
	if i < len(text) && isBlank(text[i]) {
		i++
	}
	return id & math.MaxInt32, text[i:]
}

// message reads what follows the decorators, and reports whether it is known to be the JVM's.
func (s *Scanner) message(text []byte) bool {
	text = TrimLeft(text)
	id, rest := readID(text)
	// A decorated line that has run into this one brings its decorators with it.
	mayBeJoined := !s.Decor.Present || rest == nil ||
		len(rest) > s.Decor.width+len("GC(0) Pause") && bytes.IndexByte(rest, '[') >= 0
	if mayBeJoined && s.buried(text) {
		return true
	}
	if rest == nil {
		if len(text) > 0 && s.remark(text) {
			return true
		}
		if s.Decor.Certain || string(text) == "Heap" {
			s.tick()
		}
		return false
	}
	s.Counts.Bare = s.Counts.Bare || !s.Decor.Certain && s.Stamp.Has == 0
	s.ID = id
	if len(rest) > 0 && (rest[0] != '|' || !s.regionLine(rest)) {
		s.collectionLine(rest)
	}
	return true
}

// collectionLine reads a message that has an id.
func (s *Scanner) collectionLine(line []byte) {
	text := TrimLeft(line)
	if len(text) == 0 {
		return
	}
	indent := len(line) - len(text)
	named := withoutGeneration(text)
	switch {
	case namesPause(named):
		s.pauseLine(text)
	case indent > 1 && s.phaseRow(text, indent):
	case Starts(text, "User="):
		s.cpu(text)
	case Starts(text, "Using "):
		if n := ReadNumber(text[len("Using "):]); n.Width > 0 {
			s.emit(TokenWorkers).Length = n.Times(1)
		}
	case Starts(named, "Concurrent "), Starts(text, "Garbage Collection ("), Starts(text, "Major Collection"),
		Starts(text, "Minor Collection"):
		s.concurrentLine(text)
	case s.spaceLine(named):
	case Starts(text, "To-space exhausted"):
		s.emit(TokenTraits).Traits = EvacuationFailed
	case s.remark(line), s.phaseRow(text, indent):
	case s.isPhaseLine() && isStepName(text):
		s.emitWord(TokenStepStart, text)
	}
}

// withoutGeneration takes off the "Y: " or "O: " of generational ZGC.
func withoutGeneration(text []byte) []byte {
	if len(text) > 3 && text[1] == ':' {
		return TrimLeft(text[2:])
	}
	return text
}

// namesPause reports whether a message is about a pause. Some native images leave out the word.
func namesPause(text []byte) bool {
	return Starts(text, "Pause ") || Starts(text, "Incremental GC (") || Starts(text, "Full GC (")
}

// cutDuration takes "1.5ms" or "0.007s" off the end of text.
func cutDuration(text []byte) (rest []byte, length model.Time, found bool) {
	unit := model.Second
	switch {
	case Ends(text, "ms"):
		rest = text[:len(text)-2]
		unit = model.Millisecond
	case Ends(text, "s"):
		rest = text[:len(text)-1]
	}
	n, rest := lastNumber(TrimRight(rest))
	if n.Width == 0 || len(rest) == 0 || !isBlank(rest[len(rest)-1]) && rest[len(rest)-1] != ':' {
		return text, 0, false
	}
	return TrimRight(rest), n.Times(unit), true
}

// cutSizes takes "9M->6M(64M)" off the end of text.
func cutSizes(text []byte) ([]byte, hotspot.Sizes) {
	from := len(text)
	for from > 0 && !isBlank(text[from-1]) {
		from--
	}
	if sizes, width := readSizes(text[from:]); width > 0 {
		return TrimRight(text[:from]), sizes
	}
	return text, hotspot.NoSizes()
}

func (s *Scanner) pauseLine(text []byte) {
	name, length, ended := cutDuration(text)
	sizes := hotspot.NoSizes()
	if ended {
		name, sizes = cutSizes(name)
	}
	switch head := s.heads.word(name); {
	case head.isJoined: // a cut line, whose duration would be that of the line joined on
		s.emit(TokenHead).Word = head
	case s.Decor.verbose && !strings.Contains(head.Text, "Pause Young") && head.Collector == "": // a part of a pause of ZGC
	case ended:
		t := s.emit(TokenEnd)
		t.Word = head
		t.Length = length
		t.Sizes = sizes
		s.complete = true
	default:
		s.emit(TokenHead).Word = head
	}
}

func (s *Scanner) concurrentLine(text []byte) {
	if s.Decor.verbose {
		return
	}
	name, length, timed := cutDuration(text)
	name, sizes := cutSizes(name)
	if open := bytes.IndexByte(name, '('); open > 0 && open+1 < len(name) && IsDigit(name[open+1]) {
		name = name[:open] // JDK 11 repeats the stamps
	}
	if !timed && !hotspot.Known(sizes.After) {
		s.emitWord(TokenBegun, name)
		return
	}
	t := s.emitWord(TokenConcurrent, name)
	t.Length = length
	t.Sizes = sizes
	s.complete = true
	if !timed {
		t.Length = -1
	}
}

// spaceLine reads "Eden regions: 3->0(6)", "ParOldGen: 1K(4K)->2K(4K)" and the like.
func (s *Scanner) spaceLine(text []byte) bool {
	name := s.vocabulary.label(text, len("Humongous regions "))
	if name == nil {
		return false
	}
	figures := TrimLeft(text[len(name.Text)+1:])
	sizes, width := readSizes(figures)
	if width == 0 {
		return false
	}
	if name.Space == hotspot.NoSpace {
		return true
	}
	t := s.emitSpace(name.Space, sizes)
	t.Word = name
	if strings.HasSuffix(name.Text, "regions") {
		t.Traits = InRegions
	}
	if name.Space == hotspot.SpaceYoung {
		s.labelledSpace(hotspot.SpaceEden, figures, "Eden:")
		s.labelledSpace(hotspot.SpaceSurvivor, figures, "From:")
	}
	return true
}

func (s *Scanner) labelledSpace(space hotspot.Space, text []byte, label string) {
	if sizes, width := readSizes(Following(text, label)); width > 0 {
		s.emitSpace(space, sizes)
	}
}

func (s *Scanner) isPhaseLine() bool { return !s.Decor.tagged || s.Decor.ofPhases }

// phaseRow reads "Name: 0.1ms", "Name (ms): Min: …", "Name 0.1ms", or the nameless line of each worker's values.
func (s *Scanner) phaseRow(text []byte, indent int) bool {
	if !s.isPhaseLine() {
		return false
	}
	if !IsLetter(text[0]) {
		if s.Everything && indent > 1 {
			t := s.emit(tokenWorkerValues)
			t.First = int32(len(s.Values))
			s.workerValues(text)
			t.End = int32(len(s.Values))
		}
		return indent > 1
	}
	if name, length, timed := cutDuration(text); timed && Ends(text, "ms") {
		w := s.vocabulary.word(name)
		if !w.isName {
			return false
		}
		t := s.emit(tokenStepEnd)
		t.Word, t.Length = w, length
		if indent > 0 || Ends(name, ":") {
			t.Kind = TokenPhase
			t.Indent = uint8(min(indent, 100))
			t.Sizes = hotspot.NoSizes()
		}
		return true
	}
	figures := bytes.Index(text, []byte("Min:"))
	if figures <= 0 {
		return false
	}
	name := s.vocabulary.word(TrimRight(text[:figures]))
	return name.isName && s.phase(name, indent, text[figures:])
}

// isStepName accepts words without figures, but for the number of a Full GC's phase.
func isStepName(text []byte) bool {
	if Starts(text, "Phase ") {
		text = text[min(len("Phase 1:"), len(text)):]
	}
	for _, c := range bytes.TrimPrefix(text, []byte("G1")) {
		if !IsLetter(c) && c != ' ' && c != '-' {
			return false
		}
	}
	return len(text) < 64
}
