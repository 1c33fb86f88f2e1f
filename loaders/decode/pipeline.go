package decode

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"sync"
)

// Pipeline decodes pieces of an input on all cores and applies the results in order.
//
// A Piece holds one job and its buffers. A few of them are used over and over, from one Run to the next as well,
// which bounds memory and leaves nothing for the collector.
type Pipeline[Piece any] struct {
	// Cores, if set, bounds the cores that are used, and with them the memory.
	Cores int

	pieces []*Piece
}

// Stages are the three steps that each piece goes through.
type Stages[Piece any] struct {
	Next  func(*Piece) (more bool, err error) // describes the next job; in order, on the caller's goroutine
	Work  func(*Piece) error                  // does it; on any goroutine, sharing nothing
	Apply func(*Piece) error                  // takes in the result; in order, on the caller's goroutine
}

// Run goes on until Next has no more, a stage fails or ctx ends. No goroutine outlives it.
func (p *Pipeline[Piece]) Run(ctx context.Context, stages Stages[Piece]) error {
	for len(p.pieces) < min(runtime.GOMAXPROCS(0), cmp.Or(p.Cores, math.MaxInt))+2 {
		p.pieces = append(p.pieces, new(Piece))
	}
	slots := len(p.pieces)
	done := make([]chan error, slots)
	for slot := range done {
		done[slot] = make(chan error, 1)
	}
	var workers sync.WaitGroup
	defer workers.Wait()

	started, applied, more := 0, 0, true
	for {
		for more && started-applied < slots {
			piece, result := p.pieces[started%slots], done[started%slots]
			var err error
			more, err = stages.Next(piece)
			if err != nil {
				return err
			}
			if more {
				started++
				workers.Go(func() { result <- stages.Work(piece) })
			}
		}
		if applied == started {
			return nil
		}
		if err := <-done[applied%slots]; err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := stages.Apply(p.pieces[applied%slots]); err != nil {
			return err
		}
		applied++
	}
}
