package ghc

import (
	"encoding/binary"

	"fermata/loaders/eventlog"
)

// status is a stop status that fits the reason of a lane's span.
type status uint8

// statusOf reads the payload of a stop.
func statusOf(header *eventlog.Header, payload []byte) status {
	if len(payload) < 6 {
		return reasonUnknown
	}
	return status(min(header.StopStatus(binary.BigEndian.Uint16(payload[4:])), reasonUnknown))
}

func (s status) is(other eventlog.StopStatus) bool { return eventlog.StopStatus(s) == other }

func (s status) String() string {
	if s == reasonUnknown || s == 0 {
		return "stopped for an unknown reason"
	}
	return eventlog.StopStatus(s).String()
}
