package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"fermata/loaders/decode"
	"fermata/model"
)

// Input is the plain bytes of a whole source: its parts one after another, of which the last may be growing.
type Input struct {
	decode.Concatenation
	source  Source
	search  detector
	feeds   []feed // all that have to be closed
	live    feed
	name    string // of the live feed, if it is one of several
	offset  int64  // where the live feed starts
	notices model.Notices
}

func never() bool { return false }

// NewInput touches nothing yet. The format is nil unless it is known beforehand.
func (f Formats) NewInput(source Source, format *decode.Format) *Input {
	return &Input{source: source, search: detector{formats: f, found: format}}
}

// Open starts reading. A nil stdin is os.Stdin.
func (in *Input) Open(ctx context.Context, stdin io.Reader, following func() bool) error {
	source, err := in.search.formats.refresh(ctx, in.source)
	if err != nil {
		return err
	}
	for _, notice := range source.unread {
		in.notices.Add(notice)
	}
	var only feed
	switch {
	case len(source.Parts) > 1:
		return in.openRotated(ctx, source.Parts)
	case len(source.Parts) == 1:
		only, err = in.openPart(ctx, source.Parts[0], following)
	case source.Address != "":
		only, err = in.search.formats.openAddress(ctx, source.Address, stdin)
	default:
		only, err = startSpool(new(expansionLimit).open(bytes.NewReader(source.Data)), int64(len(source.Data)), nil)
	}
	if err != nil {
		return err
	}
	in.feeds, in.live = []feed{only}, only
	in.Add(0, only)
	return nil
}

func (in *Input) openPart(ctx context.Context, part Part, following func() bool) (feed, error) {
	if info, err := os.Stat(part.Path); err == nil && info.IsDir() {
		if format := in.search.formats.repositoryAt(part.Path); format != nil {
			in.search.found = format
			return &repository{folder: part.Path, format: format.Repository, names: map[string]bool{}}, nil
		}
	}
	return (&opener{following: following}).open(ctx, part)
}

// wholePart is a part that has been read to its end.
type wholePart struct {
	feed
	Extent
	name     string
	modified time.Time
	seam     decode.Seam // with the part before it
}

// openWhole opens a part, and waits until all of it has arrived.
func (o *opener) openWhole(ctx context.Context, part Part) (wholePart, error) {
	opened, err := o.open(ctx, part)
	if err != nil {
		return wholePart{}, err
	}
	state, err := await(ctx, opened.poll)
	if err != nil {
		_ = opened.Close() // only read
	}
	return wholePart{feed: opened, Extent: state, name: nameOf(part), modified: part.modified()}, err
}

