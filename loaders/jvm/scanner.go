package jvm

import (
	"bytes"
	"math"

	"fermata/loaders/jvm/regions"
	"fermata/model"
)

// scanner turns a stretch of whole lines into tokens. It keeps nothing from one stretch to the next but its
// vocabulary and buffers, so stretches can be scanned in any order.
type scanner struct {
	// everything adds what only the close-up of a pause needs: counts, extremes and each worker's values.
	everything bool

	tokens  []token
	texts   []byte
	values  []float64
	records []regions.Record // for the heap map, in the order of their tokens
	census  census

	reader     lineReader
	vocabulary vocabulary
	calendar   calendar
	groups     []group
	offset     int64

	// Of the current line.
	stamp    stamp
	id       int32
	decor    decoration
	complete bool // it was read to its end, so it cannot have been cut

	lastHead   *word
	lastTimed  stamp
	lastClocks clockFields
}

// census counts the lines of a stretch.
type census struct {
	own, foreign int64 // written by the JVM, and by something else
	firstForeign int64
	summary      bool // the heap is described, as at the exit of a legacy JVM
	bare         bool // some unified lines have no telling decorators, so the JVM's other lines cannot be told from foreign ones
}

// lineType is a line's entry in the log's list of event types.
type lineType int32

const (
	lineOther lineType = iota
	linePause
	lineDetail
	lineConcurrent
	lineSafepoint
	lineRegions
	lineForeign
)

const (
	pageLines = 1024
	pageBytes = 64 << 10
)

func (s *scanner) reset(data []byte, offset int64) {
	s.reader.reset(data)
	s.tokens, s.texts, s.values, s.records = s.tokens[:0], s.texts[:0], s.values[:0], s.records[:0]
	s.offset, s.census, s.lastTimed, s.complete = offset, census{}, stamp{}, true
}

// scan reads data, which stands at offset in the input, and divides it into pages.
func (s *scanner) scan(data []byte, offset int64) {
	s.reset(data, offset)
	pageFrom, lines := 0, 0
	for s.reader.next() {
		if s.reader.zeros >= holeSize {
			s.emit(tokenHole)
		}
		if s.complete = false; len(s.reader.text) > 0 {
			s.count(s.line(s.reader.text))
			lines++
		}
		if (lines >= pageLines || s.reader.to-pageFrom >= pageBytes) && s.reader.settled() {
			s.page(pageFrom, lines)
			pageFrom, lines = s.reader.to, 0
		}
	}
	s.page(pageFrom, lines)
}

func (s *scanner) count(own bool) {
	if own {
		s.census.own++
	} else if s.census.foreign++; s.census.foreign == 1 {
		s.census.firstForeign = int64(s.reader.number)
	}
}

func (s *scanner) page(from, lines int) {
	if lines > 0 {
		data := s.reader.data[from:s.reader.to]
		t := s.emit(tokenPage)
		t.offset, t.size, t.length, t.id = s.offset+int64(from), int32(len(data)), model.Time(lines), int32(model.Checksum(data))
	}
}

// line reads a line that is not empty, and reports whether the JVM wrote it.
func (s *scanner) line(text []byte) bool {
	s.stamp, s.id, s.decor, s.complete = stamp{}, noID, decoration{}, false
	if text[0] == '[' && s.unified(text) || s.legacyRow(text) {
		return true
	}
	if startsWithStamp(text) && ends(text, "secs]") { // no unified line ends so
		return s.legacy(text) || isFamiliar(text)
	}
	if holdsLegacyHead(text) {
		return s.legacy(text)
	}
	s.census.summary = s.census.summary || string(text) == "Heap"
	if starts(text, "GC(") && s.message(text) || s.buried(text) || !isDigit(text[0]) && s.remark(text) {
		return true
	}
	return s.embedded(text) || s.legacy(text) || isFamiliar(text)
}

// buried reads a line that was cut short and has a unified one joined on, if either is a pause.
func (s *scanner) buried(text []byte) bool {
	if len(text) == 0 || !contains(text[1:], "GC(") {
		return false
	}
	from, message := lastUnifiedLine(text)
	if from < 0 {
		return false
	}
	front := text[:from]
	id, cut := readID(front[max(bytes.Index(front, []byte("GC(")), 0):])
	if namesPause(withoutGeneration(cut)) {
		s.id = id
		s.pauseLine(trimRight(cut))
	} else if !namesPause(withoutGeneration(trimLeft(message))) {
		return false
	}
	if from == 0 { // only brackets that are no decorators stand before it
		return s.message(text[bytes.LastIndex(text, []byte("GC(")):])
	}
	return s.embedded(text)
}

// lastUnifiedLine finds the last "GC(n)" in text, and returns where its decorators begin and what follows it.
// It returns -1 if there is none, or nothing stands before it.
func lastUnifiedLine(text []byte) (from int, message []byte) {
	if !contains(text, "GC(") {
		return -1, nil
	}
	from = bytes.LastIndex(text, []byte("GC("))
	_, message = readID(text[from:])
	if from == 0 || message == nil {
		return -1, nil
	}
	for end := len(trimRight(text[:from])); end > 0 && text[end-1] == ']'; end = from {
		open := bytes.LastIndexByte(text[:end], '[')
		if open < 0 || bytes.IndexByte(text[open:end-1], ']') >= 0 {
			break
		}
		from = open
	}
	return from, message
}

