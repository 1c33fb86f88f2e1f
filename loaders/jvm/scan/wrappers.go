package scan

import (
	"bytes"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"fermata/loaders/jvm/export"
)

// record is the content of one wrapped line.
type record struct {
	text      []byte
	Stream    int  // 1 for standard error
	Continues bool // it is a fragment, to be joined to the next of its stream
	several   bool // it may hold newlines
}

// Unwrapper strips the wrappers of CRI, Docker, Compose, kubectl, Jenkins and syslog. Their times are times of arrival.
type Unwrapper struct {
	calendar  Calendar
	decoded   []byte
	inSyslog  bool
	NotSyslog bool // no host and program follow a date, though some lines may look so

	envelope
}

// envelope is what the wrappers of the latest line say. It is good until the next.
type envelope struct {
	Container, Service []byte // of Compose or kubectl
	Host, process      []byte // of syslog
	Arrival            Stamp
}

// AppendOrigin adds the names by which the wrappers tell the line's writer from others.
func (u *Unwrapper) AppendOrigin(origin []byte) []byte {
	for name := range bytes.SplitSeq(u.Container, []byte("/")) {
		origin = AppendName(origin, name)
	}
	origin = export.AppendOrigin(origin, u.Host)
	return export.AppendOrigin(origin, u.process)
}

const podPrefix = "[pod/"

func (u *Unwrapper) Unwrap(line []byte) record {
	line = bytes.TrimPrefix(bytes.TrimSuffix(line, []byte("\r")), []byte("\uFEFF"))
	line = u.withoutService(line)
	if Starts(line, `{"`) {
		return u.json(line)
	}
	if Starts(line, "<") { // syslog's priority, and the version of RFC 5424
		if n := countDigits(line[1:]) + 1; n > 1 && Starts(line[n:], ">1 ") {
			return u.syslog5424(line[n+len(">1 "):])
		} else if n > 1 && Starts(line[n:], ">") {
			line = line[n+1:]
		}
	}
	if n := u.calendar.Read(line, &u.Arrival); n > 0 && (n == len(line) || line[n] == ' ') {
		line = line[min(n+1, len(line)):]
		if startsAny(line, "stdout F", "stdout P", "stderr F", "stderr P") {
			return record{text: line[min(len("stdout F "), len(line)):], Stream: streamOf(line), Continues: line[7] == 'P'}
		}
		if u.NotSyslog {
			return record{text: line}
		}
		return u.syslog(line)
	}
	const syslogTime = "Jan  2 00:17:38 "
	if len(line) > len(syslogTime) && IsLetter(line[0]) && line[3] == ' ' && line[6] == ' ' && line[9] == ':' &&
		line[12] == ':' {
		if _, rest, found := bytes.Cut(line[len(syslogTime)-1:], []byte(" ")); found {
			return u.syslog(rest)
		}
	}
	return record{text: line}
}

func streamOf(name []byte) int {
	if Starts(name, "stderr") {
		return 1
	}
	return 0
}

const ConsoleStamp = "[2027-01-02T00:17:38.123Z] "

// isConsoleStamp recognises the prefix of Jenkins. The JVM's own dates end in an offset.
func isConsoleStamp(line []byte) bool {
	const zone = len(ConsoleStamp) - len("Z] ")
	return len(line) > zone+1 && line[zone] == 'Z' && line[zone+1] == ']' && line[0] == '[' && line[len("[2027-01-02")] == 'T'
}

// startsWithStamp recognises the date or the uptime of a legacy log by its colon, which no wrapper has there.
func startsWithStamp(line []byte) bool {
	const date = "2027-01-02T00:17:38.212+0000"
	n := countDigits(line)
	if n == len("2027") && len(line) > len(date) && line[n] == '-' {
		return line[len(date)] == ':' && !IsDigit(line[len(date)-len("+0000")]) && line[len("2027-01-02")] == 'T'
	}
	return n > 0 && len(line) > n+len(".123") && isPoint(line[n]) && line[n+len(".123")] == ':'
}

// withoutService strips "name_1  | ", "[pod/name/container] " and a console's stamp.
func (u *Unwrapper) withoutService(line []byte) []byte {
	if Starts(line, podPrefix) || isConsoleStamp(line) {
		prefix, rest, _ := bytes.Cut(line, []byte("] "))
		if Starts(prefix, podPrefix) {
			u.Container = prefix[len(podPrefix):]
			u.Service = prefix[bytes.LastIndexByte(prefix, '/')+1:]
		}
		return rest
	}
	rest := line
	n := 0
	for n < len(rest) && (IsLetter(rest[n]) || IsDigit(rest[n]) || rest[n] == '_' || rest[n] == '-' ||
		rest[n] == '.' || rest[n] == '@') {
		n++
	}
	if bar := TrimLeft(rest[n:]); n > 0 && len(bar) < len(rest)-n && Starts(bar, "|") {
		u.Container = rest[:n]
		return bytes.TrimPrefix(bar[1:], []byte(" "))
	}
	return line
}

