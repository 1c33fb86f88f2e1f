package export

import (
	"bufio"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxDepth  = 100
	maxFields = 1 << 16
	maxLine   = 1 << 20 // of a line that is not JSON; a longer one is a damaged document
)

var errTooDeep = errors.New("the JSON is nested more than 100 deep")

// field is a path into JSON. The elements of a list share the list's path.
type field struct {
	path     string
	role     role
	children map[string]*field
}

// walker goes through JSON as a stream of tokens, so that a document of any size takes little memory.
//
// A record is a top-level value or an element of a list. What it says of origin and time holds for the texts within
// it, wherever in the record that is said.
type walker struct {
	*Reader
	tokens  *jsontext.Decoder
	start   int64 // of the tokens in the input
	root    field
	fields  int
	headers []string // the names of the columns, where rows are lists
	value   []byte
	record  Record // what is known so far
	waiting bool   // the record has a text that is not handed over yet
	other   Record // the longest text of another field
	refusal error  // from Take
}

func newWalker(r *Reader) *walker {
	return &walker{Reader: r, tokens: new(jsontext.Decoder), root: field{path: "."}}
}

// readJSON reads value after value. After one that is not JSON, it goes on at the next line.
func (r *Reader) readJSON(size int64, last bool) error {
	if err := r.readPieces(size); err != nil {
		return err
	}
	w := newWalker(r)
	lines := bufio.NewReader(nil)
	for r.next < size {
		err := w.values(size)
		var malformed *jsontext.SyntacticError
		cut := errors.Is(err, io.ErrUnexpectedEOF)
		switch {
		case w.refusal != nil:
			return w.refusal
		case errors.Is(err, io.EOF), cut && !last:
			return nil
		case !cut && !errors.As(err, &malformed) && !errors.Is(err, errTooDeep):
			return err
		}
		failedAt := w.start + w.tokens.InputOffset()
		lines.Reset(io.NewSectionReader(r.Input, r.next, size-r.next))
		line, from, err := firstLine(lines, r.next)
		if errors.Is(err, io.EOF) && !last {
			return nil
		}
		r.next = from + int64(len(line))
		switch {
		case failedAt > r.next || len(line) >= maxLine:
			err = w.giveUp(failedAt, size, cut)
		case strings.HasPrefix(strings.TrimSpace(string(line)), `{"`) || r.taken > from:
			r.damage(from, "a record of the export is damaged or cut short, and may be left out")
			err = w.flush()
		default:
			err = r.Take(Record{Text: line, Offset: from})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// firstLine returns the first line that is not blank, up to about maxLine bytes of it, and its offset.
func firstLine(lines *bufio.Reader, offset int64) (line []byte, from int64, err error) {
	for len(line) < maxLine {
		var part []byte
		part, err = lines.ReadSlice('\n')
		line = append(line, part...)
		if err == nil && strings.TrimSpace(string(line)) == "" {
			offset += int64(len(line))
			line = line[:0]
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			break
		}
	}
	return line, offset, err
}

// giveUp gives up a document of many records. There is no telling where in its structure the rest stands.
func (w *walker) giveUp(failedAt, size int64, cut bool) error {
	w.next = size
	if cut {
		w.damage(failedAt, "the export is cut short")
	} else {
		w.damage(failedAt, "the export's JSON is damaged here, and the rest is not read")
	}
	w.broken = true
	return w.flush()
}

// values reads top-level values until something fails.
func (w *walker) values(size int64) error {
	if w.broken {
		return io.EOF
	}
	w.start = w.next
	input := io.NewSectionReader(w.Input, w.start, size-w.start)
	w.tokens.Reset(input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		w.record.Origin = w.record.Origin[:0]
		w.record.Time = w.record.Time[:0]
		w.waiting = false
		switch w.tokens.PeekKind() {
		case '{', '[':
		case 0:
			_, err := w.tokens.ReadToken()
			return err
		default: // such as the date with which a plain line starts
			return &jsontext.SyntacticError{}
		}
		if err := w.element(&w.root); err != nil {
			return err
		}
		w.next = w.start + w.tokens.InputOffset()
	}
}

// element reads a record.
func (w *walker) element(f *field) error {
	origin := len(w.record.Origin)
	time := len(w.record.Time)
	waited := w.waiting
	isPair := false
	var err error
	if w.tokens.PeekKind() == '{' {
		isPair, err = w.object(f)
	} else {
		err = w.list(f, f != &w.root || w.tokens.StackDepth() > 0)
	}
	if err != nil || waited || isPair && w.tokens.StackDepth() > 0 {
		return err
	}
	if !w.waiting && len(w.other.Text) > 0 && w.Skip != nil && w.other.Offset >= w.taken {
		w.Skip(w.other)
	}
	err = w.flush()
	w.record.Origin = w.record.Origin[:origin]
	w.record.Time = w.record.Time[:time]
	w.other.Text = w.other.Text[:0]
	return err
}

func (w *walker) flush() error {
	if w.waiting && w.record.Offset >= w.taken {
		w.taken = w.record.Offset + 1
		w.refusal = w.Take(w.record)
	}
	w.waiting = false
	return w.refusal
}

func (w *walker) open() error {
	if w.tokens.StackDepth() >= maxDepth {
		return errTooDeep
	}
	_, err := w.tokens.ReadToken()
	return err
}

// object reports whether it was a pair, {"field": NAME, "value": VALUE}, which stands for a field of that name.
func (w *walker) object(f *field) (isPair bool, err error) {
	if err := w.open(); err != nil {
		return false, err
	}
	var named *field
	for w.tokens.PeekKind() != '}' {
		if err := w.scalar(); err != nil {
			return false, err
		}
		child := w.child(f, w.value)
		isName := string(w.value) == "field" || string(w.value) == "key"
		if named != nil && string(w.value) == "value" {
			child, isPair = named, true
		} else if string(w.value) == "stringValue" || string(w.value) == "intValue" { // OpenTelemetry's types
			child = f
		}
		if err := w.member(child); err != nil {
			return false, err
		}
		if isName {
			named = w.child(f, w.value)
		}
	}
	_, err = w.tokens.ReadToken()
	return isPair, err
}

func (w *walker) member(f *field) error {
	switch w.tokens.PeekKind() {
	case '{':
		_, err := w.object(f)
		return err
	case '[':
		return w.list(f, false)
	}
	if err := w.scalar(); err != nil {
		return err
	}
	return w.leaf(f)
}

// list reads an array. One within another is a row, in which each place has a meaning of its own.
func (w *walker) list(f *field, isRow bool) error {
	if err := w.open(); err != nil {
		return err
	}
	if f.path == "MESSAGE" && w.tokens.PeekKind() == '0' {
		return w.bytes(f)
	}
	for i := 0; w.tokens.PeekKind() != ']'; i++ {
		var err error
		switch kind := w.tokens.PeekKind(); {
		case kind == '{' || kind == '[':
			err = w.element(f)
		case isRow:
			err = w.member(w.cell(f, i))
		default:
			err = w.member(f)
		}
		if err != nil {
			return err
		}
	}
	_, err := w.tokens.ReadToken()
	return err
}

// bytes reads a text as a list of numbers, which is how the journal writes one that has colour codes.
func (w *walker) bytes(f *field) error {
	var text []byte
	for w.tokens.PeekKind() == '0' {
		if err := w.scalar(); err != nil {
			return err
		}
		code, _ := strconv.Atoi(string(w.value))
		text = append(text, byte(code))
	}
	if _, err := w.tokens.ReadToken(); err != nil {
		return err
	}
	w.value = text
	return w.leaf(f)
}

func (w *walker) cell(row *field, i int) *field {
	switch {
	case i < len(w.headers):
		return w.child(row, []byte(w.headers[i]))
	case i == 0 && strings.HasSuffix(row.path, "values"): // Loki
		return w.child(row, []byte("time"))
	}
	return w.child(row, strconv.AppendInt(nil, int64(i), 10))
}

func (w *walker) child(parent *field, name []byte) *field {
	if known := parent.children[string(name)]; known != nil {
		return known
	}
	name = name[:min(len(name), maxName)]
	child := &field{path: string(name)}
	if parent != &w.root || len(name) == 0 {
		child.path = parent.path + "." + child.path
	}
	if w.fields < maxFields {
		if parent.children == nil {
			parent.children = map[string]*field{}
		}
		child.role = roleOf(child.path)
		parent.children[string(name)] = child
		w.fields++
	}
	return child
}

// scalar puts the next string or number in w.value.
func (w *walker) scalar() error {
	raw, err := w.tokens.ReadValue()
	if err != nil {
		return err
	}
	w.value = w.value[:0]
	switch raw.Kind() {
	case '"':
		w.value, _ = jsontext.AppendUnquote(w.value, raw) // invalid UTF-8 is replaced
	case '0':
		w.value = append(w.value, raw...)
	}
	return nil
}

func (w *walker) leaf(f *field) error {
	offset := w.start + w.tokens.InputOffset() - 1
	switch {
	case f.path == "fields" || strings.HasSuffix(f.path, "columns.name"): // Splunk; Azure and Elasticsearch
		w.headers = append(w.headers, string(w.value))
	case f.path == w.Field || w.Field == "":
		if err := w.flush(); err != nil {
			return err
		}
		w.record.Field = f.path
		w.record.Offset = offset
		w.waiting = true
		w.record.Text = append(w.record.Text[:0], w.value...)
	case f.role != saysNothing:
		w.record.note(f.role, w.value)
	case len(w.value) > len(w.other.Text):
		w.other = Record{Field: f.path, Text: append(w.other.Text[:0], w.value...), Offset: offset}
	}
	return nil
}
