// Package ghc turns GHC eventlogs into the model.
//
// Loading is one pass. Workers cut blocks into pages and pick out the events that matter; one state machine for each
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
	"fermata/loaders/ghc/nonmoving"
	"fermata/loaders/ghc/rules"
	"fermata/loaders/secret"
	"fermata/model"
)

const (
	maxStreams = 1 << 17 // over all runs; one run can have 65,535 capabilities
	maxRuns    = 1000
	// filledCaps bounds the capabilities that are inferred from a higher number, which damage could make absurd.
	filledCaps = 256
)

// Format returns the eventlog format.
func Format() decode.Format {
	return decode.Format{
		Description: "GHC eventlogs (+RTS -l)",
		Thresholds:  model.ThresholdNames(rules.For(nil, nil)),
		Detect:      eventlog.Detect,
		New:         func(input io.ReaderAt) decode.Decoder { return newDecoder(input) },
	}
}

// index is what loading gathers across streams. A copy is a snapshot.
type index struct {
	input     io.ReaderAt
	size      int64 // of the input so far
	secrets   secret.Policy
	pages     model.Column[model.Page]
	infos     model.Column[pageInfo] // one for each page
	segments  []segment
	excerpts  model.Column[[]byte]
	managers  model.Column[manager]
	ownLabels bool       // the program labels its threads, and so cares which is which
	counts    [256]int64 // of the events of each type in real use
	total     int64
	classes   class
	end       model.Time
	finished  bool
}

// segment is the part of the file that one header governs.
type segment struct {
	header *eventlog.Header
	offset int64
	shift  model.Time // from the log's clock to the axis
}

type decoder struct {
	index
	splitter *eventlog.Splitter
	pipeline decode.Pipeline[piece]
	notices  model.Notices
	streams  []*stream
	runs     []*run
	oddTypes map[eventlog.ID]bool // seen, and too high for counts
	segment  int                  // the splitter's number for the last of segments
	written  map[*stream]bool     // the streams with a block in that segment
	memos    memos
	heapMap  nonmoving.SegmentMap
}

func newDecoder(input io.ReaderAt) *decoder {
	return &decoder{
		index:    index{input: input},
		splitter: eventlog.NewSplitter(input, 0),
		oddTypes: map[eventlog.ID]bool{},
		segment:  -1,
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
	d.splitter.Grow(size, last)
	err := d.pipeline.Run(ctx, decode.Stages[piece]{
		Next:  func(p *piece) (bool, error) { return p.Fill(d.splitter), nil },
		Work:  func(p *piece) error { return p.decode(d.input) },
		Apply: d.apply,
	})
	if err != nil {
		return err
	}
	if err := d.splitter.Err(); err != nil {
		return err
	}
	if last {
		d.finishRun()
		d.finished, d.pipeline = true, decode.Pipeline[piece]{}
	}
	return nil
}

func (d *decoder) apply(p *piece) error {
	for id, count := range &p.counts {
		d.counts[id] += int64(count)
	}
	for _, id := range p.oddTypes {
		d.oddTypes[id] = true
	}
	excerpts := append([]byte(nil), p.excerpts...)
	for i := range p.parts {
		if err := d.applyPart(p, &p.parts[i], excerpts); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) applyPart(p *piece, part *part, excerpts []byte) error {
	if part.Damage != 0 {
		d.lose(part.Block)
		return nil
	}
	pages := p.pages[part.firstPage:part.endPage]
	if part.Segment != d.segment {
		if len(pages) == 0 && len(d.runs) > 0 {
			return nil // only events can tell whether the clock has started again
		}
		if err := d.openSegment(part, pages); err != nil {
			return err
		}
	}
	r := d.runs[len(d.runs)-1]
	s := d.stream(part.Cap)
	if len(d.streams) > maxStreams {
		return fmt.Errorf("the eventlog has more than %s capabilities over all its runs", model.Count(maxStreams))
	}
	d.written[s] = true
	s.openBlock(part.Block, pages, r.start)
	for i := range pages {
		d.addPage(s, &pages[i], excerpts)
		for _, step := range p.steps[pages[i].firstStep:pages[i].endStep] {
			switch t, payload := step.time+r.start, p.Data[step.at:][:step.size]; step.id {
			case eventlog.RunThread:
				s.runThread(t, threadOf(payload))
			case eventlog.StopThread:
				s.stopThread(t, statusOf(part.Header, payload))
			default:
				d.note(s, t, step.id, payload)
			}
		}
	}
	if part.absurd > 0 {
		d.notices.Add(model.NoticeAt(part.absurdOffset, fmt.Sprintf("skipped %d events with impossible times", part.absurd)))
	}
	if part.rest.Size > 0 {
		d.lose(part.rest)
	}
	return nil
}

// note takes in any event but a thread's run or stop.
func (d *decoder) note(s *stream, t model.Time, id eventlog.ID, payload fields) {
	switch id {
	case eventlog.ThreadLabel:
		d.noteLabel(s.run, payload)
	case eventlog.UserMarker:
		s.markers.Add(max(t, s.pageStart))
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
	first, missing := coverage(slices.DeleteFunc(slices.Clone(d.streams), func(s *stream) bool { return s.run != len(d.runs)-1 }))
	if first != nil && first.reach < d.end-d.end/100 {
		words += fmt.Sprintf(", but capability %d's at %s", first.number, first.reach.Precise(model.Microsecond))
	}
	if missing > 0 {
		words += ", and there is none for at least " + model.Counted(missing, "more capability")
	}
	return words
}

// openSegment starts a new run if the clock has started again, and otherwise carries on after a gap in the logging.
func (d *decoder) openSegment(first *part, pages []draftPage) error {
	restarted := len(d.runs) == 0
	if !restarted {
		r := d.runs[len(d.runs)-1]
		restarted = first.StartsOver(uint64(pages[0].Earliest), uint64(d.end-r.start))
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
	d.segment, d.written = first.Segment, map[*stream]bool{}
	d.segments = append(d.segments, segment{first.Header, first.Offset, d.runs[len(d.runs)-1].start})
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
