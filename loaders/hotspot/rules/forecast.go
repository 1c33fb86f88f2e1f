package rules

import (
	"cmp"
	"math"
	"slices"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// outcome is what the recorded work should cost with other flags.
type outcome struct {
	pauses float64
	cost   float64 // in nanoseconds
}

func (o *outcome) add(pauses, each float64) {
	o.pauses += pauses
	o.cost += pauses * each
}

// keep adds collections that the flags do nothing about.
func (o *outcome) keep(groups ...*group) {
	for _, g := range groups {
		o.pauses += float64(g.Count)
		o.cost += float64(g.Total)
	}
}

// shareWith is the share of the working time, which shrinks too, that the pauses should take.
func (f *facts) shareWith(o outcome) float64 {
	now := f.busy.share()
	then := now * o.cost / float64(max(f.paused, 1))
	return then / max(then+1-now, 0.01)
}

// forecast sets an outcome beside what was recorded.
func (f *facts) forecast(o outcome) *model.Forecast {
	if f.elapsed == 0 || f.paused == 0 || f.allocated == 0 || f.run.OpenJ9 { // which sizes its spaces in another way
		return nil
	}
	i, j := f.Pauses.Starting(f.r)
	const fewest = 10
	if j-i < fewest && !f.hasStart() {
		return nil // a scrap of a log tells too little of the work
	}
	return &model.Forecast{
		Collections: int(math.Round(o.pauses)), GCShare: min(f.shareWith(o), f.busy.share()), CollectionsNow: j - i,
		GCShareNow: f.busy.share(),
	}
}

// tail estimates what was allocated after the last collection. Only a detailed unified log tells when the JVM ended.
func (f *facts) tail() float64 {
	const recent = 4 // collections
	from := max(f.end-recent, f.first)
	var largest float64
	for i := from; i < f.end; i++ {
		largest = max(largest, f.Allocated(i, i+1))
	}
	if largest == 0 || f.run.Predates(9) || f.Holds&hotspot.HoldsSpaces == 0 {
		return largest / 2
	}
	before := model.Range{From: f.r.From, To: f.SpanAt(f.end - 1).To}
	if from > f.first {
		before.From = f.SpanAt(from - 1).To
	}
	after := model.Range{From: before.To, To: f.r.To}.Clip(f.Extent())
	running := max(before.Length()-f.Pauses.Covered(before), 1)
	return min(f.Allocated(from, f.end)*float64(after.Length())/float64(running), largest)
}

func (f *facts) allocatedFrom(i int) float64 { return f.Allocated(i, f.end) + f.tail() }

// outcomeOf counts how often the same allocation fills the new eden, and what that promotes fills the old room.
func (f *facts) outcomeOf(plan sizes) (o outcome) {
	eden := f.edenOf(plan)
	young, _ := f.edensOf(plan).fill(f.allocatedFrom(f.first))
	o.add(young, f.youngCostWith(eden))
	o.cost += f.loadingCost(young, eden)
	survivorSpace := eden / 8
	promoted := young * max(f.survivorsOf(eden)-survivorSpace, 0)
	old := math.Floor(promoted / max(plan.heap-eden-2*survivorSpace-f.live.Bytes, plan.heap/10))
	if f.marksConcurrently() {
		o.add(pausesOfMarking*old, float64(model.Millisecond))
	} else {
		o.add(old, float64(f.full.Total)/float64(max(f.full.Count, 1)))
	}
	o.keep(&f.explicit, &f.inspections, &f.metaspace)
	return o
}

// loadingCost is what some young pauses spend on the data that the program loaded. That goes from one survivor space to
// the other until it is old enough, unless it does not fit.
func (f *facts) loadingCost(pauses, eden float64) float64 {
	survivorSpace, loaded := eden/8, f.young.loaded
	copies := 1 + min(survivorSpace/max(loaded, 1), 1)
	if loaded+f.survivorsOf(eden) < survivorSpace/2 {
		copies = hotspot.MaxAge
	}
	return min(copies, pauses) * max(loaded-f.survivorsOf(eden), 0) * f.young.perByte
}

// pausesOfMarking is how many pauses a cycle of G1 or CMS adds to the young ones.
const pausesOfMarking = 2

// outcomeUpTo is what was recorded before the first of some collections, whose index it returns. No cure for them
// changes that.
func (f *facts) outcomeUpTo(forced *group) (o outcome, first int) {
	i, j := f.Pauses.Starting(model.Range{From: f.r.From, To: forced.span.From})
	return outcome{float64(j - i), float64(f.Pauses.Sum(i, j))}, f.Search(forced.span.From)
}

// forecastWithout counts the pauses that are left when some no longer happen. Each of those emptied eden early.
func (f *facts) forecastWithout(forced *group) *model.Forecast {
	if f.isConcurrent() {
		return nil
	}
	o, first := f.outcomeUpTo(forced)
	edens := f.undisturbedEdens(first)
	allocated := f.allocatedFrom(first)
	if f.hasFixedGenerations() {
		// Each time they also counted the unused part of a thread's allocation buffer, which is a fiftieth of eden.
		allocated = max(allocated-0.4*float64(forced.full)*edens[0]/50, 0)
	}
	young, edens := edens.fill(allocated)
	o.add(young, f.youngCostWith(edens[0]))
	o.cost += f.loadingCost(young, edens[0])
	for _, other := range []*group{&f.full, &f.explicit, &f.inspections, &f.metaspace} {
		if other != forced && other.span.To > forced.span.From {
			o.keep(other)
		}
	}
	return f.forecast(o)
}

// forecastConcurrentCalls counts a young pause and a marking cycle for each call of System.gc(), and the young pauses
// between the calls.
func (f *facts) forecastConcurrentCalls() *model.Forecast {
	asked := &f.explicit
	o, first := f.outcomeUpTo(asked)
	edens := f.undisturbedEdens(first)
	if f.uses(hotspot.G1) && !f.run.Predates(12) && f.young.count > asked.Count/2 {
		edens = edenSizes{f.young.usualEden} // a cycle shrinks the heap as a Full GC does
	}
	calls := f.callsWhenConcurrent(edens[0])
	between := f.allocatedFrom(first) / calls
	for range int(calls) {
		young, rest := edens.fill(between)
		edens = rest.next()
		o.add(young+1, f.youngCostWith(min(between, edens[0])))
		o.add(pausesOfMarking, float64(model.Millisecond))
	}
	o.cost += f.loadingCost(1, edens[0])
	o.keep(&f.inspections, &f.metaspace)
	forecast := f.forecast(o)
	if forecast != nil { // the caller waits for each cycle, so the run is hardly shorter
		forecast.GCShare = forecast.GCShareNow * min(o.cost/float64(f.paused), 1)
	}
	return forecast
}

// callsWhenConcurrent is how often System.gc() will be called. Calls that follow the work stay as many. A timer makes
// fewer: the program now goes on while each call lasts, and so ends sooner.
func (f *facts) callsWhenConcurrent(eden float64) float64 {
	var gaps, periods, work []float64
	var previous hotspot.Collection
	for c := range f.Where(f.r, func(c *hotspot.Class) bool { return c.Requested && c.Full }) {
		if previous.Class != nil {
			gaps = append(gaps, float64(c.From-previous.Span().To))
			periods = append(periods, float64(c.From-previous.From))
			work = append(work, f.Allocated(previous.Index+1, c.Index+1))
		}
		previous = *c
	}
	calls := float64(len(gaps) + 1)
	if len(gaps) < 3 {
		return calls
	}
	// A timer keeps round times, and keeps them however much work is done. A steady program can show either by chance.
	var certainty float64
	if keepsTime(gaps) || keepsTime(periods) {
		certainty = 0.5
	}
	uneven, unsteady := spread(work, mebibyte), min(spread(gaps, 0), spread(periods, 0))
	switch {
	case uneven > max(2*unsteady, 0.1):
		certainty = 1
	case uneven > min(unsteady, 0.1):
		certainty += 0.5
	}
	gap := quantile(gaps, 0.5)
	cycle := float64(f.explicit.Total) / calls // marking takes about as long as a Full GC
	if f.uses(hotspot.CMS) {
		// Its remark waits for the next young pause, or for five seconds.
		cycle += min(gap*eden/max(quantile(work, 0.5), 1), float64(5*model.Second))
	}
	return math.Ceil(calls * math.Pow(gap/(gap+cycle), certainty))
}

// keepsTime reports whether the shorter of some times are all just over the same round number of milliseconds.
func keepsTime(times []float64) bool {
	const round, millisecond = float64(10 * model.Millisecond), float64(model.Millisecond)
	usual := quantile(times, 0.4)
	set := round * math.Floor((usual+millisecond)/round)
	return set >= 2*round && usual-set <= 2*millisecond && quantile(times, 0.1) >= set-millisecond
}

// spread is how much values differ beyond their rounding, as a share of their median.
func spread(values []float64, rounding float64) float64 {
	return max(quantile(values, 0.85)-quantile(values, 0.15)-rounding, 0) / max(quantile(values, 0.5), 1)
}

// forecastMarking counts a cycle whenever promotion has brought the old generation from the live set up to a threshold.
func (f *facts) forecastMarking(threshold, live float64) *model.Forecast {
	y := &f.young
	if y.eden == 0 {
		return nil
	}
	// What is promoted while a cycle runs outlives it. The cycle takes three young pauses, or two under CMS.
	lasts := 3.0
	if f.uses(hotspot.CMS) {
		lasts = 2
	}
	period := max((threshold-live)/max(y.promoted, 1)+lasts/2, lasts)
	young := f.allocated / y.usualEden
	if f.uses(hotspot.G1) && !y.isFixed && len(y.steady) > 0 {
		var allocated float64
		period, allocated = f.periodOfG1(threshold, live)
		young = min(period*f.allocated/allocated, float64(f.Count(f.r, (*hotspot.Class).Evacuates)))
	}
	cycles := math.Floor(max(young-live/y.usualEden, 0) / period)
	if f.full.Count+f.unevacuated.Count == 0 { // the threshold is being raised, and cycles freed next to nothing
		cycles = min(cycles, math.Floor(max(young*y.promoted-threshold, 0)/max(threshold-live, mebibyte)))
	}
	var o outcome
	o.add(young, cmp.Or(y.cost, float64(y.length)))
	o.add(pausesOfMarking*cycles, float64(model.Millisecond))
	o.keep(&f.explicit, &f.inspections, &f.metaspace)
	return f.forecast(o)
}

// periodOfG1 follows G1 from one marking cycle to the next. It shrinks eden as the heap fills, so each young pause is
// taken to be like the recorded one that found the heap about as full.
func (f *facts) periodOfG1(threshold, live float64) (young, allocated float64) {
	at := func(level float64) youngPause {
		return slices.MinFunc(f.young.steady, func(a, b youngPause) int {
			return cmp.Compare(math.Abs(a.left-a.promoted-level), math.Abs(b.left-b.promoted-level))
		})
	}
	const mostSteps = 100
	level := live + 2*at(live+at(live).promoted).promoted
	// Before JDK 17 the mixed pause has the smallest eden.
	allocated = at(level).eden
	switch {
	case f.run.Predates(17):
		allocated = f.limit / 20
	case f.run.Release() == 0:
		allocated = math.Sqrt(allocated * f.limit / 20)
	}
	for past := 0; past < 2; { // the pause that starts the cycle, and the one that prepares the mixed pause
		if level >= threshold {
			past++
		}
		pause := at(level)
		// Where a pause promotes little, one step stands for many.
		step := max(pause.promoted, f.young.promoted/4, 1)
		times := max(math.Floor(min(threshold-level, threshold/mostSteps)/step), 1)
		young += times
		allocated += times * pause.eden
		level += times * step
	}
	return young + 1, allocated
}

// cycleFacts describes the cycles of ZGC or Shenandoah.
type cycleFacts struct {
	count  int
	during float64 // the bytes that the program would allocate during one, if nothing held it back
	lost   model.Time
}

func (f *facts) measureCycles() (c cycleFacts) {
	var total model.Time
	for _, row := range f.Cycles.Filled() {
		i, j := row.Starting(f.r)
		c.count += j - i
		total += row.Sum(i, j)
	}
	if c.count == 0 || f.elapsed == 0 || f.Stops == nil {
		return cycleFacts{}
	}
	c.lost = f.Stops.Lost(f.r.Clip(f.Extent()))
	// Cycles are quicker while the program waits for them, and leaves them the processors.
	c.during = f.allocationRate() * total.Seconds() / float64(c.count) * (1 + f.share(c.lost))
	return c
}

// cyclesWith goes by the heuristics of both collectors: a few early cycles to learn from, each at a fixed share of the
// heap, and then one whenever what is free would barely last through it. A cycle frees what was garbage at its start.
func (f *facts) cyclesWith(heap, during, allocated float64) float64 {
	live := f.live.Bytes
	// ZGC also collects whenever that takes no more than a fiftieth of the time.
	early, usual := []float64{0.1, 0.2, 0.3}, min(0.95*heap-2*during-live, max(50*during, heap/10))
	if f.uses(hotspot.Shenandoah) {
		early, usual = []float64{0.3, 0.3, 0.3, 0.3, 0.3}, 0.85*heap-during-live
	}
	var between edenSizes
	if f.hasStart() {
		between = append(between, early[0]*heap)
		for _, share := range early[1:] {
			between = append(between, max(share*heap-live, during))
		}
	}
	cycles, _ := append(between, max(usual, during, heap/10)).fill(allocated)
	return cycles
}

func (f *facts) forecastCycles(heap float64) *model.Forecast {
	now := f.measureCycles()
	if now.count == 0 || f.allocated == 0 || f.Holds&hotspot.HoldsHiddenAllocation != 0 {
		return nil
	}
	cycles := f.cyclesWith(heap, now.during, f.allocated)
	const pauses = 200 * model.Microsecond // of one cycle
	cost := cycles * float64(pauses)
	return &model.Forecast{
		Collections: int(cycles), GCShare: cost / (cost + float64(max(f.elapsed-now.lost, 1))),
		CollectionsNow: now.count, GCShareNow: f.share(now.lost),
	}
}
