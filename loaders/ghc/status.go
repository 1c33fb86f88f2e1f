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

// threadState is what a thread is doing. The states before stateFinished have a column in the thread table.
type threadState uint8

const (
	stateRunning threadState = iota
	stateRunnable
	stateStopped // runnable during a stop. A replay splits it off when the runnable time ends
	stateMVar
	stateSTM
	stateBlackHole
	stateSleeping
	stateIO
	stateForeign
	stateOther
	stateFinished
	stateUnknown // no event has told yet
)

// state returns what a thread does after stopping with this status.
func (s status) state() threadState {
	switch eventlog.StopStatus(s) {
	case eventlog.HeapOverflow, eventlog.StackOverflow, eventlog.ThreadYielding:
		return stateRunnable
	case eventlog.ThreadFinished:
		return stateFinished
	case eventlog.ForeignCall:
		return stateForeign
	case eventlog.BlockedOnMVar, eventlog.BlockedOnMVarRead:
		return stateMVar
	case eventlog.BlockedOnSTM:
		return stateSTM
	case eventlog.BlockedOnBlackHole:
		return stateBlackHole
	case eventlog.BlockedOnDelay:
		return stateSleeping
	case eventlog.BlockedOnRead, eventlog.BlockedOnWrite, eventlog.BlockedOnDoProc, eventlog.BlockedOnIOCP:
		return stateIO
	}
	return stateOther
}

// waits reports whether the thread cannot go on by itself.
func (s threadState) waits() bool { return s > stateStopped && s != stateFinished }

// contends reports whether only another thread can end the wait.
func (s threadState) contends() bool { return s == stateMVar || s == stateSTM || s == stateBlackHole }

func (s threadState) String() string {
	return [...]string{
		"running", "runnable", "stopped for GC", "blocked on an MVar", "blocked in STM", "blocked on a black hole", "sleeping",
		"waiting for I/O", "in a foreign call", "blocked otherwise", "finished", "blocked",
	}[s]
}

func (s threadState) heading() string {
	return [...]string{"Running", "Runnable", "Stopped", "MVar", "STM", "Black hole", "Sleeping", "I/O", "Foreign call", "Other"}[s]
}
