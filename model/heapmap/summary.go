package heapmap

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"fermata/model"
)

// Stats is heap_map in stats --json.
type Stats struct {
	Snapshots int   `json:"snapshots"`
	Last      Count `json:"last"`
}

// Count counts the tiles that exist in one snapshot. Kinds without a tile are left out.
type Count struct {
	Name   string         `json:"name,omitempty"` // of a space
	Tiles  int            `json:"tiles"`
	Kinds  map[string]int `json:"kinds"`
	Spaces []Count        `json:"spaces,omitempty"` // where there are several
}

// Stats counts the snapshots in r, and the tiles as they stand at its end. It is nil if there is no map by then.
func (m *Map) Stats(r model.Range) *Stats {
	if m.Len() == 0 {
		return nil
	}
	i, j := m.Within(r)
	if j == 0 {
		return nil
	}
	all := Count{Kinds: map[string]int{}}
	for space := range m.spaces {
		description := m.Space(space, j-1)
		one := Count{Name: description.Name, Kinds: map[string]int{}}
		kinds := &description.Streams[KindStream]
		for kind, tiles := range kinds.Count(m.Values(space, KindStream, j-1)) {
			if tiles > 0 {
				for _, count := range []*Count{&one, &all} {
					count.Tiles += tiles
					count.Kinds[kinds.Classes[kind].Name] += tiles
				}
			}
		}
		if len(m.spaces) > 1 {
			all.Spaces = append(all.Spaces, one)
		}
	}
	return &Stats{j - i, all}
}

// Section gives the same figures for people.
func (s *Stats) Section() model.Section {
	section := model.Section{Title: "Heap map"}
	section.Add("Snapshots", model.Count(s.Snapshots))
	section.Add("Tiles in the last", model.Count(s.Last.Tiles))
	kinds := s.Last.Kinds
	commonestFirst := func(a, b string) int { return cmp.Or(kinds[b]-kinds[a], cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(kinds), commonestFirst) {
		section.Facts = append(section.Facts, model.Fact{Name: name, Value: model.Count(kinds[name]), Depth: 1})
	}
	return section
}

// Count returns how many of the values are of each class.
func (s *Stream) Count(values []int32) []int {
	counts := make([]int, len(s.Classes))
	for _, value := range values {
		if value >= 0 && int(value) < len(counts) {
			counts[value]++
		}
	}
	return counts
}

// KindCounter returns a function that counts the main space's tiles at a snapshot: those of one kind, and all.
// It works from the changes alone, so it is fastest in rising order. It belongs to one goroutine.
func (m *Map) KindCounter(kind int32) func(snapshot int) (ofKind, all int) {
	var ofKind, all int
	count := func(value int32, change int) {
		if value == kind {
			ofKind += change
		}
		if value != NoValue {
			all += change
		}
	}
	reader := readerOf(m.spaces[m.main].streams, KindStream)
	reader.watch = func(old []int32, value int32) {
		for _, was := range old {
			count(was, -1)
		}
		count(value, len(old))
	}
	return func(snapshot int) (int, int) {
		reader.seek(snapshot)
		return ofKind, all
	}
}

// Streams lists the streams of a space that are described at a snapshot and have values in the trace: a log need not
// hold all that its driver could read.
func (m *Map) Streams(space, snapshot int) []int {
	streams := []int{KindStream}
	for stream := KindStream + 1; stream < len(m.Space(space, snapshot).Streams); stream++ {
		if m.spaces[space].streams[stream].open.data != nil {
			streams = append(streams, stream)
		}
	}
	return streams
}

// TileTable lists the tiles of a space that exist at a snapshot, against its streams.
func (m *Map) TileTable(space, snapshot int) *model.Table {
	description, streams := m.Space(space, snapshot), m.Streams(space, snapshot)
	values := make([][]int32, len(description.Streams))
	headings := []model.Heading{{Title: model.Capitalised(description.Noun), Unit: model.UnitID}, {Title: "Address", Unit: model.UnitText}}
	for _, stream := range streams {
		values[stream] = m.Values(space, stream, snapshot)
		headings = append(headings, description.Streams[stream].heading())
	}
	var tiles []int
	for tile, kind := range values[KindStream] {
		if kind != NoValue {
			tiles = append(tiles, tile)
		}
	}
	return &model.Table{Headings: headings, Len: len(tiles), Cell: func(row, column int) model.Value {
		switch tile := tiles[row]; column {
		case 0:
			return model.UnitID.Of(float64(tile))
		case 1:
			return model.Text(description.Address(tile))
		default:
			stream := &description.Streams[streams[column-2]]
			return stream.Value(TileValue(values[streams[column-2]], tile), TileValue(values[stream.Whole], tile))
		}
	}}
}

// TileHistory lists the snapshots at which a tile changed, with its values after each.
func (m *Map) TileHistory(ctx context.Context, space, tile int) (*model.Table, error) {
	last := m.Len() - 1
	streams := m.Streams(space, last)
	headings := []model.Heading{{Title: "Time", Unit: model.UnitInstant}, {Title: "Event", Unit: model.UnitText}}
	lives := make([]model.Column[dated[int32]], len(m.spaces[space].streams))
	var rows []int
	for _, stream := range streams {
		headings = append(headings, m.Space(space, last).Streams[stream].heading())
		reader, held := readerOf(m.spaces[space].streams, stream), NoValue
		for snapshot := 0; snapshot <= last; snapshot = reader.upcoming() {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if value := TileValue(reader.seek(snapshot), tile); value != held {
				held = value
				rows = append(rows, snapshot)
				lives[stream].Append(dated[int32]{snapshot, value})
			}
		}
	}
	slices.Sort(rows)
	rows = slices.Compact(rows)
	stored := func(stream, snapshot int) int32 {
		if value, found := datedAt(&lives[stream], snapshot); found {
			return value
		}
		return NoValue
	}
	cell := func(row, column int) model.Value {
		snapshot := rows[row]
		described := m.Space(space, snapshot).Streams
		switch {
		case column == 0:
			return model.Instant(m.Time(snapshot))
		case column == 1:
			return model.Text(m.Name(snapshot))
		case streams[column-2] >= len(described):
			return model.Value{}
		}
		stream, value := &described[streams[column-2]], stored(streams[column-2], snapshot)
		if stream.Age {
			value = m.age(value, snapshot)
		}
		return stream.Value(value, stored(stream.Whole, snapshot))
	}
	place := func(row int) model.Range { return model.Range{From: m.Time(rows[row]), To: m.Time(rows[row])} }
	return &model.Table{Headings: headings, Len: len(rows), Cell: cell, Place: place}, nil
}
