package jvm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"fermata/loaders/decode"
	"fermata/loaders/jvm/layout"
	"fermata/loaders/jvm/scan"
	"fermata/loaders/secret"
	"fermata/model"
)

// maxWriters bounds the origins of lines that may be a JVM's.
const maxWriters = 100_000

var errShuffled = errors.New("its lines are not in the order of time, or are of several JVMs that nothing tells apart; " +
	"export them sorted by time, with the name of the pod or host")

// sorter reads what a decoder cannot read in place. It sorts the lines by their writers, puts them in the order of
// time, and gives the lines of each replica to a decoder of its own.
type sorter struct {
	source   *layout.LineSource
	scanner  scan.Scanner
	byOrigin map[string]*writer
	writers  []*writer
	latest   *writer   // of the last line that had an origin
	foreign  lineCount // lines of writers that have shown nothing of a JVM
	replicas []*replica
	numbers  lineNumbers
	secrets  secret.Policy
}

// replica is one JVM with its restarts.
type replica struct {
	name    string
	lines   volumes
	decoder *decoder
}

func newSorter(input io.ReaderAt, l layout.Layout, secrets secret.Policy) *sorter {
	s := &sorter{byOrigin: map[string]*writer{}, secrets: secrets}
	s.numbers = lineNumbers{input: input, before: []int64{0}}
	s.source = layout.NewLineSource(input, l, s.take)
	return s
}

func (s *sorter) take(line *layout.Line) error {
	scanner := &s.scanner
	own := scanner.Line(line.Text)
	w := s.byOrigin[string(line.Origin)]
	if w == nil && s.latest != nil && s.continues(line) {
		w = s.latest
	}
	if w == nil && !own {
		s.foreign.add(1, line.Offset)
		return nil
	}
	if w == nil {
		if len(s.writers) == maxWriters {
			return fmt.Errorf("its lines come from more than %s sources; split it", model.Count(maxWriters))
		}
		w = &writer{origin: string(line.Origin), service: string(line.Service), numbered: line.Numbered}
		w.lines = new(transcript)
		s.byOrigin[w.origin] = w
		s.writers = append(s.writers, w)
	}
	s.latest = w
	if w.timing.Events == 0 && layout.HasPause(scanner.Tokens) {
		w.opened = new(line.Offset)
	}
	if line.Hole {
		s.source.Notice(line.Offset, "a stretch of NUL bytes was skipped, and what stood there is lost")
	}
	scanner.Reader.Text = line.Text
	if line.Unended && !scanner.LooksComplete() {
		s.source.Notice(line.Offset, "the log ends in the middle of a line")
	}
	bond := apart
	if w.timing.See(scanner, line) {
		bond = sameArrival
	}
	if !line.Opens {
		bond = sameRecord
	}
	w.lines.add(line.Text, line.Offset, bond)
	return nil
}

// continues reports whether a line only lacks some of the latest writer's names, as the later lines of a message do.
func (s *sorter) continues(line *layout.Line) bool {
	return !s.scanner.Decor.Present && s.scanner.Stamp.Has == 0 && scan.Starts([]byte(s.latest.origin), string(line.Origin))
}

func (s *sorter) Advance(ctx context.Context, size int64, last bool) error {
	// Which lines belong together, and in what order, may change with more input. So what has arrived is read at once.
	var ahead [1]byte
	if n, _ := s.source.Input.ReadAt(ahead[:], size+scan.PieceSize); n > 0 && !last {
		return nil
	}
	if err := s.source.Read(ctx, size, last); err != nil {
		return err
	}
	rows, err := replicasOf(s.writers)
	if err != nil {
		return err
	}
	if last && slices.ContainsFunc(slices.Concat(rows...), func(w *writer) bool { return w.timing.Shuffled() }) {
		s.replicas = nil
		return errShuffled
	}
	earlier := s.replicas
	s.replicas = nil
	var failure error
	for i, name := range namesOf(rows) {
		r, size := s.replicaOf(rows[i], earlier)
		r.name = name
		err := r.decoder.Advance(ctx, size, last)
		if len(rows) > 1 && errors.Is(err, errNoCollection) {
			s.source.Notice(r.lines.offsetOf(1), "the lines of "+name+" hold no whole collection, and are left out")
			continue
		}
		s.replicas = append(s.replicas, r)
		failure = cmp.Or(failure, err)
	}
	if len(s.replicas) == 0 && last {
		return errNoCollection
	}
	slices.SortStableFunc(s.replicas, func(a, b *replica) int {
		return cmp.Or(len(a.name)-len(b.name), cmp.Compare(a.name, b.name)) // api-9 before api-10
	})
	return failure
}

