// Package jvm reads HotSpot's GC logs: legacy and unified, from JDK 6 to 25, of all six collectors.
//
// The input is cut into pieces at line ends. A scanner turns each piece into tokens, knowing nothing of the others,
// so that pieces are scanned on all cores. Package precheck takes out overlapping copies and damaged stamps.
// One builder then applies the tokens in order: it pieces pauses together, tells runs apart, and appends to a store.
// Views are computed from snapshots of the store, and the close-up of a single pause from its lines in the file,
// by the same scanner.
//
// A survey of the first lines comes before all that. An export, a log that runs backwards and the lines of several JVMs
// go through a sorter, which writes out each JVM's log in memory to be read as above.
package jvm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"fermata/loaders/decode"
	"fermata/loaders/hotspot/rules"
	"fermata/loaders/jvm/precheck"
	"fermata/loaders/jvm/scan"
	"fermata/loaders/secret"
	"fermata/model"
)

// Format describes JVM GC logs.
func Format() decode.Format {
	return decode.Format{
		Description: "JVM GC logs (JDK 6 to 25)",
		Text:        true,
		Detect:      detectAnyLayout,
		DetectAlone: scan.DetectAlone,

		New:      func(input io.ReaderAt) decode.Decoder { return &stream{input: input} },
		Join:     join,
		Separate: separate,
		Ends:     holdsEnds,
	}
}

// maxIntervals is a pause every second for half a year. It keeps a small compressed file from taking all memory.
const maxIntervals = 16_000_000

type decoder struct {
	input          io.ReaderAt
	maxIntervals   int
	read           int64
	cutter         scan.Cutter
	pipeline       decode.Pipeline[piece]
	checker        *precheck.Checker
	builder        *builder
	rereads        int // of the whole input
	closeups       *closeupCache
	mustReread     bool // the builder has taken in a fault, so the rest is only checked before all is read again
	lastCut        bool
	sawSummary     bool  // of the heap, which is all that a run with no collection may print
	longLine       int64 // the last that was noticed
	mentionsPauses bool  // in the text before the first collection that was read

	watch func(*piece) error // if set, it sees each piece that was scanned, and may end the reading
}

type piece struct {
	offset, size int64
	overlong     bool              // it is the front of a line that is too long to be the JVM's
	overlap      *precheck.Overlap // if it is one, and so is not read
	data         []byte
	scanner      scan.Scanner
}

func newDecoder(input io.ReaderAt, pieceSize int64) *decoder {
	return &decoder{
		input: input, cutter: scan.Cutter{Input: input, PieceSize: pieceSize}, maxIntervals: maxIntervals,
		checker: precheck.NewChecker(input), builder: newBuilder(), closeups: &closeupCache{},
	}
}

// SetSecrets implements decode.SecretKeeper.
func (d *decoder) SetSecrets(policy secret.Policy) { d.builder.Secrets = policy }

// maxRereads bounds how often the whole input is read again. After that, the builder makes what it can of a fault.
const maxRereads = 8

// errOverlap stops the pipeline, whose next pieces were cut before the overlap was known.
var errOverlap = errors.New("an overlap must be read around")

var errNoCollection = errors.New("this GC log holds no whole collection")

func (d *decoder) Advance(ctx context.Context, size int64, last bool) error {
	err := d.readOn(ctx, size, last)
	for ; errors.Is(err, errOverlap) || err == nil && d.mustReread; err = d.readOn(ctx, size, last) {
		if err == nil || d.checker.Overlaps[len(d.checker.Overlaps)-1].From < d.read {
			d.read = 0
			d.rereads++
			d.longLine = 0
			d.mustReread = false
			secrets := d.builder.Secrets
			d.checker.Progress = precheck.NewProgress()
			d.builder = newBuilder()
			d.closeups = &closeupCache{}
			d.SetSecrets(secrets)
		}
	}
	if err != nil || !last {
		return err
	}
	b := d.builder
	b.complete(d.lastCut)
	if b.Collections.Len()+b.Cycles.Len()+b.Concurrent.Len()+b.Safepoints.Len() == 0 && !b.runs[0].HasStart &&
		b.Regions.Snapshot() == nil && !d.sawSummary {
		return errNoCollection
	}
	if d.mentionsPauses && b.Collections.Len() == 0 {
		b.notices.Add(model.Notice{Message: "the log speaks of pauses, but none could be read: its lines may have been altered"})
	}
	return nil
}

