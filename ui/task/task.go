// Package task keeps slow work off the window's goroutine. Everything in it, except Loop.Post, is called on that
// goroutine, so nothing needs a lock.
package task

import (
	"context"
	"time"
)

// Job runs in the background. It returns what is then to be done on the window's goroutine, or nil.
type Job func(ctx context.Context) (apply func())

// Loop is the window's goroutine.
type Loop struct {
	// Post queues a function for the window's goroutine, from any other.
	Post    func(func())
	running int
}

// Go starts a job.
func (l *Loop) Go(ctx context.Context, job Job) {
	l.running++
	go func() {
		apply := job(ctx)
		l.Post(func() {
			l.running--
			if apply != nil {
				apply()
			}
		})
	}()
}

// Running returns how many jobs have not been applied yet.
func (l *Loop) Running() int { return l.running }

// Latest runs one job at a time and keeps only the newest of those that wait, so that a flood of input builds no queue.
type Latest struct {
	Loop    *Loop
	cancel  context.CancelFunc // of the job in hand
	waiting func() Job
}

// Run lets the job in hand finish first, so that results keep coming while the user drags. Prepare is called just
// before the new job starts, and may return nil.
func (l *Latest) Run(prepare func() Job) {
	l.waiting = prepare
	if l.cancel == nil {
		l.start()
	}
}

// Replace runs a job in place of the one in hand, which has become worthless.
func (l *Latest) Replace(job Job) {
	l.Cancel()
	l.Run(func() Job { return job })
}

// Cancel drops the job in hand, whose result is never applied, and the one that waits.
func (l *Latest) Cancel() {
	l.waiting = nil
	if l.cancel != nil {
		l.cancel()
	}
}

func (l *Latest) start() {
	prepare := l.waiting
	l.waiting = nil
	if prepare == nil {
		return
	}
	job := prepare()
	if job == nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	l.cancel = cancel
	l.Loop.Go(ctx, func(ctx context.Context) func() {
		apply := job(ctx)
		return func() {
			if apply != nil && ctx.Err() == nil {
				apply()
			}
			cancel()
			l.cancel = nil
			l.start()
		}
	})
}

// Timer calls a function on the window's goroutine after a while, unless it is stopped or set again first.
type Timer struct{ pending *time.Timer }

// Set starts the wait.
func (t *Timer) Set(loop *Loop, wait time.Duration, then func()) {
	t.Stop()
	var timer *time.Timer
	timer = time.AfterFunc(wait, func() {
		loop.Post(func() {
			if t.pending == timer {
				then()
			}
		})
	})
	t.pending = timer
}

// Stop also drops a call that has been posted already.
func (t *Timer) Stop() {
	if t.pending != nil {
		t.pending.Stop()
		t.pending = nil
	}
}
