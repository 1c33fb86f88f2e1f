package wire

import (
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
	items []step // of each item of an array
}

func (c *cursor) skip(steps []step) {
	for i := range steps {
		switch steps[i].kind {
		case Long, Int, Short, Char:
			c.skipVarint()
		case Byte, Boolean:
			c.take(1)
		case Float:
			c.take(4)
		case Double:
			c.take(8)
		case String:
			c.skipString()
		case Array:
			for n := c.count(); n > 0 && len(steps[i].items) > 0 && !c.short(); n-- {
				c.skip(steps[i].items)
			}
		}
	}
}

func (c *cursor) skipVarint() {
	at, ninth := c.at, c.at+8
	for at < len(c.data) && c.data[at] >= 0x80 && at < ninth {
		at++
	}
	c.at = min(at, len(c.data)) + 1
}

func (c *cursor) skipString() {
	switch c.byte() {
	case stringNull, stringEmpty:
	case stringPooled:
		c.skipVarint()
	case stringUTF8, stringLatin1:
		c.take(c.count())
	case stringUTF16:
		for range c.count() {
			c.skipVarint()
		}
	default:
		c.fail()
	}
}
