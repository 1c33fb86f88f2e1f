package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

// Machine is a set of rules for what can happen to threads or tasks, one event after another.
type Machine struct {
	Name  string
	Rules string // in a line
	Timed bool   // its states are worth profiling

	noun  noun
	types ordered.Types
	needs []eventlog.ID // without which it has nothing to follow
	// step takes an event in, or says in plain words what state it conflicts with and changes nothing.
	step func(*world, *ordered.Item) (conflict string)
}

// noun says how to name one of a machine's subjects by its number.
type noun struct {
	prefix string
	base   int
}

// world is what one machine knows of a segment. Each machine uses the parts that it needs.
type world struct {
	// In a runtime without threads, a callback that finishes inside a later one is run again to hand over its result.
	finishesTwice bool
	// changed, if set, is told of each step that is taken.
	changed func(step)

	states  threadStates
	running runningThreads
	sparks  map[uint32]int    // how many each spark thread has started
	tasks   map[uint64]uint64 // the capability or the kernel thread of each
	taskOn  map[uint64]uint64 // by kernel thread
}

// step is what an event has made of a thread or a task.
type step struct {
	*ordered.Item
	subject uint64
	state   string
	final   bool
}

func newWorld(finishesTwice bool, changed func(step)) *world {
	return &world{
		finishesTwice: finishesTwice, changed: changed, states: threadStates{pages: map[uint32]*statePage{}},
		sparks: map[uint32]int{}, tasks: map[uint64]uint64{}, taskOn: map[uint64]uint64{},
	}
}

func lacksThreads(ctx context.Context, segment *ordered.Segment) (lacks bool, err error) {
	runtimes := ordered.Select(ordered.TypesOf(eventlog.RTSIdentifier))
	err = ordered.Each(ctx, segment.Pages(), runtimes, func(item *ordered.Item) {
		name := item.Text("name")
		lacks = lacks || strings.Contains(name, " rts_") && !strings.Contains(name, "_thr")
	})
	return lacks, err
}

// Machines lists every machine.
func Machines() []Machine {
	thread, task := noun{"thread ", 10}, noun{"task 0x", 16}
	runs := ordered.TypesOf(eventlog.RunThread, eventlog.StopThread)
	tasks := ordered.TypesOf(eventlog.TaskCreate, eventlog.TaskMigrate, eventlog.TaskDelete)
	return []Machine{{
		Name: "threads", Rules: "each thread is created, then runs and stops in turn until it finishes", Timed: true,
		noun: thread, types: runs.Union(ordered.TypesOf(eventlog.CreateThread, eventlog.ThreadWakeup)),
		step: (*world).threadLives,
	}, {
		Name: "threadpool", Rules: "a thread is created once, and exists when it migrates or finishes",
		noun: thread, types: ordered.TypesOf(eventlog.CreateThread, eventlog.MigrateThread, eventlog.StopThread),
		step: (*world).threadPool,
	}, {
		Name: "threadrun", Rules: "a capability runs one thread at a time, and a thread runs on one capability",
		noun: thread, types: runs,
		step: (*world).threadRuns,
	}, {
		Name: "tasks", Rules: "each task has a kernel thread of its own",
		noun: task, types: tasks,
		step: (*world).taskThreads,
	}, {
		Name: "taskpool", Rules: "a task exists when it migrates or is deleted",
		noun: task, types: tasks,
		step: (*world).taskPool,
	}, {
		Name: "sparks", Rules: "spark threads run sparks one after another (needs +RTS -lf)", Timed: true,
		noun: thread, types: runs.Union(ordered.TypesOf(eventlog.CreateSparkThread, eventlog.SparkRun, eventlog.SparkSteal)),
		needs: []eventlog.ID{eventlog.CreateSparkThread},
		step:  (*world).sparkThreads,
	}}
}

// typesIn returns the types of event that the machine takes from a segment.
func (m Machine) typesIn(segment *ordered.Segment) (types ordered.Types) {
	if slices.ContainsFunc(m.needs, func(id eventlog.ID) bool { return !segment.Types.Has(id) }) {
		return types
	}
	for layout := range eventlog.Layouts() {
		// An event that is too short for its layout says nothing about any thread.
		if size, _ := segment.Header.Size(layout.ID); m.types.Has(layout.ID) && eventlog.LayoutFor(layout.ID, size) != nil {
			types.Add(layout.ID)
		}
	}
	return types
}

// MachineNames lists the names of some machines.
func MachineNames(machines []Machine) (names []string) {
	for _, machine := range machines {
		names = append(names, machine.Name)
	}
	return names
}

// FindMachine picks one of some machines by its name.
func FindMachine(machines []Machine, name string) (Machine, error) {
	names := MachineNames(machines)
	if index := slices.Index(names, name); index >= 0 {
		return machines[index], nil
	}
	return Machine{}, fmt.Errorf("%q is not one of the machines %s", name, strings.Join(names, ", "))
}

// maxTies bounds the events of one instant that wait for their turn.
const maxTies = 256

// checker runs a machine until its first violation.
//
// Some clocks tick once a microsecond, so a stop on one capability and the run that follows on another can have one
// time, and come in either order. An event that conflicts therefore waits, with those after it on its capability,
// until the instant is over.
type checker struct {
	*world
	step     func(*world, *ordered.Item) string
	types    ordered.Types
	waiting  []ordered.Item
	conflict string // of the first that waits
	failed   bool
	events   int64
}

func (c *checker) take(item *ordered.Item) {
	c.events++
	if len(c.waiting) == 0 {
		c.conflict = c.step(c.world, item)
		if c.conflict != "" {
			c.wait(item)
		}
		return
	}
	c.failed = item.Time != c.waiting[0].Time || len(c.waiting) == maxTies
	if c.failed {
		return
	}
	c.wait(item)
	for i := 0; i < len(c.waiting); i++ {
		next := &c.waiting[i]
		if slices.ContainsFunc(c.waiting[:i], func(earlier ordered.Item) bool { return earlier.Cap == next.Cap }) {
			continue
		}
		if conflict := c.step(c.world, next); conflict == "" {
			c.waiting, i = slices.Delete(c.waiting, i, i+1), -1
		} else if i == 0 {
			c.conflict = conflict
		}
	}
}

func (c *checker) wait(item *ordered.Item) {
	c.waiting = append(c.waiting, *item)
	c.waiting[len(c.waiting)-1].Payload = slices.Clone(item.Payload)
}
