package eventlog

import (
	"strconv"
)

// Printer turns events into text or JSON. The zero value is ready to use, and withholds secrets.
// Its output is valid UTF-8, with U+FFFD for each invalid byte, but control characters in its text are left as they are.
type Printer struct {
	Header      *Header // of the events; it names unknown types and tells GHC 7.8.2's stop statuses
	Environment bool    // show what [Event.WithoutSecrets] withholds
}

// AppendText appends what ghc-events prints for an event after its time and capability.
func (p Printer) AppendText(text []byte, e Event) []byte {
	if !p.Environment && e.ID.holdsSecrets() {
		e = e.WithoutSecrets()
	}
	layout := LayoutFor(e.ID, len(e.Payload))
	if layout == nil {
		return p.appendUnknown(text, e.ID)
	}
	for i := range layout.phrases {
		phrase := &layout.phrases[i]
		if phrase.needs >= 0 {
			if _, found := layout.Part(e.Payload, phrase.needs); !found {
				break
			}
		}
		text = append(text, phrase.words...)
		switch {
		case phrase.field < 0:
		case phrase.style == styleStatus:
			text = p.appendStatus(text, layout, e.Payload, phrase.field)
		case phrase.style == styleFilters:
			text = appendFilters(text, layout, e.Payload, phrase.field)
		case layout.Fields[phrase.field].Kind <= U64:
			text = appendStyled(text, layout.Number(e.Payload, phrase.field), phrase.style)
		default:
			part, _ := layout.Part(e.Payload, phrase.field)
			text = appendPart(text, &layout.Fields[phrase.field], part)
		}
	}
	return text
}

func (p Printer) appendUnknown(text []byte, id ID) []byte {
	if p.Header != nil {
		if declared, found := p.Header.Type(id); found && declared.Description != "" {
			return appendValid(text, []byte(declared.Description))
		}
	}
	return strconv.AppendUint(append(text, "Unknown event type "...), uint64(id), 10)
}

func (p Printer) appendStatus(text []byte, layout *Layout, payload []byte, field int) []byte {
	status := p.Header.StopStatus(uint16(layout.Number(payload, field)))
	if status == StackOverflow || status == BlockedOnBlackHole {
		switch detail, found := layout.Part(payload, field+1); {
		case status == StackOverflow && found:
			return strconv.AppendUint(append(text, "stack overflow, size "...), number(detail), 10)
		case number(detail) != 0:
			return strconv.AppendUint(append(text, "blocked on black hole owned by thread "...), number(detail), 10)
		}
	}
	return append(text, status.String()...)
}

func appendFilters(text []byte, layout *Layout, payload []byte, first int) []byte {
	lead := " filtered by "
	for field := first; field < len(layout.Fields); field++ {
		if part, _ := layout.Part(payload, field); len(terminated(part)) > 0 {
			text = append(appendValid(append(text, lead...), terminated(part)), ", "...)
			lead = ""
		}
	}
	return text
}

func appendPart(text []byte, field *Field, part []byte) []byte {
	switch field.Kind {
	case Binary:
		return appendDotted(text, part)
	case String:
		return appendValid(text, terminated(part))
	case Strings:
		return appendList(text, part, appendQuoted)
	case Stack:
		return appendStack(text, part, ", ")
	}
	return appendValid(text, part)
}

func appendList(text, part []byte, quote func(text, raw []byte) []byte) []byte {
	text = append(text, '[')
	separator := ""
	for item := range stringsOf(part) {
		text = quote(append(text, separator...), item)
		separator = ","
	}
	return append(text, ']')
}

func appendStack(text, part []byte, separator string) []byte {
	for at := 1; at < len(part); at += 4 {
		if at > 1 {
			text = append(text, separator...)
		}
		text = strconv.AppendUint(text, number(part[at:at+4]), 10)
	}
	return text
}

// String is the event's text, without secrets.
func (e Event) String() string { return string(Printer{}.AppendText(nil, e)) }
