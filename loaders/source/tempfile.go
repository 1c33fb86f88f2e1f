package source

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
)

const (
	// A temporary file leaves a quarter of its own size free on the disk, or this much if that is less.
	diskReserve   = 1 << 30
	diskCheckStep = 32 << 20
)

// tempFile is a file with no name, to which one goroutine appends while any may read.
type tempFile struct {
	file      *os.File
	size      atomic.Int64
	freeSpace func(*os.File) (int64, error)
}

func newTempFile() (*tempFile, error) {
	file, err := createSpool()
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file: %w", err)
	}
	return &tempFile{file: file, freeSpace: freeSpace}, nil
}

func (t *tempFile) Write(p []byte) (int, error) {
	size := t.size.Load()
	if size%diskCheckStep+int64(len(p)) >= diskCheckStep {
		if free, err := t.freeSpace(t.file); err == nil && free < min(size/4, diskReserve) {
			return 0, errors.New("the rest is not read, because the disk of the temporary folder is nearly full")
		}
	}
	n, err := t.file.WriteAt(p, size)
	t.size.Add(int64(n))
	if err != nil {
		err = fmt.Errorf("the rest is not read, because the temporary folder cannot hold it (%w)", WithoutPath(err))
	}
	return n, err
}

func (t *tempFile) ReadAt(p []byte, offset int64) (int, error) { return t.file.ReadAt(p, offset) }

func (t *tempFile) Close() error { return t.file.Close() }
