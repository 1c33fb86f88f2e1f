// Package gotrace reads Go's execution traces, through golang.org/x/exp/trace.
//
// A trace is a run of generations of about a second, each with its own tables and the state of every goroutine. Each
// is handed to the library as a trace of its own. So a growing file is read a generation at a time, damage costs only
// the generation that it is in, and the event list can start from any of them.
package gotrace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/exp/trace"

	"fermata/loaders/decode"
	"fermata/model"
)

// Format describes Go's execution traces.
func Format() decode.Format {
	header := regexp.MustCompile(`^go 1\.\d+ trace\x00`)
	return decode.Format{
		Description: "Go execution traces",
		Detect:      header.Match,
		New:         func(input io.ReaderAt) decode.Decoder { return newDecoder(input) },
	}
}

type decoder struct {
	*builder
	splitter    splitter
	notices     model.Notices
	listed      *listCache
	interrupted bool // events are missing before the next generation
}

func newDecoder(input io.ReaderAt) *decoder {
	return &decoder{builder: newBuilder(), splitter: splitter{input: input}, listed: new(listCache)}
}

func (d *decoder) Advance(ctx context.Context, size int64, last bool) error {
	for {
		next, found, err := d.splitter.next(size, last)
		if err != nil {
			return err
		}
		if !found {
			break
		}
		if err := d.read(ctx, next); err != nil {
			return err
		}
	}
	if !last || d.eventCount > 0 {
		return nil
	}
	if notices := d.notices.List(); len(notices) > 0 {
		return fmt.Errorf("nothing in this Go trace can be read: %s", notices[0].Message)
	}
	return errors.New("this Go trace has no events; the program must call trace.Stop before it exits")
}

// read takes in a generation, or as much of it as is sound.
func (d *decoder) read(ctx context.Context, g generation) error {
	if g.problem != "" {
		d.lose(g, g.problem)
		return nil
	}
	if d.interrupted {
		d.interrupted = false
		d.forget()
	}
	g.floor, g.firstEvent = d.now, d.eventCount
	d.stacks.known = map[trace.Stack]*stack{}
	checksum, err := g.read(ctx, d.splitter.input, d.add)
	d.stacks.known = nil // it would keep the library's tables alive
	g.checksum, g.events = checksum, d.eventCount-g.firstEvent
	d.closePage()
	d.generations.Append(g)
	for _, p := range d.procs {
		p.lane.Append(d.now, p.phase)
	}
	if g.cut {
		message := "the trace is cut short; what the program did after " + model.Instant(d.now).String() + " is lost"
		d.notices.Add(model.NoticeAt(g.offset+g.size, message))
	}
	if damage, is := errors.AsType[damageError](err); is {
		d.lose(g, "damaged events ("+damage.Error()+")")
		return nil
	}
	return err
}

func (d *decoder) lose(g generation, why string) {
	message := fmt.Sprintf("%s; up to %s after %s could not be read", why, model.Bytes(g.size), model.Instant(d.now))
	d.notices.Add(model.NoticeAt(g.offset, message))
	d.interrupted = true
}
