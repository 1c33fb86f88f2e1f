// Package jvm reads HotSpot's GC logs: legacy and unified, from JDK 6 to 25, of all six collectors.
//
// The input is cut into pieces at line ends. A scanner turns each piece into tokens, knowing nothing of the others,
// so that pieces are scanned on all cores. One builder then applies the tokens in order: it pieces pauses together,
// tells runs apart, drops copies, and appends to a store. Views are computed from snapshots of the store, and the
// close-up of a single pause from its lines in the file, by the same scanner.
package jvm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"fermata/loaders/decode"
	"fermata/model"
)

// Format describes JVM GC logs.
func Format() decode.Format {
	return decode.Format{
		Description: "JVM GC logs (JDK 6 to 25)",
		Text:        true,
		Detect:      detect,
		DetectAlone: hasSafepoints,
		Thresholds:  thresholds(),
		New:         func(input io.ReaderAt) decode.Decoder { return newDecoder(input, pieceSize) },
		Join:        join,
	}
}

// detect looks for a whole event, or a JVM's own announcement. Words that merely resemble those do not count.
func detect(sample []byte) bool {
	var s scanner
	inPause := false
	for len(sample) > 0 {
		const step = 16 << 10
		end := min(step, len(sample))
		end += bytes.IndexByte(sample[end:], '\n') + 1
		text := sample[:end]
		if sample = sample[end:]; !bytes.ContainsAny(text, "0123456789") {
			continue // a flood of short lines is slow to scan, and every log has numbers
		}
		s.scan(text, 0)
		for i := range s.tokens {
			switch t := &s.tokens[i]; t.kind {
			case tokenHead:
				inPause = inPause || t.traits&isLegacy != 0
				if t.stamp.has != 0 && t.word.collector != "" {
					return true
				}
			case tokenClose:
				if inPause {
					return true
				}
			case tokenRegions:
				if t.length > 1 && t.id != noID {
					return true
				}
			case tokenEnd:
				return true
			case tokenConcurrent, tokenStart:
				if t.traits&isLegacy != 0 && t.kind == tokenStart || t.word.collector != "" && (t.stamp.has != 0 || t.id != noID) {
					return true
				}
			}
		}
	}
	return false
}

// hasSafepoints recognises a log that has nothing else.
func hasSafepoints(sample []byte) bool {
	return contains(sample, stoppedLabel) || contains(sample, " ns, Reaching safepoint: ")
}

// pieceSize keeps a piece and its tokens in a core's cache. It is also the longest line that is read whole.
const pieceSize = 256 << 10

// maxIntervals is a pause every second for half a year. It keeps a small compressed file from taking all memory.
const maxIntervals = 16_000_000

type decoder struct {
	input        io.ReaderAt
	pieceSize    int64
	maxIntervals int
	read         int64
	pipeline     decode.Pipeline[piece]
	builder      *builder
	window       []byte
	unwrapper    unwrapper
	closeups     *closeupCache
	lastCut      bool
	longLine     int64 // the last that was noticed
}

type piece struct {
	offset, size int64
	overlong     bool // it is the front of a line that is too long to be the JVM's
	data         []byte
	scanner      scanner
}

func newDecoder(input io.ReaderAt, pieceSize int64) *decoder {
	return &decoder{input: input, pieceSize: pieceSize, maxIntervals: maxIntervals, builder: newBuilder(), closeups: &closeupCache{}}
}

func (d *decoder) Advance(ctx context.Context, size int64, last bool) error {
	next := d.read
	err := d.pipeline.Run(ctx, decode.Stages[piece]{
		Next: func(p *piece) (bool, error) {
			end, overlong, err := d.cut(next, size, last)
			p.offset, p.size, p.overlong, next = next, end-next, overlong, end
			return p.size > 0, err
		},
		Work:  d.scan,
		Apply: d.apply,
	})
	if err != nil || !last {
		return err
	}
	b := d.builder
	if b.complete(d.lastCut); b.collections.len()+b.cycles.len()+b.concurrent.len()+b.safepoints.len() == 0 && !b.runs[0].whole &&
		b.heapMap.driver.Snapshot() == nil {
		return errors.New("this GC log holds no whole collection")
	}
	return nil
}

