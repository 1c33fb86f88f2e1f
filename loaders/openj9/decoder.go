// Package openj9 reads the verbose GC logs of OpenJ9 and IBM J9, in their current and their old format.
//
// The logs look like XML, but real ones are cut short and mixed with other output, at which XML parsers stop. So the
// input is cut into pieces at line ends, and the tags of each piece are found on any core. One builder then applies
// them in order to a hotspot.Writer.
package openj9

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"fermata/loaders/decode"
	"fermata/loaders/hotspot"
	"fermata/loaders/hotspot/rules"
	"fermata/loaders/jvm/scan"
	"fermata/loaders/secret"
	"fermata/model"
)

// Format describes OpenJ9's GC logs.
func Format() decode.Format {
	return decode.Format{
		Description: "OpenJ9 and IBM J9 verbose GC logs",
		Text:        true,
		Detect:      detect,
		New:         func(input io.ReaderAt) decode.Decoder { return newDecoder(input) },
		Join:        join,
		Separate:    separate,
		Ends:        holdsEnds,
		Closes:      func(tail []byte) bool { return scan.Ends(scan.TrimRight(tail), "</verbosegc>") },
	}
}

// detect leaves out the "<" of each tag, which JSON may have escaped.
func detect(sample []byte) bool {
	signs := []string{
		"verbosegc xmlns=", "verbosegc version=", "exclusive-end id=", "gc-op id=", "time exclusiveaccessms=",
	}
	// Every log passes through here, and few of a HotSpot log's lines have an equals sign.
	for upToEquals := range bytes.SplitAfterSeq(sample, []byte("=")) {
		if slices.ContainsFunc(signs, func(sign string) bool { return scan.Ends(upToEquals, sign) }) {
			return true
		}
	}
	return false
}

// pieceSize is also that of a page of the log, and of the longest line that is read whole.
const pieceSize = 128 << 10

type decoder struct {
	input    io.ReaderAt
	read     int64
	cutter   scan.Cutter
	pipeline decode.Pipeline[piece]
	builder  *builder
	pages    []model.Page // without their times
	events   int64
}

type piece struct {
	page     model.Page
	overlong bool // it ends within a line
	data     []byte
	scanner
}

func newDecoder(input io.ReaderAt) *decoder {
	return &decoder{input: input, cutter: scan.Cutter{Input: input, PieceSize: pieceSize}, builder: newBuilder()}
}

// SetSecrets implements decode.SecretKeeper.
func (d *decoder) SetSecrets(policy secret.Policy) { d.builder.Secrets = policy }

var errNothingRead = errors.New("this OpenJ9 log holds no whole collection")

func (d *decoder) Advance(ctx context.Context, size int64, last bool) error {
	next := d.read
	err := d.pipeline.Run(ctx, decode.Stages[piece]{
		Next: func(p *piece) (more bool, err error) {
			from := next
			next, p.overlong, err = d.cutter.Cut(from, size, last)
			p.page = model.Page{Offset: from, Size: int32(next - from)}
			return next > from, err
		},
		Work:  d.scan,
		Apply: d.apply,
	})
	if err != nil || !last {
		return err
	}
	d.builder.finish()
	if !d.builder.sawRoot && d.builder.run.isNew {
		return errNothingRead
	}
	return nil
}

func (d *decoder) scan(p *piece) (err error) {
	p.data, err = scan.ReadAt(d.input, p.data, p.page.Offset, int64(p.page.Size))
	if err != nil {
		return err
	}
	p.page.Checksum = model.Checksum(p.data)
	p.page.Count = p.scan(p.data, p.page.Offset)
	return nil
}

func (d *decoder) apply(p *piece) error {
	b := d.builder
	for i := range p.tags {
		b.apply(&p.tags[i])
		if b.err != nil {
			return b.err
		}
	}
	b.linesBefore += int64(p.reader.Number)
	if p.overlong {
		b.linesBefore--
	}
	d.read += int64(p.page.Size)
	d.events += int64(p.page.Count)
	d.pages = append(d.pages, p.page)
	return nil
}

func (d *decoder) Snapshot() *model.Trace {
	b := d.builder
	log := &log{View: b.View(true), records: b.records, summaries: b.summaries}
	log.index(d.input, d.pages)
	log.ReadCloseup = log.closeups(log.ReadCloseup)

	trace := log.Trace()
	trace.Format = "jvm-gc"
	trace.Runtime = slices.Insert(trace.Runtime, 0, b.product)
	trace.Events = log.events
	trace.EventCount = d.events
	trace.Rules = rules.For(log.View)
	trace.Notices = b.notices.List()
	if b.repeats.Message != "" {
		trace.Notices = append(trace.Notices, b.repeats)
	}
	if log.summaries.Len() > 0 || log.MainRun().Collector == hotspot.Metronome {
		log.addQuanta(trace)
	}
	return trace
}
