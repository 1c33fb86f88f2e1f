package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"fermata/internal/headroom"
	"fermata/internal/outfile"
	"fermata/loaders"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/scenes"
)

// loaded is some traces, and the sources that stay open for reading their raw events.
type loaded struct {
	traces   []*model.Trace
	scene    *scenes.Scene
	within   model.Range // of the scene's axis, as the user chose it
	inputs   outfile.Inputs
	sessions []*loaders.Session
}

func (l *loaded) close() {
	for _, session := range l.sessions {
		_ = session.Close()
	}
}

// resolve finds the traces that arguments name, which for an archive means unpacking it.
func (a *app) resolve(ctx context.Context, args ...string) ([]loaders.Source, error) {
	bar := newProgress(a.Stderr, "Unpacking", 1)
	defer bar.clear()
	return loaders.Resolve(ctx, args, func(done, total int64) { bar.set(0, done, total) })
}

// resolveOne takes an argument that must be a single trace, as a folder may not be.
func (a *app) resolveOne(ctx context.Context, arg string) (loaders.Source, error) {
	sources, err := a.resolve(ctx, arg)
	if err != nil {
		return loaders.Source{}, err
	}
	if len(sources) != 1 {
		return loaders.Source{}, fmt.Errorf("%s holds %d traces: name one of them", arg, len(sources))
	}
	return sources[0], nil
}

// loadOne reads an argument that must come to a single trace.
func (a *app) loadOne(ctx context.Context, arg string, shaping *Shaping) (*loaded, error) {
	source, err := a.resolveOne(ctx, arg)
	if err != nil {
		return nil, err
	}
	l, err := a.loadSources(ctx, []loaders.Source{source}, shaping)
	if err == nil && len(l.traces) > 1 {
		l.close()
		return nil, fmt.Errorf("there are too many traces (%s); choose with --replica", loaders.NamesOf(l.traces))
	}
	return l, err
}

// mostLoads is how many sources are read at once. Each has large buffers, and files gain nothing by outnumbering the
// cores. Pipes and sockets mostly wait.
func mostLoads(sources []loaders.Source) int {
	const most = 8
	isPipe := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !info.Mode().IsRegular()
	}
	for _, source := range sources {
		if source.Address != "" || slices.ContainsFunc(source.Paths(), isPipe) {
			return most
		}
	}
	return min(runtime.GOMAXPROCS(0), most)
}

func (a *app) open(source loaders.Source, progress func(loaders.Update)) *loaders.Session {
	options := loaders.Options{Stdin: a.Stdin, Secrets: a.settings.Secrets, HangUp: a.interrupted, Progress: progress}
	return loaders.Open(source, options)
}

// loadSources reads sources side by side, since live ones cannot wait their turn, and prints their notices.
func (a *app) loadSources(ctx context.Context, sources []loaders.Source, shaping *Shaping) (*loaded, error) {
	l := &loaded{traces: make([]*model.Trace, len(sources)), inputs: a.inputsOf(sources)}
	headroom.Limit()
	a.readsSocket.Store(slices.ContainsFunc(sources, loaders.Source.IsSocket))
	title := "Reading"
	if len(sources) == 1 {
		title += " " + model.Printable(sources[0].Name)
	}
	progress := newProgress(a.Stderr, title, len(sources))
	group, loading := errgroup.WithContext(ctx)
	group.SetLimit(mostLoads(sources))
	for i, source := range sources {
		session := a.open(source, progress.of(i))
		l.sessions = append(l.sessions, session)
		group.Go(func() (err error) {
			l.traces[i], err = session.Load(loading)
			return err
		})
	}
	err := group.Wait()
	if a.interrupted.Err() == nil { // or the interrupt may still be on its way to the command
		a.readsSocket.Store(false)
	}
	progress.clear()
	if err == nil {
		l.traces, err = loaders.Replicas(l.traces, shaping.Replicas)
	}
	for i, trace := range l.traces {
		if trace != nil && ctx.Err() == nil && (err == nil || len(sources) == 1) {
			printNotices(a.Stderr, trace.Name, trace.Notices)
			l.traces[i] = analysis.Enrich(trace.In(a.zone))
		}
	}
	if err == nil {
		l.scene, err = shaping.build(ctx, l.traces, a.settings.Thresholds)
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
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
		l, err := a.loadSources(ctx, sources[i:i+1], shaping)
		if err == nil {
			for _, trace := range l.traces {
				err = errors.Join(err, use(trace))
			}
			l.close()
		}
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

func (a *app) inputsOf(sources []loaders.Source) outfile.Inputs {
	var paths []string
	for _, source := range sources {
		paths = append(paths, source.Paths()...)
		if file, isFile := a.Stdin.(*os.File); isFile && source.Address == loaders.Stdin {
			paths = append(paths, file.Name())
		}
	}
	return outfile.Inputs{Paths: paths, Secret: a.settings.Secrets.Reveal}
}

// onOneAxis loads all the sources and keeps them open while they are used.
func (a *app) onOneAxis(ctx context.Context, args []string, shaping *Shaping, within bounds, use func(*loaded) error) error {
	sources, err := a.resolve(ctx, args...)
	if err != nil {
		return err
	}
	l, err := a.loadSources(ctx, sources, shaping)
	if err != nil {
		return err
	}
	defer l.close()
	l.within, err = within.on(commonAxis(l.scene.Parts))
	if err != nil {
		return err
	}
	return use(l)
}
