package jvm

import (
	"bytes"
	"strings"

	"fermata/model"
)

// readID reads "GC(n) ". The rest is nil if text does not start with that.
func readID(text []byte) (id int32, rest []byte) {
	if !starts(text, "GC(") {
		return noID, nil
	}
	i := len("GC(")
	for ; i < len(text) && isDigit(text[i]); i++ {
		id = (id*10 + int32(text[i]-'0')) & (1<<31 - 1)
	}
	if i == len("GC(") || i == len(text) || text[i] != ')' {
		return noID, nil
	}
	if i++; i < len(text) && isBlank(text[i]) {
		i++
	}
	return id, text[i:]
}

// message reads what follows the decorators, and reports whether it is known to be the JVM's.
func (s *scanner) message(text []byte) bool {
	text = trimLeft(text)
	// A decorated line that has run into this one brings a bracket with it.
	mayBeJoined := !s.decor.present || !starts(text, "GC(") || bytes.IndexByte(text, '[') >= 0
	if mayBeJoined && s.buried(text) {
		return true
	}
	id, rest := readID(text)
	if rest == nil {
		if len(text) > 0 && s.remark(text) {
			return true
		}
		if s.decor.certain || string(text) == "Heap" {
			s.tick()
		}
		return false
	}
	s.census.bare = s.census.bare || !s.decor.certain && s.stamp.has == 0
	if s.id = id; len(rest) > 0 && (rest[0] != '|' || !s.regionLine(rest)) {
		s.collectionLine(rest)
	}
	return true
}

// collectionLine reads a message that has an id.
func (s *scanner) collectionLine(line []byte) {
	text := trimLeft(line)
	if len(text) == 0 {
		return
	}
	indent, named := len(line)-len(text), withoutGeneration(text)
	switch {
	case namesPause(named):
		s.pauseLine(text)
	case indent > 1 && s.phaseRow(text, indent):
	case starts(text, "User="):
		s.cpu(text)
	case starts(text, "Using "):
		if n := readNumber(text[len("Using "):]); n.width > 0 {
			s.emit(tokenWorkers).length = n.times(1)
		}
	case starts(named, "Concurrent "), startsAny(text, "Garbage Collection (", "Major Collection", "Minor Collection"):
		s.concurrentLine(text)
	case s.spaceLine(named):
	case starts(text, "To-space exhausted"):
		s.emit(tokenTraits).traits = evacuationFailed
	case s.remark(line), s.phaseRow(text, indent):
	case s.isPhaseLine() && isStepName(text):
		s.emitWord(tokenStepStart, text)
	}
}

// withoutGeneration takes off the "Y: " or "O: " of generational ZGC.
func withoutGeneration(text []byte) []byte {
	if len(text) > 3 && text[1] == ':' {
		return trimLeft(text[2:])
	}
	return text
}

// namesPause reports whether a message is about a pause. Some native images leave out the word.
func namesPause(text []byte) bool {
	return starts(text, "Pause ") || starts(text, "Incremental GC (") || starts(text, "Full GC (")
}

// cutDuration takes "1.5ms" or "0.007s" off the end of text.
func cutDuration(text []byte) (rest []byte, length model.Time, found bool) {
	unit := model.Second
	switch {
	case ends(text, "ms"):
		rest, unit = text[:len(text)-2], model.Millisecond
	case ends(text, "s"):
		rest = text[:len(text)-1]
	}
	n, rest := lastNumber(trimRight(rest))
	if n.width == 0 || len(rest) == 0 || !isBlank(rest[len(rest)-1]) && rest[len(rest)-1] != ':' {
		return text, 0, false
	}
	return trimRight(rest), n.times(unit), true
}

// cutSizes takes "9M->6M(64M)" off the end of text.
func cutSizes(text []byte) ([]byte, sizes) {
	from := len(text)
	for from > 0 && !isBlank(text[from-1]) {
		from--
	}
	if sizes, width := readSizes(text[from:]); width > 0 {
		return trimRight(text[:from]), sizes
	}
	return text, noSizes()
}

