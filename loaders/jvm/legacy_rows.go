package jvm

import "bytes"

// legacyRow reads an indented row of G1's details, which most lines of a legacy log are.
func (s *scanner) legacyRow(line []byte) bool {
	text := trimLeft(line)
	if len(text) == len(line) || len(text) == 0 {
		return false
	}
	if text[0] != '[' {
		// The statistics under a row of workers' values add nothing to them.
		return (starts(text, "Min:") || starts(text, "Avg:") || starts(text, "Sum:")) && s.restOfLine(text)
	}
	if starts(text, "[GC") && headNameWidth(text[1:], false) > 0 {
		return false
	}
	return s.row(text[1:], len(line)-len(text)) && s.restOfLine(text[1:])
}

// restOfLine looks for what another thread has printed into a row.
func (s *scanner) restOfLine(text []byte) bool {
	if bytes.IndexByte(text, '[') >= 0 {
		s.legacy(text)
	}
	return true
}

// row reads a bracket of the form "Name: figures", given what follows its opening.
func (s *scanner) row(text []byte, indent int) bool {
	colon := bytes.IndexByte(text[:min(len(text), 64)], ':')
	if colon <= 0 {
		return false
	}
	name, figures := s.vocabulary.word(text[:colon]), trimLeft(text[colon+1:])
	switch name.bracket {
	case bracketTimes:
		s.cpu(figures)
	case bracketEden:
		if sizes, width := readSizes(figures); width > 0 {
			s.emitSpace(spaceEden, sizes).word = name
			s.labelledSpace(spaceSurvivor, figures[width:], "Survivors:")
			s.labelledSpace(spaceHeap, figures[width:], "Heap:")
		}
	case bracketUnknown:
		if !name.isName || !s.phase(name, indent, figures) {
			return false
		}
		if name.role == roleParallel {
			if n := readNumber(following(figures, "Workers:")); n.width > 0 {
				s.emit(tokenWorkers).length = n.times(1)
			}
		}
	default:
		return false
	}
	return true
}
