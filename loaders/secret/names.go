package secret

import (
	"slices"
	"strings"
	"unicode"
)

// IsJVMOption reports whether a word surely starts an option of the JVM, and is no part of the value before it.
func IsJVMOption(word string) bool {
	switch word {
	case "-ea", "-da", "-server", "-client", "-Xrs", "-Xint", "-Xcomp", "-Xbatch", "-Xdebug", "-Xnoclassgc":
		return true
	}
	if strings.HasPrefix(word, "-D") {
		return strings.ContainsAny(word, "=.")
	}
	return hasAnyPrefix(word, "-XX:", "-Xms", "-Xmx", "-Xmn", "-Xss", "-Xlog", "-Xshare:", "-Xverify:", "-Xbootclasspath",
		"-Xrun", "-Xdump:", "-Xgc", "-Xverbosegclog", "-verbose", "-agentlib:", "-agentpath:", "-javaagent:", "--add-",
		"--enable-")
}

// isOption is strict, since a password can start with a dash too.
func isOption(word string) bool {
	isShort := len(word) == 2 && word[0] == '-'
	return isShort || word == "+RTS" || word == "-RTS" || strings.HasPrefix(word, "--") || IsJVMOption(word)
}

// isTuning reports whether -XX:name=value sets a number, or chooses among the JVM's own words.
func isTuning(name, value string) bool {
	switch name {
	case "ShenandoahGCMode", "ShenandoahGCHeuristics", "NativeMemoryTracking":
		return true
	}
	digits := strings.TrimRight(value, `kKmMgGtT"',`)
	if hexadecimal, found := strings.CutPrefix(digits, "0x"); found {
		digits = strings.Trim(hexadecimal, "0123456789abcdefABCDEF")
	}
	return strings.Trim(digits, "0123456789.,-") == "" && !strings.HasPrefix(name, "On")
}

func isPlainProperty(name string) bool {
	switch name {
	case "file.encoding", "user.timezone", "user.language", "user.country", "java.awt.headless",
		"java.net.preferIPv4Stack":
		return true
	}
	return false
}

// isVariable is true of a name in capitals, as scripts and -Xlog:os print them, but for those that GC logs use.
func isVariable(name string) bool {
	if len(name) < 2 || name == "GC" || name == "CPU" || name == "TAMS" || unicode.IsDigit(rune(name[0])) {
		return false
	}
	return strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// isCredential goes by a name's words, so that "api-key" and "apiKey" are credentials and "keyboard" is not.
func isCredential(name string) bool {
	name = strings.TrimLeft(name, "-")
	if strings.HasPrefix(name, "no-") {
		return false
	}
	found := false
	for name != "" {
		var word string
		word, name = firstWord(name)
		if found && name == "" && describesCredential(word) {
			return false
		}
		found = found || meansCredential(word)
	}
	return found
}

func meansCredential(word string) bool {
	switch word {
	case "pw", "auth", "oauth", "authorization", "bearer", "cookie", "creds", "dsn", "jwt", "otp", "pin", "sig", "keys":
		return true
	case "bypass", "compass", "monkey", "hotkey", "turkey":
		return false
	}
	isEnding := func(ending string) bool { return strings.HasSuffix(word, ending) }
	isPart := func(part string) bool { return strings.Contains(word, part) }
	return slices.ContainsFunc([]string{"key", "token", "pass", "pwd"}, isEnding) ||
		slices.ContainsFunc([]string{"passw", "passphrase", "passcode", "secret", "credential"}, isPart)
}

// describesCredential is true of the last word in "key-file" or "tokenTimeout".
func describesCredential(word string) bool {
	switch word {
	case "file", "path", "dir", "size", "length", "count", "type", "timeout", "ttl", "stdin":
		return true
	}
	return false
}

// firstWord splits a name at the first sign or digit, or where a capital follows a small letter.
func firstWord(name string) (word, rest string) {
	previous := 'A'
	for at, c := range name {
		if !unicode.IsLetter(c) {
			return strings.ToLower(name[:at]), name[at+1:]
		}
		if unicode.IsUpper(c) && unicode.IsLower(previous) {
			return strings.ToLower(name[:at]), name[at:]
		}
		previous = c
	}
	return strings.ToLower(name), ""
}

// nameBefore returns the name with which a text ends, which may stand in quotes.
func nameBefore(text string) string {
	text = strings.TrimRight(text, `"'\`)
	return text[len(strings.TrimRightFunc(text, isInName)):]
}

func isInIdentifier(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }

func isInName(c rune) bool { return c == '-' || c == '.' || isInIdentifier(c) }

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
