package figure

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fermata/model"
)

// request is a subject whose choices are being read. It remembers what it offered, so embedding it gives a figure its
// Choices method.
type request struct {
	Subject
	offered []Choice
	err     error // the first value that was not among its options
}

// Choices implements Figure.
func (s *request) Choices() []Choice { return s.offered }

// pick returns one of the options, by default the first. A choice of one thing is not offered.
func (s *request) pick(key, title string, options ...string) string {
	return s.pickOr(key, title, options[0], options...)
}

func (s *request) pickOr(key, title, usual string, options ...string) string {
	value := cmp.Or(s.Set[key], usual)
	if !slices.Contains(options, value) {
		s.err = cmp.Or(s.err, fmt.Errorf("%s cannot be %q: use %s", key, value, model.Printable(strings.Join(options, ", "))))
		value = usual
	}
	if len(options) > 1 || s.Set[key] != "" { // the only option may still be asked for
		s.offered = append(s.offered, Choice{Key: key, Title: title, Value: value, Options: options})
	}
	return value
}

// pickIndex is pickOr for names from a trace, which it first makes distinct.
func (s *request) pickIndex(key, title string, usual int, names ...string) int {
	seen := map[string]bool{}
	for i, name := range names {
		if seen[name] || name == "" {
			names[i] = strings.TrimSpace(name + " #" + strconv.Itoa(i))
		}
		seen[name] = true
	}
	return slices.Index(names, s.pickOr(key, title, names[usual], names...))
}

// free returns any text, by default the first of the options.
func (s *request) free(key, title string, options ...string) string {
	value := cmp.Or(strings.TrimSpace(s.Set[key]), options[0])
	s.offered = append(s.offered, Choice{Key: key, Title: title, Value: value, Options: options, Free: true})
	return value
}
