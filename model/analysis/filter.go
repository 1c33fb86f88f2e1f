package analysis

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"fermata/model"
)

// test is a condition such as ">5ms", "=Young" or "~alloc".
type test struct {
	relation string
	text     string
	number   float64
}

func (t test) onNames() bool { return t.relation == "~" || t.relation == "!~" || math.IsNaN(t.number) }

// parseTests reads the tests for a stream. Intervals are tested by length with < and >, and by name with the rest.
func parseTests(words []string, s stream) ([]test, error) {
	tests := make([]test, len(words))
	relations := []string{"<=", ">=", "!=", "!~", "<", ">", "=", "~"}
	for i, word := range words {
		at := slices.IndexFunc(relations, func(relation string) bool { return strings.HasPrefix(word, relation) })
		if at < 0 {
			return nil, fmt.Errorf("%q is not a test: write one such as >5ms, <=10MiB, =Young or ~alloc", word)
		}
		t := test{relations[at], strings.TrimSpace(word[len(relations[at]):]), math.NaN()}
		var err error
		switch {
		case s.series != nil && strings.HasSuffix(t.relation, "~"):
			err = fmt.Errorf("%q tests a name, and samples have none", word)
		case s.series != nil:
			t.number, err = parseQuantity(t.text, s.unit)
		case strings.ContainsAny(t.relation, "<>"):
			t.number, err = parseQuantity(t.text, model.UnitDuration)
		}
		if err != nil {
			return nil, err
		}
		tests[i] = t
	}
	return tests, nil
}

func parseQuantity(text string, unit model.Unit) (float64, error) {
	text = strings.TrimSuffix(text, "/s")
	switch unit {
	case model.UnitDuration, model.UnitInstant:
		length, err := model.ParseDuration(text)
		return float64(length), err
	case model.UnitBytes, model.UnitByteRate:
		size, negative := strings.CutPrefix(text, "-")
		bytes, err := humanize.ParseBytes(size)
		if err != nil {
			return 0, fmt.Errorf("%q is not a size: write one such as 10MiB", text)
		}
		if negative {
			return -float64(bytes), nil
		}
		return float64(bytes), nil
	default:
		digits, percent := strings.CutSuffix(text, "%")
		number, err := strconv.ParseFloat(digits, 64)
		if err != nil || math.IsNaN(number) {
			return 0, fmt.Errorf("%q is not a number", text)
		}
		if percent {
			number /= 100
		}
		return number, nil
	}
}

func (t test) passesNumber(value float64) bool {
	switch t.relation {
	case "<":
		return value < t.number
	case "<=":
		return value <= t.number
	case ">":
		return value > t.number
	case ">=":
		return value >= t.number
	}
	return (value == t.number) == (t.relation == "=")
}

func (t test) passesKind(kind model.Kind) bool {
	found := slices.ContainsFunc([]string{kind.Name, kind.Cause, kind.Failure}, func(name string) bool {
		if strings.HasSuffix(t.relation, "~") {
			return strings.Contains(strings.ToLower(name), strings.ToLower(t.text))
		}
		return name == t.text
	})
	return found != strings.HasPrefix(t.relation, "!")
}

func passes(tests []test, value float64) bool {
	return !math.IsNaN(value) && !slices.ContainsFunc(tests, func(t test) bool { return !t.onNames() && !t.passesNumber(value) })
}

func (c call) filter() (stream, error) {
	tests, err := parseTests(c.words, c.stream)
	if err != nil {
		return c.stream, err
	}
	if c.series != nil {
		c.series = mapped(c.series, func(_ int, at model.Time, value float64) (model.Time, float64) {
			if !passes(tests, value) {
				value = math.NaN()
			}
			return at, value
		})
		return c.stream, nil
	}
	refused := make([]bool, len(c.list.Kinds))
	for id, kind := range c.list.Kinds {
		refused[id] = slices.ContainsFunc(tests, func(t test) bool { return t.onNames() && !t.passesKind(kind) })
	}
	c.list = where(c.list, func(member model.Interval) bool {
		return !refused[member.Kind] && passes(tests, float64(member.Length()))
	})
	return c.stream, nil
}

func (c call) when() (stream, error) {
	tests, err := parseTests(c.words, c.stream)
	if err != nil {
		return c.stream, err
	}
	held, extent := emptyCover(), c.extent(c.stream)
	var cuts []model.Time
	for i := range c.series.Len() {
		p := pieceAt(c.series, i, extent.To)
		cuts = append(cuts[:0], p.From, p.To)
		for _, t := range tests { // a slope can cross a limit between two samples
			if part := (t.number - p.first) / (p.last - p.first); part > 0 && part < 1 {
				cuts = append(cuts, p.From+model.Time(math.Round(part*float64(p.Length()))))
			}
		}
		slices.Sort(cuts)
		for k := 1; k < len(cuts); k++ {
			if passes(tests, (p.at(cuts[k-1])+p.at(cuts[k]))/2) {
				held.add(model.Range{From: cuts[k-1], To: cuts[k]}.Clip(extent))
			}
		}
	}
	return c.region(held), nil
}
