package loaders

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"

	"fermata/model"
)

// unpack waits for the end of an input that has turned out to be an archive, and finds the traces in it.
func (in *input) unpack(ctx context.Context, name string) ([]Source, error) {
	in.pace(math.MaxInt64 - maxLead)
	state, err := await(ctx, in)
	if err != nil {
		return nil, err
	}
	c, archive := newCollector(ctx), Part{Path: name}
	c.allowance.credit(state.done)
	c.allowance.fixed = true
	if state.lost != nil {
		c.fail(archive, state.lost)
	}
	c.stored(entry{Part: archive}, io.NewSectionReader(in, 0, state.size))
	sources, err := c.traces()
	return nameApart(sources), err
}

// runArchive finishes a load whose source is an archive that Resolve could not look into, such as one in a pipe.
func (l *load) runArchive(ctx context.Context) (*model.Trace, error) {
	trace, err := l.loadArchive(ctx)
	if err != nil {
		err = fmt.Errorf("%s: %w", l.session.source.label(), err)
	}
	l.report(Update{Trace: trace, CaughtUp: true, Finished: true, Err: err})
	return trace, err
}

// loadArchive gives the first trace of the archive, with the rest as its Others.
func (l *load) loadArchive(ctx context.Context) (*model.Trace, error) {
	name, options := l.session.source.Name, l.session.options
	sources, err := l.input.unpack(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := l.poll(ctx, false); err != nil { // so that all of it can be saved
		return nil, err
	}
	options.Follow, options.Progress = false, nil
	var traces []*model.Trace
	for _, source := range sources {
		session := Open(source, options)
		l.input.inner = append(l.input.inner, session)
		first, err := session.Load(ctx)
		if err != nil {
			return nil, err
		}
		traces = append(traces, first.WithOthers()...)
	}
	for _, trace := range traces {
		if len(traces) > 1 {
			trace.Replica = cmp.Or(trace.Replica, trace.Name)
		}
		trace.Name, trace.Others = trace.Name+" in "+name, nil
	}
	traces[0].Others = traces[1:]
	return traces[0], nil
}

// openPlainArchive is OpenPlain for an input that has turned out to be an archive.
func openPlainArchive(ctx context.Context, in *input, name string) (*Plain, error) {
	defer in.Close() //nolint:errcheck // only read
	sources, err := in.unpack(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(sources) > 1 {
		return nil, fmt.Errorf("%s holds %d traces: unpack it and name one of them", name, len(sources))
	}
	return OpenPlain(ctx, sources[0], nil)
}
