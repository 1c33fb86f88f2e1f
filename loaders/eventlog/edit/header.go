// Package edit makes new eventlogs from old ones: [Merge] joins logs, and [Cut] takes a range of time from one.
// Neither carries environment variables or credentials over unless it is asked to.
package edit

import (
	"encoding/binary"
	"maps"
	"slices"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

// unitedHeader declares every type that occurs in the runs, at a size that holds all its forms, and the extra types.
func unitedHeader(runs []*ordered.Run, extra ...eventlog.ID) *eventlog.Header {
	types := map[eventlog.ID]eventlog.EventType{}
	for _, run := range runs {
		for _, segment := range run.Segments {
			for _, declared := range segment.Header.Types {
				if !segment.Types.Has(declared.ID) || declared.ID == 0xFFFF {
					continue
				}
				size, _ := segment.Header.Size(declared.ID)
				if earlier, found := types[declared.ID]; found {
					size = unitedSize(declared.ID, int(earlier.Size), size)
					declared = earlier
				}
				declared.Size = uint16(size)
				types[declared.ID] = declared
			}
		}
	}
	// Readers tell how stop statuses are numbered by the first two of these.
	for _, id := range append(extra, eventlog.UserMarker, eventlog.HackBugT9003, eventlog.LogMsg) {
		standard := id.Layout().Declaration()
		if declared, found := types[id]; !found || eventlog.LayoutFor(id, int(declared.Size)) == nil || standard.Size == eventlog.Variable {
			types[id] = standard
		}
	}
	types[eventlog.BlockMarker] = eventlog.BlockMarker.Layout().Declaration()
	return eventlog.NewHeader(slices.SortedFunc(maps.Values(types), func(a, b eventlog.EventType) int { return int(a.ID) - int(b.ID) }))
}

// unitedSize pads only what has a known layout. For anything else, each event gets its own length.
func unitedSize(id eventlog.ID, a, b int) int {
	if layout := id.Layout(); a != b && (layout == nil || layout.Declaration().Size == eventlog.Variable) {
		return eventlog.Variable
	}
	return max(a, b)
}

// converter turns events that follow one header into events that follow another.
type converter struct {
	from, to *eventlog.Header
	scratch  []byte
}

// convert may change the payload in place. The result lasts until the next call.
func (c *converter) convert(e *eventlog.Event) {
	if e.ID == eventlog.StopThread && c.from.ShiftsStatuses() && e.Layout() != nil {
		status, _ := e.Layout().Part(e.Payload, e.Layout().Index("status"))
		binary.BigEndian.PutUint16(status, uint16(c.from.StatusOf(e.Payload)))
	}
	if size, _ := c.to.Size(e.ID); size != eventlog.Variable && size != len(e.Payload) {
		c.resize(e, size)
	}
}

func (c *converter) resize(e *eventlog.Event, size int) {
	old := *e
	c.scratch = append(c.scratch[:0], old.Payload...)
	if old.Layout() != nil && old.Layout() != eventlog.LayoutFor(e.ID, size) { // the census, whose first field grew
		c.scratch = append(binary.BigEndian.AppendUint16(c.scratch[:0], 1<<old.Number("log_block_size")), old.Payload[1:]...)
	}
	c.scratch = append(c.scratch, make([]byte, max(size-len(c.scratch), 0))...)
	e.Payload = c.scratch[:size]

	if _, recorded := old.Get("par_balanced"); e.ID == eventlog.GCStatsGHC && !recorded {
		if part, found := e.ID.Layout().Part(e.Payload, e.ID.Layout().Index("par_balanced")); found {
			binary.BigEndian.PutUint64(part, balancedBytes(old))
		}
	}
}

// balancedBytes gives a collection of GHC 8.2 or earlier the work balance that its own runtime would have reported.
// Zero would say that one thread did everything.
func balancedBytes(stats eventlog.Event) uint64 {
	threads := float64(stats.Number("threads"))
	most := float64(stats.Number("par_max"))
	total := float64(stats.Number("par_total"))
	if threads < 2 || most == 0 {
		return 0
	}
	return uint64(total * min(max((total/most-1)/(threads-1), 0), 1))
}

// output is a log that is being written. It keeps its first error.
type output struct {
	*eventlog.Writer
	converter
	origin uint64 // the time that becomes zero
	err    error
}

func (o *output) write(e eventlog.Event) {
	if o.origin > 0 {
		o.rebase(&e)
	}
	o.convert(&e)
	if o.err == nil {
		o.err = o.Write(e)
	}
}

// rebase moves an event from before the origin up to it.
func (o *output) rebase(e *eventlog.Event) {
	if e.ID == eventlog.WallClockTime && e.Time < o.origin && e.Layout() != nil {
		nanoseconds := e.Number("nanoseconds") + o.origin - e.Time
		*e, _ = eventlog.NewEvent(e.ID, e.Cap, e.Time, eventlog.Value{Number: e.Number("capset")}, // each fits its field
			eventlog.Value{Number: e.Number("seconds") + nanoseconds/1e9}, eventlog.Value{Number: nanoseconds % 1e9})
	}
	e.Time -= min(e.Time, o.origin)
	e.Renumber(func(role eventlog.Role, number uint64) uint64 {
		if role == eventlog.RoleTime {
			number -= min(number, o.origin)
		}
		return number
	})
}

// invent writes an event that the input implies and does not hold.
func (o *output) invent(id eventlog.ID, capability uint16, time uint64, numbers ...uint64) {
	values := make([]eventlog.Value, len(numbers))
	for i, number := range numbers {
		values[i].Number = number
	}
	if event, err := eventlog.NewEvent(id, capability, time, values...); err == nil {
		o.write(event)
	} else if o.err == nil {
		o.err = err
	}
}

func (o *output) notePartial(time uint64) {
	o.write(eventlog.Event{ID: eventlog.LogMsg, Cap: eventlog.NoCap, Time: time, Payload: []byte(ordered.PartialNote)})
}

func (o *output) close() error {
	if o.err != nil {
		return o.err
	}
	return o.Close()
}
