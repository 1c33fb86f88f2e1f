package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"fermata/internal/headroom"
	"fermata/internal/outfile"
	"fermata/loaders"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/scenes"
)

// loaded is some traces, whose sources are open for reading their raw events.
type loaded struct {
	traces []*model.Trace
	scene  *scenes.Scene
	within model.Range // of the scene's axis, as the user chose it
	inputs outfile.Inputs
}

// resolve finds the traces that arguments name, which for an archive means unpacking it. No output may replace them.
func (a *app) resolve(ctx context.Context, args ...string) ([]loaders.Source, error) {
	bar := newProgress(a.Stderr, "Unpacking", 1)
	defer bar.clear()
	sources, err := loaders.Resolve(ctx, args, func(done, total int64) { bar.set(0, done, total) })
	for _, source := range sources {
		a.inputs.Paths = append(a.inputs.Paths, source.Paths()...)
		if file, isFile := a.Stdin.(*os.File); isFile && source.Address == loaders.Stdin {
			a.inputs.Paths = append(a.inputs.Paths, file.Name())
		}
	}
	return sources, err
}

// resolveOne takes an argument that must be a single trace, as a folder may not be.
func (a *app) resolveOne(ctx context.Context, arg string) ([]loaders.Source, error) {
	sources, err := a.resolve(ctx, arg)
	if err == nil && len(sources) != 1 {
		err = fmt.Errorf("%s holds %d traces: name one of them", arg, len(sources))
	}
	return sources, err
}

// reader loads source number i from its session, which it must see closed.
type reader func(ctx context.Context, i int, session *loaders.Session) error

// readAll reads sources side by side, since live ones cannot wait their turn.
func (a *app) readAll(ctx context.Context, sources []loaders.Source, read reader) error {
	headroom.Limit()
	a.readsSocket.Store(slices.ContainsFunc(sources, loaders.Source.IsSocket))
	title := "Reading"
	if len(sources) == 1 {
		title += " " + model.Printable(sources[0].Name)
	}
	bar := newProgress(a.Stderr, title, len(sources))
	defer bar.clear()
	group, ctx := errgroup.WithContext(ctx)
	turns := loaders.NewTurns()
	for i, source := range sources {
		options := loaders.Options{Stdin: a.Stdin, Secrets: a.settings.Secrets, HangUp: a.interrupted, Progress: bar.of(i)}
		session := loaders.Open(source, options)
		endTurn := turns.Await(ctx, session)
		group.Go(func() error {
			defer endTurn()
			return read(ctx, i, session)
		})
	}
	err := group.Wait()
	if a.interrupted.Err() == nil { // or the interrupt may still be on its way to the command
		a.readsSocket.Store(false)
	}
	return err
}

// withSources loads sources, prints their notices, and keeps them open while they are used.
func (a *app) withSources(ctx context.Context, sources []loaders.Source, shaping *Shaping, use func(*loaded) error) error {
	traces := make([]*model.Trace, len(sources))
	sessions := make([]*loaders.Session, len(sources))
	err := a.readAll(ctx, sources, func(ctx context.Context, i int, session *loaders.Session) (err error) {
		sessions[i] = session
		traces[i], err = session.Load(ctx)
		return err
	})
	for _, session := range sessions {
		defer session.Close() //nolint:errcheck // only read
	}
	if err == nil {
		traces, err = loaders.Replicas(traces, shaping.Replicas)
	}
	for i, trace := range traces {
		if trace != nil && ctx.Err() == nil && (err == nil || len(sources) == 1) {
			printNotices(a.Stderr, trace.Name, trace.Notices)
			traces[i] = analysis.Enrich(trace.In(a.zone))
		}
	}
	if err != nil {
		return err
	}
	scene, err := shaping.build(ctx, traces, a.settings.Thresholds)
	if err != nil {
		return err
	}
	return use(&loaded{traces: traces, scene: scene, inputs: a.inputs})
}

// eachTrace loads one source at a time, so that a folder of logs takes no more memory than its largest. It tells of
// those that it cannot use and goes on to the rest.
func (a *app) eachTrace(ctx context.Context, args []string, shaping *Shaping, use func(*model.Trace) error) error {
	sources, err := a.resolve(ctx, args...)
	if err != nil {
		return err
	}
	var outcome error
	for i := range sources {
		err := a.withSources(ctx, sources[i:i+1], shaping, func(l *loaded) (err error) {
			for _, trace := range l.traces {
				err = errors.Join(err, use(trace))
			}
			return err
		})
		if ctx.Err() != nil || closedPipe(err) {
			return err
		}
		if err != nil {
			a.complain(err)
			outcome = exitUnusable
		}
	}
	return outcome
}

// onOneAxis loads all the sources and keeps them open while they are used.
func (a *app) onOneAxis(ctx context.Context, args []string, shaping *Shaping, within bounds, use func(*loaded) error) error {
	sources, err := a.resolve(ctx, args...)
	if err != nil {
		return err
	}
	return a.withSources(ctx, sources, shaping, func(l *loaded) error {
		l.within, err = within.on(commonAxis(l.scene.Parts))
		if err != nil {
			return err
		}
		return use(l)
	})
}
