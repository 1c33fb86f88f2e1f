// Package loaders opens sources: it finds their plain bytes, tells their format by content, and drives a decoder
// over them for as long as they grow.
//
// Every input is seekable. A plain file is read in place; anything else is spooled to a temporary file that has no name.
package loaders

import (
	"path/filepath"
	"slices"
	"strings"
)

// Stdin is the address of standard input.
const Stdin = "-"

// Part is a file, or one entry of a zip file.
type Part struct{ Path, Entry string }

func (p Part) String() string {
	if p.Entry == "" {
		return p.Path
	}
	return p.Path + "/" + p.Entry
}

// Source is where one trace comes from. Exactly one of Parts, Address and Data is set.
type Source struct {
	Name    string // for display
	Parts   []Part // several are the parts of a rotated log, in any order
	Address string // Stdin, "tcp://HOST:PORT", "unix:PATH" or "gcspy://HOST:PORT"
	Data    []byte
}

// File is the source that reads one file or named pipe alone.
func File(path string) Source { return sourceOf(Part{Path: path}) }

// Memory is the source that reads bytes, which may be compressed.
func Memory(name string, data []byte) Source { return Source{Name: name, Data: data} }

func sourceOf(parts ...Part) Source {
	name := filepath.Base(parts[0].String())
	if len(parts) > 1 {
		name, _ = rotationStem(name)
	} else if strings.HasPrefix(parts[0].Path, "/dev/fd/") {
		name = parts[0].Path // "63" alone would mean nothing
	}
	return Source{Name: name, Parts: parts}
}

// Paths lists the files that the source reads, each once.
func (s Source) Paths() []string {
	var paths []string
	for _, part := range s.Parts {
		paths = append(paths, part.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// IsSocket reports whether the source lasts until the other side closes it.
func (s Source) IsSocket() bool { return s.Address != "" && s.Address != Stdin }

// label names the source in an error, as the user would have typed it.
func (s Source) label() string {
	if len(s.Parts) == 1 {
		return s.Parts[0].String()
	}
	return s.Name
}

func isAddress(arg string) bool {
	return arg == Stdin || strings.HasPrefix(arg, "unix:") || strings.Contains(arg, "://")
}
