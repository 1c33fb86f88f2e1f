// Package scan turns the lines of a GC log into tokens. A line is read without any knowledge of those around it,
// so the pieces of a log can be scanned on all cores.
package scan

import (
	"bytes"
	"cmp"
	"slices"

	"fermata/loaders/hotspot"
	"fermata/loaders/hotspot/regions"
	"fermata/model"
)

// Scanner turns a stretch of whole lines into tokens. It keeps nothing from one stretch to the next but its
// vocabulary and buffers, so stretches can be scanned in any order.
type Scanner struct {
	// Everything adds what only the close-up of a pause needs: counts, extremes and each worker's values.
	Everything bool

	Tokens  []Token
	Texts   []byte
	Values  []float64
	Records []regions.Record // for the heap map, in the order of their tokens
	Counts  LineCounts

	Reader     LineReader
	vocabulary vocabulary
	heads      vocabulary // a unified pause is named twice, which would spoil the guesses of the other
	calendar   Calendar
	groups     []group
	offset     int64

	// Of the current line.
	Stamp    Stamp
	ID       int32
	Decor    decoration
	complete bool // it was read to its end, so it cannot have been cut

	lastHead   *Word
	lastTimed  Stamp
	lastClocks clockFields
}

// LineCounts counts the lines of a stretch.
type LineCounts struct {
	Own, Foreign int64 // written by the JVM, and by something else
	FirstForeign int64
	Summary      bool // the heap is described, as at the exit of a legacy JVM
	Bare         bool // some unified lines have no telling decorators, so the JVM's other lines cannot be told from foreign ones
}

// lineType is a line's entry in the log's list of event types.
type lineType int32

const (
	LineOther lineType = iota
	LinePause
	LineDetail
	LineConcurrent
	LineSafepoint
	LineRegions
	LineForeign
)

const (
	pageLines = 1024
	pageBytes = 64 << 10
)

func (s *Scanner) Reset(data []byte, offset int64) {
	s.Reader.Reset(data)
	s.Values = s.Values[:0]
	s.dropTokens()
	s.offset = offset
	s.Counts = LineCounts{}
	s.lastTimed = Stamp{}
	s.complete = true
}

func (s *Scanner) dropTokens() {
	s.Tokens = s.Tokens[:0]
	s.Texts = s.Texts[:0]
	s.Records = s.Records[:0]
}

// Line reads a line that is not empty in place of the one before, and reports whether the JVM wrote it.
func (s *Scanner) Line(text []byte) bool {
	s.dropTokens()
	return s.line(text)
}

// Scan reads data, which stands at offset in the input, and divides it into pages.
func (s *Scanner) Scan(data []byte, offset int64) {
	const usualLine = 80 // growing by steps would leave several times as much garbage
	s.Reset(data, offset)
	s.Tokens = slices.Grow(s.Tokens, len(data)/usualLine)
	pageFrom, lines := 0, 0
	for s.Reader.Next() {
		if s.Reader.Zeros >= HoleSize {
			s.emit(TokenHole)
		}
		s.complete = false
		if len(s.Reader.Text) > 0 {
			s.count(s.line(s.Reader.Text))
			lines++
		}
		if (lines >= pageLines || s.Reader.To-pageFrom >= pageBytes) && s.Reader.settled() {
			s.page(pageFrom, lines)
			pageFrom, lines = s.Reader.To, 0
		}
	}
	s.page(pageFrom, lines)
}

func (s *Scanner) count(own bool) {
	if own {
		s.Counts.Own++
		return
	}
	s.Counts.Foreign++
	s.Counts.FirstForeign = cmp.Or(s.Counts.FirstForeign, int64(s.Reader.Number))
}

func (s *Scanner) page(from, lines int) {
	if lines > 0 {
		data := s.Reader.Data[from:s.Reader.To]
		t := s.emit(TokenPage)
		t.Offset = s.offset + int64(from)
		t.Size = int32(len(data))
		t.Length = model.Time(lines)
		t.ID = int32(model.Checksum(data))
	}
}

// line adds the tokens of a line.
func (s *Scanner) line(text []byte) bool {
	s.Stamp = Stamp{}
	s.ID = hotspot.NoID
	s.Decor = decoration{}
	s.complete = false
	if text[0] == '[' && s.unified(text) || s.legacyRow(text) {
		return true
	}
	if startsWithStamp(text) && Ends(text, "secs]") { // no unified line ends so
		return s.legacy(text) || isFamiliar(text)
	}
	if holdsLegacyHead(text) {
		return s.legacy(text)
	}
	s.Counts.Summary = s.Counts.Summary || string(text) == "Heap"
	if Starts(text, "GC(") && s.message(text) || s.buried(text) || !IsDigit(text[0]) && s.remark(text) {
		return true
	}
	return s.embedded(text) || s.legacy(text) || isFamiliar(text)
}

