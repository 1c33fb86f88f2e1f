package ghc

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fermata/model"
)

const (
	threadSource = "threads"
	noLabel      = "(no label)"
	// shownThreads is how many lanes appear when no thread is named, and maxThreadLanes the most for any query.
	shownThreads   = 5
	maxThreadLanes = 200
	// cheapEvents is the size of log that can be replayed in some tens of milliseconds.
	cheapEvents = 1_000_000
)

// The states of a thread's lane. A span's reason is its threadState, and a wait's tag is the thread that ended it.
const (
	laneRunning model.State = iota + 1
	laneRunnable
	laneBlocked
	laneWaiting
)

func (s threadState) lane() model.State {
	switch {
	case s == stateRunning:
		return laneRunning
	case s == stateRunnable:
		return laneRunnable
	case s == stateFinished:
		return 0
	case s.contends():
		return laneBlocked
	}
	return laneWaiting
}

// threadTracks builds the lanes for a query: nothing for a few telling threads, "all", "#12", or a label.
func (s *snapshot) threadTracks(ctx context.Context, query string) ([]model.Track, error) {
	ids, group, err := s.chooseThreads(ctx, query)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	lanes := map[threadID]*model.Lane{}
	m := scheduler{snapshot: s, only: map[threadID]bool{}}
	for _, id := range ids {
		m.only[id] = true
	}
	m.onLeave = func(t *thread, until model.Time, waker threadID) {
		if lanes[t.id] == nil {
			lanes[t.id] = new(model.NewLane(t.since))
		}
		if t.state == stateRunnable {
			appendStops(lanes[t.id], &s.owners[t.stream].stops.List, model.Range{From: t.since, To: until})
		}
		lanes[t.id].Append(until, model.Phase{State: t.state.lane(), Reason: uint8(t.state), Tag: waker.number()})
	}
	if err := m.follow(ctx, s.streams, model.Everything()); err != nil {
		return nil, err
	}
	var tracks []model.Track
	for _, id := range ids {
		if lanes[id] == nil {
			return nil, fmt.Errorf("this log has no %s", id)
		}
		tracks = append(tracks, s.threadTrack(id, lanes[id], group))
	}
	return tracks, nil
}

// appendStops carries a thread's lane to the end of the last stop in r, a time in which it could have run.
func appendStops(lane *model.Lane, stops *model.Intervals, r model.Range) {
	first, end := stops.Starting(r)
	for i := max(first-1, 0); i < end; i++ {
		stop := stops.At(i).Clip(r)
		if stop.Length() > 0 {
			lane.Append(stop.From, model.Phase{State: laneRunnable, Reason: uint8(stateRunnable)})
			lane.Append(stop.To, model.Phase{State: stateStopped.lane(), Reason: uint8(stateStopped)})
		}
	}
}

func parseThreadQuery(query string) (threadID, bool) {
	query, numbered := strings.CutPrefix(query, "#")
	number, run, _ := strings.Cut(query, ".")
	n, numberErr := strconv.ParseUint(number, 10, 32)
	r, runErr := strconv.ParseUint(cmp.Or(run, "1"), 10, 16)
	return threadKey(int(r)-1, uint32(n)), numbered && numberErr == nil && runErr == nil && r > 0
}

func (s *snapshot) chooseThreads(ctx context.Context, query string) (ids []threadID, group string, err error) {
	if id, numbered := parseThreadQuery(query); numbered {
		return []threadID{id}, "Threads", nil
	}
	threads, err := s.allThreads.Get(ctx)
	if err != nil {
		return nil, "", err
	}
	labels, total, limit := s.labelIndex(), len(threads), maxThreadLanes
	switch query {
	case "":
		threads, limit = s.tellingThreads(threads), shownThreads
	case "all":
	default:
		if plain, err := strconv.Unquote(query); err == nil {
			query = plain
		}
		threads = slices.DeleteFunc(slices.Clone(threads), func(t *thread) bool {
			text := cmp.Or(labels.last(t.id), noLabel)
			return text != query && family(text) != query
		})
		if total = len(threads); total == 0 {
			return nil, "", fmt.Errorf("no thread is labelled %q", query)
		}
	}
	for _, t := range threads[:min(len(threads), limit)] {
		ids = append(ids, t.id)
	}
	slices.Sort(ids)
	if group = "Threads"; len(ids) < total {
		group = fmt.Sprintf("Threads (%d of %s)", len(ids), model.Count(total))
	}
	return ids, group, nil
}

// tellingThreads puts first the program's busiest thread of each family of labels, and then its others.
func (s *snapshot) tellingThreads(threads []*thread) []*thread {
	var first, rest []*thread
	seen := map[string]bool{}
	for _, t := range threads {
		switch name := family(s.labelIndex().last(t.id)); {
		case t.role != roleProgram:
		case len(first) == shownThreads:
			return first
		case !seen[name] && (name != "" || len(first) == 0):
			seen[name], first = true, append(first, t)
		case len(rest) < shownThreads:
			rest = append(rest, t)
		}
	}
	return append(first, rest...)
}

func (s *snapshot) threadTrack(id threadID, lane *model.Lane, group string) model.Track {
	labels := s.labelIndex()
	style := &model.LaneStyle{
		States: [...]model.StateStyle{
			{Name: "running", Tone: model.ToneRunning},
			{Name: "runnable", Tone: model.ToneRunnable, Thin: true},
			{Name: "blocked", Tone: model.ToneBlocked, Thin: true},
			{Name: "stopped or other wait", Tone: model.ToneMuted, Thin: true},
		},
		Label: func(span model.Span) string {
			state := threadState(span.Reason)
			if span.Tag != 0 && state.contends() {
				return state.String() + ", ended by " + labels.name(threadKey(id.run(), span.Tag), span.To)
			}
			return state.String()
		},
	}
	inspect := func(_ context.Context, clicked model.Interval) ([]model.Section, error) {
		section := s.threadSection(id, clicked.To)
		if span, known := lane.At(clicked.From); known && span.Tag != 0 {
			section.Facts = append(section.Facts, s.wakerFact("Wait ended by", threadKey(id.run(), span.Tag), span.To))
		}
		return []model.Section{section}, nil
	}
	return model.Track{ID: id.track(), Title: labels.name(id, model.Forever), Group: group, Shape: model.Band{Lane: lane, Style: style}, Inspect: inspect}
}

func (s *snapshot) threadSection(id threadID, at model.Time) model.Section {
	section := model.Section{Title: "Thread"}
	section.Facts = append(section.Facts, model.Fact{Name: "Number", Value: model.UnitID.Of(float64(id.number())), Track: id.track()})
	section.Add("Label", model.Text(s.labelIndex().at(id, at)))
	return section
}

// wakerFact leads to the run in which a thread woke another.
func (s *snapshot) wakerFact(name string, waker threadID, at model.Time) model.Fact {
	place := model.Range{From: at, To: at}
	for _, c := range s.caps {
		if c.run != waker.run() {
			continue
		}
		if span, known := c.lane.At(at); known && span.Tag == waker.number() {
			place = span.Range
		}
	}
	return model.Fact{Name: name, Value: model.Text(s.labelIndex().name(waker, at)), Place: &place, Track: waker.track()}
}
