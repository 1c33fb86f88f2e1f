package tuningfork

import (
	"maps"
	"slices"
	"strings"

	"fermata/loaders/decode"
	"fermata/model"
)

// role is what an event type means by the naming conventions.
type role uint8

const (
	roleOther role = iota
	rolePoint
	roleBookmark
	roleStart
	roleStop
)

// classes is a set of sorts of event, by which a reader passes over pages. The first three roles have a bit each, and
// the timers share the rest.
type classes uint64

const (
	otherEvents   classes = 1 << roleOther
	pointEvents   classes = 1 << rolePoint
	instantEvents classes = 1<<roleStart - 1
	timerEvents           = ^instantEvents
)

func timerClass(timer int32) classes { return 1 << (int32(roleStart) + timer%int32(64-roleStart)) }

// The kinds of attribute, in the order in which they are stored.
const (
	ints = iota
	longs
	doubles
	texts
	attributeKinds
)

type attribute struct{ name, description string }

// eventType is a definition. It does not change once it is in a table.
type eventType struct {
	name, description string
	counts            [attributeKinds]int
	attributes        []attribute

	index     int32 // in typeTable.list
	fixedSize int   // of an event without its strings
	role      role
	class     classes
	subject   string     // the name without its prefix
	drawn     model.Kind // of its bars or ticks
	timer     int32      // for a start or stop, an index into typeTable.timers
	local     bool       // whether that timer is
}

// timer is a pair of event types. A local one never starts in one feedlet and stops in another.
type timer struct {
	name  string
	local bool
}

func readEventType(f *fields) *eventType {
	t := &eventType{name: decode.Name(f.text()), description: f.text()}
	for kind := range t.counts {
		t.counts[kind] = f.Int32()
		f.Require(t.counts[kind] >= 0)
	}
	for _, count := range t.counts {
		for ; count > 0 && !f.Short; count-- {
			t.attributes = append(t.attributes, attribute{decode.Name(f.text()), f.text()})
		}
	}
	t.fixedSize = eventHeaderSize + 4*t.counts[ints] + 8*(t.counts[longs]+t.counts[doubles])
	return t
}

// numbers is how many of the attributes, from the first, are numbers.
func (t *eventType) numbers() int { return len(t.attributes) - t.counts[texts] }

// size returns the length of the event at the start of data, which holds its header, or 0 if it does not fit.
func (t *eventType) size(data []byte) int {
	if len(t.attributes) == 0 {
		return eventHeaderSize // with a constant, the processor can go on to the next event before it has this one's type
	}
	size := t.fixedSize
	for range t.counts[texts] {
		if size+4 > len(data) {
			return 0
		}
		length := int(int32At(data[size:]))
		if length < 0 {
			return 0
		}
		size += 4 + length
	}
	if size > len(data) {
		return 0
	}
	return size
}

func (t *eventType) isInteger(i int) bool { return i < t.counts[ints]+t.counts[longs] }

// denseIDs bounds the ids that are looked up without hashing. Producers count up from zero.
const denseIDs = 1 << 12

// typeTable only grows, so events can be read with any later copy of it.
type typeTable struct {
	list    []*eventType
	dense   []*eventType
	sparse  map[int32]*eventType
	timers  []timer
	timerOf map[timer]int32 // the writer's alone
}

func (t *typeTable) byID(id int32) *eventType {
	if uint32(id) < uint32(len(t.dense)) {
		return t.dense[id]
	}
	return t.sparse[id]
}

func (t *typeTable) add(id int32, definition *eventType) {
	definition.index = int32(len(t.list))
	prefix, subject, _ := strings.Cut(definition.name, ": ")
	end, local := strings.CutPrefix(prefix, "Feedlet ")
	switch {
	case end == "Interval Start":
		definition.role = roleStart
	case end == "Interval Stop":
		definition.role = roleStop
	case prefix == "Point" && definition.numbers() > 0:
		definition.role = rolePoint
		definition.drawn = model.Kind{Name: "Sample", Cause: subject, Tone: model.ToneMuted}
	case prefix == "Bookmark" && definition.counts[texts] > 0:
		definition.role = roleBookmark
		definition.drawn = model.Kind{Name: subject, Tone: model.ToneMarker}
	default:
		subject = definition.name
		definition.drawn = model.Kind{Name: subject, Tone: model.ToneMuted}
	}
	definition.subject = subject
	definition.class = 1 << definition.role
	if definition.role >= roleStart {
		definition.local = local
		definition.timer = t.timerIndex(timer{subject, local})
		definition.class = timerClass(definition.timer)
		definition.drawn = t.timerKind(definition.timer)
	}
	t.list = append(t.list, definition)
	if uint32(id) >= denseIDs {
		t.sparse[id] = definition
		return
	}
	t.dense = append(t.dense, make([]*eventType, max(int(id)+1-len(t.dense), 0))...)
	t.dense[id] = definition
}

func (t *typeTable) timerIndex(key timer) int32 {
	index, known := t.timerOf[key]
	if !known {
		index = int32(len(t.timers))
		t.timers = append(t.timers, key)
		t.timerOf[key] = index
	}
	return index
}

func (t *typeTable) timerKind(index int32) model.Kind {
	return model.Kind{Name: t.timers[index].name, Tone: model.Category(int(index))}
}

func (t *typeTable) snapshot() *typeTable {
	return &typeTable{list: t.list, dense: slices.Clone(t.dense), sparse: maps.Clone(t.sparse), timers: t.timers}
}