// embedded finds a unified line behind other output, or behind a wrapper of unknown make.
func (s *scanner) embedded(text []byte) bool {
	if from, _ := lastUnifiedLine(text); from >= 0 {
		if text[from] == '[' && s.unified(text[from:]) {
			return true
		}
		return s.message(text[bytes.LastIndex(text, []byte("GC(")):])
	}
	const tries = 4
	for range tries {
		open := bytes.IndexByte(text[1:], '[') + 1
		if open == 0 || open == len(text)-1 {
			break
		}
		if text = text[open:]; isDigit(text[1]) && s.unified(text) {
			return true
		}
	}
	return false
}

// emit adds a token for the current line. The pointer is good until the next.
func (s *scanner) emit(kind tokenKind) *token {
	if len(s.tokens) == cap(s.tokens) {
		s.tokens = append(s.tokens, token{})[:len(s.tokens)]
	}
	s.tokens = s.tokens[:len(s.tokens)+1]
	t := &s.tokens[len(s.tokens)-1]
	t.stamp, t.kind, t.id, t.word, t.traits, t.first, t.end = s.stamp, kind, s.id, nil, 0, 0, 0
	t.offset, t.size, t.line = s.offset+int64(s.reader.from), int32(s.reader.to-s.reader.from), int64(s.reader.number)
	return t
}

func (s *scanner) emitWord(kind tokenKind, text []byte) *token {
	t := s.emit(kind)
	t.word = s.vocabulary.word(text)
	return t
}

func (s *scanner) emitText(kind tokenKind, text []byte) *token {
	t := s.emit(kind)
	t.first = int32(len(s.texts))
	s.texts = append(s.texts, text...)
	t.end = int32(len(s.texts))
	return t
}

func (s *scanner) emitSpace(space space, sizes sizes) *token {
	t := s.emit(tokenSpace)
	t.space, t.sizes = space, sizes
	return t
}

// tick notes the time of a line that says nothing else of use.
func (s *scanner) tick() {
	if s.stamp.has != 0 && s.stamp != s.lastTimed {
		s.lastTimed = s.stamp
		s.emit(tokenTick)
	}
}

// phase adds a row of a pause's phases, given the text after its name: "0.1 ms", "Min: 0.1, Avg: …" or "0.1 0.3".
func (s *scanner) phase(name *word, indent int, figures []byte) bool {
	if !s.everything && (name.role == roleWorkerTotal || name.role == roleWorkerEnd) {
		return true
	}
	var n number
	least, most, first, traits := unknown(), unknown(), len(s.values), ofWorkers
	if starts(figures, "Min:") {
		figures = trimLeft(figures[len("Min:"):])
		low := readNumber(figures)
		if !low.fractional && !s.everything {
			return low.width > 0
		}
		if figures = figures[low.width:]; starts(figures, ", Avg: ") {
			n = readNumber(trimLeft(figures[len(", Avg: "):]))
		} else {
			n = readNumber(following(figures, "Avg:"))
		}
		if n.fractional = low.fractional; s.everything {
			least, most = float32(low.value), float32(readNumber(following(figures, "Max:")).value)
		}
	} else if n = readNumber(figures); starts(trimLeft(figures[n.width:]), "ms") {
		traits, n.fractional = 0, true
	} else if rest := figures[n.width:]; len(rest) > 0 && rest[0] != ' ' && rest[0] != ']' || contains(rest, "secs") {
		return false
	} else {
		n.value, least, most = s.workerValues(figures)
	}
	if n.width == 0 || !n.fractional && !s.everything {
		return n.width > 0
	}
	if !n.fractional {
		traits |= isCount
	}
	t := s.emit(tokenPhase)
	t.word, t.indent, t.traits, t.length = name, uint8(min(indent, 100)), traits, n.times(model.Millisecond)
	t.sizes, t.first, t.end = sizes{least, float32(n.value), most}, int32(first), int32(len(s.values))
	return true
}

// workerValues reads one number for each worker, or a dash for one that took no part.
func (s *scanner) workerValues(text []byte) (mean float64, least, most float32) {
	count := 0
	for ; len(text) > 0; text = trimLeft(text) {
		n, value := readNumber(text), math.NaN()
		if n.width > 0 {
			if value, count = n.value, count+1; count == 1 {
				least, most = float32(value), float32(value)
			}
			mean, least, most = mean+n.value, min(least, float32(value)), max(most, float32(value))
		} else if text[0] != '-' {
			break
		}
		if text = text[max(n.width, 1):]; s.everything {
			s.values = append(s.values, value)
		}
	}
	return mean / float64(max(count, 1)), least, most
}

// cpu reads three times in seconds, each after an equals sign.
func (s *scanner) cpu(text []byte) {
	var seconds [3]float32
	for i := range seconds {
		for len(text) > 0 && text[0] != '=' {
			text = text[1:]
		}
		n := readNumber(text[min(1, len(text)):])
		if !n.fractional || 1+n.width == len(text) {
			return
		}
		seconds[i], text = float32(n.value), text[1+n.width:]
	}
	s.emit(tokenCPU).sizes, s.complete = sizes{seconds[0], seconds[1], seconds[2]}, true
}

// looksComplete judges the last line, which has no newline. Editors drop that, and a cut can fall just before it.
func (s *scanner) looksComplete() bool {
	text := s.reader.text
	return s.complete || ends(text, " seconds") || ends(text, "]") && !s.decor.present || s.decor.present && startsAny(trimLeft(text[bytes.LastIndexByte(text, ']')+1:]), "Using ", "class space")
}
