// A table of rates is refreshed by a slow call: under its lock, under a write lock, or (shape "copy") outside it.
package main

import (
	"sync"
	"time"
)

var (
	plain  sync.Mutex
	shared sync.RWMutex
)

func fetchRates() { time.Sleep(50 * time.Millisecond) }

func refreshRates(lock sync.Locker) {
	for {
		time.Sleep(120 * time.Millisecond)
		if shape("copy") {
			fetchRates()
		}
		lock.Lock()
		if !shape("copy") {
			fetchRates()
		}
		lock.Unlock()
	}
}

func run() {
	var reader, writer sync.Locker = &plain, &plain
	if shape("readers") {
		reader, writer = shared.RLocker(), &shared
	}
	go refreshRates(writer)
	serve(6, 500, 2*time.Millisecond, func() {
		reader.Lock()
		compute(200)
		reader.Unlock()
		compute(50_000)
	})
}
