// Package inspect does the work of the commands that print and check the events of a GHC eventlog.
package inspect

import (
	"fmt"
	"strconv"
	"time"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
)

// Listing says which events to print, and how.
type Listing struct {
	Filter
	Range       model.Range // model.Everything() for all
	JSON        bool
	PrettyTime  bool
	Environment bool // let secrets through
	Terminal    bool // escape control characters
	// Zone, if set, has text give the wall clock there, in the runs that have one.
	Zone *time.Location

	zero time.Time // the wall clock at the start of the run in hand, if it is to be printed
}

// isDump reports whether the output is the whole log as ghc-events prints it, with the table of types and the blocks.
func (l *Listing) isDump() bool { return !l.JSON && !l.isSet() && l.Range == model.Everything() }

// types returns those that may be printed.
func (l *Listing) types() ordered.Types {
	switch {
	case l.Types != nil:
		return ordered.TypesOf(l.Types...)
	case l.isDump():
		return ordered.AllTypes()
	}
	return ordered.AllTypes().Without(eventlog.BlockMarker)
}

// usualLine is the room to set aside for each event.
func (l *Listing) usualLine() int {
	if l.JSON {
		return 160
	}
	return 64
}

// appendLine appends an event with its newline, unless the filter refuses it.
func (l *Listing) appendLine(out []byte, indent string, item *ordered.Item) []byte {
	if l.isSet() && !l.accepts(item) {
		return out
	}
	start := len(out)
	printer := eventlog.Printer{Header: item.Block.Header, Environment: l.Environment}
	if l.Pattern != nil {
		out = printer.AppendText(out, item.Event)
		if !l.Pattern.Match(out[start:]) {
			return out[:start]
		}
		out = out[:start]
	}
	if l.JSON {
		out = printer.AppendJSON(out, item.Event)
	} else {
		out = append(out, indent...)
		if !l.zero.IsZero() {
			out = l.zero.Add(time.Duration(item.Time)).AppendFormat(out, "2006-01-02T15:04:05.000000000Z07:00 ")
		}
		out = appendEvent(out, printer, item.Event, l.PrettyTime)
	}
	if l.Terminal {
		out = append(out[:start], model.Printable(string(out[start:]))...)
	}
	if item.ID == eventlog.BlockMarker && l.isDump() {
		out = append(out, '\n')
	}
	return append(out, '\n')
}

func appendEvent(out []byte, printer eventlog.Printer, e eventlog.Event, prettyTime bool) []byte {
	if prettyTime {
		out = fmt.Appendf(out, "%3ds %3dms %3d.%03dus", e.Time/1e9, e.Time/1e6%1000, e.Time/1000%1000, e.Time%1000)
	} else {
		out = strconv.AppendUint(out, e.Time, 10)
	}
	if e.Cap != eventlog.NoCap {
		out = strconv.AppendUint(append(out, ": cap "...), uint64(e.Cap), 10)
	}
	return printer.AppendText(append(out, ": "...), e)
}
