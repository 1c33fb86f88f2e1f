package wire

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
)

// Value is an event, a constant or a field of one. It is decoded only as far as it is asked, and always by name,
// since fields differ from one writer to the next. What is missing or damaged reads as zero.
type Value struct {
	chunk         *Chunk
	field         *Field // that holds it; nil for an event or a constant by itself
	of            *Type  // nil for no value
	data          []byte // from its start, and perhaps past its end
	pooled, array bool
}

func (c *Chunk) valueOf(field *Field, data []byte) Value {
	return Value{c, field, field.Type, data, field.pooled, field.array}
}

// resolved looks up a constant, and unwraps a simple type.
func (v Value) resolved() Value {
	for range maxNesting {
		switch {
		case v.of == nil || v.array:
			return v
		case v.pooled:
			index, defined := v.chunk.Index(v.of, v.Key())
			if !defined {
				return Value{}
			}
			v.data, v.pooled = v.chunk.Constant(v.of, index).data, false
		case v.of.simple:
			v = v.chunk.valueOf(&v.of.Fields[0], v.data)
		case v.of.kind == String && len(v.data) > 0 && v.data[0] == stringPooled:
			v.data, v.pooled = v.data[1:], true
		default:
			return v
		}
	}
	return Value{}
}

// Kind says what the value is, once it has been looked up.
func (v Value) Kind() Kind {
	v = v.resolved()
	switch {
	case v.of == nil:
		return Null
	case v.array:
		return Array
	}
	return v.of.kind
}

// Type returns the value's declared type, or nil.
func (v Value) Type() *Type { return v.of }

// Key identifies a constant among those of its type in its chunk, without looking it up.
func (v Value) Key() uint64 {
	key, _ := varint(v.data, 0)
	return key
}

// Raw returns the bytes of an item of an array. In one chunk, equal bytes are equal values.
func (v Value) Raw() []byte { return v.data }

// Get returns a field.
func (v Value) Get(name string) Value {
	if v.pooled {
		v = v.resolved()
	}
	if v.of == nil || v.array {
		return Value{}
	}
	in := cursor{data: v.data}
	for i := range v.of.Fields {
		field := &v.of.Fields[i]
		if field.Name == name && !in.short() {
			return v.chunk.valueOf(field, v.data[in.at:])
		}
		in.skip(field.steps)
	}
	return Value{}
}

// Fields yields the fields of a struct.
func (v Value) Fields() iter.Seq2[*Field, Value] {
	return func(yield func(*Field, Value) bool) {
		v := v.resolved()
		if v.of == nil || v.array {
			return
		}
		in := cursor{data: v.data}
		for i := range v.of.Fields {
			field := &v.of.Fields[i]
			if in.short() || !yield(field, v.chunk.valueOf(field, v.data[in.at:])) {
				return
			}
			in.skip(field.steps)
		}
	}
}

// List is the items of an array that are yet to be taken.
type List struct {
	in   cursor
	left int
	item Value
}

// List opens an array. Any other value has no items.
func (v Value) List() List {
	v = v.resolved()
	if !v.array {
		return List{}
	}
	v.array = false
	list := List{in: cursor{data: v.data}, item: v}
	list.left = list.in.count()
	return list
}

// Rest returns the bytes from the next item on, perhaps past the last, or nothing if no item is left.
func (l *List) Rest() []byte {
	if l.left == 0 || l.in.short() {
		return nil
	}
	return l.in.data[l.in.at:]
}

// Pass takes the next item if it has the same bytes as one that was taken before, which spares finding its end.
func (l *List) Pass(raw []byte) bool {
	if len(raw) == 0 || !bytes.HasPrefix(l.Rest(), raw) {
		return false
	}
	l.in.at += len(raw)
	l.left--
	return true
}

// Next takes an item, and reports whether there was a whole one.
func (l *List) Next() (Value, bool) {
	if l.left == 0 {
		return Value{}, false
	}
	l.left--
	start, item := l.in.at, l.item
	l.in.skip(item.field.itemSteps)
	if l.in.short() {
		return Value{}, false
	}
	item.data = l.in.data[start:l.in.at]
	return item, true
}

// Items yields the items of an array.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		list := v.List()
		for {
			item, found := list.Next()
			if !found || !yield(item) {
				return
			}
		}
	}
}

// Text returns a string, or the only field of a type that just wraps one.
func (v Value) Text() string {
	v = v.resolved()
	if v.of != nil && !v.array && len(v.of.Fields) == 1 {
		v = v.chunk.valueOf(&v.of.Fields[0], v.data).resolved()
	}
	if v.of == nil || v.array || v.of.kind != String {
		return ""
	}
	in := cursor{data: v.data}
	return in.text()
}

// Number returns an integer or a boolean, and whether there is one. The smallest long stands for none.
func (v Value) Number() (int64, bool) {
	v = v.resolved()
	if v.of == nil || v.array || len(v.data) == 0 {
		return 0, false
	}
	bits, _ := varint(v.data, 0)
	unsigned := v.field != nil && v.field.unsigned
	switch kind := v.of.kind; {
	case kind == Long && int64(bits) != math.MinInt64:
		return int64(bits), true
	case kind == Int && unsigned:
		return int64(uint32(bits)), true
	case kind == Int:
		return int64(int32(bits)), true
	case kind == Char, kind == Short && unsigned:
		return int64(uint16(bits)), true
	case kind == Short:
		return int64(int16(bits)), true
	case kind == Boolean, kind == Byte && unsigned:
		return int64(v.data[0]), true
	case kind == Byte:
		return int64(int8(v.data[0])), true
	}
	return 0, false
}

// Int is Number, with zero for none.
func (v Value) Int() int64 {
	n, _ := v.Number()
	return n
}

// Bool returns a boolean.
func (v Value) Bool() bool { return v.Int() != 0 }

// Float returns any number, or NaN.
func (v Value) Float() float64 {
	if n, known := v.Number(); known {
		return float64(n)
	}
	v = v.resolved()
	switch kind := v.Kind(); {
	case kind == Float && len(v.data) >= 4:
		return float64(math.Float32frombits(binary.BigEndian.Uint32(v.data)))
	case kind == Double && len(v.data) >= 8:
		return math.Float64frombits(binary.BigEndian.Uint64(v.data))
	}
	return math.NaN()
}

// Nanos returns a Timespan in nanoseconds, or a Timestamp in nanoseconds since 1970, whatever unit it is written in.
func (v Value) Nanos() int64 {
	n, known := v.Number()
	switch {
	case !known || v.field == nil:
		return 0
	case v.field.nanos != 0:
		limit := math.MaxInt64 / v.field.nanos
		return min(max(n, -limit), limit) * v.field.nanos
	case v.field.Unit == Timestamp:
		return v.chunk.Time(n)
	}
	return v.chunk.Length(n)
}
