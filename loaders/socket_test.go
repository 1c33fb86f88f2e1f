package loaders

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// connect starts watching a server of the test's own, and returns the server's end.
func connect(t *testing.T, network string) (*watcher, net.Conn) {
	address, prefix := "127.0.0.1:0", "tcp://"
	if network == "unix" {
		address, prefix = folderOf(t)("s"), "unix:"
	}
	listener := must(net.Listen(network, address))
	defer func() { check(t, listener.Close()) }()
	w := startWatching(t, must(Resolve(t.Context(), []string{prefix + listener.Addr().String()}, nil))[0], false)
	conn := must(listener.Accept())
	t.Cleanup(func() { _ = conn.Close() })
	return w, conn
}

func hasEvents(u Update) bool { return u.Trace != nil && u.Trace.EventCount > 0 && u.CaughtUp }

func TestSockets(t *testing.T) {
	data := tuningForkTrace(400_000)
	want := must(loadSource(t, Memory("m", data), nil))
	for _, network := range []string{"tcp", "unix"} {
		t.Run(network, func(t *testing.T) {
			noLeaks(t)
			w, server := connect(t, network)
			must(server.Write(data[:len(data)/2]))
			w.until("the first half", hasEvents)
			must(server.Write(data[len(data)/2:]))
			check(t, server.Close())
			end := w.untilFinished()
			if end.Err != nil || end.Trace.EventCount != want.EventCount || len(end.Trace.Notices) > 0 || !w.Spooled() {
				t.Fatalf("got %+v; want %d events, spooled, with no notice", end, want.EventCount)
			}
			saved := folderOf(t)("saved.trace")
			check(t, errors.Join(readEveryPage(end.Trace), w.Save(saved)))
			if got := must(os.ReadFile(saved)); !bytes.Equal(got, data) {
				t.Errorf("got %d bytes saved, want the same %d that were sent", len(got), len(data))
			}
		})
	}
}

func TestADroppedConnectionKeepsWhatArrived(t *testing.T) {
	noLeaks(t)
	w, server := connect(t, "tcp")
	must(server.Write(gcLog(0, 10)))
	w.untilPauses(10)
	check(t, errors.Join(server.(*net.TCPConn).SetLinger(0), server.Close()))
	if end := w.untilFinished(); end.Err != nil || end.Trace.Pauses.Len() != 10 || !hasNotice(end.Trace, "connection was dropped") {
		t.Errorf("got %v, %v; want 10 pauses and \"connection was dropped\"", end.Err, end.Trace.Notices)
	}
}

func TestStoppingHangsUpHavingSentNothing(t *testing.T) {
	noLeaks(t)
	w, server := connect(t, "tcp")
	must(server.Write(gcLog(0, 10)))
	w.untilPauses(10)
	w.cancel()
	end := w.untilFinished()
	check(t, errors.Join(readEveryPage(end.Trace), server.SetReadDeadline(time.Now().Add(patience))))
	if n, err := server.Read(make([]byte, 1)); n > 0 || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the server read %d bytes, %v; want a closed connection and no bytes", n, err)
	}
}

func TestNobodyListening(t *testing.T) {
	if _, err := loadSource(t, Source{Address: "unix:" + folderOf(t)("s")}, nil); err == nil ||
		!strings.Contains(err.Error(), "listening") {
		t.Errorf("got %v; want an error that says \"listening\"", err)
	}
}

func TestNamedPipes(t *testing.T) {
	noLeaks(t)
	path := folderOf(t)("pipe")
	if err := exec.Command("mkfifo", path).Run(); err != nil {
		t.Skip("needs mkfifo")
	}
	source := must(Resolve(t.Context(), []string{path}, nil))[0]
	unanswered := startWatching(t, source, false)
	time.Sleep(updateInterval / 2)
	unanswered.cancel()
	if end := unanswered.untilFinished(); !errors.Is(end.Err, context.Canceled) {
		t.Errorf("with no writer: %v; want %v", end.Err, context.Canceled)
	}

	w := startWatching(t, source, false)
	writer := must(os.OpenFile(path, os.O_WRONLY, 0))
	must(writer.Write(gcLog(0, 10)))
	w.untilPauses(10)
	check(t, writer.Close())
	check(t, w.untilFinished().Err)
}
