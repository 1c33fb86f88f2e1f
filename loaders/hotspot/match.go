package hotspot

import (
	"fermata/model"
	"fermata/model/ordering"
)

// Viewer is the codec of a trace's events, if the trace was made of a View.
type Viewer interface{ GCView() *View }

// ViewOf returns the View that a trace was made of, or nil.
func ViewOf(trace *model.Trace) *View {
	if trace != nil && trace.Events != nil {
		if viewer, is := trace.Events.Codec.(Viewer); is {
			return viewer.GCView()
		}
	}
	return nil
}

// Match places a recording in the log of its JVM.
type Match struct {
	Run    int        // of the log
	Offset model.Time // of the recording's zero, on the log's axis
}

const (
	// LongestStartUp is how far a log and a recording may date their JVM's start apart.
	LongestStartUp = 10 * model.Second
	// clockSlack is how far the two may place one pause apart.
	clockSlack = 3 * Rounding
	// Fewer pauses than this may agree by chance, so their clocks must agree closely too.
	fewestTwins = 3
)

// Find looks for the JVM of a recording in a log. The pauses that both hold decide. If there are none, they must
// date the JVM's start within slack of each other.
func (log *View) Find(recording *View, slack model.Time) (Match, bool) {
	if !log.Timed || len(recording.Runs) != 1 {
		return Match{}, false
	}
	for i := range log.Runs {
		offset, same := log.place(i, recording, slack)
		if same && (len(log.Runs) == 1 || log.holds(i, recording.Extent().Shift(offset))) {
			return Match{i, offset}, true
		}
	}
	return Match{}, false
}

// holds reports whether a range can be added to a run without moving the others.
func (log *View) holds(run int, r model.Range) bool {
	own := log.RunRange(run)
	return own.From <= r.From && r.To <= own.To
}

func (log *View) place(run int, recording *View, slack model.Time) (offset model.Time, same bool) {
	ours, theirs := &log.Runs[run], &recording.Runs[0]
	if ours.Collector != theirs.Collector && ours.Collector != "" && theirs.Collector != "" {
		return 0, false
	}
	byUptime := ours.From + theirs.Uptime - ours.Uptime
	guess, dated := byUptime, !ours.Wall.IsZero()
	if dated {
		guess = ours.From + model.Time(theirs.Wall.Sub(ours.Wall))
	}
	if twins := log.twins(run, recording, log.refine(guess, dated, recording)); len(twins) > 0 {
		offset, same = agreedOffset(twins)
		limit := LongestStartUp
		if len(twins) < fewestTwins {
			limit = 100 * model.Millisecond
		}
		return offset, same && distance(offset, guess) <= limit
	}
	both := ours.Clip(recording.Extent().Shift(guess))
	both = model.Range{From: both.From + clockSlack, To: both.To - clockSlack}
	disagree := both.From < both.To && log.hasPauseIn(both) != recording.hasPauseIn(both.Shift(-guess))
	return guess, dated && !disagree && distance(guess, byUptime) <= slack
}

// refine mends an offset that was guessed from uptimes, by looking for the recording's longest pause in the log.
func (log *View) refine(guess model.Time, dated bool, recording *View) model.Time {
	if dated || recording.Pauses.Len() == 0 {
		return guess
	}
	longest := recording.Pauses.At(recording.Pauses.Longest(0, recording.Pauses.Len()))
	near := model.Range{From: -clockSlack, To: model.Second}.Shift(longest.From + guess)
	least := model.Forever
	for _, pause := range log.Pauses.In(near) {
		if off := distance(pause.Length(), longest.Length()); off < least {
			guess, least = pause.From-longest.From, off
		}
	}
	return guess
}

func (v *View) hasPauseIn(r model.Range) bool {
	first, end := v.Pauses.Starting(r)
	return first < end
}

func distance(a, b model.Time) model.Time { return max(a-b, b-a) }

// twin is what may be one pause, in a log and in a recording.
type twin struct{ logged, recorded model.Range }

// twins pairs pauses by their GC ids or, in a log that has none, by a guess at the recording's offset.
func (log *View) twins(run int, recording *View, guess model.Time) (twins []twin) {
	type key struct {
		id   int32
		name string
	}
	recorded := map[key]model.Range{}
	for i := range recording.Collections.Len() {
		if class := recording.ClassAt(i); class.Category != CategoryConcurrent {
			recorded[key{recording.IdAt(i), class.Name}] = recording.SpanAt(i)
		}
	}
	within := log.RunRange(run)
	for i, end := log.Search(within.From), log.Search(within.To); i < end; i++ {
		class, id := log.ClassAt(i), log.IdAt(i)
		other, found := recorded[key{id, class.Name}]
		if id == NoID && class.Category != CategoryConcurrent {
			at := log.SpanAt(i).From - guess
			other, found = recording.nearestPause(at)
			found = found && recording.Extent().Contains(at)
		}
		if found {
			twins = append(twins, twin{log.SpanAt(i), other})
		}
	}
	return twins
}

func (v *View) nearestPause(at model.Time) (pause model.Range, found bool) {
	next, _ := v.Pauses.Starting(model.Range{From: at, To: at})
	for i := max(next-1, 0); i < min(next+1, v.Pauses.Len()); i++ {
		if !found || distance(v.Pauses.StartAt(i), at) < distance(pause.From, at) {
			pause, found = v.Pauses.At(i).Range, true
		}
	}
	return pause, found
}

// agreedOffset returns the median distance between twins, and whether most of them have it and are of one length.
// Each is held against the one before, since over hours the two clocks drift apart.
func agreedOffset(twins []twin) (model.Time, bool) {
	offsets := make([]model.Time, len(twins))
	agreeing := 0
	for i, t := range twins {
		offsets[i] = t.logged.From - t.recorded.From
		slack := t.logged.Length()/20 + 300*model.Microsecond // the log's clock goes on while it writes its lines
		alike := distance(t.logged.Length(), t.recorded.Length()) <= slack
		if alike && distance(offsets[i], offsets[max(i-1, 0)]) <= clockSlack {
			agreeing++
		}
	}
	return ordering.Median(offsets), 3*agreeing >= 2*len(twins)
}
