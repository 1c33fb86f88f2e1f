package ghc

import (
	"bytes"
	"strings"
	"time"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/loaders/ghc/nonmoving"
	"fermata/loaders/secret"
	"fermata/model"
)

const maxCapsets = 1 << 12 // each process has two

// capset holds what a log says about a set of capabilities: a process, its heap or its clock.
type capset struct {
	isProcess   bool
	first       model.Time // its earliest mention
	runtime     string
	args        []string
	environment int // the number of variables; their values are never kept
	pid, parent uint32
	wall        time.Time // at time zero of the axis
	heapInfo
}

type heapInfo struct {
	generations             int
	maxHeap, allocationArea uint64
}

// capSwitch is a capability's being disabled or enabled.
type capSwitch struct {
	time    model.Time
	number  uint16
	enabled bool
}

type assignment struct {
	capset uint32
	number uint16
}

// runHistory is the part of a run that a snapshot can copy.
type runHistory struct {
	start       model.Time
	restarts    int // of the logging
	damaged     bool
	exited      bool   // the runtime shut down
	version     string // from Eden, which has an event of its own for it
	invocation  string
	assignments model.Column[assignment]
	switches    model.Column[capSwitch]
	tasks       model.Column[model.Time] // when each was first seen
	nonmoving   nonmoving.Work

	censusResults model.Column[model.Time] // when each heap census was logged
}

// run is a stretch of the log with one clock: one process, or several that were merged.
type run struct {
	runHistory
	secrets     secret.Policy
	streams     map[uint16]*stream
	deleted     map[uint16]model.Time
	capsets     map[uint32]*capset
	knownTasks  map[uint64]bool
	definitions int // grows whenever the processes may have changed
}

func newRun(start model.Time, secrets secret.Policy) *run {
	return &run{
		runHistory: runHistory{start: start},
		secrets:    secrets,
		streams:    map[uint16]*stream{},
		deleted:    map[uint16]model.Time{},
		capsets:    map[uint32]*capset{},
		knownTasks: map[uint64]bool{},
	}
}

func (r *run) note(t model.Time, id eventlog.ID, payload fields) {
	switch id {
	case eventlog.CapDelete:
		r.deleted[payload.u16()] = t
		r.exited = true
	case eventlog.CapDisable, eventlog.CapEnable:
		r.switches.Append(capSwitch{t, payload.u16(), id == eventlog.CapEnable})
	case eventlog.TaskCreate:
		if task := payload.u64(); !r.knownTasks[task] {
			r.knownTasks[task] = true
			if r.tasks.Len() > 0 {
				t = max(t, r.tasks.Last())
			}
			r.tasks.Append(t)
		}
	case eventlog.HeapProfSampleBegin:
		r.censusResults.Append(t)
	case eventlog.LogMsg:
		r.damaged = r.damaged || string(payload) == ordered.PartialNote
	case eventlog.Version:
		r.version = payload.text()
	case eventlog.ProgramInvocation:
		r.invocation = r.secrets.Line(strings.TrimSpace(payload.text()))
	case eventlog.CapsetCreate, eventlog.CapsetAssignCap, eventlog.RTSIdentifier, eventlog.ProgramArgs, eventlog.ProgramEnv,
		eventlog.OSProcessPID, eventlog.OSProcessPPID, eventlog.WallClockTime, eventlog.HeapInfoGHC:
		r.define(t, id, payload)
	default:
		r.nonmoving.Note(t, id, payload)
	}
}

// define takes in a fact about a capset. Facts can come in any order and more than once.
func (r *run) define(t model.Time, id eventlog.ID, payload fields) {
	number := payload.u32()
	set := r.capsets[number]
	if set == nil {
		if len(r.capsets) == maxCapsets {
			return
		}
		set = &capset{first: t}
		r.capsets[number] = set
	}
	r.definitions++
	set.first = min(set.first, t)
	switch id {
	case eventlog.CapsetCreate:
		set.isProcess = set.isProcess || payload.u16() == eventlog.CapsetOSProcess
	case eventlog.CapsetAssignCap:
		r.assignments.Append(assignment{number, payload.u16()})
	case eventlog.RTSIdentifier:
		set.runtime, set.isProcess = payload.text(), true
	case eventlog.ProgramArgs:
		args := strings.Split(string(bytes.TrimSuffix(payload, []byte{0})), "\x00")
		set.args, set.isProcess = r.secrets.Arguments(args), true
	case eventlog.ProgramEnv:
		set.environment = len(bytes.FieldsFunc(payload, func(r rune) bool { return r == 0 }))
	case eventlog.OSProcessPID:
		set.pid, set.isProcess = payload.u32(), true
	case eventlog.OSProcessPPID:
		set.parent = payload.u32()
	case eventlog.WallClockTime:
		const year9999 = 253402300799
		if seconds := payload.u64(); seconds <= year9999 {
			set.wall = time.Unix(int64(seconds), int64(payload.u32())).UTC().Add(-time.Duration(t))
		}
	case eventlog.HeapInfoGHC:
		set.heapInfo, set.isProcess = heapInfo{int(payload.u16()), payload.u64(), payload.u64()}, true
	}
}
