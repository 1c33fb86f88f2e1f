package analysis

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fermata/model"
)

// Operator is one way to derive a stream from others.
type Operator struct {
	Name string
	// Parameters are INTERVALS, SAMPLES or STREAM for streams, and others for words. The last may end in "..." if it
	// can be repeated, or in "?" if it can be left out.
	Parameters []string
	Summary    string

	title string // of the result, with %s for the name of its source
	apply func(c call) (stream, error)
}

// Usage shows how the operator is written.
func (o Operator) Usage() string { return o.Name + "(" + strings.Join(o.Parameters, ", ") + ")" }

// call is an operator's arguments. It starts from a copy of the first stream, which the operator changes.
type call struct {
	*evaluation
	stream
	streams []stream
	words   []string
	length  model.Time // a WINDOW or a TIME
}

// Operators lists the operators of derived tracks.
func Operators() []Operator {
	takes := func(parameters ...string) []string { return parameters }
	return []Operator{
		{"filter", takes("STREAM", "TEST..."), "what passes every test", "Filtered %s", call.filter},
		{"when", takes("SAMPLES", "TEST..."), "the intervals in which the value passes every test", "Times of %s", call.when},
		{"union", takes("INTERVALS..."), "the time inside any of them", "Union with %s", call.union},
		{"intersection", takes("INTERVALS..."), "the time inside all of them", "Overlap with %s", call.intersection},
		{"complement", takes("INTERVALS"), "the time outside them", "Outside %s", call.complement},
		{"durations", takes("INTERVALS"), "a sample of each one's length, at its end", "%s", call.durations},
		{"utilisation", takes("INTERVALS", "WINDOW"), "the share of a sliding window outside them", "Share outside %s", call.utilisation},
		{"events", takes("TYPE", "WORD?"), "for each event of a type, 1 or the number after a word in its text", "%s", call.events},
		{"sum", takes("SAMPLES"), "the running sum", "%s", call.sum},
		{"growth", takes("SAMPLES"), "the running sum of the rises alone", "%s", call.growth},
		{"rate", takes("SAMPLES"), "the change in a second", "Rate of %s", call.rate},
		{"smooth", takes("SAMPLES", "WINDOW"), "the mean over a sliding window, weighted by time", "", call.smooth},
		{"difference", takes("STREAM", "STREAM"), "the first less the second", "Difference of %s", call.difference},
		{"shift", takes("STREAM", "TIME"), "the stream moved later, or earlier by a negative time", "", call.shift},
		{"snip", takes("STREAM", "INTERVALS"), "the stream with the intervals cut out of its time", "", call.snip},
		{"unsnip", takes("STREAM"), "a snipped stream put back on the trace's own axis", "", call.unsnip},
	}
}

func (e *evaluation) apply(x expression) (stream, error) {
	operators := Operators()
	at := slices.IndexFunc(operators, func(o Operator) bool { return o.Name == x.word })
	if at < 0 {
		var names []string
		for _, o := range operators {
			names = append(names, o.Name)
		}
		return stream{}, fmt.Errorf("no operator is named %q: use %s", x.word, strings.Join(names, ", "))
	}
	operator := operators[at]
	c, err := e.bind(operator, x.arguments)
	if err != nil {
		return stream{}, err
	}
	result, err := operator.apply(c)
	if err != nil {
		return result, fmt.Errorf("%s: %w", operator.Name, err)
	}
	if operator.title != "" {
		result.title = model.Capitalised(fmt.Sprintf(operator.title, result.name))
	}
	return result, nil
}

