// Requests ask a slow peer, over HTTP or (shape "socket") a bare connection. Shape "fast" has a quick peer, and is a
// server that mostly waits for its clients.
package main

import (
	"io"
	"net"
	"net/http"
	"time"
)

func answer() {
	if !shape("fast") {
		time.Sleep(150 * time.Millisecond)
	}
}

func fetchStock(url string) {
	response, err := http.Get(url)
	check(err)
	check(response.Body.Close())
}

func queryLedger(address string) {
	conn, err := net.Dial("tcp", address)
	check(err)
	_, err = io.ReadAll(conn)
	check(err)
	check(conn.Close())
}

func ledger(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		check(err)
		go func() {
			answer()
			check(conn.Close())
		}()
	}
}

func run() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	address := listener.Addr().String()
	if shape("socket") {
		go ledger(listener)
		serve(3, 10, 15*time.Millisecond, func() { compute(500_000); queryLedger(address) })
		return
	}
	stock := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { answer() })
	go func() { check(http.Serve(listener, stock)) }()
	serve(2, 10, 25*time.Millisecond, func() { compute(2_000_000); fetchStock("http://" + address) })
}
