package loaders

import (
	"bytes"
	"context"
	"io"
	"net"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/model/heapmap"
)

func TestCancellingALiveGCSpyLoadShutsItDown(t *testing.T) {
	stream := corpus.Read(t, corpus.Path(t, "gcspy/gcspy-reconstructed.server.bin"))
	const helloSize, frameSize, codeOffset = 18, 14, 8
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close() //nolint:errcheck // the test is over
	codes := make(chan []byte, 1)
	go func() {
		var heard []byte
		defer func() { codes <- heard }()
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close() //nolint:errcheck // the test is over
		_, _ = io.ReadFull(conn, make([]byte, helloSize))
		_, err = conn.Write(stream[:len(stream)-frameSize])
		for frame := make([]byte, frameSize); err == nil && !bytes.HasSuffix(heard, []byte{5}); {
			_, err = io.ReadFull(conn, frame)
			heard = append(heard, frame[codeOffset])
		}
		_, _ = conn.Write(stream[len(stream)-frameSize:])
	}()

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	session := Open(Source{Address: "gcspy://" + listener.Addr().String()}, Options{Progress: func(update Update) {
		if !update.Finished && update.Trace != nil && heapmap.Of(update.Trace).Len() == 40 && ctx.Err() == nil {
			if err := update.Trace.Remote.Pause(); err != nil {
				t.Error(err)
			}
			cancel()
		}
	}})
	defer session.Close() //nolint:errcheck // the test is over
	if trace, _ := session.Load(ctx); heapmap.Of(trace).Len() != 40 || trace.Remote != nil {
		t.Errorf("the last trace has %d snapshots and the remote %v; want 40 and none",
			heapmap.Of(trace).Len(), trace.Remote)
	}
	if got := <-codes; !bytes.Equal(got, []byte{1, 3, 5}) {
		t.Errorf("the server was sent the commands %v, want pause, resume and shutdown", got)
	}
}
