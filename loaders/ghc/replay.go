package ghc

import (
	"context"
	"math"
	"slices"

	"fermata/loaders/decode"
	"fermata/loaders/eventlog"
	"fermata/model"
	"fermata/model/ordering"
)

// slicePages is about how many pages a worker reads and merges at a time.
const slicePages = 32

// event is an event as a replay hands it over.
type event struct {
	time    model.Time
	stream  int32
	running uint32 // the thread on its capability just before it; known only if classThread is wanted
	at      uint32 // where its payload is in the slice's data
	size    uint16
	id      uint8  // every class holds low IDs only, and this keeps the event at three words
	status  status // of a stop
}

func (e *event) kind() eventlog.ID { return eventlog.ID(e.id) }

// whole gives access to the fields by name.
func (e *event) whole(payload fields) eventlog.Event {
	return eventlog.Event{ID: e.kind(), Payload: payload}
}

// timeSlice is a worker's share of a replay.
type timeSlice struct {
	model.Range
	data            []byte
	events          []event // stream by stream
	order           []int32
	starts, lengths []int // of each stream's part of events
}

// replay visits the streams' events of some classes that lie in r, in order of time. The payload lasts for the visit.
//
// It cuts r into slices of time that hold a few dozen pages each. Workers read and merge one slice each, so memory
// stays small however far apart in the file the streams are. Within a stream, time is made never to go back.
func (s *snapshot) replay(ctx context.Context, streams []*stream, r model.Range, wanted class, visit func(*event, fields) error) error {
	var starts []model.Time
	var having []*stream
	for _, st := range streams {
		before := len(starts)
		for _, page := range st.pages.Between(s.pagesIn(st, r)) {
			if info := s.infos.At(int(page)); info.classes&wanted != 0 {
				starts = append(starts, max(info.start, r.From))
			}
		}
		if len(starts) > before {
			having = append(having, st)
		}
	}
	slices.Sort(starts)
	// A page that straddles two slices is read for both, so slices have to grow with the number of streams.
	stride := max(slicePages, 8*len(having))
	pipeline := s.pipelines.Get().(*decode.Pipeline[timeSlice])
	defer s.pipelines.Put(pipeline)
	return pipeline.Run(ctx, decode.Stages[timeSlice]{
		Next: func(slice *timeSlice) (bool, error) {
			if len(starts) == 0 {
				return false, nil
			}
			slice.Range = model.Range{From: starts[0], To: r.To}
			starts = starts[min(stride, len(starts)):]
			if len(starts) > 0 {
				slice.To = starts[0]
			}
			return true, nil
		},
		Work: func(slice *timeSlice) error { return s.fill(slice, having, wanted) },
		Apply: func(slice *timeSlice) error {
			for _, i := range slice.order {
				e := &slice.events[i]
				if err := visit(e, slice.data[e.at:][:e.size]); err != nil {
					return err
				}
			}
			return nil
		},
	})
}

func (s *snapshot) fill(slice *timeSlice, streams []*stream, wanted class) error {
	slice.data = slice.data[:0]
	slice.events = slice.events[:0]
	slice.order = slice.order[:0]
	slice.starts, slice.lengths = slice.starts[:0], slice.lengths[:0]
	if slice.Length() == 0 {
		return nil
	}
	s.reserve(slice, streams, wanted)
	for _, st := range streams {
		start := len(slice.events)
		for _, page := range st.pages.Between(s.pagesIn(st, slice.Range)) {
			if err := s.pick(slice, int(page), wanted); err != nil {
				return err
			}
		}
		slice.starts = append(slice.starts, start)
		slice.lengths = append(slice.lengths, len(slice.events)-start)
	}
	events := slice.events
	starts := slice.starts
	order := slices.Grow(slice.order, len(slice.events))
	for list, at := range ordering.InOrder(slice.lengths, func(list, at int) model.Time { return events[starts[list]+at].time }) {
		order = append(order, int32(starts[list]+at))
	}
	slice.order = order
	return nil
}

// reserve makes room for whole pages at once. Growing by steps would take most of the time of a short replay.
func (s *snapshot) reserve(slice *timeSlice, streams []*stream, wanted class) {
	var size, count int
	for _, st := range streams {
		for _, number := range st.pages.Between(s.pagesIn(st, slice.Range)) {
			info, page := s.infos.At(int(number)), s.pages.At(int(number))
			if info.classes&wanted != 0 && s.excerptFor(info, wanted) == nil {
				size, count = size+int(page.Size), count+int(page.Count)
			}
		}
	}
	slice.data = withRoom(slice.data, size)
	slice.events = withRoom(slice.events, count)
}

// excerptFor returns what can stand in for a page, or nil.
func (x *index) excerptFor(info pageInfo, wanted class) []byte {
	if info.excerpt == 0 || wanted&^classExcerpted != 0 {
		return nil
	}
	return x.excerpts.At(int(info.excerpt - 1))
}

// pick adds a page's wanted events to the slice.
func (s *snapshot) pick(slice *timeSlice, number int, wanted class) error {
	info, page := s.infos.At(number), s.pages.At(number)
	if info.classes&wanted == 0 {
		return nil
	}
	base := len(slice.data)
	if excerpt := s.excerptFor(info, wanted); excerpt != nil {
		slice.data = append(slice.data, excerpt...)
	} else {
		slice.data = slices.Grow(slice.data, int(page.Size))[:base+int(page.Size)]
		if _, err := s.events.Read(page, slice.data[base:]); err != nil {
			return err
		}
	}
	segment := s.segments[info.segment]
	t, running, events := info.start, info.running, slice.events
	cursor := segment.header.Cursor(slice.data[base:])
	for c := &cursor; c.Next(); {
		if int(c.ID) >= len(classes) || classes[c.ID]&wanted == 0 {
			continue
		}
		t = max(t, model.Time(c.Time)+segment.shift)
		if t >= slice.To {
			break
		}
		payload := c.Payload()
		var e *event
		events, e = extend(events)
		e.time = t
		e.stream = page.Stream
		e.running = running
		e.id = uint8(c.ID)
		e.status = 0
		e.at = uint32(base + c.End() - len(payload))
		e.size = uint16(min(len(payload), math.MaxUint16))
		switch c.ID {
		case eventlog.RunThread:
			running = threadOf(payload)
		case eventlog.StopThread:
			running, e.status = 0, statusOf(segment.header, payload)
		}
		if t < slice.From {
			events = events[:len(events)-1]
		}
	}
	slice.events = events
	return nil
}
