//go:build !cgo

package main

import (
	"context"
	"errors"

	"fermata/internal/cli"
)

// openWindow explains itself, because Go builds this twin without a word when it finds no C compiler.
func openWindow(context.Context, cli.WindowRequest) error {
	return errors.New(`this build has no window: it was made without cgo.
To get a picture, run: fermata export FILE -o picture.png
To get the window, install a C compiler and build with CGO_ENABLED=1`)
}
