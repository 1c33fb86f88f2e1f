package sched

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
	optionalLanes = 500 // when no thread is named; the timeline shows those that matter in the view
	maxLanes      = 200 // for any other query
)

// The states of a thread's lane. A span's reason is its model.ReasonID.
const (
	laneRunning model.State = iota + 1
	laneRunnable
	laneBlocked
	laneWaiting

	laneIO = laneRunnable // where only waits are recorded, and no thread is ever known to be runnable
)

func (v *view) laneState(reason *model.Reason) model.State {
	switch {
	case v.WaitsOnly && reason.State == model.ThreadIO:
		return laneIO
	case reason.State == model.ThreadRunning:
		return laneRunning
	case reason.State == model.ThreadRunnable:
		return laneRunnable
	case reason.Contends():
		return laneBlocked
	case reason.Waits() || reason.State == model.ThreadStopped:
		return laneWaiting
	}
	return 0
}

// waitDetail is what a lane knows of a wait besides its reason.
type waitDetail struct {
	waker model.ThreadID
	stack model.StackID
}

// threadLane is the lane of one thread. The tag of a span is an index into details.
type threadLane struct {
	model.Lane
	details []waitDetail
	tags    map[waitDetail]uint32
}

func (l *threadLane) tag(detail waitDetail) uint32 {
	if detail == (waitDetail{}) {
		return 0
	}
	tag, known := l.tags[detail]
	if !known {
		tag = uint32(len(l.details))
		l.tags[detail] = tag
		l.details = append(l.details, detail)
	}
	return tag
}

// appendStops carries the lane to the end of the last stop in r, a time in which the thread could have run.
func (l *threadLane) appendStops(stops *model.Intervals, r model.Range) {
	first, end := stops.Starting(r)
	for i := max(first-1, 0); i < end; i++ {
		stop := stops.At(i).Clip(r)
		if stop.Length() > 0 {
			l.Append(stop.From, model.Phase{State: laneRunnable, Reason: uint8(model.ReasonRunnable)})
			l.Append(stop.To, model.Phase{State: laneWaiting, Reason: uint8(model.ReasonStopped)})
		}
	}
}

// tracks builds the lanes for a query: nothing for typical threads, "all", "#12", "#12+#15", or a label.
func (v *view) tracks(ctx context.Context, query string) ([]model.Track, error) {
	ids, total, err := v.choose(ctx, query)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	lanes, err := v.lanes(ctx, ids)
	if err != nil {
		return nil, err
	}
	group := "Threads"
	if len(ids) < total && query != "" {
		group = fmt.Sprintf("Threads (%d of %s)", len(ids), model.Count(total))
	}
	var tracks []model.Track
	for _, id := range ids {
		if lanes[id] == nil {
			return nil, fmt.Errorf("this log has no %s", v.Numbered(id))
		}
		track := v.track(id, lanes[id], group)
		track.Optional = query == ""
		if v.Note != "" {
			track.Caveat = "only " + v.Note + " are recorded, so a gap need not be running"
		}
		track.Family = Family(v.Label(id, model.Forever))
		tracks = append(tracks, track)
	}
	v.tellApart(tracks, ids)
	return tracks, nil
}

// tellApart adds its number to the title of each thread whose name another has too.
func (v *view) tellApart(tracks []model.Track, ids []model.ThreadID) {
	uses := map[string]int{}
	for _, track := range tracks {
		uses[track.Title]++
	}
	for i, id := range ids {
		if uses[tracks[i].Title] > 1 {
			number, _ := v.Number(id)
			tracks[i].Title += fmt.Sprint(" #", number)
		}
	}
}

func (v *view) lanes(ctx context.Context, ids []model.ThreadID) (map[model.ThreadID]*threadLane, error) {
	lanes := map[model.ThreadID]*threadLane{}
	k := tracker{Threads: v.Threads, only: map[model.ThreadID]bool{}}
	for _, id := range ids {
		k.only[id] = true
	}
	k.onLeave = func(t *thread, until model.Time, waker model.ThreadID) {
		lane := lanes[t.id]
		if lane == nil {
			lane = &threadLane{Lane: model.NewLane(t.since), details: []waitDetail{{}}, tags: map[waitDetail]uint32{}}
			lanes[t.id] = lane
		}
		if t.reason == model.ReasonRunnable {
			lane.appendStops(&v.Processes[t.process].Stops.List, model.Range{From: t.since, To: until})
		}
		tag := lane.tag(waitDetail{waker, t.stack})
		lane.Append(until, model.Phase{State: v.laneState(&v.Reasons[t.reason]), Reason: uint8(t.reason), Tag: tag})
	}
	x, err := v.index.Get(ctx)
	if err != nil {
		return nil, err
	}
	lived := model.Range{From: model.Forever}
	for l := range x.eachLife {
		if k.only[l.id] {
			lived = model.Range{From: min(lived.From, l.From), To: max(lived.To, l.To+1)}
		}
	}
	if lived.Length() == 0 {
		return lanes, nil
	}
	err = k.replay(ctx, v.History, lived)
	return lanes, err
}

// parseNumber reads a query such as "#12", or "#12.2" for the second run.
func parseNumber(query string) (number uint64, run int, ok bool) {
	query, numbered := strings.CutPrefix(query, "#")
	numberText, runText, _ := strings.Cut(query, ".")
	number, numberErr := strconv.ParseUint(numberText, 10, 64)
	ordinal, runErr := strconv.ParseUint(cmp.Or(runText, "1"), 10, 16)
	return number, int(ordinal) - 1, numbered && numberErr == nil && runErr == nil && ordinal > 0
}

