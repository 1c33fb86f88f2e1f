package wire

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var errMetadata = errors.New("its metadata is damaged")

// Cache shares compiled metadata among chunks. It goes by the bytes, since writers reuse an ID for other types.
// The zero value is ready, and it is safe on any goroutine.
type Cache struct {
	mutex sync.Mutex
	known map[string]*Metadata
}

const cachedMetadata = 32

// parse takes the body of a metadata record.
func (c *Cache) parse(body []byte) (*Metadata, error) {
	in := cursor{data: body}
	in.varint() // time
	in.varint() // duration
	in.varint() // ID
	if in.short() {
		return nil, errMetadata
	}
	description := body[in.at:]

	c.mutex.Lock()
	defer c.mutex.Unlock()
	if known := c.known[string(description)]; known != nil {
		return known, nil
	}
	metadata, err := parseMetadata(description)
	if err != nil {
		return nil, err
	}
	if c.known == nil || len(c.known) == cachedMetadata {
		c.known = map[string]*Metadata{}
	}
	c.known[string(description)] = metadata
	return metadata, nil
}

// element is a node of the metadata's tree.
type element struct {
	name       string
	attributes [][2]string
	children   []element
}

func (e *element) attribute(key string) string {
	for _, pair := range e.attributes {
		if pair[0] == key {
			return pair[1]
		}
	}
	return ""
}

func (e *element) number(key string) uint64 {
	n, _ := strconv.ParseInt(e.attribute(key), 10, 64) // what is no number names no type
	return uint64(n)
}

func (e *element) all(name string) (found []*element) {
	for i := range e.children {
		if e.children[i].name == name {
			found = append(found, &e.children[i])
		}
	}
	return found
}

type treeReader struct {
	cursor
	words []string
}

func (r *treeReader) word() string {
	index := r.varint()
	if index >= uint64(len(r.words)) {
		r.fail()
		return ""
	}
	return r.words[index]
}

func (r *treeReader) element(depth int) element {
	if depth > maxNesting {
		r.fail()
	}
	e := element{name: r.word()}
	for n := r.count(); n > 0 && !r.short(); n-- {
		e.attributes = append(e.attributes, [2]string{r.word(), r.word()})
	}
	for n := r.count(); n > 0 && !r.short(); n-- {
		e.children = append(e.children, r.element(depth+1))
	}
	return e
}

func parseMetadata(description []byte) (*Metadata, error) {
	r := treeReader{cursor: cursor{data: description}}
	for n := r.count(); n > 0 && !r.short(); n-- {
		r.words = append(r.words, r.text())
	}
	root := r.element(0)
	lists := root.all("metadata")
	if r.short() || len(lists) == 0 {
		return nil, errMetadata
	}
	classes := lists[0].all("class")
	if len(classes) > maxTypes {
		return nil, fmt.Errorf("it has more than %d types", maxTypes)
	}

	m := &Metadata{byID: map[uint64]*Type{}}
	for _, class := range classes {
		name := class.attribute("name")
		if rest, old := strings.CutPrefix(name, "com.oracle.jdk."); old {
			name = "jdk." + rest
		}
		m.add(&Type{ID: class.number("id"), Name: name, kind: kindOf(name)})
	}
	for i, class := range classes {
		if err := m.describe(m.Types[i], class); err != nil {
			return nil, err
		}
	}
	for _, t := range m.Types {
		if err := m.compile(t, 0); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *Metadata) describe(t *Type, class *element) error {
	t.Label = m.annotations(class)["jdk.jfr.Label"]
	if t.kind != Struct {
		return nil
	}
	for _, e := range class.all("field") {
		field := Field{
			Name:   e.attribute("name"),
			Type:   m.ByID(e.number("class")),
			pooled: e.attribute("constantPool") == "true",
			array:  e.number("dimension") > 0,
		}
		if field.Type == nil {
			return errMetadata
		}
		field.annotate(m.annotations(e))
		t.Fields = append(t.Fields, field)
	}
	t.simple = class.attribute("simpleType") == "true" && len(t.Fields) == 1
	t.Event = class.attribute("superType") == "jdk.jfr.Event" && len(t.Fields) > 0
	t.Lasts = t.Event && len(t.Fields) > 1 && t.Fields[1].Name == "duration" && t.Fields[1].Type.kind == Long
	return nil
}

// annotations gives the values of an element's annotations, by their types' names.
func (m *Metadata) annotations(e *element) map[string]string {
	values := map[string]string{}
	for _, annotation := range e.all("annotation") {
		if t := m.ByID(annotation.number("class")); t != nil {
			values[t.Name] = annotation.attribute("value")
		}
	}
	return values
}

func (f *Field) annotate(annotations map[string]string) {
	has := func(name string) bool {
		_, found := annotations["jdk.jfr."+name]
		return found
	}
	f.Label, f.unsigned = annotations["jdk.jfr.Label"], has("Unsigned")
	switch {
	case has("Timespan"):
		f.Unit, f.nanos = Timespan, nanosIn(annotations["jdk.jfr.Timespan"], 1)
	case has("Timestamp"):
		f.Unit, f.nanos = Timestamp, nanosIn(annotations["jdk.jfr.Timestamp"], 1e6)
	case has("DataAmount") && annotations["jdk.jfr.DataAmount"] == "BITS":
	case has("DataAmount") && has("Frequency"):
		f.Unit = BytesPerSecond
	case has("DataAmount"):
		f.Unit = Bytes
	case has("Percentage"):
		f.Unit = Percentage
	case has("MemoryAddress"):
		f.Unit = Address
	}
}

func nanosIn(unit string, byDefault int64) int64 {
	switch unit {
	case "TICKS":
		return 0
	case "NANOSECONDS", "NANOSECONDS_SINCE_EPOCH":
		return 1
	case "MICROSECONDS":
		return 1e3
	case "MILLISECONDS", "MILLISECONDS_SINCE_EPOCH":
		return 1e6
	case "SECONDS":
		return 1e9
	}
	return byDefault
}

// compile turns a type into steps. One that holds itself is nested too deep.
func (m *Metadata) compile(t *Type, depth int) error {
	switch {
	case t.compiled:
		return nil
	case depth > maxNesting:
		return fmt.Errorf("its types are nested more than %d deep", maxNesting)
	case t.kind != Struct:
		t.steps = []step{stepOver(t.kind)}
	}
	for i := range t.Fields {
		field := &t.Fields[i]
		field.itemSteps = []step{stepOver(Long)}
		if !field.pooled {
			if err := m.compile(field.Type, depth+1); err != nil {
				return err
			}
			field.itemSteps = field.Type.steps
		}
		field.steps = field.itemSteps
		if field.array {
			field.steps = []step{{kind: Array, items: field.itemSteps}}
		}
		for _, one := range field.steps {
			m.steps += max(one.count, 1)
		}
		if m.steps > maxSteps {
			return fmt.Errorf("its types have more than %d fields", maxSteps)
		}
		if field.Name == "eventThread" || field.Name == "sampledThread" && !t.hasThread {
			t.beforeThread, t.hasThread = slices.Clone(t.steps), true
		}
		t.steps = appendSteps(t.steps, field.steps...)
	}
	t.compiled = true
	return nil
}
