//go:build !windows

package source

import (
	"errors"
	"os"
	"syscall"
)

func openShared(path string) (*os.File, error) { return os.Open(path) }

// createSpool makes a temporary file that has no name, so that it goes with the process however that ends.
func createSpool() (*os.File, error) {
	file, err := os.CreateTemp("", "fermata-spool-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func freeSpace(spool *os.File) (int64, error) {
	var disk syscall.Statfs_t
	err := syscall.Fstatfs(int(spool.Fd()), &disk)
	if disk.Blocks == 0 {
		return 0, errors.Join(err, errors.ErrUnsupported) // some file systems have no fixed size
	}
	return int64(disk.Bavail * uint64(disk.Bsize)), err
}

// releasePipe ends an open that is waiting for a named pipe's first writer, by being that writer.
func releasePipe(path string) {
	if file, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
		_ = file.Close()
	}
}
