package gcspy

import (
	"bytes"
	"errors"
	"io"
	"net"
	"slices"
	"testing"

	"fermata/model"
)

// attachTo connects a client to a server on loopback, which sends its opening bytes and answers a shutdown.
// The function returns all that the server received, once the client has gone.
func attachTo(t *testing.T, opening []byte) (*Client, func() []byte) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close() //nolint:errcheck // has served its one client
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	served, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	received := make(chan []byte, 1)
	go func() {
		defer served.Close() //nolint:errcheck // the test is over
		var heard []byte
		_, err := served.Write(opening)
		for one := make([]byte, 1); err == nil; {
			if _, err = io.ReadFull(served, one); err == nil {
				if heard = append(heard, one...); bytes.HasSuffix(heard, command(requestShutdown)) {
					_, err = served.Write(command(shutDown))
				}
			}
		}
		received <- heard
	}()
	client, err := Attach(conn)
	if err != nil {
		t.Fatal(err)
	}
	return client, func() []byte { return <-received }
}

func hello() []byte { return framed(append([]byte(greeting), 0)) }

func readExactly(t *testing.T, client *Client, want []byte) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(client, got); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("the server's bytes were not passed on: %v", err)
	}
}

func TestClientSendsTheSamplesBytes(t *testing.T) {
	opening := append(bytes.TrimSuffix(sample(t, "server.bin"), command(shutDown)), command(paused)...)
	client, received := attachTo(t, opening)
	readExactly(t, client, opening)
	filters := client.Filters()
	if len(filters) != 2 || filters[1] != (model.EventFilter{Name: "After collection", Count: 20, Enabled: true, Period: 1}) ||
		!client.Paused() {
		t.Fatalf("filters are %v; paused is %v; want two filters, the second enabled with a count of 20, and a pause",
			filters, client.Paused())
	}
	if err := errors.Join(client.SetFilters(filters), client.Step(), client.Resume(), client.Close()); err != nil {
		t.Fatal(err)
	}
	want := sample(t, "client.bin")
	want[len(hello())-1] = 0 // the sample's client asks for a pause as it connects
	if got := received(); !bytes.Equal(got, want) {
		t.Errorf("sent\n%x, want\n%x", got, want)
	}
}

func TestClientAlwaysLeavesWithShutdown(t *testing.T) {
	for name, opening := range map[string][]byte{
		"before the greeting": nil,
		"with unread data":    slices.Concat(handshake(), bytes.Repeat(command(control, byte(0), 1<<16, make([]byte, 1<<16)), 150)),
		"after the server":    smallWire(),
	} {
		client, received := attachTo(t, opening)
		if name == "after the server" {
			readExactly(t, client, opening)
		}
		if err := errors.Join(client.Close(), client.Close()); err != nil || client.Pause() == nil {
			t.Errorf("%s: closing gave %v, or the client could still write", name, err)
		}
		if got := received(); !bytes.Equal(got, append(hello(), command(requestShutdown)...)) {
			t.Errorf("%s: sent %x; want the greeting and a shutdown", name, got)
		}
	}
}

func TestClientResumesBeforeLeavingAndRefusesBadFilters(t *testing.T) {
	client, received := attachTo(t, handshake())
	readExactly(t, client, handshake())
	good := model.EventFilter{Period: 1}
	for _, filters := range [][]model.EventFilter{{good}, {good, {Period: 0}}, {good, {Period: 1, Delay: -1}}} {
		if client.SetFilters(filters) == nil {
			t.Errorf("%v was sent", filters)
		}
	}
	slow := model.EventFilter{Enabled: true, Period: 3, Delay: 2 * model.Second, Pause: true}
	if err := errors.Join(client.SetFilters([]model.EventFilter{good, slow}), client.Pause(), client.Close()); err != nil {
		t.Fatal(err)
	}
	want := slices.Concat(hello(), command(eventFilters, int16(2), false, 0, false, 1, true, 2000, true, 3),
		command(requestPause), command(resume), command(requestShutdown))
	if got := received(); !bytes.Equal(got, want) {
		t.Errorf("sent\n%x, want\n%x", got, want)
	}
}

func TestClientRefusesAnotherServer(t *testing.T) {
	client, received := attachTo(t, []byte("HTTP/1.1 400 Bad Request\r\n\r\n"))
	if _, err := io.ReadAll(client); !errors.Is(err, errNotGCSpy) {
		t.Errorf("reading gave %v; want %v", err, errNotGCSpy)
	}
	_ = client.Close()
	received()
}
