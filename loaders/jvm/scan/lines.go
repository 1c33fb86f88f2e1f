package scan

import (
	"bytes"

	"fermata/model"
)

// LineReader yields the lines that the JVM wrote, without what a container runtime or syslog put around them.
type LineReader struct {
	Text     []byte // the current line; good until the next call
	From, To int    // the bytes of data that it came from
	Number   int    // of the last line of data that was read, from 1
	Zeros    int    // NUL bytes that were skipped just before it
	Wrapped  bool   // the unwrapper has seen it

	Data      []byte
	untidy    bool   // data has NUL bytes, no-break spaces or colour codes
	returns   bool   // data has carriage returns, which end a line by themselves too
	feed      int    // the index after the next line feed
	queued    []byte // further lines of the same wrapped record
	plain     []byte // the line without its colour codes
	Unwrapper Unwrapper
	partial   [2]fragment // by stream, since a fragment of stdout can be followed by a line of stderr
}

type fragment struct {
	text []byte
	from int
}

func (r *LineReader) Reset(data []byte) {
	*r = LineReader{Data: data, plain: r.plain, Unwrapper: r.Unwrapper}
	r.untidy = bytes.IndexByte(data, 0) >= 0 || bytes.IndexByte(data, escape) >= 0 || Contains(data, NoBreakSpace)
	r.returns = bytes.IndexByte(data, '\r') >= 0
}

// settled reports whether reading could start afresh at r.To.
func (r *LineReader) settled() bool {
	return len(r.queued)+len(r.partial[0].text)+len(r.partial[1].text) == 0
}

func (r *LineReader) Next() bool {
	r.Zeros = 0
	for len(r.queued) == 0 {
		if r.To == len(r.Data) {
			return r.drain()
		}
		raw := r.physical()
		if len(raw) == 0 || raw[0] == ' ' || raw[0] == '[' && !Starts(raw, podPrefix) && !isConsoleStamp(raw) ||
			startsWithStamp(raw) || isTag(raw) {
			r.Text = TrimRight(raw)
			r.Wrapped = false
			return true
		}
		r.Wrapped = true
		r.Unwrapper.envelope = envelope{}
		record := r.Unwrapper.Unwrap(raw)
		if partial := &r.partial[record.Stream]; record.Continues || len(partial.text) > 0 {
			if len(partial.text) == 0 {
				partial.from = r.From
			}
			partial.text = append(partial.text, record.text...)
			if record.Continues {
				continue
			}
			record.text = partial.text
			record.several = true
			r.From = partial.from
			partial.text = partial.text[:0]
		}
		if !record.several || len(record.text) == 0 {
			r.Text = TrimRight(record.text)
			return true
		}
		r.queued = record.text
		if bytes.IndexByte(r.queued, escape) >= 0 { // JSON had hidden the codes
			r.queued = appendWithoutColour(nil, r.queued)
		}
	}
	r.Text, r.queued, _ = bytes.Cut(r.queued, []byte{'\n'})
	r.Text = TrimRight(r.Text)
	return true
}

// isTag tells a line of XML from one that starts with syslog's priority.
func isTag(line []byte) bool { return len(line) > 1 && line[0] == '<' && !IsDigit(line[1]) }

func (r *LineReader) physical() []byte {
	r.From = r.To
	if r.feed <= r.From {
		r.feed = r.From + bytes.IndexByte(r.Data[r.From:], '\n') + 1
		if r.feed == r.From {
			r.feed = len(r.Data) + 1
		}
	}
	raw := r.Data[r.From : r.feed-1]
	r.To = min(r.feed, len(r.Data))
	if r.returns {
		if end := bytes.IndexByte(raw, '\r'); end >= 0 && end < len(raw)-1 {
			raw, r.To = raw[:end], r.From+end+1
		}
	}
	r.Number++
	if r.untidy {
		return r.tidy(raw)
	}
	return raw
}

// NoBreakSpace is what mail and web pages make of a log's spaces.
const NoBreakSpace = "\u00a0"

// HoleSize is the number of NUL bytes from which they are a hole in the file, and not strays.
const HoleSize = 9

func (r *LineReader) tidy(raw []byte) []byte {
	zeros := bytes.Count(raw, []byte{0})
	r.Zeros += zeros
	if zeros >= HoleSize {
		raw = raw[bytes.LastIndexByte(raw, 0)+1:]
	} else if zeros > 0 {
		raw = bytes.ReplaceAll(raw, []byte{0}, nil)
	}
	if bytes.IndexByte(raw, escape) >= 0 {
		r.plain = appendWithoutColour(r.plain[:0], raw)
		raw = r.plain
	}
	if Contains(raw, NoBreakSpace) {
		raw = bytes.ReplaceAll(raw, []byte(NoBreakSpace), []byte(" "))
	}
	return raw
}

// drain yields the fragments whose ends never came.
func (r *LineReader) drain() bool {
	for i := range r.partial {
		if partial := &r.partial[i]; len(partial.text) > 0 {
			r.Text = TrimRight(partial.text)
			r.From = partial.from
			partial.text = nil
			return true
		}
	}
	return false
}

// Event makes the current line of a page an event, given the events of the lines before it.
func (r *LineReader) Event(page model.Page, earlier []model.Event) model.Event {
	event := model.Event{Offset: page.Offset + int64(r.From)}
	if n := len(earlier); n > 0 && earlier[n-1].Offset >= event.Offset { // one wrapped record can hold several lines
		event.Offset = earlier[n-1].Offset + 1
	}
	if bytes.HasPrefix(r.Data[r.From:], r.Text) {
		event.Data = r.Data[r.From:][:len(r.Text)]
	} else {
		event.Data = bytes.Clone(r.Text) // it was unwrapped into the reader's buffer
	}
	return event
}
