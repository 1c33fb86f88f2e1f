package ghc

import (
	"context"
	"iter"
	"strconv"

	"fermata/loaders/ghc/rules"
	"fermata/model"
)

// led returns the collections that one of the process's streams led.
func (p *process) led(s *stream) *model.Column[collection] {
	if p.hasLeaders {
		return &s.collections
	}
	return &s.unrequested
}

// collectionsIn yields the process's collections that start in r, with their leaders, in no particular order.
func (p *process) collectionsIn(r model.Range) iter.Seq2[*stream, *collection] {
	return func(yield func(*stream, *collection) bool) {
		for _, s := range p.streams {
			led := p.led(s)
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

func (k *pauseKinds) of(p *process, leader *stream, c *collection) model.KindID {
	kind := pauseKind{c.generation, c.hasStats, p.isMajor(c), p.causeOf(leader, c)}
	if kind != k.last || !k.known {
		k.last, k.id, k.known = kind, k.list.Intern(kind.describe()), true
	}
	return k.id
}

// mergePauses lists the collections of all capabilities. A pause's Ref is its stream and its index there.
func (s *snapshot) mergePauses() *model.Intervals {
	pauses := &model.Intervals{}
	kinds := pauseKinds{list: pauses}
	led := func(st *stream) *model.Column[collection] { return s.owners[st.index].led(st) }
	for st, at := range merged(s.streams, led, func(c collection) model.Time { return c.From }) {
		c := &led(st).Stretch(at, at+1)[0]
		pauses.Append(model.Interval{Range: c.Range, Kind: kinds.of(s.owners[st.index], st, c), Ref: pauseRef(st, at)})
	}
	pauses.PauseColumns = s.pauseColumns(pauses)
	return pauses
}

func (s *snapshot) pauseColumns(pauses *model.Intervals) (columns []model.TableColumn) {
	add := func(title string, unit model.Unit, cell func(model.Interval, collection) model.Value) {
		ofPause := func(i int) model.Value {
			pause := pauses.At(i)
			leader := s.streams[pause.Ref>>32]
			return cell(pause, s.owners[leader.index].led(leader).At(int(uint32(pause.Ref))))
		}
		columns = append(columns, model.TableColumn{Heading: model.Heading{Title: title, Unit: unit}, Cell: ofPause})
	}
	fromStats := func(c collection, value model.Value) model.Value {
		if !c.hasStats {
			return model.Value{}
		}
		return value
	}
	add("Sync", model.UnitDuration, func(_ model.Interval, c collection) model.Value { return model.Duration(c.sync) })
	add("Copied", model.UnitBytes, func(_ model.Interval, c collection) model.Value {
		return fromStats(c, model.Bytes(c.copied))
	})
	add("Live", model.UnitBytes, func(pause model.Interval, _ collection) model.Value {
		return s.measuredAfter(pause, gaugeLive)
	})
	add("GC threads", model.UnitCount, func(_ model.Interval, c collection) model.Value {
		return fromStats(c, model.Count(int(c.threads)))
	})
	return columns
}

func (s *snapshot) describePause(_ context.Context, pause model.Interval) ([]model.Section, error) {
	leader := s.streams[pause.Ref>>32]
	p := s.owners[leader.index]
	c := p.led(leader).At(int(uint32(pause.Ref)))
	section := model.Section{Title: "Collection"}
	if len(s.processes) > 1 {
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
		work.add(&c)
		section.Add("Work balance", model.UnitShare.Of(work.balance()))
	}
	for _, fact := range []struct {
		name  string
		gauge gauge
	}{{"Live data after", gaugeLive}, {"Heap size after", gaugeHeap}, {"Returned to the system", gaugeReturned}} {
		section.Add(fact.name, s.measuredAfter(pause, fact.gauge))
	}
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

// measuredAfter returns what a pause's leader measured after it, and before its next could start.
func (s *snapshot) measuredAfter(pause model.Interval, which gauge) model.Value {
	leader := s.streams[pause.Ref>>32]
	led, at := s.owners[leader.index].led(leader), int(uint32(pause.Ref))
	after := model.Range{From: led.At(at).From, To: model.Forever}
	if at+1 < led.Len() {
		after.To = led.At(at + 1).From
	}
	i, j := samplesIn(&leader.samples[which], after)
	if i == j {
		return model.Value{}
	}
	return model.Bytes(leader.samples[which].At(i).bytes)
}

// memory adds up the processes.
func (s *snapshot) memory(r model.Range) model.Memory {
	var peak, live, limit, rate float64
	most := func(series *model.Series) float64 {
		i, j := series.Within(r)
		extremes := series.Extremes(max(i-1, 0), j)
		return max(extremes.Max, 0)
	}
	for i, p := range s.processes {
		peak += most(s.heaps[i].size)
		live += most(s.heaps[i].live)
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
