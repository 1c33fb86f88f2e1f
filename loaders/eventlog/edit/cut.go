package edit

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
)

// CutOptions changes what [Cut] does.
type CutOptions struct {
	FromZero    bool // count times from the start of the range, and not as the original does
	Environment bool // keep environment variables, and arguments that look like credentials
}

// Cutter returns what a trace of the first size bytes of input offers as its Cut. That counts from zero, so that
// a window which opens the result is filled by it.
func Cutter(input io.ReaderAt, size int64) func(context.Context, io.Writer, model.Range) error {
	return func(ctx context.Context, w io.Writer, r model.Range) error {
		log, err := ordered.Scan(ctx, input, size)
		if err != nil {
			return err
		}
		return Cut(ctx, w, log, r, CutOptions{FromZero: true})
	}
}

// Cut writes a range of a log's axis as a log of its own.
//
// The definitions and labels that the range relies on come first. Threads and tasks that are alive at its start are
// created there, and brought to the state that they were in. A thread that is running at its end is stopped there.
// A collection or a heap census belongs to the range that it starts in, and is kept whole.
func Cut(ctx context.Context, w io.Writer, log *ordered.Log, r model.Range, options CutOptions) error {
	if r.Length() == 0 {
		return errors.New("the range is empty: it must end after it starts")
	}
	written := false
	for _, run := range log.Runs {
		span, found := ordered.Within(r, run.Start, ordered.AllTypes())
		if !found || span.From > run.Last {
			continue
		}
		span.Through = min(span.Through, run.Last) // in a new block, an impossible time would pass for true
		header := unitedHeader([]*ordered.Run{run})
		c := cutter{output: output{Writer: eventlog.NewWriter(w, header), converter: converter{to: header}}, span: span, options: options}
		if options.FromZero {
			c.origin = span.From
		}
		if err := c.cut(ctx, run); err != nil {
			return err
		}
		written = true
	}
	if !written {
		return fmt.Errorf("the log ends at %s, before the range starts", log.Axis("").Duration)
	}
	return nil
}

type cutter struct {
	output
	options CutOptions
	span    ordered.Selection
	lanes   map[uint16]*lane
	totals  map[uint32]eventlog.Event // at the start of the range, by totalKey
	late    bool                      // the log begins after the program, so a total that is not known by then is not zero
}

// lane is the state of one capability, or of the global events, in the order of the file.
type lane struct {
	running uint32
	// The runtime stamps the end of a collection earlier than the statistics that it writes before it, and writes
	// biographical censuses at exit, so time alone would tear both apart.
	group     eventlog.ID // the event that opened the collection or census in progress
	grouped   bool
	keepGroup bool
}

