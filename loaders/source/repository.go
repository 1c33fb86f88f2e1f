package source

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"fermata/loaders/decode"
)

// keeperOf returns the format whose writers keep a file of this name in their repositories, or nil.
func (f Formats) keeperOf(name string) *decode.Format {
	for i := range f {
		if f[i].Repository != nil && f[i].Repository.Holds(name) {
			return &f[i]
		}
	}
	return nil
}

// repositoryAt returns the format whose repository a folder is, or nil.
func (f Formats) repositoryAt(folder string) *decode.Format {
	children, _ := os.ReadDir(folder) // what is no folder is no repository
	for _, child := range children {
		if format := f.keeperOf(child.Name()); format != nil {
			return format
		}
	}
	return nil
}

// gatherRepositories puts each repository's folder in the place of its chunks.
func (c *collector) gatherRepositories() {
	var kept []member
	seen := map[string]bool{}
	for _, m := range c.members {
		format, folder := c.formats.keeperOf(filepath.Base(m.Path)), filepath.Dir(m.Path)
		switch {
		case format == nil || m.Entry != "":
			kept = append(kept, m)
		case !seen[folder]:
			seen[folder] = true
			kept = append(kept, member{Part: Part{Path: folder}, format: format})
		}
	}
	c.members = kept
}

// repository is a feed of the chunks in a folder, end to end. It keeps them open, since their writer deletes old
// chunks as it goes, and all of them when it exits.
type repository struct {
	decode.Concatenation
	folder string
	format *decode.Repository
	chunks []*chunkFile // in the order in which they are read
	names  map[string]bool
	offset int64 // of the last chunk
}

// chunkFile is a chunk as it was at the last poll. Its writer changes its header in place, so a sound copy of that is
// read instead.
type chunkFile struct {
	*os.File
	state atomic.Pointer[decode.ChunkState]
}

func (c *chunkFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.File.ReadAt(p, offset)
	if header := c.state.Load().Header; offset < int64(len(header)) {
		copy(p[:n], header[offset:])
	}
	return n, err
}

// refresh reports whether the chunk has anything to read.
func (c *chunkFile) refresh(format *decode.Repository) bool {
	state, ready := format.State(c.File)
	info, err := c.Stat()
	if !ready || err != nil {
		return false
	}
	state.Size = min(state.Size, info.Size())
	if before := c.state.Load(); before == nil || state.Size >= before.Size {
		c.state.Store(&state)
	}
	return true
}

func (r *repository) poll(context.Context) (Extent, error) {
	// A writer finishes one chunk before it starts the next, so the size of the last is final once another is seen.
	added, err := r.newChunks()
	if len(r.chunks) > 0 {
		r.chunks[len(r.chunks)-1].refresh(r.format)
	}
	for _, chunk := range added {
		chunk.refresh(r.format)
		r.offset = r.size()
		r.chunks = append(r.chunks, chunk)
		r.Add(r.offset, chunk)
	}
	size := r.size()
	return Extent{Size: size, Done: size, Total: size}, err
}

func (r *repository) size() int64 {
	if len(r.chunks) == 0 {
		return 0
	}
	return r.offset + r.chunks[len(r.chunks)-1].state.Load().Size
}

// newChunks opens the chunks that have become readable, earliest first.
func (r *repository) newChunks() (added []*chunkFile, err error) {
	children, _ := os.ReadDir(r.folder) // it is gone once its writer has exited
	for _, child := range children {
		if r.names[child.Name()] || !r.format.Holds(child.Name()) || !child.Type().IsRegular() {
			continue
		}
		file, openErr := openShared(filepath.Join(r.folder, child.Name()))
		if openErr != nil {
			if !errors.Is(openErr, os.ErrNotExist) {
				err = openErr
			}
			continue
		}
		chunk := &chunkFile{File: file}
		if !chunk.refresh(r.format) {
			_ = file.Close() // only read
			continue
		}
		r.names[child.Name()] = true
		added = append(added, chunk)
	}
	slices.SortStableFunc(added, func(a, b *chunkFile) int {
		return cmp.Compare(a.state.Load().Start, b.state.Load().Start)
	})
	return added, err
}

func (r *repository) Close() error {
	var errs []error
	for _, chunk := range r.chunks {
		errs = append(errs, chunk.Close())
	}
	return errors.Join(errs...)
}
