// What the Go programs of the trial share. Each is built with a copy of this file, and has a function run.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/metrics"
	"runtime/trace"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// main records run into the file that it is given, and prints the runtime's own figures.
func main() {
	out, err := os.Create(os.Args[1])
	check(err)
	check(trace.Start(out))
	began := time.Now()
	run()
	trace.Stop()
	elapsed := time.Since(began)
	check(out.Close())

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	for _, pause := range memory.PauseNs[:min(int(memory.NumGC), len(memory.PauseNs))] {
		fmt.Printf("stop: %d ns\n", pause)
	}
	assist := []metrics.Sample{{Name: "/cpu/classes/gc/mark/assist:cpu-seconds"}}
	metrics.Read(assist)
	fmt.Printf("elapsed: %d ns\ncycles: %d\nallocated: %d\nassist: %.6f s\n",
		elapsed, memory.NumGC, memory.TotalAlloc, assist[0].Value.Float64())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// shape tells whether the case asks for a variant of its program.
func shape(name string) bool { return os.Getenv("SHAPE") == name }

// scaled shrinks an amount of work to the percentage in SCALE, for small recordings.
func scaled(n int) int {
	percent, err := strconv.Atoi(os.Getenv("SCALE"))
	if err != nil {
		return n
	}
	return n * percent / 100
}

var sink atomic.Int64

// compute takes about a microsecond for each thousand rounds, and allocates nothing.
func compute(rounds int) {
	sum := 0
	for i := range rounds {
		sum += i * i % 7
	}
	sink.Add(int64(sum))
}

// serve has some clients make their requests, each a task, with a pause after each.
func serve(clients, requests int, pause time.Duration, handle func()) {
	var all sync.WaitGroup
	for range clients {
		all.Go(func() { client(scaled(requests), pause, handle) })
	}
	all.Wait()
}

func client(requests int, pause time.Duration, handle func()) {
	for range requests {
		ctx, task := trace.NewTask(context.Background(), "request")
		trace.WithRegion(ctx, "handle", handle)
		task.End()
		time.Sleep(pause)
	}
	trace.Log(context.Background(), "client", "done")
}
