package model

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
)

// Capitalised gives text a capital first letter.
func Capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if first == utf8.RuneError {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Counted prints a number of things: "1 pause", "11,683 events", "4 capabilities".
func Counted[T ~int | ~int64](n T, noun string) string {
	if n != 1 {
		noun = english.PluralWord(2, noun, "")
	}
	return Count(n).String() + " " + noun
}

// Listed joins a few names, and counts those past them.
func Listed(names []string) string {
	const most = 4
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most-1], ", ") + " and " + Count(len(names)-most+1).String() + " more"
}
