package scan

import (
	"bytes"

	"fermata/loaders/hotspot"
	"fermata/model"
)

func IsDigit(c byte) bool { return c-'0' < 10 }

func IsLetter(c byte) bool { return c|0x20-'a' < 26 }

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// isPoint accepts the decimal comma too, which a JVM prints in many locales.
func isPoint(c byte) bool { return c == '.' || c == ',' }

// Starts looks at the first byte by itself, which mostly saves a call.
func Starts(text []byte, prefix string) bool {
	return prefix == "" || len(text) >= len(prefix) && text[0] == prefix[0] && string(text[:len(prefix)]) == prefix
}

func Ends(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func startsAny(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if Starts(text, prefix) {
			return true
		}
	}
	return false
}

func Contains(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

// Following returns what comes after the first occurrence of a label, without leading blanks, or nil.
func Following(text []byte, label string) []byte {
	i := bytes.Index(text, []byte(label))
	if i < 0 {
		return nil
	}
	return TrimLeft(text[i+len(label):])
}

func TrimLeft(text []byte) []byte {
	i := 0
	for i < len(text) && isBlank(text[i]) {
		i++
	}
	return text[i:]
}

// TrimRight takes off blanks, line ends and other control characters.
func TrimRight(text []byte) []byte {
	n := len(text)
	for n > 0 && text[n-1] <= ' ' {
		n--
	}
	return text[:n]
}

func countDigits(text []byte) int {
	n := 0
	for n < len(text) && IsDigit(text[n]) {
		n++
	}
	return n
}

// number is a decimal as it stands in the log.
type number struct {
	Value      float64
	Width      int // 0 if there is none
	Fractional bool
}

// tenths spares ReadNumber a division. It is never changed.
var tenths = [...]float64{
	1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17,
}

const mostDigits = 19

// ReadNumber reads the decimal at the start of text.
func ReadNumber(text []byte) number {
	var digits uint64
	i := 0
	for ; i < len(text) && IsDigit(text[i]); i++ {
		digits = digits*10 + uint64(text[i]-'0')
	}
	if i == 0 || i > mostDigits {
		return number{}
	}
	if i+1 >= len(text) || !isPoint(text[i]) || !IsDigit(text[i+1]) {
		return number{float64(digits), i, false}
	}
	point := i
	for i++; i < len(text) && IsDigit(text[i]); i++ {
		digits = digits*10 + uint64(text[i]-'0')
	}
	if i > mostDigits {
		return number{}
	}
	return number{float64(int64(digits)) * tenths[i-point-1], i, true}
}

// lastNumber reads the decimal at the end of text, and returns what precedes it.
func lastNumber(text []byte) (number, []byte) {
	var digits uint64
	i := len(text)
	unit := uint64(1)
	decimals := 0
	for ; i > 0; i-- {
		if c := text[i-1]; IsDigit(c) {
			digits += unit * uint64(c-'0')
			unit = unit * 10
		} else if isPoint(c) && decimals == 0 && i > 1 && i < len(text) && IsDigit(text[i-2]) {
			decimals = len(text) - i
		} else {
			break
		}
	}
	if len(text)-i > mostDigits {
		return number{}, text[:i]
	}
	return number{float64(digits) * tenths[decimals], len(text) - i, decimals > 0}, text[:i]
}

func (n number) Times(unit model.Time) model.Time {
	if scaled := n.Value * float64(unit); scaled < hotspot.LongestTime {
		return model.Time(scaled + 0.5)
	}
	return hotspot.LongestTime
}

// ReadSize reads a number with an optional unit of bytes.
func ReadSize(text []byte) (size float32, width int, hasUnit bool) {
	n := ReadNumber(text)
	if n.Width == 0 || n.Width == len(text) {
		return float32(n.Value), n.Width, false
	}
	var shift uint
	switch text[n.Width] {
	case 'B':
	case 'K':
		shift = 10
	case 'M':
		shift = 20
	case 'G':
		shift = 30
	case 'T':
		shift = 40
	default:
		return float32(n.Value), n.Width, false
	}
	return float32(n.Value * float64(uint64(1)<<shift)), n.Width + 1, true
}

// readOccupancy reads "9M", "9M(64M)" or "9M(14%)".
func readOccupancy(text []byte) (used, capacity float32, width int) {
	used, width, _ = ReadSize(text)
	if width > 0 && width < len(text) && text[width] == '(' {
		size, n, _ := ReadSize(text[width+1:])
		switch rest := text[width+1+n:]; {
		case n > 0 && Starts(rest, ")"):
			return used, size, width + n + 2
		case n > 0 && Starts(rest, "%)"):
			width += n + 3
		}
	}
	return used, hotspot.Unknown(), width
}

// readSizes reads "before->after", where each side is as for readOccupancy. The width is 0 if text is not that.
func readSizes(text []byte) (s hotspot.Sizes, width int) {
	before, _, left := readOccupancy(text)
	if left == 0 || !Starts(text[left:], "->") {
		return s, 0
	}
	after, capacity, right := readOccupancy(text[left+2:])
	if right == 0 {
		return s, 0
	}
	return hotspot.Sizes{Before: before, After: after, Capacity: capacity}, left + 2 + right
}
