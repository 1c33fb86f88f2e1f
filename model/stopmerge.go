package model

// WithStalls returns the stops together with the time in which any thread waited for memory. Stalls may overlap one
// another and the stops. Whatever overlaps becomes one stop, and only the time that no stop explains is allocation.
func (s *Stops) WithStalls(stalls *Intervals) *Stops {
	if stalls.Len() == 0 {
		return s
	}
	return s.merged(stalls)
}

// stopMember is a stop or a stall on its way into a merged stop.
type stopMember struct {
	Range
	kind    *Kind
	ref     int64
	parts   StopParts
	isStall bool
}

func (s *Stops) merged(stalls *Intervals) *Stops {
	merger := stopMerger{stops: &Stops{pacing: s.pacing, paced: s.paced}}
	for i, j := 0, 0; i < s.Len() || j < stalls.Len(); {
		if j == stalls.Len() || i < s.Len() && s.List.StartAt(i) <= stalls.StartAt(j) {
			stop := s.List.At(i)
			merger.add(stopMember{stop.Range, s.List.KindAt(i), stop.Ref, s.PartsAt(i), false})
			i++
		} else {
			merger.add(stopMember{Range: stalls.At(j).Range, kind: stalls.KindAt(j), isStall: true})
			j++
		}
	}
	merger.flush()
	return merger.stops
}

// stopMerger joins members that overlap. They come in the order of their starts.
type stopMerger struct {
	stops *Stops

	open       Range      // of the stop being joined
	parts      StopParts  // of that stop, without its stalls
	longest    stopMember // it gives the stop its kind
	stoppedEnd Time       // the latest end of a member that is not a stall
}

func (m *stopMerger) add(member stopMember) {
	if m.longest.kind == nil || member.From >= m.open.To {
		m.flush()
		m.open = member.Range
		m.parts = StopParts{}
		m.longest = member
	}
	m.open.To = max(m.open.To, member.To)
	if member.Length() > m.longest.Length() {
		m.longest = member
	}
	if member.isStall {
		return
	}
	// Only bare pauses can overlap one another, so what is counted twice is always GC.
	member.parts.GC -= Range{member.From, min(member.To, m.stoppedEnd)}.Length()
	m.parts = m.parts.Plus(member.parts)
	m.stoppedEnd = max(m.stoppedEnd, member.To)
}

func (m *stopMerger) flush() {
	if m.longest.kind == nil {
		return
	}
	m.parts.Allocation += m.open.Length() - m.parts.Total()
	kind := *m.longest.kind
	if m.longest.isStall {
		kind.Tone = ToneSafepoint
		kind.NoPause = true
	}
	m.stops.Append(m.open.From, m.parts, m.stops.List.Intern(kind), m.longest.ref)
}
