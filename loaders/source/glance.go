package source

import (
	"bytes"
	"io"
	"os"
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
