package eventlog

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Kind is the form that a field has on the wire.
type Kind uint8

// The kinds of field. Each of the first four is a big-endian unsigned number, and equals its width in bytes.
const (
	U8      Kind = 1
	U16     Kind = 2
	U32     Kind = 4
	U64     Kind = 8
	Text    Kind = 9  // all that the other fields leave, by convention UTF-8
	Binary  Kind = 10 // all that the other fields leave
	String  Kind = 11 // text that ends with a NUL
	Strings Kind = 12 // as many Strings as remain
	Stack   Kind = 13 // a count of one byte, then that many U32s
)

// Role says what a field refers to, so that a tool can renumber it without knowing the event.
type Role uint8

// The roles of fields.
const (
	RoleNone         Role = iota
	RoleThread            // a Haskell thread
	RoleCap               // a capability
	RoleCapset            // a set of capabilities
	RoleTask              // an operating system thread, as the runtime numbers it
	RoleKernelThread      // the same, as the kernel numbers it
	RoleCostCentre        // one cost centre, or a Stack of them
	RoleCounter           // a ticky or perf counter
	RoleString            // an interned string
	RoleTime              // nanoseconds on the log's own clock
	RoleStopDetail        // a thread when the stop status is a black hole, else a plain number
	Roles                 // how many roles there are
)

// Field is one part of a payload.
type Field struct {
	Name     string
	Kind     Kind
	Role     Role
	Optional bool // older runtimes end the payload before it

	offset int // in the payload, or -1 after a field of varying size
	after  int // bytes that the numbers following it take
}

// Layout describes one type of event. Layouts are shared and must not be changed.
type Layout struct {
	ID          ID
	Name        string // the runtime's own, such as "RUN_THREAD"
	Description string // for the header of a new log
	Fields      []Field

	size       int // with every field, or -1 if that varies
	minimum    int // of a payload that can be decoded
	phrases    []phrase
	references []int   // the fields that hold numbers with a role
	thread     int     // the offset of the field that names a thread, or -1
	older      *Layout // applies to payloads below minimum
}

// Layouts yields the newest layout of every known type of event, in order of ID.
func Layouts() iter.Seq[*Layout] {
	return func(yield func(*Layout) bool) {
		for _, layout := range layouts {
			if layout != nil && !yield(layout) {
				return
			}
		}
	}
}

// Layout returns the newest layout of a type of event, or nil for an unknown type.
func (id ID) Layout() *Layout {
	if int(id) >= len(layouts) {
		return nil
	}
	return layouts[id]
}

// Name is the runtime's own name for a type of event, such as "RUN_THREAD", or "UNKNOWN_250".
func (id ID) Name() string {
	if layout := id.Layout(); layout != nil {
		return layout.Name
	}
	return fmt.Sprintf("UNKNOWN_%d", uint16(id))
}

// LayoutFor returns the layout that decodes a payload of the given size. It returns nil for an unknown type, and for
// a payload too short for any layout of its type.
func LayoutFor(id ID, size int) *Layout {
	layout := id.Layout()
	for layout != nil && size < layout.minimum {
		layout = layout.older
	}
	return layout
}

// Index returns the place of a field in Fields, or -1.
func (l *Layout) Index(name string) int {
	return slices.IndexFunc(l.Fields, func(f Field) bool { return f.Name == name })
}

// Part returns the bytes of a payload that hold field i, with any terminator or count. They are part of the payload:
// changing them changes the event. It reports false if the payload ends before the field.
func (l *Layout) Part(payload []byte, i int) ([]byte, bool) {
	first := i
	for l.Fields[first].offset < 0 {
		first--
	}
	rest := payload[min(l.Fields[first].offset, len(payload)):]
	for ; ; first++ {
		size := l.Fields[first].measure(rest)
		if size < 0 || size > len(rest) {
			return nil, false
		}
		if first == i {
			return rest[:size], true
		}
		rest = rest[size:]
	}
}

// measure returns the size of the field at the start of rest, or -1 if it is absent.
func (f *Field) measure(rest []byte) int {
	switch {
	case f.Kind <= U64:
		return int(f.Kind)
	case f.Kind != String && f.Kind != Stack:
		return len(rest) - f.after
	case len(rest) == 0:
		return -1
	case f.Kind == Stack:
		return 1 + 4*int(rest[0])
	}
	if end := bytes.IndexByte(rest, 0); end >= 0 {
		return end + 1
	}
	return len(rest)
}

