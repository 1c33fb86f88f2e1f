package wire

import "cmp"

// Kind says how a value is written.
type Kind uint8

// The kinds.
const (
	Null Kind = iota // no value: a field that a type lacks, or a constant that is not defined
	Long
	Int
	Short
	Char
	Byte
	Boolean
	Float
	Double
	String
	Struct
	Array
)

// Unit is what a field's annotations say that its number measures.
type Unit uint8

// The units.
const (
	NoUnit Unit = iota
	Timespan
	Timestamp
	Bytes
	BytesPerSecond
	Percentage // from 0 to 1
	Address
)

// Type is a class of the metadata. It never changes, and is shared by the chunks that have the same metadata.
type Type struct {
	ID     uint64
	Index  int    // in Metadata.Types
	Name   string // the events of format 1.0 have their later names: "jdk.CPULoad"
	Label  string
	Fields []Field
	Event  bool
	// Lasts says that the event's second field is its duration. The first is always its start.
	Lasts bool

	kind         Kind
	simple       bool // it stands for its only field
	steps        []step
	beforeThread []step // the steps up to the thread that an event is about
	hasThread    bool
	compiled     bool
}

// Field is a member of a type.
type Field struct {
	Name, Label string
	Type        *Type
	Unit        Unit

	nanos         int64 // in one of a Timespan or Timestamp; zero for ticks
	unsigned      bool
	pooled, array bool
	steps         []step // for all of it
	itemSteps     []step // for one item, if it is an array
}

// Metadata is the types of a chunk.
type Metadata struct {
	Types []*Type

	small []*Type // by ID, for the usual ones
	byID  map[uint64]*Type
	steps int // of all types, to hold them to maxSteps
}

// smallIDs covers the JDK's own types, and those of a program that has loaded some tens of thousands of classes.
const smallIDs = 1 << 16

// ByID returns a type, or nil.
func (m *Metadata) ByID(id uint64) *Type {
	if id < uint64(len(m.small)) {
		return m.small[id]
	}
	return m.byID[id]
}

func (m *Metadata) add(t *Type) {
	t.Index = len(m.Types)
	m.Types = append(m.Types, t)
	m.byID[t.ID] = t
	if t.ID < smallIDs {
		m.small = append(m.small, make([]*Type, max(int(t.ID)+1-len(m.small), 0))...)
		m.small[t.ID] = t
	}
}

func kindOf(typeName string) Kind {
	return cmp.Or(map[string]Kind{
		"long": Long, "int": Int, "short": Short, "char": Char, "byte": Byte, "boolean": Boolean,
		"float": Float, "double": Double, "java.lang.String": String,
	}[typeName], Struct)
}
