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

func (x *index) laneState(reason *model.Reason) model.State {
	switch {
	case x.WaitsOnly && reason.State == model.ThreadIO:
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

// laneTracks builds the lanes for a query: nothing for typical threads, "all", "#12", "#12+#15", or a label.
func (x *index) laneTracks(ctx context.Context, query string) ([]model.Track, error) {
	ids, total, err := x.choose(ctx, query)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	lanes, err := x.lanes(ctx, ids)
	if err != nil {
		return nil, err
	}
	group := "Threads"
	if len(ids) < total && query != "" {
		group = fmt.Sprintf("Threads (%d of %s)", len(ids), model.Count(total))
	}
	titles := map[model.ThreadID]string{}
	for _, id := range ids {
		titles[id] = x.Name(id, model.Forever)
	}
	tellApart(x.Threads, titles)
	var tracks []model.Track
	for _, id := range ids {
		if lanes[id] == nil {
			return nil, fmt.Errorf("this log has no %s", x.Numbered(id))
		}
		track := x.track(id, lanes[id])
		track.Title, track.Group, track.Family = titles[id], group, Family(x.Label(id, model.Forever))
		track.Optional = query == ""
		if x.Note != "" {
			track.Caveat = "only " + x.Note + " are recorded, so a gap need not be running"
		}
		tracks = append(tracks, track)
	}
	return tracks, nil
}

// tellApart adds its number to the name of each thread that shares it with another.
func tellApart(threads *model.Threads, names map[model.ThreadID]string) {
	uses := map[string]int{}
	for _, name := range names {
		uses[name]++
	}
	for id, name := range names {
		if uses[name] > 1 {
			number, _ := threads.Number(id)
			names[id] = fmt.Sprint(name, " #", number)
		}
	}
}

// follow replays the time in which some threads lived, and visits their states. No IDs stand for all.
func (x *index) follow(ctx context.Context, ids []model.ThreadID, visit func(*thread, *Period, model.ReasonID)) error {
	wanted := map[model.ThreadID]bool{}
	for _, id := range ids {
		wanted[id] = true
	}
	lived := model.Range{From: model.Forever}
	for number := range x.born {
		if l := x.life(number); ids == nil || wanted[l.id] {
			lived = model.Range{From: min(lived.From, l.From), To: max(lived.To, l.To+1)}
		}
	}
	if lived.Length() == 0 {
		return nil
	}
	k := newTracker(x.Threads, lived.From)
	k.admits = func(first *model.Transition) bool { return ids == nil || wanted[first.Thread] }
	k.onLeave = visit
	return k.replay(ctx, x.History, lived)
}

func (x *index) lanes(ctx context.Context, ids []model.ThreadID) (map[model.ThreadID]*threadLane, error) {
	lanes := map[model.ThreadID]*threadLane{}
	err := x.follow(ctx, ids, func(t *thread, left *Period, _ model.ReasonID) {
		lane := lanes[t.id]
		if lane == nil {
			lane = &threadLane{Lane: model.NewLane(left.From), details: []waitDetail{{}}, tags: map[waitDetail]uint32{}}
			lanes[t.id] = lane
		}
		lane.Append(left.From, model.Phase{Reason: uint8(model.ReasonFinished)}) // if its ID has come back
		phase := model.Phase{State: x.laneState(&x.Reasons[left.Reason]), Reason: uint8(left.Reason)}
		if left.Reason == model.ReasonRunnable {
			eachStop(&x.Processes[t.process], left.Range, func(stop model.Range) {
				lane.Append(stop.From, phase)
				lane.Append(stop.To, model.Phase{State: laneWaiting, Reason: uint8(model.ReasonStopped)})
			})
		}
		phase.Tag = lane.tag(waitDetail{left.Waker, left.Stack})
		lane.Append(left.To, phase)
	})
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

// choose returns the threads to show for a query, and how many it asks for if that may be more.
func (x *index) choose(ctx context.Context, query string) (ids []model.ThreadID, total int, err error) {
	for part := range strings.SplitSeq(query, "+") {
		number, run, ok := parseNumber(part)
		if !ok {
			ids = nil
			break
		}
		id, found := x.Find(number, run)
		if !found {
			return nil, 0, fmt.Errorf("this log has no %s %d", x.Noun, number)
		}
		ids = append(ids, id)
	}
	if ids != nil {
		return ids, 0, nil
	}
	if query != "" && query != "all" {
		ids, err = x.labelled(ctx, unquoted(query))
		return ids[:min(len(ids), maxLanes)], len(ids), err
	}
	all, err := x.selection(ctx, model.Everything())
	if err != nil {
		return nil, 0, err
	}
	if query == "" {
		return all.typical(), 0, nil
	}
	for row := range min(len(all.alive), maxLanes) {
		ids = append(ids, x.life(all.ranked(row)).id)
	}
	return ids, len(all.alive), nil
}

func unquoted(query string) string {
	if plain, err := strconv.Unquote(query); err == nil {
		return plain
	}
	return query
}

// labelled returns the threads that have a name as their label or their family, the busiest first.
func (x *index) labelled(ctx context.Context, name string) (ids []model.ThreadID, _ error) {
	s, err := x.selection(ctx, model.Everything())
	if err != nil {
		return nil, err
	}
	for row := range s.alive {
		if label := s.groupName(s.ranked(row), byLabel); label == name || Family(label) == name {
			ids = append(ids, s.life(s.ranked(row)).id)
		}
	}
	if ids == nil {
		return nil, fmt.Errorf("no %s is labelled %q", s.Noun, name)
	}
	return ids, nil
}

// typical picks among the program's threads: the busiest of each family of labels, and then the others.
func (s *selection) typical() (ids []model.ThreadID) {
	families := s.groupings[byFamily]()
	busiest := make([]int32, families.count)
	weights := slices.Repeat([]model.Time{-1}, families.count)
	rows := 0
	for _, life := range s.alive {
		family, weight := families.groupOf[life], s.weight(life)
		if weight <= weights[family] || s.life(life).internal {
			continue
		}
		if weights[family] < 0 {
			rows++
		}
		busiest[family], weights[family] = life, weight
	}
	familyAt := rank(rows, families.count, func(family int) model.Time { return weights[family] })
	for row := 0; row < rows && len(ids) < optionalLanes; row++ {
		if id := s.life(busiest[familyAt(row)]).id; row == 0 || s.Label(id, model.Forever) != "" {
			ids = append(ids, id)
		}
	}
	for row := 0; row < len(s.alive) && len(ids) < optionalLanes; row++ {
		if l := s.life(s.ranked(row)); !l.internal && !slices.Contains(ids, l.id) {
			ids = append(ids, l.id)
		}
	}
	return ids
}

func (x *index) track(id model.ThreadID, lane *threadLane) model.Track {
	style := &model.LaneStyle{
		States: [...]model.StateStyle{
			{Name: "running", Tone: model.ToneRunning},
			{Name: "runnable", Tone: model.ToneRunnable, Thin: true},
			{Name: "blocked", Tone: model.ToneBlocked, Thin: true},
			{Name: "stopped or other wait", Tone: model.ToneMuted, Thin: true},
		},
		Label: func(span model.Segment) string {
			reason := x.Reasons[span.Reason]
			label := reason.Name
			if reason.State == model.ThreadUnknown {
				return ""
			}
			if target := waitedOn(x.Threads, id, span.From); target.Name != "" {
				label += " (" + target.Name + ")"
			}
			if waker := lane.details[span.Tag].waker; waker != 0 && reason.Contends() {
				label += ", ended by " + x.Name(waker, span.To)
			}
			return label
		},
	}
	if x.WaitsOnly {
		style.Idle = "unknown"
		style.States = [model.BusyStates]model.StateStyle{
			laneIO - 1:      {Name: "I/O", Tone: model.ToneRunnable},
			laneBlocked - 1: {Name: "blocked", Tone: model.ToneBlocked},
			laneWaiting - 1: {Name: "other wait", Tone: model.ToneMuted, Thin: true},
		}
	}
	inspect := func(_ context.Context, clicked model.Interval) ([]model.Section, error) {
		section := Section(x.Threads, id, clicked.To)
		span, _ := lane.At(clicked.From)
		detail := lane.details[span.Tag]
		section.Add("Waited on", model.Text(waitedOn(x.Threads, id, span.From).String()))
		if detail.waker != 0 {
			section.Facts = append(section.Facts, wakerFact(x.Threads, "Wait ended by", detail.waker, span.To))
		}
		if detail.stack == 0 {
			return []model.Section{section}, nil
		}
		stack := model.Section{Title: "Stack"}
		for _, index := range slices.Backward(x.Stacks.At(detail.stack)) {
			frame := x.Stacks.Frames.At(int(index))
			stack.Facts = append(stack.Facts, model.Fact{Name: frame.FullName(), Value: model.Text(frame.Location)})
		}
		return []model.Section{section, stack}, nil
	}
	return model.Track{ID: x.Track(id), Note: x.Note, Shape: model.Band{Lane: &lane.Lane, Style: style}, Inspect: inspect}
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
