package jvm

import (
	"bytes"
	"regexp"
	"strconv"

	"fermata/loaders/jvm/export"
	"fermata/model"
)

// prefixShape describes what a program of unknown make, such as stern, has put before every line.
type prefixShape struct {
	fields int
	colons bool // they end in colons, as those of grep do, and not in blanks
}

// startOfMessage matches how most lines of a JVM begin.
const startOfMessage = `\[\d[^\] ]* *\](\[| GC\()|\[\w+ *\]\[gc|\[gc[,\w ]*\] |GC\(\d+\) |\[(Full |Incremental )?GC[ -]|` +
	`#\d+: \[|\[Pause [A-Z]|\[\d+ msec: |` +
	`\[(info|debug|trace) *\] GC\(|\d{4}-\d\d-\d\dT[\d:.,]+[+-]\d{4}: |\d+[.,]\d{3}: +[\[#A-Z]`

var (
	bareMessage     = regexp.MustCompile(`^(\[[\w.-]+\])?(` + startOfMessage + `)`)
	prefixedMessage = regexp.MustCompile(`^(\S+?:|.+?[ \t])(` + startOfMessage + `)`)
)

// shapeOfPrefix finds where the JVM's text starts, in a line that starts as most do.
func shapeOfPrefix(line []byte) (shape prefixShape, found bool) {
	if bareMessage.Match(line) {
		return shape, true
	}
	const longestPrefix = 400
	match := prefixedMessage.FindSubmatch(line[:min(len(line), longestPrefix)])
	switch {
	case match == nil:
		return shape, false
	case ends(match[1], ":"):
		return prefixShape{fields: bytes.Count(match[1], []byte(":")), colons: true}, true
	}
	return prefixShape{fields: len(bytes.Fields(match[1]))}, true
}

// strip takes the prefix off a line, and adds the names in it to an origin.
func (p prefixShape) strip(origin, line []byte) (named, text []byte) {
	if p.fields == 0 || len(line) == 0 || !isLetter(line[0]) && bareMessage.Match(line) {
		return origin, line
	}
	separators := " \t"
	if p.colons {
		separators = ":"
	}
	for range p.fields {
		line = trimLeft(line)
		end := bytes.IndexAny(line, separators)
		if end < 0 {
			return appendName(origin, line), nil
		}
		origin, line = appendName(origin, line[:end]), line[end+1:]
	}
	return origin, line
}

// timeOrNumber matches the words of a prefix that change from line to line.
var timeOrNumber = regexp.MustCompile(`^([\d:.,/TZ+_-]*(ms|ns|s)?|[AP]M|UTC|GMT|[A-Z]{1,2}[SE]T|[A-Z]\d*|` +
	`(\d+[/-])?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)([/-][\d:.]+)?|Mon|Tue|Wed|Thu|Fri|Sat|Sun)$`)

// appendName adds a word of a prefix to an origin, unless it is a time, level, stream or sequence number.
func appendName(origin, word []byte) []byte {
	word = word[bytes.LastIndexByte(word, '=')+1:]
	if len(word) > len("ms") && word[0]-'a' < 26 && (isLetter(word[len(word)-1]) || isDigit(word[len(word)-1])) {
		return export.AppendOrigin(origin, word) // as most names are, and no time is
	}
	const punctuation = `()<>|:#"',`
	if starts(word, "[") || !contains(word, "[") {
		word = bytes.Trim(word, "[]"+punctuation)
	}
	word = bytes.Trim(word, punctuation)
	isAddress := bytes.Count(word, []byte(".")) == 3
	if !isAddress && timeOrNumber.Match(word) {
		return origin
	}
	return export.AppendOrigin(origin, word)
}

// identity is what the decorators hostname, pid and tid say.
type identity struct {
	host     []byte
	number   []byte // the first
	integers int
}

// identityOf relies on the fixed order of decorators: times, host, process, thread, level, tags.
func identityOf(line []byte) (id identity) {
	if !starts(line, "[") || starts(line, "[GC") || starts(line, "[Full GC") {
		return id
	}
	for starts(line, "[") {
		field, rest, closed := bytes.Cut(line[1:], []byte("]"))
		field, line = trimRight(trimLeft(field)), rest
		number := readNumber(field)
		switch unit := string(field[number.width:]); {
		case !closed || bytes.ContainsAny(field, " ,") && number.width == 0 || isLevelOrTag(field):
			return id
		case number.width > 0 && unit == "":
			if id.integers++; id.integers == 1 {
				id.number = field
			}
		case number.width > 0 && (unit == "s" || unit == "ms" || unit == "ns"), bytes.ContainsAny(field, ": "):
		case id.integers == 0 && id.host == nil:
			id.host = field
		}
	}
	return id
}

func isLevelOrTag(field []byte) bool {
	switch string(field) {
	case "trace", "debug", "info", "warning", "error", "gc", "safepoint":
		return true
	}
	return false
}

// originOf tells who wrote the reader's line, and returns the line without a prefix of unknown make.
// It adds to what the line's record has said of that.
func (l *layout) originOf(origin []byte, lines *lineReader) (named, text []byte) {
	if lines.wrapped {
		origin = lines.unwrapper.appendOrigin(origin)
	}
	origin, text = l.prefix.strip(origin, lines.text)
	if l.oneWriter {
		return origin[:0], text
	}
	id := identityOf(text)
	if l.hosts {
		origin = export.AppendOrigin(origin, id.host)
	}
	if id.integers > 1 || l.lonePIDs {
		origin = export.AppendProcess(origin, id.number)
	}
	return origin, text
}

// readArrival reads the time of a record: a date, or a count since 1970 in seconds or any thousandth of them.
func readArrival(dates *calendar, text []byte) (arrival model.Time, found bool) {
	var date stamp
	if len(text) > len("2027-01-02") && text[len("2027-01-02")] == ' ' {
		text = bytes.Replace(text, []byte(" "), []byte("T"), 1)
	}
	if dates.read(text, &date) > 0 {
		return date.wall, true
	}
	count, err := strconv.ParseFloat(string(text), 64)
	if err != nil || !(count > 1e8 && count < 7e18) {
		return 0, false
	}
	for count < 7e15 {
		count *= 1000
	}
	return model.Time(count), true
}
