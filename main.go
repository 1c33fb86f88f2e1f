// Fermata shows why a program stood still, from traces of GHC, the JVM, Go, TuningFork and GCSpy.
package main

import (
	"context"
	_ "embed"
	"os"

	"fermata/internal/cli"
)

// metadata is embedded because an installed binary has no FyneApp.toml beside it.
//
//go:embed FyneApp.toml
var metadata []byte

func main() {
	program := cli.Program{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Metadata: metadata, OpenWindow: openWindow}
	ctx, stop := cli.Interruptible(context.Background())
	status := program.Run(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}
