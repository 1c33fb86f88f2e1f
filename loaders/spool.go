package loaders

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"fermata/model"
)

// spool is a feed that a goroutine fills with the plain bytes of a stream, so that they can be read again.
type spool struct {
	file       *os.File
	raw        rawBytes
	total      int64
	size       atomic.Int64
	stopped    atomic.Bool
	closeInput func() error
	remote     model.Remote // if the input can be steered
	finished   chan struct{}
	err        error // set before finished is closed
}

// startSpool takes charge of input, which is closed to interrupt a read. Standard input has no such means.
func startSpool(raw rawBytes, total int64, input io.Closer) (feed, error) {
	s := &spool{raw: raw, total: total, finished: make(chan struct{}), closeInput: func() error { return nil }}
	if input != nil {
		s.closeInput = sync.OnceValue(input.Close)
		s.remote, _ = input.(model.Remote)
	}
	var err error
	if s.file, err = createSpool(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make a temporary file: %w", err), s.closeInput())
	}
	go func() {
		defer close(s.finished)
		s.err = copyPlain(s, raw)
		_ = s.closeInput() // Close reports it
	}()
	return s, nil
}

// stop hangs up, and keeps what has arrived.
func (s *spool) stop() error {
	s.stopped.Store(true)
	return s.closeInput()
}

func (s *spool) Write(p []byte) (int, error) {
	if s.stopped.Load() {
		return 0, os.ErrClosed
	}
	n, err := s.file.WriteAt(p, s.size.Load())
	s.size.Add(int64(n))
	if err != nil {
		err = fmt.Errorf("the rest is not read, because the temporary folder cannot hold it (%w)", withoutPath(err))
	}
	return n, err
}

func (s *spool) ReadAt(p []byte, offset int64) (int, error) { return s.file.ReadAt(p, offset) }

func (s *spool) poll(context.Context) (extent, error) {
	state := extent{total: s.total}
	select {
	case <-s.finished:
		if errors.Is(s.err, errRewritten) {
			return state, errRewritten
		}
		state.lost = s.err
	default:
		state.pending, state.remote = s.finished, s.remote
	}
	state.size, state.done = s.size.Load(), s.raw.stored.count.Load()
	return state, nil
}

// Close does not wait for the goroutine, which ends at its next read or write.
func (s *spool) Close() error { return errors.Join(s.stop(), s.file.Close()) }
