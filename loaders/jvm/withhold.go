package jvm

import "bytes"

const withheld = "(withheld)"

// withhold appends a line without the values of system properties and environment variables, which may be secrets.
func withhold(text, line []byte) []byte {
	if value := environmentValue(line); value >= 0 {
		return append(append(text, line[:value]...), withheld...)
	}
	for {
		option := bytes.Index(line, []byte("-D"))
		if option < 0 {
			return append(text, line...)
		}
		isOption := option == 0 || !isLetter(line[option-1]) && !isDigit(line[option-1])
		name := option + len("-D")
		for name < len(line) && line[name] != '=' && !isBlank(line[name]) && isOption {
			name++
		}
		if !isOption || name == len(line) || line[name] != '=' {
			text, line = append(text, line[:name]...), line[name:]
			continue
		}
		text, line = append(append(text, line[:name+1]...), withheld...), nextOption(line[name+1:])
	}
}

// nextOption skips a value. The JVM prints its arguments unquoted, so only another of its options can end one.
func nextOption(text []byte) []byte {
	for i := range text {
		if text[i] == ' ' && startsAny(text[i+1:], "-D", "-XX:", "-Xms", "-Xmx", "-Xmn", "-Xss", "-Xlog", "-verbose", "-agent",
			"-javaagent", "--add-", "--enable-") {
			return text[i:]
		}
	}
	return nil
}

// environmentValue finds where the value starts in a line that shows a variable, or returns -1. Such lines are the
// JVM's "Picked up NAME: value", and any "NAME=value" with a name in capitals, as -Xlog:os and scripts print them.
func environmentValue(line []byte) int {
	if rest := following(line, "Picked up "); rest != nil {
		if colon := bytes.Index(rest, []byte(": ")); colon > 0 {
			return len(line) - len(rest) + colon + len(": ")
		}
	}
	for from := 0; ; {
		equals := bytes.IndexByte(line[from:], '=')
		if equals < 0 {
			return -1
		}
		equals += from
		name := equals
		for name > from && (line[name-1]-'A' < 26 || isDigit(line[name-1]) || line[name-1] == '_') {
			name--
		}
		// The legend of G1's region table has "E=young(eden), HS=humongous(starts)".
		isName := equals-name >= 2 && !isDigit(line[name]) && (name == 0 || isBlank(line[name-1]) || line[name-1] == ']')
		if isName && !contains(line[:min(name, maxWordSize)], "Heap Regions:") && !startsAny(line[name:], "CPU=", "TAMS=") {
			return equals + 1
		}
		from = equals + 1
	}
}
