package rules

import (
	"cmp"
	"math"
	"slices"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// youngFacts describes an ordinary young pause, from a sample.
type youngFacts struct {
	count     int
	length    model.Time // the median
	eden      float64    // what it finds newly allocated; the median
	usualEden float64    // that in which most was allocated, which is more if eden grew
	capacity  float64    // of the young generation, with both survivor spaces; the most
	isFixed   bool       // under G1, eden stays the same size
	perByte   float64    // the nanoseconds that it takes to copy a byte

	// A program first loads its data, and nearly all of that survives.
	loaded float64
	steady []youngPause // the pauses after that
	// These are means over them, and are 0 if there are none.
	cost, survivors, promoted float64
}

func isOrdinaryYoung(c *hotspot.Class) bool {
	return c.Evacuates() && !c.Requested && !c.Metaspace && !c.Humongous && c.Failure == ""
}

// youngPause is what a young pause found in eden, what it copied, and how much of that it promoted.
type youngPause struct {
	length, eden, copied, promoted float64
	left, capacity                 float64 // in the heap; of the young generation
}

func (f *facts) youngPauseOf(c *hotspot.Collection) youngPause {
	p := youngPause{length: float64(c.Length), left: float64(c.Heap.After), eden: f.Allocated(c.Index, c.Index+1)}
	p.promoted = max(p.eden-float64(c.Heap.Before-c.Heap.After), 0)
	p.copied = p.promoted
	if d := c.Detail; hotspot.Known(d.Spaces[hotspot.SpaceEden].Before) && hotspot.Known(c.Promoted()) {
		p.eden, p.promoted = float64(d.Spaces[hotspot.SpaceEden].Before), float64(c.Promoted())
		p.copied = float64(d.Spaces[hotspot.SpaceSurvivor].After) + p.promoted
		p.capacity = float64(c.Heap.Capacity - d.Spaces[hotspot.SpaceOld].Capacity)
	}
	return p
}

func (f *facts) measureYoung() {
	var pauses []youngPause
	var lengths, edens, capacities []float64
	var allEden, edenSquares, timeByCopied, copiedSquares float64
	for _, c := range f.sampled {
		if !isOrdinaryYoung(c.Class) || c.Class.Category != hotspot.CategoryYoung {
			continue
		}
		p := f.youngPauseOf(&c)
		lengths = append(lengths, p.length)
		if math.IsNaN(p.copied) {
			continue
		}
		pauses = append(pauses, p)
		edens = append(edens, p.eden)
		capacities = append(capacities, p.capacity)
		allEden += p.eden
		edenSquares += p.eden * p.eden
		timeByCopied += p.length * p.copied
		copiedSquares += p.copied * p.copied
	}
	y := &f.young
	y.count = f.Count(f.r, isOrdinaryYoung)
	y.length = model.Time(quantile(lengths, 0.5))
	y.eden = quantile(edens, 0.5)
	y.usualEden = edenSquares / max(allEden, 1)
	y.capacity = cmp.Or(f.run.FlagValue("MaxNewSize"), quantile(capacities, 1)*1.1, quantile(edens, 1)*1.25)
	y.isFixed = f.run.FixesYoungSize() || f.seemsFixed(edens)
	// The pauses that copied most tell best what copying costs. In the others, the fixed costs outweigh it.
	const usual, slowest = 2, 8
	y.perByte = usual
	if copiedSquares > mebibyte*mebibyte {
		y.perByte = min(timeByCopied/copiedSquares, slowest)
	} else if n := len(f.floors); n > 0 && f.floors[n-1].Class.Full {
		// A Full GC goes over the live data about twice.
		y.perByte = min(float64(f.floors[n-1].Length)/max(f.live.Bytes, mebibyte)/2, slowest)
	}
	y.steady = f.afterLoading(pauses)
	for _, p := range y.steady {
		y.cost += p.length / float64(len(y.steady))
		y.survivors += p.copied / float64(len(y.steady))
		y.promoted += p.promoted / float64(len(y.steady))
	}
}

// afterLoading notes how much the program loaded, and drops the pauses in which it did.
func (f *facts) afterLoading(pauses []youngPause) []youngPause {
	if !f.hasStart() {
		return pauses
	}
	if len(pauses) == 0 {
		f.young.loaded = f.live.Bytes
		return nil
	}
	// The first eden also holds the garbage of the JVM's start.
	loading := 1
	for loading < len(pauses) && pauses[loading].copied > 0.7*pauses[loading].eden &&
		pauses[loading].left <= 1.2*f.live.Bytes {
		loading++
	}
	switch {
	case !f.live.IsBound:
		f.young.loaded = f.live.Bytes
	case loading > max(len(pauses)/2, 8):
		return pauses // eden is too small for anything to die in
	default:
		f.young.loaded = pauses[loading-1].left
	}
	return pauses[loading:]
}

// seemsFixed is for a log with no flags. Left to itself, G1 gives eden from 5% to 60% of the heap, and changes it all
// the time.
func (f *facts) seemsFixed(edens []float64) bool {
	if !f.uses(hotspot.G1) || f.run.KnowsFlags() || len(edens) < 8 {
		return false
	}
	y := &f.young
	isSteady := quantile(edens, 0.9) <= 1.2*y.eden && edens[len(edens)/4] >= 0.7*y.eden
	return isSteady && y.eden < 0.5*f.capacity && (y.eden < 0.035*f.capacity || y.length < f.pauseTarget()/4)
}

func (f *facts) hasTinyEden() bool {
	return f.young.usualEden < f.limit/50 && f.young.length < 50*model.Millisecond
}

// survivorsOf estimates what a pause copies out of a larger eden. What the program has in hand at any moment stays the
// same. What it promotes grows with eden, until that spans the life of such data, and no log tells how long that is.
// In a crowded heap it is taken to replace the live set piece by piece, and out of a tiny eden to die almost at once.
// Elsewhere the estimate lies between the two.
func (f *facts) survivorsOf(eden float64) float64 {
	y, live := &f.young, max(f.live.Bytes, 1)
	const usualShare = 0.1
	share := usualShare
	if y.cost > 0 {
		share = y.promoted / max(y.eden, 1)
	}
	lasting := live * (1 - math.Exp(-share*eden/live))
	switch {
	case f.isCrowded(live) && !f.live.IsBound:
	case f.hasTinyEden():
		lasting = min(lasting, 2*y.promoted)
	default:
		lasting = math.Sqrt(lasting * y.promoted)
	}
	return min(y.survivors+max(lasting-y.promoted, 0), eden)
}

// youngCostWith is the mean pause with another eden, in nanoseconds.
func (f *facts) youngCostWith(eden float64) float64 {
	y := &f.young
	return max(y.cost, float64(model.Millisecond)) + max(f.survivorsOf(eden)-y.survivors, 0)*y.perByte
}

// edenSizes lists the sizes that a collector gives eden, one collection after another. The last holds from then on.
type edenSizes []float64

// growing starts at one size and reaches another in a few steps, as G1 and Parallel do while they learn the program.
func growing(from, to float64) (edens edenSizes) {
	const step = 1.8
	for eden := max(from, mebibyte); eden < to; eden *= step {
		edens = append(edens, eden)
	}
	return append(edens, max(to, mebibyte))
}

// fill counts the young pauses that some allocation brings about, and returns the sizes that are left.
func (edens edenSizes) fill(bytes float64) (pauses float64, rest edenSizes) {
	for len(edens) > 1 && bytes >= edens[0] {
		bytes -= edens[0]
		pauses++
		edens = edens[1:]
	}
	return pauses + math.Floor(bytes/edens[0]), edens
}

// next is for a collection that empties eden early.
func (edens edenSizes) next() edenSizes { return edens[min(1, len(edens)-1):] }

// undisturbedEdens gives the sizes of eden from collection i on, had nothing but allocation brought collections about.
func (f *facts) undisturbedEdens(i int) edenSizes {
	y, c := &f.young, f.Collection(i)
	heap := max(f.initialCapacity(), float64(c.Heap.Capacity))
	const enough = 8 // pauses, to show the size that the collector settles on
	switch {
	case y.isFixed, y.count >= enough && !f.uses(hotspot.G1):
		return edenSizes{cmp.Or(y.usualEden, y.capacity)}
	case f.uses(hotspot.G1):
		return f.edensOfG1(i, heap)
	}
	// By default the young generation is a third of the heap. Capacity leaves out one survivor space.
	eden := 0.276 * heap
	if f.uses(hotspot.Parallel) {
		eden = 0.261 * heap
	}
	if y.count > 0 {
		eden = y.usualEden
	} else if hotspot.Known(c.Detail.Spaces[hotspot.SpaceEden].Capacity) {
		eden = float64(c.Detail.Spaces[hotspot.SpaceEden].Capacity)
	}
	if f.uses(hotspot.Parallel) && heap < 0.8*f.limit {
		return slices.Insert(growing(eden, 0.3*f.limit), 0, eden)
	}
	return edenSizes{eden}
}

// edensOfG1 goes by the sizes that G1 chose, where they are logged, up to the first Full GC that shrank the heap.
func (f *facts) edensOfG1(i int, heap float64) edenSizes {
	const learning = 16 // collections
	var chosen edenSizes
	if i == f.first {
		chosen = append(chosen, heap/20)
	}
	for k := max(i-1, f.first); k < min(i+learning, f.end); k++ {
		c := f.Collection(k)
		if float64(c.Heap.Capacity) < heap {
			break
		}
		if eden := c.Detail.Spaces[hotspot.SpaceEden].Capacity; eden > 0 {
			chosen = append(chosen, float64(eden))
		}
	}
	most := f.largestEdenOfG1(heap)
	if f.young.count > learning { // it has had time to settle, in whatever heap it had
		most = min(most, f.young.usualEden*max(heap/float64(f.Collection(f.end-1).Heap.Capacity), 1))
	}
	if len(chosen) == 0 {
		return growing(max(heap/20, f.young.eden), most)
	}
	return append(chosen, growing(chosen[len(chosen)-1], most).next()...)
}

// largestEdenOfG1 is where G1 stops: at 60% of the heap with the survivors, at what is free, or at its pause target.
func (f *facts) largestEdenOfG1(heap float64) float64 {
	eden := max(min(0.57*heap, 0.8*(heap-f.live.Bytes)), heap/20)
	for eden > heap/20 && f.youngCostWith(eden) > 0.7*float64(f.pauseTarget()) {
		eden *= 0.8
	}
	return eden
}
