package layout

import (
	"bytes"
	"context"
	"io"

	"fermata/loaders/jvm/export"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// Line is a line that is not blank, with all that its record and wrappers say. It is good until the next.
type Line struct {
	Text     []byte
	Origin   []byte // who wrote it; empty if nothing says
	Service  []byte // what a new origin must share with an old one to be its restart
	Numbered bool   // its origin is a container of Compose, which keeps its name when it restarts
	arrival  model.Time
	Offset   int64
	Opens    bool // it is the first line of its record
	Hole     bool // NUL bytes came before it
	Unended  bool // the input ends without ending it
}

// LineSource reads an input of any layout from start to end, on one core.
type LineSource struct {
	Input  io.ReaderAt
	layout Layout
	take   func(*Line) error
	raw    bool // it leaves prefixes of unknown make and decorators alone
	Damage []model.Notice

	records   export.Reader
	fragments map[string][]byte // by origin
	pieces    scan.Cutter
	offset    int64 // of the next piece
	scanner   scan.Scanner
	line      Line
	dates     scan.Calendar
	data      []byte
}

func NewLineSource(input io.ReaderAt, l Layout, take func(*Line) error) *LineSource {
	s := &LineSource{Input: input, layout: l, take: take, fragments: map[string][]byte{}}
	s.pieces = scan.Cutter{Input: input, PieceSize: scan.PieceSize}
	s.records = export.Reader{Input: input, Syntax: l.syntax, Field: l.Field, Damage: s.Notice}
	s.scanner.Reader.Unwrapper.NotSyslog = l.NotSyslog
	elsewhere := false
	s.records.Skip = func(record export.Record) {
		if !elsewhere && (scan.Contains(record.Text, ") Pause ") || scan.Contains(record.Text, " secs]")) {
			elsewhere = true
			s.Notice(record.Offset, "the log is in the field "+l.Field+", and its lines in "+record.Field+" are not read")
		}
	}
	return s
}

func (s *LineSource) Notice(offset int64, message string) {
	if len(s.Damage) < model.MaxNotices {
		s.Damage = append(s.Damage, model.NoticeAt(offset, message))
	}
}

func (s *LineSource) Read(ctx context.Context, size int64, last bool) error {
	if s.layout.Field == "" {
		return s.readText(ctx, size, last)
	}
	s.records.Take = func(record export.Record) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return s.readRecord(record)
	}
	err := s.records.Read(size, last)
	if err == nil && last && len(s.fragments) > 0 {
		s.Notice(size, "the export ends in the middle of a line")
	}
	return err
}

func (s *LineSource) readText(ctx context.Context, size int64, last bool) error {
	for from := s.offset; from < size && ctx.Err() == nil; from = s.offset {
		end, overlong, err := s.pieces.Cut(from, size, last)
		if err != nil || end == from {
			return err
		}
		s.data, err = scan.ReadAt(s.Input, s.data, from, end-from)
		if err != nil {
			return err
		}
		s.offset = end
		if overlong {
			if scan.Contains(s.data, "GC") {
				s.Notice(from, "most of a very long line was skipped")
			}
			continue
		}
		unended := last && end == size && !scan.Ends(s.data, "\n")
		lines, previous := &s.scanner.Reader, -1
		for lines.Reset(s.data); lines.Next(); previous = lines.From {
			s.line = Line{Origin: s.line.Origin[:0], Offset: from + int64(lines.From)}
			s.line.Opens = lines.From != previous
			s.line.Unended = unended && lines.To == len(s.data)
			if err := s.hand(); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (s *LineSource) readRecord(record export.Record) error {
	text := record.Text
	if s.layout.terminated && record.Field != "" {
		if front, found := s.fragments[string(record.Origin)]; found {
			text = append(front, text...)
			delete(s.fragments, string(record.Origin))
		}
		if !scan.Ends(text, "\n") && len(text) > 0 && len(text) < scan.PieceSize {
			s.fragments[string(record.Origin)] = bytes.Clone(text)
			return nil
		}
	}
	var arrival model.Time
	if len(record.Time) > 0 {
		arrival, _ = readArrival(&s.dates, record.Time)
	}
	lines, opens := &s.scanner.Reader, true
	for lines.Reset(text); lines.Next(); opens = opens && len(lines.Text) == 0 {
		origin := append(s.line.Origin[:0], record.Origin...)
		s.line = Line{Origin: origin, arrival: arrival, Offset: record.Offset, Opens: opens}
		if err := s.hand(); err != nil {
			return err
		}
	}
	return nil
}

// hand completes s.line from the reader's line, and passes it on.
func (s *LineSource) hand() error {
	line, lines := &s.line, &s.scanner.Reader
	wrappers := &lines.Unwrapper
	line.Text = lines.Text
	line.Hole = lines.Zeros >= scan.HoleSize
	if !s.raw {
		line.Origin, line.Text = s.layout.OriginOf(line.Origin, &s.scanner)
	} else if lines.Wrapped {
		line.Origin = wrappers.AppendOrigin(line.Origin)
	}
	if lines.Wrapped {
		line.Service = wrappers.Service
		line.Numbered = wrappers.Container != nil && wrappers.Service == nil
		if line.Numbered {
			name, _, _ := bytes.Cut(wrappers.Container, []byte("."))
			line.Service = bytes.TrimRight(name, "0123456789")
		}
		if wrappers.Arrival.Has != 0 {
			line.arrival = wrappers.Arrival.Wall
		}
	}
	if len(line.Text) == 0 {
		return nil
	}
	return s.take(line)
}
