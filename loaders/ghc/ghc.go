// Package ghc turns GHC eventlogs into the model.
//
// Loading is one pass. A scanner cuts blocks into pages and picks out the events that matter; a state machine for each
// capability then builds its lane and pairs its collections, in the order of the file. Nothing in that pass depends on
// another capability or on the global block, which usually comes last. A snapshot joins the capabilities into
// processes. All that needs events in order of time (threads, spans, profiles) is replayed from the pages on first use.
package ghc

import (
	"context"
	"fmt"
	"io"
	"slices"

	"fermata/loaders/decode"
	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/loaders/ghc/markers"
	"fermata/loaders/ghc/nonmoving"
	"fermata/loaders/ghc/spans"
	"fermata/loaders/secret"
	"fermata/model"
	"fermata/model/sched/threadlog"
)

const (
	maxStreams = 1 << 17 // over all runs; one run can have 65,535 capabilities
	maxRuns    = 1000
	// filledCaps bounds the capabilities that are inferred from a higher number, which damage could make absurd.
	filledCaps = 256
	// packedFrom is the size of log from which lanes are packed. Until then they take about a quarter of it.
	packedFrom = 512 << 20
)

// Format returns the eventlog format.
func Format() decode.Format {
	return decode.Format{
		Description: "GHC eventlogs (+RTS -l)",
		Detect:      eventlog.Detect,
		New:         func(input io.ReaderAt) decode.Decoder { return newDecoder(input) },
	}
}

// contents is what loading gathers across streams. A copy is a snapshot.
type contents struct {
	input     io.ReaderAt
	size      int64 // of the input so far
	secrets   secret.Policy
	pages     model.Column[model.Page] // of all the streams
	segments  []*ordered.Block         // the first after each header
	types     ordered.Types
	total     int64 // events
	end       model.Time
	ownLabels bool // the program labels its threads, and so cares which is which
	hasSpans  bool
	finished  bool
}

func (c *contents) has(ids ...eventlog.ID) bool { return slices.ContainsFunc(ids, c.types.Has) }

func (c *contents) isCheap() bool { return c.total <= cheapEvents }

// recordsCollections tells a log without pauses from one that was not asked for them: a runtime that logs collections
// describes its heap at the start, and collects at exit.
func (c *contents) recordsCollections() bool {
	return c.has(eventlog.GCStart, eventlog.GCStatsGHC, eventlog.HeapInfoGHC)
}

type decoder struct {
	contents
	scanner     *ordered.Scanner
	packFrom    int64
	notices     model.Notices
	streams     []*stream
	runs        []*run
	written     map[*stream]bool // the streams with a block in the last segment
	managers    map[model.ThreadID]model.ReasonID
	labelCount  int
	markerTimes markers.Times

	// What one snapshot leaves for the next.
	lists   memo[joinedLists]
	markers memo[*model.Markers]
	labels  memo[func() threadlog.Labels]
	heapMap nonmoving.SegmentMap
}

func newDecoder(input io.ReaderAt) *decoder {
	texts := ordered.TypesOf(eventlog.ThreadLabel, eventlog.UserMarker).Union(messageTypes())
	loaded := ordered.TypesOf(eventlog.CreateThread, eventlog.RunThread, eventlog.StopThread, eventlog.SparkCounters,
		eventlog.GCStart, eventlog.GCEnd, eventlog.RequestSeqGC, eventlog.RequestParGC, eventlog.GCIdle, eventlog.GCWork,
		eventlog.GCDone, eventlog.GCStatsGHC, eventlog.HeapAllocated, eventlog.HeapSize, eventlog.HeapLive,
		eventlog.BlocksSize, eventlog.MemReturn, eventlog.Startup, eventlog.CapCreate, eventlog.CapDelete,
		eventlog.CapDisable, eventlog.CapEnable, eventlog.CapsetCreate, eventlog.CapsetAssignCap, eventlog.RTSIdentifier,
		eventlog.ProgramArgs, eventlog.ProgramEnv, eventlog.OSProcessPID, eventlog.OSProcessPPID, eventlog.WallClockTime,
		eventlog.HeapInfoGHC, eventlog.TaskCreate, eventlog.Version, eventlog.ProgramInvocation, eventlog.LogMsg,
		eventlog.EdenStartReceive, eventlog.EdenEndReceive, eventlog.HeapProfSampleBegin, eventlog.NonmovingHeapCensus,
		eventlog.ConcMarkBegin, eventlog.ConcMarkEnd, eventlog.ConcSyncBegin, eventlog.ConcSyncEnd,
		eventlog.ConcSweepBegin, eventlog.ConcSweepEnd)
	return &decoder{
		contents: contents{input: input},
		scanner:  ordered.NewScanner(input, loaded.Union(texts), texts),
		packFrom: packedFrom,
		managers: map[model.ThreadID]model.ReasonID{},
	}
}

// SetSecrets implements decode.SecretKeeper.
func (d *decoder) SetSecrets(policy secret.Policy) { d.secrets = policy }

// Advance implements decode.Decoder.
func (d *decoder) Advance(ctx context.Context, size int64, last bool) error {
	if d.finished {
		return nil
	}
	d.size = size
	if err := d.scanner.Advance(ctx, size, last, d.addBlock); err != nil {
		return err
	}
	if last {
		d.finishRun()
		d.finished = true
	}
	return nil
}

