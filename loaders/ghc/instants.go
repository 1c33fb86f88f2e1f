package ghc

import (
	"cmp"
	"iter"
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

// instants reads one lane's instant events. It runs on every frame, so it keeps the pages that it read last and uses
// their buffers again.
type instants struct {
	codec  *codec
	stream *stream

	mutex sync.Mutex
	kept  [instantPages]keptPage
}

type keptPage struct {
	offset int64
	data   []byte
}

func (in *instants) fetch(r model.Range) (marks []model.Mark, closeEnough bool) {
	i, j := in.stream.pagesIn(r)
	if j-i > instantPages {
		return nil, false
	}
	in.mutex.Lock()
	defer in.mutex.Unlock()
	visible := 0
	for range in.within(i, j, r) {
		visible++
		if visible > instantEvents {
			return nil, false
		}
	}
	var text []byte
	for e := range in.within(i, j, r) {
		if name, tone := instantKind(in.codec.ids[e.Type]); name != "" {
			text = in.codec.Describe(text[:0], e)
			marks = append(marks, model.Mark{Range: model.Range{From: e.Time, To: e.Time}, Tone: tone, Name: name,
				Label: model.Printable(string(text))})
		}
	}
	slices.SortStableFunc(marks, func(a, b model.Mark) int { return cmp.Compare(a.From, b.From) })
	return marks, true
}

// within yields the events in r of the stream's pages from i up to j, with no more filled in than describing them takes.
// A page that cannot be read has none; the event list tells why.
func (in *instants) within(i, j int, r model.Range) iter.Seq[model.Event] {
	return func(yield func(model.Event) bool) {
		for at := i; at < j; at++ {
			page, kept := in.stream.page(at), &in.kept[at%instantPages]
			if kept.offset != page.Offset {
				kept.offset = page.Offset
				kept.data, _ = in.codec.events.Read(page, kept.data)
			}
			c := in.stream.pages.At(at).Block.Header.Cursor(kept.data)
			for c.Next() {
				t, kind := in.stream.zero+model.Time(c.Time), in.codec.types[c.ID]
				if r.Contains(t) && !yield(model.Event{Time: t, Offset: page.Offset, Type: kind, Data: c.Payload()}) {
					return
				}
			}
		}
	}
}
