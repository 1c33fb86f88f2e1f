package profiles

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/heapprofile"
	"fermata/model"
	"fermata/model/bands"
)

// band is a band of a heap profile as the log names it.
type band struct {
	bands.HeapBand
	run   int
	stack []uint32 // of cost centres, innermost first; nil for a band that has only a name
}

// HeapProfile gathers the censuses of +RTS -h.
func (l Log) HeapProfile(ctx context.Context) (*bands.HeapProfile, error) {
	type bandKey struct {
		run  int
		text string
	}
	var h bands.HeapProfileBuilder
	var breakdown heapprofile.Breakdown
	frames := map[defined]model.Frame{}
	tables := map[defined]bands.HeapBand{}
	bandIDs := map[bandKey]int{}
	var all []band
	err := l.Replay(ctx, func(e Event) {
		whole, run := e.Event, e.Run
		switch e.ID {
		case eventlog.HeapProfBegin:
			breakdown = heapprofile.Breakdown(whole.Number("breakdown"))
		case eventlog.HeapProfCostCentre:
			frames[defined{run, whole.Number("cost_centre")}] = costCentre(whole)
		case eventlog.IPE:
			tables[defined{run, whole.Number("info_table")}] = infoTable(whole)
		case eventlog.HeapProfSampleBegin:
			h.BeginCensus(e.At)
		case eventlog.HeapBioProfSampleBegin: // written at exit, with the time of the census in its payload
			at := min(e.RunStart+model.Time(min(whole.Number("time"), uint64(l.End))), l.End)
			h.BeginCensus(at)
		case eventlog.HeapProfSampleString, eventlog.HeapProfSampleCostCentre:
			const nameOffset = 9 // after the profile and the size
			key := bandKey{run, string(e.Payload[min(nameOffset, len(e.Payload)):])}
			if _, known := bandIDs[key]; !known {
				stack, isStack := whole.Get("stack")
				if isStack && stack.Stack == nil {
					stack.Stack = []uint32{}
				}
				bandIDs[key] = len(all)
				all = append(all, band{breakdown.Band(whole.Text("label")), run, stack.Stack})
			}
			h.Add(bandIDs[key], whole.Number("bytes"))
		}
	})
	named := make([]bands.HeapBand, len(all))
	for i, b := range all {
		b.resolve(frames, tables)
		named[i] = b.HeapBand
	}
	return breakdown.Finish(&h, named), err
}

func infoTable(e eventlog.Event) bands.HeapBand {
	band := bands.HeapBand{Module: e.Text("module"), Type: e.Text("type"), Place: e.Text("location")}
	band.Name = band.Module + "." + cmp.Or(e.Text("label"), e.Text("table_name"))
	if band.Type != "" {
		band.Name += " :: " + band.Type
	}
	band.Source = e.Text("table_name") + " at " + band.Place
	return band
}

// resolve names a band after its cost centres or its info table.
func (b *band) resolve(frames map[defined]model.Frame, tables map[defined]bands.HeapBand) {
	if b.stack == nil {
		digits, isAddress := strings.CutPrefix(b.Name, "0x")
		address, err := strconv.ParseUint(digits, 16, 64)
		if table, known := tables[defined{b.run, address}]; known && isAddress && err == nil {
			b.HeapBand = table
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
		names = append(names, frame.Name)
		if i == 0 {
			b.Source, b.Place, b.Module = frame.Location, frame.Location, frame.Module
			if frame.Location == "<entire-module>" {
				b.Place = frame.Module
			}
		}
	}
	b.Name = cmp.Or(strings.Join(names, "/"), "MAIN")
}
