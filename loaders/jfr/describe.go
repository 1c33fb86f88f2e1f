package jfr

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"fermata/loaders/hotspot"
	"fermata/loaders/jfr/wire"
	"fermata/loaders/secret"
	"fermata/model"
)

// Limits on the words for one event.
const (
	maxDepth       = 3    // of values within values; a class loader has a class, which has a loader
	maxItems       = 16   // of an array
	maxLine        = 4096 // bytes, past which no field is started
	framesInLine   = 3
	rememberedText = 4096 // texts that a describer keeps
)

// describer puts the events of one chunk into words, on one goroutine. All text from an event passes through it.
type describer struct {
	secrets secret.Policy
	chunk   *wire.Chunk
	stacks  map[uint64]string
	texts   map[[2]string]string // as they may be shown, by field and text
}

func newDescriber(secrets secret.Policy, chunk *wire.Chunk) *describer {
	return &describer{secrets, chunk, map[uint64]string{}, map[[2]string]string{}}
}

// isCommon reports whether a field is one that every event may have, and that has a place of its own.
func isCommon(field *wire.Field) bool {
	switch field.Name {
	case "startTime", "duration", "eventThread", "sampledThread", "stackTrace":
		return true
	}
	return false
}

// line appends an event's length, its own fields and the top of its stack.
func (d *describer) line(text []byte, e wire.Value) []byte {
	start := len(text)
	var stack wire.Value
	for field, v := range e.Fields() {
		switch {
		case field.Name == "stackTrace":
			stack = v
		case field.Name == "duration" && v.Nanos() > 0:
			text = append(text, "took "...)
			text = append(text, model.Time(v.Nanos()).String()...)
		case !isCommon(field) && len(text)-start < maxLine:
			text = appendPart(text, start, field.Name, d.field(e, field, v))
		}
	}
	return appendPart(text, start, "at", d.stack(stack))
}

func appendPart(text []byte, start int, name, value string) []byte {
	if value == "" {
		return text
	}
	if len(text) > start {
		text = append(text, ", "...)
	}
	text = append(text, name...)
	text = append(text, ' ')
	return append(text, value...)
}

// field words a field of an event. Some of the JDK's events hold secrets that only their place gives away.
func (d *describer) field(e wire.Value, field *wire.Field, v wire.Value) string {
	if field.Type.Name != "java.lang.String" || !strings.HasPrefix(e.Type().Name, "jdk.") || v.Text() == "" {
		return d.value(field, v, 0)
	}
	switch name := e.Type().Name; {
	case field.Name == "value" && e.Get("key").Type() != nil: // a variable or a property
		return d.secrets.Value(e.Get("key").Text(), v.Text())
	case strings.HasPrefix(name, "jdk.StringFlag") && field.Name != "name":
		option := "-XX:" + e.Get("name").Text() + "="
		return strings.TrimPrefix(d.secrets.Arguments([]string{option + v.Text()})[0], option)
	case name == "jdk.ActiveSetting" && field.Name == "value":
		return fieldText(d.secrets, e.Get("name").Text(), v.Text())
	case field.Name == "options": // of an agent
		return d.secrets.Value("", v.Text())
	case field.Name == "commandLine", field.Name == "command": // of another process, whose options are unknown
		program, arguments, found := strings.Cut(strings.TrimSpace(v.Text()), " ")
		if found {
			return d.secrets.Line(program) + " " + d.secrets.Value("", arguments)
		}
		return d.secrets.Line(program)
	case strings.HasSuffix(field.Name, "Arguments"), field.Name == "jvmFlags":
		return d.secrets.Line(v.Text())
	}
	return d.value(field, v, 0)
}

func (d *describer) value(field *wire.Field, v wire.Value, depth int) string {
	switch v.Kind() {
	case wire.Null:
		return ""
	case wire.String:
		return d.text(field.Name, v.Text())
	case wire.Boolean:
		return strconv.FormatBool(v.Bool())
	case wire.Char:
		return string(rune(v.Int()))
	case wire.Struct, wire.Array:
		return d.compound(field, v, depth)
	}
	return number(field, v)
}

