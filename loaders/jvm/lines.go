package jvm

import "bytes"

// lineReader yields the lines that the JVM wrote, without what a container runtime or syslog put around them.
type lineReader struct {
	text     []byte // the current line; good until the next call
	from, to int    // the bytes of data that it came from
	number   int    // of the last line of data that was read, from 1
	zeros    int    // NUL bytes that were skipped just before it
	wrapped  bool   // the unwrapper has seen it

	data      []byte
	untidy    bool   // data has NUL bytes, no-break spaces or colour codes
	returns   bool   // data has carriage returns, which end a line by themselves too
	feed      int    // the index after the next line feed
	queued    []byte // further lines of the same wrapped record
	plain     []byte // the line without its colour codes
	unwrapper unwrapper
	partial   [2]fragment // by stream, since a fragment of stdout can be followed by a line of stderr
}

type fragment struct {
	text []byte
	from int
}

func (r *lineReader) reset(data []byte) {
	*r = lineReader{data: data, plain: r.plain, unwrapper: r.unwrapper}
	r.untidy = bytes.IndexByte(data, 0) >= 0 || bytes.IndexByte(data, escape) >= 0 || contains(data, noBreakSpace)
	r.unwrapper.forget()
	r.returns = bytes.IndexByte(data, '\r') >= 0
}

// settled reports whether reading could start afresh at r.to.
func (r *lineReader) settled() bool {
	return len(r.queued)+len(r.partial[0].text)+len(r.partial[1].text) == 0
}

func (r *lineReader) next() bool {
	r.zeros = 0
	for len(r.queued) == 0 {
		if r.to == len(r.data) {
			return r.drain()
		}
		raw := r.physical()
		if len(raw) == 0 || raw[0] == ' ' || raw[0] == '[' && !starts(raw, podPrefix) && !isConsoleStamp(raw) || startsWithStamp(raw) {
			r.text, r.wrapped = trimEnd(raw), false
			return true
		}
		r.wrapped = true
		r.unwrapper.forget()
		record := r.unwrapper.unwrap(raw)
		if partial := &r.partial[record.stream]; record.continues || len(partial.text) > 0 {
			if len(partial.text) == 0 {
				partial.from = r.from
			}
			if partial.text = append(partial.text, record.text...); record.continues {
				continue
			}
			record.text, record.several, r.from, partial.text = partial.text, true, partial.from, partial.text[:0]
		}
		if !record.several || len(record.text) == 0 {
			r.text = trimEnd(record.text)
			return true
		}
		r.queued = record.text
		if bytes.IndexByte(r.queued, escape) >= 0 { // JSON had hidden the codes
			r.queued = appendWithoutColour(nil, r.queued)
		}
	}
	r.text, r.queued, _ = bytes.Cut(r.queued, []byte{'\n'})
	r.text = trimEnd(r.text)
	return true
}

func (r *lineReader) physical() []byte {
	if r.from = r.to; r.feed <= r.from {
		if r.feed = r.from + bytes.IndexByte(r.data[r.from:], '\n') + 1; r.feed == r.from {
			r.feed = len(r.data) + 1
		}
	}
	raw := r.data[r.from : r.feed-1]
	if r.to = min(r.feed, len(r.data)); r.returns {
		if end := bytes.IndexByte(raw, '\r'); end >= 0 && end < len(raw)-1 {
			raw, r.to = raw[:end], r.from+end+1
		}
	}
	r.number++
	if r.untidy {
		return r.tidy(raw)
	}
	return raw
}

// noBreakSpace is what mail and web pages make of a log's spaces.
const noBreakSpace = "\u00a0"

// holeSize is the number of NUL bytes from which they are a hole in the file, and not strays.
const holeSize = 9

func (r *lineReader) tidy(raw []byte) []byte {
	zeros := bytes.Count(raw, []byte{0})
	if r.zeros += zeros; zeros >= holeSize {
		raw = raw[bytes.LastIndexByte(raw, 0)+1:]
	} else if zeros > 0 {
		raw = bytes.ReplaceAll(raw, []byte{0}, nil)
	}
	if bytes.IndexByte(raw, escape) >= 0 {
		r.plain = appendWithoutColour(r.plain[:0], raw)
		raw = r.plain
	}
	if contains(raw, noBreakSpace) {
		raw = bytes.ReplaceAll(raw, []byte(noBreakSpace), []byte(" "))
	}
	return raw
}

// drain yields the fragments whose ends never came.
func (r *lineReader) drain() bool {
	for i := range r.partial {
		if partial := &r.partial[i]; len(partial.text) > 0 {
			r.text, r.from, partial.text = trimEnd(partial.text), partial.from, nil
			return true
		}
	}
	return false
}

func trimEnd(text []byte) []byte {
	n := len(text)
	for n > 0 && text[n-1] <= ' ' {
		n--
	}
	return text[:n]
}
