package loaders

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"fermata/internal/outfile"
	"fermata/loaders/decode"
	"fermata/loaders/secret"
	"fermata/loaders/source"
	"fermata/model"
)

// Options says how to read a source.
type Options struct {
	Follow bool      // wait at the end of a file for more; pipes and sockets are always read until they close
	Stdin  io.Reader // nil is os.Stdin
	// Secrets says whether the trace may hold environment values and credentials.
	Secrets secret.Policy
	// Format, if set, reads the source in place of the one that its content suggests.
	Format *decode.Format
	// HangUp, if set, ends the connection to a socket when it is done. The load then finishes with what has arrived.
	HangUp context.Context
	// Progress, if set, is called on the loading goroutine, about ten times a second while anything changes.
	Progress func(Update)
}

// Update is the state of a load.
type Update struct {
	Trace       *model.Trace // nil until the format is known
	Done, Total int64        // bytes; Total is zero for a pipe or socket
	CaughtUp    bool         // all that has been written so far is in Trace
	Restarted   bool         // the file was rewritten, and Trace does not continue the earlier ones
	Finished    bool         // the last update of a load
	Err         error        // what ended it, if Finished
}

// Session is one open source. Its methods are safe on any goroutine.
type Session struct {
	source  Source
	options Options
	spooled bool
	follow  atomic.Bool
	arrived atomic.Int64 // bytes of the newest input
	closed  context.Context
	close   context.CancelFunc
	loads   sync.WaitGroup
	joined  *joinedLoad // does the reading, if the source has a recording

	mutex            sync.Mutex
	started, loading bool
	again            bool            // following was turned on after the running load had decided to finish
	inputs           []*source.Input // the newest is last; the one before may still be on screen
	inner            []*Session      // of a log with its recording, or of a piped archive; only the running load adds to it
}

// Open prepares a source and touches nothing yet. Snapshots can read their raw events until the session is closed.
func Open(source Source, options Options) *Session {
	s := &Session{source: source, options: options, spooled: source.Address != ""}
	s.closed, s.close = context.WithCancel(context.Background())
	s.follow.Store(options.Follow)
	if source.Recording != nil {
		s.joined = newJoinedLoad(source, options)
		s.inner = s.joined.sessions[:]
	}
	if len(source.Parts) == 1 {
		info, err := os.Stat(source.Parts[0].Path)
		s.spooled = err == nil && !info.Mode().IsRegular() && !info.IsDir()
	}
	return s
}

// Load reads the source, once. It returns at the end of it or, while following, when ctx ends.
//
// With an error the trace is what had been read, or nil. Cancelling is an error unless the source is being followed.
func (s *Session) Load(ctx context.Context) (*model.Trace, error) {
	if s.joined != nil {
		return s.joined.load(ctx)
	}
	s.mutex.Lock()
	if s.started || s.closed.Err() != nil {
		s.mutex.Unlock()
		return nil, fmt.Errorf("%s: %w", s.source.Label(), os.ErrClosed)
	}
	s.started, s.loading = true, true
	s.loads.Add(1)
	s.mutex.Unlock()
	defer s.loads.Done()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closed, cancel)()
	return s.load(ctx, false)
}

func (s *Session) load(ctx context.Context, quiet bool) (*model.Trace, error) {
	trace, err := (&load{session: s, quiet: quiet}).run(ctx)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.loading = false
	if s.again && err == nil && ctx.Err() == nil {
		s.resume()
	}
	return trace, err
}

// SetFollow turns following on or off. Turned off, a load reads what has been written and finishes.
//
// Turned on after Load has returned, it reads the files again on a goroutine of its own and reports through Progress,
// starting when it has caught up. That lasts until following is turned off or the session is closed.
func (s *Session) SetFollow(on bool) {
	if s.joined != nil {
		for _, half := range s.joined.sessions {
			half.SetFollow(on)
		}
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.follow.Store(on)
	s.again = on && s.loading
	if on && s.started && !s.loading {
		s.resume()
	}
}

// resume needs the mutex.
func (s *Session) resume() {
	s.again = false
	if s.CanFollow() && s.closed.Err() == nil {
		s.loading = true
		s.loads.Go(func() { _, _ = s.load(s.closed, true) }) // Progress gets the outcome
	}
}

// CanFollow reports whether SetFollow has any effect, which it has on files.
func (s *Session) CanFollow() bool { return len(s.source.Parts) > 0 && !s.spooled }

// Spooled reports whether the source is a pipe or socket, whose bytes are gone with the session unless they are saved.
func (s *Session) Spooled() bool { return s.spooled }

// Save writes the plain bytes that have arrived so far to a file, which opens as the same trace.
func (s *Session) Save(path string) error {
	s.mutex.Lock()
	inputs, size := s.inputs, s.arrived.Load()
	s.mutex.Unlock()
	if len(inputs) == 0 || size == 0 {
		return errors.New("nothing has arrived to save")
	}
	return outfile.Write(path, outfile.Inputs{Paths: s.source.Paths(), Secret: true}, func(w io.Writer) error {
		_, err := io.CopyN(w, io.NewSectionReader(inputs[len(inputs)-1], 0, size), size)
		return err
	})
}

// newInput starts another reading of the source, and lets go of all but the one before.
func (s *Session) newInput() *source.Input {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.inputs) == 2 {
		_ = s.inputs[0].Close() // only read
		s.inputs = s.inputs[1:]
	}
	from := s.source
	if len(s.inputs) > 0 {
		from = from.Again()
	}
	in := formats().NewInput(from, s.options.Format)
	s.inputs = append(s.inputs, in)
	s.arrived.Store(0)
	return in
}

// Close stops loading, waits for that, and releases files, sockets and spools. Progress must not call it or wait for it.
func (s *Session) Close() error {
	s.mutex.Lock()
	s.close()
	s.mutex.Unlock()
	s.loads.Wait()

	s.mutex.Lock()
	defer s.mutex.Unlock()
	var errs []error
	for _, in := range s.inputs {
		errs = append(errs, in.Close())
	}
	for _, session := range s.inner {
		errs = append(errs, session.Close())
	}
	s.inputs, s.inner = nil, nil
	return errors.Join(errs...)
}
