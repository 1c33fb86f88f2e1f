package export

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"fermata/loaders/decode"
	"fermata/model"
)

// piece is some lines of JSON, and the records in them.
type piece struct {
	offset  int64
	data    []byte
	walker  *walker
	records []Record
	skipped []Record
	texts   []byte // that the records point into
}

const pieceSize = 128 << 10

var errNotWhole = errors.New("a piece is not whole values")

// readPieces reads on all cores for as long as values end at the ends of lines, as in most exports. It stops before
// the first piece that holds anything else.
func (r *Reader) readPieces(size int64) error {
	next := r.next
	var pipeline decode.Pipeline[piece]
	err := pipeline.Run(context.Background(), decode.Stages[piece]{ // Take sees to cancelling
		Next: func(p *piece) (more bool, err error) {
			if r.broken || r.taken > r.next || size-next < pieceSize {
				return false, nil
			}
			p.data, err = model.AppendAt(p.data[:0], r.Input, next, pieceSize)
			p.offset, p.data = next, p.data[:bytes.LastIndexByte(p.data, '\n')+1]
			next += int64(len(p.data))
			return len(p.data) > 0, err
		},
		Work:  func(p *piece) error { return p.read(r.Field) },
		Apply: r.takePiece,
	})
	if errors.Is(err, errNotWhole) {
		return nil
	}
	return err
}

func (p *piece) read(field string) error {
	if p.walker == nil {
		p.walker = newWalker(nil)
	}
	p.records, p.skipped, p.texts = p.records[:0], p.skipped[:0], p.texts[:0]
	p.walker.Reader = &Reader{
		Input: bytes.NewReader(p.data), Field: field,
		Skip: func(record Record) { p.skipped = append(p.skipped, p.keep(record)) },
		Take: func(record Record) error {
			p.records = append(p.records, p.keep(record))
			return nil
		},
	}
	err := p.walker.values(int64(len(p.data)))
	if !errors.Is(err, io.EOF) || p.walker.headers != nil { // headers hold for the rows of later pieces too
		return errNotWhole
	}
	return nil
}

func (p *piece) keep(record Record) Record {
	for _, text := range []*[]byte{&record.Text, &record.Origin, &record.Time} {
		start := len(p.texts)
		p.texts = append(p.texts, *text...)
		*text = slices.Clip(p.texts[start:])
	}
	record.Offset += p.offset
	return record
}

func (r *Reader) takePiece(p *piece) error {
	for _, record := range p.skipped {
		if r.Skip != nil {
			r.Skip(record)
		}
	}
	for _, record := range p.records {
		if err := r.Take(record); err != nil {
			return err
		}
	}
	r.next = p.offset + int64(len(p.data))
	return nil
}
