package rules

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"fermata/model"
)

// group sums some collections.
type group struct {
	model.Delays[Collection]
	sync    model.Time // the ordinary waits for capabilities, which are a fixed cost of collecting
	copied  float64
	squares float64 // of what each copied
}

func (g *group) add(c Collection) {
	g.Add(c, c.Length())
	if c.Sync < LongWait {
		g.sync += c.Sync
	}
	g.copied += float64(c.Copied)
	g.squares += float64(c.Copied) * float64(c.Copied)
}

// major is a collection of the oldest generation, which alone measures the live data.
type major struct {
	Collection
	live float64
}

// facts is what the rules of the collector and the heap know of a range. Their advice follows from it alone.
type facts struct {
	Runtime
	over     model.Range
	episodes []model.Range
	busy     model.Time // the episodes together
	stopped  model.Time // in them

	all        group
	by         [causes]group
	parallel   group
	young, old group   // those that allocation brought about
	majors     []major // in order of time
	peakLive   float64
	allocated  float64
}

// knownFacts keeps the facts of the latest range, which all rules ask for at once.
type knownFacts struct {
	mutex  sync.Mutex
	latest *facts
}

func (s scope) facts() *facts {
	s.known.mutex.Lock()
	defer s.known.mutex.Unlock()
	if s.known.latest == nil || s.known.latest.over != s.Range {
		s.known.latest = s.factsOf(s.Range)
	}
	return s.known.latest
}

func (s scope) factsOf(r model.Range) *facts {
	f := &facts{Runtime: s.ghc.Runtime(), over: r, allocated: float64(s.ghc.Allocated(r))}
	f.episodes = s.ghc.Episodes(r, s.Process.Stops)
	if len(f.episodes) == 0 {
		f.episodes = []model.Range{r}
	}
	for _, episode := range f.episodes {
		f.busy += episode.Length()
		f.stopped += s.Process.Stops.Lost(episode)
	}
	for c := range s.ghc.Collections(r) {
		f.all.add(c)
		f.by[c.Cause].add(c)
		switch {
		case c.Cause > CauseNursery:
		case c.Major:
			f.old.add(c)
		default:
			f.young.add(c)
		}
		if c.Threads > 1 {
			f.parallel.add(c)
		}
		if c.Major {
			f.majors = append(f.majors, major{Collection: c})
		}
	}
	live, _ := s.ghc.LiveData()
	f.measureMajors(live)
	return f
}

// measureMajors gives each major collection the sample that follows it, and drops those that have none.
func (f *facts) measureMajors(live *model.Series) {
	slices.SortFunc(f.majors, func(a, b major) int { return cmp.Compare(a.From, b.From) })
	until := model.Forever
	for k, m := range slices.Backward(f.majors) {
		f.majors[k].live = math.NaN()
		i, j := live.Within(model.Range{From: m.From, To: until})
		if i < j {
			_, f.majors[k].live = live.Sample(i)
		}
		until = m.From
	}
	f.majors = slices.DeleteFunc(f.majors, func(m major) bool { return math.IsNaN(m.live) })
	for _, m := range f.majors {
		f.peakLive = max(f.peakLive, m.live)
	}
}

// allocating is the time that went on the collections that allocation brought about.
func (f *facts) allocating() model.Time {
	return f.young.Total + f.young.sync + f.old.Total + f.old.sync
}

// share is the part of the working time that a time takes.
func (f *facts) share(t model.Time) float64 { return min(float64(t)/float64(max(f.busy, 1)), 1) }

// portion words a share of the working time, which is the range unless the program was idle for some of it.
func (s scope) portion(f *facts, t model.Time) string {
	if s.workedThroughout(f) {
		return s.Portion(t)
	}
	share := model.UnitShare.Of(f.share(t)).String()
	if f.over != s.Range {
		return share + " of a stretch of " + f.busy.String()
	}
	return share + " of the " + f.busy.String() + " in which it worked"
}

// shareOfWork is the share that portion words.
func (s scope) shareOfWork(f *facts, t model.Time) float64 {
	if s.workedThroughout(f) {
		return s.Share(t)
	}
	return f.share(t)
}

func (s scope) workedThroughout(f *facts) bool { return s.Share(f.busy) > 0.95 }

// severity is a warning, or critical from half of the working time.
func (f *facts) severity(cost model.Time) model.Severity {
	if f.share(cost) >= 0.5 {
		return model.Critical
	}
	return model.Warning
}

// stopsFor tells the stops that went mostly on collecting for one of some causes.
func (s scope) stopsFor(wanted ...Cause) func(model.Stop) bool {
	return func(stop model.Stop) bool {
		var collecting model.Time
		for c := range s.ghc.Collections(stop.Range) {
			if slices.Contains(wanted, c.Cause) {
				collecting += c.Length()
			}
		}
		return collecting > stop.Length()/2
	}
}
