package source

import (
	"bytes"
	"io"
	"os"

	"fermata/loaders/decode"
)

// SeemsTrace reports whether a file starts as a trace or an archive does, under any compression and whatever its name.
// It reads one sample at most, so it can be asked of a whole folder.
func (f Formats) SeemsTrace(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	if !info.Mode().IsRegular() {
		return info.Mode()&os.ModeNamedPipe != 0 // reading would take its bytes away
	}
	file, err := openShared(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read
	plain, err := new(expansionLimit).open(file).unwrap()
	if err != nil {
		return false
	}
	var start bytes.Buffer
	search := detector{formats: f, among: true}
	for _, size := range []int{sampleOverlap, sampleSize} {
		_, ended := io.CopyN(&start, plain, int64(size-start.Len()))
		format, _ := search.look(bytes.NewReader(start.Bytes()), int64(start.Len()))
		if format != nil || archiveOf(start.Bytes()) != bare {
			return true
		}
		if ended != nil || search.binary {
			break
		}
	}
	return false
}

// Glance returns the binary format that a source starts as, or nil. It looks only at files, which can be read again.
func (f Formats) Glance(s Source) (format *decode.Format, isFile bool) {
	if len(s.Parts) == 0 {
		return nil, false
	}
	part := s.Parts[0]
	if part.unpacked != nil {
		return f.binary(readUpTo(part.unpacked, 0, archiveHeadSize)), true
	}
	info, err := os.Stat(part.Path)
	if err == nil && info.IsDir() {
		return f.repositoryAt(part.Path), true
	}
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	file, err := openShared(part.Path)
	if err != nil {
		return nil, false
	}
	defer file.Close() //nolint:errcheck // only read
	plain, err := new(expansionLimit).open(file).unwrap()
	if err != nil {
		return nil, false
	}
	head, _ := plain.Peek(archiveHeadSize) // a short file gives what it has
	return f.binary(head), true
}

func (f Formats) binary(head []byte) *decode.Format {
	for i := range f {
		if !f[i].Text && f[i].Detect(head) {
			return &f[i]
		}
	}
	return nil
}
