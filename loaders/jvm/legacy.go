package jvm

import (
	"bytes"

	"fermata/model"
)

// group is a legacy bracket that has been opened on the current line.
type group struct {
	name    *word
	stamp   stamp
	sizes   sizes
	trusted bool // it has a known name or a stamp, so it is not the program's own output
}

const maxGroupDepth = 16

// legacyLine is the state of the scan through one line. Threads write into each other's lines, so a line is taken
// as a run of stamps, brackets and sizes in any order.
type legacyLine struct {
	*scanner
	text      []byte
	stampEnd  int // where the latest stamp ended
	own       bool
	afterHead bool
	skipTimes bool // they belong to concurrent work
}

// legacy reads a line of JDK 8 or earlier, and reports whether anything in it is the JVM's.
func (s *scanner) legacy(text []byte) bool {
	l := legacyLine{scanner: s, text: text, stampEnd: -1}
	s.groups = s.groups[:0]
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case c >= 'a' || c == ' ':
			i++
		case isDigit(c):
			i = l.figure(i)
		case c == '[':
			i = l.open(i + 1)
		case c == ']':
			l.close(i)
			i++
		case c == '(':
			l.noteTraits(text[i:min(i+len("(concurrent mode failure)"), len(text))])
			i++
		case c == '-' && starts(text[i:], ageLabel):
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
func (l *legacyLine) phrase(i int) bool {
	switch text := l.near(i); {
	case starts(text, stoppedLabel):
		l.stopped(text)
		l.own = true
	case starts(text, thresholdLabel):
		l.threshold(text)
		l.own = true
	case starts(text, "Application time:"):
		l.tick()
		l.own = true
	case starts(text, "G1HR "):
		l.regionLine(text)
		l.own = true
		return true
	case starts(text, "GC log file "):
		if l.own = true; starts(text, "GC log file created") {
			l.emit(tokenRotation)
		}
		return true
	case startsAny(text, "OpenJDK ", "Java HotSpot(TM) ") && contains(text[:min(len(text), maxWordSize)], " JRE "):
		l.stamp = stamp{}
		l.emitWord(tokenStart, nil).traits = isLegacy
		release, _, _ := bytes.Cut(following(text, " JRE "), []byte(", built"))
		l.fact(factVersion, bytes.Trim(release[bytes.LastIndexByte(release, '(')+1:], ")"))
		l.own = true
		return true
	}
	return false
}

// figure reads what starts with a digit: sizes, a date, an uptime, or a number of no interest.
func (l *legacyLine) figure(from int) int {
	text, end, firstPoint, lastPoint := l.text, from+countDigits(l.text[from:]), -1, -1
	for end+1 < len(text) && isPoint(text[end]) && isDigit(text[end+1]) {
		if lastPoint = end; firstPoint < 0 {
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
		if n := l.calendar.read(text[end-year:], &l.stamp); n > 0 {
			l.stamp.has &^= hasUptime
			return l.endStamp(end - year + n)
		}
	case next == ':' && lastPoint == end-decimals:
		if firstPoint < lastPoint { // two threads' stamps, run together
			from = min(firstPoint+decimals, lastPoint-1)
		}
		l.stamp.uptime, l.stamp.has = readNumber(text[from:end]).times(model.Second), l.stamp.has&^mayBeGlued|hasUptime
		if !l.own && l.stampEnd < 0 && len(trimLeft(text[:from])) > 0 {
			l.stamp.has |= mayBeGlued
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
		if !known(capacity) || !starts(text[n:], ",") {
			return 0
		}
		found, width = sizes{used, used, capacity}, n
	}
	if depth := len(l.groups); depth > 0 && l.groups[depth-1].trusted {
		l.groups[depth-1].sizes = found
	} else if known(found.capacity) || l.afterHead && depth == 0 { // a native image gives no capacity
		l.emitSpace(spaceHeap, found)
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
		t := l.emit(tokenHead)
		t.word, t.traits, l.own, l.afterHead, l.skipTimes = head, isLegacy, true, true, false
		if starts(text[width:], ", start]") {
			t.traits |= stampedAtStart
		}
		return from + width
	}
	if starts(text, "1 CMS-") {
		from, text = from+2, text[2:]
	}
	width := nameWidth(text)
	g := group{name: l.vocabulary.word(trimRight(text[:width])), stamp: l.stamp, sizes: noSizes()}
	stamped := l.stampEnd >= 0 && l.stampEnd >= from-len("[1 ")
	g.trusted = width > 0 && (stamped || g.name.bracket != bracketUnknown)
	switch {
	case g.name.bracket == bracketTimes && l.skipTimes:
	case g.name.bracket == bracketTimes, g.name.bracket == bracketEden, !g.trusted && len(l.groups) == 0:
		if indent := from - 1 - len(trimRight(l.text[:from-1])); l.row(text, indent) {
			l.own = true
			if end := bytes.IndexAny(text, "[]"); end >= 0 && text[end] == ']' {
				return from + end + 1
			}
		}
	case starts(text, "G1Ergonomics"):
		l.tick()
		if contains(text[:min(len(text), 2*maxWordSize)], "source: concurrent humongous") {
			l.fact(factHumongousSize, following(text, "allocation request:"))
		}
	case g.name.traits != 0:
		l.emit(tokenTraits).traits = g.name.traits
	case g.trusted && g.name.bracket <= bracketStep:
		l.emit(tokenStepStart).word = g.name
	}
	l.own = l.own || g.name.bracket != bracketUnknown || g.trusted && g.stamp.has&mayBeGlued == 0 && width > len("[main]") || starts(text, "Unloading class")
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
	if digits == 0 || !starts(text[digits:], unit) {
		return 0
	}
	inside, _, _ := bytes.Cut(text, []byte("]"))
	length, _, _ := closingDuration(inside)
	l.stamp = stamp{uptime: max(readNumber(text).times(model.Millisecond)-length, 0), has: hasUptime}
	return digits + len(unit)
}

// head reads the head of a pause, which is mostly that of the pause before. The width is 0 if text is not one.
func (l *legacyLine) head(text []byte, stamped bool) (head *word, width int) {
	if head = l.lastHead; head != nil && starts(text, head.text) && ends(text[:len(head.text)], ")") && !starts(trimLeft(text[len(head.text):]), "(") {
		return head, len(head.text)
	}
	if width = headWidth(text, stamped); width > 0 {
		l.lastHead = l.vocabulary.word(trimRight(text[:width]))
	}
	return l.lastHead, width
}

func (l *legacyLine) noteTraits(text []byte) {
	if traits := traitsOf(string(text[:parenthesisWidth(text)])); traits != 0 {
		l.emit(tokenTraits).traits = traits
		l.own = true
	}
}

// dashes reads the "--" that marks a failure where there are no details.
func (l *legacyLine) dashes(from int) int {
	end := from
	for end < len(l.text) && l.text[end] == '-' {
		end++
	}
	rest := trimLeft(l.text[end:])
	if _, width := readSizes(rest); end-from == 2 && (width > 0 || starts(rest, "[PSYoung") || l.afterHead && (len(rest) == 0 || rest[0] == ',')) {
		l.emit(tokenTraits).traits = evacuationFailed
	}
	return end
}

// closingDuration reads the ", 0.01 secs" before a closing bracket.
func closingDuration(text []byte) (length model.Time, found, hasUnit bool) {
	unit, figure := model.Second, text
	switch {
	case ends(text, "secs"):
		figure = text[:len(text)-len("secs")]
	case ends(text, "sec"):
		figure = text[:len(text)-len("sec")]
	case ends(text, "ms"):
		figure, unit = text[:len(text)-len("ms")], model.Millisecond
	}
	n, before := lastNumber(trimRight(figure))
	before = trimRight(before)
	found = n.fractional && (ends(before, ",") || ends(before, "/"))
	return n.times(unit), found, found && len(figure) < len(text) && ends(before, ",")
}

func (l *legacyLine) close(i int) {
	length, timed, hasUnit := closingDuration(l.text[:i])
	rest := trimLeft(l.text[i+1:])
	if hasUnit && (len(rest) == 0 || starts(rest, "[Times")) {
		// A duration at the end of a line is not taken by a bracket that the program's output left open.
		for len(l.groups) > 0 && !l.groups[len(l.groups)-1].trusted {
			l.groups = l.groups[:len(l.groups)-1]
		}
	}
	if len(l.groups) == 0 {
		if hasUnit {
			l.emit(tokenClose).length, l.own, l.complete = length, true, len(rest) == 0
		}
		return
	}
	g := l.groups[len(l.groups)-1]
	l.groups = l.groups[:len(l.groups)-1]
	switch {
	case g.name.bracket == bracketConcurrent:
		l.concurrent(g, length, timed)
	case g.name.bracket == bracketSpace && known(g.sizes.after):
		l.emitSpace(g.name.space, g.sizes).word = g.name
		fallthrough
	case g.name.bracket <= bracketStep:
		if hasUnit && g.name.isName {
			t := l.emit(tokenStepEnd)
			t.word, t.length = g.name, length
		}
	}
}

func (l *legacyLine) concurrent(g group, length model.Time, timed bool) {
	t := l.emit(tokenBegun)
	if t.word, t.stamp, t.traits = g.name, g.stamp, isLegacy; timed {
		t.kind, t.length, t.sizes = tokenConcurrent, length, g.sizes
	}
	if g.name.collector == "" { // Shenandoah
		t.traits |= stampedAtStart
	}
	l.skipTimes, l.complete = g.name.collector == cms, true
}

// leaveOpen hands on the brackets that a later line will close.
func (l *legacyLine) leaveOpen() {
	for _, g := range l.groups {
		ofShenandoah := g.name.bracket == bracketConcurrent && g.name.collector == ""
		if g.trusted && g.name.bracket <= bracketStep || ofShenandoah {
			t := l.emit(tokenOpen)
			t.word, t.sizes, t.length = g.name, g.sizes, 0
			if ofShenandoah {
				t.stamp = g.stamp
			}
		}
	}
	l.groups = l.groups[:0]
}
