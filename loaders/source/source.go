// Package source finds the plain bytes of traces: in files, folders, archives, pipes and sockets, compressed or
// rotated, and for as long as they grow. It knows no format, and is handed the list of them.
//
// Every input is seekable. A plain file is read in place; anything else is spooled to a temporary file that has no name.
package source

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fermata/model"
)

// Stdin is the address of standard input.
const Stdin = "-"

// Part is a file, or an entry of an archive. An entry of an archive within an archive has the names of both.
type Part struct {
	Path, Entry string
	archived    time.Time // when an entry was last written, as its archive says
	unpacked    *unpacked // its plain bytes, if finding it took unpacking it
}

// unpacked is a feed of a stretch of a temporary file, which Go's collector closes once no part refers to it.
type unpacked struct {
	*io.SectionReader
	extent Extent
	origin fs.FileInfo // of the file that it came from; nil for a stream
}

func (*unpacked) Close() error { return nil }

func (u *unpacked) poll(context.Context) (Extent, error) { return u.extent, nil }

// isCurrent is false once the file that the bytes came from has been written again.
func (u *unpacked) isCurrent(path string) bool {
	now, err := os.Stat(path)
	return u.origin == nil || err != nil || now.Size() == u.origin.Size() && now.ModTime().Equal(u.origin.ModTime())
}

// modified returns when the part was last written, or the zero time.
func (p Part) modified() time.Time {
	info, err := os.Stat(p.Path)
	if err != nil || p.Entry != "" {
		return p.archived
	}
	return info.ModTime()
}

func (p Part) String() string {
	if p.Entry == "" {
		return p.Path
	}
	return p.Path + "/" + p.Entry
}

// shortName is the name of the part's file, with its place in that if it is an archive.
func (p Part) shortName() string { return Part{Path: filepath.Base(p.Path), Entry: p.Entry}.String() }

// Source is where one trace comes from. Exactly one of Parts, Address and Data is set.
type Source struct {
	Name    string // for display
	Parts   []Part // several are the parts of a rotated log, in any order
	Address string // Stdin, "tcp://HOST:PORT", "unix:PATH" or "gcspy://HOST:PORT"
	Data    []byte
	// Recording, if set, is a Flight Recorder file of the JVM that wrote this log. The two are read as one trace.
	Recording *Source

	unread   []model.Notice // of the files beside it that could not be read, and may belong to it
	siblings []string       // the files that are named like its other parts, and were not asked for
	again    bool           // it has been read before
}

// File is the source that reads one file or named pipe alone.
func File(path string) Source {
	return Source{Name: nameOf(Part{Path: path}), Parts: []Part{{Path: path}}}
}

// nameOf names a trace after its file, its rotated set, or the pattern of its restarts.
func nameOf(parts ...Part) string {
	if len(parts) == 1 && strings.HasPrefix(parts[0].Path, "/dev/fd/") {
		return parts[0].Path // "63" alone would mean nothing
	}
	if len(parts) == 1 {
		return filepath.Base(parts[0].String())
	}
	first := parts[0].stem()
	for _, part := range parts {
		if stem := part.stem(); stem != first && seriesOf(stem) == seriesOf(first) {
			return filepath.Base(seriesOf(first))
		}
	}
	return filepath.Base(first)
}

// Paths lists the files that the source reads, each once.
func (s Source) Paths() []string {
	var paths []string
	for _, part := range s.Parts {
		paths = append(paths, part.Path)
	}
	if s.Recording != nil {
		paths = append(paths, s.Recording.Paths()...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Alone returns the source without its recording.
func (s Source) Alone() Source {
	s.Recording = nil
	return s
}

// Key names the trace among all that the user may open, so that notes can be kept on it. A stream has none.
func (s Source) Key() string {
	if len(s.Parts) == 0 {
		return ""
	}
	key := s.Parts[0].String()
	if len(s.Parts) > 1 {
		key = s.Parts[0].stem() + "*" // rotation renames the parts, and a part alone is another trace
	}
	key, _ = filepath.Abs(key) // without a working folder, no relative path could have been opened
	return key
}

// IsSocket reports whether the source lasts until the other side closes it.
func (s Source) IsSocket() bool { return s.Address != "" && s.Address != Stdin }

// Label names the source in an error, as the user would have typed it.
func (s Source) Label() string {
	if len(s.Parts) == 1 {
		return s.Parts[0].String()
	}
	return s.Name
}
