//go:build !windows

package cli

import (
	"errors"
	"syscall"
)

// closedPipe reports whether a command stopped only because its reader has all that it wants.
func closedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
