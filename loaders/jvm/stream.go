package jvm

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"fermata/loaders/decode"
	"fermata/loaders/jvm/export"
	"fermata/loaders/jvm/layout"
	"fermata/loaders/jvm/scan"
	"fermata/loaders/secret"
	"fermata/model"
)

// stream reads an input by its layout: in place if it is one JVM's lines in their order, and else through a sorter.
type stream struct {
	input    io.ReaderAt
	layout   layout.Layout
	surveyed int64 // the size at the last survey
	sure     bool
	reader   decode.Decoder
	secrets  secret.Policy

	// For watching lines that are read in place.
	writer  []byte // the origin of the pauses so far
	origin  []byte
	scanner scan.Scanner
}

var errAnotherWriter = errors.New("the pauses come from several writers")

// SetSecrets implements decode.SecretKeeper.
func (s *stream) SetSecrets(policy secret.Policy) { s.secrets = policy }

func (s *stream) Advance(ctx context.Context, size int64, last bool) error {
	// A short input is surveyed whenever it grows, and a long one when it has doubled.
	if !s.sure && (last || size < scan.PieceSize || size >= 2*s.surveyed) {
		found, sure, err := layout.Survey(ctx, s.input, size, last)
		if err != nil {
			return err
		}
		if s.reader == nil || found != s.layout {
			s.start(found)
		}
		s.surveyed, s.sure = size, sure
	}
	err := s.reader.Advance(ctx, size, last)
	if errors.Is(err, errAnotherWriter) {
		s.reader = newSorter(s.input, s.layout, s.secrets)
		return s.reader.Advance(ctx, size, last)
	}
	return err
}

func (s *stream) start(l layout.Layout) {
	s.layout = l
	s.writer = nil
	s.scanner.Reader.Unwrapper.NotSyslog = l.NotSyslog
	if !l.InPlace() {
		s.reader = newSorter(s.input, l, s.secrets)
		return
	}
	d := newDecoder(s.input, scan.PieceSize)
	d.SetSecrets(s.secrets)
	if l.Named && !l.OneWriter {
		d.watch = s.watch
	}
	s.reader = d
}

// watch looks at who wrote the pauses and start-up lines of a piece.
func (s *stream) watch(p *piece) error {
	for i := range p.scanner.Tokens {
		t := &p.scanner.Tokens[i]
		if t.Kind != scan.TokenEnd && t.Kind != scan.TokenClose && t.Kind != scan.TokenStart {
			continue
		}
		s.scanner.Reader.Reset(p.data[t.Offset-p.offset:][:t.Size])
		s.scanner.Reader.Next()
		s.origin, _ = s.layout.OriginOf(s.origin[:0], &s.scanner)
		if len(s.writer) == 0 {
			s.writer = bytes.Clone(s.origin)
		} else if len(s.origin) > 0 && !bytes.Equal(s.origin, s.writer) {
			return errAnotherWriter
		}
	}
	return nil
}

func (s *stream) Snapshot() *model.Trace {
	if s.reader == nil {
		return nil
	}
	return s.reader.Snapshot()
}

// detectAnyLayout also finds a log in the fields of an export, of which a sample may start and end anywhere.
func detectAnyLayout(sample []byte) bool {
	if scan.Detect(sample) {
		return true
	}
	if syntax, found := export.Guess(sample[:min(len(sample), layout.SurveyHead)]); found {
		var l layout.Layout
		_ = l.FindField(context.Background(), bytes.NewReader(sample), syntax, int64(len(sample)), true) // it is in memory
		if l.Field != "" {
			return true
		}
	}
	if !scan.Contains(sample, "GC") || !bytes.ContainsAny(sample, "\"\t") {
		return false
	}
	fields := strings.NewReplacer(`"`, "\n", "\t", "\n", `\n`, "\n", `\u003e`, ">", `\u003E`, ">", `\u001b`, "\x1b", `\`, "")
	return scan.Detect([]byte(fields.Replace(string(sample))))
}
