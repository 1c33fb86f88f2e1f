package ghc

import (
	"slices"
	"sync"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// A lane shows its instant events once the view touches no more than this many of its pages and events.
const instantPages, instantEvents = 3, 400

// instantKind names the events that are drawn on a lane. Runs, stops and the phases of a collection are the lane itself.
func instantKind(id eventlog.ID) (name string, tone model.Tone) {
	switch id {
	case eventlog.CreateThread, eventlog.CreateSparkThread:
		return "create thread", model.Category(0)
	case eventlog.MigrateThread:
		return "migrate", model.Category(1)
	case eventlog.ThreadWakeup, eventlog.ThreadRunnable:
		return "wake-up", model.ToneLive
	case eventlog.RequestSeqGC, eventlog.RequestParGC:
		return "GC request", model.ToneFull
	case eventlog.UserMsg, eventlog.UserBinaryMsg, eventlog.LogMsg, eventlog.UserMarker:
		return "message", model.ToneMarker
	case eventlog.PerfCounter:
		return "perf counter", model.Category(3)
	case eventlog.PerfTracepoint:
		return "perf tracepoint", model.Category(4)
	case eventlog.Shutdown:
		return "shutdown", model.ToneMuted
	}
	switch {
	case id >= eventlog.SparkCreate && id <= eventlog.SparkGC, id == eventlog.RunSpark, id == eventlog.StealSpark:
		return "spark", model.Category(5)
	case id >= eventlog.CreateProcess && id <= eventlog.SendReceiveLocalMessage:
		return "Eden", model.Category(6)
	case id >= eventlog.MerStartParConjunction && id <= eventlog.MerCallingMain:
		return "Mercury", model.Category(7)
	}
	return "", 0
}

// instants reads one lane's instant events, and keeps the pages that it read last.
type instants struct {
	*snapshot
	stream *stream

	mutex sync.Mutex
	kept  map[int32][]model.Event
}

func (in *instants) fetch(r model.Range) ([]model.Mark, bool) {
	i, j := in.pagesIn(in.stream, r)
	if j-i > instantPages {
		return nil, false
	}
	var visible []model.Event
	for _, events := range in.read(i, j) {
		for _, e := range events {
			if r.Contains(e.Time) {
				visible = append(visible, e)
			}
		}
	}
	if len(visible) > instantEvents {
		return nil, false
	}
	codec := in.events.Codec.(*codec)
	var marks []model.Mark
	for _, e := range visible {
		if name, tone := instantKind(codec.ids[e.Type]); name != "" {
			label := model.Printable(string(codec.Describe(nil, e)))
			marks = append(marks, model.Mark{Range: model.Range{From: e.Time, To: e.Time}, Tone: tone, Name: name, Label: label})
		}
	}
	slices.SortStableFunc(marks, func(a, b model.Mark) int { return int(a.From - b.From) })
	return marks, true
}

// read decodes the stream's pages from i up to j. One that cannot be read has no marks; the event list tells why.
func (in *instants) read(i, j int) (pages [][]model.Event) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	kept := make(map[int32][]model.Event, j-i)
	for _, number := range in.stream.pages.Between(i, j) {
		events, known := in.kept[number]
		if page := in.pages.At(int(number)); !known {
			if data, err := in.events.Read(page, nil); err == nil {
				events = in.events.Codec.Decode(make([]model.Event, 0, page.Count), page, data)
			}
		}
		kept[number], pages = events, append(pages, events)
	}
	in.kept = kept
	return pages
}
