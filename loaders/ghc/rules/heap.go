package rules

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/bands"
)

var heapGrowth = model.Threshold{Name: "heap_growth_mib", Default: 16}

// load is the facts together with the time for which the program had work, in which alone a leak must grow.
type load struct {
	*facts
	stops     *model.Stops
	stretches []model.Range
	work      model.Range // from the first stretch that matters to the last
	requests  bool        // spans keep starting throughout
}

// fewestRequests is how many spans show that work keeps coming.
const fewestRequests = 10

// loadOf does not take a collection for work, since censuses and idle collections go on in an idle tail.
func (s scope) loadOf(ctx context.Context, f *facts) (load, error) {
	l := load{facts: f, stops: s.Process.Stops, stretches: s.ghc.Episodes(f.over, nil)}
	if len(l.stretches) == 0 {
		l.stretches = f.episodes
	}
	l.work = l.mainWork()
	if s.Threads.Spans == nil {
		return l, nil
	}
	spans, err := s.Threads.Spans.Get(ctx)
	if err != nil {
		return l, err
	}
	// Requests that a full cache answers can be too light to show as work.
	i, j := spans.Starting(model.Range{From: l.work.To, To: f.over.To})
	all, _ := spans.Starting(l.work)
	if j-i >= max(fewestRequests, (i-all)/4) {
		l.work.To = spans.StartAt(j - 1)
		l.stretches = []model.Range{l.work}
	}
	middle, end := spans.Starting(model.Range{From: l.work.From + l.work.Length()/2, To: l.work.To})
	l.requests = min(middle-all, end-middle) >= fewestRequests
	return l, nil
}

// mainWork leaves out slight stretches at either end, such as the exit after a long sleep.
func (l load) mainWork() model.Range {
	stretches := l.stretches
	slight := l.progress(l.over.To) / model.Time(max(20, 2*len(stretches)))
	for len(stretches) > 1 && stretches[0].Length() < slight {
		stretches = stretches[1:]
	}
	for len(stretches) > 1 && stretches[len(stretches)-1].Length() < slight {
		stretches = stretches[:len(stretches)-1]
	}
	return model.Range{From: stretches[0].From, To: stretches[len(stretches)-1].To}
}

// progress is for how long the program had worked by a time.
func (l load) progress(at model.Time) (worked model.Time) {
	for _, stretch := range l.stretches {
		part := stretch.Clip(model.Range{From: l.over.From, To: at})
		worked += part.Length() - l.stops.Lost(part)
	}
	return worked
}

// whileHeld leaves out the samples after the program let go of its data at the end of its work, and all but the first of
// those in an idle tail.
func (l load) whileHeld() []major {
	samples, end := l.majors, l.work.To
	for len(samples) > 1 && samples[len(samples)-2].From >= end {
		samples = samples[:len(samples)-1]
	}
	for len(samples) > 0 {
		last := samples[len(samples)-1]
		done := float64(l.progress(last.From)) / float64(max(l.progress(end), 1))
		letGo := done >= 0.8 && last.live < l.peakLive/2 || done >= 0.95 && last.live < 0.9*l.peakLive
		if !letGo {
			break
		}
		samples = samples[:len(samples)-1]
	}
	return samples
}

// growth is live data that had not levelled off when the work ended.
type growth struct {
	first, last major
	slowing     bool
}

