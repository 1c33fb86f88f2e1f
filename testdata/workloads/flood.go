// Flood writes an execution trace as fast as Go can: tiny requests, each a task with a region, handed to a pool.
//
//	go run flood.go REQUESTS OUT.trace
package main

import (
	"context"
	"log"
	"os"
	"runtime/trace"
	"strconv"
	"sync"
	"sync/atomic"
)

var reply atomic.Pointer[[1024]byte]

func answer(requests <-chan int) {
	for range requests {
		ctx, task := trace.NewTask(context.Background(), "request")
		trace.WithRegion(ctx, "reply", func() { reply.Store(new([1024]byte)) })
		task.End()
	}
}

func main() {
	count, err := strconv.Atoi(os.Args[1])
	check(err)
	out, err := os.Create(os.Args[2])
	check(err)
	check(trace.Start(out))
	requests := make(chan int)
	var pool sync.WaitGroup
	for range 8 {
		pool.Go(func() { answer(requests) })
	}
	for i := range count {
		requests <- i
	}
	close(requests)
	pool.Wait()
	trace.Stop()
	check(out.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
