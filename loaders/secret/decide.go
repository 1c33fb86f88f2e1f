package secret

import (
	"regexp"
	"strings"
)

// decide is the one judge of an argument, or a word of a line. It returns what may be shown of it.
func decide(previous, word string) (string, reach) {
	if announces(previous, word) {
		return Withheld, nextOption
	}
	if !strings.ContainsAny(word, "=:") {
		return word, thisWord
	}
	start, reach := valueStart(word)
	if start < 0 {
		return withoutLogin(word), thisWord
	}
	address := addressStart(word)
	if address >= 0 && address < start && strings.Contains(word[start:], "@") { // the name is part of a login
		return word[:address] + Withheld, reach
	}
	return strings.TrimSuffix(withoutLogin(word[:start]), Withheld) + Withheld, reach
}

// announces reports whether a word is the value of the one before, as in "--password x" or "token: x".
func announces(previous, word string) bool {
	switch {
	case previous == "" || word == "":
		return false
	case previous == "-u" || previous == "--user":
		return strings.Contains(word, ":")
	case previous == "-p":
		return mayBePassword(word)
	case previous == "Bearer":
		return true
	case previous[0] == '-' && !strings.ContainsAny(previous, "=:"):
		return isCredential(previous) && !isOption(word)
	case word == "=":
		return isCredential(previous)
	}
	name, labels := strings.CutSuffix(previous, ":")
	return labels && isCredential(nameBefore(name))
}

var port = regexp.MustCompile(`^\d{1,5}(:\d{1,5})?$`)

// mayBePassword passes over what else follows -p: a port, an option and a path.
func mayBePassword(word string) bool {
	return !port.MatchString(word) && !hasAnyPrefix(word, "-", "+RTS", "/", "./", "../")
}

// valueStart returns where a secret value starts in a word, or -1.
func valueStart(word string) (int, reach) {
	for at := range len(word) {
		switch word[at] {
		case '-':
			if at > 0 && isInName(rune(word[at-1])) {
				continue
			}
			if start := jvmValueStart(word[at:]); start >= 0 {
				return at + start, allButOptions
			}
			if strings.HasPrefix(word[at:], "-X") && at == 0 && IsJVMOption(word) {
				return -1, thisWord
			}
		case '=':
			name := nameBefore(word[:at])
			if isVariable(name) {
				return at + 1, restOfLine
			}
			if isCredential(name) {
				return at + 1, nextOption
			}
		case ':':
			if at+1 < len(word) && isCredential(nameBefore(word[:at])) {
				return at + 1, nextOption
			}
		}
	}
	return -1, thisWord
}

// jvmValueStart returns where the value starts in an option of the JVM that can hold any text, or -1.
func jvmValueStart(option string) int {
	if !hasAnyPrefix(option, "-D", "-XX:", "-javaagent:", "-agentlib:", "-agentpath:", "-Xrun", "-Xdump:") {
		return -1
	}
	name, value, found := strings.Cut(option[:min(len(option), maxOption)], "=")
	switch {
	case !found:
		return -1
	case strings.HasPrefix(name, "-D") && isPlainProperty(name[len("-D"):]):
		return -1
	case strings.HasPrefix(name, "-XX:") && isTuning(name[len("-XX:"):], value):
		return -1
	}
	return len(name) + 1
}

// maxOption is far longer than the name of any option. It keeps the time for a long word in step with its length.
const maxOption = 4096

// withoutLogin withholds the user, password and query of a URL, and the login in "user:password@host".
func withoutLogin(word string) string {
	start := addressStart(word)
	if start < 0 {
		return word
	}
	address := word[start:]
	login := strings.LastIndexByte(address, '@')
	query := strings.IndexAny(address, "?;#")
	if query >= 0 && query < login { // either of the two may hold the other's sign
		return word[:start] + Withheld
	}
	if query >= 0 && query+1 < len(address) {
		address = address[:query+1] + Withheld
	}
	if login >= 0 {
		address = Withheld + address[login:]
	}
	return word[:start] + address
}

// addressStart returns where the part after a URL's scheme starts, or -1.
func addressStart(word string) int {
	login := strings.IndexByte(word, '@')
	if scheme := strings.Index(word, "://"); scheme >= 0 && (login < 0 || scheme < login) {
		return scheme + len("://")
	}
	if _, rest, found := strings.Cut(word, "jdbc:"); found {
		_, address, _ := strings.Cut(rest, ":")
		return len(word) - len(address)
	}
	if colon := strings.IndexByte(word, ':'); colon > 0 && colon+1 < login && !IsJVMOption(word) {
		return strings.IndexByte(word[:colon], '=') + 1
	}
	return -1
}
