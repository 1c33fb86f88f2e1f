package source

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"fermata/model"
)

// maxLead is how far a spool runs ahead of its decoder, so that a flood waits in its pipe and not on the disk.
const maxLead = 128 << 20

// spool is a feed that a goroutine fills with the plain bytes of a stream, so that they can be read again.
type spool struct {
	*tempFile
	stored     *layer
	total      int64
	stopped    atomic.Bool
	limit      atomic.Int64 // the size at which it waits
	closeInput func() error
	remote     model.Remote // if the input can be steered
	finished   chan struct{}
	err        error // set before finished is closed
}

// startSpool takes charge of input, which is closed to interrupt a read. Standard input has no such means.
func startSpool(stored *layer, total int64, input io.Closer) (feed, error) {
	s := &spool{stored: stored, total: total, finished: make(chan struct{}), closeInput: func() error { return nil }}
	s.limit.Store(math.MaxInt64)
	if input != nil {
		s.closeInput = sync.OnceValue(input.Close)
		s.remote, _ = input.(model.Remote)
	}
	var err error
	s.tempFile, err = newTempFile()
	if err != nil {
		return nil, errors.Join(err, s.closeInput())
	}
	go func() {
		defer close(s.finished)
		s.err = copyPlain(s, stored)
		if s.stopped.Load() {
			s.err = errors.New("reading was stopped here, before the other side closed")
		}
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
	for s.size.Load() >= s.limit.Load() && !s.stopped.Load() {
		time.Sleep(PollInterval / 10)
	}
	if s.stopped.Load() {
		return 0, os.ErrClosed
	}
	return s.tempFile.Write(p)
}

func (s *spool) poll(context.Context) (Extent, error) {
	state := Extent{Total: s.total}
	select {
	case <-s.finished:
		if errors.Is(s.err, ErrRewritten) {
			return state, ErrRewritten
		}
		state.Lost = s.err
	default:
		state.Pending, state.Remote = s.finished, s.remote
	}
	state.Size = s.size.Load()
	state.Done = s.stored.count.Load()
	state.hole = s.stored.hole.Load()
	return state, nil
}

// Close does not wait for the goroutine, which ends at its next read or write.
func (s *spool) Close() error { return errors.Join(s.stop(), s.tempFile.Close()) }