// choose returns the threads to show for a query, and how many they were chosen from.
func (v *view) choose(ctx context.Context, query string) (ids []model.ThreadID, total int, err error) {
	for part := range strings.SplitSeq(query, "+") {
		number, run, ok := parseNumber(part)
		if !ok {
			ids = nil
			break
		}
		id, found := v.Find(number, run)
		if !found {
			return nil, 0, fmt.Errorf("this log has no %s %d", v.Noun, number)
		}
		ids = append(ids, id)
	}
	if ids != nil {
		slices.Sort(ids)
		return ids, len(ids), nil
	}
	all, err := v.all.Get(ctx)
	if err != nil {
		return nil, 0, err
	}
	threads := all.lives
	total = len(threads)
	limit := maxLanes
	switch query {
	case "":
		threads, limit = v.typical(threads), optionalLanes
	case "all":
	default:
		if plain, err := strconv.Unquote(query); err == nil {
			query = plain
		}
		threads = slices.DeleteFunc(slices.Clone(threads), func(l *life) bool { return !v.answersTo(l, query) })
		total = len(threads)
		if total == 0 {
			return nil, 0, fmt.Errorf("no %s is labelled %q", v.Noun, query)
		}
	}
	for _, t := range threads[:min(len(threads), limit)] {
		ids = append(ids, t.id)
	}
	slices.Sort(ids)
	return slices.Compact(ids), total, nil
}

// typical picks among the program's threads: the busiest of each family of labels, and then the others.
func (v *view) typical(threads []*life) []*life {
	var first, rest []*life
	seen := map[string]bool{}
	for _, t := range threads {
		switch name := Family(v.lastLabel(t)); {
		case t.internal:
		case len(first) == optionalLanes:
			return first
		case !seen[name] && (name != "" || len(first) == 0):
			seen[name] = true
			first = append(first, t)
		case len(rest) < optionalLanes:
			rest = append(rest, t)
		}
	}
	picked := slices.Concat(first, rest)
	return picked[:min(len(picked), optionalLanes)]
}

func (v *view) track(id model.ThreadID, lane *threadLane, group string) model.Track {
	style := &model.LaneStyle{
		States: [...]model.StateStyle{
			{Name: "running", Tone: model.ToneRunning},
			{Name: "runnable", Tone: model.ToneRunnable, Thin: true},
			{Name: "blocked", Tone: model.ToneBlocked, Thin: true},
			{Name: "stopped or other wait", Tone: model.ToneMuted, Thin: true},
		},
		Label: func(span model.Segment) string {
			reason := v.Reasons[span.Reason]
			label := reason.Name
			if reason.State == model.ThreadUnknown {
				return ""
			}
			if target := waitedOn(v.Threads, id, span.From); target.Name != "" {
				label += " (" + target.Name + ")"
			}
			if waker := lane.details[span.Tag].waker; waker != 0 && reason.Contends() {
				label += ", ended by " + v.Name(waker, span.To)
			}
			return label
		},
	}
	if v.WaitsOnly {
		style.Idle = "unknown"
		style.States = [model.BusyStates]model.StateStyle{
			laneIO - 1:      {Name: "I/O", Tone: model.ToneRunnable},
			laneBlocked - 1: {Name: "blocked", Tone: model.ToneBlocked},
			laneWaiting - 1: {Name: "other wait", Tone: model.ToneMuted, Thin: true},
		}
	}
	inspect := func(_ context.Context, clicked model.Interval) ([]model.Section, error) {
		section := Section(v.Threads, id, clicked.To)
		span, _ := lane.At(clicked.From)
		detail := lane.details[span.Tag]
		section.Add("Waited on", model.Text(waitedOn(v.Threads, id, span.From).String()))
		if detail.waker != 0 {
			section.Facts = append(section.Facts, wakerFact(v.Threads, "Wait ended by", detail.waker, span.To))
		}
		if detail.stack != 0 {
			return []model.Section{section, stackSection(v.Stacks, detail.stack)}, nil
		}
		return []model.Section{section}, nil
	}
	return model.Track{
		ID: v.Track(id), Title: v.Name(id, model.Forever), Group: group, Note: v.Note,
		Shape: model.Band{Lane: &lane.Lane, Style: style}, Inspect: inspect,
	}
}

// Section names a thread in the inspector, and leads to its lane.
func Section(threads *model.Threads, id model.ThreadID, at model.Time) model.Section {
	number, _ := threads.Number(id)
	section := model.Section{
		Title: model.Capitalised(threads.Noun),
		Facts: []model.Fact{{Name: "Number", Value: model.UnitID.Of(float64(number)), Track: threads.Track(id)}},
	}
	section.Add("Label", model.Text(threads.Label(id, at)))
	return section
}

// wakerFact leads to the run in which a thread woke another.
func wakerFact(threads *model.Threads, name string, waker model.ThreadID, at model.Time) model.Fact {
	place := model.Range{From: at, To: at}
	if threads.RunAt != nil {
		if run, known := threads.RunAt(waker, at); known {
			place = run
		}
	}
	return model.Fact{Name: name, Value: model.Text(threads.Name(waker, at)), Place: &place, Track: threads.Track(waker)}
}
