// Each upload is piped to a goroutine. A refused upload leaves its pipe open, unless the shape is "closed".
package main

import (
	"fmt"
	"hash/crc32"
	"io"
	"runtime"
	"sync/atomic"
	"time"
)

func checksumUpload(body io.Reader) {
	sum := crc32.NewIEEE()
	_, err := io.CopyBuffer(sum, body, make([]byte, 64))
	check(err)
	sink.Add(int64(sum.Sum32()))
}

func upload(number int64) {
	body, sender := io.Pipe()
	go checksumUpload(body)
	_, err := io.WriteString(sender, "header")
	check(err)
	compute(40_000)
	refused := number%3 == 0
	if refused && !shape("closed") {
		return
	}
	check(sender.Close())
}

func run() {
	var uploads atomic.Int64
	serve(6, 1200, time.Millisecond, func() { upload(uploads.Add(1)) })
	fmt.Println("goroutines:", runtime.NumGoroutine())
}
