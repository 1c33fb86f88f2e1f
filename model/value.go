package model

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Unit says how to read and print a number.
type Unit uint8

// The units.
const (
	UnitText      Unit = iota // no number at all
	UnitCount                 // 11,683
	UnitNumber                // 0.125
	UnitID                    // 11683: a name that happens to be a number
	UnitDuration              // nanoseconds
	UnitInstant               // nanoseconds on the axis
	UnitBytes                 // 18.3 MiB
	UnitByteRate              // bytes a second
	UnitCountRate             // things a second
	UnitShare                 // 0 to 1, printed as a percentage
	UnitChange                // growth relative to an earlier figure: 0.12 is +12.0%
)

// Value is a figure or a piece of text. The zero value is blank: something that the trace does not record.
type Value struct {
	Unit   Unit
	Number float64
	Text   string // for a number, words that follow it: "(6 samples)"
}

// Text makes a Value of words.
func Text(text string) Value { return Value{Text: text} }

// Count makes a Value that counts things.
func Count[T ~int | ~int64 | ~uint32 | ~uint64](n T) Value { return UnitCount.Of(float64(n)) }

// Bytes makes a Value of a size.
func Bytes[T ~int | ~int64 | ~uint64 | ~float64](n T) Value { return UnitBytes.Of(float64(n)) }

// Duration makes a Value of a length of time.
func Duration(t Time) Value { return UnitDuration.Of(float64(t)) }

// Instant makes a Value of a place on the axis.
func Instant(t Time) Value { return UnitInstant.Of(float64(t)) }

// Share makes a Value of part over whole, which is blank when there is no whole.
func Share[T ~int | ~int64 | ~uint64 | ~float64](part, whole T) Value {
	if whole == 0 {
		return Value{}
	}
	return UnitShare.Of(float64(part) / float64(whole))
}

// Of makes a Value in this unit. NaN gives a blank.
func (u Unit) Of(number float64) Value {
	if math.IsNaN(number) {
		return Value{}
	}
	return Value{Unit: u, Number: number}
}

// With adds words after the number.
func (v Value) With(words string) Value {
	v.Text = words
	return v
}

// These words follow a number that is only a bound.
const (
	OrLess = "or less"
	OrMore = "or more"
)

// String prints the value for people. It is safe for a terminal.
func (v Value) String() string {
	switch {
	case v.Unit == UnitText:
		return Printable(v.Text)
	case v.Text == "":
		return v.Unit.Format(v.Number)
	}
	return v.Unit.Format(v.Number) + " " + Printable(v.Text)
}

// Format prints a number in this unit, to about three digits.
func (u Unit) Format(n float64) string {
	if u == UnitChange {
		return formatChange(n)
	}
	if n < 0 {
		return "-" + u.Format(-n)
	}
	if math.IsInf(n, 0) {
		return "∞"
	}
	switch u {
	case UnitCount:
		return humanize.Commaf(math.Round(n))
	case UnitID:
		return strconv.FormatFloat(n, 'f', 0, 64)
	case UnitDuration:
		return Time(math.Round(n)).String()
	case UnitInstant:
		return Time(n).Precise(Microsecond)
	case UnitBytes:
		return formatBytes(n)
	case UnitByteRate:
		return formatBytes(n) + "/s"
	case UnitCountRate:
		return threeDigits(n) + "/s"
	case UnitShare:
		return formatShare(n)
	default:
		return threeDigits(n)
	}
}

func threeDigits(n float64) string {
	switch {
	case n >= 1e15 || n < 0.9995:
		return strconv.FormatFloat(n, 'g', 3, 64)
	case n >= 99.95 || n == math.Trunc(n):
		return humanize.Commaf(math.Round(n))
	case n >= 9.995:
		return strconv.FormatFloat(n, 'f', 1, 64)
	}
	return strconv.FormatFloat(n, 'f', 2, 64)
}

func formatBytes(n float64) string {
	units := [...]string{" B", " KiB", " MiB", " GiB", " TiB", " PiB"}
	unit := 0
	for ; n >= 1024 && unit < len(units)-1; unit++ {
		n /= 1024
	}
	if unit == 0 {
		n = math.Round(n)
	}
	return threeDigits(n) + units[unit]
}

// formatShare never rounds some to none, or nearly all to all.
func formatShare(n float64) string {
	percent := 100 * n
	switch {
	case percent == 0 || percent == 100:
		return strconv.FormatFloat(percent, 'f', 0, 64) + "%"
	case percent < 0.01:
		return "<0.01%"
	case percent > 99.99 && percent < 100:
		return ">99.99%"
	case percent < 1 || percent > 99 && percent < 100:
		return strconv.FormatFloat(percent, 'f', 2, 64) + "%"
	}
	return strconv.FormatFloat(percent, 'f', 1, 64) + "%"
}

func formatChange(n float64) string {
	switch {
	case n == 0:
		return "0%"
	case n >= 9:
		return "×" + threeDigits(n+1)
	case math.Abs(n) < 0.001:
		return "≈0%"
	}
	return fmt.Sprintf("%+.1f%%", 100*n)
}

// String prints a length of time to about three digits.
func (t Time) String() string {
	switch {
	case t < 0:
		return "-" + (-max(t, -Forever)).String()
	case t == 0:
		return "0 s"
	case t < Microsecond:
		return strconv.Itoa(int(t)) + " ns"
	case t < Millisecond-500:
		return threeDigits(float64(t)/float64(Microsecond)) + " µs"
	case t < Second-500*Microsecond:
		return threeDigits(float64(t)/float64(Millisecond)) + " ms"
	case t < 2*Minute:
		return threeDigits(t.Seconds()) + " s"
	}
	seconds := (t + Second/2) / Second
	if seconds < 3600 {
		return fmt.Sprintf("%d min %02d s", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%d h %02d min", seconds/3600, seconds/60%60)
}

// Precise prints an instant with the digits that tell it from another a step away: "134.9 ms", "3.387 s", "1:02:03.5".
func (t Time) Precise(step Time) string {
	unit, suffix := Second, " s"
	switch {
	case t < 0:
		return "-" + (-max(t, -Forever)).Precise(step)
	case t >= 10*Minute:
		return fmt.Sprintf("%d:%02d:%02d%s", t/Hour, t/Minute%60, t/Second%60, Decimals(t%Second, Second, step))
	case t >= Second || step >= 100*Millisecond:
	case t >= Millisecond || step >= 100*Microsecond:
		unit, suffix = Millisecond, " ms"
	case t >= Microsecond || step >= 100:
		unit, suffix = Microsecond, " µs"
	default:
		unit, suffix = 1, " ns"
	}
	return strconv.Itoa(int(t/unit)) + Decimals(t%unit, unit, step) + suffix
}

// Decimals prints the part of a unit after the point, down to the digit that a step changes.
func Decimals(part, unit, step Time) string {
	digits := []byte{'.'}
	for ; unit > max(step, 1); unit /= 10 {
		digits = append(digits, byte('0'+part/(unit/10)%10))
	}
	if len(digits) == 1 {
		return ""
	}
	return string(digits)
}

// Printable makes text from a trace safe to show on one line: invalid bytes become U+FFFD, and control characters,
// which could drive a terminal or reorder a line, become escapes.
func Printable(text string) string {
	unsafe := func(r rune) bool {
		breaksLine := r > 0x600 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		return r == unicode.ReplacementChar || unicode.IsControl(r) || breaksLine
	}
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if r != unicode.ReplacementChar && unsafe(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
