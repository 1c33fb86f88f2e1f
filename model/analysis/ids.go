package analysis

import (
	"strconv"
	"strings"
)

// SplitIDs cuts a list of track IDs at the commas that lie outside parentheses and double quotes.
func SplitIDs(list string) []string {
	var ids []string
	depth, from := 0, 0
	cut := func(to int) {
		if id := strings.TrimSpace(list[from:to]); id != "" {
			ids = append(ids, id)
		}
		from = to + 1
	}
	for i := 0; i < len(list); i++ {
		switch list[i] {
		case '"':
			if quoted, err := strconv.QuotedPrefix(list[i:]); err == nil {
				i += len(quoted) - 1
			}
		case '(':
			depth++
		case ')':
			depth = max(depth-1, 0)
		case ',':
			if depth == 0 {
				cut(i)
			}
		}
	}
	cut(len(list))
	return ids
}

// quotedIfNeeded makes a name safe as part of a track ID or an expression.
func quotedIfNeeded(name string) string {
	if quoted := strconv.Quote(name); name == "" || name != strings.TrimSpace(name) ||
		strings.ContainsAny(name, "(),<>=~") || quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}

// unquoted undoes quotedIfNeeded.
func unquoted(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}
