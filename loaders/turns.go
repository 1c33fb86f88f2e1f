package loaders

import (
	"context"
	"runtime"
	"sync"
)

// Turns keeps many files from being read at once. Each load has large buffers, and gains nothing once loads outnumber
// the cores.
type Turns struct{ taken chan struct{} }

// NewTurns returns a queue with a turn for each core.
func NewTurns() Turns {
	const most = 8
	return Turns{make(chan struct{}, min(runtime.GOMAXPROCS(0), most))}
}

// Await waits until a session may be loaded, or ctx ends. The result gives the turn back, and may be called again.
// A pipe, a socket or a followed file takes no turn, since it may stay open for hours.
func (t Turns) Await(ctx context.Context, session *Session) (done func()) {
	if session.Spooled() || session.follow.Load() {
		return func() {}
	}
	select {
	case t.taken <- struct{}{}:
		return sync.OnceFunc(func() { <-t.taken })
	case <-ctx.Done():
		return func() {}
	}
}
