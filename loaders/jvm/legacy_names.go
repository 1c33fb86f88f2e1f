package jvm

// headWidth measures the head of a pause with the causes and kinds in parentheses after it; 0 if text is not one.
func headWidth(text []byte) int {
	var width int
	switch {
	case startsAny(text, "GC pause", "GC remark", "GC cleanup", "Full GC", "Pause Init ", "Pause Final ", "Pause Full", "Pause Degenerated"):
		if width = nameWidth(text); text[0] != 'P' {
			width = min(width, len("GC ")+countLetters(text[len("GC "):]))
		}
		if text[0] == 'F' {
			width = len("Full GC")
		}
	case starts(text, "GC"):
		rest := trimLeft(text[len("GC"):])
		if len(rest) > 0 && !isDigit(rest[0]) && !startsAny(rest, "(", "[", "--", "#", "Before", "Desired", "Adaptive", "{Heap") {
			return 0
		}
		width = len("GC")
	default:
		return 0
	}
	for {
		rest := trimLeft(text[width:])
		n := parenthesisWidth(rest)
		if n == 0 {
			return width
		}
		width = len(text) - len(rest) + n
	}
}

func countLetters(text []byte) int {
	n := 0
	for n < len(text) && isLetter(text[n]) {
		n++
	}
	return n
}

// nameWidth measures words, which may have hyphens in them and a parenthesis after them.
func nameWidth(text []byte) int {
	n := 0
	if starts(text, "G1") {
		n = 2
	}
	for n < len(text) && (isLetter(text[n]) || n > 0 && (text[n] == ' ' || text[n] == '-')) {
		n++
	}
	if starts(text, "Class Histogram") {
		n += parenthesisWidth(text[n:])
	}
	return n
}

func parenthesisWidth(text []byte) int {
	if !starts(text, "(") {
		return 0
	}
	depth := 0
	for i, c := range text[:min(len(text), maxWordSize)] {
		switch c {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		case '[', ']':
			return 0
		}
	}
	return 0
}

// traitsOf reads the parentheses that say what sort a legacy pause is, and how it went.
func traitsOf(parenthesis string) traits {
	switch parenthesis {
	case "(young)":
		return youngOnly
	case "(mixed)", "(partial)":
		return mixed
	case "(initial-mark)":
		return initialMark
	case "(to-space exhausted)", "(to-space overflow)":
		return evacuationFailed
	case "(promotion failed)":
		return promotionFailed
	case "(concurrent mode failure)":
		return concurrentModeFailed
	}
	return 0
}
