package model

// WithStalls returns the stops together with the time in which any thread waited for memory. Stalls may overlap one
// another and the stops. Whatever overlaps becomes one stop, and only the time that no stop explains is allocation.
func (s *Stops) WithStalls(stalls *Intervals) *Stops {
	if stalls.Len() == 0 {
		return s
	}
	return s.merged(stalls)
}

func (s *Stops) merged(stalls *Intervals) *Stops {
	merger := StopMerger{stops: Stops{pacing: s.pacing, paced: s.paced}}
	for i, j := 0, 0; i < s.Len() || j < stalls.Len(); {
		if j == stalls.Len() || i < s.Len() && s.List.StartAt(i) <= stalls.StartAt(j) {
			merger.Add(s, i)
			i++
			continue
		}
		kind := *stalls.KindAt(j)
		kind.Tone, kind.NoPause = ToneSafepoint, true
		merger.cover(stalls.At(j).Range, kind, 0)
		j++
	}
	return merger.Finish()
}

// StopMerger makes one stop of those that overlap, with the kind and the Ref of the longest. The zero value is ready.
type StopMerger struct {
	stops Stops

	isOpen     bool
	open       Range     // of the stop being joined
	parts      StopParts // of that stop, without its stalls
	longest    Time
	kind       Kind
	ref        int64
	stoppedEnd Time // the latest end of a member that is not a stall
}

// Add takes in stop i of a list. Stops come in the order of their starts.
func (m *StopMerger) Add(list *Stops, i int) {
	stop := list.List.At(i)
	m.cover(stop.Range, *list.List.KindAt(i), stop.Ref)
	fresh := Range{max(stop.From, m.stoppedEnd), stop.To}
	m.parts = m.parts.Plus(list.PartsAt(i).last(fresh.Length()))
	m.stoppedEnd = max(m.stoppedEnd, stop.To)
}

func (m *StopMerger) cover(r Range, kind Kind, ref int64) {
	if !m.isOpen || r.From >= m.open.To {
		m.flush()
		m.isOpen, m.open = true, r
		m.parts, m.longest = StopParts{}, -1
	}
	m.open.To = max(m.open.To, r.To)
	if r.Length() > m.longest {
		m.longest, m.kind, m.ref = r.Length(), kind, ref
	}
}

func (m *StopMerger) flush() {
	if m.isOpen {
		m.parts.Allocation += m.open.Length() - m.parts.Total()
		m.stops.Append(m.open.From, m.parts, m.stops.List.Intern(m.kind), m.ref)
	}
}

// Finish returns the merged stops, and ends the merger's use.
func (m *StopMerger) Finish() *Stops {
	m.flush()
	return &m.stops
}
