package spans

import (
	"hash/maphash"
	"strings"
	"unicode/utf8"

	"fermata/model"
)

const nameBlockSize = 16 << 10

// names numbers the names of spans. A program that puts an ID in each has millions, so their text shares blocks.
type names struct {
	texts   model.Column[string]
	block   strings.Builder
	numbers model.Numbering
	seed    maphash.Seed
	recent  int32 // the one that was last looked up
}

func (n *names) number(text []byte) int32 {
	same := func(number int32) bool { return n.texts.At(int(number)) == string(text) }
	if n.texts.Len() > 0 && same(n.recent) {
		return n.recent
	}
	number, isNew := n.numbers.Number(maphash.Bytes(n.seed, text), same)
	if isNew {
		n.keep(text)
	}
	n.recent = number
	return number
}

func (n *names) keep(text []byte) {
	if n.block.Len()+len(text) > n.block.Cap() {
		n.block.Reset()
		n.block.Grow(max(len(text), nameBlockSize))
	}
	start := n.block.Len()
	n.block.Write(text)
	n.texts.Append(n.block.String()[start:])
}

// valid replaces each invalid byte of a name. They print alike, so they are summed alike.
func (n *names) valid(number int) string {
	text := n.texts.At(number)
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}
