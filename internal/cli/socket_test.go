package cli

import (
	"context"
	"net"
	"strings"
	"testing"
)

func TestAnInterruptEndsASocketAndKeepsWhatArrived(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		// More follows than the sockets' buffers hold, so the pause has been taken in when the write returns.
		_, _ = conn.Write([]byte("[1.000s] GC(0) Pause Full (System.gc()) 9M->6M(64M) 2.000ms\n" + strings.Repeat(strings.Repeat("x",
			1023)+"\n", 32<<10)))
		interrupt()
		<-t.Context().Done()
		_ = conn.Close()
	}()
	var stdout, stderr strings.Builder
	status := Program{Stdout: &stdout, Stderr: &stderr}.Run(ctx, []string{"stats", "--json", "tcp://" + listener.Addr().String()})
	if status != 0 || !strings.Contains(stdout.String(), `"total_ns":2000000`) ||
		!strings.Contains(stderr.String(), "before the other side closed") {
		t.Errorf("status %d: %s%s; want status 0, 2 ms of pauses and a notice", status, &stdout, &stderr)
	}
}
