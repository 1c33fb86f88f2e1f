package outfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

// What has no name while it is written cannot be left behind by SIGKILL.
func TestAFileHasNoNameUntilItIsWhole(t *testing.T) {
	folder := t.TempDir()
	probe, _ := createNameless(filepath.Join(folder, "probe"), 0o600)
	if probe == nil {
		t.Skip("needs a file system with O_TMPFILE")
	}
	defer func() { _ = probe.Close() }()
	const size = 1 << 20
	path := filepath.Join(folder, "out")
	err := Write(path, Inputs{}, func(w io.Writer) error {
		_, err := w.Write(make([]byte, size))
		if entries, _ := os.ReadDir(folder); len(entries) > 0 {
			t.Errorf("while writing: got %v, want an empty folder", entries)
		}
		return err
	})
	data, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(folder)
	if err != nil || len(data) != size || len(entries) != 1 {
		t.Errorf("got %v, %d bytes and %v, want one file of %d bytes", err, len(data), entries, size)
	}
}

func TestSecretsMakeEvenAnExistingFilePrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := Write(path, Inputs{Secret: true}, func(io.Writer) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v (%v), want mode 0600", info, err)
	}
}
