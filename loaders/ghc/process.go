package ghc

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"fermata/loaders/ghc/rules"
	"fermata/model"
)

// process is one program's part of a snapshot.
type process struct {
	capset
	index    int
	title    string
	history  *runHistory
	caps     []*stream // by number
	streams  []*stream // the capabilities, and the run's global stream if this is its first process
	extent   model.Range
	recorded model.Range // the part of the extent that the log covers
	// completeUntil is how far the events of every capability reach, in a log that is cut short or still growing.
	completeUntil model.Time
	stops         *model.Stops
	heap          heapSeries
	censuses      *model.Intervals
	disabled      map[uint16][]model.Range
	oldest        int  // generation
	hasSiblings   bool // the trace has other processes
	hasLeaders    bool // some collection has statistics or a request

	// What the causes of collections are told by.
	lastCollection model.Time
	idleDelay      model.Time
	threadsRan     bool
	managers       map[model.ThreadID]model.ReasonID
	callers        sync.Map // by the range of a collection
}

// processesOf divides a run's streams among its processes. Without definitions, as in a killed log, there is one.
func processesOf(r *run, history *runHistory, streams []*stream) []*process {
	var processes []*process
	byCapset := map[uint32]*process{}
	for _, number := range slices.Sorted(maps.Keys(r.capsets)) {
		if set := r.capsets[number]; set.isProcess {
			byCapset[number] = &process{capset: *set, history: history}
			processes = append(processes, byCapset[number])
		}
	}
	if len(processes) == 0 {
		processes = []*process{{history: history}}
	}
	owners := map[uint16]*process{}
	for _, a := range r.assignments.Between(0, r.assignments.Len()) {
		if p := byCapset[a.capset]; p != nil {
			owners[a.number] = p
		}
	}
	for _, a := range r.assignments.Between(0, r.assignments.Len()) {
		if p, clock := owners[a.number], r.capsets[a.capset].wall; p != nil && p.wall.IsZero() {
			p.wall = clock
		}
	}
	for _, number := range slices.Sorted(maps.Keys(r.capsets)) {
		if processes[0].wall.IsZero() {
			processes[0].wall = r.capsets[number].wall
		}
	}
	slices.SortFunc(streams, func(a, b *stream) int { return cmp.Compare(a.number, b.number) })
	for _, s := range streams {
		p := cmp.Or(owners[s.number], processes[0])
		s.process = p
		p.streams = append(p.streams, s)
		if s.isCap() {
			p.caps = append(p.caps, s)
		}
	}
	disabled := history.disabledTimes()
	for _, p := range processes {
		p.disabled = disabled
		p.settle(len(processes) > 1)
	}
	return processes
}

// settle works out the process's extents and oldest generation from its streams.
func (p *process) settle(merged bool) {
	p.extent = model.Range{From: p.history.start, To: p.history.start}
	if merged {
		p.extent = model.Range{From: p.first, To: p.first}
	}
	measured, highest := -1, 1
	for _, s := range p.streams {
		if s.isCap() || !merged {
			p.extent.To = max(p.extent.To, s.reach)
		}
		if s.hasOldest {
			measured = max(measured, int(s.oldest))
		}
		p.hasLeaders = p.hasLeaders || s.collections.Len() > 0
		highest = max(highest, int(s.highest))
		p.threadsRan = p.threadsRan || s.lastStop != 0
		if s.collections.Len() > 0 {
			p.lastCollection = max(p.lastCollection, s.collections.Last().From)
		}
	}
	p.idleDelay = p.setup().IdleDelay()
	p.recorded = p.findRecorded()
	p.discountEarlierTotals()
	p.censuses = p.findCensuses()
	if p.censuses.Len() > 0 {
		for _, c := range p.caps {
			c.lane = withCensuses(&c.lane, p.censuses)
		}
	}
	switch {
	case p.generations > 0:
		p.oldest = p.generations - 1
	case measured >= 0:
		p.oldest = measured
	default:
		p.oldest = highest
	}
}

// coverage tells which capability's events end first, and how many capabilities the collections show to have none.
func coverage(streams []*stream) (first *stream, missing int) {
	caps := 0
	for _, s := range streams {
		missing = max(missing, int(s.mostThreads))
		if s.isCap() {
			caps++
			if first == nil || s.reach < first.reach {
				first = s
			}
		}
	}
	return first, max(missing-caps, 0)
}

