package loaders

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	compressionSuffix = regexp.MustCompile(`(?i)\.(gz|zst|zstd|zip)$`)
	// The JVM adds ".3" or ".3.current", and logrotate ".3" or a date.
	rotationSuffix = regexp.MustCompile(`(\.\d{1,4}(\.current)?|[-._]\d{4}-?\d\d-?\d\d[-_T\d]*)+$`)
)

// rotationStem returns the name that all the parts of a rotated log share, and whether rotation added to this one.
func rotationStem(name string) (stem string, rotated bool) {
	name = compressionSuffix.ReplaceAllString(name, "")
	stem = rotationSuffix.ReplaceAllString(name, "")
	if stem == "" {
		return name, false
	}
	return stem, stem != name
}

// namesakes lists the regular files beside path that rotation could have made from the same log, and path itself.
func namesakes(path string) []string {
	folder, name := filepath.Split(path)
	stem, rotated := rotationStem(name)
	entries, _ := os.ReadDir(filepath.Clean(folder)) // a folder that cannot be listed has none to offer
	var paths []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), stem) {
			continue
		}
		otherStem, otherRotated := rotationStem(entry.Name())
		if otherStem != stem || !rotated && !otherRotated && entry.Name() != name {
			continue
		}
		if info, err := os.Stat(folder + entry.Name()); err == nil && info.Mode().IsRegular() {
			paths = append(paths, folder+entry.Name())
		}
	}
	return paths
}

// Siblings returns the other parts of the rotated log that path belongs to. Resolve joins them with it.
func Siblings(path string) []string {
	var others []string
	folder, name := filepath.Split(path)
	for _, other := range namesakes(path) {
		if other != folder+name {
			others = append(others, other)
		}
	}
	if len(others) == 0 {
		return nil
	}
	if sources, err := Resolve(append([]string{path}, others...)); err == nil {
		var joined []string
		for _, other := range sources[0].Paths() {
			if other != path {
				joined = append(joined, other)
			}
		}
		return joined
	}
	return nil
}