func (s scope) findGrowth(f load) (g growth, grows bool) {
	const most = 512 // samples that are looked at
	samples := f.whileHeld()
	if len(samples) == 2 && s.Range.From <= s.Process.Recorded.From {
		// With a large nursery there are few major collections, but a program starts with nothing.
		var start major
		start.From, start.To = f.over.From, f.over.From
		samples = append([]major{start}, samples...)
	}
	if len(samples) < 3 {
		return g, false
	}
	g.first, g.last = samples[0], samples[len(samples)-1]
	least := s.Limits.Of(heapGrowth) * mebibyte
	if g.last.live-g.first.live < least || g.last.live < 0.9*f.peakLive {
		return g, false
	}
	var byTime, byAllocation analysis.Curve
	var falls int
	var step float64
	count := min(len(samples), most)
	for k := range count {
		m := samples[k*(len(samples)-1)/(count-1)]
		if k > 0 {
			before := byTime.Size[k-1]
			step = max(step, m.live-before)
			if m.live < 0.8*before {
				falls++
			}
		}
		byTime.Add(float64(f.progress(m.From)), m.live)
		byAllocation.Add(float64(s.ghc.Allocated(model.Range{From: f.over.From, To: m.To})), m.live)
	}
	// A busy machine stretches time unevenly, but not allocation.
	g.slowing = byTime.Pace() < 0.9 && byAllocation.Pace() < 0.75
	afterLoading := 0.8 * byTime.Rate(0.2, 1)
	steady := falls <= count/8 && step <= 0.8*(g.last.live-g.first.live) && afterLoading >= max(least/2, g.last.live/10)
	// Major collections come each time the heap has doubled, so steady growth has its last one near halfway or later.
	recent := f.progress(g.last.From) >= f.progress(f.work.To)/20*7
	return g, steady && recent && byTime.Pace() >= 0.25 && s.stillKeeping(f, g.last)
}

// stillKeeping reports whether data went on surviving after it was last measured, up to the end of the work.
func (s scope) stillKeeping(f load, last major) bool {
	work := f.work
	late := model.Range{From: work.To - work.Length()/5, To: work.To}
	if last.To >= late.From {
		return true
	}
	if last.unmoved() > last.live/2 {
		size := s.ghc.HeapSize()
		return size.At(late.To-1) > size.At(late.From)
	}
	var young group
	for c := range s.ghc.Collections(late) {
		if !c.Major {
			young.add(c)
		}
	}
	return young.copied >= f.young.copied/20
}

// serves reports whether the program worked as a service does, on request after request. A batch job runs flat out.
func (s scope) serves(f load) bool {
	const parts = 8
	work, waiting := f.work, 0
	for i := range model.Time(parts) {
		part := model.Range{From: work.From + work.Length()/parts*i, To: work.From + work.Length()/parts*(i+1)}
		running := s.usage(part).Running
		outside := part.Length() - s.Process.Stops.Lost(part)
		// A service that cannot keep up never waits, but work still comes to it from outside.
		wakeUps := int(min(max(outside/(40*model.Millisecond), 2), 100))
		if running > 0 && (running < outside/10*9 || s.ghc.Woken(part, wakeUps)) {
			waiting++
		}
	}
	outlives := s.Range.To-work.To > work.Length()/4
	return waiting >= parts-2 || outlives || f.requests
}

// findHeapGrowth also looks around a selection whose collections are costly. It shows too little of a leak, and would
// get the advice to tune the collector.
func findHeapGrowth(ctx context.Context, s scope) (*model.Finding, error) {
	finding, err := judgeGrowth(ctx, s)
	f := s.facts()
	isLeak := finding != nil && finding.Severity != model.Info
	if err != nil || isLeak || s.IsWhole() || !s.costly(f, f.all.Count, f.young.Total+f.old.Total) {
		return finding, err
	}
	whole := s
	whole.Range, whole.known = s.Whole(), s.knownOfWhole
	leak, err := judgeGrowth(ctx, whole)
	if leak == nil || leak.Severity == model.Info {
		return finding, err
	}
	leak.Headline += ", over the whole run"
	leak.Cost = f.old.Total
	return leak, err
}

