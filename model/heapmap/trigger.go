package heapmap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"fermata/model"
)

// TriggerExamples shows each form that ParseTrigger takes, for a prompt or a tooltip.
const TriggerExamples = "free < 10, old > 80%, run < 4, pause > 50ms, event = Full"

// Trigger is a condition at which to jump or to stop playing.
type Trigger struct {
	subject  string
	operator string
	limit    float64
	percent  bool
	event    string
}

// ParseTrigger reads "SUBJECT OPERATOR LIMIT". The subject is a kind of tile (a count, or a percentage of all tiles),
// "run" (the longest run of free tiles), "pause" (a length of time) or "event" (words in its name).
func ParseTrigger(text string) (Trigger, error) {
	at := strings.IndexAny(text, "<>=")
	if at < 0 {
		return Trigger{}, fmt.Errorf("a trigger is a comparison, such as %s", TriggerExamples)
	}
	limit := strings.TrimLeft(text[at:], "<>=")
	t := Trigger{subject: strings.ToLower(strings.TrimSpace(text[:at])), operator: text[at : len(text)-len(limit)]}
	limit = strings.TrimSpace(limit)
	if t.operator == "==" {
		t.operator = "="
	}
	if t.subject == "" || limit == "" || !slices.Contains([]string{"<", "<=", "=", ">=", ">"}, t.operator) {
		return Trigger{}, fmt.Errorf("cannot read the trigger %q: write it like %s", text, TriggerExamples)
	}
	switch t.subject {
	case "event":
		t.event = strings.ToLower(limit)
		if t.operator != "=" {
			return Trigger{}, errors.New("an event is matched with =, as in event = Full")
		}
	case "pause":
		length, err := model.ParseDuration(limit)
		if err != nil {
			return Trigger{}, fmt.Errorf("%q is not a length of time: give a unit, as in pause > 50ms", limit)
		}
		t.limit = float64(length)
	default:
		number, percent := strings.CutSuffix(limit, "%")
		value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if err != nil || math.IsNaN(value) {
			return Trigger{}, fmt.Errorf("%q is not a number of tiles or a percentage", limit)
		}
		t.limit, t.percent = value, percent
	}
	return t, nil
}

func (t Trigger) holds(value float64) bool {
	return strings.ContainsRune(t.operator, rune("<=>"[cmp.Compare(value, t.limit)+1]))
}

// Next returns the first instant later than after at which the condition holds: a snapshot's, or a pause's start.
// The error says why the trace cannot answer.
func (t Trigger) Next(ctx context.Context, trace *model.Trace, after model.Time) (model.Time, bool, error) {
	if t.subject == "pause" {
		return t.nextPause(trace.Pauses, after)
	}
	heap := Of(trace)
	if heap.Len() == 0 {
		return 0, false, errors.New("this trace has no heap map, so only pause triggers work")
	}
	holds, err := t.test(heap)
	for i := heap.At(after) + 1; i < heap.Len() && err == nil; i++ {
		if holds(i) {
			return heap.Time(i), true, nil
		}
		err = ctx.Err()
	}
	return 0, false, err
}

func (t Trigger) nextPause(pauses *model.Intervals, after model.Time) (model.Time, bool, error) {
	if pauses == nil {
		return 0, false, errors.New("this trace has no pauses")
	}
	for i, j := pauses.Starting(model.Range{From: after + 1, To: model.Forever}); i < j; i++ {
		if t.holds(float64(pauses.LengthAt(i))) {
			return pauses.At(i).From, true, nil
		}
	}
	return 0, false, nil
}

// test returns the condition as a test of snapshots.
func (t Trigger) test(heap *Map) (func(snapshot int) bool, error) {
	if t.subject == "event" {
		return func(i int) bool { return strings.Contains(strings.ToLower(heap.Name(i)), t.event) }, nil
	}
	classes := heap.Space(heap.Main(), heap.Len()-1).Streams[KindStream].Classes
	kind := int32(slices.IndexFunc(classes, func(class TileClass) bool { return strings.EqualFold(class.Name, t.subject) }))
	series := map[string]*model.Series{"free": &heap.Free, "run": &heap.LongestFree}[t.subject]
	if kind < 0 && series == nil {
		known := []string{"pause", "event", "run", "free"}
		for _, class := range classes {
			if !slices.Contains(known, class.Name) {
				known = append(known, class.Name)
			}
		}
		return nil, fmt.Errorf("no trigger on %q: this trace has %s", t.subject, strings.Join(known, ", "))
	}
	count := heap.KindCounter(kind)
	return func(i int) bool {
		ofKind, all := count(i)
		value := float64(ofKind)
		if series != nil {
			value = series.At(heap.Time(i))
		}
		if t.percent {
			value = 100 * value / float64(all)
		}
		return all > 0 && t.holds(value)
	}, nil
}
