package eventlog

import (
	"encoding/binary"
	"strconv"
)

// StopStatus is the reason why a thread stopped running.
type StopStatus uint16

// The statuses that runtimes write.
const (
	HeapOverflow       StopStatus = 1
	StackOverflow      StopStatus = 2
	ThreadYielding     StopStatus = 3
	ThreadBlocked      StopStatus = 4
	ThreadFinished     StopStatus = 5
	ForeignCall        StopStatus = 6
	BlockedOnMVar      StopStatus = 7
	BlockedOnBlackHole StopStatus = 8
	BlockedOnRead      StopStatus = 9
	BlockedOnWrite     StopStatus = 10
	BlockedOnDelay     StopStatus = 11
	BlockedOnSTM       StopStatus = 12
	BlockedOnDoProc    StopStatus = 13
	BlockedOnThrowTo   StopStatus = 18
	BlockedOnMVarRead  StopStatus = 20
	BlockedOnIOCP      StopStatus = 21
)

var statusNames = [...]string{
	HeapOverflow:       "heap overflow",
	StackOverflow:      "stack overflow",
	ThreadYielding:     "thread yielding",
	ThreadBlocked:      "thread blocked",
	ThreadFinished:     "thread finished",
	ForeignCall:        "making a foreign call",
	BlockedOnMVar:      "blocked on an MVar",
	BlockedOnBlackHole: "blocked on a black hole",
	BlockedOnRead:      "blocked on I/O read",
	BlockedOnWrite:     "blocked on I/O write",
	BlockedOnDelay:     "blocked on threadDelay",
	BlockedOnSTM:       "blocked in STM retry",
	BlockedOnDoProc:    "blocked on asyncDoProc",
	BlockedOnThrowTo:   "blocked in throwTo",
	BlockedOnMVarRead:  "blocked reading an MVar",
	BlockedOnIOCP:      "blocked on I/O completion",
}

// String gives the words that ghc-events uses, or the number of a status that no known runtime writes.
func (s StopStatus) String() string {
	if int(s) < len(statusNames) && statusNames[s] != "" {
		return statusNames[s]
	}
	return "status " + strconv.Itoa(int(s))
}

// Runnable reports whether a thread that stops with this status can run again at once.
func (s StopStatus) Runnable() bool { return s >= HeapOverflow && s <= ThreadYielding }

// ShiftsStatuses recognises GHC 7.8.2, which alone numbered stop statuses differently, and alone declares UserMarker
// without HackBugT9003. A nil header stands for any other version.
func (h *Header) ShiftsStatuses() bool {
	return h != nil && h.sizes[HackBugT9003] == undeclared && h.sizes[UserMarker] != undeclared
}

// StopStatus interprets the status field of a StopThread event that follows the header.
func (h *Header) StopStatus(field uint16) StopStatus {
	status := StopStatus(field)
	switch {
	case !h.ShiftsStatuses() || status < BlockedOnBlackHole:
		return status
	case status == BlockedOnBlackHole:
		return BlockedOnMVarRead
	}
	return status - 1
}

// StatusOf reads the payload of a StopThread event that follows the header. It returns zero if that is too short.
func (h *Header) StatusOf(payload []byte) StopStatus {
	const statusAt = 4
	if len(payload) < statusAt+2 {
		return 0
	}
	return h.StopStatus(binary.BigEndian.Uint16(payload[statusAt:]))
}
