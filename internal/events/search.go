package events

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"fermata/loaders/decode"
	"fermata/model"
)

// Query says which events to find. An empty field accepts everything; text is matched whatever its case.
type Query struct {
	Text   string // in the event's text, its type's name or its thread's label
	Type   string // one of Events.Types
	Stream string // one of Events.Streams
	Thread string // a thread's number, or part of its label
}

const (
	overviewPlaces  = 4096
	firstProgress   = 25 * time.Millisecond
	laterProgress   = 150 * time.Millisecond
	pagesInOnePiece = 32
)

// test returns a predicate for use on one goroutine.
func (q Query) test(events *model.Events) func(*model.Event) bool {
	contains := containing(q.Text)
	allowed, named := make([]bool, len(events.Types)), make([]bool, len(events.Types))
	for i, name := range events.Types {
		allowed[i] = q.Type == "" || name == q.Type
		named[i] = contains([]byte(name))
	}
	matches, onThread := events.Codec.Matcher(contains), q.threadTest(events)
	return func(event *model.Event) bool {
		return allowed[event.Type] && (onThread == nil || onThread(event.Thread)) && (named[event.Type] || matches(event))
	}
}

func (q Query) threadTest(events *model.Events) func(thread int64) bool {
	if q.Thread == "" || events.ThreadName == nil {
		return nil
	}
	if wanted, err := strconv.ParseInt(q.Thread, 10, 64); err == nil {
		return func(thread int64) bool { return thread == wanted }
	}
	contains := containing(q.Thread)
	last := int64(0)
	verdict := false
	return func(thread int64) bool {
		if thread != last {
			last = thread
			verdict = thread != 0 && contains([]byte(events.ThreadName(thread)))
		}
		return verdict
	}
}

// containing returns a test for text, whatever its case. It allocates nothing, since it runs on every event.
func containing(text string) func([]byte) bool {
	needle := []byte(text)
	if len(needle) == 0 {
		return func([]byte) bool { return true }
	}
	first, _ := utf8.DecodeRune(needle)
	var opens [256]bool
	for _, form := range []string{text, strings.ToLower(string(first)), strings.ToUpper(string(first))} {
		opens[form[0]] = true
	}
	return func(haystack []byte) bool {
		for i := 0; i+len(needle) <= len(haystack); i++ {
			if opens[haystack[i]] && bytes.EqualFold(haystack[i:i+len(needle)], needle) {
				return true
			}
		}
		return false
	}
}

// piece is a few pages to search, and what was found in them.
type piece struct {
	entries []entry
	hits    []entry
	places  []model.Time
	accepts func(*model.Event) bool
	data    []byte
	events  []model.Event
}

func (p *piece) search(events *model.Events, grain model.Time) (err error) {
	p.hits, p.places = p.hits[:0], p.places[:0]
	for _, e := range p.entries {
		page := events.Pages.At(int(e.page))
		if p.data, err = events.Read(page, p.data); err != nil {
			return err
		}
		p.events = events.Codec.Decode(p.events[:0], page, p.data)
		hit := entry{first: At(model.Forever), end: At(-model.Forever), page: e.page}
		for i := range p.events {
			if !p.accepts(&p.events[i]) {
				continue
			}
			key := KeyOf(p.events[i])
			hit.count++
			if key.Compare(hit.first) < 0 {
				hit.first = key
			}
			if key.Compare(hit.end) >= 0 {
				hit.end = key.Next()
			}
			if n := len(p.places); n == 0 || key.Time < p.places[n-1] || key.Time-p.places[n-1] >= grain {
				p.places = append(p.places, key.Time)
			}
		}
		if hit.count > 0 {
			p.hits = append(p.hits, hit)
		}
	}
	return nil
}

// Search scans a trace's events on all cores, from the start. It keeps a count for each page, not the hits.
// Progress, if set, is given the hits so far and the share of the pages that is done.
func Search(ctx context.Context, trace *model.Trace, query Query, progress func(*List, float64)) (*List, error) {
	events := trace.Events
	todo := slices.DeleteFunc(entriesOf(events), func(e entry) bool {
		return query.Stream != "" && events.Streams[events.Pages.At(int(e.page)).Stream] != query.Stream
	})
	var hits []entry
	places, grain := map[model.Time]model.Time{}, trace.Duration/overviewPlaces+1
	found := func() *List {
		sorted := slices.SortedFunc(slices.Values(hits), func(a, b entry) int { return a.first.Compare(b.first) })
		list := newList(events, sorted, query.test(events))
		for _, t := range places {
			list.Places = append(list.Places, t)
		}
		slices.Sort(list.Places)
		return list
	}
	total := len(todo)
	done := 0
	due := time.Now().Add(firstProgress)
	var pipeline decode.Pipeline[piece]
	err := pipeline.Run(ctx, decode.Stages[piece]{
		Next: func(p *piece) (bool, error) {
			if p.accepts == nil {
				p.accepts = query.test(events)
			}
			n := min(len(todo), pagesInOnePiece)
			p.entries, todo = todo[:n], todo[n:]
			return n > 0, nil
		},
		Work: func(p *piece) error { return p.search(events, grain) },
		Apply: func(p *piece) error {
			hits = append(hits, p.hits...)
			done += len(p.entries)
			for _, t := range p.places {
				places[t/grain] = t
			}
			if progress != nil && len(hits) > 0 && time.Now().After(due) {
				progress(found(), float64(done)/float64(total))
				due = time.Now().Add(laterProgress)
			}
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	return found(), nil
}
