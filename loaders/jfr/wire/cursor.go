package wire

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
)

// The encodings of a string.
const (
	stringNull = iota
	stringEmpty
	stringPooled
	stringUTF8
	stringUTF16
	stringLatin1
)

// varint reads the integer at a place in data, and returns the place after it, which is past the end of data if the
// integer is cut. Each byte gives seven bits, but a ninth gives eight.
func varint(data []byte, at int) (value uint64, next int) {
	for shift := uint(0); at < len(data); shift += 7 {
		b := data[at]
		at++
		if b < 0x80 || shift == 56 {
			return value | uint64(b)<<(shift&63), at
		}
		value |= uint64(b&0x7f) << (shift & 63)
	}
	return 0, len(data) + 1
}

// cursor takes values off some bytes. After the first that does not fit, all are zero.
type cursor struct {
	data []byte
	at   int
}

func (c *cursor) short() bool { return c.at > len(c.data) }

func (c *cursor) fail() { c.at = len(c.data) + 1 }

func (c *cursor) varint() (value uint64) {
	value, c.at = varint(c.data, c.at)
	return value
}

// count reads a number of things that take at least a byte each.
func (c *cursor) count() int {
	n := c.varint()
	if c.short() || n > uint64(len(c.data)-c.at) {
		c.fail()
		return 0
	}
	return int(n)
}

func (c *cursor) take(n int) []byte {
	if n > len(c.data)-c.at {
		c.fail()
		return nil
	}
	c.at += n
	return c.data[c.at-n : c.at]
}

func (c *cursor) byte() byte {
	if taken := c.take(1); taken != nil {
		return taken[0]
	}
	return 0
}

// text reads a string that is not in a pool.
func (c *cursor) text() string {
	switch c.byte() {
	case stringNull, stringEmpty:
	case stringUTF8:
		return string(c.take(c.count()))
	case stringUTF16:
		units := make([]uint16, c.count())
		for i := range units {
			units[i] = uint16(c.varint())
		}
		return string(utf16.Decode(units))
	case stringLatin1:
		var letters []rune
		for _, b := range c.take(c.count()) {
			letters = append(letters, rune(b))
		}
		return string(letters)
	default:
		c.fail()
	}
	return ""
}

// step passes over one value. A type is compiled to a flat list of them, since values carry no lengths.
type step struct {
	kind  Kind
	count int    // of integers in a row
	items []step // of each item of an array
}

// appendSteps makes one step of integers that follow one another.
func appendSteps(steps []step, more ...step) []step {
	for _, next := range more {
		if last := len(steps) - 1; last >= 0 && steps[last].count > 0 && next.count > 0 {
			steps[last].count += next.count
		} else {
			steps = append(steps, next)
		}
	}
	return steps
}

func stepOver(kind Kind) step {
	if kind == Long || kind == Int || kind == Short || kind == Char {
		return step{kind: Long, count: 1}
	}
	return step{kind: kind}
}

func (c *cursor) skip(steps []step) {
	for i := range steps {
		switch steps[i].kind {
		case Long:
			c.skipVarints(steps[i].count)
		case Byte, Boolean:
			c.take(1)
		case Float:
			c.take(4)
		case Double:
			c.take(8)
		case String:
			c.skipString()
		case Array:
			c.skipItems(steps[i].items)
		}
	}
}

func (c *cursor) skipItems(item []step) {
	n := c.count()
	if len(item) == 1 && item[0].count > 0 {
		c.skipVarints(n * item[0].count)
		return
	}
	for ; n > 0 && len(item) > 0 && !c.short(); n-- {
		c.skip(item)
	}
}

// skipVarints counts the ends of integers eight bytes at a time, since the frames of stacks are little else.
func (c *cursor) skipVarints(n int) {
	for n > 0 && !c.short() {
		var ends uint64
		if c.at+8 <= len(c.data) {
			ends = ^binary.LittleEndian.Uint64(c.data[c.at:]) & 0x8080808080808080
		}
		switch found := bits.OnesCount64(ends); {
		case found == 0:
			c.varint()
			n--
		case found <= n:
			c.at += bits.Len64(ends) / 8
			n -= found
		default:
			for ; n > 1; n-- {
				ends &= ends - 1
			}
			c.at += bits.TrailingZeros64(ends)/8 + 1
			return
		}
	}
}

func (c *cursor) skipString() {
	switch c.byte() {
	case stringNull, stringEmpty:
	case stringPooled:
		c.varint()
	case stringUTF8, stringLatin1:
		c.take(c.count())
	case stringUTF16:
		for range c.count() {
			c.varint()
		}
	default:
		c.fail()
	}
}
