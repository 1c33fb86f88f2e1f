package gcspy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"slices"
	"sync"
	"time"

	"fermata/model"
)

// replyTimeout is how long a server has to take a request, and to answer the request to shut down.
const replyTimeout = 3 * time.Second

var errLeft = errors.New("the GCSpy server is no longer connected")

// Client is a connection to a live server. Reading it gives the server's bytes, which Format decodes.
//
// A server ends the program that it observes if a frame is malformed or the link drops. So each request is checked
// and written whole, and Close always asks for a shutdown and reads on until the answer has come.
type Client struct {
	conn     net.Conn
	received *io.PipeReader
	drained  chan struct{}
	leave    func() error

	writing sync.Mutex
	left    bool // no more may be written

	mutex            sync.Mutex
	filters          []model.EventFilter
	paused, stopping bool // stopping: a pause has been asked for, directly or by a filter
}

// Attach greets the server at the other end of conn, and takes charge of conn.
func Attach(conn net.Conn) (*Client, error) {
	received, forward := io.Pipe()
	c := &Client{conn: conn, received: received, drained: make(chan struct{})}
	c.leave = sync.OnceValue(c.shutDown)
	if err := c.write(append([]byte(greeting), 0), false); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	go func() {
		defer close(c.drained)
		input := bufio.NewReader(conn)
		answered, err := c.receive(input, forward)
		forward.CloseWithError(err)
		if !answered {
			_, _ = io.Copy(io.Discard, input) // until Close gives up, so that the server can always write
		}
	}()
	return c, nil
}

// receive passes frames on, even with nobody to read them, until the server says that it has shut down.
func (c *Client) receive(input io.Reader, forward io.Writer) (answered bool, err error) {
	var frame bytes.Buffer
	for count := 0; !answered; count++ {
		frame.Reset()
		length := 0
		_, err = io.CopyN(&frame, input, lengthSize)
		if err == nil {
			length, err = messageLength(frame.Bytes())
		}
		if count == 0 && frame.Len() == lengthSize && (err != nil || length < len(greeting)) {
			return true, errNotGCSpy
		}
		if err == nil {
			_, err = io.CopyN(&frame, input, int64(length))
		}
		switch {
		case err != nil:
		case count == 0 && !isWire(frame.Bytes()):
			return true, errNotGCSpy
		case count == 1:
			c.learnEvents(frame.Bytes()[lengthSize:])
		case length == 0:
			err = io.EOF
		default:
			answered = c.observe(frame.Bytes()[lengthSize:])
		}
		if frame.Len() > 0 {
			_, _ = forward.Write(frame.Bytes()) // fails once the client is leaving
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

var errNotGCSpy = errors.New("the other side did not answer as a GCSpy server does")

func (c *Client) learnEvents(description []byte) {
	s, _ := parseServer(description) // the decoder reports damage
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for id := range s.events {
		c.filters = append(c.filters, model.EventFilter{Name: s.events[id], Enabled: true, Period: 1})
	}
}

// observe notes what a frame says about the session, and reports whether it ends it. Servers send one command to
// a frame, so it looks no further than the first that carries tiles.
func (c *Client) observe(frame []byte) (ended bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for f, marked := commandsOf(frame); marked; {
		switch f.Int8() {
		case shutDown:
			return true
		case paused:
			c.paused = true
		case event:
			f.Take(1 + 4 + 4)
		case eventCounts:
			counts := f.array(4).values(nil)
			for id := range min(len(counts), len(c.filters)) {
				c.filters[id].Count = int(counts[id])
			}
		default:
			return false
		}
	}
	return false
}

// Read implements io.Reader.
func (c *Client) Read(p []byte) (int, error) { return c.received.Read(p) }

// Close leaves the server, with its program running. Any number of goroutines may call it; each waits until it is done.
func (c *Client) Close() error { return c.leave() }

func (c *Client) shutDown() error {
	_ = c.received.Close()
	c.mutex.Lock()
	stopped := c.paused || c.stopping
	c.mutex.Unlock()
	// These fail when the server has gone first, and then there is nothing left to protect.
	if stopped {
		_ = c.Resume()
	}
	_ = c.write(request(requestShutdown), true)
	_ = c.conn.SetReadDeadline(time.Now().Add(replyTimeout))
	<-c.drained
	return c.conn.Close()
}

func request(command ...byte) []byte {
	return slices.Concat([]byte(startMarker), command, []byte{endOfCommands}, []byte(endMarker))
}

// write sends a frame. Nothing follows the last one, or one that may have been cut.
func (c *Client) write(payload []byte, last bool) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.left {
		return errLeft
	}
	_ = c.conn.SetWriteDeadline(time.Now().Add(replyTimeout)) // a broken connection fails the write too
	n, err := c.conn.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(payload))), payload...))
	c.left = last || err != nil && n > 0
	if err != nil {
		return fmt.Errorf("%w: %w", errLeft, err)
	}
	return nil
}

// Pause implements model.Remote.
func (c *Client) Pause() error {
	c.mutex.Lock()
	c.stopping = true
	c.mutex.Unlock()
	return c.write(request(requestPause), false)
}

// Step implements model.Remote. A running program is paused instead, which also takes it to its next event.
func (c *Client) Step() error {
	if !c.Paused() {
		return c.Pause()
	}
	return c.write(request(step), false)
}

// Resume implements model.Remote.
func (c *Client) Resume() error {
	c.mutex.Lock()
	c.paused = false
	c.stopping = slices.ContainsFunc(c.filters, func(f model.EventFilter) bool { return f.Pause })
	c.mutex.Unlock()
	return c.write(request(resume), false)
}

// Paused implements model.Remote.
func (c *Client) Paused() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.paused
}

// Filters implements model.Remote.
func (c *Client) Filters() []model.EventFilter {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.filters)
}

// SetFilters implements model.Remote. It refuses what would crash the server, such as a period of zero.
func (c *Client) SetFilters(filters []model.EventFilter) error {
	if events := len(c.Filters()); len(filters) != events || events == 0 {
		return fmt.Errorf("the server has %d events, and needs one filter for each", events)
	}
	flag := map[bool]byte{true: 1}
	command := binary.BigEndian.AppendUint16([]byte{eventFilters}, uint16(len(filters)))
	for _, f := range filters {
		if f.Period < 1 || f.Period > math.MaxInt32 || f.Delay < 0 || f.Delay > model.Hour {
			return fmt.Errorf("%s: the period must be at least 1, and the delay from 0 to an hour", model.Printable(f.Name))
		}
		command = binary.BigEndian.AppendUint32(append(command, flag[f.Enabled]), uint32(f.Delay/model.Millisecond))
		command = binary.BigEndian.AppendUint32(append(command, flag[f.Pause]), uint32(f.Period))
	}
	if err := c.write(request(command...), false); err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for id, f := range filters {
		f.Name, f.Count = c.filters[id].Name, c.filters[id].Count
		c.filters[id], c.stopping = f, c.stopping || f.Pause
	}
	return nil
}
