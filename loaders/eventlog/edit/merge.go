package edit

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"fermata/loaders/decode"
	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
)

// Input is a log to merge.
type Input struct {
	Name string // for remarks and errors
	Log  *ordered.Log
}

// MergeOptions changes what [Merge] does.
type MergeOptions struct {
	AlignStarts bool // start every log at zero, and not when its wall clock says
	Environment bool // keep environment variables, and arguments that look like credentials
}

// member is one run of one input.
type member struct {
	*ordered.Run
	numbering
	name string
}

type merger struct {
	output
	options MergeOptions
	used    roleNumbers
	tasks   taskHistory
	jobs    decode.Pipeline[copyJob]
}

// Merge writes one log that holds all the inputs side by side, each with its own capabilities, threads and cost centres.
// It returns remarks on how they were aligned.
//
// Blocks may come in any order, so nothing is sorted: each input's blocks are renumbered and written in turn.
func Merge(ctx context.Context, w io.Writer, inputs []Input, options MergeOptions) (remarks []string, err error) {
	var members []*member
	var runs []*ordered.Run
	for _, input := range inputs {
		for _, run := range input.Log.Runs {
			members = append(members, &member{Run: run, name: input.Name, numbering: numbering{moved: map[identity]uint64{}}})
			runs = append(runs, run)
		}
	}
	if !options.AlignStarts {
		remarks = align(members)
	}

	header := unitedHeader(runs, eventlog.CapsetCreate, eventlog.CapsetAssignCap)
	m := merger{output: output{Writer: eventlog.NewWriter(w, header), converter: converter{to: header}}, options: options}
	m.jobs.Cores = ordered.Cores
	identities := identityTable{taken: map[identity]bool{}}
	// Those with only perf events go last, when the capabilities of their threads are known.
	processes := slices.DeleteFunc(slices.Clone(members), (*member).onlyPerf)
	for i, next := range append(processes, slices.DeleteFunc(members, func(m *member) bool { return !m.onlyPerf() })...) {
		if err := m.add(ctx, next, &identities, i >= len(processes)); err != nil {
			return remarks, fmt.Errorf("%s: %w", next.name, err)
		}
	}
	return remarks, m.close()
}

// align sets each member's shift in time.
func align(members []*member) (remarks []string) {
	clocked := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.Wall.IsZero() })
	slices.SortStableFunc(clocked, func(a, b *member) int { return a.Wall.Compare(b.Wall) })
	var end uint64
	for i, m := range clocked {
		shift := uint64(m.Wall.Sub(clocked[0].Wall))
		if i > 0 && shift > end {
			remarks = append(remarks, fmt.Sprintf("%s starts %s after the logs before it end; --align-starts puts them side by side",
				m.name, model.Time(min(time.Duration(shift-end), time.Duration(model.Forever)))))
		}
		m.shift[eventlog.RoleTime] = shift
		end = max(end, shift+m.Last)
	}
	partner := slices.IndexFunc(members, func(m *member) bool { return !m.onlyPerf() })
	for _, m := range members {
		switch {
		case !m.Wall.IsZero():
		case m.onlyPerf() && partner >= 0: // it was converted to that program's clock
			m.shift[eventlog.RoleTime] = members[partner].shift[eventlog.RoleTime]
		default:
			remarks = append(remarks, m.name+" has no wall clock, so it starts with the earliest log")
		}
	}
	return remarks
}

func (m *merger) add(ctx context.Context, next *member, identities *identityTable, perf bool) error {
	start := next.shift[eventlog.RoleTime]
	next.shift = m.used
	next.shift[eventlog.RoleTime] = start
	process, err := m.survey(ctx, next, identities, perf)
	if err != nil {
		return err
	}
	if perf {
		return m.addPerf(ctx, next)
	}
	if err := m.copyBlocks(ctx, next); err != nil {
		return err
	}
	m.completeProcess(next, process)
	if next.Partial() {
		m.notePartial(start)
	}
	return m.err
}

// process is what a member says of its capability sets, in its own numbers.
type process struct {
	capsets  map[uint64]bool // true for an operating system process
	assigned map[uint16]bool // the capabilities that are in such a set
}

// survey reads the rare events that have to be known before a member is copied.
func (m *merger) survey(ctx context.Context, next *member, identities *identityTable, perf bool) (process, error) {
	types := ordered.TypesOf(eventlog.CapsetCreate, eventlog.CapsetAssignCap)
	isIdentity := func(role eventlog.Role) bool {
		return role == eventlog.RoleCounter || !perf && (role == eventlog.RoleTask || role == eventlog.RoleKernelThread)
	}
	for layout := range eventlog.Layouts() {
		if slices.ContainsFunc(layout.Fields, func(f eventlog.Field) bool { return isIdentity(f.Role) }) {
			types.Add(layout.ID)
		}
	}
	found := process{capsets: map[uint64]bool{}, assigned: map[uint16]bool{}}
	var sets [][2]uint64
	err := next.Each(ctx, ordered.Select(types), func(item *ordered.Item) {
		item.Renumber(func(role eventlog.Role, number uint64) uint64 {
			if isIdentity(role) {
				identities.claim(&next.numbering, role, number)
			}
			return number
		})
		switch item.ID {
		case eventlog.CapsetCreate:
			found.capsets[item.Number("capset")] = item.Number("type") == eventlog.CapsetOSProcess
		case eventlog.CapsetAssignCap:
			sets = append(sets, [2]uint64{item.Number("capset"), item.Number("cap")})
		default:
			m.tasks.note(item.Event, &next.numbering)
		}
	})
	for _, set := range sets {
		if found.capsets[set[0]] {
			found.assigned[uint16(set[1])] = true
		}
	}
	return found, err
}

// completeProcess puts in a process the capabilities of a log that was killed or is too old to say, so that they stay
// apart from the other members'.
func (m *merger) completeProcess(next *member, found process) {
	loose := map[uint16]bool{}
	for page := range next.Pages() {
		if capability := page.Block.Cap; capability != eventlog.NoCap && !found.assigned[capability] {
			loose[capability] = true
		}
	}
	if len(loose) == 0 {
		return
	}
	start, capset := next.shift[eventlog.RoleTime], uint64(0) // the runtime's own number for its process
	if isProcess, created := found.capsets[0]; created && !isProcess {
		capset = slices.Max(slices.Collect(maps.Keys(found.capsets))) + 1
	}
	isProcess := found.capsets[capset]
	capset = next.apply(eventlog.RoleCapset, capset, &m.used)
	if !isProcess {
		m.invent(eventlog.CapsetCreate, eventlog.NoCap, start, capset, eventlog.CapsetOSProcess)
	}
	for _, capability := range slices.Sorted(maps.Keys(loose)) {
		m.invent(eventlog.CapsetAssignCap, eventlog.NoCap, start, capset, next.apply(eventlog.RoleCap, uint64(capability), &m.used))
	}
}

// admit reports whether an event is copied. An environment stays, so that no event is lost, but is emptied.
func (m *merger) admit(event *eventlog.Event) bool {
	const capsetSize = 4
	switch {
	case m.options.Environment:
	case event.ID == eventlog.ProgramEnv:
		event.Payload = event.Payload[:min(len(event.Payload), capsetSize)]
	default:
		*event = event.WithoutSecrets()
	}
	return event.ID != eventlog.BlockMarker
}
