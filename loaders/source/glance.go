package source

import (
	"bytes"
	"io"
	"os"

	"fermata/loaders/decode"
)

// readStart shows the plain bytes of a regular file to look, unless it is damaged, which its load will tell.
func readStart(path string, look func(head []byte, plain io.Reader)) error {
	file, err := openShared(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	plain, damage := new(expansionLimit).open(file).unwrap()
	if damage == nil {
		head, _ := plain.Peek(archiveHeadSize) // a short file gives what it has
		look(head, plain)
	}
	return nil
}

// SeemsTrace reports whether a file starts as a trace or an archive does, under any compression and whatever its name.
// It reads one sample at most, so it can be asked of a whole folder.
func (f Formats) SeemsTrace(path string) (seems bool) {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	if !info.Mode().IsRegular() {
		return info.Mode()&os.ModeNamedPipe != 0 // reading would take its bytes away
	}
	err = readStart(path, func(head []byte, plain io.Reader) {
		isArchive := archiveOf(head) != bare
		search := detector{formats: f, among: true}
		_, _ = search.readOn(plain, new(bytes.Buffer), sampleSize) // what could be read tells
		seems = isArchive || search.found != nil
	})
	return err == nil && seems
}

// Glance returns the format that the first bytes of a source show, or nil. It looks only at files, which can be read again.
func (f Formats) Glance(s Source) (format *decode.Format, isFile bool) {
	if len(s.Parts) == 0 {
		return nil, false
	}
	search := detector{formats: f}
	part := s.Parts[0]
	if part.unpacked != nil {
		return search.recognise(readUpTo(part.unpacked, 0, archiveHeadSize)), true
	}
	info, err := os.Stat(part.Path)
	if err == nil && info.IsDir() {
		return f.repositoryAt(part.Path), true
	}
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	err = readStart(part.Path, func(head []byte, _ io.Reader) { format = search.recognise(head) })
	return format, err == nil
}
