// A service keeps every request, or (shape "bounded") the last few. Shape "batch" builds a result and exits.
package main

import "time"

var history [][]byte

func remember() {
	history = append(history, make([]byte, 96<<10))
	if shape("bounded") && len(history) > 200 {
		history[0] = nil
		history = history[1:]
	}
}

func run() {
	if shape("batch") {
		for range scaled(1000) {
			remember()
			compute(1_000_000)
		}
		return
	}
	serve(1, 1000, 2*time.Millisecond, func() { remember(); compute(100_000) })
}
