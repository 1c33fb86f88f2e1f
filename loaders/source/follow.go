package source

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// Poll finds out how far the bytes go now. While following, it also goes on through rotations.
// It returns ErrRewritten when reading has to start again.
//
// Rotation renames the live file and makes a new one, or copies it and truncates it. Either way its content is still
// to be found, so it is read to its end there, and then come the files that have been written since.
func (in *Input) Poll(ctx context.Context, following bool) (Extent, error) {
	file, isFile := in.live.(*watchedFile)
	if !isFile || !following {
		return in.poll(ctx)
	}
	rotates := in.search.found != nil && in.search.found.Join != nil
	state, err := in.poll(ctx)
	if errors.Is(err, ErrRewritten) && rotates && slices.ContainsFunc(rotationsOf(file.path), file.moveTo) {
		state, err = in.poll(ctx)
	}
	if err != nil {
		return state, err
	}
	info, err := os.Stat(file.path)
	isInPlace := err == nil && file.is(info)
	isClosed := rotates && in.search.found.Closes != nil && in.search.found.Closes(file.tail)
	switch {
	case isInPlace && !isClosed:
		return state, nil
	case err == nil && !isInPlace && file.moveTo(file.path): // replaced by a longer copy, as rsync does
	case rotates:
		if err := in.rotate(ctx, file); err != nil {
			return state, err
		}
	case err == nil && info.Size() > 0:
		return state, ErrRewritten
	}
	return in.poll(ctx)
}

// CanGrow reports whether Poll may find more once all has arrived. It never does in a compressed file or an archive.
func (in *Input) CanGrow() bool {
	_, isFile := in.live.(*watchedFile)
	_, isRepository := in.live.(*repository)
	return isFile || isRepository
}

// rotate goes on to the files that were written after old, if there are any yet.
func (in *Input) rotate(ctx context.Context, old *watchedFile) error {
	next := in.successors(ctx, old)
	if len(next) == 0 {
		return nil
	}
	// Only now that its writer has moved on is the size of the old file final.
	before, err := old.poll(ctx)
	if err == nil {
		next, err = inOrder(in.search.found, append([]wholePart{{feed: old, Extent: before}}, next...))
	}
	if err != nil {
		return err
	}
	renamed := isRotated(filepath.Base(old.path))
	passed := false
	for _, part := range next {
		// What comes before the old file is stale, unless it has taken its name: that is a new run.
		file := part.feed.(*watchedFile)
		passed = passed || file == old
		if file == old || !passed && file.path != old.path {
			continue
		}
		in.continueWith(before, file, part.name)
		before = part.Extent
		if !renamed {
			file.path = old.path // a name without a suffix is always the live file's
		}
	}
	return nil
}

// successors opens the rotations of old that are new to this input and no older than it.
func (in *Input) successors(ctx context.Context, old *watchedFile) []wholePart {
	oldInfo, err := old.handle().Stat()
	if err != nil {
		return nil
	}
	var next []wholePart
	for _, path := range rotationsOf(old.path) {
		file, err := watch(path)
		if err != nil {
			continue
		}
		info, err := file.handle().Stat()
		if err == nil && (path == old.path || !info.ModTime().Before(oldInfo.ModTime())) && !in.has(info) {
			if state, err := file.poll(ctx); err == nil && state.Size >= sniffSize && wrappingOf(file.head) == bare {
				in.feeds = append(in.feeds, file)
				next = append(next, wholePart{feed: file, Extent: state, name: filepath.Base(path)})
				continue
			}
		}
		_ = file.Close()
	}
	return next
}

// has reports whether a file is among the feeds, and has not been written anew since.
func (in *Input) has(info os.FileInfo) bool {
	for _, f := range slices.Backward(in.feeds) {
		if file, isFile := f.(*watchedFile); isFile && file.is(info) {
			return file.isIn(file.handle())
		}
	}
	return false
}
