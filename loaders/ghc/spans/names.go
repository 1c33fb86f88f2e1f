package spans

import (
	"hash/maphash"
	"strings"
	"unicode/utf8"

	"fermata/model"
	"fermata/model/ordering"
)

const nameBlockSize = 16 << 10

// names numbers the names of spans. A program that puts an ID in each has millions, so their text shares blocks.
type names struct {
	blocks  []string
	block   strings.Builder // the last
	places  model.Column[namePlace]
	numbers ordering.Numbering
	seed    maphash.Seed
}

type namePlace struct {
	block       uint32
	start, size uint16 // no event holds more
}

func (n *names) text(number int) string {
	place := n.places.At(number)
	return n.blocks[place.block][place.start:][:place.size]
}

func (n *names) number(text []byte, hash uint64) int32 {
	number, isNew := n.numbers.Number(hash, func(number int32) bool { return n.text(int(number)) == string(text) })
	if !isNew {
		return number
	}
	if n.blocks == nil || n.block.Len()+len(text) > nameBlockSize {
		n.block.Reset()
		n.block.Grow(max(len(text), nameBlockSize))
		n.blocks = append(n.blocks, "")
	}
	last := len(n.blocks) - 1
	n.places.Append(namePlace{uint32(last), uint16(n.block.Len()), uint16(len(text))})
	n.block.Write(text)
	n.blocks[last] = n.block.String()
	return number
}

// valid replaces each invalid byte of a name. They print alike, so they are summed alike.
func (n *names) valid(number int) string {
	text := n.text(number)
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}
