package source

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fermata/loaders/decode"
	"fermata/model"
)

const unknownPackings = `lz4|lz|lzma|lzo|br|z|sz|snappy|7z|rar`

var (
	compressionSuffix = regexp.MustCompile(`(?i)\.(gz|zst|zstd|xz|bz2|zip|` + unknownPackings + `)$`)
	unknownPacking    = regexp.MustCompile(`(?i)\.(gz|tgz|zst|zstd|xz|bz2|zip|tar|` + unknownPackings + `)$`)
	anySuffix         = regexp.MustCompile(`\.[A-Za-z]\w*$`)
	// The JVM adds ".3" or ".3.current", and logrotate ".3" or a date. OpenJ9 is often told to put ".003" before
	// the ending.
	rotationSuffix = regexp.MustCompile(`(\.0\d\d\.(log|txt|xml)|\.\d{1,4}(\.current)?|[-._]\d{4}-?\d\d-?\d\d[-_T\d]*)+$`)
	rotationNumber = regexp.MustCompile(`\.(\d{1,3})(\.current)?$`)
	// A pid or a date, as %p and %t put them in a name. The digits of "jdk17" and "node2" are neither.
	runStamp    = regexp.MustCompile(`(^|[-_.])(?:pid)?\d+(?:[-_.:T]+(?:pid)?\d+)*|()(?:pid\d+|\d{4,})(?:[-_.:T]+\d+)*`)
	longNumber  = regexp.MustCompile(`pid\d|\d{3}`)
	spareSuffix = regexp.MustCompile(`\.(old|bak|prev|previous)$`)
)

// stemOf returns the name that all the parts of a rotated log share.
func stemOf(name string) string {
	name = compressionSuffix.ReplaceAllString(name, "")
	return cmp.Or(rotationSuffix.ReplaceAllString(name, ""), name)
}

// isRotated reports whether rotation has added to a file's name.
func isRotated(name string) bool { return stemOf(name) != compressionSuffix.ReplaceAllString(name, "") }

// stem is that of the whole path. A log that was rotated into a zip file of its own goes by that file's name.
func (p Part) stem() string {
	whole := filepath.Clean(p.String())
	stem := stemOf(whole)
	if end := strings.LastIndex(whole, ".zip"+string(filepath.Separator)); p.Entry != "" && end >= 0 {
		if outer := stemOf(whole[:end]); filepath.Base(outer) == filepath.Base(stem) {
			return outer
		}
	}
	return stem
}

// seriesOf returns what the restarts of a service share of a stem: all but a pid or a date.
func seriesOf(stem string) string {
	folder, name := filepath.Split(spareSuffix.ReplaceAllString(stem, ""))
	return folder + runStamp.ReplaceAllString(name, "$1*")
}

// isNumbered reports whether a stem has a number that is too short to be a sure pid or date, as those of replicas are.
func isNumbered(stem string) bool {
	name := filepath.Base(stem)
	return runStamp.MatchString(name) && !longNumber.MatchString(name)
}

// rotationsOf lists the regular files beside path that rotation could have made from the same log, and path itself.
func rotationsOf(path string) []string {
	folder, name := filepath.Split(path)
	stem := stemOf(name)
	entries, _ := os.ReadDir(filepath.Clean(folder)) // a folder that cannot be listed has none to offer
	var paths []string
	for _, entry := range entries {
		other := entry.Name()
		isAlike := strings.HasPrefix(other, stem) && stemOf(other) == stem // the first test is the quick one
		if !isAlike || other != name && !isRotated(name) && !isRotated(other) {
			continue
		}
		if info, err := os.Stat(folder + other); err == nil && info.Mode().IsRegular() {
			paths = append(paths, folder+other)
		}
	}
	return paths
}

// siblingsOf lists the files that are named like further parts of the log that some paths belong to.
func siblingsOf(paths []string) []string {
	return slices.DeleteFunc(rotationsOf(paths[0]), func(other string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return filepath.Base(path) == filepath.Base(other) })
	})
}

// Siblings returns the other parts of the rotated log that path belongs to. Resolve joins them with it.
func (f Formats) Siblings(path string) []string {
	others := siblingsOf([]string{path})
	if len(others) == 0 {
		return nil
	}
	sources, _ := f.tracesAmong(context.Background(), append([]string{path}, others...), nil) // then there are none to offer
	for _, source := range sources {
		if paths := source.Paths(); len(paths) > 1 && slices.Contains(paths, path) {
			return slices.DeleteFunc(paths, func(other string) bool { return other == path })
		}
	}
	return nil
}

// siblingNotice tells of the parts of a rotated log that were not named, if it has any that hold something.
func (s Source) siblingNotice(format *decode.Format, read *io.SectionReader) []model.Notice {
	var names []string
	for _, sibling := range s.siblings {
		if info, err := os.Stat(sibling); err == nil && info.Size() > 0 {
			names = append(names, filepath.Base(sibling))
		}
	}
	if len(names) == 0 || format == nil || format.Ends == nil {
		return nil
	}
	starts, ends := format.Ends(read)
	ends = ends || slices.ContainsFunc(s.Paths(), isLive)
	if starts && ends {
		return []model.Notice{{Message: "the logs of other runs beside it were not read: " + someOf(names), Harmless: true}}
	}
	notice := model.Notice{
		Message: "this is a part of a rotated log, and these parts were not read: " + someOf(names),
		Remedy:  "name all the parts, as in " + stemOf(s.siblings[0]) + "*",
	}
	if ends {
		notice.MissingBefore = new(model.Time(0))
	}
	return []model.Notice{notice}
}

// isLive reports whether a path has the name of the part that is written to, which no other follows.
func isLive(path string) bool {
	return !isRotated(filepath.Base(path)) || strings.HasSuffix(path, ".current")
}

// missingParts tells where parts, which are in order, do not meet. Where their content cannot show that, their
// numbers do.
func missingParts(parts []wholePart) []model.Notice {
	numbers, present := make([]int, len(parts)), map[int]bool{}
	for i, part := range parts {
		numbers[i] = numberOf(part.name)
		present[numbers[i]] = true
	}
	var notices []model.Notice
	for i := 1; i < len(parts); i++ {
		missing := parts[i].seam == decode.SeamBroken
		low := min(numbers[i-1], numbers[i])
		high := max(numbers[i-1], numbers[i])
		if parts[i].seam == decode.SeamUnknown && low >= 0 {
			for between := low + 1; between < high; between++ {
				missing = missing || !present[between]
			}
		}
		if missing {
			notices = append(notices, model.Notice{
				Message: fmt.Sprintf("a part is missing between %s and %s", parts[i-1].name, parts[i].name),
				Remedy:  "put the missing part beside the others, and name them all",
			})
		} else if parts[i].seam == decode.SeamCut {
			notices = append(notices, model.Notice{
				Message: fmt.Sprintf("the line that is cut between %s and %s is lost", parts[i-1].name, parts[i].name),
				Remedy:  "if they were split from one file, put them together again with cat",
			})
		}
	}
	return notices
}

// numberOf returns the number of a rotated part: 0 if its name is the stem, and -1 if it has a date.
func numberOf(name string) int {
	if !isRotated(name) {
		return 0
	}
	match := rotationNumber.FindStringSubmatch(compressionSuffix.ReplaceAllString(name, ""))
	if match == nil {
		return -1
	}
	number, _ := strconv.Atoi(match[1]) // it is three digits at most
	return number
}

// someOf lists the first few names.
func someOf(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
