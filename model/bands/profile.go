package bands

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"fermata/model"
)

// held is how a trace holds its profile.
type held struct{ *model.Lazy[*HeapProfile] }

func (held) IsHeapProfile() {}

// Held makes a profile, which may be nil, fit for Trace.HeapProfile.
func Held(profile *model.Lazy[*HeapProfile]) model.HeldProfile {
	if profile == nil {
		return nil
	}
	return held{profile}
}

// Of returns a trace's heap profile, or nil.
func Of(trace *model.Trace) *model.Lazy[*HeapProfile] {
	profile, _ := trace.HeapProfile.(held)
	return profile.Lazy
}

// BandSeparator parts the names in a list of bands. No name holds it.
const BandSeparator = ";"

// HeapBand is one class of live data. What a profile does not tell is empty.
type HeapBand struct {
	Name   string // no two in a profile are the same
	Source string // where it comes from, in words

	Module, Type, Place string // by which bands are grouped
}

// HeapProfile is a series of censuses, each of which divides the live data among bands. It is kept by band, as running
// sums, so a band's mean and growth over any range cost two searches, and a band costs nothing where it is absent.
type HeapProfile struct {
	Breakdown string // "by module"
	Bands     []HeapBand
	Sizes     []BandSizes  // of each band
	Times     []model.Time // of each census, in order
	Totals    []float64    // of each census

	grouped [groupings]*model.Lazy[*HeapProfile]
	advice  map[Grouping]string
}

// BandSizes is the bytes of one band in the censuses that have it. Its methods take the censuses from i up to j.
type BandSizes struct {
	censuses []int32
	running  []uint64
	peaks    []uint64 // the greatest size in each block of entries but the last, which may still grow
}

// search counts the entries before a census. Each census has one at most, which leaves little to search in a band
// that is seldom absent.
func (s *BandSizes) search(census int) int {
	count := len(s.censuses)
	if count == 0 {
		return 0
	}
	most := min(max(census-int(s.censuses[0]), 0), count)
	least := min(max(count-1-int(s.censuses[count-1])+census, 0), most)
	at, _ := slices.BinarySearch(s.censuses[least:most], int32(census))
	return least + at
}

func (s *BandSizes) before(entry int) uint64 {
	if entry == 0 {
		return 0
	}
	return s.running[entry-1]
}

// Sum adds up the band's sizes.
func (s *BandSizes) Sum(i, j int) float64 {
	return float64(s.before(s.search(j)) - s.before(s.search(i)))
}

// At returns its size in one census.
func (s *BandSizes) At(census int) float64 { return s.Sum(census, census+1) }

// Peak returns its greatest size, and the first census that has it.
func (s *BandSizes) Peak(i, j int) (bytes float64, census int) {
	from, to := s.search(i), s.search(j)
	up, down := (from+peakBlock-1)/peakBlock, min(to/peakBlock, len(s.peaks))
	parts := [3][2]int{{from, to}}
	if up < down {
		best := up + slices.Index(s.peaks[up:down], slices.Max(s.peaks[up:down]))
		parts = [3][2]int{{from, up * peakBlock}, {best * peakBlock, (best + 1) * peakBlock}, {down * peakBlock, to}}
	}
	var peak uint64
	census = i
	for _, part := range parts {
		if size, entry := s.greatest(part[0], part[1]); size > peak {
			peak, census = size, int(s.censuses[entry])
		}
	}
	return float64(peak), census
}

const peakBlock = 32

// greatest scans some entries.
func (s *BandSizes) greatest(from, to int) (size uint64, entry int) {
	previous := s.before(from)
	for k, sum := range s.running[from:to] {
		if sum-previous > size {
			size, entry = sum-previous, from+k
		}
		previous = sum
	}
	return size, entry
}

// AddTo adds its size in each census from i on to an element of sums.
func (s *BandSizes) AddTo(sums []float64, i int) {
	from, to := s.search(i), s.search(i+len(sums))
	censuses := s.censuses[from:to]
	previous := s.before(from)
	for k, sum := range s.running[from:to] {
		sums[int(censuses[k])-i] += float64(int64(sum - previous))
		previous = sum
	}
}

// add counts bytes in a census, which is not before the last that it was given.
func (s *BandSizes) add(census int, bytes uint64) {
	last := len(s.censuses) - 1
	if last >= 0 && int(s.censuses[last]) == census {
		s.running[last] += bytes
		return
	}
	if count := last + 1; count > 0 && count%peakBlock == 0 {
		peak, _ := s.greatest(count-peakBlock, count)
		s.peaks = append(s.peaks, peak)
	}
	s.running = append(s.running, s.before(last+1)+bytes)
	s.censuses = append(s.censuses, int32(census))
}

// Within returns the censuses in r.
func (h *HeapProfile) Within(r model.Range) (i, j int) {
	i, _ = slices.BinarySearch(h.Times, r.From)
	j, _ = slices.BinarySearch(h.Times, r.To)
	return i, max(i, j)
}

