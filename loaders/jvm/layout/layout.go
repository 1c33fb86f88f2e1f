// Package layout finds out how an input holds the lines of its JVMs: in an export, behind prefixes, backwards, or
// mixed with those of other writers. It then gives each line with its origin.
package layout

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/export"
	"fermata/loaders/jvm/scan"
)

// Layout is how an input holds the lines of its JVMs.
type Layout struct {
	syntax     export.Syntax
	Field      string // of an export, with the log's text; empty if the input is no export
	terminated bool   // that text ends in a newline, unless it is a fragment
	prefix     prefixShape
	NotSyslog  bool // see unwrapper
	hosts      bool // the JVM's decorators name its host
	lonePIDs   bool // a lone number among the decorators is a process, and not a thread
	OneWriter  bool // what looks like names changes within one JVM's output
	Named      bool // lines say who wrote them
	backwards  bool
}

// InPlace reports whether a decoder can read the input as it is, for as long as there is one writer.
func (l *Layout) InPlace() bool { return l.Field == "" && l.prefix.fields == 0 && !l.backwards }

const (
	SurveyHead   = 16 << 10
	surveyEvents = 40 // that are enough to tell a layout by
	surveyLines  = 20_000
)

var errSurveyed = errors.New("enough has been seen")

// Survey finds the layout from the first of the JVM's lines. It is sure unless the input ended before enough of them.
func Survey(ctx context.Context, input io.ReaderAt, size int64, last bool) (l Layout, sure bool, err error) {
	head, err := scan.ReadAt(input, nil, 0, min(size, SurveyHead))
	if err != nil {
		return l, false, err
	}
	if syntax, found := export.Guess(head); found {
		if err := l.FindField(ctx, input, syntax, size, last); err != nil {
			return l, false, err
		}
	}
	sample, err := l.sample(ctx, input, size, last)
	hosts := countHosts(sample)
	l.NotSyslog = hosts*2 < len(sample)
	if l.NotSyslog && hosts > 0 {
		sample, err = l.sample(ctx, input, size, last)
	}
	sure = errors.Is(err, errSurveyed)
	if err != nil && !sure {
		return l, false, err
	}
	l.findPrefix(sample)
	l.findDecorators(sample)
	l.findWriters(sample)
	return l, sure, nil
}

// FindField chooses the field with the most events. Of two copies of the log it takes the shorter, which is unwrapped.
func (l *Layout) FindField(ctx context.Context, input io.ReaderAt, syntax export.Syntax, size int64, last bool) error {
	type score struct{ events, size, terminated int }
	scores := map[string]score{}
	var s scan.Scanner
	most := 0
	records := export.Reader{Input: input, Syntax: syntax, Take: func(record export.Record) error {
		if !bytes.ContainsAny(record.Text, "[](") {
			return ctx.Err()
		}
		s.Scan(record.Text, 0)
		events := countEvents(s.Tokens)
		if events == 0 {
			return ctx.Err()
		}
		score := scores[record.Field]
		if score.events >= surveyEvents && score.events == most {
			return errSurveyed
		}
		score.events += events
		score.size += len(record.Text)
		if scan.Ends(record.Text, "\n") {
			score.terminated += events
		}
		scores[record.Field] = score
		most = max(most, score.events)
		return ctx.Err()
	}}
	if err := records.Read(size, last); err != nil && !errors.Is(err, errSurveyed) {
		return err
	}
	var best score
	for field, score := range scores {
		shorter := best.events == 0 || score.size < best.size || score.size == best.size && field < l.Field
		if field != "" && score.events == most && shorter {
			best = score
			l.syntax = syntax
			l.Field = field
			l.terminated = score.terminated*10 >= score.events*9
		}
	}
	head, err := scan.ReadAt(input, nil, 0, min(size, SurveyHead))
	if l.Field == "log" && isDocker(head) {
		*l = Layout{}
	}
	return err
}

// isDocker recognises the json-file driver's own files. Each is one container's, and can be read in place.
func isDocker(head []byte) bool {
	line, _, _ := bytes.Cut(head, []byte("\n"))
	_, rest, found := bytes.Cut(line, []byte(`","stream":"`))
	return found && scan.Starts(line, `{"log":"`) && bytes.Count(rest, []byte(`"`)) == strings.Count(`","time":""`, `"`)
}

// countEvents counts the starts of JVMs, and the ends of what only a JVM logs.
func countEvents(tokens []scan.Token) (events int) {
	for i := range tokens {
		switch tokens[i].Kind {
		case scan.TokenStart, scan.TokenEnd, scan.TokenClose, scan.TokenConcurrent, scan.TokenSafepoint:
			events++
		}
	}
	return events
}

