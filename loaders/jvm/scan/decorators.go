package scan

import (
	"bytes"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// decoration is what a unified line's decorators say, apart from its time.
type decoration struct {
	tags    []byte // if they are known to be tags
	width   int
	Present bool
	Certain bool // it has a level or tags of the JVM's
	verbose bool // its level is debug or trace
}

// clockFields are the leading decorators of a line that tell its time. The lines of a pause mostly share them.
type clockFields struct {
	text  []byte
	stamp Stamp
}

// unified reads a line that starts with a bracket, and reports whether it is a decorated line of -Xlog.
func (s *Scanner) unified(text []byte) bool {
	message := s.decorators(text)
	s.Decor.width = len(text) - len(message)
	if s.Decor.Present && (Starts(message, "GC(") || !s.isPrefixedLegacy(message)) {
		if s.message(message) || s.Decor.Certain ||
			s.Stamp.Has != 0 && !Contains(message, "[GC") && !Contains(message, " secs]") {
			return true
		}
	}
	s.Stamp, s.Decor = Stamp{}, decoration{}
	return false
}

// isPrefixedLegacy reports whether what looked like decorators is a prefix, such as a build tool's "[info]", before
// a part of a legacy pause.
func (s *Scanner) isPrefixedLegacy(message []byte) bool {
	return holdsLegacyHead(message) || s.Decor.tags == nil && (Ends(message, " secs]") || Contains(message, "[Eden: "))
}

// decorators reads the leading brackets, which are told apart by their shapes, and returns the message.
func (s *Scanner) decorators(line []byte) []byte {
	var nanos model.Time
	integers, text := 0, line
	if last := &s.lastClocks; len(last.text) > 0 && bytes.HasPrefix(line, last.text) {
		text = line[len(last.text):]
		s.Stamp = last.stamp
		s.Decor.Present = true
	}
	for len(text) > 1 && (text[0] == '[' || text[0] == ' ' && text[1] == '[') {
		if Starts(text, "[info][gc") { // as nearly every line ends its decorators
			tags := text[len("[info]["):]
			if end := bytes.IndexByte(tags, ']'); end >= 0 {
				s.Decor.tags, text = tags[:end], tags[end+1:]
				s.Decor.Present, s.Decor.Certain, s.Decor.verbose = true, true, false
				continue
			}
		}
		text = TrimLeft(text)
		end := bytes.IndexByte(text, ']')
		if end < 0 {
			break
		}
		field := TrimLeft(text[1:end])
		switch {
		case len(field) == 0:
			s.Decor.Certain = true
		case IsDigit(field[0]):
			clocks := !s.Decor.Certain && integers == 0 && nanos == 0
			var date Stamp
			n := ReadNumber(field)
			switch unit := TrimRight(field[n.Width:]); {
			case string(unit) == "s" && n.Fractional: // padded
				s.Stamp.Uptime = n.Times(model.Second)
				s.Stamp.Has |= HasUptime
			case string(unit) == "ms":
				s.milliseconds(n)
			case string(unit) == "ns":
				nanos = model.Time(min(n.Value, hotspot.LongestTime))
			case len(unit) == 0:
				// A lone integer may be a thread's id. Of two, the first is the process's.
				integers++
				if integers == 1 {
					s.Stamp.PID = int32(min(n.Value, 1<<30))
				}
			case s.Stamp.Has&HasDate == 0 && s.calendar.Read(field, &s.Stamp) > 0, s.calendar.Read(field, &date) > 0:
			case bytes.IndexByte(TrimRight(field), ' ') >= 0:
				return text
			}
			if clocks && integers == 0 && nanos == 0 && !Starts(text[end+1:], "[info][gc]") { // no line shares a plain one's time
				s.lastClocks.text = append(s.lastClocks.text[:0], line[:len(line)-len(text)+end+1]...)
				s.lastClocks.stamp = s.Stamp
			}
		case isWord(field, "gc") || isWord(field, "safepoint"):
			s.Decor.tags, s.Decor.Certain = field, true
		case isWord(field, "info") || isWord(field, "warning") || isWord(field, "error"):
			s.Decor = decoration{Certain: true} // what looked like a level or a tag before this was the host's name
		case isWord(field, "debug") || isWord(field, "trace"):
			s.Decor = decoration{Certain: true, verbose: true}
		case bytes.IndexByte(TrimRight(field), ' ') >= 0:
			return text
		}
		s.Decor.Present = true
		text = text[end+1:]
	}
	if integers < 2 {
		s.Stamp.PID = 0
	}
	if nanos > 0 {
		s.nanoseconds(nanos)
	}
	if Starts(text, " ") {
		return text[1:]
	}
	return text
}

// isWord reports whether a field is a word, padded or as the first of a list.
func isWord(field []byte, word string) bool {
	return Starts(field, word) && (len(field) == len(word) || field[len(word)] == ',' || field[len(word)] == ' ')
}

func (s *Scanner) milliseconds(n number) {
	const earliestEpoch, latestEpoch = 1e12, 7e12
	switch {
	case n.Value < earliestEpoch:
		s.Stamp.Uptime = n.Times(model.Millisecond)
		s.Stamp.Has |= HasUptime
	case n.Value < latestEpoch && s.Stamp.Has&HasDate == 0:
		s.Stamp.Wall = model.Time(n.Value) * model.Millisecond
		s.Stamp.Has = s.Stamp.Has | HasWall | HasDate
	}
}

// nanoseconds takes the last such field. It is the uptime only if a coarser uptime agrees with it.
func (s *Scanner) nanoseconds(nanos model.Time) {
	switch gap := nanos - s.Stamp.Uptime; {
	case s.Stamp.Has&HasUptime != 0 && max(gap, -gap) <= 2*model.Millisecond:
		s.Stamp.Uptime = nanos
	case s.Stamp.Has == 0:
		s.Stamp.Wall, s.Stamp.Has = nanos, HasWall
	}
}
