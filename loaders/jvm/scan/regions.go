package scan

import "fermata/loaders/hotspot/regions"

// regionLine reads a line about single regions of G1, and reports whether it is one. The lines of a table share a token.
func (s *Scanner) regionLine(text []byte) bool {
	switch text[0] {
	case '|', 'G', '#', 'H':
	default:
		return Starts(text, "AC ") // a row of PrintHeapAtGCExtended, which other threads tear too often to be used
	}
	s.Records = append(s.Records, regions.Record{})
	if !s.Records[len(s.Records)-1].Parse(text) {
		s.Records = s.Records[:len(s.Records)-1]
		torn := Starts(text, "G1HR ") || Starts(text, "###") || text[0] == '|' && Contains(text, "|0x")
		if torn {
			s.emit(TokenRegions)
		}
		return torn || Starts(text, "Heap Regions:")
	}
	if n := len(s.Tokens); n > 0 {
		last := &s.Tokens[n-1]
		if last.Kind == TokenRegions && last.Length > 0 && last.ID == s.ID && last.Stamp == s.Stamp {
			last.Length++
			return true
		}
	}
	s.emit(TokenRegions).Length = 1
	return true
}
