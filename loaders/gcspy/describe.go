package gcspy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fermata/model"
	"fermata/model/heapmap"
)

// Commands name a space or a stream with one signed byte.
const maxSpaces, maxStreams = 128, 128

const (
	maxAllTiles = 4 * heapmap.MaxTiles
	// A tile takes one byte to describe and far longer to add, and a real server goes on to send its values.
	maxUnfilledTiles = 4 * maxAllTiles
)

// server is what a server says about itself.
type server struct {
	spaces      int
	information string
	events      []string
}

func parseServer(data []byte) (server, error) {
	f := fieldsOf(data)
	s := server{spaces: f.Int16(), information: f.text()}
	for count := f.Int16(); count > 0 && !f.Short; count-- {
		s.events = append(s.events, f.name())
	}
	if f.Short || len(f.Rest) > 0 || s.spaces < 1 || s.spaces > maxSpaces {
		return s, errors.New("the server's description is damaged")
	}
	return s, nil
}

// The kinds of tile, which the control stream gives.
const (
	usedTile int32 = iota
	unusedTile
	backgroundTile
)

// The ways to present a stream, other than plainly.
const (
	plusStyle = 1 + iota
	variableMaxStyle
	percentStyle
	variablePercentStyle
	enumStyle
)

// description is a space in the model's terms, and what is needed to read its streams.
type description struct {
	id            int
	heap          *heapmap.Space
	driver, block string
	streams       map[int]streamSlot // by id
}

type streamSlot struct{ index, width int }

func parseSpace(f *fields) (*description, error) {
	heap := &heapmap.Space{Streams: []heapmap.Stream{{Name: "state", Classes: []heapmap.TileClass{
		usedTile:       {Name: "used", Tone: model.ToneOld},
		unusedTile:     {Name: "unused", Free: true},
		backgroundTile: {Name: "background", Blank: true},
	}}}}
	d := &description{id: f.Int16(), heap: heap, streams: map[int]streamSlot{}}
	heap.Name, d.driver = f.name(), f.text()
	heap.Noun = cmp.Or(strings.ToLower(strings.Trim(model.Printable(f.name()), " :#")), "tile")
	d.block, heap.Tiles = f.text(), f.Int32()
	f.text() // the label of unused tiles
	heap.Main = f.Int8() != 0
	count := f.Int16()
	if heap.Tiles > heapmap.MaxTiles || count > maxStreams {
		return nil, fmt.Errorf("a space is over the limit of %s tiles and %d streams", model.Count(heapmap.MaxTiles), maxStreams)
	}
	var maxima []int
	for ; count > 0 && !f.Short; count-- {
		maxima = append(maxima, d.parseStream(f))
	}
	for i, id := range maxima {
		heap.Streams[1+i].Whole = d.streams[id].index
	}
	heap.Default = min(1, len(maxima))
	heap.TileName = parseNames(f, heap.Tiles)
	if f.Short || heap.Tiles < 0 || count < 0 {
		return nil, errors.New("a space's description is damaged")
	}
	return d, nil
}

// parseStream adds a stream, and returns the id of the stream that holds its maxima, if it has one.
func (d *description) parseStream(f *fields) (maxima int) {
	const none = -1000
	id := f.Int8()
	dataType := f.Int8()
	index := len(d.heap.Streams)
	stream := heapmap.Stream{Name: f.name(), Min: int32(f.Int32()), Max: int32(f.Int32()), Zero: int32(f.Int32())}
	f.Int32() // the server's own default
	f.text()  // repeats the name
	stream.Tone = model.Category(index - 1)
	stream.Unit = model.UnitCount
	stream.Suffix = strings.TrimSpace(f.name())
	if strings.EqualFold(strings.TrimRight(stream.Suffix, "."), "bytes") {
		stream.Unit, stream.Suffix = model.UnitBytes, ""
	}
	style := f.Int8()
	stream.Hollow, maxima = f.Int8() == 1, f.Int8()
	f.Take(3) // a colour that was chosen for a black window
	for i := range f.Int8() {
		name := f.name()
		if style == enumStyle {
			stream.Classes = append(stream.Classes, heapmap.TileClass{Name: name, Tone: model.Category(i)})
		}
	}
	stream.Capped = style == plusStyle
	stream.Percent = style == percentStyle || style == variablePercentStyle
	if style == variableMaxStyle {
		stream.Max = stream.Min
	}
	if f.Require(dataType >= 0 && dataType <= 2) {
		d.streams[id] = streamSlot{index, 1 << dataType}
	}
	d.heap.Streams = append(d.heap.Streams, stream)
	if style != variablePercentStyle {
		return none
	}
	return maxima
}

// parseNames keeps the tiles' names as they were sent, with the place of every 64th.
func parseNames(f *fields, tiles int) func(int) string {
	const stride = 64
	starts, end := []int{0}, 0
	for tile := 0; tile < tiles && f.Require(end < len(f.Rest)); end++ {
		if f.Rest[end] != 0 {
			continue
		}
		tile++
		if tile%stride == 0 {
			starts = append(starts, end+1)
		}
	}
	names := slices.Clone(f.Take(end))
	return func(tile int) string {
		rest := fieldsOf(names[starts[tile/stride]:])
		for range tile % stride {
			rest.text()
		}
		return strings.TrimSpace(rest.text())
	}
}
