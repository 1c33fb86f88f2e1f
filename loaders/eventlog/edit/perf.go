package edit

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

// onlyPerf recognises a log that was converted from Linux perf, whose events name kernel threads and no capabilities.
func (m *member) onlyPerf() bool {
	types := m.Types()
	return types.Meets(ordered.TypesOf(eventlog.PerfName, eventlog.PerfCounter, eventlog.PerfTracepoint)) &&
		!types.Meets(ordered.TypesOf(eventlog.RunThread, eventlog.GCStart, eventlog.TaskCreate))
}

// placement is a kernel thread's arrival on a capability, or its leaving for NoCap.
type placement struct {
	time       uint64
	capability uint16
}

// taskHistory knows where each kernel thread was at each time, in the numbers of the merged log.
type taskHistory struct {
	threads    map[uint64]uint64      // the kernel thread of each task
	placements map[uint64][]placement // by kernel thread, in the order of time
}

func (h *taskHistory) note(e eventlog.Event, n *numbering) {
	if h.threads == nil {
		h.threads, h.placements = map[uint64]uint64{}, map[uint64][]placement{}
	}
	field := func(name string, role eventlog.Role) uint64 { return n.apply(role, e.Number(name), new(roleNumbers)) }
	next := placement{e.Time + n.shift[eventlog.RoleTime], eventlog.NoCap}
	switch e.ID {
	case eventlog.TaskCreate:
		h.threads[field("task", eventlog.RoleTask)] = field("kernel_thread", eventlog.RoleKernelThread)
		next.capability = uint16(field("cap", eventlog.RoleCap))
	case eventlog.TaskMigrate:
		next.capability = uint16(field("new_cap", eventlog.RoleCap))
	case eventlog.TaskDelete:
	default:
		return
	}
	if thread, known := h.threads[field("task", eventlog.RoleTask)]; known {
		h.placements[thread] = append(h.placements[thread], next)
	}
}

func (h *taskHistory) capabilityOf(thread, time uint64) uint16 {
	placements := h.placements[thread]
	if later := sort.Search(len(placements), func(i int) bool { return placements[i].time > time }); later > 0 {
		return placements[later-1].capability
	}
	return eventlog.NoCap
}

// addPerf gives each perf event the capability that its kernel thread was on.
func (m *merger) addPerf(ctx context.Context, next *member) error {
	renumber := func(role eventlog.Role, number uint64) uint64 { return next.apply(role, number, &m.used) }
	all := ordered.Select(ordered.AllTypes())
	return ordered.Walk(ctx, next.Pages(), all, nil, func(batch *ordered.Batch, items *[]ordered.Item) error {
		*items = (*items)[:0]
		for i := range batch.Len() {
			item := *batch.At(i)
			if !m.admit(&item.Event) {
				continue
			}
			if !item.Renumber(renumber) {
				return errTooMany
			}
			item.Time += next.shift[eventlog.RoleTime]
			item.Cap = eventlog.NoCap
			if thread, found := item.Get("kernel_thread"); found {
				item.Cap = m.tasks.capabilityOf(thread.Number, item.Time)
			}
			*items = append(*items, item)
		}
		slices.SortStableFunc(*items, func(a, b ordered.Item) int { return cmp.Compare(a.Cap, b.Cap) })
		for _, item := range *items {
			m.from = item.Block.Header
			m.write(item.Event)
		}
		return m.err
	})
}
