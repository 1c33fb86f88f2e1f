package loaders

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"fermata/model"
)

const (
	// maxLead is how far a spool runs ahead of its decoder, so that a flood waits in its pipe and not on the disk.
	maxLead = 128 << 20
	// A spool leaves a quarter of its own size free on the disk, or this much if that is less.
	diskReserve   = 1 << 30
	diskCheckStep = 32 << 20
)

// spool is a feed that a goroutine fills with the plain bytes of a stream, so that they can be read again.
type spool struct {
	file       *os.File
	stored     *countingReader
	total      int64
	size       atomic.Int64
	stopped    atomic.Bool
	limit      atomic.Int64 // the size at which it waits
	closeInput func() error
	freeSpace  func(*os.File) (int64, error)
	remote     model.Remote // if the input can be steered
	finished   chan struct{}
	err        error // set before finished is closed
}

// startSpool takes charge of input, which is closed to interrupt a read. Standard input has no such means.
func startSpool(raw rawBytes, total int64, input io.Closer) (feed, error) {
	s := &spool{stored: raw.stored, total: total, finished: make(chan struct{}), freeSpace: freeSpace, closeInput: func() error { return nil }}
	s.limit.Store(math.MaxInt64)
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
		if s.err = copyPlain(s, raw); s.stopped.Load() {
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
	size := s.size.Load()
	for size >= s.limit.Load() && !s.stopped.Load() {
		time.Sleep(pollInterval / 10)
	}
	if s.stopped.Load() {
		return 0, os.ErrClosed
	}
	if size%diskCheckStep+int64(len(p)) >= diskCheckStep {
		if free, err := s.freeSpace(s.file); err == nil && free < min(size/4, diskReserve) {
			return 0, errors.New("the rest is not read, because the disk of the temporary folder is nearly full")
		}
	}
	n, err := s.file.WriteAt(p, size)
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
	state.size, state.done, state.hole = s.size.Load(), s.stored.count.Load(), s.stored.hole.Load()
	return state, nil
}

// Close does not wait for the goroutine, which ends at its next read or write.
func (s *spool) Close() error { return errors.Join(s.stop(), s.file.Close()) }
