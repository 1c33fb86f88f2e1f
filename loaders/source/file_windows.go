package source

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// openShared opens a file without stopping its writer from renaming or deleting it.
func openShared(path string) (*os.File, error) {
	return createFile(path, syscall.GENERIC_READ, syscall.OPEN_EXISTING, syscall.FILE_ATTRIBUTE_NORMAL)
}

// createSpool makes a temporary file that the system deletes however the process ends.
func createSpool() (*os.File, error) {
	const deleteOnClose = 0x04000000
	path := filepath.Join(os.TempDir(), "fermata-spool-"+rand.Text())
	return createFile(path, syscall.GENERIC_READ|syscall.GENERIC_WRITE, syscall.CREATE_NEW, deleteOnClose)
}

func createFile(path string, access, disposition, attributes uint32) (*os.File, error) {
	name, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	const sharing = syscall.FILE_SHARE_READ | syscall.FILE_SHARE_WRITE | syscall.FILE_SHARE_DELETE
	handle, err := syscall.CreateFile(name, access, sharing, nil, disposition, attributes, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

func freeSpace(spool *os.File) (int64, error) {
	folder, err := windows.UTF16PtrFromString(filepath.Dir(spool.Name()))
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(folder, &free, nil, nil)
	return int64(free), err
}

// releasePipe has nothing to do, because opening a pipe does not wait on Windows.
func releasePipe(string) {}
