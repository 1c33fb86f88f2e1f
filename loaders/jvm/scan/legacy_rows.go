package scan

import (
	"bytes"

	"fermata/loaders/hotspot"
)

// legacyRow reads an indented row of G1's details, which most lines of a legacy log are.
func (s *Scanner) legacyRow(line []byte) bool {
	text := TrimLeft(line)
	if len(text) == len(line) || len(text) == 0 {
		return false
	}
	if text[0] != '[' {
		// The statistics under a row of workers' values add nothing to them.
		return (Starts(text, "Min:") || Starts(text, "Avg:") || Starts(text, "Sum:")) && s.restOfLine(text)
	}
	if Starts(text, "[GC") && !Starts(text, "[GC Worker") && headNameWidth(text[1:], false) > 0 {
		return false
	}
	return s.row(text[1:], len(line)-len(text)) && s.restOfLine(text[1:])
}

// restOfLine looks for what another thread has printed into a row.
func (s *Scanner) restOfLine(text []byte) bool {
	if bytes.IndexByte(text, '[') >= 0 {
		s.legacy(text)
	}
	return true
}

// row reads a bracket of the form "Name: figures", given what follows its opening.
func (s *Scanner) row(text []byte, indent int) bool {
	name := s.vocabulary.label(text, 63)
	if name == nil {
		return false
	}
	figures := TrimLeft(text[len(name.Text)+1:])
	switch name.Bracket {
	case bracketTimes:
		s.cpu(figures)
	case bracketEden:
		if sizes, width := readSizes(figures); width > 0 {
			s.emitSpace(hotspot.SpaceEden, sizes).Word = name
			s.labelledSpace(hotspot.SpaceSurvivor, figures[width:], "Survivors:")
			s.labelledSpace(hotspot.SpaceHeap, figures[width:], "Heap:")
		}
	case bracketUnknown:
		if !name.isName || !s.phase(name, indent, figures) {
			return false
		}
		if name.Role == hotspot.RoleParallel {
			if n := ReadNumber(Following(figures, "Workers:")); n.Width > 0 {
				s.emit(TokenWorkers).Length = n.Times(1)
			}
		}
	default:
		return false
	}
	return true
}
