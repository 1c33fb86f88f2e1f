// A checkpoint waits for a replica's answer with the journal locked, or (shape "unlocked") after unlocking it.
// In the shape "ticker" it asks nothing, and waits under the lock for the next tick of a busy replica.
package main

import (
	"sync"
	"time"
)

type journal struct {
	lock    sync.Mutex
	entries int
	replica chan chan struct{}
}

func (j *journal) replicate() {
	for shape("ticker") {
		time.Sleep(200 * time.Millisecond)
		j.replica <- nil
	}
	for answer := range j.replica {
		time.Sleep(90 * time.Millisecond)
		close(answer)
	}
}

func (j *journal) awaitReplica() {
	if shape("ticker") {
		<-j.replica
		return
	}
	answer := make(chan struct{})
	j.replica <- answer
	<-answer
}

func (j *journal) checkpoint() {
	j.lock.Lock()
	j.entries = 0
	if shape("unlocked") {
		j.lock.Unlock()
		j.awaitReplica()
		return
	}
	j.awaitReplica()
	j.lock.Unlock()
}

func (j *journal) write() {
	compute(100_000)
	j.lock.Lock()
	defer j.lock.Unlock()
	j.entries++
}

func run() {
	j := &journal{replica: make(chan chan struct{})}
	go j.replicate()
	var all sync.WaitGroup
	all.Go(func() { serve(5, 250, 5*time.Millisecond, j.write) })
	for range 10 {
		time.Sleep(110 * time.Millisecond)
		j.checkpoint()
	}
	all.Wait()
}
