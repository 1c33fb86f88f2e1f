package scan

import (
	"bytes"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// group is a legacy bracket that has been opened on the current line.
type group struct {
	name    *Word
	stamp   Stamp
	sizes   hotspot.Sizes
	trusted bool // it has a known name or a stamp, so it is not the program's own output
}

const maxGroupDepth = 16

// legacyLine is the state of the scan through one line. Threads write into each other's lines, so a line is taken
// as a run of stamps, brackets and sizes in any order.
type legacyLine struct {
	*Scanner
	text      []byte
	stampEnd  int // where the latest stamp ended
	heap      hotspot.Sizes
	own       bool
	afterHead bool
	skipTimes bool // they belong to concurrent work
}

// legacy reads a line of JDK 8 or earlier, and reports whether anything in it is the JVM's.
func (s *Scanner) legacy(text []byte) bool {
	l := legacyLine{Scanner: s, text: text, stampEnd: -1, heap: hotspot.NoSizes()}
	s.groups = s.groups[:0]
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case c >= 'a' || c == ' ':
			i++
		case IsDigit(c):
			i = l.figure(i)
		case c == '[':
			i = l.open(i + 1)
		case c == ']':
			l.close(i)
			i++
		case c == '(':
			l.noteTraits(text[i:min(i+len("(concurrent mode failure)"), len(text))])
			i++
		case c == '-' && Starts(text[i:], ageLabel):
			l.age(l.near(i + len(ageLabel)))
			l.own = true
			i++
		case c == '-':
			i = l.dashes(i)
		case c >= 'A' && c <= 'T' && l.phrase(i):
			i = l.skipPhrase(i)
		default:
			i++
		}
	}
	l.leaveOpen()
	return l.own
}

// skipPhrase passes over the rest of the line, unless the line was cut and a pause has run into it.
func (l *legacyLine) skipPhrase(i int) int {
	if holdsLegacyHead(l.near(i)) {
		return i + 1
	}
	return len(l.text)
}

// near returns the text from i on, as far as anything that starts there can reach. It keeps a long line cheap.
func (l *legacyLine) near(i int) []byte { return l.text[i:min(i+512, len(l.text))] }

// phrase reads the sentences that can follow a stamp or a head, and reports whether they use up the line.
func (l *legacyLine) phrase(i int) (usesUp bool) {
	switch text := l.near(i); {
	case Starts(text, StoppedLabel):
		l.stopped(text)
	case Starts(text, thresholdLabel):
		l.threshold(text)
	case Starts(text, "Application time:"):
		l.tick()
	case Starts(text, "G1HR "):
		l.regionLine(text)
		usesUp = true
	case Starts(text, "GC log file "):
		if Starts(text, "GC log file created") {
			l.emit(TokenRotation)
		}
		usesUp = true
	case startsAny(text, "OpenJDK ", "Java HotSpot(TM) ") && Contains(text[:min(len(text), MaxWordSize)], " JRE "):
		l.Stamp = Stamp{}
		l.emitWord(TokenStart, nil).Traits = IsLegacy
		release, _, _ := bytes.Cut(Following(text, " JRE "), []byte(", built"))
		l.fact(hotspot.FactVersion, bytes.Trim(release[bytes.LastIndexByte(release, '(')+1:], ")"))
		usesUp = true
	default:
		return false
	}
	l.own = true
	return usesUp
}

// figure reads what starts with a digit: sizes, a date, an uptime, or a number of no interest.
func (l *legacyLine) figure(from int) int {
	text := l.text
	end := from + countDigits(l.text[from:])
	firstPoint := -1
	lastPoint := -1
	for end+1 < len(text) && isPoint(text[end]) && IsDigit(text[end+1]) {
		lastPoint = end
		if firstPoint < 0 {
			firstPoint = end
		}
		end += 1 + countDigits(text[end+1:])
	}
	if end == len(text) {
		return end
	}
	const year, decimals = len("2027"), len(".123")
	switch next := text[end]; {
	case next == '-' && end-from >= year:
		if n := l.calendar.Read(text[end-year:], &l.Stamp); n > 0 {
			l.Stamp.Has &^= HasUptime
			return l.endStamp(end - year + n)
		}
	case next == ':' && lastPoint == end-decimals:
		if firstPoint < lastPoint { // two threads' stamps, run together
			from = min(firstPoint+decimals, lastPoint-1)
		}
		l.Stamp.Uptime = ReadNumber(text[from:end]).Times(model.Second)
		l.Stamp.Has = l.Stamp.Has&^MayBeGlued | HasUptime
		if !l.own && l.stampEnd < 0 && len(TrimLeft(text[:from])) > 0 {
			l.Stamp.Has |= MayBeGlued
		}
		return l.endStamp(end)
	case next == ':' && from == l.stampEnd+1 && from > 0 && text[from-1] == '#':
		return l.endStamp(end)
	case next == 'K' || next == 'M' || next == 'G' || next == 'B' || next == 'T':
		return max(end, from+l.readSizes(text[from:]))
	}
	return end
}

