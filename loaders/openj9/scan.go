package openj9

import (
	"bytes"
	"html"
	"time"

	"fermata/loaders/decode"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// element is the sort of a tag. Those that tell nothing that is kept are all ignored.
type element uint8

const (
	ignored element = iota

	// The head of a log.
	root
	initialized
	initializedEnd
	attribute
	vmArg

	// The current format.
	exclusiveStart
	exclusiveEnd
	responseInfo
	allocationFailure
	systemStart
	taxation
	concurrentFinal
	cycleStart
	cycleEnd
	gcStart
	gcEnd
	memInfo
	mem
	gcOp
	warning
	kickoff
	concurrentStart
	concurrentEnd

	// The old format.
	oldFailure
	oldSystem
	oldConcurrent
	oldGC
	oldGCEnd
	oldTime
	oldTimes
	oldNursery
	oldTenured

	// Metronome, in either.
	quanta
	quantumCount
	syncReason
	syncDuration
	freeDelta
)

func elementOf(name []byte) element {
	switch string(name) {
	case "verbosegc":
		return root
	case "initialized":
		return initialized
	case "/initialized":
		return initializedEnd
	case "attribute":
		return attribute
	case "vmarg":
		return vmArg
	case "exclusive-start":
		return exclusiveStart
	case "exclusive-end":
		return exclusiveEnd
	case "response-info":
		return responseInfo
	case "af-start":
		return allocationFailure
	case "sys-start":
		return systemStart
	case "allocation-taxation":
		return taxation
	case "concurrent-collection-start", "concurrent-global-final":
		return concurrentFinal
	case "cycle-start":
		return cycleStart
	case "cycle-end":
		return cycleEnd
	case "gc-start":
		return gcStart
	case "gc-end":
		return gcEnd
	case "mem-info":
		return memInfo
	case "mem":
		return mem
	case "gc-op":
		return gcOp
	case "warning":
		return warning
	case "concurrent-kickoff":
		return kickoff
	case "concurrent-start":
		return concurrentStart
	case "concurrent-end":
		return concurrentEnd
	case "af":
		return oldFailure
	case "sys":
		return oldSystem
	case "con":
		return oldConcurrent
	case "gc":
		return oldGC
	case "/gc":
		return oldGCEnd
	case "time":
		return oldTime
	case "timesms":
		return oldTimes
	case "nursery":
		return oldNursery
	case "tenured":
		return oldTenured
	case "quanta", "quantum":
		return quanta
	case "summary":
		return quantumCount
	case "syncgc-info", "details":
		return syncReason
	case "duration":
		return syncDuration
	case "free-mem-delta":
		return freeDelta
	}
	return ignored
}

// absent stands for a number or a length that a tag lacks, or that is damaged.
const absent = -1

// tag holds the attributes that are kept. Those that mean the same in different elements share a field.
type tag struct {
	element  element
	line     int32 // within its piece, from 1
	from, to int64 // its line's place in the input
	writer   string

	id, number  int64      // number is a second one: a count, an amount, a collection's place among all
	stamp       model.Time // on the wall clock, or 0
	length      model.Time
	interval    model.Time
	times       [3]model.Time // see the constants below
	free, total int64
	word, value string // a type, reason or name; what goes with that
}

// The indexes of tag.times, by element.
const (
	userTime, systemTime             = 0, 1
	markTime, sweepTime, compactTime = 0, 1, 2
	meanTime, maxTime                = 0, 1
	accessTime                       = 0
)

// scanner finds the tags of a piece of a log, wherever they stand in their lines.
type scanner struct {
	tags     []tag
	reader   scan.LineReader
	words    map[string]string
	origin   []byte
	calendar scan.Calendar
}

// scan returns the number of lines that are not blank.
func (s *scanner) scan(data []byte, offset int64) (lines int32) {
	s.tags = s.tags[:0]
	for s.reader.Reset(data); s.reader.Next(); {
		if len(s.reader.Text) > 0 {
			lines++
			s.scanLine(s.reader.Text, offset)
		}
	}
	return lines
}

func (s *scanner) scanLine(text []byte, offset int64) {
	for {
		var name []byte
		name, text = nextTag(text)
		if text == nil {
			return
		}
		element := elementOf(name)
		if element == ignored || element == mem && isSubspace(text) {
			continue
		}
		s.tags = append(s.tags, tag{
			id: absent, number: absent, length: absent, interval: absent, free: absent, total: absent,
			times: [...]model.Time{absent, absent, absent},
		})
		t := &s.tags[len(s.tags)-1]
		t.element, t.line = element, int32(s.reader.Number)
		t.from, t.to = offset+int64(s.reader.From), offset+int64(s.reader.To)
		text = s.readAttributes(t, text)
		wrappers := &s.reader.Unwrapper
		isNamed := s.reader.Wrapped && len(wrappers.Container)+len(wrappers.Host) > 0
		if isNamed && (element == exclusiveEnd || element == oldTime) {
			s.origin = wrappers.AppendOrigin(s.origin[:0])
			t.writer = s.intern(s.origin)
		}
	}
}

// isSubspace passes over the many lines that only divide up sizes that are kept.
func isSubspace(attributes []byte) bool {
	return scan.Starts(attributes, ` type="soa"`) || scan.Starts(attributes, ` type="loa"`)
}

// nextTag returns the name of the first tag in a text, and what follows it. That is nil if there is none.
func nextTag(text []byte) (name, rest []byte) {
	start := bytes.IndexByte(text, '<') + 1
	if start == 0 {
		return nil, nil
	}
	end := start
	for end < len(text) && text[end] > ' ' && text[end] != '>' && text[end] != '<' {
		end++
	}
	return text[start:end], text[end:]
}

// readAttributes stops at the first thing that is not name="value", and returns the text from there.
func (s *scanner) readAttributes(t *tag, text []byte) []byte {
	for {
		text = scan.TrimLeft(text)
		n := 0
		for n < len(text) && text[n] >= 'A' {
			n++
		}
		if n+2 > len(text) || text[n] != '=' || text[n+1] != '"' {
			return text
		}
		value := text[n+2:]
		end := bytes.IndexByte(value, '"')
		if end < 0 {
			return text
		}
		s.set(t, text[:n], value[:end])
		text = value[end+1:]
	}
}

func (s *scanner) set(t *tag, name, value []byte) {
	switch string(name) {
	case "id":
		t.id = wholeNumber(value)
	case "totalid", "quantumCount", "quantumcount", "bytesBefore", "activeThreads":
		t.number = wholeNumber(value)
	case "timestamp":
		t.stamp = s.stamp(value)
	case "durationms", "timems", "totalms":
		t.length = milliseconds(value)
	case "intervalms":
		t.interval = milliseconds(value)
	case "usertimems", "mark", "meanTimeMs", "meanms", "exclusiveaccessms":
		t.times[0] = milliseconds(value)
	case "systemtimems", "sweep", "maxTimeMs", "maxms":
		t.times[1] = milliseconds(value)
	case "compact":
		t.times[compactTime] = milliseconds(value)
	case "free", "freebytes", "bytesAfter":
		t.free = wholeNumber(value)
	case "total", "totalbytes":
		t.total = wholeNumber(value)
	case "type", "event", "reason", "details", "name", "lastname", "lastthreadtid", "version", "quantumType":
		t.word = s.intern(value)
	case "value":
		t.value = s.intern(value)
	}
}

func (s *scanner) intern(text []byte) string {
	const mostWords = 4096
	word, known := s.words[string(text)]
	if !known {
		if s.words == nil || len(s.words) == mostWords {
			s.words = map[string]string{}
		}
		key := string(text)
		word = decode.Name(html.UnescapeString(key))
		s.words[key] = word
	}
	return word
}

func wholeNumber(text []byte) int64 {
	const mostDigits = 15
	n := scan.ReadNumber(text)
	if n.Width == 0 || n.Width < len(text) || n.Width > mostDigits || n.Fractional {
		return absent
	}
	return int64(n.Value)
}

// milliseconds reads a length with a decimal point or comma. One of over a year must be damaged.
func milliseconds(text []byte) model.Time {
	const year = 366 * 24 * 3600 * 1000
	n := scan.ReadNumber(text)
	if n.Width == 0 || n.Width < len(text) || n.Value > year {
		return absent
	}
	return n.Times(model.Millisecond)
}

// stamp returns 0 for a damaged one. The log names no zone, so its times are taken as UTC.
func (s *scanner) stamp(text []byte) model.Time {
	const (
		old              = "Jan _2 15:04:05 2006"
		earliest, latest = 365 * 24 * model.Hour, 131 * 365 * 24 * model.Hour // 1971 and 2100
	)
	var stamp scan.Stamp
	if s.calendar.Read(text, &stamp) != len(text) {
		date, _ := time.Parse(old, string(text[max(len(text)-len(old), 0):])) // some have the weekday first
		stamp.Wall = model.Time(date.Sub(time.Unix(0, 0)))
	}
	if stamp.Wall < earliest || stamp.Wall > latest {
		return 0
	}
	return stamp.Wall
}