func (in *Input) openRotated(ctx context.Context, parts []Part) error {
	var whole []wholePart
	var format *decode.Format
	files := opener{following: never}
	for _, part := range parts {
		opened, err := files.openWhole(ctx, part)
		if err != nil {
			in.notices.Add(model.Notice{Message: fmt.Sprintf("%s is left out: %v", nameOf(part), WithoutPath(err))})
			continue
		}
		in.feeds = append(in.feeds, opened.feed)
		whole = append(whole, opened)
		if format == nil || format.Join == nil {
			search := detector{formats: in.search.formats}
			format, _ = search.look(ctx, opened, opened.Size) // another part may tell
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if format == nil || format.Join == nil {
		return in.search.formats.refuse("these files are not the parts of a rotated log")
	}
	in.search.found = format
	whole, err := inOrder(format, whole)
	if err != nil {
		return err
	}
	for _, notice := range missingParts(whole) {
		in.notices.Add(notice)
	}
	var before Extent
	for _, part := range whole {
		if part.seam == decode.SeamExact { // no line end may come between them
			in.offset += before.Size
			before.Size = 0
		}
		in.continueWith(before, part.feed, part.name)
		before = part.Extent
	}
	return nil
}

// inOrder sorts parts by their content. Empty ones go first, except that the newest part of all may be about to grow.
func inOrder(format *decode.Format, parts []wholePart) ([]wholePart, error) {
	var filled, sorted []wholePart
	var sections []*io.SectionReader
	for _, part := range parts {
		if part.Size == 0 {
			sorted = append(sorted, part)
		} else {
			filled = append(filled, part)
			sections = append(sections, io.NewSectionReader(part.feed, 0, part.Size))
		}
	}
	slices.SortStableFunc(sorted, func(a, b wholePart) int { return a.modified.Compare(b.modified) })
	empty := len(sorted)
	order, err := format.Join(sections)
	if err != nil {
		return nil, err
	}
	for _, share := range order {
		filled[share.Part].Size = share.Size
		filled[share.Part].seam = share.Seam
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
func await(ctx context.Context, poll func(context.Context) (Extent, error)) (Extent, error) {
	for {
		state, err := poll(ctx)
		if err != nil || state.Pending == nil {
			return state, err
		}
		if err := Wait(ctx, state.Pending); err != nil {
			return state, err
		}
	}
}

// continueWith ends the live feed in the given state, and starts another on a new line.
func (in *Input) continueWith(state Extent, next feed, name string) {
	for _, notice := range in.noticesOfLive(state, in.offset+state.Size) {
		in.notices.Add(notice)
	}
	in.offset += state.Size
	if state.Size > 0 && string(readUpTo(in.live, state.Size-1, 1)) != "\n" {
		in.Add(in.offset, strings.NewReader("\n"))
		in.offset++
	}
	in.Add(in.offset, next)
	in.live, in.name = next, name
}

// noticesOfLive tells what was skipped or lost of the live feed, which ends at end.
func (in *Input) noticesOfLive(state Extent, end int64) (notices []model.Notice) {
	name := ""
	if in.name != "" {
		name = in.name + ": "
	}
	if state.hole {
		hole := model.NoticeAt(in.offset, name+"NUL bytes at the start were skipped: the file was truncated while its writer had it open")
		hole.Harmless = true // the log begins after them, as after any rotation
		notices = append(notices, hole)
	}
	if state.Lost != nil {
		notices = append(notices, model.NoticeAt(end, name+state.Lost.Error()))
	}
	return notices
}

// poll gives the extent of the whole input.
func (in *Input) poll(ctx context.Context) (Extent, error) {
	state, err := in.live.poll(ctx)
	state.Size += in.offset
	if in.offset > 0 {
		state.Done, state.Total = state.Size, state.Size
	}
	return state, err
}

// Notices lists what a decoder of the input was not given.
func (in *Input) Notices(state Extent) []model.Notice {
	siblings := in.source.siblingNotice(in.search.found, io.NewSectionReader(in, 0, state.Size))
	return slices.Concat(siblings, in.notices.List(), in.noticesOfLive(state, state.Size))
}

// Pace tells a stream how much of it has been dealt with.
func (in *Input) Pace(used int64) {
	if spooled, ok := in.live.(*spool); ok {
		spooled.limit.Store(max(used, in.search.searched) + maxLead)
	}
}

// Stop ends all spooling, and keeps what has arrived. For a socket, it is safe on any goroutine.
func (in *Input) Stop() {
	for _, f := range in.feeds {
		if spooled, ok := f.(*spool); ok {
			_ = spooled.stop() // Close reports it
		}
	}
}

// Close releases files, sockets and spools.
func (in *Input) Close() error {
	var errs []error
	for _, f := range in.feeds {
		errs = append(errs, f.Close())
	}
	return errors.Join(errs...)
}

// Unpack waits for the end of an input that has turned out to be an archive, and finds the traces in it.
func (in *Input) Unpack(ctx context.Context) ([]Source, error) {
	in.Pace(math.MaxInt64 - maxLead)
	state, err := await(ctx, in.poll)
	if err != nil {
		return nil, err
	}
	archive := Part{Path: in.source.Name}
	c := collector{ctx: ctx, formats: in.search.formats}
	c.expansionLimit.credit(state.Done)
	c.expansionLimit.fixed = true
	if state.Lost != nil {
		c.fail(archive, state.Lost)
	}
	c.stored(archive, io.NewSectionReader(in, 0, state.Size))
	sources, err := c.traces()
	return nameApart(sources), err
}

// Plain is the whole of a source with compression and text encoding undone.
type Plain struct {
	*io.SectionReader
	io.Closer
	Notices []model.Notice // what was lost to damaged compression or a dropped connection
}

// OpenPlain waits for the end of a source, and returns its bytes whatever their format. A nil stdin is os.Stdin.
func (f Formats) OpenPlain(ctx context.Context, source Source, stdin io.Reader) (*Plain, error) {
	in := f.NewInput(source, nil)
	err := in.Open(ctx, stdin, never)
	var state Extent
	if err == nil {
		state, err = await(ctx, in.poll)
	}
	if err == nil && archiveOf(readUpTo(in, 0, archiveHeadSize)) != bare {
		defer in.Close() //nolint:errcheck // only read
		sources, err := in.Unpack(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.Name, err)
		}
		if len(sources) > 1 {
			return nil, fmt.Errorf("%s holds %d traces: unpack it and name one of them", source.Name, len(sources))
		}
		return f.OpenPlain(ctx, sources[0], nil)
	}
	if err == nil && state.Size == 0 {
		err = state.Lost
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", source.Label(), WithoutPath(err)), in.Close())
	}
	return &Plain{io.NewSectionReader(in, 0, state.Size), in, in.Notices(state)}, nil
}