func (l *legacyLine) endStamp(i int) int {
	for i < len(l.text) && (l.text[i] == ':' || l.text[i] == ' ') {
		i++
	}
	l.stampEnd = i
	return i
}

func (l *legacyLine) readSizes(text []byte) int {
	found, width := readSizes(text)
	if width == 0 {
		// The pauses of CMS that free nothing give only what is in use.
		used, capacity, n := readOccupancy(text)
		if !hotspot.Known(capacity) || !Starts(text[n:], ",") {
			return 0
		}
		found = hotspot.Sizes{Before: used, After: used, Capacity: capacity}
		width = n
	}
	if depth := len(l.groups); depth > 0 && l.groups[depth-1].trusted {
		l.groups[depth-1].sizes = found
	} else if hotspot.Known(found.Capacity) || l.afterHead && depth == 0 { // a native image gives no capacity
		l.emitSpace(hotspot.SpaceHeap, found)
		l.heap = found
		l.own = true
	}
	return width
}

// open reads the name after a bracket.
func (l *legacyLine) open(from int) int {
	from += l.nativeStamp(l.near(from))
	text := l.near(from)
	if head, width := l.head(text, l.stampEnd >= 0 && l.stampEnd == from-1); width > 0 {
		l.leaveOpen()
		t := l.emit(TokenHead)
		t.Word = head
		t.Traits = IsLegacy
		l.own = true
		l.afterHead = true
		l.skipTimes = false
		if Starts(text[width:], ", start]") {
			t.Traits |= StampedAtStart
		}
		return from + width
	}
	if Starts(text, "1 CMS-") {
		from, text = from+2, text[2:]
	}
	width := nameWidth(text)
	g := group{name: l.vocabulary.word(TrimRight(text[:width])), stamp: l.Stamp, sizes: hotspot.NoSizes()}
	stamped := l.stampEnd >= 0 && l.stampEnd >= from-len("[1 ")
	g.trusted = width > 0 && (stamped || g.name.Bracket != bracketUnknown)
	switch {
	case g.name.Bracket == bracketTimes && l.skipTimes:
	case g.name.Bracket == bracketTimes, g.name.Bracket == bracketEden, !g.trusted && len(l.groups) == 0:
		if indent := from - 1 - len(TrimRight(l.text[:from-1])); l.row(text, indent) {
			l.own = true
			if end := bytes.IndexAny(text, "[]"); end >= 0 && text[end] == ']' {
				return from + end + 1
			}
		}
	case Starts(text, "G1Ergonomics"):
		l.tick()
		if Contains(text[:min(len(text), 2*MaxWordSize)], "source: concurrent humongous") {
			l.fact(FactHumongousSize, Following(text, "allocation request:"))
		}
	case g.name.traits != 0:
		l.emit(TokenTraits).Traits = g.name.traits
	case g.trusted && g.name.Bracket <= bracketStep:
		l.emit(TokenStepStart).Word = g.name
	}
	l.own = l.own || g.name.Bracket != bracketUnknown ||
		g.trusted && g.stamp.Has&MayBeGlued == 0 && width > len("[main]") || Starts(text, "Unloading class")
	if len(l.groups) < maxGroupDepth {
		l.groups = append(l.groups, g)
	}
	if paren := bytes.IndexByte(text[:width], '('); paren >= 0 {
		return from + paren
	}
	return from + width
}

// nativeStamp reads the "123 msec: " with which a native image opens a pause, and returns its width or 0.
// It tells when the pause ended.
func (l *legacyLine) nativeStamp(text []byte) int {
	const unit = " msec: "
	digits := countDigits(text)
	if digits == 0 || !Starts(text[digits:], unit) {
		return 0
	}
	inside, _, _ := bytes.Cut(text, []byte("]"))
	length, _, _ := closingDuration(inside)
	l.Stamp = Stamp{Uptime: max(ReadNumber(text).Times(model.Millisecond)-length, 0), Has: HasUptime}
	return digits + len(unit)
}