// judgeGrowth warns of live data that grows under steady load. Where a healthy program would look the same, it only
// remarks on it.
func judgeGrowth(ctx context.Context, s scope) (*model.Finding, error) {
	if s.facts().peakLive < s.Limits.Of(heapGrowth)*mebibyte {
		return nil, nil
	}
	f, err := s.loadOf(ctx, s.facts())
	if err != nil {
		return nil, err
	}
	g, grows := s.findGrowth(f)
	if !grows {
		return nil, nil
	}
	_, track := s.ghc.LiveData()
	grown := model.Range{From: g.first.From, To: g.last.To}
	finding := &model.Finding{
		ID: "heap-growth", Severity: model.Info, Evidence: grown, Track: track, Cost: f.old.Total + f.by[CauseCensus].Total,
		Headline: fmt.Sprintf("Live data grew from %s to %s in %s and did not level off", model.Bytes(g.first.live),
			model.Bytes(g.last.live), grown.Length()),
	}
	band, err := s.growingBand(ctx, s.Range, g.first.live)
	unevaluated := strings.HasPrefix(band.Name, thunkPrefix) && band.Bytes >= (g.last.live-g.first.live)/2
	switch {
	case g.slowing:
		finding.Detail = "It grew ever more slowly, as a cache does while it fills. A longer recording under the same " +
			"load would tell that from a leak."
	case s.serves(f) || unevaluated:
		finding.Severity = model.Warning
		finding.Explains = []string{"gc-overhead", "gc-imbalance"}
		finding.Caused = s.stopsFor(CauseUnknown, CauseNursery, CauseCensus, CauseIdle)
		finding.Detail = "Each major collection takes longer, and if it goes on memory runs out. The usual causes are a lazy " +
			"accumulator (use foldl', modifyIORef' or Data.Map.Strict) and a collection that is only ever added to."
	default:
		finding.Detail = "The program worked without a break, as a batch job does while it builds its result, and then this " +
			"is no fault. It is a leak only if the job should run in constant space."
	}
	if f.progress(g.last.To) < f.progress(f.work.To)/4*3 {
		finding.Detail += " Live data was not measured in the last quarter of the work, but data went on surviving."
	}
	switch {
	case band.Name == "":
		finding.Detail += s.howToProfile(f)
	case strings.HasPrefix(band.Name, "0x"):
		finding.Detail += " The heap profile has addresses in place of names, since the program was not built with " +
			"-finfo-table-map. Build it with that, or run with -hT."
	default:
		finding.Headline += "; " + band.String()
		finding.Culprit, finding.Track = band.Name, "heap-profile"
	}
	return finding, err
}

// grownBand is the band of a heap profile that grew most. It has no name if none did.
type grownBand struct {
	bands.Growth
	isEstimate bool // it did not grow between censuses, but before one
}

func (b grownBand) String() string {
	if b.isEstimate {
		return model.Quoted(b.Name) + " holds much of it"
	}
	// The times tell it from the table's figure, which is for the whole range and may well be another.
	return fmt.Sprintf("%s grew most, by %s between %s and %s", model.Quoted(b.Name), model.Bytes(b.Bytes), b.From, b.To)
}

func (s scope) growingBand(ctx context.Context, r model.Range, before float64) (grownBand, error) {
	if s.ghc.HeapProfile() == nil {
		return grownBand{}, nil
	}
	h, err := s.ghc.HeapProfile().Get(ctx)
	if err != nil {
		return grownBand{}, err
	}
	band := bandThatGrew(h, r, before, "")
	if isForcing(band.Name) {
		return cmp.Or(bandThatGrew(h, untilThunksPeak(h, r), before, thunkPrefix), band), nil
	}
	return band, nil
}

// bandThatGrew makes do with one census if there are too few to span the growth, and a band in it is far larger than
// all that was live before. It returns no band unless that one's name has a prefix.
func bandThatGrew(h *bands.HeapProfile, r model.Range, before float64, prefix string) grownBand {
	const few = 3
	fastest := h.FastestGrowing(r)
	var grown grownBand
	if strings.HasPrefix(fastest.Name, prefix) {
		grown = grownBand{Growth: fastest}
	}
	first, end := h.Within(r)
	for census := first; census < end && end-first <= few; census++ {
		for k, band := range h.Bands {
			beyond := h.Sizes[k].At(census) - before
			if strings.HasPrefix(band.Name, prefix) && beyond > max(4*fastest.Bytes, grown.Bytes, before/4) {
				grown = grownBand{bands.Growth{HeapBand: band, Bytes: beyond}, true}
			}
		}
	}
	return grown
}

func (s scope) howToProfile(f load) string {
	profiles := func(flag string) bool { return strings.HasPrefix(flag, "-h") }
	switch {
	case s.ghc.HeapProfile() != nil || slices.ContainsFunc(f.Flags, profiles):
		seconds := min(f.progress(f.over.To).Seconds()/20, f.censusInterval()/2)
		return fmt.Sprintf(" The heap profile has too few samples to show what grows: take them more often, with +RTS -i%g.",
			max(math.Floor(seconds*100), 1)/100)
	case f.AtLeast(9, 2):
		return " Run with +RTS -l -hT (or -hi, built with -finfo-table-map) to see what grows."
	}
	return " Run with +RTS -l -hT to see what grows."
}
