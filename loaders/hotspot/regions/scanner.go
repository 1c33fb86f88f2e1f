package regions

import (
	"encoding/binary"
	"math"
)

// scanner takes words and numbers off the front of a line.
type scanner struct{ rest []byte }

func (s *scanner) spaces() {
	i := 0
	for i < len(s.rest) && s.rest[i] == ' ' {
		i++
	}
	s.rest = s.rest[i:]
}

func (s *scanner) skip(text string) bool {
	if len(s.rest) < len(text) || string(s.rest[:len(text)]) != text {
		return false
	}
	s.rest = s.rest[len(text):]
	return true
}

func isWordByte(b byte) bool { return (b|0x20)-'a' < 26 || b == '-' }

func (s *scanner) word() []byte {
	i := 0
	for i < len(s.rest) && isWordByte(s.rest[i]) {
		i++
	}
	word := s.rest[:i]
	s.rest = s.rest[i:]
	return word
}

// field takes whatever comes before the next space.
func (s *scanner) field() []byte {
	s.spaces()
	i := 0
	for i < len(s.rest) && s.rest[i] > ' ' {
		i++
	}
	field := s.rest[:i]
	s.rest = s.rest[i:]
	return field
}

// number takes a decimal number, or returns unknown.
func (s *scanner) number() int32 {
	s.spaces()
	i, n := 0, int64(0)
	for ; i < len(s.rest) && s.rest[i]-'0' <= 9; i++ {
		n = min(n*10+int64(s.rest[i]-'0'), math.MaxInt32)
	}
	s.rest = s.rest[i:]
	if i == 0 {
		return unknown
	}
	return int32(n)
}

// address takes a pointer, which HotSpot pads to 8 or 16 digits: any other length is a torn line.
func (s *scanner) address() (uint64, bool) {
	s.spaces()
	if !s.skip("0x") {
		return 0, false
	}
	high, found := s.eightDigits()
	if low, wide := s.eightDigits(); wide {
		return high<<32 | low, true
	}
	return high, found && (len(s.rest) == 0 || s.rest[0]-'0' > 9 && s.rest[0]-'a' > 5)
}

// eightDigits takes eight hexadecimal digits in one word, since addresses are most of a region log's bytes.
func (s *scanner) eightDigits() (uint64, bool) {
	if len(s.rest) < 8 {
		return 0, false
	}
	const each = 0x0101010101010101
	text := binary.BigEndian.Uint64(s.rest)
	digits := (text&(0x0f*each) + text>>6&each*9) & (0x0f * each)
	letters := (digits + 6*each) >> 4 & each
	if digits+'0'*each+letters*('a'-'0'-10) != text { // printing the digits gives the text only if it was digits
		return 0, false
	}
	digits = (digits | digits>>4) & 0x00ff00ff00ff00ff
	digits = (digits | digits>>8) & 0x0000ffff0000ffff
	s.rest = s.rest[8:]
	return (digits | digits>>16) & 0xffffffff, true
}
