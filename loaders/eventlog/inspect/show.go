package inspect

import (
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
)

// Show prints events in the order of time. Ties keep the order of the file.
func Show(ctx context.Context, w io.Writer, log *ordered.Log, l *Listing) error {
	return l.frame(ctx, w, log, "Events:", func(segment *ordered.Segment, selection ordered.Selection) error {
		return l.print(ctx, w, segment.Pages(), selection, nil, "")
	})
}

// ShowCaps prints the global events and then those of each capability.
func ShowCaps(ctx context.Context, w io.Writer, log *ordered.Log, l *Listing) error {
	return l.frame(ctx, w, log, "Cap Indexed Events:", func(segment *ordered.Segment, selection ordered.Selection) error {
		groups := map[group][]*ordered.Page{}
		for page := range segment.Pages() {
			if capability := page.Block.Cap; l.Caps == nil || slices.Contains(l.Caps, capability) {
				groups[group(capability+1)] = append(groups[group(capability+1)], page)
			}
		}
		for _, g := range slices.Sorted(maps.Keys(groups)) {
			if err := l.print(ctx, w, slices.Values(groups[g]), selection, l.appendHeading(nil, g), "  "); err != nil {
				return err
			}
		}
		return nil
	})
}

// group is a capability's or thread's number plus one, or zero for the events that have none.
type group uint64

func (l *Listing) appendHeading(out []byte, g group) []byte {
	switch {
	case l.JSON:
		return out
	case g == 0:
		return append(out, "Nothing\n"...)
	}
	return append(strconv.AppendUint(append(out, "Just "...), uint64(g-1), 10), '\n')
}

// frame prints what goes around the events, and has each segment in the range printed.
func (l *Listing) frame(ctx context.Context, w io.Writer, log *ordered.Log, title string,
	body func(*ordered.Segment, ordered.Selection) error,
) error {
	if l.isDump() {
		if _, err := io.WriteString(w, l.typeTable(log)+title+"\n"); err != nil {
			return err
		}
	}
	for _, run := range log.Runs {
		selection, found := ordered.Within(l.Range, run.Start, l.types())
		if !found {
			continue
		}
		if err := l.findLabels(ctx, run); err != nil {
			return err
		}
		if l.Zone != nil {
			l.zero = run.Wall.In(l.Zone)
		}
		for _, segment := range run.Segments {
			if err := body(segment, selection); err != nil {
				return err
			}
		}
	}
	if !l.isDump() {
		return nil
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func (l *Listing) findLabels(ctx context.Context, run *ordered.Run) error {
	l.labelled = map[uint32]bool{}
	if l.Labels == nil {
		return nil
	}
	labels := ordered.Select(ordered.TypesOf(eventlog.ThreadLabel))
	return run.Each(ctx, labels, func(item *ordered.Item) { l.learn(item.Event) })
}

// typeTable lists the first header, and what later ones add.
func (l *Listing) typeTable(log *ordered.Log) string {
	var table strings.Builder
	listed := map[eventlog.ID]bool{}
	for _, segment := range log.Segments {
		for _, declared := range segment.Header.Types {
			if listed[declared.ID] {
				continue
			}
			listed[declared.ID] = true
			size := strconv.Itoa(int(declared.Size))
			description := string([]rune(declared.Description))
			if declared.Size == eventlog.Variable {
				size = "variable"
			}
			if l.Terminal {
				description = model.Printable(description)
			}
			fmt.Fprintf(&table, "%d: %s (size %s)\n", declared.ID, description, size)
		}
	}
	return "Event Types:\n" + table.String() + "\n"
}

// print writes the heading only if some line follows it.
func (l *Listing) print(ctx context.Context, w io.Writer, pages iter.Seq[*ordered.Page], selection ordered.Selection,
	heading []byte, indent string,
) error {
	format := func(batch *ordered.Batch, text *[]byte) {
		out := slices.Grow((*text)[:0], batch.Len()*l.usualLine())
		for i := range batch.Len() {
			out = l.appendLine(out, indent, batch.At(i))
		}
		*text = out
	}
	return ordered.Walk(ctx, pages, selection, format, func(_ *ordered.Batch, text *[]byte) error {
		if len(heading) > 0 && len(*text) > 0 {
			*text, heading = slices.Insert(*text, 0, heading...), nil
		}
		_, err := w.Write(*text)
		return err
	})
}
