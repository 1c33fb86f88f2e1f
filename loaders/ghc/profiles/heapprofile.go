package profiles

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/heapprofile"
	"fermata/model"
)

// band is a band of a heap profile as the log names it.
type band struct {
	heapprofile.Band
	run   int
	stack []uint32 // of cost centres, innermost first; nil for a band that has only a name
}

func breakdownName(code uint64) string {
	names := []string{
		"", "cost centre", "module", "closure description", "type", "retainer", "biography", "closure type",
		"info table", "era",
	}
	if code == 0 || code >= uint64(len(names)) {
		return ""
	}
	return "by " + names[code]
}

// HeapProfile gathers the censuses of +RTS -h.
func (l Log) HeapProfile(ctx context.Context) (*heapprofile.Profile, error) {
	type bandKey struct {
		run  int
		text string
	}
	h := &heapprofile.Profile{}
	frames := map[defined]model.Frame{}
	tables := map[defined]model.Frame{}
	bandIDs := map[bandKey]int{}
	var bands []band
	err := l.Replay(ctx, func(e Event) {
		whole, run := e.Event, e.Run
		switch e.ID {
		case eventlog.HeapProfBegin:
			h.Breakdown = breakdownName(whole.Number("breakdown"))
		case eventlog.HeapProfCostCentre:
			frames[defined{run, whole.Number("cost_centre")}] = costCentre(whole)
		case eventlog.IPE:
			tables[defined{run, whole.Number("info_table")}] = infoTable(whole)
		case eventlog.HeapProfSampleBegin:
			h.BeginCensus(e.At)
		case eventlog.HeapBioProfSampleBegin: // written at exit, with the time of the census in its payload
			at := min(l.RunStarts[run]+model.Time(min(whole.Number("time"), uint64(l.End))), l.End)
			h.BeginCensus(at)
		case eventlog.HeapProfSampleString, eventlog.HeapProfSampleCostCentre:
			if h.Len() == 0 {
				return // the log starts inside a census, which would show too little
			}
			const nameOffset = 9 // after the profile and the size
			key := bandKey{run, string(e.Payload[min(nameOffset, len(e.Payload)):])}
			if _, known := bandIDs[key]; !known {
				stack, isStack := whole.Get("stack")
				if isStack && stack.Stack == nil {
					stack.Stack = []uint32{}
				}
				bandIDs[key] = len(bands)
				bands = append(bands, band{heapprofile.Band{Name: whole.Text("label")}, run, stack.Stack})
			}
			h.Add(bandIDs[key], whole.Number("bytes"))
		}
	})
	for _, b := range bands {
		b.resolve(frames, tables)
		h.Bands = append(h.Bands, b.Band)
	}
	h.Finish()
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
		digits, isAddress := strings.CutPrefix(b.Name, "0x")
		address, err := strconv.ParseUint(digits, 16, 64)
		if table, known := tables[defined{b.run, address}]; known && isAddress && err == nil {
			b.Name, b.Source = table.Module+"."+table.Name, table.Location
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
			b.Source = frame.Location
		}
	}
	b.Name = cmp.Or(strings.Join(names, "/"), "MAIN")
}
