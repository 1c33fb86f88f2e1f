// Requests make garbage beside a small heap, or (shape "index") a large one. Shape "little" makes little of it, and
// shape "tidy" then calls the collector itself.
package main

import (
	"runtime"
	"sync/atomic"
	"time"
)

type node struct {
	next    *node
	payload [14]int64
}

var index, latest atomic.Pointer[node]

func chain(length int) (head *node) {
	for range length {
		head = &node{next: head}
	}
	return head
}

func renderPage(nodes int) {
	var page []*node
	for range nodes {
		page = append(page, new(node))
	}
	latest.Store(page[0])
}

func tidyUp() { runtime.GC() }

func run() {
	switch {
	case shape("little"):
		serve(4, 400, 2*time.Millisecond, func() { renderPage(100); compute(200_000) })
	case shape("tidy"):
		index.Store(chain(200_000))
		serve(1, 40, 10*time.Millisecond, func() { renderPage(100); compute(2_000_000); tidyUp() })
	case shape("index"):
		index.Store(chain(300_000))
		serve(4, 1500, 0, func() { renderPage(3000) })
	default:
		serve(4, 1000, 0, func() { renderPage(3000) })
	}
}
