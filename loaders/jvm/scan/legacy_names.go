package scan

import (
	"bytes"
	"strings"
)

// headWidth measures the head of a pause with the causes and kinds in parentheses after it; 0 if text is not one.
func headWidth(text []byte, stamped bool) int {
	width := headNameWidth(text, stamped)
	if width == 0 {
		return 0
	}
	for {
		rest := TrimLeft(text[width:])
		n := ParenthesisWidth(rest)
		if n == 0 {
			return width
		}
		width = len(text) - len(rest) + n
	}
}

// headNameWidth measures the name of a pause. Any output can follow it, even with no space between.
func headNameWidth(text []byte, stamped bool) int {
	if Starts(text, "GC") {
		for _, name := range [...]string{"GC pause", "GC remark", "GC cleanup"} {
			if Starts(text, name) {
				return len(name)
			}
		}
		if startsAny(text, "GC concurrent-", "GC ref-proc", "GC Worker") || !stamped && isLabel(text) {
			return 0
		}
		return len("GC")
	}
	first := countLetters(text)
	switch rest := text[first:]; {
	case Starts(text, "Full GC"), Starts(text, "Incremental GC"):
		return first + len(" GC")
	case first > 0 && Starts(rest, " GC (") && !isLabel(text):
		return first + len(" GC")
	case Starts(text, "Pause") && stamped,
		startsAny(text, "Pause Init ", "Pause Final ", "Pause Full", "Pause Degenerated"):
		return nameWidth(text)
	}
	return 0
}

// isLabel recognises a closed bracket with nothing of a pause in it, such as a program's "[GC monitor]".
func isLabel(text []byte) bool {
	end := bytes.IndexAny(text, "[]")
	if end < 0 || text[end] != ']' {
		return false
	}
	inside := text[:end]
	return !Contains(inside, "->") && !Contains(inside, "K(") && !Contains(inside, " secs")
}

// holdsLegacyHead reports whether a legacy pause opens anywhere in text.
func holdsLegacyHead(text []byte) bool {
	for {
		open := bytes.IndexByte(text, '[')
		if open < 0 {
			return false
		}
		stamped := Ends(text[:open], ": ")
		text = text[open+1:]
		if headNameWidth(text[:min(len(text), MaxWordSize)], stamped) > 0 {
			return true
		}
	}
}

// BaseName is the name of a pause without its causes, which can differ between its start and its end.
func (w *Word) BaseName() string {
	name, _, _ := strings.Cut(w.Name, " (")
	return name
}

func countLetters(text []byte) int {
	n := 0
	for n < len(text) && IsLetter(text[n]) {
		n++
	}
	return n
}

// nameWidth measures words, which may have hyphens in them and a parenthesis after them.
func nameWidth(text []byte) int {
	n := 0
	if Starts(text, "G1") {
		n = 2
	}
	for n < len(text) && (IsLetter(text[n]) || n > 0 && (text[n] == ' ' || text[n] == '-')) {
		n++
	}
	if Starts(text, "Class Histogram") {
		n += ParenthesisWidth(text[n:])
	}
	return n
}

func ParenthesisWidth(text []byte) int {
	if !Starts(text, "(") {
		return 0
	}
	depth := 0
	for i, c := range text[:min(len(text), MaxWordSize)] {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
			if depth == 0 {
				return i + 1
			}
		case '[', ']':
			return 0
		}
	}
	return 0
}

// TraitsOf reads the parentheses that say what sort a legacy pause is, and how it went.
func TraitsOf(parenthesis string) Traits {
	switch parenthesis {
	case "(young)":
		return youngOnly
	case "(mixed)", "(partial)":
		return Mixed
	case "(initial-mark)":
		return InitialMark
	case "(to-space exhausted)", "(to-space overflow)":
		return EvacuationFailed
	case "(promotion failed)":
		return PromotionFailed
	case "(concurrent mode failure)":
		return ConcurrentModeFailed
	}
	return 0
}
