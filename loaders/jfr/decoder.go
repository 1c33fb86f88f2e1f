// Package jfr reads the recordings of JDK Flight Recorder, and of the profilers that write its format.
//
// Chunks are read on all cores. Collections, waits and samples are kept in memory, since the JVM limits their rate.
// The program's own events can come by the million, so they stay in the file with all other raw events, and only
// their totals for each page are kept. Events are in no order and chunks may overlap, so what is kept has wall-clock
// times, and is sorted and put on the axis for each snapshot.
package jfr

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"fermata/loaders/decode"
	"fermata/loaders/jfr/wire"
	"fermata/loaders/secret"
	"fermata/model"
)

// Format describes Flight Recorder files.
func Format() decode.Format {
	return decode.Format{
		Description: "JDK Flight Recorder files",
		Detect:      func(sample []byte) bool { return bytes.HasPrefix(sample, []byte(wire.Magic)) },
		New:         func(input io.ReaderAt) decode.Decoder { return newDecoder(input) },
		Repository:  &decode.Repository{Holds: chunkName.MatchString, State: chunkState},
	}
}

type decoder struct {
	recording
	splitter wire.Splitter
	readers  chan *wire.Reader // one for each core, since each holds the constants of a chunk
	pipeline decode.Pipeline[piece]
	open     *wire.Chunk    // the last chunk, with its constants, while the JVM may add to it
	problems []wire.Problem // of the splitter, not yet in a piece
}

const mostCores = 8

func newDecoder(input io.ReaderAt) *decoder {
	d := &decoder{recording: newRecording(input), pipeline: decode.Pipeline[piece]{Cores: mostCores}}
	d.readers = newReaders(input)
	d.splitter = wire.Splitter{Input: input, Report: func(p wire.Problem) { d.problems = append(d.problems, p) }}
	return d
}

func newReaders(input io.ReaderAt) chan *wire.Reader {
	readers, cache := make(chan *wire.Reader, min(runtime.GOMAXPROCS(0), mostCores)), new(wire.Cache)
	for range cap(readers) {
		readers <- &wire.Reader{Input: input, Cache: cache}
	}
	return readers
}

// SetSecrets implements decode.SecretKeeper.
func (d *decoder) SetSecrets(policy secret.Policy) { d.secrets = policy }

func (d *decoder) Advance(ctx context.Context, size int64, last bool) error {
	err := d.pipeline.Run(ctx, decode.Stages[piece]{
		Next:  func(p *piece) (bool, error) { return d.next(p, size, last) },
		Work:  d.read,
		Apply: d.apply,
	})
	d.report(d.problems)
	d.problems = nil
	if err != nil || !last {
		return err
	}
	return d.finish()
}

func (d *decoder) next(p *piece, size int64, last bool) (bool, error) {
	segment, found, err := d.splitter.Next(size, last)
	if !found {
		return false, err
	}
	p.secrets = d.secrets
	p.segment, p.chunk = segment, &wire.Chunk{}
	if segment.Continues() && d.open != nil { // it is the first of a call, so no other piece has that chunk
		p.chunk = d.open
	}
	p.framing, d.problems = d.problems, nil
	return true, nil
}

func (d *decoder) read(p *piece) error {
	reader := <-d.readers
	err := p.read(reader)
	reader.Recycle(!p.segment.Finished())
	d.readers <- reader
	return err
}

func (d *decoder) apply(p *piece) error {
	if p.chunk.Metadata == nil && len(d.chunks) > 0 {
		if before := d.chunks[len(d.chunks)-1]; follows(&p.segment.Header, &before.Header) {
			p.chunk.Metadata = before.Metadata // one JVM keeps the IDs of its types
			if err := d.read(p); err != nil {
				return err
			}
		}
	}
	d.report(p.problems)
	d.report(p.framing)
	d.open = nil
	if p.chunk.Metadata == nil {
		return nil
	}
	if !p.segment.Finished() {
		d.open = p.chunk
	}
	return d.add(p)
}

func (d *decoder) report(problems []wire.Problem) {
	for _, problem := range problems {
		message := problem.Message
		if problem.Skipped > 0 {
			message += fmt.Sprintf("; %s skipped", model.Bytes(problem.Skipped))
		}
		d.notices.Add(model.NoticeAt(problem.Offset, message))
	}
}

func (d *decoder) finish() error {
	if len(d.chunks) == 0 {
		if notices := d.notices.List(); len(notices) > 0 {
			return fmt.Errorf("nothing in this Flight Recorder file can be read: %s", notices[0].Message)
		}
		return errors.New("the JVM has written no events yet; JDK 8 and 11 write none until a chunk is full or dumped")
	}
	if last := d.chunks[len(d.chunks)-1]; d.open != nil {
		notice := model.NoticeAt(last.offset, "the JVM had not finished this chunk; it is read up to its last flush")
		notice.Harmless = true // the axis ends there too
		d.notices.Add(notice)
	}
	d.pipeline, d.open, d.readers = decode.Pipeline[piece]{}, nil, newReaders(d.input) // lets go of their memory
	return nil
}