const escape = 0x1b

// appendWithoutColour leaves out a terminal's control sequences.
func appendWithoutColour(plain, text []byte) []byte {
	for {
		before, code, found := bytes.Cut(text, []byte{escape})
		plain = append(plain, before...)
		if !found {
			return plain
		}
		end := 0
		if Starts(code, "[") || Starts(code, "(") {
			end = 1
			for end < len(code) && code[end] >= ' ' && code[end] < '@' {
				end++
			}
			end = min(end+1, len(code))
		}
		text = code[end:]
	}
}

// syslog strips "host java[123]: " where that follows the time.
func (u *Unwrapper) syslog(line []byte) record {
	host, rest, _ := bytes.Cut(line, []byte(" "))
	tag, text, _ := bytes.Cut(rest, []byte(" "))
	if len(host) == 0 || host[0] == '[' || Ends(host, ":") || !Ends(tag, ":") || IsDigit(tag[0]) && !Ends(tag, "]:") {
		return record{text: line}
	}
	u.Host = host
	u.process = tag[:len(tag)-1]
	return u.syslogMessage(text)
}

// syslog5424 strips the time, host, program, process, message id and structured data.
func (u *Unwrapper) syslog5424(line []byte) record {
	var fields [5][]byte
	for i := range fields {
		fields[i], line, _ = bytes.Cut(line, []byte(" "))
	}
	u.Host, u.process = fields[1], fields[3]
	end := " "
	if Starts(line, "[") {
		end = "] "
	}
	_, text, _ := bytes.Cut(line, []byte(end))
	return u.syslogMessage(text)
}

func (u *Unwrapper) syslogMessage(text []byte) record {
	if Contains(text, "#033[") {
		text = appendWithoutColour(nil, bytes.ReplaceAll(text, []byte("#033"), []byte{escape}))
	}
	if !Contains(text, "#012") {
		if u.inSyslog { // a relay's own prefix is the last that is stripped
			return record{text: text}
		}
		u.inSyslog = true
		inner := u.Unwrap(text)
		u.inSyslog = false
		return inner
	}
	return record{text: bytes.ReplaceAll(text, []byte("#012"), []byte("\n")), several: true}
}

// json takes the message out of a line of Docker's json-file driver, or of a log shipper or the journal.
// Exports, in which any field may hold the message, have been taken apart before they come here.
func (u *Unwrapper) json(line []byte) record {
	var quoted []byte
	for _, key := range [...]string{`"log":`, `"message":`, `"MESSAGE":`} {
		quoted = Following(line, key)
		if quoted != nil {
			break
		}
	}
	if !Starts(quoted, `"`) {
		return record{text: line}
	}
	quoted, stream, isDocker := bytes.Cut(quoted, []byte(`,"stream":"`))
	// It fails if the line is cut, or if more follows the string. Either way the text is decoded as far as it goes.
	u.decoded, _ = jsontext.AppendUnquote(u.decoded[:0], quoted)
	continues := isDocker && Starts(line, `{"log"`) && !Ends(u.decoded, "\n")
	return record{text: u.decoded, Stream: streamOf(stream), Continues: continues, several: true}
}

// timeOrNumber matches the words of a prefix that change from line to line.
var timeOrNumber = regexp.MustCompile(`^([\d:.,/TZ+_-]*(ms|ns|s)?|[AP]M|UTC|GMT|[A-Z]{1,2}[SE]T|[A-Z]\d*|` +
	`(\d+[/-])?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)([/-][\d:.]+)?|Mon|Tue|Wed|Thu|Fri|Sat|Sun)$`)

// AppendName adds a word of a prefix to an origin, unless it is a time, level, stream or sequence number.
func AppendName(origin, word []byte) []byte {
	word = word[bytes.LastIndexByte(word, '=')+1:]
	if len(word) > len("ms") && word[0]-'a' < 26 && (IsLetter(word[len(word)-1]) || IsDigit(word[len(word)-1])) {
		return export.AppendOrigin(origin, word) // as most names are, and no time is
	}
	const punctuation = `()<>|:#"',`
	if Starts(word, "[") || !Contains(word, "[") {
		word = bytes.Trim(word, "[]"+punctuation)
	}
	word = bytes.Trim(word, punctuation)
	isAddress := bytes.Count(word, []byte(".")) == 3
	if !isAddress && timeOrNumber.Match(word) {
		return origin
	}
	return export.AppendOrigin(origin, word)
}
