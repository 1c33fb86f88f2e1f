package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// fingerprintSize is how much of each end of a file is compared, to tell growth from rewriting.
const fingerprintSize = 1024

// ErrRewritten means that a file no longer holds what has been read of it.
var ErrRewritten = errors.New("the file was truncated or replaced")

// watchedFile is a feed that reads a plain file in place, past any byte order mark or hole at its start.
type watchedFile struct {
	path       string
	file       atomic.Pointer[os.File] // swapped when the content turns up in another file
	start      atomic.Int64            // of the plain bytes; it stops moving before any are read
	end        int64
	head, tail []byte // the bytes after start and before end
}

func watch(path string) (*watchedFile, error) {
	file, err := openShared(path)
	if err != nil {
		return nil, err
	}
	w := &watchedFile{path: path}
	w.file.Store(file)
	return w, nil
}

func (w *watchedFile) handle() *os.File { return w.file.Load() }

func (w *watchedFile) Close() error { return w.handle().Close() }

func (w *watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	for {
		file := w.handle()
		if n, err := file.ReadAt(p, w.start.Load()+offset); err == nil || file == w.handle() {
			return n, err
		}
	}
}

func (w *watchedFile) poll(ctx context.Context) (Extent, error) {
	info, err := w.handle().Stat()
	if err != nil {
		return Extent{}, err
	}
	size := info.Size()
	if len(w.head) == 0 {
		if err := w.skipPadding(ctx, size); err != nil {
			return Extent{}, err
		}
	}
	start := w.start.Load()
	// The new fingerprint is taken before the old one is checked, so that no rewrite can fall between the two.
	head, tail := w.head, w.tail
	if size > w.end {
		length := min(size-start, fingerprintSize)
		head = readUpTo(w.handle(), start, length)
		tail = readUpTo(w.handle(), size-length, length)
		if int64(len(tail)) < length {
			return Extent{}, ErrRewritten
		}
	}
	if size < w.end || !w.isIn(w.handle()) {
		return Extent{}, ErrRewritten
	}
	w.head, w.tail, w.end = head, tail, size
	return Extent{Size: size - start, Done: size - start, Total: size - start, hole: start >= sniffSize}, nil
}

func (w *watchedFile) skipPadding(ctx context.Context, size int64) error {
	start, head := int64(0), readUpTo(w.handle(), 0, min(size, sniffSize))
	switch {
	case bytes.HasPrefix(head, []byte(utf8Mark)):
		start = int64(len(utf8Mark))
	case isHole(head):
		start = min(w.start.Load(), size)
		for block := make([]byte, blockSize); start < size && ctx.Err() == nil; {
			n, _ := w.handle().ReadAt(block[:min(blockSize, size-start)], start)
			nuls := leadingNULs(block[:n])
			start += int64(nuls)
			if nuls < blockSize {
				break
			}
		}
	}
	w.start.Store(start)
	w.end = start
	return ctx.Err()
}

// isIn reports whether a file holds what has been seen of this one, in the same place.
func (w *watchedFile) isIn(file io.ReaderAt) bool {
	length := int64(len(w.tail))
	return bytes.Equal(readUpTo(file, w.end-length, length), w.tail) &&
		bytes.Equal(readUpTo(file, w.start.Load(), int64(len(w.head))), w.head)
}

// moveTo carries on in the file at path, if that holds what has been seen of this one.
func (w *watchedFile) moveTo(path string) bool {
	file, err := openShared(path)
	if err != nil {
		return false
	}
	holds := len(w.head) > 0 && w.isIn(file)
	if holds {
		file = w.file.Swap(file)
	}
	_ = file.Close()
	return holds
}

// is reports whether info describes this very file.
func (w *watchedFile) is(info os.FileInfo) bool {
	own, err := w.handle().Stat()
	return err == nil && os.SameFile(own, info)
}

// tail reads a file that needs converting, and waits at its end for as long as it is followed and open.
type tail struct {
	file      *watchedFile
	following func() bool
	offset    int64
}

func (t *tail) Read(p []byte) (int, error) {
	for {
		follow := t.following()
		state, err := t.file.poll(context.Background())
		switch {
		case err != nil:
			return 0, err
		case t.offset < state.Size:
			n, err := t.file.ReadAt(p[:min(int64(len(p)), state.Size-t.offset)], t.offset)
			t.offset += int64(n)
			if errors.Is(err, io.EOF) {
				err = ErrRewritten
			}
			return n, err
		case !follow:
			return 0, io.EOF
		}
		if info, err := os.Stat(t.file.path); err == nil && !t.file.is(info) {
			return 0, ErrRewritten
		}
		time.Sleep(PollInterval)
	}
}
