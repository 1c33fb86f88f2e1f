package jvm

import (
	"cmp"
	"slices"
	"time"

	"fermata/loaders/decode"
	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// sequence is parts that were written one after another, by one JVM or by the restarts of one service.
type sequence struct {
	decode.Log // of its first part, for the names
	parts      []*part
	dated      bool
	span       model.Range // on the wall clock: by its dates, or else by the times of its files
}

// separate divides logs among the services that wrote them. The parts of a rotated set stay together unless they were
// written at the same time. Sets are joined if one carries on from the other, or is the restart of the other.
func separate(logs []decode.Log) ([][]int, error) {
	parts := make([]*part, len(logs))
	for i, log := range logs {
		var err error
		parts[i], err = readPart(i, log.SectionReader)
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(parts, func(a, b *part) int {
		return cmp.Or(cmp.Compare(a.date(), b.date()), cmp.Compare(a.first.Uptime, b.first.Uptime))
	})
	sets := divideSets(parts, logs)
	slices.SortStableFunc(sets, func(a, b *sequence) int { return cmp.Compare(a.span.From, b.span.From) })

	var services []*sequence
	for _, set := range sets {
		if service := set.predecessor(services); service != nil {
			service.extend(set)
		} else {
			services = append(services, set)
		}
	}
	groups := make([][]int, len(services))
	for i, service := range services {
		for _, p := range service.parts {
			groups[i] = append(groups[i], p.Part)
		}
	}
	return groups, nil
}

// divideSets puts parts, which are sorted by their start, into one sequence for each set and JVM that wrote to it at
// once. A part that carries on from another joins that one, whatever its name.
func divideSets(parts []*part, logs []decode.Log) []*sequence {
	var sets []*sequence
	isAlone := map[string]bool{}
	for _, log := range logs {
		_, seen := isAlone[log.Set]
		isAlone[log.Set] = !seen
	}
	for _, p := range parts {
		next := newSequence(p, logs[p.Part])
		at := slices.IndexFunc(sets, func(s *sequence) bool { return s.Set == next.Set && !p.collides(s.last()) })
		if at < 0 && (isAlone[next.Set] || next.dated) {
			at = slices.IndexFunc(sets, func(s *sequence) bool { return p.continues(s.last()) })
		}
		if at < 0 {
			sets = append(sets, next)
		} else {
			sets[at].extend(next)
			sets[at].Set = next.Set
		}
	}
	return sets
}

func newSequence(p *part, log decode.Log) *sequence {
	s := &sequence{Log: log, parts: []*part{p}, dated: p.date() != 0}
	length := max(p.last.Uptime-p.first.Uptime, 0)
	switch end := model.Time(log.Modified.UnixNano()); {
	case !s.dated:
		s.span = model.Range{From: end - length, To: end}
	case p.last.Has&scan.HasDate != 0:
		s.span = model.Range{From: p.first.Wall, To: p.last.Wall}
	default:
		s.span = model.Range{From: p.first.Wall, To: p.first.Wall + length}
	}
	return s
}

func (s *sequence) last() *part { return s.parts[len(s.parts)-1] }

func (s *sequence) extend(later *sequence) {
	if later.dated == s.dated {
		s.span = model.Range{From: min(s.span.From, later.span.From), To: max(s.span.To, later.span.To)}
	}
	s.parts = append(s.parts, later.parts...)
}

// predecessor finds the service that s is a restart of: of those that could be, the last to end.
func (s *sequence) predecessor(services []*sequence) *sequence {
	var best *sequence
	for _, service := range services {
		if s.restarts(service) && (best == nil || service.span.To > best.span.To) {
			best = service
		}
	}
	return best
}

func (s *sequence) restarts(earlier *sequence) bool {
	// Files that were copied without their times have all been written at once.
	const copying = model.Time(20 * time.Millisecond)
	overlap := earlier.span.To - s.span.From
	switch apart := s.span.To - earlier.span.To; {
	case s.Series != earlier.Series:
		return false
	case s.dated && earlier.dated:
		return overlap <= 0 || s.parts[0].repeats(earlier.last())
	case s.Numbered || earlier.Numbered:
		return false
	default:
		// Archives keep whole seconds.
		isRounded := s.Modified.Nanosecond() == 0 && earlier.Modified.Nanosecond() == 0
		return overlap <= 0 || isRounded && overlap <= 2*model.Second || max(apart, -apart) < copying
	}
}

// date is the wall clock at the part's first stamp, or zero if it has no dates.
func (p *part) date() model.Time {
	if p.first.Has&scan.HasDate == 0 {
		return 0
	}
	return p.first.Wall
}

// collides reports whether p begins before a part that began earlier has ended, and so is another JVM's.
func (p *part) collides(earlier *part) bool {
	if p.first.Has&earlier.last.Has&scan.HasDate == 0 || earlier.last.Wall-p.first.Wall <= model.Second/10 {
		return false
	}
	clockWasSet := !p.starts && p.first.Has&earlier.last.Has&scan.HasUptime != 0 && p.first.Uptime >= earlier.last.Uptime
	return !clockWasSet && !p.repeats(earlier)
}

// continues reports whether p is sure to take up where another part ends.
func (p *part) continues(earlier *part) bool {
	gap := p.first.Uptime - earlier.last.Uptime
	if p.starts || earlier.exits || p.first.Has&earlier.last.Has&scan.HasUptime == 0 || gap < -hotspot.Rounding {
		return false
	}
	isDated := p.first.Has&earlier.last.Has&scan.HasDate != 0
	if drift := p.first.Wall - earlier.last.Wall - gap; isDated && max(drift, -drift) > 10*hotspot.Rounding {
		return false
	}
	if p.firstID == hotspot.NoID || earlier.lastID == hotspot.NoID {
		return isDated
	}
	return p.firstID > 0 && p.firstID >= earlier.lastID && p.firstID <= earlier.highestID+2
}