// head reads the head of a pause, which is mostly that of the pause before. The width is 0 if text is not one.
func (l *legacyLine) head(text []byte, stamped bool) (head *Word, width int) {
	head = l.lastHead
	if head != nil && Starts(text, head.Text) && Ends(text[:len(head.Text)], ")") &&
		!Starts(TrimLeft(text[len(head.Text):]), "(") {
		return head, len(head.Text)
	}
	width = headWidth(text, stamped)
	if width > 0 {
		l.lastHead = l.vocabulary.word(TrimRight(text[:width]))
	}
	return l.lastHead, width
}

func (l *legacyLine) noteTraits(text []byte) {
	if traits := TraitsOf(string(text[:ParenthesisWidth(text)])); traits != 0 {
		l.emit(TokenTraits).Traits = traits
		l.own = true
	}
}

// dashes reads the "--" that marks a failure where there are no details.
func (l *legacyLine) dashes(from int) int {
	end := from
	for end < len(l.text) && l.text[end] == '-' {
		end++
	}
	rest := TrimLeft(l.text[end:])
	_, width := readSizes(rest)
	if end-from == 2 && (width > 0 || Starts(rest, "[PSYoung") || l.afterHead && (len(rest) == 0 || rest[0] == ',')) {
		l.emit(TokenTraits).Traits = EvacuationFailed
	}
	return end
}

// closingDuration reads the ", 0.01 secs" before a closing bracket.
func closingDuration(text []byte) (length model.Time, found, hasUnit bool) {
	unit, figure := model.Second, text
	switch {
	case Ends(text, "secs"):
		figure = text[:len(text)-len("secs")]
	case Ends(text, "sec"):
		figure = text[:len(text)-len("sec")]
	case Ends(text, "ms"):
		figure = text[:len(text)-len("ms")]
		unit = model.Millisecond
	}
	n, before := lastNumber(TrimRight(figure))
	before = TrimRight(before)
	found = n.Fractional && (Ends(before, ",") || Ends(before, "/"))
	return n.Times(unit), found, found && len(figure) < len(text) && Ends(before, ",")
}

func (l *legacyLine) close(i int) {
	length, timed, hasUnit := closingDuration(l.text[:i])
	rest := TrimLeft(l.text[i+1:])
	if hasUnit && (len(rest) == 0 || Starts(rest, "[Times")) {
		// A duration at the end of a line is not taken by a bracket that the program's output left open.
		for len(l.groups) > 0 && !l.groups[len(l.groups)-1].trusted {
			l.groups = l.groups[:len(l.groups)-1]
		}
	}
	if len(l.groups) == 0 {
		if hasUnit {
			t := l.emit(TokenClose)
			t.Length, t.Sizes = length, l.heap
			l.own = true
			l.complete = len(rest) == 0
		}
		return
	}
	g := l.groups[len(l.groups)-1]
	l.groups = l.groups[:len(l.groups)-1]
	switch {
	case g.name.Bracket == BracketConcurrent:
		l.concurrent(g, length, timed)
	case g.name.Bracket == bracketSpace && hotspot.Known(g.sizes.After):
		l.emitSpace(g.name.Space, g.sizes).Word = g.name
		fallthrough
	case g.name.Bracket <= bracketStep:
		if hasUnit && g.name.isName {
			t := l.emit(tokenStepEnd)
			t.Word, t.Length = g.name, length
		}
	}
}

func (l *legacyLine) concurrent(g group, length model.Time, timed bool) {
	t := l.emit(TokenBegun)
	t.Word = g.name
	t.Stamp = g.stamp
	t.Traits = IsLegacy
	if timed {
		t.Kind = TokenConcurrent
		t.Length = length
		t.Sizes = g.sizes
	}
	if g.name.Collector == "" { // Shenandoah
		t.Traits |= StampedAtStart
	}
	l.skipTimes = g.name.Collector == hotspot.CMS
	l.complete = true
}

// leaveOpen hands on the brackets that a later line will close.
func (l *legacyLine) leaveOpen() {
	for _, g := range l.groups {
		ofShenandoah := g.name.Bracket == BracketConcurrent && g.name.Collector == ""
		if g.trusted && g.name.Bracket <= bracketStep || ofShenandoah {
			t := l.emit(TokenOpen)
			t.Word = g.name
			t.Sizes = g.sizes
			if ofShenandoah {
				t.Stamp = g.stamp
			}
		}
	}
	l.groups = l.groups[:0]
}
