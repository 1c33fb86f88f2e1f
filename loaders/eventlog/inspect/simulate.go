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
	return narrate(ctx, w, log, machine, "Trace:\n", func(out []byte, s step) []byte {
		out = append(appendEvent(out, eventlog.Printer{Header: s.Block.Header}, s.Event, false), " => "...)
		out = strconv.AppendUint(append(out, machine.noun.prefix...), s.subject, machine.noun.base)
		out = append(append(out, ": "...), s.state...)
		return append(out, '\n')
	})
}

// Profile prints a tab-separated line whenever a thread leaves a state, with when it entered and how long it stayed.
func Profile(ctx context.Context, w io.Writer, log *ordered.Log, machine Machine) (Verdict, error) {
	type stay struct {
		state string
		since uint64
	}
	var stays map[uint64]stay
	var header *eventlog.Header // threads are numbered anew under each
	return narrate(ctx, w, log, machine, "thread\tstate\tentered_ns\tduration_ns\n", func(out []byte, s step) []byte {
		if s.Block.Header != header {
			stays, header = map[uint64]stay{}, s.Block.Header
		}
		left, known := stays[s.subject]
		if left.state == s.state {
			return out
		}
		stays[s.subject] = stay{s.state, s.Time}
		if s.final {
			delete(stays, s.subject)
		}
		if !known {
			return out
		}
		out = append(append(strconv.AppendUint(out, s.subject, 10), '\t'), left.state...)
		out = strconv.AppendUint(append(out, '\t'), left.since, 10)
		return append(strconv.AppendUint(append(out, '\t'), s.Time-left.since, 10), '\n')
	})
}

// narrate prints a title, and what tell appends for each step.
func narrate(
	ctx context.Context, w io.Writer, log *ordered.Log, machine Machine, title string, tell func([]byte, step) []byte,
) (Verdict, error) {
	text := []byte(title)
	flush := func() error {
		_, err := w.Write(text)
		text = text[:0]
		return err
	}
	verdicts, err := validate(ctx, log, []Machine{machine}, func(s step) { text = tell(text, s) }, flush)
	if err != nil {
		return Verdict{}, err
	}
	text = append(text, '\n')
	return verdicts[0], flush()
}
