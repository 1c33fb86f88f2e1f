package gcspy

import (
	"errors"
	"fmt"
	"strconv"

	"fermata/model"
	"fermata/model/heapmap"
)

// The bits of the control stream.
const (
	controlUsed      = 1
	controlUnused    = 4
	controlSeparator = 8
	controlLink      = 16
)

// run takes in what a server says, whether that comes from the wire or from a trace file.
type run struct {
	name   string
	server *server
	spaces []*space
	counts []int32 // of each event, sent or not
	// unfilled is the tiles that redefinitions have added, less the values that have come.
	unfilled int

	heap      heapmap.Builder
	now       model.Time
	gathering model.Time // spent on GCSpy itself, and left off the axis
	open      bool       // data has come since the last event
	log       eventLog
	between   model.Intervals // from each event to the next
	due       []*total        // changed since the last event
	buffer    []int32
}

type space struct {
	*description
	writer  *heapmap.SpaceWriter
	totals  []*total // by stream
	control int      // the length of the last control array
}

// total is a stream's sum over time.
type total struct {
	series   model.Series
	value    float64
	reported bool // by the server, since the last event
	due      bool
}

var errDamaged = errors.New("a damaged message is skipped")

// described reports whether the server and all its spaces have been described.
func (r *run) described() bool { return r.server != nil && len(r.spaces) == r.server.spaces }

// describe takes one of the messages with which every trace opens.
func (r *run) describe(data []byte) error {
	if r.server == nil {
		s, err := parseServer(data)
		if err == nil {
			r.server = &s
		}
		return err
	}
	d, err := r.parseSpace(fieldsOf(data))
	if err == nil {
		r.spaces = append(r.spaces, &space{description: d, writer: r.heap.AddSpace(d.heap)})
		r.spaces[len(r.spaces)-1].extend(0)
	}
	return err
}

// parseSpace also holds the spaces together to their limit.
func (r *run) parseSpace(f *fields) (*description, error) {
	d, err := parseSpace(f)
	if err != nil {
		return nil, err
	}
	tiles := d.heap.Tiles
	for _, s := range r.spaces {
		if s.id != d.id || !r.described() {
			tiles += s.heap.Tiles
		}
	}
	if tiles > maxAllTiles {
		return nil, fmt.Errorf("the spaces are over the limit of %s tiles together", model.Count(maxAllTiles))
	}
	return d, nil
}

// redefine forgets a space's values. The kinds of its tiles stay in place, so that it costs only what has changed.
func (r *run) redefine(f *fields) error {
	d, err := r.parseSpace(f)
	if err != nil {
		return err
	}
	s, err := r.space(d.id)
	if err != nil {
		return err
	}
	had := s.heap.Tiles
	added := max(d.heap.Tiles-had, 0)
	if r.unfilled+added > maxUnfilledTiles {
		return fmt.Errorf("spaces have grown by over %s tiles for which no values came; a redefinition is skipped",
			model.Count(maxUnfilledTiles))
	}
	s.setControl(nil)
	for stream := heapmap.KindStream + 1; stream < len(s.heap.Streams); stream++ {
		s.writer.SetAll(stream, nil)
		s.writer.Report(stream, nil)
	}
	s.writer.Describe(d.heap)
	s.description, r.unfilled = d, r.unfilled+added
	s.extend(had)
	return nil
}

// extend fits a space that had so many tiles to its description.
func (s *space) extend(had int) {
	for len(s.totals) < len(s.heap.Streams) {
		s.totals = append(s.totals, &total{series: model.Series{Linear: true}})
	}
	for tile := had; tile < s.heap.Tiles; tile++ {
		s.writer.Set(heapmap.KindStream, tile, usedTile)
	}
}

// space finds the space that a message is about.
func (r *run) space(id int) (*space, error) {
	for _, s := range r.spaces {
		if s.id == id {
			r.open = true
			return s, nil
		}
	}
	return nil, fmt.Errorf("data for space %d, which was never described, is skipped", id)
}

func (r *run) stream(spaceID, id int) (*space, streamSlot, error) {
	s, err := r.space(spaceID)
	if err != nil {
		return nil, streamSlot{}, err
	}
	slot, known := s.streams[id]
	if !known {
		return nil, slot, fmt.Errorf("data for stream %d of space %d, which was never described, is skipped", id, spaceID)
	}
	return s, slot, nil
}

func (r *run) setValues(s *space, stream int, data array) {
	r.buffer = data.values(r.buffer)
	values, sum := r.buffer[:min(len(r.buffer), s.heap.Tiles)], int64(0)
	for _, value := range values {
		sum += int64(value)
	}
	s.writer.SetAll(stream, values)
	r.unfilled = max(r.unfilled-len(values), 0)
	if !s.totals[stream].reported {
		r.setTotal(s.totals[stream], float64(sum))
	}
}

func (r *run) setSummary(s *space, stream int, data array) {
	r.buffer = data.values(r.buffer)
	s.writer.Report(stream, r.buffer)
	if len(r.buffer) > 0 {
		r.setTotal(s.totals[stream], float64(r.buffer[0]))
		s.totals[stream].reported = true
	}
}

func (r *run) setTotal(t *total, value float64) {
	t.value = value
	if !t.due {
		r.due = append(r.due, t)
		t.due = true
	}
}

func (s *space) setControl(control []byte) {
	control = control[:min(len(control), s.heap.Tiles)]
	linked := false
	for tile := range min(max(len(control), s.control)+1, s.heap.Tiles) {
		flags, kind, marks := byte(controlUsed), backgroundTile, int32(0)
		if tile < len(control) {
			flags = control[tile]
		}
		if flags&controlUsed != 0 {
			kind = usedTile
		} else if flags&controlUnused != 0 {
			kind = unusedTile
		}
		if linked {
			marks = heapmap.TileJoined
		}
		linked = flags&controlLink != 0
		if flags&controlSeparator != 0 {
			marks |= heapmap.TileSeparated
		}
		s.writer.Set(heapmap.KindStream, tile, kind)
		s.writer.Mark(tile, marks)
	}
	s.control = len(control)
}

// event reads the message that commits a snapshot. The axis is the program's own time, without GCSpy's gathering.
func (r *run) event(f *fields) error {
	e := loggedEvent{id: byte(f.Int8()), elapsed: int32(f.Int32()), compensation: int32(f.Int32())}
	if f.Short {
		return errDamaged
	}
	elapsed := model.Time(max(e.elapsed, 0)) * model.Millisecond
	own := max(elapsed-model.Time(max(e.compensation, 0))*model.Millisecond, 0)
	r.now = min(r.now+own, model.Forever/2)
	r.gathering = min(r.gathering+elapsed-own, model.Forever)
	if r.log.Len() > 0 {
		last := r.log.Last()
		kind := r.between.Intern(model.Kind{Name: r.server.eventName(last.id), Tone: model.Category(int(last.id))})
		r.between.Append(model.Interval{Range: model.Range{From: last.time, To: r.now}, Kind: kind})
	}
	e.time = r.now
	r.log.Append(e)
	r.log.types = max(r.log.types, int(e.id)+1)
	r.open = false
	r.heap.Commit(r.now, r.server.eventName(e.id))
	for _, t := range r.due {
		t.series.Append(r.now, t.value)
		t.due, t.reported = false, false
	}
	r.due = r.due[:0]
	return nil
}

func (s *server) eventName(id byte) string {
	if int(id) < len(s.events) && s.events[id] != "" {
		return s.events[id]
	}
	return "Event " + strconv.Itoa(int(id))
}
