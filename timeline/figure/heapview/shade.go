package heapview

import (
	"image/color"

	"fermata/model"
	"fermata/model/heapmap"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// tileShade is how a tile looks, before a palette is chosen. Where tiles must share a pixel, the highest shows.
type tileShade uint8

const (
	shadeBlank   tileShade = iota // padding
	shadeAbsent                   // not part of the heap at this moment
	shadeFree                     // holds nothing
	shadeUnknown                  // in use, with no value in this stream
	shadeHollow                   // the stream's zero
	shadeFirst                    // of the classes or the levels
	shadeOver    tileShade = 255  // past the stream's maximum

	shadeLevels = 32
)

// tileScale turns the values of one stream into shades.
type tileScale struct {
	kinds, stream *heapmap.Stream
	low, high     int64
}

// scaleAt goes by the space as it is at a snapshot, unless it did not have the stream yet.
func (s *Stream) scaleAt(snapshot int) tileScale {
	streams := s.heap.Space(s.space, snapshot).Streams
	kinds := &streams[heapmap.KindStream]
	if s.stream >= len(streams) {
		streams = s.heap.Space(s.space, s.heap.Len()-1).Streams
	}
	stream := &streams[s.stream]
	return tileScale{kinds, stream, int64(stream.Min), max(int64(stream.Max), int64(stream.Min)+1)}
}

// floats reports whether the scale's top follows the values.
func (s *tileScale) floats() bool {
	return s.stream.Classes == nil && s.stream.Whole == 0 && s.stream.Max <= s.stream.Min
}

// cover raises a floating top over the tiles that are in use.
func (s *tileScale) cover(kinds, values []int32) {
	if !s.floats() {
		return
	}
	for tile, value := range values {
		if int64(value) > s.high && s.vacancy(heapmap.TileValue(kinds, tile)) == shadeUnknown {
			s.high = int64(value)
		}
	}
}

// vacancy is the shade of a tile of a kind when it has no value; only shadeUnknown can have one.
func (s *tileScale) vacancy(kind int32) tileShade {
	switch class := s.kinds.Class(kind); {
	case class == nil:
		return shadeAbsent
	case class.Blank:
		return shadeBlank
	case class.Free:
		return shadeFree
	}
	return shadeUnknown
}

// fraction places a value on the scale, where 1 is the top.
func (s *tileScale) fraction(value, whole int32) float64 {
	if s.stream.Whole != 0 {
		return max(float64(value)/float64(max(whole, 1)), 0)
	}
	return max(float64(int64(value)-s.low)/float64(s.high-s.low), 0)
}

func (s *tileScale) shade(kinds, values, wholes []int32, tile int) tileShade {
	value, whole := heapmap.TileValue(values, tile), heapmap.TileValue(wholes, tile)
	switch vacancy := s.vacancy(heapmap.TileValue(kinds, tile)); {
	case vacancy != shadeUnknown || value == heapmap.NoValue || s.stream.Whole != 0 && whole <= 0:
		return vacancy
	case s.stream.Hollow && value == s.stream.Zero:
		return shadeHollow
	case s.stream.Classes == nil:
	case s.stream.Class(value) == nil || value >= int32(shadeOver-shadeFirst):
		return shadeOver
	default:
		return shadeFirst + tileShade(value)
	}
	fraction := s.fraction(value, whole)
	if fraction > 1 {
		return shadeOver
	}
	return shadeFirst + tileShade(fraction*(shadeLevels-1)+0.5)
}

// tileColours holds the colour of every shade.
type tileColours [256]color.NRGBA

func (s *tileScale) colours(palette *paint.Palette, named *scenes.Colours) *tileColours {
	colours := &tileColours{
		shadeBlank: palette.Background, shadeAbsent: palette.Background, shadeFree: palette.Grid,
		shadeUnknown: palette.Wash(palette.Tone(model.ToneMuted), 0.65), shadeHollow: palette.Wash(palette.Tone(s.stream.Tone), 0.14),
		shadeOver: palette.Tone(model.ToneFull),
	}
	for i, class := range s.stream.Classes[:min(len(s.stream.Classes), int(shadeOver-shadeFirst))] {
		colours[int(shadeFirst)+i] = palette.Tone(named.Or(class.Name, class.Tone))
	}
	if s.stream.Classes == nil {
		tone := palette.Tone(s.stream.Tone)
		for level := range shadeLevels {
			colours[int(shadeFirst)+level] = palette.Wash(tone, 0.26+0.74*float64(level)/(shadeLevels-1))
		}
	}
	return colours
}

// ends labels the bottom and the top of a scale of levels.
func (s *tileScale) ends() (low, high string) {
	if s.stream.Percent {
		return "0%", "100%"
	}
	return s.stream.Unit.Format(float64(s.low)), s.stream.Unit.Format(float64(s.high))
}
