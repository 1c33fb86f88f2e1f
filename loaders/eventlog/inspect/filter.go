package inspect

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

// Filter picks events. An event must suit every part that is set, and any one entry of each part.
type Filter struct {
	Caps    []uint16 // NoCap for global events
	Types   []eventlog.ID
	Threads []uint32
	Labels  []string // of more threads
	Pattern *regexp.Regexp

	labelled map[uint32]bool
}

// SetCaps reads numbers, and "global".
func (f *Filter) SetCaps(words []string) error {
	for _, word := range words {
		number, err := strconv.ParseUint(word, 10, 16)
		if word == "global" {
			number = uint64(eventlog.NoCap)
		} else if err != nil {
			return fmt.Errorf("%q is not a capability: give its number, or global", word)
		}
		f.Caps = append(f.Caps, uint16(number))
	}
	return nil
}

// SetThreads reads numbers and labels.
func (f *Filter) SetThreads(words []string) {
	for _, word := range words {
		if number, err := strconv.ParseUint(strings.TrimPrefix(word, "#"), 10, 32); err == nil {
			f.Threads = append(f.Threads, uint32(number))
		} else {
			f.Labels = append(f.Labels, word)
		}
	}
}

// SetTypes reads numbers, and names in any case and spacing. A word that is no name picks all that contain it.
func (f *Filter) SetTypes(words []string) error {
	plain := func(name string) string {
		return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(name))
	}
	for _, word := range words {
		if number, err := strconv.ParseUint(word, 10, 16); err == nil {
			f.Types = append(f.Types, eventlog.ID(number))
			continue
		}
		var equal, containing []eventlog.ID
		for layout := range eventlog.Layouts() {
			if name, wanted := plain(layout.Name), plain(word); name == wanted || plain(layout.Description) == wanted {
				equal = append(equal, layout.ID)
			} else if strings.Contains(name, wanted) && layout.ID != eventlog.BlockMarker {
				containing = append(containing, layout.ID)
			}
		}
		if equal == nil {
			equal = containing
		}
		if equal == nil {
			return fmt.Errorf("no type of event is called %q: give a name such as RUN_THREAD, a part of one such as gc, or a number", word)
		}
		f.Types = append(f.Types, equal...)
	}
	return nil
}

func (f *Filter) byThread() bool { return f.Threads != nil || f.Labels != nil }

func (f *Filter) isSet() bool {
	return f.Caps != nil || f.Types != nil || f.byThread() || f.Pattern != nil
}

// learn takes note of a thread that is given one of the labels.
func (f *Filter) learn(e eventlog.Event) {
	if e.ID == eventlog.ThreadLabel && f.Labels != nil && slices.Contains(f.Labels, e.Text("label")) {
		f.labelled[e.Thread()] = true
	}
}

// accepts tests all but the pattern, which needs the event's text.
func (f *Filter) accepts(item *ordered.Item) bool {
	isWanted := func(thread uint32) bool {
		return thread != 0 && (slices.Contains(f.Threads, thread) || f.labelled[thread])
	}
	return (f.Caps == nil || slices.Contains(f.Caps, item.Cap)) && (f.Types == nil || slices.Contains(f.Types, item.ID)) &&
		(!f.byThread() || isWanted(item.Named) || isWanted(item.Running))
}
