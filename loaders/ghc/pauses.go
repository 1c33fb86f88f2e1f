package ghc

import (
	"context"
	"iter"
	"strconv"

	"fermata/loaders/ghc/rules"
	"fermata/model"
)

// led returns the collections that the stream led.
func (s *stream) led() *model.Column[collection] {
	if s.process.hasLeaders {
		return &s.collections
	}
	return &s.unrequested
}

// ledInOrder yields the collections of some streams in order of time, each as its leader and its index there.
func ledInOrder(streams []*stream) iter.Seq2[*stream, int] {
	return merged(streams, (*stream).led, func(c collection) model.Time { return c.From })
}

func (s *stream) collection(at int) *collection { return &s.led().Stretch(at, at+1)[0] }

// collectionsIn yields the process's collections that start in r, with their leaders, in no particular order.
func (p *process) collectionsIn(r model.Range) iter.Seq2[*stream, *collection] {
	return func(yield func(*stream, *collection) bool) {
		for _, s := range p.streams {
			led := s.led()
			for i, j := within(led.Len(), r, func(i int) model.Time { return led.At(i).From }); i < j; {
				stretch := led.Stretch(i, j)
				for k := range stretch {
					if !yield(s, &stretch[k]) {
						return
					}
				}
				i += len(stretch)
			}
		}
	}
}

func (p *process) isMajor(c *collection) bool { return c.hasStats && int(c.generation) >= p.oldest }

// pauseKind is what tells one kind of pause from another.
type pauseKind struct {
	generation      uint16
	hasStats, major bool
	cause           rules.Cause
}

func (k pauseKind) describe() model.Kind {
	if !k.hasStats {
		return model.Kind{Name: "GC", Cause: k.cause.String(), Tone: model.ToneGC}
	}
	kind := model.Kind{Name: "Gen " + strconv.Itoa(int(k.generation)), Cause: k.cause.String(), Tone: model.ToneYoung}
	kind.Full = k.major
	if k.major {
		kind.Tone = model.ToneFull
	} else if k.generation > 0 {
		kind.Tone = model.ToneMixed
	}
	return kind
}

// pauseKinds gives collections their kinds in a list. Most have the kind of the one before.
type pauseKinds struct {
	list  *model.Intervals
	last  pauseKind
	id    model.KindID
	known bool
}

func (k *pauseKinds) of(leader *stream, c *collection) model.KindID {
	p := leader.process
	kind := pauseKind{c.generation, c.hasStats, p.isMajor(c), p.causeOf(leader, c)}
	if kind != k.last || !k.known {
		k.last, k.id, k.known = kind, k.list.Intern(kind.describe()), true
	}
	return k.id
}

// leaders finds the collections of a trace, given all its streams. A pause's Ref is its stream and its index there.
type leaders []*stream

func pauseRef(s *stream, at int) int64 { return int64(s.index)<<32 | int64(at) }

func (l leaders) find(pause model.Interval) (leader *stream, at int) {
	return l[pause.Ref>>32], int(uint32(pause.Ref))
}

func (l leaders) pauses() *model.Intervals {
	pauses := &model.Intervals{}
	kinds := pauseKinds{list: pauses}
	for s, at := range ledInOrder(l) {
		c := s.collection(at)
		pauses.Append(model.Interval{Range: c.Range, Kind: kinds.of(s, c), Ref: pauseRef(s, at)})
	}
	add := func(title string, unit model.Unit, cell func(leader *stream, at int) model.Value) {
		ofPause := func(i int) model.Value { return cell(l.find(pauses.At(i))) }
		column := model.TableColumn{Heading: model.Heading{Title: title, Unit: unit}, Cell: ofPause}
		pauses.PauseColumns = append(pauses.PauseColumns, column)
	}
	fromStats := func(title string, unit model.Unit, figure func(*collection) float64) {
		add(title, unit, func(s *stream, at int) model.Value {
			if !s.collection(at).hasStats {
				return model.Value{}
			}
			return unit.Of(figure(s.collection(at)))
		})
	}
	add("Sync", model.UnitDuration, func(s *stream, at int) model.Value { return model.Duration(s.collection(at).sync) })
	fromStats("Copied", model.UnitBytes, func(c *collection) float64 { return float64(c.copied) })
	add("Live", model.UnitBytes, func(s *stream, at int) model.Value { return s.measuredAfter(at, gaugeLive) })
	fromStats("GC threads", model.UnitCount, func(c *collection) float64 { return float64(c.threads) })
	return pauses
}

func (l leaders) describePause(_ context.Context, pause model.Interval) ([]model.Section, error) {
	leader, at := l.find(pause)
	p, c := leader.process, leader.collection(at)
	section := model.Section{Title: "Collection"}
	if p.hasSiblings {
		section.Add("Process", model.Text(p.title))
	}
	section.Add("Led by", model.Text(leader.title()))
	if census := p.censuses.Covered(c.Range); census > 0 {
		section.Add("Of it, heap census", model.Duration(census).With("at most"))
	}
	if c.hasStats {
		section.Add("Copied", model.Bytes(c.copied))
		section.Add("Slop", model.Bytes(c.slop))
		section.Add("Fragmentation", model.Bytes(uint64(c.fragmentationKiB)<<10))
		section.Add("GC threads", model.Count(int(c.threads)))
		var work parallelWork
		work.add(c)
		section.Add("Work balance", model.UnitShare.Of(work.balance()))
	}
	section.Add("Live data after", leader.measuredAfter(at, gaugeLive))
	section.Add("Heap size after", leader.measuredAfter(at, gaugeHeap))
	section.Add("Returned to the system", leader.measuredAfter(at, gaugeReturned))
	return []model.Section{section, capabilityShares(p, c.Range)}, nil
}

// capabilityShares tells how long each capability worked during a collection.
func capabilityShares(p *process, pause model.Range) model.Section {
	const listed = 64
	section := model.Section{Title: "Time spent working"}
	for _, c := range p.caps[:min(len(p.caps), listed)] {
		section.Add(c.title(), model.Duration(c.lane.Totals(pause)[capCollecting-1]))
	}
	return section
}

// measuredAfter returns what the stream measured after one of its collections, and before its next could start.
func (s *stream) measuredAfter(at int, which gauge) model.Value {
	led := s.led()
	after := model.Range{From: led.At(at).From, To: model.Forever}
	if at+1 < led.Len() {
		after.To = led.At(at + 1).From
	}
	i, j := samplesIn(&s.samples[which], after)
	if i == j {
		return model.Value{}
	}
	return model.Bytes(s.samples[which].At(i).bytes)
}

// memory adds up the processes.
func memory(processes []*process, r model.Range) model.Memory {
	var peak, live, limit, rate float64
	most := func(series *model.Series) float64 {
		i, j := series.Within(r)
		extremes := series.Extremes(max(i-1, 0), j)
		return max(extremes.Max, 0)
	}
	for _, p := range processes {
		peak += most(p.heap.size)
		live += most(p.heap.live)
		limit += float64(p.maxHeap)
		counted := p.counted(r)
		if allocating := p.allocatingTime(counted); allocating > 0 {
			rate += float64(p.allocatedIn(counted)) / allocating.Seconds()
		}
	}
	known := func(unit model.Unit, n float64) model.Value {
		if n > 0 {
			return unit.Of(n)
		}
		return model.Value{}
	}
	return model.Memory{
		Peak: known(model.UnitBytes, peak), Limit: known(model.UnitBytes, limit), Live: known(model.UnitBytes, live),
		AllocationRate: known(model.UnitByteRate, rate),
	}
}
