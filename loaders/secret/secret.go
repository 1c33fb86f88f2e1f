// Package secret decides what in a trace may be a credential, for every format. A loader passes each command line,
// variable, property and line of foreign text through a [Policy] before anything else sees it.
//
// A secret is known by its place and never by its looks, so a password that is a bare argument stays.
package secret

import (
	"slices"
	"strings"
)

// Withheld stands where a value was.
const Withheld = "(withheld)"

// Policy says whether secrets are let through. The zero value withholds them.
type Policy struct{ Reveal bool }

// Value returns the value of an environment variable or a system property. Any of them can be a secret.
func (p Policy) Value(name, value string) string {
	if p.Reveal || isPlainProperty(name) {
		return value
	}
	return Withheld
}

// Variable returns NAME=value as it may be shown. On Windows a name can start with "=".
func (p Policy) Variable(pair string) string {
	start := min(1, len(pair))
	equals := strings.IndexByte(pair[start:], '=')
	if equals < 0 {
		return p.Value("", pair)
	}
	end := start + equals
	return pair[:end+1] + p.Value(pair[:end], pair[end+1:])
}

// Arguments returns a command line whose arguments are known one by one, as it may be shown.
func (p Policy) Arguments(arguments []string) []string {
	if p.Reveal {
		return arguments
	}
	shown := slices.Clone(arguments)
	previous := ""
	for i, argument := range arguments {
		shown[i], _ = decide(previous, argument)
		if strings.ContainsAny(shown[i], blanks) { // it may be a command line of its own
			shown[i] = p.Line(shown[i])
		}
		previous = argument
	}
	return shown
}

const blanks = " \t\r\n"

// Line returns a line of a log, or arguments that were joined by spaces, as it may be shown. Nothing there marks the
// end of a value, so the words after a secret go with it until one is surely something else.
func (p Policy) Line(line string) string {
	if p.Reveal {
		return line
	}
	if start := variableInLine(line); start >= 0 {
		return p.Line(line[:start-1]) + line[start-1:start] + Withheld
	}
	var shown strings.Builder
	shown.Grow(len(line))
	var spill spill
	previous := ""
	for line != "" {
		var gap, word string
		gap, word, line = nextWord(line)
		if spill.swallows(word) {
			continue
		}
		kept, reach := decide(previous, word)
		if reach == restOfLine && strings.Contains(shown.String(), regionLegend) {
			kept, reach = word, thisWord
		}
		shown.WriteString(gap)
		shown.WriteString(kept)
		spill.start(reach, word)
		previous = word
	}
	return shown.String()
}

// regionLegend heads G1's table of regions, and goes on with "E=young(eden), HS=humongous(starts)".
const regionLegend = "Heap Regions:"

func nextWord(text string) (gap, word, rest string) {
	isBlank := func(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }
	start := 0
	for start < len(text) && isBlank(text[start]) {
		start++
	}
	end := start
	for end < len(text) && !isBlank(text[end]) {
		end++
	}
	return text[:start], text[start:end], text[end:]
}

// variableInLine returns where the value starts in the JVM's "Picked up NAME: value", or in a line such as
// "http_proxy=value", whose name only its place gives away. It returns -1 for any other line.
func variableInLine(line string) int {
	if _, rest, found := strings.Cut(line, "Picked up "); found {
		if _, value, found := strings.Cut(rest, ": "); found && value != "" {
			return len(line) - len(value)
		}
	}
	name, value, _ := strings.Cut(line, "=")
	if value != "" && strings.Contains(name, "_") && strings.TrimFunc(name, isInIdentifier) == "" {
		return len(name) + 1
	}
	return -1
}

// reach is how far a secret may go on, in a line that does not mark its end.
type reach int

const (
	thisWord      reach = iota
	nextOption          // the value of a program's own option
	allButOptions       // the value of a JVM's option, which can be a command with options of its own
	restOfLine
)

// spill follows a secret through the words after its first.
type spill struct {
	reach reach
	quote string // that the secret has opened and not yet closed
}

func (s *spill) start(reach reach, word string) {
	s.reach = max(s.reach, reach)
	if reach == thisWord {
		return
	}
	for _, quote := range []string{`"`, `'`} {
		if strings.Count(word, quote)%2 == 1 {
			s.quote = quote
		}
	}
}

func (s *spill) swallows(word string) bool {
	switch {
	case s.reach == thisWord || word == "":
		return false
	case s.reach == restOfLine:
		return true
	case s.reach == allButOptions:
		return !IsJVMOption(word)
	case s.quote != "":
		if strings.Contains(word, s.quote) {
			s.quote = ""
		}
		return true
	case isOption(word):
		s.reach = thisWord
		return false
	}
	return true
}
