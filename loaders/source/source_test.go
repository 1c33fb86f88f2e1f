package source

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

func TestLayersThatYieldNothingAreStopped(t *testing.T) {
	skippable := append([]byte("\x50\x2a\x4d\x18\x00\x00\x10\x00"), make([]byte, 1<<20)...)
	encoder, _ := zstd.NewWriter(nil)
	raw := new(expansionLimit).open(bytes.NewReader(bytes.Repeat(encoder.EncodeAll(skippable, nil), 200)))
	raw.expansionLimit.used[1] = freeExpansion - 1<<20
	if err := copyPlain(io.Discard, raw); err == nil || !strings.Contains(err.Error(), "expands") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestASpoolLeavesRoomOnTheDisk(t *testing.T) {
	const disk = 3 * diskCheckStep
	s, err := newTempFile()
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close() //nolint:errcheck // it has no name
	s.freeSpace = func(*os.File) (int64, error) { return disk - s.size.Load(), nil }
	err = copyPlain(s, new(expansionLimit).open(bytes.NewReader(bytes.Repeat([]byte("x"), disk+blockSize))))
	if size := s.size.Load(); err == nil || !strings.Contains(err.Error(), "nearly full") || size < disk/2 || size >= disk {
		t.Errorf("wrote %d of %d: %v; want to stop past half, as nearly full", size, disk, err)
	}
	if free, err := freeSpace(s.file); err == nil && free <= 0 {
		t.Errorf("the disk that was just written to has %d bytes free", free)
	}
}

func TestRotationStem(t *testing.T) {
	for _, name := range []string{"gc.log.0", "gc.log.03", "gc.log.3.current", "gc.log.2.gz", "gc.log-20270102",
		"gc.log.2027-01-02.1.zst"} {
		if stem, rotated := stemOf(name), isRotated(name); stem != "gc.log" || !rotated {
			t.Errorf("%s: got %s, %v, want gc.log, true", name, stem, rotated)
		}
	}
}

func TestTooManyEntriesAreRefused(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a.log", "b.log"} {
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c := collector{ctx: t.Context()}
	c.entries = maxEntries - 1
	c.folder(folder, folder)
	if _, err := c.traces(); !errors.Is(err, errTooMany) {
		t.Errorf("got %v, want %v", err, errTooMany)
	}
}

func TestASlowUnpackingIsReported(t *testing.T) {
	var got [2]int64
	m := meter{file: strings.NewReader("12345678"), size: 8, reported: time.Now().Add(-time.Second)}
	m.progress = func(done, total int64) { got = [2]int64{done, total} }
	readUpTo(&m, 0, 3)
	if want := [2]int64{3, 8}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
