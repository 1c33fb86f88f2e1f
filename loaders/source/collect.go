package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"fermata/loaders/decode"
	"fermata/model"
)

// maxSearchAmong is how much of a file is searched for its format when choosing among many.
const maxSearchAmong = 16 * sampleSize

var errUnknownPacking = errors.New("it is packed in a way that Fermata does not know; unpack it first")

// member is a file that a walk has come upon.
type member struct {
	Part
	format *decode.Format // nil if it shows none
	err    error          // why it cannot be read
	// foreign says that it is only an obstacle if it is named like a part of a log.
	foreign bool
}

// collector finds the traces in a bundle: a folder or an archive, with all the folders and archives in it. It walks the
// bundle once, and keeps what it had to unpack of them.
type collector struct {
	ctx            context.Context
	formats        Formats
	progress       Progress // may be nil
	expansionLimit expansionLimit
	entries        int
	members        []member
	store          *tempFile
	start          bytes.Buffer // of the file being added
}

// fail notes a file or folder that could not be read, or not to its end.
func (c *collector) fail(part Part, err error) {
	c.members = append(c.members, member{Part: part, err: WithoutPath(err)})
}

// add takes a file that is no archive, and reads as much of it as it needs.
func (c *collector) add(file Part, plain plainReader, hole bool) {
	search := detector{formats: c.formats, among: true}
	c.start.Reset()
	ended, err := search.readOn(plain, &c.start, maxSearchAmong)
	m := member{Part: file, format: search.found}
	isPacked := plain.layer.depth > 0
	switch {
	case m.format == nil && err != nil:
		m.err = WithoutPath(err)
	case m.format == nil && search.binary:
		m.err = errUnknownPacking
		m.foreign = !unknownPacking.MatchString(file.String())
	case m.format == nil && isPacked && !ended:
		m.err = fmt.Errorf("there is no trace in its first %s", model.Bytes(maxSearchAmong))
		m.foreign = true
	case !isPacked:
	case m.format != nil && m.format.Join == nil && file.Entry == "":
		// It is a trace by itself, and is unpacked when its turn comes.
	default:
		m.unpacked, m.err = c.keep(file, io.MultiReader(&c.start, plain), hole)
	}
	c.members = append(c.members, m)
}

func (c *collector) keep(file Part, plain io.Reader, hole bool) (*unpacked, error) {
	if c.store == nil {
		store, err := newTempFile()
		if err != nil {
			return nil, err
		}
		c.store = store
	}
	offset := c.store.size.Load()
	size, lost := io.Copy(c.store, plain)
	origin, _ := os.Stat(file.Path) // a stream has none
	if origin != nil && !origin.Mode().IsRegular() {
		origin = nil
	}
	extent := Extent{Size: size, Done: size, Total: size, Lost: lost, hole: hole}
	return &unpacked{io.NewSectionReader(c.store, offset, size), extent, origin}, nil
}

// traces gives a source for each trace that was found, and at least one.
func (c *collector) traces() ([]Source, error) {
	if err := c.stopped(); err != nil {
		return nil, err
	}
	if len(c.members) == 1 && c.members[0].unpacked != nil {
		alone := c.members[0].Part // it is given the fuller search of a named file
		return []Source{{Name: nameOf(alone), Parts: []Part{alone}}}, nil
	}
	groups, err := c.groups()
	if err != nil {
		return nil, err
	}
	sources := make([]Source, len(groups))
	byStem := map[string]int{}
	for i, group := range groups {
		for _, index := range slices.Sorted(slices.Values(group)) {
			m := c.members[index]
			sources[i].Parts = append(sources[i].Parts, m.Part)
			if m.format.Join != nil {
				byStem[m.stem()] = i
			}
		}
	}
	var unread model.Notices // which trace they belong to is unknown
	for _, m := range c.members {
		if m.format != nil && m.err == nil {
			continue
		}
		i, isPart := ownerOf(m, byStem)
		switch {
		case isPart && m.err == nil: // too short to recognise, as the live part is just after a rotation
			sources[i].Parts = append(sources[i].Parts, m.Part)
		case isPart:
			sources[i].unread = append(sources[i].unread, m.notice())
		case m.err == nil || m.foreign:
		case len(sources) == 0:
			return nil, fmt.Errorf("no trace could be read: %s: %w", m.shortName(), m.err)
		default:
			unread.Add(m.notice())
		}
	}
	if len(sources) == 0 {
		return nil, c.formats.refuse("there is no trace in it")
	}
	for i := range sources {
		sources[i].Name = nameOf(sources[i].Parts...)
		sources[i].unread = append(sources[i].unread, unread.List()...)
	}
	return sources, nil
}

// ownerOf finds the rotated log that a file of no known format is named after.
func ownerOf(m member, byStem map[string]int) (source int, found bool) {
	source, found = byStem[m.stem()]
	if !found && m.err != nil {
		name := anySuffix.ReplaceAllString(m.stem(), "")
		source, found = byStem[stemOf(name)]
		return source, found && isRotated(name)
	}
	return source, found
}

func (m member) notice() model.Notice {
	return model.Notice{
		Message: fmt.Sprintf("%s could not be read: %v", m.String(), m.err),
		Remedy:  "mend or unpack " + m.shortName() + ", or name the logs that are meant",
	}
}

// groups gives the members of each trace, in the order in which the traces were come upon.
func (c *collector) groups() ([][]int, error) {
	var groups [][]int
	logs := map[*decode.Format][]int{}
	for i, m := range c.members {
		switch {
		case m.format == nil || m.err != nil:
		case m.format.Separate == nil:
			groups = append(groups, []int{i})
		default:
			logs[m.format] = append(logs[m.format], i)
		}
	}
	for _, indexes := range logs {
		separated, err := c.separate(indexes)
		if err != nil {
			return nil, err
		}
		groups = append(groups, separated...)
	}
	slices.SortFunc(groups, func(a, b []int) int { return slices.Min(a) - slices.Min(b) })
	return groups, nil
}

// separate asks the format of some members which of them make one trace.
func (c *collector) separate(indexes []int) ([][]int, error) {
	if len(indexes) == 1 {
		return [][]int{indexes}, nil
	}
	logs := make([]decode.Log, len(indexes))
	files := opener{following: never}
	for i, index := range indexes {
		part := c.members[index].Part
		whole, err := files.openWhole(c.ctx, part)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", part.shortName(), WithoutPath(err))
		}
		defer whole.Close() //nolint:errcheck // only read
		stem := part.stem()
		logs[i] = decode.Log{
			SectionReader: io.NewSectionReader(whole, 0, whole.Size), Modified: whole.modified,
			Set: stem, Series: seriesOf(stem), Numbered: isNumbered(stem),
		}
	}
	groups, err := c.members[indexes[0]].format.Separate(logs)
	for _, group := range groups {
		for i, log := range group {
			group[i] = indexes[log]
		}
	}
	return groups, err
}
