package heapmap

import (
	"fmt"
	"strconv"
	"strings"

	"fermata/model"
)

// TileClass is one value of a stream that names its values.
type TileClass struct {
	Name  string
	Tone  model.Tone
	Free  bool // of a kind: the tile holds nothing and could be given out
	Blank bool // of a kind: the tile is padding, and is not drawn
}

// KindStream is the first stream of every space. It has classes, and a tile with NoValue in it does not exist.
const KindStream = 0

// Stream describes one number per tile.
type Stream struct {
	Name    string
	Classes []TileClass // if set, a value is an index into them
	Tone    model.Tone  // otherwise, the colour of the greatest value
	Unit    model.Unit
	// Min and Max span the colours. With Max no more than Min, the greatest value in each snapshot stands in for it.
	Min, Max int32
	Whole    int  // if not zero, the stream that holds each tile's own maximum
	Percent  bool // read a value as its share of the span
	Capped   bool // a value past Max only means "more than Max"
	Hollow   bool // draw the tiles whose value is Zero as outlines
	Zero     int32
	// Age makes the value the number of pauses since the stored one, so that growing old is not a change.
	Age    bool
	Suffix string // words after a value
}

// Marks that relate a tile to the one before it.
const (
	TileJoined    int32 = 1 << iota // one object runs through both
	TileSeparated                   // a boundary lies between them
)

// Space describes a part of the heap, or anything else that divides into tiles. It is never changed: a space
// that grows gets a new description.
type Space struct {
	Name    string
	Noun    string // what a tile is, in lower case: "region"
	Tiles   int
	Streams []Stream
	Default int  // the stream to show first
	Fill    int  // if not zero, the stream that tells how full a tile is, which is shown along with its kind
	Main    bool // the space that the fragmentation track and triggers speak of

	Base, TileBytes uint64                // where tiles have addresses
	TileName        func(tile int) string // otherwise, if they have names
}

// Title names a tile: "Region 12".
func (s *Space) Title(tile int) string {
	return model.Capitalised(s.Noun) + " " + strconv.Itoa(tile)
}

// Address tells where a tile lies, if that is known.
func (s *Space) Address(tile int) string {
	switch {
	case s.TileBytes > 0:
		return fmt.Sprintf("%#x", s.Base+uint64(tile)*s.TileBytes)
	case s.TileName != nil && tile < s.Tiles:
		return s.TileName(tile)
	}
	return ""
}

// Class returns what a value stands for, or nil.
func (s *Stream) Class(value int32) *TileClass {
	if value < 0 || int(value) >= len(s.Classes) {
		return nil
	}
	return &s.Classes[value]
}

// heading is that of a column of what Value returns.
func (s *Stream) heading() model.Heading {
	heading := model.Heading{Title: model.Capitalised(s.Name), Unit: s.Unit}
	if s.Classes != nil {
		heading.Unit = model.UnitText
	} else if s.Percent {
		heading.Unit = model.UnitShare
	}
	return heading
}

// Value presents a tile's number. Whole is the tile's number in the stream of maxima, if there is one.
func (s *Stream) Value(value, whole int32) model.Value {
	switch {
	case value == NoValue || s.Whole != 0 && whole == NoValue:
		return model.Value{}
	case s.Class(value) != nil:
		return model.Text(s.Class(value).Name)
	case s.Classes != nil:
		return model.Text(strconv.Itoa(int(value)))
	case s.Whole != 0:
		return model.Share(int64(value), int64(whole))
	case s.Percent:
		return model.Share(int64(value)-int64(s.Min), int64(s.Max)-int64(s.Min))
	case s.Capped && value > s.Max:
		return s.Unit.Of(float64(s.Max)).With(strings.TrimSpace("or more " + s.Suffix))
	}
	return s.Unit.Of(float64(value)).With(s.Suffix)
}

// TileValue returns values[tile], or NoValue past the end: a stream may be shorter than its space.
func TileValue(values []int32, tile int) int32 {
	if tile < len(values) {
		return values[tile]
	}
	return NoValue
}
