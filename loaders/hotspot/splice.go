package hotspot

import (
	"cmp"
	"slices"
	"time"

	"fermata/model"
)

// Splice returns the log with what only a recording of one of its runs knows: facts, flags, and all that lies before
// and after it. The recording is on the new axis already, on which the log is later by lead. That begins at start.
// It returns nil if pauses would be lost, since only a log of one run can take more.
func (log *View) Splice(recording *View, run int, lead, start model.Time) *View {
	s := splicer{log: log, recording: recording, lead: lead, logged: log.Runs[run].Shift(lead)}
	s.findEdges(run)
	first, end := recording.Pauses.Starting(s.twinned)
	addsPauses := end-first < recording.Pauses.Len()
	if addsPauses && len(log.Runs) > 1 {
		return nil
	}
	v := new(*log)
	addsStops := log.Safepoints.Len() == 0 && recording.Safepoints.Len() > 0
	if len(log.Runs) == 1 && (lead > 0 || addsPauses || addsStops || s.hasMore()) {
		v = s.rewrite()
	}
	v.Runs, v.start = slices.Clone(log.Runs), start
	v.Runs[run].learn(&recording.Runs[0], lead)
	if len(v.Runs) == 1 {
		v.Runs[0].Collections = v.Collections.Len()
	}
	v.heapMap = recording.heapMap
	if lead == 0 && log.heapMap.Len() > 0 { // a heap map cannot be moved
		v.heapMap = log.heapMap
	}
	return v
}

// learn completes a log's run from a recording's.
func (r *Run) learn(recorded *Run, lead model.Time) {
	r.To = max(r.To+lead, recorded.To)
	r.Uptime = max(r.Uptime-lead, 0)
	if r.Wall.IsZero() {
		r.Wall = recorded.Wall.Add(time.Duration(r.From - recorded.From))
	} else {
		r.Wall = r.Wall.Add(-time.Duration(lead))
	}
	r.facts = slices.Clip(r.facts)
	for _, f := range recorded.facts {
		r.AddFact(f.name, f.value)
	}
	if r.flags == nil {
		r.flags = recorded.flags
	}
	r.NoteCollector(recorded.Collector)
	r.RegionSize = cmp.Or(r.RegionSize, recorded.RegionSize)
	r.HeapLimit = cmp.Or(r.HeapLimit, recorded.HeapLimit)
	r.Memory = cmp.Or(r.Memory, recorded.Memory)
	r.PauseTarget = cmp.Or(r.PauseTarget, recorded.PauseTarget)
}

// splicer tells a Writer of a log, and of the parts of a recording around it.
type splicer struct {
	*Writer
	log, recording *View
	lead           model.Time
	logged         model.Range // what the log covers
	twinned        model.Range // the recording's pauses that start in here are in the log

	steps   Schedule
	origins []origin // by collection
}

// origin is where a collection was taken from.
type origin struct {
	view  *View
	index int
}

// findEdges goes by the twins of the log's first and last pause, since the two clocks differ a little.
func (s *splicer) findEdges(run int) {
	first, end := s.log.Pauses.Starting(s.log.RunRange(run))
	if first == end {
		return
	}
	from, to := s.log.Pauses.StartAt(first)+s.lead, s.log.Pauses.StartAt(end-1)+s.lead
	s.twinned = model.Range{From: s.twinStart(first, from), To: s.twinStart(end-1, to) + 1}
}

// twinStart returns where the recording has a pause of the log or, if it has not, where the log has.
func (s *splicer) twinStart(pause int, at model.Time) model.Time {
	const mostDrift = model.Second
	logged := s.log.CollectionOfPause(pause)
	id, slack := s.log.IdAt(logged.Index), mostDrift
	if id == NoID {
		slack = clockSlack
	}
	start := at
	for c := range s.recording.In(model.Range{From: at - slack, To: at + slack}) {
		same := id == NoID || s.recording.IdAt(c.Index) == id && c.Class.Category == logged.Class.Category
		if same && c.Class.Category != CategoryConcurrent && distance(c.From, at) <= slack {
			start, slack = c.From, distance(c.From, at)
		}
	}
	return start
}

// isOutside reports whether something that is logged as it ends cannot be in the log.
func (s *splicer) isOutside(end model.Time) bool {
	return end < s.logged.From-clockSlack || end > s.logged.To+clockSlack
}

// hasMore reports whether the recording has stops after the log's end.
func (s *splicer) hasMore() bool {
	stops := s.recording.Stops
	return stops != nil && stops.List.End() > s.logged.To+clockSlack
}

func (s *splicer) rewrite() *View {
	s.Writer = NewWriter()
	s.Secrets = s.log.Secrets
	s.StartRun(0)
	s.planCollections(s.log, s.lead, func(*Collection) bool { return true })
	s.planCollections(s.recording, 0, func(c *Collection) bool {
		if c.Class.Category == CategoryConcurrent {
			return s.isOutside(c.From)
		}
		return !s.twinned.Contains(c.From)
	})
	s.planLoggedSafepoints()
	s.planRecordedSafepoints()
	s.planRest(s.log, s.lead, func(model.Time) bool { return true })
	s.planRest(s.recording, 0, s.isOutside)
	s.steps.Run()
	s.Holds |= s.log.Holds&^HoldsRegions | s.recording.Holds&HoldsStart
	if s.Collections.workEnds.Len() > s.log.Collections.workEnds.Len() {
		s.Holds |= s.recording.Holds & HoldsHiddenAllocation
	}
	v, origins := s.View(true), s.origins
	v.ReadCloseup = func(i int) (*Closeup, error) { return origins[i].view.ReadCloseup(origins[i].index) }
	return v
}

