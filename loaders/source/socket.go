package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"fermata/loaders/decode"
)

const dialTimeout = 10 * time.Second

// socket is a parsed address.
type socket struct {
	network, address string
	attach           func(net.Conn) (io.ReadCloser, error) // nil if the bytes flow one way
}

func (f Formats) parseSocket(arg string) (socket, error) {
	scheme, rest, _ := strings.Cut(arg, ":")
	target := socket{network: "tcp", address: strings.TrimPrefix(rest, "//")}
	own := slices.IndexFunc(f, func(format decode.Format) bool { return scheme != "" && format.Scheme == scheme })
	switch {
	case scheme == "unix" && target.address == "":
		return target, errors.New("write it as unix:PATH")
	case scheme == "unix":
		target.network = "unix"
		return target, nil
	case own >= 0:
		target.attach = f[own].Attach
	case scheme != "tcp":
		known := "tcp://HOST:PORT, unix:PATH"
		for _, format := range f {
			if format.Scheme != "" {
				known += " and " + format.Scheme + "://HOST:PORT"
			}
		}
		return target, errors.New("the addresses that Fermata opens are " + known)
	}
	target.address = strings.TrimSuffix(target.address, "/")
	if host, port, err := net.SplitHostPort(target.address); err != nil || host == "" || port == "" {
		return target, fmt.Errorf("write it as %s://HOST:PORT", scheme)
	}
	return target, nil
}

// dial connects, and returns the bytes that a file of the same trace would hold.
func (f Formats) dial(ctx context.Context, arg string) (io.ReadCloser, error) {
	target, err := f.parseSocket(arg)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(ctx, target.network, target.address)
	if err != nil {
		return nil, fmt.Errorf("cannot connect (%w); is the program running and listening?", withoutAddress(err))
	}
	if target.attach == nil {
		return connection{conn}, nil
	}
	client, err := target.attach(connection{conn})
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