func (d *describer) text(name, text string) string {
	shown, known := d.texts[[2]string{name, text}]
	if !known {
		shown = fieldText(d.secrets, name, text)
		if len(d.texts) < rememberedText {
			d.texts[[2]string{name, text}] = shown
		}
	}
	return shown
}

func number(field *wire.Field, v wire.Value) string {
	n, whole := v.Number()
	switch {
	case !whole && v.Kind() == wire.Long:
		return ""
	case field.Unit == wire.Percentage:
		return model.UnitShare.Of(v.Float()).String()
	case field.Unit == wire.BytesPerSecond:
		return model.UnitByteRate.Of(v.Float()).String()
	case !whole:
		return strconv.FormatFloat(v.Float(), 'g', 6, 64)
	case field.Unit == wire.Timespan && v.Nanos() >= int64(model.Forever):
		return "forever"
	case field.Unit == wire.Timespan:
		return model.Time(v.Nanos()).String()
	case field.Unit == wire.Timestamp:
		return time.Unix(0, v.Nanos()).UTC().Format("2006-01-02T15:04:05.000Z")
	case field.Unit == wire.Address:
		return "0x" + strconv.FormatUint(uint64(n), 16)
	case field.Unit == wire.Bytes: // exact, so that it can be searched for and charted
		return strconv.FormatInt(n, 10) + " B"
	}
	return strconv.FormatInt(n, 10)
}

func (d *describer) compound(field *wire.Field, v wire.Value, depth int) string {
	var parts []byte
	switch name := v.Type().Name; {
	case depth == maxDepth:
		return "…"
	case v.Kind() == wire.Array:
		count := 0
		for item := range v.Items() {
			count++
			if count > maxItems || len(parts) > maxLine {
				return "[" + string(parts) + " …]"
			}
			parts = append(append(parts, d.value(field, item, depth+1)...), ' ')
		}
		return "[" + strings.TrimSpace(string(parts)) + "]"
	case name == "java.lang.Thread":
		return threadName(v)
	case name == "java.lang.Class":
		return className(v)
	case strings.HasSuffix(name, ".types.Method"):
		return className(v.Get("type")) + "." + v.Get("name").Text()
	case strings.HasSuffix(name, ".types.ClassLoader"):
		return cmp.Or(v.Get("name").Text(), className(v.Get("type")))
	case strings.HasSuffix(name, ".types.Module"), strings.HasSuffix(name, ".types.Package"):
		return v.Get("name").Text()
	}
	for inner, value := range v.Fields() {
		if len(parts) < maxLine {
			parts = appendPart(parts, 0, inner.Name, d.value(inner, value, depth+1))
		}
	}
	return "(" + string(parts) + ")"
}

// stack names the innermost frames.
func (d *describer) stack(v wire.Value) string {
	text, known := d.stacks[v.Key()]
	if known || v.Type() == nil {
		return text
	}
	var names []string
	for _, frame := range framesOf(v, framesInLine) {
		names = append(names, strings.TrimSpace(frame.FullName()+" "+frame.Location))
	}
	text = strings.Join(names, " ← ")
	d.stacks[v.Key()] = text
	return text
}

// framesOf lists a stack from its innermost frame.
func framesOf(stack wire.Value, limit int) (frames []model.Frame) {
	for item := range stack.Get("frames").Items() {
		if len(frames) == limit {
			break
		}
		if m := methodOf(item); !m.hidden {
			frames = append(frames, m.at(item))
		}
	}
	return frames
}

// sections gives all that an event holds, for the inspector.
func (d *describer) sections(e wire.Value) []model.Section {
	const maxFrames = 2048 // the deepest that the JVM records
	fields, stack := model.Section{Title: "Fields"}, model.Section{Title: "Stack"}
	for field, v := range e.Fields() {
		if !isCommon(field) {
			fields.Add(cmp.Or(field.Label, field.Name), model.Text(d.field(e, field, v)))
		}
	}
	for _, frame := range framesOf(e.Get("stackTrace"), maxFrames) {
		stack.Facts = append(stack.Facts, model.Fact{Name: frame.FullName(), Value: model.Text(frame.Location)})
	}
	return hotspot.Filled(fields, stack)
}
