package export

import (
	"bytes"
	"regexp"
	"strings"
)

// role is what a field says about the text of its record.
type role uint8

const (
	saysNothing role = iota
	saysOrigin
	saysProcess
	saysTime
)

var (
	timeField    = regexp.MustCompile(`(^|[._@ ])(time|timestamp|ts|date|datetime|timeunixnano|timegenerated)$`)
	processField = regexp.MustCompile(`(^|[._ ])(pid|procid|process_?id)$`)
	originField  = regexp.MustCompile(`(pod|container|host|instance|replica|(^|[._@ /-])(node|server|machine|computer|` +
		`vm|jvm|dyno|task|alloc|app|application|service|job|unit|namespace|source|origin|tag|file|ident|program|` +
		`worker|member|(log[_ ]?)?stream))([._ -]?(name|id|arn|path|index))?$`)
)

// roleOf goes by the names that services and log shippers use.
func roleOf(field string) role {
	field = strings.ToLower(field)
	switch {
	case timeField.MatchString(field):
		return saysTime
	case processField.MatchString(field):
		return saysProcess
	case originField.MatchString(field):
		return saysOrigin
	}
	return saysNothing
}

// note takes in the value of a field other than the log's text.
func (r *Record) note(role role, value []byte) {
	switch role {
	case saysTime:
		if len(r.Time) == 0 {
			r.Time = append(r.Time, value...)
		}
	case saysProcess:
		r.Origin = AppendProcess(r.Origin, value)
	case saysOrigin:
		r.Origin = AppendOrigin(r.Origin, value)
	}
}

// OriginEnd follows each of the names that make up an origin.
const OriginEnd = "\n"

const maxName = 256

// AppendOrigin adds a name to an origin, unless it is a level or an output stream, which tell no writers apart.
func AppendOrigin(origin, name []byte) []byte {
	if len(name) == 0 || len(name) > maxName || isLevelOrStream(name) {
		return origin
	}
	origin = append(origin, name...)
	return append(origin, OriginEnd...)
}

// AppendProcess adds the id of a process to an origin.
func AppendProcess(origin, id []byte) []byte {
	if len(id) == 0 || len(id) > maxName {
		return origin
	}
	origin = append(origin, "pid "...)
	return AppendOrigin(origin, id)
}

func isLevelOrStream(name []byte) bool {
	var lower [len("system.out")]byte
	if len(name) > len(lower) {
		return false
	}
	for i, c := range name {
		lower[i] = c | 0x20
	}
	switch string(bytes.TrimPrefix(lower[:len(name)], []byte("system."))) {
	case "stdout", "stderr", "out", "err", "trace", "debug", "info", "notice", "warn", "warning", "error", "severe",
		"fatal", "status", "fine", "inf", "wrn", "dbg":
		return true
	}
	return false
}