func (s *scanner) pauseLine(text []byte) {
	name, length, ended := cutDuration(text)
	sizes := noSizes()
	if ended {
		name, sizes = cutSizes(name)
	}
	switch head := s.vocabulary.word(name); {
	case head.isJoined: // a cut line, whose duration would be that of the line joined on
		s.emit(tokenHead).word = head
	case s.decor.verbose && !strings.Contains(head.text, "Pause Young") && head.collector == "": // a part of a pause of ZGC
	case ended:
		t := s.emit(tokenEnd)
		t.word, t.length, t.sizes, s.complete = head, length, sizes, true
	default:
		s.emit(tokenHead).word = head
	}
}

func (s *scanner) concurrentLine(text []byte) {
	if s.decor.verbose {
		return
	}
	name, length, timed := cutDuration(text)
	name, sizes := cutSizes(name)
	if open := bytes.IndexByte(name, '('); open > 0 && open+1 < len(name) && isDigit(name[open+1]) {
		name = name[:open] // JDK 11 repeats the stamps
	}
	if !timed && !known(sizes.after) {
		s.emitWord(tokenBegun, name)
		return
	}
	t := s.emitWord(tokenConcurrent, name)
	if t.length, t.sizes, s.complete = length, sizes, true; !timed {
		t.length = -1
	}
}

// spaceLine reads "Eden regions: 3->0(6)", "ParOldGen: 1K(4K)->2K(4K)" and the like.
func (s *scanner) spaceLine(text []byte) bool {
	colon := bytes.IndexByte(text, ':')
	if colon < 0 || colon > len("Humongous regions ") {
		return false
	}
	figures := trimLeft(text[colon+1:])
	sizes, width := readSizes(figures)
	if width == 0 {
		return false
	}
	name := s.vocabulary.word(text[:colon])
	if name.space == noSpace {
		return true
	}
	t := s.emitSpace(name.space, sizes)
	if t.word = name; ends(text[:colon], "regions") {
		t.traits = inRegions
	}
	if name.space == spaceYoung {
		s.labelledSpace(spaceEden, figures, "Eden:")
		s.labelledSpace(spaceSurvivor, figures, "From:")
	}
	return true
}

func (s *scanner) labelledSpace(space space, text []byte, label string) {
	if sizes, width := readSizes(following(text, label)); width > 0 {
		s.emitSpace(space, sizes)
	}
}

func (s *scanner) isPhaseLine() bool { return s.decor.tags == nil || starts(s.decor.tags, "gc,phases") }

// phaseRow reads "Name: 0.1ms", "Name (ms): Min: …", "Name 0.1ms", or the nameless line of each worker's values.
func (s *scanner) phaseRow(text []byte, indent int) bool {
	if !s.isPhaseLine() {
		return false
	}
	if !isLetter(text[0]) {
		if s.everything && indent > 1 {
			t := s.emit(tokenWorkerValues)
			t.first = int32(len(s.values))
			s.workerValues(text)
			t.end = int32(len(s.values))
		}
		return indent > 1
	}
	if name, length, timed := cutDuration(text); timed && ends(text, "ms") {
		w := s.vocabulary.word(name)
		if !w.isName {
			return false
		}
		t := s.emit(tokenStepEnd)
		if t.word, t.length = w, length; indent > 0 || ends(name, ":") {
			t.kind, t.indent, t.sizes = tokenPhase, uint8(min(indent, 100)), noSizes()
		}
		return true
	}
	figures := bytes.Index(text, []byte("Min:"))
	if figures <= 0 {
		return false
	}
	name := s.vocabulary.word(trimRight(text[:figures]))
	return name.isName && s.phase(name, indent, text[figures:])
}

// isStepName accepts words without figures, but for the number of a Full GC's phase.
func isStepName(text []byte) bool {
	if starts(text, "Phase ") {
		text = text[min(len("Phase 1:"), len(text)):]
	}
	for _, c := range bytes.TrimPrefix(text, []byte("G1")) {
		if !isLetter(c) && c != ' ' && c != '-' {
			return false
		}
	}
	return len(text) < 64
}
