// Package corpus finds test inputs: the project's own recordings, and the collection of public logs that is kept
// outside it.
package corpus

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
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

// Fault returns the place of an input that an earlier release got wrong. Such inputs are kept beside the corpus.
func Fault(t testing.TB, name string) string {
	t.Helper()
	return Path(t, "../faults/"+name)
}

// Testdata returns the place of a file in the project's testdata folder.
func Testdata(name string) string {
	return filepath.Join(moduleRoot, "testdata", filepath.FromSlash(name))
}

// moduleRoot is found before any test can change the working directory.
var moduleRoot = findModuleRoot()

func findModuleRoot() string {
	folder, _ := os.Getwd()
	for folder != filepath.Dir(folder) {
		_, err := os.Stat(filepath.Join(folder, "go.mod"))
		if err == nil {
			break
		}
		folder = filepath.Dir(folder)
	}
	return folder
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

// Gunzip returns the content of a file that is compressed with gzip.
func Gunzip(t testing.TB, path string) []byte {
	t.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(Read(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
