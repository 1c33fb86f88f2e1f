// Each request starts a goroutine. It waits for ever to send, or (shape "ticker") polls for ever, or ends (shape "ends").
// Shape "pool" starts a large pool once.
package main

import "time"

func lookUp(answer chan<- int) { answer <- 1 }

func watch(done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case <-time.After(time.Second):
		}
	}
}

func work(jobs <-chan int) {
	for rounds := range jobs {
		compute(rounds)
	}
}

func run() {
	jobs := make(chan int)
	if shape("pool") {
		for range 3000 {
			go work(jobs)
		}
	}
	serve(4, 700, 2*time.Millisecond, func() {
		switch {
		case shape("pool"):
			jobs <- 10_000
		case shape("ticker"):
			go watch(make(chan struct{}))
		case shape("ends"):
			go lookUp(make(chan int, 1))
		default:
			go lookUp(make(chan int))
		}
		compute(30_000)
	})
}