func (d *decoder) addBlock(block *ordered.Scanned) error {
	if block.Damage != 0 {
		d.lose(block.Block.Block)
		return nil
	}
	if notice, found := block.Impossible("skipped"); found {
		d.notices.Add(notice)
	}
	pages := slices.DeleteFunc(block.Pages, func(page ordered.ScannedPage) bool { return page.Stray })
	if len(d.segments) == 0 || block.Segment != d.segments[len(d.segments)-1].Segment {
		if len(pages) == 0 && len(d.runs) > 0 {
			return nil // only events can tell whether the clock has started again
		}
		if err := d.openSegment(block.Block, pages); err != nil {
			return err
		}
	}
	s := d.stream(block.Cap)
	if len(d.streams) > maxStreams {
		return fmt.Errorf("the eventlog has more than %s capabilities over all its runs", model.Count(maxStreams))
	}
	block.Stream = s.index
	d.written[s] = true
	s.openBlock(block.Block, pages)
	if d.size > d.packFrom {
		s.lane.Pack()
	}
	for i := range pages {
		d.addPage(s, &pages[i].Page)
		for k := range pages[i].Steps {
			step := &pages[i].Steps[k]
			switch t := s.zero + model.Time(step.Time); step.ID {
			case eventlog.RunThread:
				s.runThread(t, step.Thread())
			case eventlog.StopThread:
				s.stopThread(t, fitted(block.Status(step)))
			default:
				d.note(s, t, step.ID, block.Payload(step))
			}
		}
	}
	return nil
}

func (d *decoder) addPage(s *stream, page *ordered.Page) {
	s.pages.Append(*page)
	d.pages.Append(s.page(s.pages.Len() - 1))
	s.reach = max(s.reach, d.pages.Last().Last)
	d.end = max(d.end, s.reach)
	d.total += int64(page.Events)
	d.types = d.types.Union(*page.Types)
}

// note takes in any event but a thread's run or stop.
func (d *decoder) note(s *stream, t model.Time, id eventlog.ID, payload fields) {
	switch id {
	case eventlog.ThreadLabel:
		d.noteLabel(s.run, payload)
	case eventlog.UserMarker:
		d.markerTimes.Add(t)
	case eventlog.UserMsg, eventlog.UserBinaryMsg:
		d.hasSpans = d.hasSpans || new(spans.Edge).Parse(id, payload)
	case eventlog.CapCreate:
		if number := payload.u16(); number != eventlog.NoCap {
			d.stream(number).created = t
		}
	case eventlog.Startup:
		if count := payload.u16(); count > 0 {
			d.stream(min(count, filledCaps) - 1)
		}
	default:
		if !s.note(t, id, payload) {
			d.runs[s.run].note(t, id, payload)
		}
	}
}

// lose reports damage, and ends what the lost events would have ended.
func (d *decoder) lose(block eventlog.Block) {
	message := block.Problem()
	if (block.Damage == eventlog.Cut || block.Damage == eventlog.Unfinished) && d.total > 0 {
		message += d.whereDataEnds()
	}
	d.notices.Add(model.NoticeAt(block.Offset, message))
	if len(d.runs) == 0 {
		return
	}
	r := d.runs[len(d.runs)-1]
	r.damaged = true
	if s := r.streams[block.Cap]; s != nil {
		s.interrupt()
	}
}

// whereDataEnds words what an early end has cost. Each capability has its own buffer, so they end at different times.
func (d *decoder) whereDataEnds() string {
	words := "; the data ends at " + d.end.Precise(model.Microsecond)
	first, missing := coverage(d.streams[d.runs[len(d.runs)-1].streams[eventlog.NoCap].index:])
	if first != nil && first.reach < d.end-d.end/100 {
		words += fmt.Sprintf(", but capability %d's at %s", first.number, first.reach.Precise(model.Microsecond))
	}
	if missing > 0 {
		words += ", and there is none for at least " + model.Counted(missing, "more capability")
	}
	return words
}

// openSegment starts a new run if the clock has started again, and otherwise carries on after a gap in the logging.
func (d *decoder) openSegment(first *ordered.Block, pages []ordered.ScannedPage) error {
	restarted := len(d.runs) == 0
	if !restarted {
		r := d.runs[len(d.runs)-1]
		restarted = first.StartsOver(pages[0].Earliest, uint64(d.end-r.start))
		if !restarted {
			r.restarts++
			for s := range d.written {
				s.interrupt()
			}
		}
	}
	if restarted {
		if len(d.runs) == maxRuns || d.end > model.Forever/2 {
			return fmt.Errorf("the eventlog holds more than %d runs of a program, or more than 36 years", maxRuns)
		}
		d.finishRun()
		d.runs = append(d.runs, newRun(d.end, d.secrets))
		d.stream(eventlog.NoCap)
	}
	d.written = map[*stream]bool{}
	d.segments = append(d.segments, first)
	return nil
}

// stream returns a stream of the current run. Capabilities are numbered from zero, so one implies those below it.
func (d *decoder) stream(number uint16) *stream {
	r := d.runs[len(d.runs)-1]
	s := r.streams[number]
	if s == nil {
		if number > 0 && number < filledCaps {
			d.stream(number - 1)
		}
		s = newStream(len(d.streams), len(d.runs)-1, number, r.start)
		r.streams[number], d.streams = s, append(d.streams, s)
	}
	return s
}

func (d *decoder) finishRun() {
	if len(d.runs) == 0 {
		return
	}
	r := d.runs[len(d.runs)-1]
	for number, s := range r.streams {
		end, deleted := r.deleted[number]
		switch {
		case r.damaged && !deleted:
			end = s.reach
		case !deleted:
			end = d.end
		}
		s.finish(end, !r.damaged)
	}
}
