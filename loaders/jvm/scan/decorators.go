package scan

import (
	"bytes"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// decoration is what a unified line's decorators say, apart from its time.
type decoration struct {
	width            int
	Present          bool
	Certain          bool // it has a level or tags of the JVM's
	verbose          bool // its level is debug or trace
	tagged, ofPhases bool // it has tags, and they are those of a phase
}

// Identity is what the decorators hostname, pid and tid say.
type Identity struct {
	Host, Number []byte // the first of each
	Integers     int
}

// clockFields are the leading decorators of a line that tell its time. The lines of a pause mostly share them.
type clockFields struct {
	text  []byte
	stamp Stamp
}

// unified reads a line that starts with a bracket, and reports whether it is a decorated line of -Xlog.
func (s *Scanner) unified(text []byte) bool {
	message := s.decorators(text, new(Identity))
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
	return holdsLegacyHead(message) || !s.Decor.tagged && (Ends(message, " secs]") || Contains(message, "[Eden: "))
}

// IdentityOf reads a line's decorators, in place of the line before.
func (s *Scanner) IdentityOf(line []byte) (id Identity) {
	if Starts(line, "[") && !Starts(line, "[GC") && !Starts(line, "[Full GC") {
		s.Stamp, s.Decor = Stamp{}, decoration{}
		s.decorators(line, &id)
	}
	return id
}

// decorators reads the leading brackets, which are told apart by their shapes, and returns the message. Their order is
// fixed: times, host, process, thread, level, tags.
func (s *Scanner) decorators(line []byte, id *Identity) []byte {
	var nanos model.Time
	text := line
	if last := &s.lastClocks; len(last.text) > 0 && bytes.HasPrefix(line, last.text) {
		text = line[len(last.text):]
		s.Stamp = last.stamp
		s.Decor.Present = true
	}
	for len(text) > 1 && (text[0] == '[' || text[0] == ' ' && text[1] == '[') {
		if Starts(text, "[info][gc") { // as nearly every line ends its decorators
			text = text[len("[info]"):]
			s.Decor.Certain, s.Decor.verbose = true, false
		} else {
			text = TrimLeft(text)
		}
		end := bytes.IndexByte(text, ']')
		if end < 0 {
			break
		}
		field := TrimLeft(text[1:end])
		switch {
		case isWord(field, "gc") || isWord(field, "safepoint"):
			s.Decor.Certain, s.Decor.tagged, s.Decor.ofPhases = true, true, Starts(field, "gc,phases")
		case len(field) == 0:
			s.Decor.Certain = true
		case isWord(field, "info") || isWord(field, "warning") || isWord(field, "error"):
			s.Decor = decoration{Certain: true} // what looked like a level or a tag before this was the host's name
		case isWord(field, "debug") || isWord(field, "trace"):
			s.Decor = decoration{Certain: true, verbose: true}
		case s.clock(field, &nanos):
			isPlain := Starts(text[end+1:], "[info][gc]") // no line shares its time
			if !s.Decor.Certain && id.Integers == 0 && id.Host == nil && nanos == 0 && !isPlain {
				s.lastClocks.text = append(s.lastClocks.text[:0], line[:len(line)-len(text)+end+1]...)
				s.lastClocks.stamp = s.Stamp
			}
		case bytes.IndexByte(TrimRight(field), ' ') >= 0:
			return text
		case !s.Decor.Certain:
			id.note(TrimRight(field))
		}
		s.Decor.Present = true
		text = text[end+1:]
	}
	if id.Integers > 1 { // a lone integer may be a thread's id
		s.Stamp.PID = int32(min(ReadNumber(id.Number).Value, 1<<30))
	}
	if nanos > 0 {
		s.nanoseconds(nanos)
	}
	if Starts(text, " ") {
		return text[1:]
	}
	return text
}

// clock reads a decorator that tells the time, and reports whether this is one.
func (s *Scanner) clock(field []byte, nanos *model.Time) bool {
	n := ReadNumber(field)
	switch unit := TrimRight(field[n.Width:]); {
	case n.Width == 0:
		return false
	case string(unit) == "s" && n.Fractional:
		s.Stamp.Uptime = n.Times(model.Second)
		s.Stamp.Has |= HasUptime
	case string(unit) == "ms":
		s.milliseconds(n)
	case string(unit) == "ns":
		*nanos = model.Time(min(n.Value, hotspot.LongestTime))
	case s.Stamp.Has&HasDate != 0: // the local date comes first, and then that in UTC
		return s.calendar.Read(field, new(Stamp)) > 0
	default:
		return s.calendar.Read(field, &s.Stamp) > 0
	}
	return true
}

func (id *Identity) note(field []byte) {
	switch {
	case len(field) > 0 && ReadNumber(field).Width == len(field):
		id.Integers++
		if id.Integers == 1 {
			id.Number = field
		}
	case id.Integers == 0 && id.Host == nil && !bytes.ContainsAny(field, ":,"):
		id.Host = field
	}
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
