package loaders

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"fermata/loaders/gcspy"
)

const dialTimeout = 10 * time.Second

// socket is a parsed address.
type socket struct{ scheme, network, address string }

func parseSocket(arg string) (socket, error) {
	scheme, rest, _ := strings.Cut(arg, ":")
	rest = strings.TrimPrefix(rest, "//")
	switch scheme {
	case "unix":
		if rest == "" {
			return socket{}, errors.New("write it as unix:PATH")
		}
		return socket{scheme, "unix", rest}, nil
	case "tcp", "gcspy":
		rest = strings.TrimSuffix(rest, "/")
		if host, port, err := net.SplitHostPort(rest); err != nil || host == "" || port == "" {
			return socket{}, fmt.Errorf("write it as %s://HOST:PORT", scheme)
		}
		return socket{scheme, "tcp", rest}, nil
	}
	return socket{}, errors.New("the addresses that Fermata opens are tcp://HOST:PORT, unix:PATH and gcspy://HOST:PORT")
}

// dial connects, and returns the bytes that a file of the same trace would hold.
func dial(ctx context.Context, arg string) (io.ReadCloser, error) {
	target, err := parseSocket(arg)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(ctx, target.network, target.address)
	if err != nil {
		return nil, fmt.Errorf("cannot connect (%w); is the program running and listening?", withoutAddress(err))
	}
	if target.scheme != "gcspy" {
		return connection{conn}, nil // feeds and eventlogs flow one way
	}
	client, err := gcspy.Attach(connection{conn})
	if err != nil {
		return nil, err
	}
	// Nobody is watching once the load has ended, and the program may be paused.
	context.AfterFunc(ctx, func() { _ = client.Close() })
	return client, nil
}

// connection explains a failed read as a dropped connection.
type connection struct{ net.Conn }

func (c connection) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the connection was dropped (%w); what had arrived is kept", withoutAddress(err))
	}
	return n, err
}

func withoutAddress(err error) error {
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		return operation.Err
	}
	return err
}
