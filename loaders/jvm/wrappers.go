package jvm

import (
	"bytes"
	"strconv"
	"unicode/utf8"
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
	calendar calendar
	decoded  []byte
	inSyslog bool
}

const podPrefix = "[pod/"

func (u *unwrapper) unwrap(line []byte) record {
	line = bytes.TrimPrefix(bytes.TrimSuffix(line, []byte("\r")), []byte("\uFEFF"))
	if line = withoutService(line); starts(line, `{"`) {
		return u.json(line)
	}
	if starts(line, "<") { // syslog's priority, and the version of RFC 5424
		if n := countDigits(line[1:]) + 1; n > 1 && starts(line[n:], ">1 ") {
			return u.syslog5424(line[n+len(">1 "):])
		} else if n > 1 && starts(line[n:], ">") {
			line = line[n+1:]
		}
	}
	var arrival stamp
	if n := u.calendar.read(line, &arrival); n > 0 && (n == len(line) || line[n] == ' ') {
		line = line[min(n+1, len(line)):]
		if startsAny(line, "stdout F", "stdout P", "stderr F", "stderr P") {
			return record{text: line[min(len("stdout F "), len(line)):], stream: streamOf(line), continues: line[7] == 'P'}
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

// withoutService strips "name_1  | ", in colour or not, "[pod/name/container] " and a console's stamp.
func withoutService(line []byte) []byte {
	if starts(line, podPrefix) || isConsoleStamp(line) {
		_, rest, _ := bytes.Cut(line, []byte("] "))
		return rest
	}
	rest := withoutColour(line)
	n := 0
	for n < len(rest) && (isLetter(rest[n]) || isDigit(rest[n]) || rest[n] == '_' || rest[n] == '-' || rest[n] == '.' || rest[n] == '@') {
		n++
	}
	if bar := trimLeft(rest[n:]); n > 0 && len(bar) < len(rest)-n && starts(bar, "|") {
		return withoutColour(bytes.TrimPrefix(withoutColour(bar[1:]), []byte(" ")))
	}
	return line
}

func withoutColour(text []byte) []byte {
	if starts(text, "\x1b[") {
		return text[bytes.IndexByte(text, 'm')+1:]
	}
	return text
}

// syslog strips "host java[123]: " where that follows the time.
func (u *unwrapper) syslog(line []byte) record {
	host, rest, _ := bytes.Cut(line, []byte(" "))
	tag, text, _ := bytes.Cut(rest, []byte(" "))
	if len(host) == 0 || host[0] == '[' || ends(host, ":") || !ends(tag, ":") || isDigit(tag[0]) && !ends(tag, "]:") {
		return record{text: line}
	}
	return u.syslogMessage(text)
}

// syslog5424 strips the time, host, program, process, message id and structured data.
func (u *unwrapper) syslog5424(line []byte) record {
	for range 5 {
		_, line, _ = bytes.Cut(line, []byte(" "))
	}
	end := " "
	if starts(line, "[") {
		end = "] "
	}
	_, text, _ := bytes.Cut(line, []byte(end))
	return u.syslogMessage(text)
}

func (u *unwrapper) syslogMessage(text []byte) record {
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
	text, rest := u.unquote(quoted[1:])
	stream := following(rest, `"stream":"`)
	continues := stream != nil && starts(line, `{"log"`) && !ends(text, "\n")
	return record{text: text, stream: streamOf(stream), continues: continues, several: true}
}

// unquote decodes a string up to its closing quote or, in a cut line, as far as it goes.
func (u *unwrapper) unquote(quoted []byte) (text, rest []byte) {
	u.decoded = u.decoded[:0]
	for {
		plain := bytes.IndexByte(quoted, '\\')
		if plain < 0 {
			plain = len(quoted)
		}
		if quote := bytes.IndexByte(quoted[:plain], '"'); quote >= 0 {
			plain = quote
		}
		u.decoded, quoted = append(u.decoded, quoted[:plain]...), quoted[plain:]
		if len(quoted) < 2 || quoted[0] == '"' {
			return u.decoded, quoted
		}
		escape := string(quoted[:min(len(quoted), len(`\u003e`))])
		r, _, tail, err := strconv.UnquoteChar(escape, '"')
		if err != nil {
			r, tail = rune(quoted[1]), escape[2:]
		}
		u.decoded, quoted = utf8.AppendRune(u.decoded, r), quoted[len(escape)-len(tail):]
	}
}