// BeforeExit counts the censuses up to the program's letting go of its data, which would hide all growth. That is a
// lasting fall to less than half, within the last three censuses or the last tenth of them.
func (h *HeapProfile) BeforeExit() int {
	totals := h.Totals
	if len(totals) <= 2 {
		return len(totals)
	}
	earliest := max(len(totals)-1-max(3, len(totals)/10), 1)
	height := slices.Max(totals[earliest:])
	last := len(totals) - 1
	if totals[last] >= height/2 {
		return len(totals)
	}
	for last > earliest && (totals[last] < height/2 || totals[last] < 0.9*totals[last-1]) {
		last--
	}
	return last + 1
}

// LastHeld returns the census at which growth ends, among those from i up to j.
func (h *HeapProfile) LastHeld(i, j int) int {
	if held := h.BeforeExit(); held > i {
		return min(j, held) - 1
	}
	return j - 1 // the exit is all that was asked about
}

// Growth is how much a band grew from one census to a later one.
type Growth struct {
	HeapBand
	Bytes    float64
	From, To model.Time
}

// FastestGrowing returns the band that grew most in r, or the zero value if none did.
func (h *HeapProfile) FastestGrowing(r model.Range) (fastest Growth) {
	i, j := h.Within(r)
	last := max(h.LastHeld(i, j), i)
	for k, band := range h.Bands {
		if grown := h.Sizes[k].At(last) - h.Sizes[k].At(i); grown > fastest.Bytes {
			fastest = Growth{band, grown, h.Times[i], h.Times[last]}
		}
	}
	return fastest
}

// HeapProfileBuilder gathers censuses. A census in which nothing is counted is no measurement, and is left out.
type HeapProfileBuilder struct {
	sizes  []BandSizes
	times  []model.Time
	totals []float64
	next   model.Time
	begun  bool // the census at next has nothing yet
}

// BeginCensus starts the next census, which need not be the latest.
func (b *HeapProfileBuilder) BeginCensus(at model.Time) { b.next, b.begun = at, true }

// Add counts a band's bytes in the census that was begun last. Before the first, it does nothing: input that starts
// inside a census would show too little.
func (b *HeapProfileBuilder) Add(band int, bytes uint64) {
	const most = 1 << 50 // more than any heap, and little enough to add up
	bytes = min(bytes, most)
	if b.begun {
		b.times, b.totals, b.begun = append(b.times, b.next), append(b.totals, 0), false
	}
	if len(b.times) == 0 {
		return
	}
	for len(b.sizes) <= band {
		b.sizes = append(b.sizes, BandSizes{})
	}
	b.sizes[band].add(len(b.times)-1, bytes)
	b.totals[len(b.times)-1] += float64(bytes)
}

// Snapshot returns the profile so far. The next thing added, if any, must be in a new census. Advice says how to
// record what each grouping needs.
func (b *HeapProfileBuilder) Snapshot(breakdown string, bands []HeapBand, advice map[Grouping]string) *HeapProfile {
	h := &HeapProfile{Breakdown: breakdown, Bands: distinctBands(bands), Times: b.times, Totals: b.totals}
	h.advice = advice
	h.Sizes = make([]BandSizes, len(bands))
	copy(h.Sizes, b.sizes)
	if !slices.IsSorted(h.Times) {
		h.putInOrder()
	}
	for by := range groupings {
		h.grouped[by] = model.NewLazy(func(ctx context.Context) (*HeapProfile, error) { return h.group(ctx, by) })
	}
	return h
}

// distinctBands numbers the bands that share a name.
func distinctBands(bands []HeapBand) []HeapBand {
	bands = slices.Clone(bands)
	uses := make(map[string]int, len(bands))
	for i := range bands {
		plain := cmp.Or(strings.ReplaceAll(bands[i].Name, BandSeparator, ","), "(no name)")
		name := plain
		for uses[name] > 0 {
			uses[plain]++
			name = plain + " #" + strconv.Itoa(uses[plain])
		}
		uses[name] = 1
		bands[i].Name = name
	}
	return bands
}

func (h *HeapProfile) putInOrder() {
	times, totals := h.Times, h.Totals
	order := make([]int, len(times))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	places := make([]int, len(order))
	h.Times, h.Totals = nil, nil
	for place, census := range order {
		places[census] = place
		h.Times, h.Totals = append(h.Times, times[census]), append(h.Totals, totals[census])
	}
	for band, old := range h.Sizes {
		censuses := slices.Clone(old.censuses)
		slices.SortFunc(censuses, func(a, b int32) int { return places[a] - places[b] })
		h.Sizes[band] = BandSizes{}
		for _, census := range censuses {
			h.Sizes[band].add(places[census], uint64(old.At(int(census))))
		}
	}
}
