package source

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"fermata/model"
)

// PollInterval is how often a quiet source is looked at. Change notifications are unreliable on network mounts.
const PollInterval = 50 * time.Millisecond

// feed is the plain bytes of one file or stream, which may be growing.
type feed interface {
	io.ReaderAt
	io.Closer
	// poll finds out how far the bytes go now. Only the loading goroutine calls it.
	poll(ctx context.Context) (Extent, error)
}

// Extent is how far the bytes of a source go.
type Extent struct {
	Size        int64 // of the plain bytes
	Done, Total int64 // of the bytes as they are stored; Total is zero for a pipe or socket
	// Pending is closed when the bytes still on their way have all arrived. It is nil if there are none.
	Pending <-chan struct{}
	Lost    error        // why the bytes end early
	Remote  model.Remote // steers the writer, while bytes are pending
	hole    bool         // NUL bytes were skipped at the start
}

// Wait waits until it is time to poll again.
func Wait(ctx context.Context, sooner <-chan struct{}) error {
	select {
	case <-time.After(PollInterval):
	case <-sooner:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (f Formats) openAddress(ctx context.Context, address string, stdin io.Reader) (feed, error) {
	if address == Stdin {
		if stdin == nil {
			stdin = os.Stdin
		}
		return startSpool(new(expansionLimit).open(stdin), 0, nil)
	}
	conn, err := f.dial(ctx, address)
	if err != nil {
		return nil, err
	}
	return startSpool(new(expansionLimit).open(conn), 0, conn)
}

// opener opens the parts of one source, each after the one before has been read.
type opener struct {
	following      func() bool
	expansionLimit expansionLimit
}

// open opens a file or pipe. While following, it waits for a file that is missing or too short to tell what it is.
func (o *opener) open(ctx context.Context, part Part) (feed, error) {
	if part.unpacked != nil && part.unpacked.isCurrent(part.Path) {
		return part.unpacked, nil
	}
	if part.Entry != "" {
		return nil, errors.New("the archive changed while it was being read")
	}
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
		if err := Wait(ctx, nil); err != nil {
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
	case kind == bare:
		return file, nil
	case kind == utf16Text && o.following():
		return startSpool(o.expansionLimit.open(&tail{file: file, following: o.following}), 0, file)
	}
	info, err := file.handle().Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	stored := io.NewSectionReader(file.handle(), 0, info.Size())
	return startSpool(o.expansionLimit.open(stored), info.Size(), file)
}

func openPipe(ctx context.Context, path string) (feed, error) {
	opened := make(chan struct{})
	defer close(opened)
	defer context.AfterFunc(ctx, func() {
		for waiting := true; waiting; {
			releasePipe(path)
			select {
			case <-opened:
				waiting = false
			case <-time.After(PollInterval):
			}
		}
	})()
	pipe, err := openShared(path)
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil { // the writer may have been releasePipe, whose silence is no empty trace
		_ = pipe.Close()
		return nil, ctx.Err()
	}
	return startSpool(new(expansionLimit).open(pipe), 0, pipe)
}

// readUpTo returns as many of the bytes as can be read.
func readUpTo(input io.ReaderAt, offset, length int64) []byte {
	data := make([]byte, length)
	n, _ := input.ReadAt(data, offset)
	return data[:n]
}
