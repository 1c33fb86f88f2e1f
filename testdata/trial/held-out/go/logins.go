// Waves of logins each stretch a password while short requests are served. Shape "limited" stretches one at a time.
package main

import (
	"crypto/sha512"
	"sync"
	"time"
)

func stretchPassword() {
	var key [sha512.Size]byte
	for range 150_000 {
		key = sha512.Sum512(key[:])
	}
	sink.Add(int64(key[0]))
}

func login(done *sync.WaitGroup) {
	defer done.Done()
	stretchPassword()
}

func run() {
	var all sync.WaitGroup
	all.Go(func() { serve(3, 200, 5*time.Millisecond, func() { compute(50_000) }) })
	for range 3 {
		time.Sleep(100 * time.Millisecond)
		var wave sync.WaitGroup
		for range 24 {
			wave.Add(1)
			go login(&wave)
			if shape("limited") {
				wave.Wait()
			}
		}
		wave.Wait()
	}
	all.Wait()
}
