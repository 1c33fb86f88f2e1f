package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Resolve turns command-line arguments into one source for each trace, in the order given.
//
// One named file is read alone. Named parts of one rotated log are joined. A folder or archive gives all the traces
// in it; what is packed of them is unpacked here, which takes time. The progress may be nil.
func (f Formats) Resolve(ctx context.Context, args []string, progress Progress) ([]Source, error) {
	sets := rotatedSets(args)
	var sources []Source
	for i, arg := range args {
		if arg == Stdin && slices.Contains(args[:i], Stdin) {
			return nil, errors.New("standard input can be read only once")
		}
		var found []Source
		var err error
		switch set := sets[stemOf(filepath.Clean(arg))]; {
		case len(set) < 2 || !slices.Contains(set, arg):
			found, err = f.tracesAt(ctx, arg, progress)
		case slices.Index(args, set[0]) == i:
			found, err = f.tracesAmong(ctx, set, progress)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", arg, WithoutPath(err))
		}
		sources = append(sources, found...)
	}
	return nameApart(sources), nil
}

// rotatedSets groups the files that are named like parts of one rotated log, by the name that they share.
func rotatedSets(args []string) map[string][]string {
	sets := map[string][]string{}
	for _, arg := range args {
		info, err := os.Stat(arg)
		stem := stemOf(filepath.Clean(arg))
		if err == nil && info.Mode().IsRegular() && !slices.Contains(sets[stem], arg) {
			sets[stem] = append(sets[stem], arg)
		}
	}
	maps.DeleteFunc(sets, func(_ string, paths []string) bool { return !slices.ContainsFunc(paths, isRotated) })
	return sets
}

// tracesAmong takes files that are named like the parts of one log.
func (f Formats) tracesAmong(ctx context.Context, paths []string, progress Progress) ([]Source, error) {
	c := collector{ctx: ctx, formats: f, progress: progress}
	for _, path := range paths {
		c.file(path)
	}
	sources, err := c.traces()
	if err != nil {
		return nil, err
	}
	var read []string
	for i, source := range sources {
		read = append(read, source.Paths()...)
		if source.Parts[0].stem() == stemOf(filepath.Clean(paths[0])) { // and not a log in a bundle that has a date in its name
			sources[i].siblings = siblingsOf(paths)
		}
	}
	for _, path := range paths {
		if !slices.Contains(read, path) {
			sources = append(sources, File(path)) // it was named, so its load is to say what is wrong with it
		}
	}
	return sources, nil
}

// tracesAt takes one argument.
func (f Formats) tracesAt(ctx context.Context, arg string, progress Progress) ([]Source, error) {
	info, err := os.Stat(arg)
	switch {
	case arg == Stdin:
		return []Source{{Name: "standard input", Address: Stdin}}, nil
	case err != nil && (strings.HasPrefix(arg, "unix:") || strings.Contains(arg, "://")):
		_, err := f.parseSocket(arg)
		return []Source{{Name: arg, Address: arg}}, err
	case err != nil:
		return nil, err
	case info.Mode().Type() == fs.ModeSocket:
		return []Source{{Name: arg, Address: "unix:" + arg}}, nil
	case info.IsDir():
		c := collector{ctx: ctx, formats: f, progress: progress}
		c.folder(arg, realPath(arg))
		c.gatherRepositories()
		return c.traces()
	case !info.Mode().IsRegular():
		return []Source{File(arg)}, nil
	}
	isArchive := false
	err = readStart(arg, func(head []byte, _ io.Reader) { isArchive = archiveOf(head) != bare })
	if err != nil {
		return nil, err
	}
	if isArchive {
		return f.tracesAmong(ctx, []string{arg}, progress)
	}
	source := File(arg)
	source.siblings = siblingsOf([]string{arg})
	return []Source{source}, nil
}

// WithoutPath drops the operation and path from an error that is about to be given the source's name.
func WithoutPath(err error) error {
	if pathError, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has words around it that must stay
		return pathError.Err
	}
	return err
}

// nameApart adds to the names that are alike as many of their folders as it takes. In one folder, a trace goes by
// its first file.
func nameApart(sources []Source) []Source {
	byName := map[string][]*Source{}
	for i := range sources {
		if len(sources[i].Parts) > 0 {
			byName[sources[i].Name] = append(byName[sources[i].Name], &sources[i])
		}
	}
	for _, alike := range byName {
		paths, inFolder := make([]string, len(alike)), map[string]int{}
		for _, source := range alike {
			inFolder[filepath.Dir(source.Parts[0].String())]++
		}
		for i, source := range alike {
			paths[i] = filepath.Clean(source.Parts[0].String())
			if folder := filepath.Dir(paths[i]); inFolder[folder] == 1 {
				paths[i] = filepath.Join(folder, source.Name)
			}
		}
		for i, name := range shortestEnds(paths) {
			if len(alike) > 1 {
				alike[i].Name = name
			}
		}
	}
	return sources
}

// shortestEnds cuts paths to the fewest last elements by which they differ as much as they do whole.
func shortestEnds(paths []string) []string {
	distinct := func(names []string) int { return len(slices.Compact(slices.Sorted(slices.Values(names)))) }
	for kept := 1; ; kept++ {
		var ends []string
		for _, path := range paths {
			elements := strings.Split(filepath.ToSlash(path), "/")
			ends = append(ends, strings.Join(elements[max(len(elements)-kept, 0):], "/"))
		}
		if distinct(ends) == distinct(paths) {
			return ends
		}
	}
}
