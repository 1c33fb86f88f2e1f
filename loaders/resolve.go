package loaders

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"fermata/loaders/decode"
)

// glimpseSize is how much of a file is searched for its format when choosing among many.
const glimpseSize = 16 * sampleSize

// Resolve turns command-line arguments into one source for each trace, in the order given.
//
// One named file is read alone. Named parts of one rotated log are joined. A directory or zip file gives all the
// traces in it, with the logs of a format that rotates joined into one.
func Resolve(args []string) ([]Source, error) {
	var sources []Source
	named := map[int]bool{} // the sources that are single files and may have fellow parts
	for _, arg := range args {
		info, err := os.Stat(arg)
		switch {
		case arg == Stdin:
			if slices.ContainsFunc(sources, func(s Source) bool { return s.Address == Stdin }) {
				return nil, errors.New("standard input can be read only once")
			}
			sources = append(sources, Source{Name: "standard input", Address: Stdin})
		case err != nil && isAddress(arg):
			if _, err := parseSocket(arg); err != nil {
				return nil, fmt.Errorf("%s: %w", arg, err)
			}
			sources = append(sources, Source{Name: arg, Address: arg})
		case err != nil:
			return nil, fmt.Errorf("%s: %w", arg, withoutPath(err))
		case info.Mode().Type() == fs.ModeSocket:
			sources = append(sources, Source{Name: arg, Address: "unix:" + arg})
		case !info.IsDir() && !info.Mode().IsRegular():
			sources = append(sources, File(arg))
		default:
			parts, err := partsIn(arg, info.IsDir())
			if err != nil {
				return nil, fmt.Errorf("%s: %w", arg, withoutPath(err))
			}
			if len(parts) == 1 && !info.IsDir() {
				named[len(sources)] = true
				sources = append(sources, sourceOf(parts[0]))
				continue
			}
			found := tracesAmong(parts)
			if len(found) == 0 {
				return nil, fmt.Errorf("%s: %w", arg, unknownFormat("there is no trace in it"))
			}
			sources = append(sources, found...)
		}
	}
	return joinNamed(sources, named), nil
}

// withoutPath drops the operation and path from an error that is about to be given the source's name.
func withoutPath(err error) error {
	if pathError, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has words around it that must stay
		return pathError.Err
	}
	return err
}

// partsIn lists the files of a directory, the entries of a zip file, or else the file itself.
func partsIn(path string, isDir bool) ([]Part, error) {
	if !isDir {
		return zipParts(path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var parts []Part
	for _, entry := range entries {
		file := filepath.Join(path, entry.Name())
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		inside, err := zipParts(file)
		if errors.Is(err, errZipRefused) && !compressionSuffix.MatchString(file) {
			continue // such as the program's own jar
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), withoutPath(err))
		}
		parts = append(parts, inside...)
	}
	return parts, nil
}

// stemOf is rotationStem of a whole path. The entry of a zip that was itself rotated goes by the zip's name.
func stemOf(part Part) (stem string, rotated bool) {
	if stem, rotated = rotationStem(filepath.Clean(part.Path)); rotated || part.Entry == "" {
		return stem, rotated
	}
	return rotationStem(part.String())
}

// tracesAmong leaves out what is no trace, and joins the logs of each folder that can be joined.
func tracesAmong(parts []Part) []Source {
	type set struct{ folder, format string }
	var groups [][]Part
	var unknown []Part
	files := opener{parts: len(parts)}
	bySet, byStem := map[set]int{}, map[string]int{}
	for _, part := range parts {
		format := files.glimpse(part)
		switch {
		case format == nil:
			unknown = append(unknown, part)
		case format.Join == nil:
			groups = append(groups, []Part{part})
		default:
			key := set{filepath.Dir(part.Entry), format.Description}
			if _, seen := bySet[key]; !seen {
				bySet[key], groups = len(groups), append(groups, nil)
			}
			stem, _ := stemOf(part)
			byStem[stem], groups[bySet[key]] = bySet[key], append(groups[bySet[key]], part)
		}
	}
	// A part may be too short to recognise, as the live one is just after a rotation.
	for _, part := range unknown {
		stem, _ := stemOf(part)
		if group, seen := byStem[stem]; seen {
			groups[group] = append(groups[group], part)
		}
	}
	var sources []Source
	for _, group := range groups {
		sources = append(sources, sourceOf(group...))
	}
	return sources
}

// joinNamed joins the named files that are parts of one rotated log, in the place of the first of them.
func joinNamed(sources []Source, named map[int]bool) []Source {
	sets, rotated := map[string][]Part{}, map[string]bool{}
	for i, source := range sources {
		if named[i] {
			stem, hasSuffix := stemOf(source.Parts[0])
			if !slices.Contains(sets[stem], source.Parts[0]) {
				sets[stem], rotated[stem] = append(sets[stem], source.Parts[0]), rotated[stem] || hasSuffix
			}
		}
	}
	traces := map[Part]Source{}
	for stem, parts := range sets {
		if len(parts) > 1 && rotated[stem] {
			for _, trace := range tracesAmong(parts) {
				for _, part := range trace.Parts {
					traces[part] = trace
				}
			}
		}
	}
	var joined []Source
	listed := map[Part]bool{}
	for i, source := range sources {
		if named[i] {
			if trace, found := traces[source.Parts[0]]; found {
				if listed[trace.Parts[0]] {
					continue
				}
				source, listed[trace.Parts[0]] = trace, true
			}
		}
		joined = append(joined, source)
	}
	return joined
}

// glimpse tells a part's format from its start, or returns nil.
func (o *opener) glimpse(part Part) *decode.Format {
	file, err := openShared(part.Path)
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // only read
	raw, _, err := o.rawOf(file, part)
	if err != nil {
		return nil
	}
	search := detector{among: true}
	start := &searchedStart{search: &search}
	_ = copyPlain(start, raw) // what could be read is enough to go by
	format, _ := search.look(start, int64(len(start.data)))
	return format
}

// searchedStart keeps the start of an input, and refuses more once it has shown its format or is long enough.
type searchedStart struct {
	search *detector
	data   []byte
}

func (s *searchedStart) ReadAt(p []byte, offset int64) (int, error) {
	return copy(p, s.data[offset:]), nil
}

func (s *searchedStart) Write(p []byte) (int, error) {
	s.data = append(s.data, p...)
	if format, err := s.search.look(s, int64(len(s.data))); format != nil || err != nil || len(s.data) >= glimpseSize {
		return len(p), io.ErrShortWrite
	}
	return len(p), nil
}
