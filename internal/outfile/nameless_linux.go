package outfile

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createNameless makes a file that vanishes with the process, however that ends, until it is given its name.
// It returns nil where the file system cannot do that.
func createNameless(name string, mode os.FileMode) (file *os.File, giveName func() error) {
	descriptor, err := unix.Open(filepath.Dir(name), unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, uint32(mode))
	if err != nil {
		return nil, nil
	}
	file = os.NewFile(uintptr(descriptor), name)
	handle := "/proc/self/fd/" + strconv.Itoa(descriptor)
	if _, err := os.Stat(handle); err != nil { // without /proc, only root could name it
		_ = file.Close() // nothing was written
		return nil, nil
	}
	return file, func() error {
		if err := unix.Linkat(unix.AT_FDCWD, handle, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW); err != nil {
			return &os.PathError{Op: "link", Path: name, Err: err}
		}
		return nil
	}
}
