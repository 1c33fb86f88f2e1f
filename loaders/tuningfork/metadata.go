package tuningfork

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"fermata/loaders/decode"
	"fermata/loaders/secret"
	"fermata/model"
)

const (
	maxFeedlets   = 1 << 18
	maxEventTypes = 1 << 16
	jikesSpace    = "org.jikesrvm"
	frequencyKey  = "Tick Frequency"
	figurePrefix  = "Figure "
)

type feedlet struct {
	id                     int32
	name, description, tid string
	sequence               int32 // of the next chunk
	latest                 int64 // the tick of its last event
	events                 int64
}

func (f feedlet) title() string { return cmp.Or(f.name, fmt.Sprintf("feedlet %d", f.id)) }

// property holds only what may be shown of its value.
type property struct{ key, value string }

type tableString struct {
	index int32
	text  string
}

// heapLayout is Jikes RVM's account of its heap, which its page events refer to.
type heapLayout struct {
	spaces               []tableString // the names of the spaces, by id
	pageSize, start, end uint32
}

// metadata is what the chunks other than events have said so far.
type metadata struct {
	types      typeTable
	shared     *typeTable // a copy for other goroutines
	feedlets   []feedlet
	feedletOf  map[int32]int32
	frequency  int64 // zero until it is given
	typeSpaces []string
	properties []property
	secrets    secret.Policy
	table      []tableString
	heap       *heapLayout
}

func newMetadata() metadata {
	return metadata{
		types:     typeTable{sparse: map[int32]*eventType{}, timerOf: map[timer]int32{}},
		feedletOf: map[int32]int32{},
	}
}

func (m *metadata) sharedTypes() *typeTable {
	if m.shared == nil || len(m.shared.list) < len(m.types.list) {
		m.shared = m.types.snapshot()
	}
	return m.shared
}

func (m *metadata) checkLimits() error {
	if len(m.feedlets) > maxFeedlets || len(m.types.list) > maxEventTypes {
		return fmt.Errorf("the trace has over %s feedlets or %s event types", model.Count(maxFeedlets), model.Count(maxEventTypes))
	}
	return nil
}

// readMetadata returns false for a type of chunk that is not known, which the format says to skip.
func (d *decoder) readMetadata(kind int32, f *fields, offset int64) (known bool) {
	switch kind {
	case chunkProperties:
		f.repeat(func() { d.readProperty(f) })
	case chunkFeedlets:
		f.repeat(func() { d.readFeedlet(f) })
	case chunkTypeSpace:
		d.readTypeSpace(f)
	case chunkEventTypes:
		f.repeat(func() { d.readDefinition(f, offset) })
	case chunkStrings:
		f.repeat(func() { d.table = appendString(d.table, f) })
	case chunkJikesSpaces:
		d.readHeapLayout(f)
	default:
		return false
	}
	return true
}

// isPublic is true of the properties that the libraries set themselves. They also copy in every system property and
// environment variable, and a system property can have any name.
func isPublic(key string) bool {
	switch key {
	case frequencyKey, "Trace Created", "Trace Thread CPU Affinity", "rvm version", "rvm config":
		return true
	}
	return strings.HasPrefix(key, figurePrefix)
}

// SetSecrets implements decode.SecretKeeper.
func (m *metadata) SetSecrets(policy secret.Policy) { m.secrets = policy }

func (m *metadata) readProperty(f *fields) {
	key, value := f.text(), f.text()
	if f.Short {
		return
	}
	if !isPublic(key) {
		value = m.secrets.Value(key, value)
	}
	m.properties = append(m.properties, property{key, value})
	if key == frequencyKey {
		if frequency, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil && frequency >= 1 && frequency <= 1e18 {
			m.frequency = int64(math.Round(frequency))
		}
	}
}

// feedletIndex adds a feedlet on first sight, whether that is its definition or not.
func (m *metadata) feedletIndex(id int32) int32 {
	index, known := m.feedletOf[id]
	if !known {
		index = int32(len(m.feedlets))
		m.feedlets = append(m.feedlets, feedlet{id: id, latest: math.MinInt64})
		m.feedletOf[id] = index
	}
	return index
}

// readFeedlet passes over removals, because Jikes RVM writes one before the feedlet's last events.
func (m *metadata) readFeedlet(f *fields) {
	const add, describe = 1, 3
	operation, id := f.Int32(), int32(f.Int32())
	var key, value string
	if operation == describe {
		key, value = f.text(), f.text()
	}
	if !f.Require(operation >= add && operation <= describe && m.checkLimits() == nil) {
		return
	}
	index := m.feedletIndex(id)
	switch described := &m.feedlets[index]; key {
	case "name":
		described.name = decode.Name(value)
	case "description":
		described.description = value
	case "tid":
		described.tid = value
	}
}

func (m *metadata) readTypeSpace(f *fields) {
	name, version := f.text(), f.Int32()
	if !f.Short {
		m.typeSpaces = append(m.typeSpaces, fmt.Sprintf("%s %d", name, version))
	}
}

func (d *decoder) readDefinition(f *fields, offset int64) {
	id, definition := int32(f.Int32()), readEventType(f)
	switch known := d.types.byID(id); {
	case !f.Require(d.checkLimits() == nil) || d.stopped:
	case known == nil:
		d.types.add(id, definition)
	case known.name != definition.name || known.counts != definition.counts:
		message := fmt.Sprintf("event type %d is defined again as something else, as in another trace; the rest is not read", id)
		d.notices.Add(model.NoticeAt(offset, message))
		d.stopped = true
	}
}

func appendString(list []tableString, f *fields) []tableString {
	entry := tableString{int32(f.Int32()), f.text()}
	if f.Short {
		return list
	}
	return append(list, entry)
}

func (m *metadata) readHeapLayout(f *fields) {
	var heap heapLayout
	f.repeat(func() { heap.spaces = appendString(heap.spaces, f) })
	heap.pageSize = uint32(f.Int32())
	heap.start = uint32(f.Int32())
	heap.end = uint32(f.Int32())
	if !f.Short {
		m.heap = &heap
	}
}
