package jvm

import (
	"bytes"
	"math"

	"fermata/model"
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }

// isPoint accepts the decimal comma too, which a JVM prints in many locales.
func isPoint(c byte) bool { return c == '.' || c == ',' }

func starts(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func ends(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func startsAny(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if starts(text, prefix) {
			return true
		}
	}
	return false
}

func contains(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

// following returns what comes after the first occurrence of a label, without leading blanks, or nil.
func following(text []byte, label string) []byte {
	i := bytes.Index(text, []byte(label))
	if i < 0 {
		return nil
	}
	return trimLeft(text[i+len(label):])
}

func trimLeft(text []byte) []byte {
	i := 0
	for i < len(text) && isBlank(text[i]) {
		i++
	}
	return text[i:]
}

func trimRight(text []byte) []byte {
	n := len(text)
	for n > 0 && isBlank(text[n-1]) {
		n--
	}
	return text[:n]
}

func countDigits(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// number is a decimal as it stands in the log.
type number struct {
	value      float64
	width      int // 0 if there is none
	fractional bool
}

// tenths spares readNumber a division. It is never changed.
var tenths = [...]float64{1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17}

const mostDigits = 19

// readNumber reads the decimal at the start of text.
func readNumber(text []byte) number {
	var digits uint64
	i := 0
	for ; i < len(text) && isDigit(text[i]); i++ {
		digits = digits*10 + uint64(text[i]-'0')
	}
	if i == 0 || i > mostDigits {
		return number{}
	}
	if i+1 >= len(text) || !isPoint(text[i]) || !isDigit(text[i+1]) {
		return number{float64(digits), i, false}
	}
	point := i
	for i++; i < len(text) && isDigit(text[i]); i++ {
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
	i, unit, decimals := len(text), uint64(1), 0
	for ; i > 0; i-- {
		if c := text[i-1]; isDigit(c) {
			digits, unit = digits+unit*uint64(c-'0'), unit*10
		} else if isPoint(c) && decimals == 0 && i > 1 && i < len(text) && isDigit(text[i-2]) {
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

// longestTime bounds every stamp and duration at about 30 years, so that sums of a few cannot overflow.
const longestTime = 1e18

func (n number) times(unit model.Time) model.Time {
	if scaled := n.value * float64(unit); scaled < longestTime {
		return model.Time(scaled + 0.5)
	}
	return longestTime
}

// unknown stands for a figure that the log does not give.
func unknown() float32 { return float32(math.NaN()) }

func known(x float32) bool { return !math.IsNaN(float64(x)) }

// readSize reads a number with an optional unit of bytes.
func readSize(text []byte) (size float32, width int, hasUnit bool) {
	n := readNumber(text)
	if n.width == 0 || n.width == len(text) {
		return float32(n.value), n.width, false
	}
	var shift uint
	switch text[n.width] {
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
		return float32(n.value), n.width, false
	}
	return float32(n.value * float64(uint64(1)<<shift)), n.width + 1, true
}

// sizes is how much of a space was in use on either side of a collection. Each is in bytes, or unknown.
type sizes struct{ before, after, capacity float32 }

func noSizes() sizes { return sizes{unknown(), unknown(), unknown()} }

// readOccupancy reads "9M", "9M(64M)" or "9M(14%)".
func readOccupancy(text []byte) (used, capacity float32, width int) {
	used, width, _ = readSize(text)
	if width > 0 && width < len(text) && text[width] == '(' {
		size, n, _ := readSize(text[width+1:])
		switch rest := text[width+1+n:]; {
		case n > 0 && starts(rest, ")"):
			return used, size, width + n + 2
		case n > 0 && starts(rest, "%)"):
			width += n + 3
		}
	}
	return used, unknown(), width
}

// readSizes reads "before->after", where each side is as for readOccupancy. The width is 0 if text is not that.
func readSizes(text []byte) (s sizes, width int) {
	before, _, left := readOccupancy(text)
	if left == 0 || !starts(text[left:], "->") {
		return s, 0
	}
	after, capacity, right := readOccupancy(text[left+2:])
	if right == 0 {
		return s, 0
	}
	return sizes{before, after, capacity}, left + 2 + right
}
