// Package outfile writes files so that no reader ever sees half of one, and no input is ever replaced.
package outfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Inputs is what an output is made from.
type Inputs struct {
	Paths  []string // files that the output may not replace
	Secret bool     // their secrets may reach the output, so only its owner may read it
}

// Write fills a temporary file beside path and renames it into place. It refuses a path that is one of the inputs,
// or anything but a plain file. On any failure the old file stays and nothing is left behind.
func Write(path string, inputs Inputs, fill func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode, err := check(path, inputs.Paths)
	if err != nil {
		return err
	}
	if inputs.Secret {
		mode &= 0o600 // an input's own mode says too little: its group or its folder may be what guards it
	}
	temporary := filepath.Join(filepath.Dir(path), ".fermata-"+rand.Text()[:10]+".tmp")
	file, giveName, err := create(temporary, mode)
	if err != nil {
		return writeError(path, err)
	}
	buffered := bufio.NewWriterSize(file, 256<<10)
	err = fill(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if err == nil {
		err = giveName()
	}
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
		if cause, ok := errors.AsType[*fs.PathError](err); ok && cause.Path == temporary {
			return writeError(path, cause)
		}
	}
	return err
}

// create makes the temporary file, where it can without a name, so that even a killed process leaves nothing behind.
func create(name string, mode fs.FileMode) (file *os.File, giveName func() error, err error) {
	file, giveName = createNameless(name, mode)
	if file != nil {
		return file, giveName, nil
	}
	file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return file, func() error { return nil }, err
}

// Sweep removes the temporary files that a killed process left in a folder of the program's own.
func Sweep(folder string) {
	entries, _ := os.ReadDir(folder) // what cannot be tidied does no harm
	for _, entry := range entries {
		ours, _ := filepath.Match(".fermata-*.tmp", entry.Name())
		if info, err := entry.Info(); ours && err == nil && time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// check returns the permissions that the new file should have.
func check(path string, inputs []string) (fs.FileMode, error) {
	existing, err := os.Stat(path)
	if err != nil {
		return 0o666, nil //nolint:nilerr // a path that cannot be written fails next, with a better message
	}
	if !existing.Mode().IsRegular() {
		return 0, fmt.Errorf("cannot write %s: it is not a plain file", path)
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
			return 0, fmt.Errorf("cannot write %s: it is an input", path)
		}
	}
	return existing.Mode().Perm(), nil
}

// writeError names the file that the user asked for, not the temporary one.
func writeError(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
