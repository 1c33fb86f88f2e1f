package ghc

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// chartedBands is how many bands of a heap profile have a colour of their own.
const chartedBands = model.Categories - 2

// heapProfile is a series of censuses, each of which divides the live data among bands.
type heapProfile struct {
	breakdown string
	bands     []band
	censuses  []heapCensus // in order of time
	parts     model.Column[heapPart]
}

type band struct {
	name, detail string
	run          int
	stack        []uint32 // of cost centres, innermost first; nil for a band that has only a name
}

type heapCensus struct {
	time       model.Time
	first, end int // in parts
}

type heapPart struct {
	band  int
	bytes uint64
}

func (s *snapshot) hasHeapProfile() bool {
	return s.has(eventlog.HeapProfSampleString, eventlog.HeapProfSampleCostCentre)
}

func breakdownName(code uint64) string {
	names := []string{"", "cost centre", "module", "closure description", "type", "retainer", "biography", "closure type", "info table", "era"}
	if code == 0 || code >= uint64(len(names)) {
		return ""
	}
	return "by " + names[code]
}

func (s *snapshot) readHeapProfile(ctx context.Context) (*heapProfile, error) {
	type bandKey struct {
		run  int
		text string
	}
	h := &heapProfile{}
	frames, tables, bands := map[defined]model.Frame{}, map[defined]model.Frame{}, map[bandKey]int{}
	err := s.replay(ctx, s.streams, model.Everything(), classHeapProfile, func(e *event, payload fields) error {
		whole, run := e.whole(payload), s.streams[e.stream].run
		switch e.kind() {
		case eventlog.HeapProfBegin:
			h.breakdown = breakdownName(whole.Number("breakdown"))
		case eventlog.HeapProfCostCentre:
			frames[defined{run, whole.Number("cost_centre")}] = costCentre(whole)
		case eventlog.IPE:
			tables[defined{run, whole.Number("info_table")}] = infoTable(whole)
		case eventlog.HeapProfSampleBegin:
			h.censuses = append(h.censuses, heapCensus{e.time, h.parts.Len(), h.parts.Len()})
		case eventlog.HeapBioProfSampleBegin: // written at exit, with the time of the census in its payload
			at := min(s.runs[run].start+model.Time(min(whole.Number("time"), latest)), s.end)
			h.censuses = append(h.censuses, heapCensus{at, h.parts.Len(), h.parts.Len()})
		case eventlog.HeapProfSampleString, eventlog.HeapProfSampleCostCentre:
			if len(h.censuses) == 0 {
				return nil // the log starts inside a census, which would show too little
			}
			const nameOffset = 9 // after the profile and the size
			key := bandKey{run, string(payload[min(nameOffset, len(payload)):])}
			if _, known := bands[key]; !known {
				stack, isStack := whole.Get("stack")
				if isStack && stack.Stack == nil {
					stack.Stack = []uint32{}
				}
				bands[key], h.bands = len(h.bands), append(h.bands, band{name: whole.Text("label"), run: run, stack: stack.Stack})
			}
			h.parts.Append(heapPart{bands[key], whole.Number("bytes")})
			h.censuses[len(h.censuses)-1].end++
		}
		return nil
	})
	for i := range h.bands {
		h.bands[i].resolve(frames, tables)
	}
	// The runtime writes an empty census at the start and at the end, which are not measurements.
	h.censuses = slices.DeleteFunc(h.censuses, func(c heapCensus) bool { return c.first == c.end })
	slices.SortStableFunc(h.censuses, func(a, b heapCensus) int { return cmp.Compare(a.time, b.time) })
	return h, err
}

func infoTable(e eventlog.Event) model.Frame {
	name := cmp.Or(e.Text("label"), e.Text("table_name"))
	if kind := e.Text("type"); kind != "" {
		name += " :: " + kind
	}
	return model.Frame{Name: name, Module: e.Text("module"), Location: e.Text("table_name") + " at " + e.Text("location")}
}

// resolve names a band after its cost centres or its info table.
func (b *band) resolve(frames, tables map[defined]model.Frame) {
	if b.stack == nil {
		digits, isAddress := strings.CutPrefix(b.name, "0x")
		address, err := strconv.ParseUint(digits, 16, 64)
		if table, known := tables[defined{b.run, address}]; known && isAddress && err == nil {
			b.name, b.detail = table.Module+"."+table.Name, table.Location
		}
		return
	}
	var names []string
	for i, number := range b.stack {
		frame, known := frames[defined{b.run, uint64(number)}]
		if !known {
			frame = unnamedCentre(uint64(number))
		} else if frame.Name == "CAF" {
			frame.Name = frame.Module + ".CAF"
		}
		if names = append(names, frame.Name); i == 0 {
			b.detail = frame.Location
		}
	}
	b.name = cmp.Or(strings.Join(names, "/"), "MAIN")
}