func (s *splicer) planCollections(v *View, shift model.Time, wanted func(*Collection) bool) {
	for c := range v.In(model.Everything()) {
		if from := (origin{v, c.Index}); wanted(c) {
			s.steps.At(int64(c.From+shift), func() { s.copyCollection(from, shift) })
		}
	}
}

func (s *splicer) copyCollection(from origin, shift model.Time) {
	s.origins = append(s.origins, from)
	v := from.view
	c := v.Collection(from.index)
	span, id := v.SpanAt(c.Index).Shift(shift), v.IdAt(c.Index)
	class := *c.Class
	class.id, class.index = 0, 0
	if class.Category == CategoryConcurrent {
		s.AddConcurrentCollection(ConcurrentCollection{span, s.InternClass(class), id, c.Heap, c.allocated, c.freed})
		return
	}
	pause := Pause{Range: span, Class: s.InternClass(class), ID: id, Heap: c.Heap, Phases: v.storedPhases(&c)}
	if c.Detail.isGiven {
		pause.Detail = new(*c.Detail)
		for age := range int(c.Detail.ageCount) {
			pause.Ages = append(pause.Ages, v.Ages.At(c.Detail.firstAge+age))
		}
	}
	s.AddPause(pause)
}

// safepoint returns one as it was added, and the last pause that it holds, if any.
func (s *store) safepoint(i int) (point Safepoint, lastPause model.Range) {
	row, stop := s.safepointAt(i)
	first, end := int(s.safepointLog.firstPauses.At(i)), int(s.safepointLog.pauseEnds.At(i))
	if first < end {
		lastPause = s.Pauses.At(end - 1).Range
	}
	operation := s.Safepoints[0].Kinds[stop.Kind].Cause
	return Safepoint{stop.Range, TimeToReach(stop), operation, row == RowCollector, end - first}, lastPause
}

// planSafepoint puts it right after the last pause that it holds, wherever its stamps would.
func (s *splicer) planSafepoint(point Safepoint, lastPause model.Range, shift model.Time, late []string) {
	point.Range = point.Shift(shift)
	at := point.From
	if point.Pauses > 0 {
		at = lastPause.From + shift
	}
	s.steps.At(int64(at), func() {
		for _, name := range late {
			s.AddLateThread(name)
		}
		point.Pauses = min(point.Pauses, s.Pauses.Len()-s.pausesHeld)
		s.AddSafepoint(point)
	})
}

func (s *splicer) planLoggedSafepoints() {
	for i := range s.log.Safepoints.Len() {
		point, lastPause := s.log.safepoint(i)
		s.planSafepoint(point, lastPause, s.lead, s.log.lateThreadsOf(i))
	}
}

// planRecordedSafepoints takes those that the log has not, which is all of them if it was not told to log any.
func (s *splicer) planRecordedSafepoints() {
	wantsAll := s.log.Safepoints.Len() == 0
	for i := range s.recording.Safepoints.Len() {
		point, lastPause := s.recording.safepoint(i)
		switch {
		case point.Pauses == 0 && (wantsAll || s.isOutside(point.To)):
			s.planSafepoint(point, lastPause, 0, nil)
		case point.Pauses > 0 && !s.twinned.Contains(lastPause.From):
			s.planSafepoint(point, lastPause, 0, nil)
		case point.Pauses > 0 && wantsAll:
			twin, _ := s.log.nearestPause(lastPause.From - s.lead)
			s.planSafepoint(point, lastPause, twin.From+s.lead-lastPause.From, nil)
		}
	}
}

// planRest takes the concurrent work, stalls, pacing and samples whose ends are wanted.
func (s *splicer) planRest(v *View, shift model.Time, wanted func(end model.Time) bool) {
	plan := func(end model.Time, tell func()) {
		if wanted(end + shift) {
			s.steps.At(int64(end+shift), tell)
		}
	}
	for _, list := range []*rows{&v.Cycles, &v.Concurrent} {
		for row := range list {
			for _, work := range list[row].In(model.Everything()) {
				plan(work.To, func() {
					named := list[0].Kinds[work.Kind]
					kind := s.InternWork(named.Name, named.Cause, list == &v.Cycles)
					kind.Nested = row > 0
					s.AddWork(kind, work.Shift(shift), loggedLength(work))
				})
			}
		}
	}
	for _, stall := range v.Stalls.Between(0, v.Stalls.Len()) {
		plan(stall.To, func() { s.Stalls.Append(Stall{stall.Shift(shift), stall.FullLength, stall.Thread, stall.Reason}) })
	}
	for _, report := range v.pacing.Between(0, v.pacing.Len()) {
		plan(report.To, func() { s.pacing.Append(pacingReport{report.Shift(shift), report.paced}) })
	}
	samples := func(series *model.Series, add func(model.Time, float32)) {
		for i := range series.Len() {
			at, size := series.Sample(i)
			plan(at, func() { add(at+shift, float32(size)) })
		}
	}
	samples(&v.old, s.SampleOld)
	samples(&v.live, s.SampleLive)
}