// replicaOf keeps an earlier replica if its lines have only grown at the end. It also returns their size.
func (s *sorter) replicaOf(row []*writer, earlier []*replica) (r *replica, size int64) {
	var lines volumes
	text := new(decode.Concatenation)
	for _, w := range row {
		volume := w.inOrder()
		lines = append(lines, volume)
		text.Add(size, volume)
		size += volume.size
	}
	end := len(lines) - 1
	for _, r := range earlier {
		if len(r.lines) == len(lines) && r.lines[end].transcript == lines[end].transcript &&
			slices.Equal(r.lines[:end], lines[:end]) {
			return r, size
		}
	}
	r = &replica{lines: lines, decoder: newDecoder(text, scan.PieceSize)}
	r.decoder.SetSecrets(s.secrets)
	return r, size
}

func (s *sorter) Snapshot() *model.Trace {
	var traces []*model.Trace
	for _, r := range s.replicas {
		trace := r.decoder.Snapshot()
		for i, notice := range trace.Notices {
			if notice.Line > 0 {
				trace.Notices[i] = s.numbers.place(notice, r.lines.offsetOf(notice.Line))
			}
		}
		for _, notice := range s.source.Damage {
			trace.Notices = append(trace.Notices, s.numbers.place(notice, *notice.Offset))
		}
		if len(s.replicas) > 1 {
			trace.Replica = r.name
		}
		traces = append(traces, trace)
	}
	if len(traces) == 0 {
		return nil
	}
	traces[0].Notices = append(traces[0].Notices, s.noticesOfOthers()...)
	traces[0].Others = traces[1:]
	return traces[0]
}

// noticesOfOthers tells of the writers that logged no event, and of the first pause that one of them left open.
func (s *sorter) noticesOfOthers() (notices []model.Notice) {
	others := s.foreign
	var opened *int64
	for _, w := range s.writers {
		if w.timing.Events == 0 {
			others.add(int64(len(w.lines.offsets)), w.lines.offsets[0])
			opened = cmp.Or(opened, w.opened)
		}
	}
	if others.count > 0 {
		message := others.say("a line of another program was skipped",
			"lines from here on are of other programs, and were skipped")
		notices = append(notices, s.numbers.place(model.Notice{Message: message, Harmless: true}, others.first))
	}
	if opened != nil {
		notices = append(notices, s.numbers.place(model.Notice{Message: unendedPause}, *opened))
	}
	return notices
}

// lineNumbers finds the line of an offset, for the few that notices point at.
type lineNumbers struct {
	input  io.ReaderAt
	before []int64 // the lines before each piece
	buffer []byte
}

// place points a notice at a line of the input or, where a whole export stands on one line, at a byte.
func (n *lineNumbers) place(notice model.Notice, offset int64) model.Notice {
	piece := int(offset / scan.PieceSize)
	for i := len(n.before) - 1; i < piece; i++ {
		n.before = append(n.before, n.before[i]+n.count(int64(i)*scan.PieceSize, scan.PieceSize))
	}
	notice.Line = 1 + n.before[piece] + n.count(int64(piece)*scan.PieceSize, offset%scan.PieceSize)
	notice.Offset = nil
	const longLine = 4 << 10
	if notice.Line == 1 && offset > longLine {
		notice.Line, notice.Offset = 0, &offset
	}
	return notice
}

func (n *lineNumbers) count(offset, size int64) int64 {
	n.buffer, _ = scan.ReadAt(n.input, n.buffer, offset, size) // the load tells of an input that has changed
	return int64(bytes.Count(n.buffer, []byte("\n")))
}
