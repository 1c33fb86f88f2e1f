package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"fermata/model"
)

// scanEvents visits the raw events of the named types, page by page, which is not in the order of time.
func scanEvents(ctx context.Context, events *model.Events, types []string, visit func(event model.Event, typeName string)) error {
	if events == nil {
		return errors.New("this trace has no list of events")
	}
	for _, name := range types {
		if name == "" || !slices.Contains(events.Types, name) {
			known := slices.DeleteFunc(slices.Clone(events.Types), func(name string) bool { return name == "" })
			return fmt.Errorf("no event type is named %q: this trace has %s", name, listed(known))
		}
	}
	wanted := make([]bool, len(events.Types))
	for id, name := range events.Types {
		wanted[id] = slices.Contains(types, name)
	}
	return events.Scan(ctx, nil, func(event *model.Event) {
		if wanted[event.Type] {
			visit(*event, events.Types[event.Type])
		}
	})
}

// eventSamples has a sample for each event of a type: 1, or the number that follows a word in the event's text.
func eventSamples(ctx context.Context, events *model.Events, typeName, word string) (*model.Series, error) {
	number, err := regexp.Compile(`(?:^|\W)` + regexp.QuoteMeta(word) + `[ :=]+(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)`)
	if err != nil {
		return nil, fmt.Errorf("%q cannot be looked for: %w", word, err)
	}
	type sample struct {
		at    model.Time
		value float64
	}
	var samples []sample
	var text []byte
	err = scanEvents(ctx, events, []string{typeName}, func(event model.Event, _ string) {
		if word == "" {
			samples = append(samples, sample{event.Time, 1})
			return
		}
		text = events.Codec.Describe(text[:0], event)
		if match := number.FindSubmatch(text); match != nil {
			value, _ := strconv.ParseFloat(string(match[1]), 64) // too large a number reads as infinity
			samples = append(samples, sample{event.Time, value})
		}
	})
	if err == nil && len(samples) == 0 && len(text) > 0 {
		err = fmt.Errorf("no number follows %q in these events, which read like %q", word, text)
	}
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(a.at, b.at) })
	series := &model.Series{}
	for _, s := range samples {
		series.Append(s.at, s.value)
	}
	return series, err
}
