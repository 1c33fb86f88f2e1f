package jfr

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"fermata/loaders/hotspot"
	"fermata/model"
	"fermata/model/heapmap"
	"fermata/model/ordering"
)

// GCView implements hotspot.Viewer.
func (s *snapshot) GCView() *hotspot.View { return s.view }

// Mark is as much of a recording as it takes to know the log of its JVM.
type Mark struct {
	view *hotspot.View
	pid  string
}

// MarkOf takes a trace of this format.
func MarkOf(recording *model.Trace) Mark {
	s := recording.Events.Codec.(*snapshot)
	return Mark{s.view, s.runs[0].facts.get(aboutJVM, "pid")}
}

// Fits reports whether a trace is a GC log of the recording's JVM. The log's source must be open.
func (m Mark) Fits(log *model.Trace) bool {
	_, found := m.find(log)
	return found
}

// usualStartUp is how much later than its log a recording dates a JVM's start, which it does once the heap is set up.
const usualStartUp = 250 * model.Millisecond

var numberDecorator = regexp.MustCompile(`\[\d+ *\]`)

func (m Mark) find(log *model.Trace) (hotspot.Match, bool) {
	view := hotspot.ViewOf(log)
	if view == nil || log.Format == formatName || log.Events.Pages.Len() == 0 {
		return hotspot.Match{}, false
	}
	start, _ := log.Events.Read(log.Events.Pages.At(0), nil) // without it, the dates have to agree closely
	line, _, _ := bytes.Cut(start, []byte("\n"))
	slack := usualStartUp
	if bytes.Contains(line, []byte("["+m.pid+"]")) {
		slack = hotspot.LongestStartUp
	} else if numberDecorator.Match(line) {
		slack = -1 // another process's ID, or a thread's: only pauses can show that it is this JVM
	}
	return view.Find(m.view, slack)
}

// Join makes one trace of a GC log and a trace of this format. It returns nil unless they are of one JVM.
//
// The recording is laid out again on the log's axis, which is moved on if the recording begins first.
func Join(log, recording *model.Trace) *model.Trace {
	match, found := MarkOf(recording).find(log)
	if !found {
		return nil
	}
	logView, lead := hotspot.ViewOf(log), max(-match.Offset, 0)
	own := recording.Events.Codec.(*snapshot)
	s := newSnapshot(own.contents, own.stacks, match.Offset+lead)
	s.hasLog = true

	logged, recorded := logView.Runs[match.Run].Shift(lead), s.recorded()
	spliced := logView.Splice(s.view, match.Run, lead, min(lead, recorded.From))
	if spliced == nil {
		return nil
	}
	joined := s.describe(spliced)
	joined.Name, joined.Replica = log.Name+" + "+recording.Name, log.Replica
	joined.Events = ordering.JoinEvents(log.Events, s.events, lead, [2]string{"log", "recording"})
	joined.EventCount += log.EventCount
	if logView.Safepoints.Len() > 0 {
		joined.StopThreshold = 0
	}
	joined.Notices = slices.Concat(logNotices(log, lead, recorded), s.uncovered(logged), noticesOf(recording, log))
	joined.Hints = slices.DeleteFunc(joined.Hints, func(h model.Hint) bool { return h.Feature != model.ProfileFeature })
	for _, hint := range log.Hints {
		mended := hint.Feature == model.HeapMapFeature && heapmap.Of(joined).Len() > 0 ||
			hint.Feature == model.PausesFeature && joined.Pauses != nil
		if !mended {
			joined.Hints = append(joined.Hints, hint)
		}
	}
	return joined
}

// logNotices leaves out that the log starts late if the recording starts with it or before, since that is then meant.
func logNotices(log *model.Trace, lead model.Time, recorded model.Range) (notices []model.Notice) {
	const slowestStart = 30 * model.Second // of Flight Recorder, in a JVM that is short of processors
	for _, notice := range log.Notices {
		if notice.MissingBefore != nil {
			if *notice.MissingBefore == 0 && notice.Late && recorded.From <= lead+slowestStart {
				continue
			}
			notice.MissingBefore = new(*notice.MissingBefore + lead)
		}
		notices = append(notices, notice)
	}
	if lead > 0 && heapmap.Of(log).Len() > 0 {
		const message = "the recording begins first, so the log's heap map is left out; open the log alone to see it"
		notices = append(notices, model.Notice{Message: message, Harmless: true})
	}
	return notices
}

// noticesOf says which file they are about. Those about the folder that both lie in are given once.
func noticesOf(recording, log *model.Trace) (notices []model.Notice) {
	for _, notice := range recording.Notices {
		if !slices.Contains(log.Notices, notice) {
			notice.Message = recording.Name + ": " + notice.Message
			notices = append(notices, notice)
		}
	}
	return notices
}

// uncovered tells of time on the axis whose pauses neither would have.
func (s *snapshot) uncovered(logged model.Range) []model.Notice {
	recorded := s.recorded()
	gap := max(recorded.From-logged.To, logged.From-recorded.To)
	if !s.runs[0].recordsPauses() {
		gap = max(logged.From-recorded.From, recorded.To-logged.To)
	}
	if gap <= model.Second {
		return nil
	}
	message := fmt.Sprintf("for %s neither the log nor the recording tells of pauses, so some may be missing", gap)
	return []model.Notice{{Message: message, Remedy: "name the log or the recording alone"}}
}