// bind evaluates arguments and checks them against an operator's parameters.
func (e *evaluation) bind(operator Operator, arguments []expression) (call, error) {
	c := call{evaluation: e}
	misuse := func(problem string) error { return fmt.Errorf("%s: %s", operator.Usage(), problem) }
	count := len(operator.Parameters)
	last := operator.Parameters[len(operator.Parameters)-1]
	if len(arguments) < count-strings.Count(last, "?") || len(arguments) > count && !strings.HasSuffix(last, "...") {
		return c, misuse(fmt.Sprintf("wrong number of arguments (%d)", len(arguments)))
	}
	for i, argument := range arguments {
		var err error
		switch parameter := strings.TrimRight(operator.Parameters[min(i, count-1)], ".?"); {
		case parameter == "STREAM" || parameter == "INTERVALS" || parameter == "SAMPLES":
			var s stream
			s, err = e.stream(argument)
			if err != nil {
				return c, err
			}
			c.streams = append(c.streams, s)
			err = suits(s, parameter, c.streams[0])
		case argument.arguments != nil:
			err = fmt.Errorf("a %s that holds parentheses needs double quotes", parameter)
		case parameter == "WINDOW" || parameter == "TIME":
			c.length, err = model.ParseDuration(argument.word)
			if err == nil && parameter == "WINDOW" && c.length <= 0 {
				err = errors.New("the window must be longer than zero")
			}
		default:
			c.words = append(c.words, argument.word)
		}
		if err != nil {
			return c, misuse(err.Error())
		}
	}
	if len(c.streams) > 0 {
		c.stream = c.streams[0]
	}
	return c, nil
}

func suits(s stream, parameter string, first stream) error {
	switch {
	case parameter == "INTERVALS" && s.list == nil:
		return fmt.Errorf("%q holds samples; when(…) makes intervals of them", s.title)
	case parameter == "SAMPLES" && s.series == nil:
		return fmt.Errorf("%q holds intervals; durations(…) makes samples of them", s.title)
	case !s.snipped.equal(first.snipped):
		return errors.New("the streams are snipped differently; unsnip(…) puts one back on the trace's axis")
	}
	return nil
}

func (c call) events() (_ stream, err error) {
	s := stream{name: c.words[0], unit: model.UnitCount, tone: model.ToneLive}
	word := ""
	if len(c.words) > 1 {
		word = c.words[1]
		s.name, s.unit = word, model.UnitNumber
	}
	s.series, err = eventSamples(c.ctx, c.trace.Events, c.words[0], word)
	return s, err
}

func (c call) difference() (stream, error) {
	switch other := c.streams[1]; {
	case c.list != nil && other.list != nil:
		return c.region(c.cover(c.stream).intersect(c.cover(other).complement(c.extent(other)))), nil
	case c.list != nil || other.list != nil:
		return c.stream, errors.New("one holds samples and the other intervals")
	case c.unit != other.unit:
		return c.stream, fmt.Errorf("%q and %q have different units", c.title, other.title)
	default:
		c.series = subtracted(c.series, other.series)
		return c.stream, nil
	}
}

func (c call) shift() (stream, error) {
	move := func(t model.Time) model.Time { return min(max(t+c.length, -model.Forever), model.Forever) }
	c.title += " shifted " + c.length.String()
	return c.retimed(move, move), nil
}

func (c call) snip() (stream, error) {
	if c.snipped != nil {
		return c.stream, errors.New("it is snipped already; cut out the union(…) of both at once")
	}
	cut := c.cover(c.streams[1])
	move := func(t model.Time) model.Time { return t - cut.upTo(t, new(int)) }
	c.snipped = cut
	return c.retimed(move, move), nil
}

func (c call) unsnip() (stream, error) {
	cut := c.snipped
	if cut == nil {
		return c.stream, errors.New("it is not snipped")
	}
	seams := make([]model.Time, len(cut.starts))
	for i, start := range cut.starts {
		seams[i] = start - cut.before[i]
	}
	c.snipped = nil
	late := func(t model.Time) model.Time { return t + cut.before[model.GallopIn(seams, 0, t+1)] }
	early := func(t model.Time) model.Time { return t + cut.before[model.GallopIn(seams, 0, t)] }
	return c.retimed(late, early), nil
}

// retimed moves samples and the starts of intervals by one function, and their ends by another. Both keep order.
func (s stream) retimed(start, end func(model.Time) model.Time) stream {
	if s.series != nil {
		s.series = mapped(s.series, func(_ int, at model.Time, value float64) (model.Time, float64) { return start(at), value })
		return s
	}
	list := &model.Intervals{Kinds: s.list.Kinds}
	for _, member := range s.list.In(model.Everything()) {
		member.From = max(start(member.From), 0)
		member.To = end(member.To)
		if member.To >= 0 {
			list.Append(member)
		}
	}
	s.list = list
	return s
}
