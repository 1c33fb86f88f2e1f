package loaders

import (
	"context"
	"io"

	"fermata/loaders/source"
)

// Source is where one trace comes from, and Plain is all of its bytes.
type (
	Source = source.Source
	Plain  = source.Plain
)

// Stdin is the address of standard input.
const Stdin = source.Stdin

// File is the source that reads one file or named pipe alone.
func File(path string) Source { return source.File(path) }

// Memory is the source that reads bytes, which may be compressed.
func Memory(name string, data []byte) Source { return Source{Name: name, Data: data} }

// Resolve turns arguments into one source for each trace. See [source.Formats.Resolve].
// A GC log and a recording of one JVM are one source.
func Resolve(ctx context.Context, args []string, progress source.Progress) ([]Source, error) {
	sources, err := formats().Resolve(ctx, args, progress)
	if err != nil {
		return nil, err
	}
	return withRecordings(ctx, sources)
}

// Siblings returns the other parts of the rotated log that path belongs to.
func Siblings(path string) []string { return formats().Siblings(path) }

// OpenPlain waits for the end of a source, and returns its bytes whatever their format.
func OpenPlain(ctx context.Context, from Source, stdin io.Reader) (*Plain, error) {
	return formats().OpenPlain(ctx, from, stdin)
}

// SeemsTrace reports whether a file starts as a trace or an archive does.
func SeemsTrace(path string) bool { return formats().SeemsTrace(path) }
