//go:build !linux

package outfile

import "os"

// createNameless returns nil, since only Linux can name a file after it is written.
func createNameless(string, os.FileMode) (file *os.File, giveName func() error) { return nil, nil }
