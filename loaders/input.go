package loaders

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"fermata/loaders/decode"
	"fermata/model"
)

// input is the plain bytes of a whole source: its parts one after another, of which the last may be growing.
type input struct {
	tape
	search  detector
	feeds   []feed     // all that have to be closed
	inner   []*Session // of the traces in it, if it is an archive
	live    feed
	name    string // of the live feed, if it is one of several
	offset  int64  // where the live feed starts
	notices model.Notices
}

func never() bool { return false }

func (in *input) open(ctx context.Context, source Source, stdin io.Reader, following func() bool) error {
	for _, notice := range source.unread {
		in.notices.Add(notice)
	}
	var only feed
	var err error
	switch {
	case len(source.Parts) > 1:
		return in.openRotated(ctx, source.Parts)
	case len(source.Parts) == 1:
		only, err = (&opener{following: following}).open(ctx, source.Parts[0])
	case source.Address != "":
		only, err = openAddress(ctx, source.Address, stdin)
	default:
		only, err = openMemory(source.Data)
	}
	if err != nil {
		return err
	}
	in.feeds, in.live = []feed{only}, only
	in.add(0, only)
	return nil
}

// wholePart is a part that has been read to its end.
type wholePart struct {
	feed
	extent
	name     string
	modified time.Time
	seam     decode.Seam // with the part before it
}

func (in *input) openRotated(ctx context.Context, parts []Part) error {
	var whole []wholePart
	var format *decode.Format
	files := opener{following: never}
	for _, part := range parts {
		opened, err := files.open(ctx, part)
		var state extent
		if err == nil {
			in.feeds = append(in.feeds, opened)
			state, err = await(ctx, opened)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			in.notices.Add(model.Notice{Message: fmt.Sprintf("%s is left out: %v", sourceOf(part).Name, withoutPath(err))})
			continue
		}
		if format == nil || format.Join == nil {
			format, _ = new(detector).look(opened, state.size) // another part may tell
		}
		whole = append(whole, wholePart{feed: opened, extent: state, name: sourceOf(part).Name, modified: part.modified()})
	}
	if format == nil || format.Join == nil {
		return unknownFormat("these files are not the parts of a rotated log")
	}
	in.search.found = format
	whole, err := inOrder(format, whole)
	if err != nil {
		return err
	}
	for _, notice := range missingParts(whole) {
		in.notices.Add(notice)
	}
	var before extent
	for _, part := range whole {
		in.continueWith(before, part.feed, part.name)
		before = part.extent
	}
	return nil
}

// inOrder sorts parts by their content. Empty ones go first, except that the newest part of all may be about to grow.
func inOrder(format *decode.Format, parts []wholePart) ([]wholePart, error) {
	var filled, sorted []wholePart
	var sections []*io.SectionReader
	for _, part := range parts {
		if part.size == 0 {
			sorted = append(sorted, part)
		} else {
			filled, sections = append(filled, part), append(sections, io.NewSectionReader(part.feed, 0, part.size))
		}
	}
	slices.SortStableFunc(sorted, func(a, b wholePart) int { return a.modified.Compare(b.modified) })
	empty := len(sorted)
	order, err := format.Join(sections)
	if err != nil {
		return nil, err
	}
	for _, share := range order {
		filled[share.Part].size, filled[share.Part].seam = share.Size, share.Seam
		sorted = append(sorted, filled[share.Part])
	}
	if empty > 0 {
		if newest := sorted[empty-1]; !newest.modified.Before(sorted[len(sorted)-1].modified) {
			sorted = append(slices.Delete(sorted, empty-1, empty), newest)
		}
	}
	return sorted, nil
}

// await waits until all of a feed has arrived.
func await(ctx context.Context, f interface {
	poll(context.Context) (extent, error)
}) (extent, error) {
	for {
		state, err := f.poll(ctx)
		if err != nil || state.pending == nil {
			return state, err
		}
		if err := pause(ctx, state.pending); err != nil {
			return state, err
		}
	}
}

// continueWith ends the live feed in the given state, and starts another on a new line.
func (in *input) continueWith(state extent, next feed, name string) {
	for _, notice := range in.noticesOfLive(state, in.offset+state.size) {
		in.notices.Add(notice)
	}
	in.offset += state.size
	if state.size > 0 && string(readUpTo(in.live, state.size-1, 1)) != "\n" {
		in.add(in.offset, strings.NewReader("\n"))
		in.offset++
	}
	in.add(in.offset, next)
	in.live, in.name = next, name
}

// noticesOfLive tells what was skipped or lost of the live feed, which ends at end.
func (in *input) noticesOfLive(state extent, end int64) (notices []model.Notice) {
	name := ""
	if in.name != "" {
		name = in.name + ": "
	}
	if state.hole {
		hole := model.NoticeAt(in.offset, name+"NUL bytes at the start were skipped: the file was truncated while its writer had it open")
		hole.Harmless = true // the log begins after them, as after any rotation
		notices = append(notices, hole)
	}
	if state.lost != nil {
		notices = append(notices, model.NoticeAt(end, name+state.lost.Error()))
	}
	return notices
}

// poll gives the extent of the whole input.
func (in *input) poll(ctx context.Context) (extent, error) {
	state, err := in.live.poll(ctx)
	state.size += in.offset
	if in.offset > 0 {
		state.done, state.total = state.size, state.size
	}
	return state, err
}

// noticesAt lists what was lost on the way to the decoder.
func (in *input) noticesAt(state extent) []model.Notice {
	return append(in.notices.List(), in.noticesOfLive(state, state.size)...)
}

// pace tells a stream how much of it has been dealt with.
func (in *input) pace(used int64) {
	if spooled, ok := in.live.(*spool); ok {
		spooled.limit.Store(used + maxLead)
	}
}

// stop ends the spooling of what will no longer be decoded.
func (in *input) stop() {
	for _, f := range in.feeds {
		if spooled, ok := f.(*spool); ok {
			_ = spooled.stop() // Close reports it
		}
	}
}

func (in *input) Close() error {
	var errs []error
	for _, f := range in.feeds {
		errs = append(errs, f.Close())
	}
	for _, session := range in.inner {
		errs = append(errs, session.Close())
	}
	in.feeds, in.inner = nil, nil
	return errors.Join(errs...)
}

// Plain is the whole of a source with compression and text encoding undone.
type Plain struct {
	*io.SectionReader
	io.Closer
	Notices []model.Notice // what was lost to damaged compression or a dropped connection
}

// OpenPlain waits for the end of a source, and returns its bytes whatever their format. A nil stdin is os.Stdin.
func OpenPlain(ctx context.Context, source Source, stdin io.Reader) (*Plain, error) {
	in := new(input)
	err := in.open(ctx, source, stdin, never)
	var state extent
	if err == nil {
		state, err = await(ctx, in)
	}
	if err == nil && archiveOf(readUpTo(in, 0, archiveHeadSize)) != bare {
		return openPlainArchive(ctx, in, source.Name)
	}
	if err == nil && state.size == 0 {
		err = state.lost
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", source.label(), withoutPath(err)), in.Close())
	}
	return &Plain{io.NewSectionReader(in, 0, state.size), in, in.noticesAt(state)}, nil
}
