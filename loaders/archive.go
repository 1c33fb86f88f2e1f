package loaders

import (
	"cmp"
	"context"
	"fmt"

	"fermata/model"
)

// runArchive finishes a load whose source is an archive that Resolve could not look into, such as one in a pipe.
func (l *load) runArchive(ctx context.Context) (*model.Trace, error) {
	trace, err := l.loadArchive(ctx)
	if err != nil {
		err = fmt.Errorf("%s: %w", l.session.source.Label(), err)
	}
	l.report(Update{Trace: trace, CaughtUp: true, Finished: true, Err: err})
	return trace, err
}

// loadArchive gives the first trace of the archive, with the rest as its Others.
func (l *load) loadArchive(ctx context.Context) (*model.Trace, error) {
	name, options := l.session.source.Name, l.session.options
	sources, err := l.input.Unpack(ctx)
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
		l.session.inner = append(l.session.inner, session)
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