// sampled is one of the first lines that seem to be a JVM's.
type sampled struct {
	text, origin []byte
	opens        bool // it is the first of its record
	syslog       bool
}

func countHosts(sample []sampled) (hosts int) {
	for _, line := range sample {
		if line.syslog {
			hosts++
		}
	}
	return hosts
}

// sample returns errSurveyed if it stopped before the end of the input.
func (l *Layout) sample(ctx context.Context, input io.ReaderAt, size int64, last bool) (lines []sampled, err error) {
	var s scan.Scanner
	events := 0
	var source *LineSource
	source = NewLineSource(input, *l, func(line *Line) error {
		if !s.Line(line.Text) && !scan.Contains(line.Text, "GC") {
			return nil
		}
		syslog := source.scanner.Reader.Wrapped && source.scanner.Reader.Unwrapper.Host != nil
		lines = append(lines, sampled{bytes.Clone(line.Text), bytes.Clone(line.Origin), line.Opens, syslog})
		if s.Stamp.Has != 0 || s.ID != hotspot.NoID { // without either, few lines tell which way the log runs
			events += countEvents(s.Tokens)
		}
		if events >= surveyEvents || len(lines) == surveyLines {
			return errSurveyed
		}
		return nil
	})
	source.raw = true
	err = source.Read(ctx, size, last)
	return lines, err
}

// findPrefix accepts a prefix that nearly all lines have. A few have one by chance, where other output ran into them.
func (l *Layout) findPrefix(sample []sampled) {
	const enough = 60
	counts, total := map[prefixShape]int{}, 0
	for _, line := range sample[:min(len(sample), 5*enough)] {
		if shape, found := shapeOfPrefix(line.text); found {
			counts[shape]++
			total++
		}
		if total == enough {
			break
		}
	}
	for shape, count := range counts {
		if count >= 2 && count*2 > total && counts[prefixShape{}]*5 <= total {
			l.prefix = shape
		}
	}
}

// findDecorators tells a lone pid from a tid: one thread logs all the pauses of a JVM, and another its start.
func (l *Layout) findDecorators(sample []sampled) {
	var s scan.Scanner
	var pausing []byte
	paused, started := map[string]bool{}, map[string]bool{}
	hosts := 0
	for _, line := range sample {
		_, text := l.prefix.strip(nil, line.text)
		id := s.IdentityOf(text)
		if id.Host != nil {
			hosts++
		}
		switch {
		case id.Integers != 1:
		case scan.Contains(text, "] Using "):
			started[string(id.Number)] = true
		case scan.Contains(text, ") Pause "): // not generational ZGC's, which come from two threads
			returned := paused[string(id.Number)] && !bytes.Equal(pausing, id.Number)
			l.lonePIDs = l.lonePIDs || returned || started[string(id.Number)]
			pausing = id.Number
			paused[string(id.Number)] = true
		}
	}
	l.hosts = hosts*2 > len(sample)
}

// findWriters checks that the names in the lines are those of JVMs, and sees which way the time goes.
func (l *Layout) findWriters(sample []sampled) {
	var s scan.Scanner
	var pausing string
	timings := map[string]*Timing{}
	lastID := int32(hotspot.NoID)
	changes := 0
	steps := 0
	for _, line := range sample {
		s.Reader.Text = line.text
		origin, text := l.OriginOf(line.origin, &s)
		if len(text) == 0 {
			continue
		}
		if timings[string(origin)] == nil {
			timings[string(origin)] = new(Timing)
		}
		s.Line(text)
		timings[string(origin)].See(&s, &Line{Opens: line.opens})
		l.Named = l.Named || len(origin) > 0
		if s.ID == hotspot.NoID || !HasPause(s.Tokens) {
			continue
		}
		if lastID != hotspot.NoID && pausing != string(origin) {
			changes++
			if step := s.ID - lastID; max(step, -step) <= 2 {
				steps += cmp.Compare(step, 0)
			}
		}
		lastID = s.ID
		pausing = string(origin)
	}
	split := false
	for _, timing := range timings {
		split = split || timing.onlyDetails()
		l.backwards = l.backwards || timing.Backwards()
	}
	eachLineIsAnother := len(sample) >= 20 && len(timings)*10 > len(sample)*9
	idsGoOn := changes >= 4 && max(steps, -steps)*3 >= changes*2 // from one name to the next
	l.OneWriter = eachLineIsAnother || idsGoOn || split
}

func HasPause(tokens []scan.Token) bool {
	for i := range tokens {
		if t := &tokens[i]; t.Kind == scan.TokenEnd || t.Kind == scan.TokenHead && t.Traits&scan.IsLegacy != 0 {
			return true
		}
	}
	return false
}
