package source

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"

	"fermata/model/ordering"
)

const (
	maxEntries      = 100_000 // files and folders in a bundle, at all depths
	archiveHeadSize = 512     // a tar header
)

var errTooMany = fmt.Errorf("it holds over %d files and folders; name the folder that has the logs", maxEntries)

// programArchive matches the zip files that hold a program's classes.
var programArchive = regexp.MustCompile(`(?i)\.(jar|war|ear|jmod)$`)

// archiveOf tells an archive by its first plain bytes. It returns bare for anything else.
func archiveOf(head []byte) wrapping {
	const tarMagicOffset = 257
	magic := head[min(tarMagicOffset, len(head)):]
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return zipped
	case bytes.HasPrefix(magic, []byte("ustar\x0000")), bytes.HasPrefix(magic, []byte("ustar  \x00")):
		return tarred
	}
	return bare
}

// child is the entry that an archive has under a name. The name is never used as a path on the disk.
func (p Part) child(name string, modified time.Time) Part {
	name = path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))[1:]
	return Part{Path: p.Path, Entry: path.Join(p.Entry, name), archived: modified}
}

// stopped returns what has ended the walk early, if anything has.
func (c *collector) stopped() error {
	if c.entries > maxEntries {
		return errTooMany
	}
	return c.ctx.Err()
}

// admits counts a file or folder, and reports whether it may hold a trace.
func (c *collector) admits(name string) bool {
	c.entries++
	name = path.Base(name)
	isAttributes := strings.HasPrefix(name, "._") // macOS adds these
	return c.stopped() == nil && !isAttributes && name != ".git" && !programArchive.MatchString(name)
}

// folder walks a folder of the bundle whose real path is root.
func (c *collector) folder(folder, root string) {
	children, err := os.ReadDir(folder)
	if err != nil {
		c.fail(Part{Path: folder}, err)
	}
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return ordering.CompareNames(a.Name(), b.Name()) })
	for _, child := range children {
		name := filepath.Join(folder, child.Name())
		switch {
		case !c.admits(child.Name()):
		case child.IsDir():
			c.folder(name, root)
		case child.Type() == fs.ModeSymlink && strings.HasPrefix(realPath(name), root+string(filepath.Separator)):
			// It is read under its own name.
		default:
			c.file(name)
		}
	}
}

// realPath returns the absolute path with no links in it, or nothing if there is no such file.
func realPath(name string) string {
	absolute, _ := filepath.Abs(name)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return resolved
}

// file walks a file on the disk. It passes over pipes and devices, which could block, and links to folders.
func (c *collector) file(name string) {
	info, err := os.Stat(name)
	if err == nil && !info.Mode().IsRegular() {
		return
	}
	var file *os.File
	if err == nil {
		file, err = openShared(name)
	}
	if err != nil {
		c.fail(Part{Path: name}, err)
		return
	}
	defer file.Close() //nolint:errcheck // only read
	var content io.ReaderAt = file
	if c.progress != nil {
		content = &meter{file: file, size: info.Size(), progress: c.progress, reported: time.Now()}
	}
	c.stored(Part{Path: name}, io.NewSectionReader(content, 0, info.Size()))
}

// Progress is told how much has been read of a file that takes a while to unpack.
type Progress func(done, total int64)

// meter reports the reading of a file.
type meter struct {
	file       io.ReaderAt
	done, size int64
	progress   Progress
	reported   time.Time
}

func (m *meter) ReadAt(p []byte, offset int64) (int, error) {
	m.done = min(m.done+int64(len(p)), m.size)
	if time.Since(m.reported) >= 2*PollInterval {
		m.reported = time.Now()
		m.progress(m.done, m.size)
	}
	return m.file.ReadAt(p, offset)
}

// stored walks bytes that can be read in any order, as those of a zip file have to be.
func (c *collector) stored(file Part, content *io.SectionReader) {
	raw := c.expansionLimit.open(interruptible{c.ctx, content})
	if archiveOf(readUpTo(content, 0, archiveHeadSize)) != zipped {
		c.stream(file, raw)
		return
	}
	c.expansionLimit.credit(content.Size())
	c.zip(file, content, raw)
}

func (c *collector) stream(file Part, raw *layer) {
	plain, err := raw.unwrap()
	if err != nil {
		c.fail(file, err)
		return
	}
	head, _ := plain.Peek(archiveHeadSize) // a layer repeats its error to the next reader
	switch archiveOf(head) {
	case tarred:
		c.tar(file, plain)
	case zipped:
		c.streamedZip(file, plain)
	default:
		c.add(file, plain, raw.hole.Load())
	}
}

func (c *collector) tar(archive Part, plain plainReader) {
	reader := tar.NewReader(noEOF{plain})
	for c.stopped() == nil {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			// The checksum of the compression around it comes last.
			if _, err := plain.WriteTo(io.Discard); err != nil {
				c.fail(archive, err)
			}
			return
		}
		if err != nil {
			c.fail(archive, plain.layer.explainFailure(tarred, err))
			return
		}
		isFile := header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeGNUSparse
		if c.admits(header.Name) && isFile {
			c.stream(archive.child(header.Name, header.ModTime), plain.layer.inner(tarred, reader))
		}
	}
}

// streamedZip copies a zip file to where its index, which comes last, can be read first.
func (c *collector) streamedZip(archive Part, plain plainReader) {
	copied, err := newTempFile()
	if err == nil {
		defer copied.Close() //nolint:errcheck // it has no name
		_, err = plain.WriteTo(copied)
	}
	if err != nil {
		c.fail(archive, err)
		return
	}
	c.zip(archive, io.NewSectionReader(copied, 0, copied.size.Load()), plain.layer)
}

func (c *collector) zip(archive Part, content *io.SectionReader, outer *layer) {
	const encrypted = 1 << 0
	reader, err := zip.NewReader(content, content.Size())
	if err != nil {
		c.fail(archive, fmt.Errorf("the zip file is cut short or damaged (%w); zip -FF may mend it", err))
		return
	}
	reader.RegisterDecompressor(zip.Deflate, flate.NewReader) // the faster one
	left := uint64(content.Size())
	for _, file := range reader.File {
		if file.CompressedSize64 > left {
			c.fail(archive, errors.New("the entries of the zip file overlap, or claim more bytes than it has"))
			return
		}
		left -= file.CompressedSize64
		if !c.admits(file.Name) || !file.Mode().IsRegular() {
			continue
		}
		child := archive.child(file.Name, file.Modified)
		opened, err := file.Open()
		switch {
		case file.Flags&encrypted != 0:
			c.fail(child, errors.New("it is encrypted; unpack it first"))
		case err != nil:
			c.fail(child, fmt.Errorf("it cannot be opened (%w); unpack it first", err))
		default:
			c.stream(child, outer.inner(zipped, interruptible{c.ctx, opened}))
		}
	}
}

// noEOF fails at the end of its input. Package tar would take an archive that is cut between files for whole.
type noEOF struct{ io.Reader }

func (u noEOF) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// interruptible stops reading when its context ends.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.Reader.Read(p)
}
