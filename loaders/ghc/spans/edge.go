// Package spans reads the user's spans from the messages of an eventlog, and pairs their starts with their stops.
package spans

import (
	"bytes"
	"math"

	"fermata/loaders/eventlog"
)

// Edge is a user event that starts or stops a span.
type Edge struct {
	name     []byte
	Number   uint64 // an instance of the name or, for OpenTelemetry, a serial number that needs no name
	Starts   bool
	IsSerial bool
}

// Parse fills an empty edge. It understands the conventions of ghc-events-analyze and of opentelemetry-haskell.
func (edge *Edge) Parse(id eventlog.ID, payload []byte) (isSpan bool) {
	opens := func(prefix string) (found bool) {
		found = len(payload) >= len(prefix) && string(payload[:len(prefix)]) == prefix
		if found {
			edge.name = payload[len(prefix):]
		}
		return found
	}
	switch {
	case id == eventlog.UserBinaryMsg:
		kind, serial, name := splitTelemetry(payload)
		*edge = Edge{name, serial, kind == otBegin, true}
		return kind == otBegin || kind == otEnd
	case opens("START "):
		edge.Starts = true
	case opens("STOP "):
	case opens("ot2 begin span "):
		edge.Starts, edge.IsSerial = true, true
	case opens("ot2 end span "):
		edge.IsSerial = true
	default:
		return false
	}
	number, name, numbered := leadingNumber(edge.name)
	if numbered && (name != nil || edge.IsSerial) {
		edge.name, edge.Number = bytes.TrimLeft(name, " "), number
	}
	return numbered || !edge.IsSerial
}

// leadingNumber reads a first word that is a whole number. The rest is nil if no space follows it.
func leadingNumber(text []byte) (number uint64, rest []byte, found bool) {
	sign := uint64(1)
	if len(text) > 0 && text[0] == '-' {
		sign, text = math.MaxUint64, text[1:]
	}
	for i, b := range text {
		digit := uint64(b - '0')
		if digit > 9 || number > (math.MaxUint64-digit)/10 {
			return sign * number, text[i+1:], b == ' ' && i > 0
		}
		number = number*10 + digit
	}
	return sign * number, nil, len(text) > 0
}
