package layout

import (
	"bytes"
	"regexp"
	"strconv"

	"fermata/loaders/jvm/export"
	"fermata/loaders/jvm/scan"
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
	case scan.Ends(match[1], ":"):
		return prefixShape{fields: bytes.Count(match[1], []byte(":")), colons: true}, true
	}
	return prefixShape{fields: len(bytes.Fields(match[1]))}, true
}

// strip takes the prefix off a line, and adds the names in it to an origin.
func (p prefixShape) strip(origin, line []byte) (named, text []byte) {
	if p.fields == 0 || len(line) == 0 || !scan.IsLetter(line[0]) && bareMessage.Match(line) {
		return origin, line
	}
	separators := " \t"
	if p.colons {
		separators = ":"
	}
	for range p.fields {
		line = scan.TrimLeft(line)
		end := bytes.IndexAny(line, separators)
		if end < 0 {
			return scan.AppendName(origin, line), nil
		}
		origin = scan.AppendName(origin, line[:end])
		line = line[end+1:]
	}
	return origin, line
}

// OriginOf tells who wrote the scanner's line, and returns the line without a prefix of unknown make.
// It adds to what the line's record has said of that.
func (l *Layout) OriginOf(origin []byte, s *scan.Scanner) (named, text []byte) {
	lines := &s.Reader
	if lines.Wrapped {
		origin = lines.Unwrapper.AppendOrigin(origin)
	}
	origin, text = l.prefix.strip(origin, lines.Text)
	if l.OneWriter {
		return origin[:0], text
	}
	id := s.IdentityOf(text)
	if l.hosts {
		origin = export.AppendOrigin(origin, id.Host)
	}
	if id.Integers > 1 || l.lonePIDs {
		origin = export.AppendProcess(origin, id.Number)
	}
	return origin, text
}

// readArrival reads the time of a record: a date, or a count since 1970 in seconds or any thousandth of them.
func readArrival(dates *scan.Calendar, text []byte) (arrival model.Time, found bool) {
	var date scan.Stamp
	if len(text) > len("2027-01-02") && text[len("2027-01-02")] == ' ' {
		text = bytes.Replace(text, []byte(" "), []byte("T"), 1)
	}
	if dates.Read(text, &date) > 0 {
		return date.Wall, true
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