func (p *process) findCompleteUntil(whole bool) model.Time {
	if whole {
		return model.Forever
	}
	if _, missing := coverage(p.streams); missing > 0 {
		return 0
	}
	until := model.Forever
	for _, c := range p.caps {
		until = min(until, c.lane.Extent().To)
	}
	return until
}

// hasGlobalStream reports whether the events of no capability belong to this process.
func (p *process) hasGlobalStream() bool { return len(p.streams) > len(p.caps) }

func (p *process) program() string {
	if len(p.args) == 0 {
		return ""
	}
	return path.Base(strings.ReplaceAll(p.args[0], `\`, "/"))
}

// version is the runtime's name without its build flavour: "GHC 9.0.2".
func (p *process) version() string {
	name, _, _ := strings.Cut(p.runtime, " ")
	if version, isGHC := strings.CutPrefix(name, "GHC-"); isGHC {
		return "GHC " + version
	}
	return cmp.Or(name, p.history.version)
}

// atLeast reports whether the runtime is known to be this GHC or a later one.
func (p *process) atLeast(major, minor int) bool {
	var version [2]int
	_, err := fmt.Sscanf(p.runtime, "GHC-%d.%d", &version[0], &version[1])
	return err == nil && slices.Compare(version[:], []int{major, minor}) >= 0
}

// flags returns the runtime's options from the command line.
func (p *process) flags() (flags []string) {
	inside := false
	for _, arg := range p.args {
		switch {
		case arg == "--RTS" || arg == "--":
			return flags
		case arg == "+RTS" || arg == "-RTS":
			inside = arg == "+RTS"
		case inside:
			flags = append(flags, arg)
		}
	}
	return flags
}

// findRecorded returns the extent without the time before the record begins, as in a cut, or a log that was started late.
// In a whole log the capabilities' buffers are opened by the time they are created.
func (p *process) findRecorded() model.Range {
	const slack = model.Millisecond
	recorded := model.Range{From: p.extent.To, To: p.extent.To}
	for _, c := range p.caps {
		if !c.started {
			continue
		}
		start := c.lane.Extent().From
		if start <= max(c.created, p.extent.From)+slack {
			return p.extent
		}
		recorded.From = min(recorded.From, start)
	}
	if recorded.Length() == 0 {
		return p.extent
	}
	return recorded
}

// counted is the part of r over which to read running totals, which have been counting since before the record.
func (p *process) counted(r model.Range) model.Range {
	if p.recorded != p.extent {
		r.From = max(r.From, p.recorded.From)
	}
	return r
}

func (p *process) setup() rules.Runtime {
	flags := p.flags()
	marked := p.history.nonmoving.Marked()
	return rules.Runtime{
		AllocationArea: p.allocationArea, MaxHeap: p.maxHeap, Generations: p.generations, Flags: flags, AtLeast: p.atLeast,
		Nonmoving: marked || slices.Contains(flags, "-xn") || slices.Contains(flags, "--nonmoving-gc"),
	}
}

func (p *process) run() model.Run {
	run := model.Run{Range: p.extent}
	if !p.wall.IsZero() {
		run.Wall = p.wall.Add(time.Duration(p.extent.From))
	}
	return run
}

func processFacts(processes []*process) (sections []model.Section) {
	for _, p := range processes {
		section := model.Section{Title: p.title}
		section.Add("Runtime", model.Text(cmp.Or(p.runtime, p.history.version)))
		section.Add("Command", model.Text(cmp.Or(strings.Join(p.args, " "), p.history.invocation)))
		if p.pid != 0 {
			section.Add("Process ID", model.UnitID.Of(float64(p.pid)))
		}
		if p.parent != 0 {
			section.Add("Parent process ID", model.UnitID.Of(float64(p.parent)))
		}
		if wall := p.run().Wall; !wall.IsZero() {
			section.Add("Started", model.Text(wall.Format("2006-01-02 15:04:05.000 MST")))
		}
		section.Add("Capabilities", model.Count(len(p.caps)))
		if p.generations > 0 {
			section.Add("Generations", model.Count(p.generations))
			section.Add("Allocation area", model.Bytes(p.allocationArea))
		}
		if p.maxHeap > 0 {
			section.Add("Heap limit", model.Bytes(p.maxHeap))
		}
		if p.environment > 0 {
			section.Add("Environment", model.Count(p.environment).With("variables, not shown"))
		}
		if p.history.restarts > 0 {
			section.Add("Restarts of the logging", model.Count(p.history.restarts))
		}
		sections = append(sections, section)
	}
	return sections
}
