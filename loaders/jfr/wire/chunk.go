package wire

import (
	"io"
	"iter"
	"maps"
	"math"
	"slices"

	"fermata/model"
)

// The types of record that are not events.
const (
	metadataRecord   = 0
	checkpointRecord = 1
)

// Chunk gives meaning to the events of one chunk. Once it has been read, it is safe on any goroutine.
type Chunk struct {
	Header
	*Metadata
	// Checkpoints locates the constants, so that they need not be kept: see Reload.
	Checkpoints []Extent

	pools  map[uint64]*pool // by type
	bodies [][]byte         // of the checkpoints
}

// pool locates the constants of one type. It has no pointers for the collector to follow.
type pool struct {
	indexes map[uint64]int32 // by key
	places  []place          // in the order of the file
}

type place struct{ body, start int32 }

// Extent is a stretch of the input.
type Extent struct{ Offset, Size int64 }

// Event is an event's record.
type Event struct {
	Type    *Type
	Body    []byte // its fields
	At, End int    // of the record in its run
}

// NoKey is the key of no constant.
const NoKey = math.MaxUint64

// Thread returns the key of the thread that an event is about, or NoKey.
func (e Event) Thread() uint64 {
	in := cursor{data: e.Body}
	in.skip(e.Type.beforeThread)
	key := in.varint()
	if !e.Type.hasThread || in.short() {
		return NoKey
	}
	return key
}

// Events yields the events of a run, as Reader.Read gives them.
func (m *Metadata) Events(run []byte) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for at := 0; at < len(run); {
			size, id, body := recordHead(run[at:])
			t := m.ByID(id)
			if size == 0 || size > len(run)-at || t == nil || !yield(Event{t, run[at+body : at+size], at, at + size}) {
				return
			}
			at += size
		}
	}
}

// recordHead reads the size and type of the record at the start of data, and where its fields start. The size is zero
// if it makes no sense.
func recordHead(data []byte) (size int, id uint64, body int) {
	claimed, at := varint(data, 0)
	id, body = varint(data, at)
	if body > len(data) || claimed < uint64(body) || claimed > maxRecordSize {
		return 0, 0, 0
	}
	return int(claimed), id, body
}

// Times returns the start of an event in nanoseconds since 1970, and its length.
func (h *Header) Times(t *Type, body []byte) (start, length int64) {
	ticks, at := varint(body, 0)
	if t.Lasts {
		duration, _ := varint(body, at)
		length = max(h.Length(int64(duration)), 0)
	}
	return h.Time(int64(ticks)), length
}

// Value opens an event's fields.
func (c *Chunk) Value(t *Type, body []byte) Value { return Value{chunk: c, of: t, data: body} }

// Keys finds a type by its name, and lists the keys of its constants in order.
func (c *Chunk) Keys(typeName string) (*Type, []uint64) {
	for _, t := range c.Types {
		if t.Name == typeName && c.pools[t.ID] != nil {
			return t, slices.Sorted(maps.Keys(c.pools[t.ID].indexes))
		}
	}
	return nil, nil
}

// Index returns the place of a constant among those of its type in the file, if it is defined.
func (c *Chunk) Index(t *Type, key uint64) (index int32, defined bool) {
	if pool := c.pools[t.ID]; pool != nil {
		index, defined = pool.indexes[key]
	}
	return index, defined
}

// Constant takes an index that Index has given.
func (c *Chunk) Constant(t *Type, index int32) Value {
	at := c.pools[t.ID].places[index]
	return c.Value(t, c.bodies[at.body][at.start:])
}

// addConstants takes the body of a checkpoint, which it keeps, and reports whether all of it made sense.
func (c *Chunk) addConstants(body []byte) bool {
	c.bodies = append(c.bodies, body)
	in := cursor{data: body}
	in.varint() // time
	in.varint() // duration
	in.varint() // distance to the checkpoint before
	in.byte()   // kind
	for range in.count() {
		t, count := c.ByID(in.varint()), in.count()
		if t == nil || in.short() {
			return false
		}
		pool := c.pool(t, count)
		for range count {
			key := in.varint()
			start := in.at
			in.skip(t.steps)
			if in.short() {
				return false
			}
			pool.indexes[key] = int32(len(pool.places))
			pool.places = append(pool.places, place{int32(len(c.bodies) - 1), int32(start)})
		}
	}
	return !in.short()
}

func (c *Chunk) pool(t *Type, room int) *pool {
	if c.pools == nil {
		c.pools = map[uint64]*pool{}
	}
	if c.pools[t.ID] == nil {
		c.pools[t.ID] = &pool{indexes: make(map[uint64]int32, min(room, 1<<16))}
	}
	return c.pools[t.ID]
}

// Outline returns a copy without the constants, which are most of a chunk's memory.
func (c *Chunk) Outline() *Chunk {
	return &Chunk{Header: c.Header, Metadata: c.Metadata, Checkpoints: slices.Clip(c.Checkpoints)}
}

// Reload returns a copy of an outline with its constants.
func (c *Chunk) Reload(input io.ReaderAt) (*Chunk, error) {
	whole := c.Outline()
	for _, extent := range c.Checkpoints {
		data, err := model.AppendAt(nil, input, extent.Offset, extent.Size)
		if err != nil {
			return nil, err
		}
		whole.addConstants(data) // its damage was reported when it was first read
	}
	return whole, nil
}