func (c *cutter) cut(ctx context.Context, run *ordered.Run) error {
	opening, err := c.readOpening(ctx, run)
	if err != nil {
		return err
	}
	c.lanes = map[uint16]*lane{}
	c.totals = opening.totals
	c.late = !opening.fromStart
	c.writeOpening(opening)
	if run.Partial() {
		c.notePartial(c.span.From)
	}
	var data []byte
	for page := range run.Pages() {
		if !c.needs(page) {
			continue
		}
		data, err = ordered.Read(data[:0], []*ordered.Page{page}, c.copyPage)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	c.from = nil
	if c.span.Through < run.Last {
		c.stopThreads()
		// A log ends at its last event. Without this one, idle time at the end of the range would be in no figure.
		c.output.write(eventlog.Event{
			ID: eventlog.LogMsg, Cap: eventlog.NoCap, Time: c.span.Through, Payload: []byte("fermata: the cut ends here"),
		})
	}
	return c.close()
}

func totalKey(e eventlog.Event) uint32 { return uint32(e.Cap)<<16 | uint32(e.ID) }

// write leaves out secrets. It restarts running totals along with the clock, or all that came before would seem to
// happen in the range.
func (c *cutter) write(e eventlog.Event) {
	if !c.options.Environment {
		if e.ID == eventlog.ProgramEnv {
			return
		}
		e = e.WithoutSecrets()
	}
	before, counting := c.totals[totalKey(e)]
	if c.late && !counting && (e.ID == eventlog.HeapAllocated || e.ID == eventlog.SparkCounters) {
		before, counting = e, true
		before.Payload = slices.Clone(e.Payload)
		c.totals[totalKey(e)] = before
	}
	if counting && c.origin > 0 {
		from, to := 0, 6*8 // the last spark counter is a level, not a total
		if e.ID == eventlog.HeapAllocated {
			from, to = 4, 12
		}
		e.Payload = slices.Clone(e.Payload)
		for at := from; at+8 <= min(to, len(e.Payload), len(before.Payload)); at += 8 {
			total := binary.BigEndian.Uint64(e.Payload[at:])
			binary.BigEndian.PutUint64(e.Payload[at:], total-min(total, binary.BigEndian.Uint64(before.Payload[at:])))
		}
	}
	c.output.write(e)
}

func (c *cutter) lane(capability uint16) *lane {
	if c.lanes[capability] == nil {
		c.lanes[capability] = new(lane)
	}
	return c.lanes[capability]
}

// needs reports whether a page holds events of the range, or the start or the rest of a group that may.
func (c *cutter) needs(page *ordered.Page) bool {
	return page.Latest >= c.span.From && page.Earliest <= c.span.Through || c.lane(page.Block.Cap).grouped ||
		page.Earliest <= c.span.Through && page.Types.Meets(groupOpeners) ||
		page.Types.Has(eventlog.HeapBioProfSampleBegin)
}

var (
	groupOpeners = ordered.TypesOf(eventlog.GCStart, eventlog.HeapProfSampleBegin, eventlog.HeapBioProfSampleBegin)
	collection   = ordered.TypesOf(eventlog.GCWork, eventlog.GCIdle, eventlog.GCDone, eventlog.GCGlobalSync,
		eventlog.GCStatsGHC, eventlog.MemReturn, eventlog.GCEnd)
	census = ordered.TypesOf(eventlog.HeapProfSampleCostCentre, eventlog.HeapProfSampleString, eventlog.HeapProfSampleEnd)
)

func (c *cutter) copyPage(page *ordered.Page, cursor eventlog.Cursor) error {
	c.from = page.Block.Header
	lane := c.lane(page.Block.Cap)
	c.NoteOpened(page.Block.Cap, max(page.Block.Opened, c.span.From)-c.origin)
	for cursor.Next() {
		event := cursor.Event(page.Block.Cap)
		if !c.keeps(lane, event) || event.ID == eventlog.BlockMarker {
			continue
		}
		if lane.group == eventlog.HeapBioProfSampleBegin {
			event.Time = min(event.Time, c.span.Through)
		}
		lane.running = ordered.RunningAfter(lane.running, event.ID, event.Thread())
		c.write(event)
	}
	return c.err
}

func (c *cutter) keeps(lane *lane, e eventlog.Event) bool {
	inside := func(time uint64) bool { return c.span.From <= time && time <= c.span.Through }
	switch {
	case groupOpeners.Has(e.ID):
		start := e.Time
		if e.ID == eventlog.HeapBioProfSampleBegin {
			start = e.Number("time")
		}
		lane.group = e.ID
		lane.grouped = true
		lane.keepGroup = inside(start)
		return lane.keepGroup
	case lane.grouped && (lane.group == eventlog.GCStart && collection.Has(e.ID) || lane.group != eventlog.GCStart && census.Has(e.ID)):
		lane.grouped = e.ID != eventlog.GCEnd && e.ID != eventlog.HeapProfSampleEnd
		// Without its statistics, the end of an earlier collection is counted by nobody.
		return lane.keepGroup || lane.group == eventlog.GCStart && e.ID != eventlog.GCStatsGHC && inside(e.Time)
	}
	return inside(e.Time)
}
