package ghc

import (
	"bytes"
	"encoding/binary"

	"fermata/loaders/eventlog"
)

// fields reads a payload from the front. What a short payload lacks reads as zero, as older layouts end early.
type fields []byte

func (f *fields) u16() (n uint16) {
	if len(*f) >= 2 {
		n, *f = binary.BigEndian.Uint16(*f), (*f)[2:]
	}
	return n
}

func (f *fields) u32() (n uint32) {
	if len(*f) >= 4 {
		n, *f = binary.BigEndian.Uint32(*f), (*f)[4:]
	}
	return n
}

func (f *fields) u64() (n uint64) {
	if len(*f) >= 8 {
		n, *f = binary.BigEndian.Uint64(*f), (*f)[8:]
	}
	return n
}

// threadOf reads the thread that a scheduler event starts with.
func threadOf(payload []byte) uint32 {
	if len(payload) < 4 {
		return 0
	}
	return binary.BigEndian.Uint32(payload)
}

// text reads up to a NUL byte or the end.
func (f *fields) text() string {
	text, rest, _ := bytes.Cut(*f, []byte{0})
	*f = rest
	return string(text)
}

// status is a stop status that fits the reason of a lane's segment.
type status uint8

func fitted(why eventlog.StopStatus) status {
	if why > 0 && why < reasonUnknown {
		return status(why)
	}
	return reasonUnknown
}

func (s status) is(other eventlog.StopStatus) bool { return eventlog.StopStatus(s) == other }

func (s status) String() string {
	if s == reasonUnknown || s == 0 {
		return "stopped for an unknown reason"
	}
	return eventlog.StopStatus(s).String()
}
