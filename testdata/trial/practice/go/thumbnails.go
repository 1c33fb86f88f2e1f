// A server answers small requests while many goroutines compute. Shape "spawn" starts a goroutine for each picture.
// Shape "one" computes on one goroutine, and shape "batch" has nobody to answer.
package main

import (
	"io"
	"net"
	"sync"
	"time"
)

func resize(pictures int) {
	for range pictures {
		compute(30_000_000)
	}
}

func echo(listener net.Listener) {
	conn, err := listener.Accept()
	check(err)
	_, _ = io.Copy(struct{ io.Writer }{conn}, struct{ io.Reader }{conn})
}

func ping(address string) {
	conn, err := net.Dial("tcp", address)
	check(err)
	message := []byte{1}
	for {
		_, err = conn.Write(message)
		check(err)
		_, err = conn.Read(message)
		check(err)
		time.Sleep(5 * time.Millisecond)
	}
}

func run() {
	if !shape("batch") {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(err)
		go echo(listener)
		go ping(listener.Addr().String())
	}
	workers, pictures := 16, scaled(96)
	if shape("one") {
		workers, pictures = 1, pictures/2
	} else if shape("spawn") {
		workers = pictures / 2
	}
	var all sync.WaitGroup
	for range workers {
		all.Add(1)
		go thumbnailer(&all, pictures/workers)
	}
	all.Wait()
}

func thumbnailer(all *sync.WaitGroup, pictures int) {
	defer all.Done()
	resize(pictures)
}
