package loaders

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"fermata/loaders/jfr"
	"fermata/loaders/source"
	"fermata/model"
)

// IsRecording reports whether a source is a Flight Recorder file or repository.
func IsRecording(of Source) bool {
	format, _ := source.Formats{jfr.Format()}.Glance(of)
	return format != nil
}

// withRecordings gives each GC log the recording of its JVM, if that is among the sources. Only their pauses tell for
// sure, so where there are both kinds it reads them, one at a time.
func withRecordings(ctx context.Context, sources []Source) ([]Source, error) {
	if len(sources) < 2 {
		return sources, nil
	}
	var logs, recordings []int
	for i, source := range sources {
		if format, isFile := formats().Glance(source); isFile && (format == nil || format.Text) {
			logs = append(logs, i)
		} else if IsRecording(source) {
			recordings = append(recordings, i)
		}
	}
	if len(logs) == 0 || len(recordings) == 0 {
		return sources, nil
	}
	fitting, paired := logsOf(ctx, sources, logs, recordings), map[int]bool{}
	for _, k := range recordings {
		fits := fitting[k]
		if len(fits) > 1 { // JVMs that were started together, and have no pauses to tell them apart
			fits = slices.DeleteFunc(fits, func(i int) bool { return homeOf(sources[i]) != homeOf(sources[k]) })
		}
		if len(fits) == 1 && sources[fits[0]].Recording == nil {
			sources[fits[0]].Recording, paired[k] = new(sources[k]), true
		}
	}
	var kept []Source
	for i, source := range sources {
		if !paired[i] {
			kept = append(kept, source)
		}
	}
	return kept, ctx.Err()
}

func homeOf(source Source) string { return filepath.Dir(source.Parts[0].String()) }

// logsOf lists, for each recording, the logs that may be of its JVM. Both are indexes into the sources.
func logsOf(ctx context.Context, sources []Source, logs, recordings []int) map[int][]int {
	marks, fitting := map[int]jfr.Mark{}, map[int][]int{}
	for _, k := range recordings {
		peek(ctx, sources[k], func(recording *model.Trace) { marks[k] = jfr.MarkOf(recording) })
	}
	for _, i := range logs {
		peek(ctx, sources[i], func(log *model.Trace) {
			for k, mark := range marks {
				if slices.ContainsFunc(log.WithOthers(), mark.Fits) {
					fitting[k] = append(fitting[k], i)
				}
			}
		})
	}
	return fitting
}

// peek passes over a source that cannot be read, whose own load will say why.
func peek(ctx context.Context, source Source, use func(*model.Trace)) {
	session := Open(source, Options{})
	defer session.Close() //nolint:errcheck // only read
	trace, err := session.Load(ctx)
	if err == nil && trace != nil {
		use(trace)
	}
}

// joinedLoad reads a GC log and a recording side by side, and reports them as one trace.
type joinedLoad struct {
	sessions [2]*Session // the log's, and the recording's
	mutex    sync.Mutex
	latest   [2]Update
}

func newJoinedLoad(source Source, options Options) *joinedLoad {
	s := &joinedLoad{}
	for i, half := range [...]Source{source.Alone(), *source.Recording} {
		own := options
		if options.Progress != nil {
			own.Progress = func(update Update) {
				s.mutex.Lock()
				defer s.mutex.Unlock()
				if update.Trace == nil {
					update.Trace = s.latest[i].Trace
				}
				s.latest[i] = update
				options.Progress(together(s.latest[0], s.latest[1]))
				s.latest[i].Restarted = false
			}
		}
		s.sessions[i] = Open(half, own)
	}
	return s
}

func (s *joinedLoad) load(ctx context.Context) (*model.Trace, error) {
	var ends [2]Update
	var loads sync.WaitGroup
	for i, session := range s.sessions {
		loads.Go(func() {
			trace, err := session.Load(ctx)
			ends[i] = Update{Trace: trace, Err: err, Finished: true, Total: session.arrived.Load()}
		})
	}
	loads.Wait()
	end := together(ends[0], ends[1])
	return end.Trace, end.Err
}

func together(log, recording Update) Update {
	both := Update{
		Done: log.Done + recording.Done, Total: log.Total + recording.Total,
		CaughtUp:  (log.CaughtUp || log.Total == 0) && recording.CaughtUp,
		Restarted: log.Restarted || recording.Restarted, Finished: log.Finished && recording.Finished,
	}
	if log.Total == 0 && recording.Trace != nil {
		log.Err = nil // the JVM had nothing to log
	}
	if both.Finished {
		both.Err = errors.Join(log.Err, recording.Err)
	}
	switch {
	case log.Trace == nil:
		both.Trace = recording.Trace
	case recording.Trace == nil:
		both.Trace = log.Trace
	default:
		both.Trace = joined(log.Trace, recording.Trace, both.Finished)
	}
	return both
}

// joined puts a recording into the trace of its JVM. Until both have been read, too little may be known to find that.
// If it is still not found then, the recording is a trace of its own.
func joined(log, recording *model.Trace, finished bool) *model.Trace {
	traces := log.WithOthers()
	found := false
	for i := 0; i < len(traces) && !found; i++ {
		if joined := jfr.Join(traces[i], recording); joined != nil {
			traces[i], found = joined, true
		}
	}
	if !found && finished {
		traces = append(traces, recording)
	}
	first := *traces[0]
	first.Others = traces[1:]
	return &first
}