func (d *decoder) readOn(ctx context.Context, size int64, last bool) error {
	next := d.read
	overlaps := d.checker.OverlapsFrom(next)
	err := d.pipeline.Run(ctx, decode.Stages[piece]{
		Next: func(p *piece) (more bool, err error) {
			p.offset, p.overlap = next, nil
			if len(overlaps) > 0 && overlaps[0].From == next && !overlaps[0].Settled {
				if err := d.checker.Comparer.Settle(overlaps[0], size, last); err != nil || !overlaps[0].Settled {
					return false, err
				}
			}
			switch {
			case len(overlaps) == 0:
				next, p.overlong, err = d.cutter.Cut(next, size, last)
			case next < overlaps[0].From:
				next, p.overlong, err = d.cutter.Cut(next, overlaps[0].From, true)
			default:
				p.overlap = overlaps[0]
				next = overlaps[0].To
				overlaps = overlaps[1:]
			}
			p.size = next - p.offset
			return p.size > 0 || p.overlap != nil, err
		},
		Work: d.scan,
		Apply: func(p *piece) error {
			if d.watch != nil && p.overlap == nil && !p.overlong {
				if err := d.watch(p); err != nil {
					return err
				}
			}
			if err := d.checkPiece(p, size, last); err != nil {
				return err
			}
			return d.apply(p)
		},
	})
	if err == nil && last {
		return d.checkPiece(&piece{offset: size}, size, true) // the last piece may have come in an earlier call
	}
	return err
}

func (d *decoder) checkPiece(p *piece, size int64, last bool) error {
	checker, floor := d.checker, int64(0)
	if d.rereads == maxRereads {
		floor = d.read
	}
	for before, overlaps := checker.Progress, len(checker.Overlaps); ; checker.Fault = precheck.NoFault {
		if p.size > 0 && p.overlap == nil && !p.overlong {
			if err := checker.Read(p.scanner.Tokens, floor, size); err != nil {
				return err
			}
		}
		if last && p.offset+p.size == size && checker.Fault == precheck.NoFault {
			checker.EndRun()
		}
		if checker.Fault == precheck.NoFault {
			return nil
		}
		d.mustReread = d.mustReread || checker.Fault < p.offset && d.rereads < maxRereads
		// A stamp in this piece is erased by going over its tokens again.
		checker.Progress = before
		if len(checker.Overlaps) > overlaps {
			checker.Fault = precheck.NoFault
			return errOverlap
		}
	}
}

func (d *decoder) scan(p *piece) (err error) {
	if p.overlap != nil {
		return nil
	}
	p.data, err = scan.ReadAt(d.input, p.data, p.offset, p.size)
	if err == nil && !p.overlong {
		p.scanner.Scan(p.data, p.offset)
	}
	return err
}

func (d *decoder) apply(p *piece) error {
	b := d.builder
	d.read = p.offset + p.size
	if d.mustReread {
		return nil
	}
	if p.overlap != nil {
		b.skip(p.overlap.Lines)
	} else if !p.overlong {
		b.apply(&p.scanner)
		d.mentionsPauses = d.mentionsPauses || b.Collections.Len() == 0 && mentionsPause(p.data)
		d.sawSummary = d.sawSummary || p.scanner.Counts.Summary
		d.lastCut = len(scan.TrimEnd(p.data[bytes.LastIndexAny(p.data, "\r\n")+1:])) > 0 && !p.scanner.LooksComplete()
	} else if line := b.lines + 1; line != d.longLine && p.data[len(p.data)-1] != 0 {
		d.longLine = line
		b.notices.Add(model.Notice{
			Message: "most of a very long line was skipped", Line: line, Harmless: !scan.Contains(p.data, "GC"),
		})
	}
	if len(b.runs) > maxRuns || b.run.To > model.Forever/2 && !d.checker.Uptime.HasOutlier && !d.checker.Wall.HasOutlier {
		return fmt.Errorf("line %d: the log has more than %s runs or spans more than 36 years, so its stamps must be damaged",
			b.lines, model.Count(maxRuns))
	}
	if b.Collections.Len()+b.Safepoints.Len()+b.Concurrent.Len()+b.Cycles.Len()+b.Stalls.Len() > d.maxIntervals {
		return fmt.Errorf("line %d: the log has more than %s pauses, safepoints and concurrent phases; split it",
			b.lines, model.Count(d.maxIntervals))
	}
	return nil
}

func (d *decoder) Snapshot() *model.Trace {
	b := d.builder
	b.run.now()
	if b.reader.draft.placed != nil {
		b.reader.updatePause()
	}
	for i := range b.runs {
		b.runs[i].describe()
	}
	v := b.View(hasStamps(b.runs))
	text := newLogText(d, v)
	v.ReadCloseup = text.closeupOf
	trace := v.Trace()
	trace.Format = "jvm-gc"
	trace.Events = text.events
	trace.EventCount = b.counts.Own
	trace.Rules = rules.For(v)
	trace.Hints = hints(v)
	trace.Notices = append(missingStarts(&b.Writer, b.runs), b.allNotices()...)
	return trace
}
