package loaders

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"fermata/model"
)

// pollInterval is how often a quiet source is looked at. Change notifications are unreliable on network mounts.
const pollInterval = 50 * time.Millisecond

// feed is the plain bytes of one file or stream, which may be growing.
type feed interface {
	io.ReaderAt
	io.Closer
	// poll finds out how far the bytes go now. Only the loading goroutine calls it.
	poll(ctx context.Context) (extent, error)
}

// extent is the state of a feed.
type extent struct {
	size        int64 // of the plain bytes
	done, total int64 // of the bytes as they are stored; total is zero for a pipe or socket
	// pending is closed when the bytes still on their way have all arrived. It is nil if there are none.
	pending <-chan struct{}
	lost    error        // why the bytes end early
	hole    bool         // NUL bytes were skipped at the start
	remote  model.Remote // steers the writer, while bytes are pending
}

// pause waits until it is time to poll again.
func pause(ctx context.Context, sooner <-chan struct{}) error {
	select {
	case <-time.After(pollInterval):
	case <-sooner:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func openAddress(ctx context.Context, address string, stdin io.Reader) (feed, error) {
	if address == Stdin {
		if stdin == nil {
			stdin = os.Stdin
		}
		return startSpool(rawOf(stdin), 0, nil)
	}
	conn, err := dial(ctx, address)
	if err != nil {
		return nil, err
	}
	return startSpool(rawOf(conn), 0, conn)
}

func openMemory(data []byte) (feed, error) {
	if wrappingOf(data) == bare && !isHole(data[:min(len(data), sniffSize)]) {
		return memoryFeed{bytes.NewReader(bytes.TrimPrefix(data, []byte(utf8Mark)))}, nil
	}
	return startSpool(rawOf(bytes.NewReader(data)), int64(len(data)), nil)
}

type memoryFeed struct{ *bytes.Reader }

func (memoryFeed) Close() error { return nil }

func (m memoryFeed) poll(context.Context) (extent, error) {
	return extent{size: m.Size(), done: m.Size(), total: m.Size()}, nil
}

// opener opens the parts of one source.
type opener struct {
	parts     int
	following func() bool
	archive   zipIndex
	scratch   *scratch
}

// rawOf starts reading a part, once the one before it is done with.
func (o *opener) rawOf(file *os.File, part Part) (rawBytes, int64, error) {
	if o.scratch == nil {
		o.scratch = new(scratch)
	}
	raw, size, err := o.archive.open(file, part.Entry, o.scratch)
	raw.expansion = min(raw.expansion, freeExpansion/int64(o.parts))
	return raw, size, err
}

// open opens a file or pipe. While following, it waits for a file that is missing or too short to tell what it is.
func (o *opener) open(ctx context.Context, part Part) (feed, error) {
	for {
		follow := o.following()
		info, err := os.Stat(part.Path)
		if err == nil && info.IsDir() {
			return nil, errors.New("it is a directory")
		}
		if err == nil && !info.Mode().IsRegular() {
			return openPipe(ctx, part.Path)
		}
		if !follow || err == nil && info.Size() >= sniffSize || err != nil && !errors.Is(err, os.ErrNotExist) {
			return o.openFile(part)
		}
		if err := pause(ctx, nil); err != nil {
			return nil, err
		}
	}
}

func (o *opener) openFile(part Part) (feed, error) {
	file, err := watch(part.Path)
	if err != nil {
		return nil, err
	}
	kind := wrappingOf(readUpTo(file.handle(), 0, sniffSize))
	switch {
	case kind == bare && part.Entry == "":
		return file, nil
	case kind == utf16Text && o.following():
		ctx, stop := context.WithCancel(context.Background())
		return startSpool(rawOf(&tail{ctx: ctx, file: file, following: o.following}), 0, closerFunc(func() error {
			stop()
			return file.Close()
		}))
	}
	raw, size, err := o.rawOf(file.handle(), part)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return startSpool(raw, size, file)
}

type closerFunc func() error

func (f closerFunc) Close() error { return f() }

func openPipe(ctx context.Context, path string) (feed, error) {
	opened := make(chan struct{})
	defer close(opened)
	defer context.AfterFunc(ctx, func() {
		for waiting := true; waiting; {
			releasePipe(path)
			select {
			case <-opened:
				waiting = false
			case <-time.After(pollInterval):
			}
		}
	})()
	pipe, err := openShared(path)
	if err != nil {
		return nil, err
	}
	return startSpool(rawOf(pipe), 0, pipe)
}

// readUpTo returns as many of the bytes as can be read.
func readUpTo(input io.ReaderAt, offset, length int64) []byte {
	data := make([]byte, length)
	n, _ := input.ReadAt(data, offset)
	return data[:n]
}