// Number returns the value of numeric field i, or zero if the payload ends before it.
func (l *Layout) Number(payload []byte, i int) uint64 {
	if f := &l.Fields[i]; f.offset >= 0 && f.offset+int(f.Kind) <= len(payload) {
		return number(payload[f.offset : f.offset+int(f.Kind)])
	}
	part, _ := l.Part(payload, i)
	return number(part)
}

func number(part []byte) uint64 {
	switch len(part) {
	case 4:
		return uint64(binary.BigEndian.Uint32(part))
	case 2:
		return uint64(binary.BigEndian.Uint16(part))
	case 8:
		return binary.BigEndian.Uint64(part)
	case 1:
		return uint64(part[0])
	}
	return 0
}

// putNumber reports whether the value fits.
func putNumber(part []byte, value uint64) bool {
	if len(part) == 4 { // a thread, nearly always
		binary.BigEndian.PutUint32(part, uint32(value))
		return value>>32 == 0
	}
	for i := len(part) - 1; i >= 0; i-- {
		part[i] = byte(value)
		value >>= 8
	}
	return value == 0
}

// stringsOf yields each string in a field of kind Strings. The last one need not be terminated.
func stringsOf(part []byte) iter.Seq[[]byte] {
	if len(part) == 0 {
		return func(func([]byte) bool) {}
	}
	return bytes.SplitSeq(terminated(part), []byte{0})
}

func terminated(part []byte) []byte { return bytes.TrimSuffix(part, []byte{0}) }

// row is a line of the table.
type row struct {
	id                ID
	name, description string
	// fields lists "name:kind" or "name:kind:role", with "?" after those that are optional.
	fields string
	// text has "{name}" or "{name:style}" where a field goes. A part in «» is left out if it has nothing to show.
	text string
}

// compile indexes the table by ID. A later row with the same ID is an older, shorter layout.
func compile(rows []row) (table [256]*Layout) {
	for _, r := range slices.Backward(rows) {
		layout := &Layout{ID: r.id, Name: r.name, Description: r.description, thread: -1, older: table[r.id]}
		for spec := range strings.FieldsSeq(r.fields) {
			layout.add(parseField(spec))
		}
		layout.phrases = parsePhrases(layout, r.text)
		table[r.id] = layout
	}
	return table
}

func (l *Layout) add(field Field) {
	field.offset = l.size
	if field.Kind > U64 {
		l.size = -1
	} else {
		if l.size >= 0 {
			l.size += int(field.Kind)
		}
		if !field.Optional {
			l.minimum += int(field.Kind)
		}
		for i := range l.Fields {
			l.Fields[i].after += int(field.Kind)
		}
	}
	if field.Role == RoleThread {
		l.thread = field.offset
	}
	if field.Role != RoleNone {
		l.references = append(l.references, len(l.Fields))
	}
	l.Fields = append(l.Fields, field)
}

func parseField(spec string) Field {
	kinds := [...]string{
		U8: "u8", U16: "u16", U32: "u32", U64: "u64",
		Text: "text", Binary: "binary", String: "z", Strings: "zs", Stack: "stack",
	}
	roles := [...]string{
		RoleThread: "thread", RoleCap: "cap", RoleCapset: "capset", RoleTask: "task", RoleKernelThread: "kernel",
		RoleCostCentre: "centre", RoleCounter: "counter", RoleString: "string", RoleTime: "time",
		RoleStopDetail: "detail",
	}
	spec, optional := strings.CutSuffix(spec, "?")
	name, spec, _ := strings.Cut(spec, ":")
	kind, role, _ := strings.Cut(spec, ":")
	return Field{Name: name, Kind: Kind(mustFind(kinds[:], kind)), Role: Role(mustFind(roles[:], role)), Optional: optional}
}

// mustFind guards against a slip in the table, which no input can cause.
func mustFind(names []string, name string) int {
	index := slices.Index(names, name)
	if index < 0 {
		panic("eventlog: the table of layouts has an unknown word: " + name)
	}
	return index
}
