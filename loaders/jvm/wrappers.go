package jvm

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"fermata/loaders/jvm/export"
)

// record is the content of one wrapped line.
type record struct {
	text      []byte
	stream    int  // 1 for standard error
	continues bool // it is a fragment, to be joined to the next of its stream
	several   bool // it may hold newlines
}

// unwrapper strips the wrappers of CRI, Docker, Compose, kubectl, Jenkins and syslog. Their times are times of arrival.
type unwrapper struct {
	calendar  calendar
	decoded   []byte
	inSyslog  bool
	notSyslog bool // no host and program follow a date, though some lines may look so

	// What the wrappers of the latest line say. They are good until the next.
	container, service []byte // of Compose or kubectl
	host, process      []byte // of syslog
	arrival            stamp
}

// forget clears what the last line's wrappers said.
func (u *unwrapper) forget() {
	u.container, u.service, u.host, u.process, u.arrival = nil, nil, nil, nil, stamp{}
}

// appendOrigin adds the names by which the wrappers tell the line's writer from others.
func (u *unwrapper) appendOrigin(origin []byte) []byte {
	for name := range bytes.SplitSeq(u.container, []byte("/")) {
		origin = appendName(origin, name)
	}
	origin = export.AppendOrigin(origin, u.host)
	return export.AppendOrigin(origin, u.process)
}

const podPrefix = "[pod/"

func (u *unwrapper) unwrap(line []byte) record {
	line = bytes.TrimPrefix(bytes.TrimSuffix(line, []byte("\r")), []byte("\uFEFF"))
	if line = u.withoutService(line); starts(line, `{"`) {
		return u.json(line)
	}
	if starts(line, "<") { // syslog's priority, and the version of RFC 5424
		if n := countDigits(line[1:]) + 1; n > 1 && starts(line[n:], ">1 ") {
			return u.syslog5424(line[n+len(">1 "):])
		} else if n > 1 && starts(line[n:], ">") {
			line = line[n+1:]
		}
	}
	if n := u.calendar.read(line, &u.arrival); n > 0 && (n == len(line) || line[n] == ' ') {
		line = line[min(n+1, len(line)):]
		if startsAny(line, "stdout F", "stdout P", "stderr F", "stderr P") {
			return record{text: line[min(len("stdout F "), len(line)):], stream: streamOf(line), continues: line[7] == 'P'}
		}
		if u.notSyslog {
			return record{text: line}
		}
		return u.syslog(line)
	}
	const syslogTime = "Jan  2 00:17:38 "
	if len(line) > len(syslogTime) && isLetter(line[0]) && line[3] == ' ' && line[6] == ' ' && line[9] == ':' && line[12] == ':' {
		if _, rest, found := bytes.Cut(line[len(syslogTime)-1:], []byte(" ")); found {
			return u.syslog(rest)
		}
	}
	return record{text: line}
}

func streamOf(name []byte) int {
	if starts(name, "stderr") {
		return 1
	}
	return 0
}

const consoleStamp = "[2027-01-02T00:17:38.123Z] "

// isConsoleStamp recognises the prefix of Jenkins. The JVM's own dates end in an offset.
func isConsoleStamp(line []byte) bool {
	const zone = len(consoleStamp) - len("Z] ")
	return len(line) > zone+1 && line[zone] == 'Z' && line[zone+1] == ']' && line[0] == '[' && line[len("[2027-01-02")] == 'T'
}

// startsWithStamp recognises the date or the uptime of a legacy log by its colon, which no wrapper has there.
func startsWithStamp(line []byte) bool {
	const date = "2027-01-02T00:17:38.212+0000"
	n := countDigits(line)
	if n == len("2027") && len(line) > len(date) && line[n] == '-' {
		return line[len(date)] == ':' && !isDigit(line[len(date)-len("+0000")]) && line[len("2027-01-02")] == 'T'
	}
	return n > 0 && len(line) > n+len(".123") && isPoint(line[n]) && line[n+len(".123")] == ':'
}

// withoutService strips "name_1  | ", "[pod/name/container] " and a console's stamp.
func (u *unwrapper) withoutService(line []byte) []byte {
	if starts(line, podPrefix) || isConsoleStamp(line) {
		prefix, rest, _ := bytes.Cut(line, []byte("] "))
		if starts(prefix, podPrefix) {
			u.container = prefix[len(podPrefix):]
			u.service = prefix[bytes.LastIndexByte(prefix, '/')+1:]
		}
		return rest
	}
	rest := line
	n := 0
	for n < len(rest) && (isLetter(rest[n]) || isDigit(rest[n]) || rest[n] == '_' || rest[n] == '-' || rest[n] == '.' || rest[n] == '@') {
		n++
	}
	if bar := trimLeft(rest[n:]); n > 0 && len(bar) < len(rest)-n && starts(bar, "|") {
		u.container = rest[:n]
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
		if starts(code, "[") || starts(code, "(") {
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
func (u *unwrapper) syslog(line []byte) record {
	host, rest, _ := bytes.Cut(line, []byte(" "))
	tag, text, _ := bytes.Cut(rest, []byte(" "))
	if len(host) == 0 || host[0] == '[' || ends(host, ":") || !ends(tag, ":") || isDigit(tag[0]) && !ends(tag, "]:") {
		return record{text: line}
	}
	u.host, u.process = host, tag[:len(tag)-1]
	return u.syslogMessage(text)
}

// syslog5424 strips the time, host, program, process, message id and structured data.
func (u *unwrapper) syslog5424(line []byte) record {
	var fields [5][]byte
	for i := range fields {
		fields[i], line, _ = bytes.Cut(line, []byte(" "))
	}
	u.host, u.process = fields[1], fields[3]
	end := " "
	if starts(line, "[") {
		end = "] "
	}
	_, text, _ := bytes.Cut(line, []byte(end))
	return u.syslogMessage(text)
}

func (u *unwrapper) syslogMessage(text []byte) record {
	if contains(text, "#033[") {
		text = appendWithoutColour(nil, bytes.ReplaceAll(text, []byte("#033"), []byte{escape}))
	}
	if !contains(text, "#012") {
		if u.inSyslog { // a relay's own prefix is the last that is stripped
			return record{text: text}
		}
		u.inSyslog = true
		inner := u.unwrap(text)
		u.inSyslog = false
		return inner
	}
	return record{text: bytes.ReplaceAll(text, []byte("#012"), []byte("\n")), several: true}
}

// json takes the message out of a line of Docker's json-file driver, or of a log shipper or the journal.
// Exports, in which any field may hold the message, have been taken apart before they come here.
func (u *unwrapper) json(line []byte) record {
	var quoted []byte
	for _, key := range [...]string{`"log":`, `"message":`, `"MESSAGE":`} {
		if quoted = following(line, key); quoted != nil {
			break
		}
	}
	if !starts(quoted, `"`) {
		return record{text: line}
	}
	quoted, stream, isDocker := bytes.Cut(quoted, []byte(`,"stream":"`))
	// It fails if the line is cut, or if more follows the string. Either way the text is decoded as far as it goes.
	u.decoded, _ = jsontext.AppendUnquote(u.decoded[:0], quoted)
	continues := isDocker && starts(line, `{"log"`) && !ends(u.decoded, "\n")
	return record{text: u.decoded, stream: streamOf(stream), continues: continues, several: true}
}
