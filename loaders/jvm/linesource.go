package jvm

import (
	"bytes"
	"context"
	"io"

	"fermata/loaders/jvm/export"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// sourcedLine is a line that is not blank, with all that its record and wrappers say. It is good until the next.
type sourcedLine struct {
	text     []byte
	origin   []byte // who wrote it; empty if nothing says
	service  []byte // what a new origin must share with an old one to be its restart
	numbered bool   // its origin is a container of Compose, which keeps its name when it restarts
	arrival  model.Time
	offset   int64
	opens    bool // it is the first line of its record
	hole     bool // NUL bytes came before it
	unended  bool // the input ends without ending it
}

// lineSource reads an input of any layout from start to end, on one core.
type lineSource struct {
	input  io.ReaderAt
	layout layout
	take   func(*sourcedLine) error
	raw    bool // it leaves prefixes of unknown make and decorators alone
	damage []model.Notice

	records   export.Reader
	fragments map[string][]byte // by origin
	pieces    cutter
	offset    int64 // of the next piece
	lines     scan.LineReader
	line      sourcedLine
	dates     scan.Calendar
	data      []byte
}

func newLineSource(input io.ReaderAt, l layout, take func(*sourcedLine) error) *lineSource {
	s := &lineSource{input: input, layout: l, take: take, fragments: map[string][]byte{}}
	s.pieces = cutter{input: input, pieceSize: pieceSize}
	s.records = export.Reader{Input: input, Syntax: l.syntax, Field: l.field, Damage: s.notice}
	s.lines.Unwrapper.NotSyslog = l.notSyslog
	elsewhere := false
	s.records.Skip = func(record export.Record) {
		if !elsewhere && (scan.Contains(record.Text, ") Pause ") || scan.Contains(record.Text, " secs]")) {
			elsewhere = true
			s.notice(record.Offset, "the log is in the field "+l.field+", and its lines in "+record.Field+" are not read")
		}
	}
	return s
}

func (s *lineSource) notice(offset int64, message string) {
	if len(s.damage) < model.MaxNotices {
		s.damage = append(s.damage, model.NoticeAt(offset, message))
	}
}

func (s *lineSource) read(ctx context.Context, size int64, last bool) error {
	if s.layout.field == "" {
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
		s.notice(size, "the export ends in the middle of a line")
	}
	return err
}

func (s *lineSource) readText(ctx context.Context, size int64, last bool) error {
	for from := s.offset; from < size && ctx.Err() == nil; from = s.offset {
		end, overlong, err := s.pieces.cut(from, size, last)
		if err != nil || end == from {
			return err
		}
		if s.data, err = readAt(s.input, s.data, from, end-from); err != nil {
			return err
		}
		s.offset = end
		if overlong {
			if scan.Contains(s.data, "GC") {
				s.notice(from, "most of a very long line was skipped")
			}
			continue
		}
		unended := last && end == size && !scan.Ends(s.data, "\n")
		previous := -1
		for s.lines.Reset(s.data); s.lines.Next(); previous = s.lines.From {
			s.line = sourcedLine{origin: s.line.origin[:0], offset: from + int64(s.lines.From)}
			s.line.opens, s.line.unended = s.lines.From != previous, unended && s.lines.To == len(s.data)
			if err := s.hand(); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (s *lineSource) readRecord(record export.Record) error {
	text := record.Text
	if s.layout.terminated && record.Field != "" {
		if front, found := s.fragments[string(record.Origin)]; found {
			text = append(front, text...)
			delete(s.fragments, string(record.Origin))
		}
		if !scan.Ends(text, "\n") && len(text) > 0 && len(text) < pieceSize {
			s.fragments[string(record.Origin)] = bytes.Clone(text)
			return nil
		}
	}
	var arrival model.Time
	if len(record.Time) > 0 {
		arrival, _ = readArrival(&s.dates, record.Time)
	}
	opens := true
	for s.lines.Reset(text); s.lines.Next(); opens = opens && len(s.lines.Text) == 0 {
		origin := append(s.line.origin[:0], record.Origin...)
		s.line = sourcedLine{origin: origin, arrival: arrival, offset: record.Offset, opens: opens}
		if err := s.hand(); err != nil {
			return err
		}
	}
	return nil
}

// hand completes s.line from the reader's line, and passes it on.
func (s *lineSource) hand() error {
	line, wrappers := &s.line, &s.lines.Unwrapper
	line.text, line.hole = s.lines.Text, s.lines.Zeros >= scan.HoleSize
	if !s.raw {
		line.origin, line.text = s.layout.originOf(line.origin, &s.lines)
	} else if s.lines.Wrapped {
		line.origin = wrappers.AppendOrigin(line.origin)
	}
	if s.lines.Wrapped {
		line.service, line.numbered = wrappers.Service, wrappers.Container != nil && wrappers.Service == nil
		if line.numbered {
			name, _, _ := bytes.Cut(wrappers.Container, []byte("."))
			line.service = bytes.TrimRight(name, "0123456789")
		}
		if wrappers.Arrival.Has != 0 {
			line.arrival = wrappers.Arrival.Wall
		}
	}
	if len(line.text) == 0 {
		return nil
	}
	return s.take(line)
}