// buried reads a line that was cut short and has a unified one joined on, if either is a pause.
func (s *Scanner) buried(text []byte) bool {
	if len(text) == 0 || !Contains(text[1:], "GC(") {
		return false
	}
	from, message := lastUnifiedLine(text)
	if from < 0 {
		return false
	}
	front := text[:from]
	id, cut := readID(front[max(bytes.Index(front, []byte("GC(")), 0):])
	if namesPause(withoutGeneration(cut)) {
		s.ID = id
		s.pauseLine(TrimRight(cut))
	} else if !namesPause(withoutGeneration(TrimLeft(message))) {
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
	if !Contains(text, "GC(") {
		return -1, nil
	}
	from = bytes.LastIndex(text, []byte("GC("))
	_, message = readID(text[from:])
	if from == 0 || message == nil {
		return -1, nil
	}
	for end := len(TrimRight(text[:from])); end > 0 && text[end-1] == ']'; end = from {
		open := bytes.LastIndexByte(text[:end], '[')
		if open < 0 || bytes.IndexByte(text[open:end-1], ']') >= 0 {
			break
		}
		from = open
	}
	return from, message
}

// embedded finds a unified line behind other output, or behind a wrapper of unknown make.
func (s *Scanner) embedded(text []byte) bool {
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
		text = text[open:]
		if IsDigit(text[1]) && s.unified(text) {
			return true
		}
	}
	return false
}

// emit adds a token for the current line. The pointer is good until the next.
func (s *Scanner) emit(kind tokenKind) *Token {
	s.Tokens = append(s.Tokens, Token{})
	t := &s.Tokens[len(s.Tokens)-1]
	t.Stamp = s.Stamp
	t.Kind = kind
	t.ID = s.ID
	t.Offset = s.offset + int64(s.Reader.From)
	t.Size = int32(s.Reader.To - s.Reader.From)
	t.Line = int64(s.Reader.Number)
	return t
}

func (s *Scanner) emitWord(kind tokenKind, text []byte) *Token {
	t := s.emit(kind)
	t.Word = s.vocabulary.word(text)
	return t
}

func (s *Scanner) emitText(kind tokenKind, text []byte) *Token {
	t := s.emit(kind)
	t.First = int32(len(s.Texts))
	s.Texts = append(s.Texts, text...)
	t.End = int32(len(s.Texts))
	return t
}

func (s *Scanner) emitSpace(space hotspot.Space, sizes hotspot.Sizes) *Token {
	t := s.emit(TokenSpace)
	t.Space, t.Sizes = space, sizes
	return t
}

// tick notes the time of a line that says nothing else of use.
func (s *Scanner) tick() {
	if s.Stamp.Has != 0 && s.Stamp != s.lastTimed {
		s.lastTimed = s.Stamp
		s.emit(TokenTick)
	}
}

// BeginsWhole reports whether the latest line is sure to have lost nothing at its front.
func (s *Scanner) BeginsWhole() bool {
	text := s.Reader.Text
	return len(text) == 0 || startsWithStamp(text) || Starts(text, "[") && s.Decor.Present && s.Stamp.Has != 0 ||
		Starts(text, "20") && Contains(text, " GC log file created") || startsAny(text, "OpenJDK ", "Java HotSpot(TM) ")
}

// LooksComplete judges the last line, which has no newline. Editors drop that, and a cut can fall just before it.
func (s *Scanner) LooksComplete() bool {
	text := s.Reader.Text
	return s.complete || Ends(text, " seconds") || Ends(text, "]") && !s.Decor.Present ||
		s.Decor.Present && startsAny(TrimLeft(text[bytes.LastIndexByte(text, ']')+1:]), "Using ", "class space")
}

func TypeOf(tokens []Token, own bool) lineType {
	if !own {
		return LineForeign
	}
	sort := LineOther
	for i := range tokens {
		switch kind := tokens[i].Kind; {
		case kind == TokenHead, kind == TokenEnd, kind == TokenClose:
			return LinePause
		case kind == TokenBegun, kind == TokenConcurrent:
			sort = LineConcurrent
		case kind == TokenSafepoint, kind == TokenOperation:
			sort = LineSafepoint
		case kind == TokenRegions:
			sort = LineRegions
		case kind < TokenHead && sort == LineOther:
			sort = LineDetail
		}
	}
	return sort
}
