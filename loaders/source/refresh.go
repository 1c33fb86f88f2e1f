package source

import (
	"context"
	"errors"
	"slices"
)

// Again returns the source for a later reading, which looks for what rotation has done to its files in the meantime.
func (s Source) Again() Source {
	s.again = true
	return s
}

// refresh resolves a source anew if its files are no longer the ones that were found.
func (f Formats) refresh(ctx context.Context, old Source) (Source, error) {
	isStale := func(part Part) bool { return part.Entry != "" && !part.unpacked.isCurrent(part.Path) }
	if slices.ContainsFunc(old.Parts, isStale) {
		return f.successor(ctx, old, old.Paths())
	}
	isWholeSet := len(old.Parts) > 1 && len(old.siblings) == 0
	if old.again && isWholeSet {
		return f.withNewParts(ctx, old)
	}
	return old, nil
}

// withNewParts takes in the files that rotation has made, and drops those that it has removed.
func (f Formats) withNewParts(ctx context.Context, old Source) (Source, error) {
	var paths []string
	for _, path := range old.Paths() {
		if !slices.Contains(paths, path) {
			paths = append(paths, rotationsOf(path)...)
		}
	}
	paths = sortedOnce(paths)
	if len(paths) == 0 || slices.Equal(paths, sortedOnce(old.Paths())) {
		return old, nil
	}
	source, err := f.successor(ctx, old, paths)
	if len(source.unread) == 0 {
		source.unread = old.unread // files of other names were not tried again
	}
	return source, err
}

func sortedOnce(paths []string) []string { return slices.Compact(slices.Sorted(slices.Values(paths))) }

// successor finds the trace among some files that has a part in common with an earlier one.
func (f Formats) successor(ctx context.Context, old Source, paths []string) (Source, error) {
	sources, err := f.tracesAmong(ctx, paths, nil)
	if err != nil {
		return old, err
	}
	wasPart := func(part Part) bool {
		return slices.ContainsFunc(old.Parts, func(other Part) bool { return other.String() == part.String() })
	}
	for _, source := range sources {
		if slices.ContainsFunc(source.Parts, wasPart) {
			return source, nil
		}
	}
	return old, errors.New("its files have changed, and no longer hold this trace")
}
