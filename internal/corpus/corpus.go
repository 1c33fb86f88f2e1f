// Package corpus finds test inputs: the project's own recordings, and the collection of public logs that is kept
// outside it.
package corpus

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the place of a corpus file or folder, and skips the test if there is no corpus.
func Path(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("FERMATA_CORPUS")
	if root == "" {
		t.Skipf("needs %s from the corpus: set FERMATA_CORPUS", name)
	}
	return filepath.Join(root, filepath.FromSlash(name))
}

// Testdata returns the place of a file in the project's testdata folder.
func Testdata(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "testdata", filepath.FromSlash(name))
}

// Read returns a file's contents, or fails the test.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
