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
	closeups       *closeupCache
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

var errNoCollection = errors.New("this GC log holds no whole collection")

func (d *decoder) Advance(ctx context.Context, size int64, last bool) error {
	for {
		err := d.readOn(ctx, size, last)
		switch {
		case errors.Is(err, precheck.ErrOverlap):
		case err == nil && d.checker.MustReread:
			d.startAgain()
		case err == nil && last:
			return d.complete()
		default:
			return err
		}
	}
}

func (d *decoder) startAgain() {
	secrets := d.builder.Secrets
	d.read, d.longLine = 0, 0
	d.checker.StartAgain()
	d.builder = newBuilder()
	d.closeups = &closeupCache{}
	d.SetSecrets(secrets)
}

// complete accounts for the end of the input.
func (d *decoder) complete() error {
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
			if len(overlaps) > 0 && next >= overlaps[0].From {
				if settled, err := d.checker.Settle(overlaps[0], size, last); err != nil || !settled {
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
				next = max(next, p.overlap.To)
				overlaps = overlaps[1:]
			}
			p.size = next - p.offset
			return p.size > 0 || p.overlap != nil, err
		},
		Work: d.scan,
		Apply: func(p *piece) error {
			if p.overlap == nil && !p.overlong {
				if err := d.check(p, size, last); err != nil {
					return err
				}
			}
			return d.apply(p)
		},
	})
	if err == nil && last {
		return d.checker.Check(nil, size, size, true) // the last piece may have come in an earlier call
	}
	return err
}

func (d *decoder) check(p *piece, size int64, last bool) error {
	if d.watch != nil {
		if err := d.watch(p); err != nil {
			return err
		}
	}
	return d.checker.Check(p.scanner.Tokens, p.offset, size, last && p.offset+p.size == size)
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
	if d.checker.MustReread {
		return nil
	}
	if p.overlap != nil {
		b.skipped.add(p.overlap.Lines, b.lines+1)
		b.lines += p.overlap.Lines
	} else if !p.overlong {
		b.apply(&p.scanner)
		d.mentionsPauses = d.mentionsPauses || b.Collections.Len() == 0 && mentionsPause(p.data)
		d.sawSummary = d.sawSummary || p.scanner.Counts.Summary
		d.lastCut = len(scan.TrimRight(p.data[bytes.LastIndexAny(p.data, "\r\n")+1:])) > 0 && !p.scanner.LooksComplete()
	} else if line := b.lines + 1; line != d.longLine && p.data[len(p.data)-1] != 0 {
		d.longLine = line
		b.notices.Add(model.Notice{
			Message: "most of a very long line was skipped", Line: line, Harmless: !scan.Contains(p.data, "GC"),
		})
	}
	if len(b.runs) > maxRuns || b.run.To > model.Forever/2 && !d.checker.DoubtsStamp() {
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
