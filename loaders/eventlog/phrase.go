package eventlog

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// phrase is a step of an event's text: some words, then a field.
type phrase struct {
	words string
	field int // -1 for none
	style style
	needs int // an optional field without which the phrase is left out, or -1
}

// style is a way to show a field other than the plain one of its kind.
type style uint8

const (
	stylePlain style = iota
	styleHex
	styleNext    // plus one
	stylePower   // two to its power
	styleStatus  // a stop status, with the field after it as its detail
	styleCapset  // a type of capability set
	styleTag     // an Eden message tag
	styleBreak   // a heap profile's breakdown
	styleCAF     // a cost centre's flags
	styleFilters // this and all later fields that are not empty
)

func parsePhrases(layout *Layout, text string) []phrase {
	styles := []string{"", "hex", "next", "power", "status", "capset", "tag", "breakdown", "caf", "filters"}
	names := make([]string, len(layout.Fields))
	for i, field := range layout.Fields {
		names[i] = field.Name
	}
	var phrases []phrase
	always, optional, _ := strings.Cut(strings.TrimSuffix(text, "»"), "«")
	for _, rest := range []string{always, optional} {
		needs, isOptional := -1, len(phrases) > 0
		for rest != "" {
			words, after, found := strings.Cut(rest, "{")
			next := phrase{words: words, field: -1}
			hole, after, _ := strings.Cut(after, "}")
			if found {
				name, styleName, _ := strings.Cut(hole, ":")
				next.field = mustFind(names, name)
				next.style = style(mustFind(styles, styleName))
				if isOptional {
					needs = next.field
				}
			}
			next.needs = needs
			phrases = append(phrases, next)
			rest = after
		}
	}
	return phrases
}

// appendName appends the name of a value counted from first, or the value itself if it has none.
func appendName(text []byte, value, first uint64, names ...string) []byte {
	if value-first < uint64(len(names)) {
		return append(text, names[value-first]...)
	}
	return strconv.AppendUint(text, value, 10)
}

func appendStyled(text []byte, value uint64, style style) []byte {
	switch style {
	case styleHex:
		return strconv.AppendUint(text, value, 16)
	case styleNext:
		return strconv.AppendUint(text, value+1, 10)
	case stylePower:
		return strconv.AppendUint(text, 1<<value, 10)
	case styleCapset:
		return appendName(text, min(value-1, 3), 0, "CapsetCustom", "CapsetOsProcess", "CapsetClockDomain", "CapsetUnknown")
	case styleTag:
		return appendName(text, value, 0x50, "Ready", "NewPE", "PETIDS", "Finish", "FailPE", "RFork", "Connect",
			"DataMes", "Head", "Constr", "Part", "Terminate", "Packet")
	case styleBreak:
		return appendName(text, value, 1, "cost centre", "module", "closure description", "type description",
			"retainer", "biography", "closure type", "info table", "era")
	case styleCAF:
		return appendName(text, value&1, 0, "", " CAF")
	}
	return strconv.AppendUint(text, value, 10)
}

// appendValid puts U+FFFD for each byte that is not UTF-8.
func appendValid(text, raw []byte) []byte {
	if utf8.Valid(raw) {
		return append(text, raw...)
	}
	for _, r := range string(raw) {
		text = utf8.AppendRune(text, r)
	}
	return text
}

// appendDotted puts a dot for each character that cannot be printed and each byte that is not UTF-8.
func appendDotted(text, raw []byte) []byte {
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if !unicode.IsGraphic(r) || r == utf8.RuneError && size == 1 {
			r = '.'
		}
		text, raw = utf8.AppendRune(text, r), raw[size:]
	}
	return text
}

// appendQuoted writes a string as Haskell does, except that characters beyond ASCII stay readable.
func appendQuoted(text, raw []byte) []byte {
	controls := [...]string{
		"NUL", "SOH", "STX", "ETX", "EOT", "ENQ", "ACK", "a", "b", "t", "n", "v", "f", "r", "SO", "SI",
		"DLE", "DC1", "DC2", "DC3", "DC4", "NAK", "SYN", "ETB", "CAN", "EM", "SUB", "ESC", "FS", "GS", "RS", "US",
	}
	text = append(text, '"')
	for i, r := range string(raw) {
		switch {
		case r == '"' || r == '\\':
			text = append(text, '\\', byte(r))
		case r == 0x7f:
			text = append(text, `\DEL`...)
		case bytes.HasPrefix(raw[i:], []byte("\x0eH")):
			text = append(text, `\SO\&`...)
		case r < ' ':
			text = append(append(text, '\\'), controls[r]...)
		default:
			text = utf8.AppendRune(text, r)
		}
	}
	return append(text, '"')
}
