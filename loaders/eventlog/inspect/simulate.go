package inspect

import (
	"context"
	"io"
	"strconv"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

// Simulate prints each step that a machine takes, with the state that it leads to, up to the first violation.
func Simulate(ctx context.Context, w io.Writer, log *ordered.Log, machine Machine) (Verdict, error) {
	return narrate(ctx, w, log, machine, "Trace:\n", func(segment *ordered.Segment) narrator {
		printer := eventlog.Printer{Header: segment.Header}
		return func(out []byte, item *ordered.Item, subject uint64, state string, _ bool) []byte {
			out = append(appendEvent(out, printer, item.Event, false), " => "...)
			out = strconv.AppendUint(append(out, machine.noun.prefix...), subject, machine.noun.base)
			out = append(append(out, ": "...), state...)
			return append(out, '\n')
		}
	})
}

// Profile prints a tab-separated line whenever a thread leaves a state, with when it entered and how long it stayed.
func Profile(ctx context.Context, w io.Writer, log *ordered.Log, machine Machine) (Verdict, error) {
	type stay struct {
		state string
		since uint64
	}
	return narrate(ctx, w, log, machine, "thread\tstate\tentered_ns\tduration_ns\n", func(*ordered.Segment) narrator {
		stays := map[uint64]stay{}
		return func(out []byte, item *ordered.Item, thread uint64, state string, final bool) []byte {
			left, known := stays[thread]
			if left.state == state {
				return out
			}
			stays[thread] = stay{state, item.Time}
			if final {
				delete(stays, thread)
			}
			if !known {
				return out
			}
			out = append(append(strconv.AppendUint(out, thread, 10), '\t'), left.state...)
			out = strconv.AppendUint(append(out, '\t'), left.since, 10)
			return append(strconv.AppendUint(append(out, '\t'), item.Time-left.since, 10), '\n')
		}
	})
}

// narrator appends what there is to say about a step.
type narrator func(out []byte, item *ordered.Item, subject uint64, state string, final bool) []byte

func narrate(ctx context.Context, w io.Writer, log *ordered.Log, machine Machine, title string,
	start func(*ordered.Segment) narrator,
) (Verdict, error) {
	text := []byte(title)
	watch := func(segment *ordered.Segment, o *observer) {
		tell := start(segment)
		o.changed = func(item *ordered.Item, subject uint64, state string, final bool) {
			text = tell(text, item, subject, state, final)
		}
	}
	flush := func() error {
		_, err := w.Write(text)
		text = text[:0]
		return err
	}
	verdicts, err := validate(ctx, log, []Machine{machine}, watch, flush)
	if err != nil {
		return Verdict{}, err
	}
	text = append(text, '\n')
	return verdicts[0], flush()
}
