package scan

import (
	"math"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// phase adds a row of a pause's phases, given the text after its name: "0.1 ms", "Min: 0.1, Avg: …" or "0.1 0.3".
func (s *Scanner) phase(name *Word, indent int, figures []byte) bool {
	if !s.Everything && (name.Role == hotspot.RoleWorkerTotal || name.Role == hotspot.RoleWorkerEnd) {
		return true
	}
	var n number
	least, most := hotspot.Unknown(), hotspot.Unknown()
	first := len(s.Values)
	traits := ofWorkers
	if Starts(figures, "Min:") {
		// The least shows whether these are times or counts, since a mean always has a point.
		figures = TrimLeft(figures[len("Min:"):])
		digits := countDigits(figures)
		isTime := digits+1 < len(figures) && isPoint(figures[digits]) && IsDigit(figures[digits+1])
		if !isTime && !s.Everything {
			return digits > 0
		}
		if rest := figures[min(digits+len(".1"), len(figures)):]; Starts(rest, ", Avg: ") {
			n = ReadNumber(TrimLeft(rest[len(", Avg: "):]))
		} else {
			n = ReadNumber(Following(figures, "Avg:"))
		}
		n.Fractional = isTime
		if s.Everything {
			least = float32(ReadNumber(figures).Value)
			most = float32(ReadNumber(Following(figures, "Max:")).Value)
		}
	} else {
		n = ReadNumber(figures)
		switch rest := figures[n.Width:]; {
		case Starts(TrimLeft(rest), "ms"):
			traits, n.Fractional = 0, true
		case len(rest) > 0 && rest[0] != ' ' && rest[0] != ']' || Contains(rest, "secs"):
			return false
		default:
			n.Value, least, most = s.workerValues(figures)
		}
	}
	if n.Width == 0 || !n.Fractional && !s.Everything {
		return n.Width > 0
	}
	if !n.Fractional {
		traits |= isCount
	}
	t := s.emit(TokenPhase)
	t.Word = name
	t.Indent = uint8(min(indent, 100))
	t.Traits = traits
	t.Length = n.Times(model.Millisecond)
	t.Sizes = hotspot.Sizes{Before: least, After: float32(n.Value), Capacity: most}
	t.First = int32(first)
	t.End = int32(len(s.Values))
	return true
}

// workerValues reads one number for each worker, or a dash for one that took no part.
func (s *Scanner) workerValues(text []byte) (mean float64, least, most float32) {
	count := 0
	for ; len(text) > 0; text = TrimLeft(text) {
		n, value := ReadNumber(text), math.NaN()
		if n.Width > 0 {
			value, count = n.Value, count+1
			if count == 1 {
				least = float32(value)
			}
			mean += value
			least = min(least, float32(value))
			most = max(most, float32(value))
		} else if text[0] != '-' {
			break
		}
		text = text[max(n.Width, 1):]
		if s.Everything {
			s.Values = append(s.Values, value)
		}
	}
	return mean / float64(max(count, 1)), least, most
}

// cpu reads three times in seconds, each after an equals sign.
func (s *Scanner) cpu(text []byte) {
	var seconds [3]float32
	for i := range seconds {
		for len(text) > 0 && text[0] != '=' {
			text = text[1:]
		}
		n := ReadNumber(text[min(1, len(text)):])
		if !n.Fractional || 1+n.Width == len(text) {
			return
		}
		seconds[i] = float32(n.Value)
		text = text[1+n.Width:]
	}
	s.emit(TokenCPU).Sizes = hotspot.Sizes{Before: seconds[0], After: seconds[1], Capacity: seconds[2]}
	s.complete = true
}
