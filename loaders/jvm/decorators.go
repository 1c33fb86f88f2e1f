package jvm

import (
	"bytes"

	"fermata/model"
)

// decoration is what a unified line's decorators say, apart from its time.
type decoration struct {
	tags    []byte // if they are known to be tags
	present bool
	certain bool // it has a level or tags of the JVM's
	verbose bool // its level is debug or trace
}

// clockFields are the leading decorators of a line that tell its time. The lines of a pause mostly share them.
type clockFields struct {
	text  []byte
	stamp stamp
}

// unified reads a line that starts with a bracket, and reports whether it is a decorated line of -Xlog.
func (s *scanner) unified(text []byte) bool {
	message := s.decorators(text)
	if s.decor.present && !s.isPrefixedLegacy(message) && (s.message(message) || s.decor.certain || s.stamp.has != 0 && !contains(message, "[GC") && !contains(message, " secs]")) {
		return true
	}
	s.stamp, s.decor = stamp{}, decoration{}
	return false
}

// isPrefixedLegacy reports whether what looked like decorators is a prefix, such as a build tool's "[info]", before
// a part of a legacy pause.
func (s *scanner) isPrefixedLegacy(message []byte) bool {
	if starts(message, "GC(") {
		return false
	}
	return holdsLegacyHead(message) || s.decor.tags == nil && (ends(message, " secs]") || contains(message, "[Eden: "))
}

// decorators reads the leading brackets, which are told apart by their shapes, and returns the message.
func (s *scanner) decorators(line []byte) []byte {
	var nanos model.Time
	integers, text := 0, line
	if last := &s.lastClocks; len(last.text) > 0 && bytes.HasPrefix(line, last.text) {
		text, s.stamp, s.decor.present = line[len(last.text):], last.stamp, true
	}
	for len(text) > 1 && (text[0] == '[' || starts(text, " [")) {
		text = trimLeft(text)
		if starts(text, "[info]") {
			text, s.decor = text[len("[info]"):], decoration{present: true, certain: true}
			continue
		}
		if starts(text, "[gc]") {
			text, s.decor.tags, s.decor.certain, s.decor.present = text[len("[gc]"):], text[1:len("[gc")], true, true
			continue
		}
		end := bytes.IndexByte(text, ']')
		if end < 0 {
			break
		}
		field := trimLeft(text[1:end])
		switch {
		case len(field) == 0:
			s.decor.certain = true
		case isDigit(field[0]):
			clocks := !s.decor.certain && integers == 0 && nanos == 0
			var date stamp
			n := readNumber(field)
			switch unit := trimRight(field[n.width:]); {
			case string(unit) == "s" && n.fractional: // padded
				s.stamp.uptime, s.stamp.has = n.times(model.Second), s.stamp.has|hasUptime
			case string(unit) == "ms":
				s.milliseconds(n)
			case string(unit) == "ns":
				nanos = model.Time(min(n.value, longestTime))
			case len(unit) == 0:
				// A lone integer may be a thread's id. Of two, the first is the process's.
				if integers++; integers == 1 {
					s.stamp.pid = int32(min(n.value, 1<<30))
				}
			case s.stamp.has&hasDate == 0 && s.calendar.read(field, &s.stamp) > 0, s.calendar.read(field, &date) > 0:
			case bytes.IndexByte(trimRight(field), ' ') >= 0:
				return text
			}
			if clocks && integers == 0 && nanos == 0 && !starts(text[end+1:], "[info][gc]") { // no line shares a plain one's time
				s.lastClocks.text = append(s.lastClocks.text[:0], line[:len(line)-len(text)+end+1]...)
				s.lastClocks.stamp = s.stamp
			}
		case isWord(field, "gc") || isWord(field, "safepoint"):
			s.decor.tags, s.decor.certain = field, true
		case isWord(field, "info") || isWord(field, "warning") || isWord(field, "error"):
			s.decor = decoration{certain: true} // what looked like a level or a tag before this was the host's name
		case isWord(field, "debug") || isWord(field, "trace"):
			s.decor.tags = nil
			s.decor.certain, s.decor.verbose = true, true
		case bytes.IndexByte(trimRight(field), ' ') >= 0:
			return text
		}
		s.decor.present = true
		text = text[end+1:]
	}
	if integers < 2 {
		s.stamp.pid = 0
	}
	if nanos > 0 {
		s.nanoseconds(nanos)
	}
	return bytes.TrimPrefix(text, []byte(" "))
}

// isWord reports whether a field is a word, padded or as the first of a list.
func isWord(field []byte, word string) bool {
	return starts(field, word) && (len(field) == len(word) || field[len(word)] == ',' || field[len(word)] == ' ')
}

func (s *scanner) milliseconds(n number) {
	const earliestEpoch, latestEpoch = 1e12, 7e12
	switch {
	case n.value < earliestEpoch:
		s.stamp.uptime, s.stamp.has = n.times(model.Millisecond), s.stamp.has|hasUptime
	case n.value < latestEpoch && s.stamp.has&hasDate == 0:
		s.stamp.wall, s.stamp.has = model.Time(n.value)*model.Millisecond, s.stamp.has|hasWall|hasDate
	}
}

// nanoseconds takes the last such field. It is the uptime only if a coarser uptime agrees with it.
func (s *scanner) nanoseconds(nanos model.Time) {
	switch gap := nanos - s.stamp.uptime; {
	case s.stamp.has&hasUptime != 0 && max(gap, -gap) <= 2*model.Millisecond:
		s.stamp.uptime = nanos
	case s.stamp.has == 0:
		s.stamp.wall, s.stamp.has = nanos, hasWall
	}
}
