package loaders

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
)

const (
	zipEntryMagic      = "PK\x03\x04"
	zipDescriptorMagic = "PK\x07\x08"
	zipEncrypted       = 1 << 0
	zipSizesFollow     = 1 << 3
	maxZipEntries      = 10_000
)

var errZipRefused = errors.New("the zip file is not read")

// zipEntries returns the entries that have content, which are none if the zip has lost its index.
func zipEntries(file io.ReaderAt, size int64) (entries []*zip.File, err error) {
	named, left := map[string]bool{}, uint64(size)
	archive, _ := zip.NewReader(file, size)
	if archive == nil {
		return nil, nil
	}
	for _, entry := range archive.File {
		switch {
		case !isContent(entry.Name):
			continue
		case len(entries) == maxZipEntries:
			return nil, fmt.Errorf("%w: it has over %d entries", errZipRefused, maxZipEntries)
		case entry.CompressedSize64 > left:
			return nil, fmt.Errorf("%w: its entries overlap, or claim more bytes than it has", errZipRefused)
		case named[entry.Name]:
			entry.Name = fmt.Sprintf("%s (%d)", entry.Name, len(entries)+1)
		}
		entries, named[entry.Name], left = append(entries, entry), true, left-entry.CompressedSize64
	}
	return entries, nil
}

// zipParts lists the entries of a zip file. Any other file, or a zip that has lost its index, is its own only part.
func zipParts(name string) (parts []Part, err error) {
	file, err := openShared(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	var entries []*zip.File
	info, err := file.Stat()
	if err == nil && wrappingOf(readUpTo(file, 0, sniffSize)) == zipped {
		entries, err = zipEntries(file, info.Size())
	}
	if len(entries) == 0 {
		return []Part{{Path: name}}, err
	}
	for _, entry := range entries {
		parts = append(parts, Part{name, entry.Name})
	}
	return parts, nil
}

// isContent is false for folders and for the attribute files that macOS adds.
func isContent(entry string) bool {
	return entry != "" && !strings.HasSuffix(entry, "/") && !strings.HasPrefix(path.Base(entry), "._")
}

// zipIndex remembers the entries of the last zip file read, since they are opened one after another.
type zipIndex struct {
	*os.File // the newest handle on it
	entries  []*zip.File
}

// open starts reading an entry of a zip file, or the whole file if there is no entry, and gives its stored size.
func (z *zipIndex) open(file *os.File, name string, memory *scratch) (rawBytes, int64, error) {
	info, err := file.Stat()
	if err != nil {
		return rawBytes{}, 0, err
	}
	if name == "" {
		return memory.rawOf(io.NewSectionReader(file, 0, info.Size())), info.Size(), nil
	}
	known := z.entries != nil && z.Name() == file.Name()
	if z.File = file; !known {
		z.entries, err = zipEntries(z, info.Size())
	}
	at := slices.IndexFunc(z.entries, func(entry *zip.File) bool { return entry.Name == name })
	if at < 0 {
		return rawBytes{}, 0, cmp.Or(err, os.ErrNotExist)
	}
	entry := z.entries[at]
	offset, err := entry.DataOffset()
	if err != nil {
		return rawBytes{}, 0, err
	}
	size, fellows := int64(entry.CompressedSize64), int64(len(z.entries))
	raw := memory.rawOf(io.NewSectionReader(file, offset, size))
	content, err := inflate(raw.stored, entry.Method, entry.Flags)
	raw.Reader = &checkedEntry{content, crc32.NewIEEE(), func(sum uint32) error { return checkSum(sum, entry.CRC32) }}
	raw.expansion, raw.hole = raw.expansion/fellows, raw.hole/fellows
	return raw, size, err
}

func inflate(stored io.Reader, method, flags uint16) (io.Reader, error) {
	switch {
	case flags&zipEncrypted != 0:
		return nil, loss{errors.New("the zip file is encrypted; unpack it first")}
	case method == zip.Deflate:
		return flate.NewReader(stored), nil
	case method == zip.Store:
		return stored, nil
	}
	return nil, loss{fmt.Errorf("the zip file uses compression method %d; unpack it first", method)}
}

// checkedEntry hands an entry's checksum to finish, whose error takes the place of the end of the entry.
type checkedEntry struct {
	content io.Reader
	sum     hash.Hash32
	finish  func(sum uint32) error
}

func (c *checkedEntry) Read(p []byte) (int, error) {
	n, err := c.content.Read(p)
	_, _ = c.sum.Write(p[:n])
	if err == io.EOF && c.finish != nil { //nolint:errorlint // readers return io.EOF itself
		if failure := c.finish(c.sum.Sum32()); failure != nil {
			err = failure
		}
		c.content, c.finish = failingReader{err}, nil
	}
	return n, err
}

func checkSum(got, want uint32) error {
	if got != want {
		return zip.ErrChecksum
	}
	return nil
}

// zipHeader is the local header that precedes each entry.
type zipHeader struct {
	Magic                          [4]byte
	Version, Flags, Method         uint16
	Modified, Sum, Stored, Content uint32
	NameLength, ExtraLength        uint16
}

// firstEntry reads a zip from the front, for one that comes through a pipe or was cut before its index.
func firstEntry(input *bufio.Reader) (io.Reader, error) {
	header, content, err := nextEntry(input)
	if content == nil {
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	return &checkedEntry{content, crc32.NewIEEE(), func(sum uint32) error {
		if header.Flags&zipSizesFollow != 0 {
			rest, _ := input.Peek(len(zipDescriptorMagic) + 4)
			if rest = bytes.TrimPrefix(rest, []byte(zipDescriptorMagic)); len(rest) < 4 {
				return io.ErrUnexpectedEOF
			}
			header.Sum = binary.LittleEndian.Uint32(rest)
		}
		if _, more, err := nextEntry(input); more != nil || err != nil {
			return loss{errors.New("only the first entry is read of a zip that is cut short or comes through a pipe")}
		}
		return checkSum(sum, header.Sum)
	}}, nil
}

// nextEntry goes to the next entry that has content, and returns a nil reader if there is none.
func nextEntry(input *bufio.Reader) (header zipHeader, content io.Reader, err error) {
	const longestDescriptor, longestAttributes = 24, 1 << 20
	for range maxZipEntries {
		ahead, _ := input.Peek(longestDescriptor + len(zipEntryMagic))
		at := bytes.Index(ahead, []byte(zipEntryMagic))
		if at < 0 {
			return header, nil, nil
		}
		_, _ = input.Discard(at) // already in the buffer
		if err := binary.Read(input, binary.LittleEndian, &header); err != nil {
			return header, nil, io.ErrUnexpectedEOF
		}
		name := make([]byte, int(header.NameLength)+int(header.ExtraLength))
		if _, err := io.ReadFull(input, name); err != nil {
			return header, nil, io.ErrUnexpectedEOF
		}
		stored := io.Reader(input)
		if header.Method == zip.Store {
			stored = io.LimitReader(input, int64(header.Stored))
		}
		if content, err = inflate(stored, header.Method, header.Flags); err != nil || isContent(string(name[:header.NameLength])) {
			return header, content, err
		}
		if _, err := io.Copy(io.Discard, io.LimitReader(content, longestAttributes)); err != nil {
			return header, nil, err
		}
	}
	return header, nil, zip.ErrFormat
}
