package model

import (
	"context"
	"sync/atomic"
)

// Lazy is a costly value that is built on first use and then kept. A build that fails or is cancelled is tried
// again by the next caller.
type Lazy[T any] struct {
	turn  chan struct{} // a lock that can be given up waiting for
	build func(context.Context) (T, error)
	value atomic.Pointer[T]
}

// NewLazy defers build until the first Get.
func NewLazy[T any](build func(context.Context) (T, error)) *Lazy[T] {
	return &Lazy[T]{turn: make(chan struct{}, 1), build: build}
}

// Ready wraps a value that is already built.
func Ready[T any](value T) *Lazy[T] {
	l := &Lazy[T]{}
	l.value.Store(&value)
	return l
}

// IsBuilt reports whether Get would return at once.
func (l *Lazy[T]) IsBuilt() bool { return l.value.Load() != nil }

// Get returns the value. It is safe on any goroutine, but may take long. Once it has succeeded, it cannot fail.
func (l *Lazy[T]) Get(ctx context.Context) (value T, err error) {
	if built := l.value.Load(); built != nil {
		return *built, nil
	}
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if l.build != nil {
		value, err = l.build(ctx)
		if err != nil {
			return value, err
		}
		l.build = nil
		l.value.Store(new(value))
	}
	return *l.value.Load(), nil
}
