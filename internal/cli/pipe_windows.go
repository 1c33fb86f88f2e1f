package cli

import (
	"errors"

	"golang.org/x/sys/windows"
)

// closedPipe reports whether a command stopped only because its reader has all that it wants. Windows never gives
// EPIPE: it says that the pipe is being closed, or has ended.
func closedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_BROKEN_PIPE)
}
