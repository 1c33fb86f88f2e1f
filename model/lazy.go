package model

import "context"

// Lazy is a costly value that is built on first use and then kept. A build that fails or is cancelled is tried
// again by the next caller.
type Lazy[T any] struct {
	turn  chan struct{} // a lock that can be given up waiting for
	build func(context.Context) (T, error)
	value T
}

// NewLazy defers build until the first Get.
func NewLazy[T any](build func(context.Context) (T, error)) *Lazy[T] {
	return &Lazy[T]{turn: make(chan struct{}, 1), build: build}
}

// Ready wraps a value that is already built.
func Ready[T any](value T) *Lazy[T] { return &Lazy[T]{turn: make(chan struct{}, 1), value: value} }

// Get returns the value. It is safe on any goroutine, but may take long.
func (l *Lazy[T]) Get(ctx context.Context) (value T, err error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if l.build != nil {
		if value, err = l.build(ctx); err != nil {
			return value, err
		}
		l.value, l.build = value, nil
	}
	return l.value, nil
}