// cut returns the end of the piece that starts at from: the last end of a line that is not a fragment of a longer one.
func (d *decoder) cut(from, size int64, last bool) (end int64, overlong bool, err error) {
	limit := min(from+d.pieceSize, size)
	if limit == size && last {
		return size, false, nil
	}
	for width := int64(1 << 10); ; width *= 8 {
		start := max(limit-width, from)
		if d.window, err = readAt(d.input, d.window, start, limit-start); err != nil {
			return from, false, err
		}
		lastEnd := bytes.LastIndexByte(d.window, '\n')
		if settled := d.lastSettled(start == from); settled > 0 {
			return start + int64(settled), false, nil
		}
		switch {
		case start > from:
		case limit-from < d.pieceSize:
			return from, false, nil
		case lastEnd >= 0:
			return from + int64(lastEnd) + 1, false, nil
		case bytes.IndexByte(d.window, '\r') >= 0:
			return from + int64(bytes.LastIndexByte(d.window, '\r')) + 1, false, nil
		default:
			// The end of the line is kept for the next piece, in case the JVM has written there.
			return limit - d.pieceSize/16, true, nil
		}
	}
}

// lastSettled returns the last line end in the window at which neither output stream waits for the rest of a line.
func (d *decoder) lastSettled(startsLine bool) (settled int) {
	var waiting [2]bool
	end := 0
	for line := range bytes.Lines(d.window) {
		first := end == 0
		if end += len(line); first && !startsLine || !ends(line, "\n") {
			continue
		}
		record := d.unwrapper.unwrap(line[:len(line)-1])
		if waiting[record.stream] = record.continues; waiting == [2]bool{} {
			settled = end
		}
	}
	return settled
}

func readAt(input io.ReaderAt, buffer []byte, offset, size int64) ([]byte, error) {
	buffer = slices.Grow(buffer[:0], int(size))[:size]
	n, err := input.ReadAt(buffer, offset)
	switch {
	case n == len(buffer):
		return buffer, nil
	case errors.Is(err, io.EOF):
		return nil, model.ErrInputChanged
	}
	return nil, fmt.Errorf("reading at byte %d: %w", offset, err)
}

func (d *decoder) scan(p *piece) (err error) {
	if p.data, err = readAt(d.input, p.data, p.offset, p.size); err == nil && !p.overlong {
		p.scanner.scan(p.data, p.offset)
	}
	return err
}

func (d *decoder) apply(p *piece) error {
	b := d.builder
	if d.read = p.offset + p.size; !p.overlong {
		b.apply(&p.scanner)
		d.lastCut = len(trimEnd(p.data[bytes.LastIndexAny(p.data, "\r\n")+1:])) > 0 && !p.scanner.looksComplete()
	} else if line := b.lines + 1; line != d.longLine && p.data[len(p.data)-1] != 0 {
		d.longLine = line
		b.notices.Add(model.Notice{Message: "most of a very long line was skipped", Line: line, Harmless: !contains(p.data, "GC")})
	}
	if len(b.runs) > maxRuns || b.run.To > model.Forever/2 {
		return fmt.Errorf("line %d: the log has more than %s runs or spans more than 36 years, so its stamps must be damaged", b.lines, model.Count(maxRuns))
	}
	if b.collections.len()+b.safepoints.len()+b.concurrent.len()+b.cycles.len()+b.stalls.Len() > d.maxIntervals {
		return fmt.Errorf("line %d: the log has more than %s pauses, safepoints and concurrent phases; split it", b.lines, model.Count(d.maxIntervals))
	}
	return nil
}

func (d *decoder) Snapshot() *model.Trace {
	b := d.builder
	if b.now(); b.draft.placed != nil {
		b.enter()
	}
	v := &view{store: b.store, closeups: d.closeups}
	v.runs, v.timed = slices.Clone(b.runs), b.hasStamps()
	v.log = newLog(d.input, &v.store)
	trace := v.trace()
	trace.EventCount, trace.Notices, trace.HeapMap = b.census.own, b.allNotices(), b.heapMap.driver.Snapshot()
	return trace
}
