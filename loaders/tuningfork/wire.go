package tuningfork

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"fermata/loaders/decode"
	"fermata/model"
)

const (
	fileMagic        = "\xca\xfe\xfe\xed\x2b\xad\x4d\xfb"
	chunkMagic       = "\xde\xad\xbe\xef\xca\xfe\xba\xbe"
	chunkMagicTick   = -0x2152411035014542 // the same bytes, read as a timestamp
	fileHeaderSize   = 20
	chunkHeaderSize  = 16
	eventsPrefixSize = 8 // the feedlet and the sequence number
	eventHeaderSize  = 12
)

// The types of chunk.
const (
	chunkProperties  = 1
	chunkFeedlets    = 2
	chunkTypeSpace   = 3
	chunkEventTypes  = 4
	chunkEvents      = 5
	chunkStrings     = 6
	chunkJikesSpaces = 65636
)

func int32At(data []byte) int32 { return int32(binary.BigEndian.Uint32(data)) }
func int64At(data []byte) int64 { return int64(binary.BigEndian.Uint64(data)) }

func chunkHeader(data []byte) (length int, kind int32) {
	return int(int32At(data[8:])), int32At(data[12:])
}

// fields adds TuningFork's strings and lists.
type fields struct{ decode.Fields }

func fieldsOf(body []byte) *fields { return &fields{decode.Fields{Rest: body}} }

func (f *fields) text() string { return decodeText(f.Take(f.Int32())) }

// repeat reads a count, and calls item that many times or until the body runs out.
func (f *fields) repeat(item func()) {
	n := f.Int32()
	for f.Require(n >= 0); n > 0 && !f.Short; n-- {
		item()
	}
}

// decodeText reads CESU-8, in which a character above U+FFFF is two surrogates of three bytes each.
func decodeText(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	var text strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if len(data) >= 6 && data[0] == 0xED && data[3] == 0xED {
			if pair := utf16.DecodeRune(surrogate(data), surrogate(data[3:])); pair != utf8.RuneError {
				r, size = pair, 6
			}
		}
		text.WriteRune(r)
		data = data[size:]
	}
	return text.String()
}

func surrogate(data []byte) rune { return 0xD000 | rune(data[1]&0x3F)<<6 | rune(data[2]&0x3F) }

// clock places ticks on the axis. Ticks can be above 2^53, so it works in integers.
type clock struct{ origin, frequency int64 }

func (c clock) time(tick int64) model.Time {
	if c.frequency == int64(model.Second) {
		return model.Time(tick - c.origin)
	}
	return c.scaled(uint64(tick - c.origin))
}

func (c clock) scaled(ticks uint64) model.Time {
	high, low := bits.Mul64(ticks, uint64(model.Second))
	if high >= uint64(c.frequency) {
		return model.Forever - 1
	}
	nanoseconds, _ := bits.Div64(high, low, uint64(c.frequency))
	return model.Time(min(nanoseconds, uint64(model.Forever-1)))
}