// bandSummary describes one band over some censuses.
type bandSummary struct {
	band                  int
	sum, peak, first, end float64
	peakTime              model.Time
}

func (b bandSummary) growth() float64 { return b.end - b.first }

// beforeExit counts the censuses up to the program's letting go of its data, which would hide all growth.
func (h *heapProfile) beforeExit() int {
	total := func(i int) (bytes uint64) {
		for _, part := range h.parts.Between(h.censuses[i].first, h.censuses[i].end) {
			bytes += part.bytes
		}
		return bytes
	}
	const mostAtExit = 3
	count := len(h.censuses)
	for count > max(len(h.censuses)-mostAtExit, 2) && total(count-1) < total(count-2)/2 {
		count--
	}
	return count
}

// summarise covers the censuses in r, largest band first. It also returns their number.
func (h *heapProfile) summarise(r model.Range) ([]bandSummary, int) {
	bands := make([]bandSummary, len(h.bands))
	i, j := within(len(h.censuses), r, func(i int) model.Time { return h.censuses[i].time })
	last := max(min(j, h.beforeExit())-1, i)
	for at := i; at < j; at++ {
		census := h.censuses[at]
		for _, part := range h.parts.Between(census.first, census.end) {
			b, bytes := &bands[part.band], float64(part.bytes)
			if b.band, b.sum = part.band, b.sum+bytes; bytes > b.peak {
				b.peak, b.peakTime = bytes, census.time
			}
			if at == i {
				b.first += bytes
			}
			if at == last {
				b.end += bytes
			}
		}
	}
	bands = slices.DeleteFunc(bands, func(b bandSummary) bool { return b.sum == 0 })
	slices.SortStableFunc(bands, func(a, b bandSummary) int { return cmp.Compare(b.sum, a.sum) })
	return bands, j - i
}

func (s *snapshot) heapProfileTable(ctx context.Context, r model.Range) (*model.Table, error) {
	h, err := s.heapProfile.Get(ctx)
	if err != nil {
		return nil, err
	}
	bands, censuses := h.summarise(r)
	var all float64
	for _, b := range bands {
		all += b.sum
	}
	rows := make([]model.Row, len(bands))
	for i, b := range bands {
		rows[i] = model.Row{Place: model.Range{From: b.peakTime, To: b.peakTime}, Cells: []model.Value{
			model.Text(h.bands[b.band].name), model.Share(b.sum, all), model.Bytes(b.sum / float64(censuses)), model.Bytes(b.peak),
			model.Bytes(b.end), model.Bytes(b.growth()), model.Text(h.bands[b.band].detail),
		}}
	}
	return model.NewTable([]model.Heading{
		{Title: "Band"}, {Title: "Share", Unit: model.UnitShare}, {Title: "Mean", Unit: model.UnitBytes}, {Title: "Peak", Unit: model.UnitBytes},
		{Title: "Last", Unit: model.UnitBytes}, {Title: "Growth", Unit: model.UnitBytes}, {Title: "Source"},
	}, rows), nil
}

func (s *snapshot) heapProfileTracks(ctx context.Context, _ string) ([]model.Track, error) {
	h, err := s.heapProfile.Get(ctx)
	if err != nil || len(h.censuses) == 0 {
		return nil, err
	}
	bands, _ := h.summarise(model.Everything())
	layers := make([]model.Layer, 0, chartedBands+1)
	layerOf := slices.Repeat([]int{chartedBands}, len(h.bands))
	for i, b := range bands[:min(len(bands), chartedBands)] {
		layers, layerOf[b.band] = append(layers, model.Layer{Name: h.bands[b.band].name, Tone: model.Category(i)}), i
	}
	if len(bands) > chartedBands {
		layers = append(layers, model.Layer{Name: "other bands", Tone: model.ToneMuted})
	}
	var stack model.Stack
	for _, census := range h.censuses {
		var values [chartedBands + 1]float64
		for _, part := range h.parts.Between(census.first, census.end) {
			values[layerOf[part.band]] += float64(part.bytes)
		}
		stack.Append(census.time, values[:]...)
	}
	linear := len(h.censuses) > 1
	if !linear {
		stack.Append(s.end, slices.Repeat([]float64{math.NaN()}, chartedBands+1)...)
	}
	for i := range layers {
		layers[i].Style, layers[i].Series = model.Stacked, stack.Top(i, linear)
	}
	return []model.Track{{ID: "heap-profile", Title: "Heap profile", Note: h.breakdown, Shape: model.Chart{Unit: model.UnitBytes, Layers: layers, Major: true}}}, nil
}
