package convert

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"fermata/model"
)

const maxQuotedNames = 1 << 14

// eventWriter writes trace events one to a line. There may be a hundred million, so it puts each together itself and
// leaves only the quoting of names to package json. After an error it writes nothing more.
type eventWriter struct {
	w      io.Writer
	err    error
	buffer []byte // of the event in hand
	quoted map[string][]byte

	events, process, thread int
	place                   []byte     // the pid and tid of what follows
	offset                  model.Time // of the process's times
}

func newEventWriter(w io.Writer) *eventWriter {
	return &eventWriter{w: w, buffer: []byte(`{"displayTimeUnit":"ns","traceEvents":[`), quoted: map[string][]byte{}}
}

func marshal[T string | kindArguments](value T) []byte {
	data, _ := json.Marshal(value) // these types cannot fail
	return data
}

// startProcess numbers a process as it would a thread, since viewers take a tid that equals a pid for a main thread.
func (e *eventWriter) startProcess(name string, offset model.Time) {
	e.process, e.offset = e.thread+1, offset
	e.nextThread()
	e.metadata("process_name", fmt.Appendf(nil, `{"name":%s}`, marshal(name)))
}

func (e *eventWriter) startThread(name string) {
	e.nextThread()
	e.metadata("thread_name", fmt.Appendf(nil, `{"name":%s}`, marshal(name)))
	e.metadata("thread_sort_index", fmt.Appendf(nil, `{"sort_index":%d}`, e.thread))
}

func (e *eventWriter) nextThread() {
	e.thread++
	e.place = fmt.Appendf(e.place[:0], `,"pid":%d,"tid":%d`, e.process, e.thread)
}

func (e *eventWriter) metadata(name string, arguments []byte) {
	e.open('M', name, "")
	e.finish(arguments)
}

func (e *eventWriter) slice(r model.Range, name, category string, arguments []byte) {
	e.open('X', name, category)
	e.microseconds(`,"ts":`, r.From+e.offset)
	e.microseconds(`,"dur":`, r.Length())
	e.finish(arguments)
}

func (e *eventWriter) asyncSlice(r model.Range, name, category string, arguments []byte) {
	id := e.events
	for i, at := range [...]model.Time{r.From, r.To} {
		e.open("be"[i], name, category)
		e.microseconds(`,"ts":`, at+e.offset)
		e.buffer = fmt.Appendf(e.buffer, `,"id2":{"local":"%#x"}`, id)
		e.finish(arguments)
	}
}

func (e *eventWriter) counter(at model.Time, name string, arguments []byte) {
	e.open('C', name, "")
	e.microseconds(`,"ts":`, at+e.offset)
	e.finish(arguments)
}

func (e *eventWriter) instant(at model.Time, name, category string) {
	e.open('i', name, category)
	e.microseconds(`,"s":"t","ts":`, at+e.offset)
	e.finish(nil)
}

func (e *eventWriter) open(phase byte, name, category string) {
	e.events++
	if e.events > 1 {
		e.buffer = append(e.buffer, ',')
	}
	e.buffer = append(append(e.buffer, "\n{\"ph\":\""...), phase, '"')
	e.text(`,"name":`, name)
	if category != "" {
		e.text(`,"cat":`, category)
	}
	e.buffer = append(e.buffer, e.place...)
}

func (e *eventWriter) text(key, text string) {
	quoted, known := e.quoted[text]
	if !known {
		if len(e.quoted) == maxQuotedNames {
			clear(e.quoted)
		}
		quoted = marshal(text)
		e.quoted[text] = quoted
	}
	e.buffer = append(append(e.buffer, key...), quoted...)
}

// microseconds keeps every nanosecond, which a float would not.
func (e *eventWriter) microseconds(key string, t model.Time) {
	e.buffer = append(e.buffer, key...)
	if t < 0 {
		e.buffer = append(e.buffer, '-')
		t = -t
	}
	e.buffer = strconv.AppendInt(e.buffer, int64(t/model.Microsecond), 10)
	e.buffer = append(e.buffer, '.', byte('0'+t/100%10), byte('0'+t/10%10), byte('0'+t%10))
}

func (e *eventWriter) finish(arguments []byte) {
	if arguments != nil {
		e.buffer = append(append(e.buffer, `,"args":`...), arguments...)
	}
	e.buffer = append(e.buffer, '}')
	e.flush()
}

func (e *eventWriter) flush() {
	if e.err == nil {
		_, e.err = e.w.Write(e.buffer)
	}
	e.buffer = e.buffer[:0]
}

func (e *eventWriter) close() error {
	e.buffer = append(e.buffer, "\n]}\n"...)
	e.flush()
	return e.err
}
