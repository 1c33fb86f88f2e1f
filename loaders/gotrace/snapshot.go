package gotrace

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/sched"
)

// cheapEvents is the size of trace whose goroutines' lanes are built in some tens of milliseconds.
const cheapEvents = 1_000_000

// snapshot is the contents at one moment.
type snapshot struct {
	contents
	input    io.ReaderAt
	listed   *listCache
	lanes    []*model.Lane // by P
	stacks   *model.Stacks
	threads  *model.Threads
	heapSize *model.Series
	trace    *model.Trace
}

func (d *decoder) Snapshot() *model.Trace {
	if d.eventCount == 0 {
		return nil
	}
	s := &snapshot{contents: d.contents, input: d.splitter.input, listed: d.listed, stacks: d.stacks.Snapshot()}
	for _, p := range d.procs {
		s.lanes = append(s.lanes, new(p.lane))
	}
	s.heapSize = s.heap.series()
	extent := model.Range{To: s.now}
	s.threads = d.log.Snapshot(extent, &s.stops, s.stacks)
	s.threads.Noun, s.threads.ProcessorNoun = "goroutine", "P"
	s.threads.Processes[0].Processors = len(s.lanes)
	s.threads.ShowLanes = s.eventCount <= cheapEvents
	s.threads.RunAt = s.runAt
	s.threads.SharedQueue = true

	s.trace = &model.Trace{
		Format:       "go-trace",
		Runtime:      []string{runtimeName(d.splitter.version), "GOMAXPROCS " + strconv.Itoa(s.procsAt(s.now))},
		Duration:     s.now,
		Runs:         []model.Run{{Range: extent, Wall: s.wall}},
		EventCount:   s.eventCount,
		Notices:      d.notices.List(),
		Pauses:       &s.pauses,
		Stops:        &s.stops,
		Threads:      s.threads,
		Events:       s.events(),
		Tracks:       s.tracks(),
		Sheets:       s.sheets(),
		Rules:        s.rules(),
		RuntimeStats: s.figures,
		Memory:       s.memory,

		DescribePause: s.describeTrigger,
		DescribeStop:  s.describeTrigger,
	}
	s.addSpans()
	s.addMarkers()
	s.addProfiles()
	return s.trace
}

// runtimeName gives the releases that write a format, since a trace does not say which of them it came from.
func runtimeName(version int) string {
	switch version {
	case 11:
		return "Go 1.11 to 1.18"
	case 19, 23:
		return fmt.Sprintf("Go 1.%d or 1.%d", version, version+1)
	}
	return fmt.Sprintf("Go 1.%d", version)
}

func (s *snapshot) runAt(thread model.ThreadID, at model.Time) (model.Range, bool) {
	for _, lane := range s.lanes {
		if segment, known := lane.At(at); known && model.ThreadID(segment.Tag) == thread {
			return segment.Range, true
		}
	}
	return model.Range{}, false
}

// describeTrigger names the code that brought about a stop or a cycle.
func (s *snapshot) describeTrigger(_ context.Context, of model.Interval) ([]model.Section, error) {
	frame := caller(s.stacks, model.StackID(of.Ref))
	if frame == (model.Frame{}) {
		return nil, nil
	}
	section := model.Section{Title: "Started in"}
	section.Add("Function", model.Text(frame.FullName()))
	section.Add("At", model.Text(frame.Location))
	return []model.Section{section}, nil
}

func (s *snapshot) tracks() []model.Track {
	style := model.LaneStyle{Idle: "idle", States: procStates(), Label: s.segmentLabel}
	tracks := []model.Track{{ID: "activity", Title: "Activity", Shape: model.Activity{Lanes: s.lanes, Style: &style}}}
	for i, lane := range s.lanes {
		inspect := func(_ context.Context, clicked model.Interval) ([]model.Section, error) {
			segment, _ := lane.At(clicked.From)
			if segment.Tag == 0 {
				return nil, nil
			}
			return []model.Section{sched.Section(s.threads, model.ThreadID(segment.Tag), segment.To)}, nil
		}
		tracks = append(tracks, model.Track{
			ID: procTrack(i), Title: "P " + strconv.Itoa(i), Shape: model.Band{Lane: lane, Style: &style}, Inspect: inspect,
		})
	}
	tracks = append(tracks, model.Track{
		ID: analysis.PausesTrack, Title: "GC pauses", Shape: model.Pauses{Intervals: &s.pauses}, Inspect: s.describeTrigger,
	})
	if s.marking.Len() > 0 {
		bars := model.Bars{Rows: []*model.Intervals{&s.marking}}
		tracks = append(tracks, model.Track{ID: cyclesTrack, Title: "GC cycles", Shape: bars, Inspect: s.describeTrigger})
	}
	layers := slices.DeleteFunc([]model.Layer{
		{Name: "heap", Tone: model.ToneOld, Style: model.Area, Series: s.heapSize},
		{Name: "goal", Tone: model.ToneMuted, Series: &s.goal},
		{Name: "live data", Tone: model.ToneLive, Series: &s.live},
	}, func(layer model.Layer) bool { return layer.Series.Len() == 0 })
	if len(layers) > 0 {
		chart := model.Chart{Unit: model.UnitBytes, Layers: layers}
		tracks = append(tracks, model.Track{ID: heapTrack, Title: "Heap", Shape: chart})
	}
	return tracks
}

// The IDs of tracks that findings lead to.
const (
	cyclesTrack = "concurrent"
	heapTrack   = "heap"
)

func procTrack(p int) string { return "p" + strconv.Itoa(p) }

func (s *snapshot) segmentLabel(segment model.Segment) string {
	if segment.Tag == 0 {
		return ""
	}
	name := s.threads.Name(model.ThreadID(segment.Tag), segment.To)
	switch doing := activity(segment.Reason); {
	case doing == activityProgram:
		return name
	case doing <= activitySweep:
		return doing.String() + ": " + name
	default:
		return doing.String()
	}
}

func (s *snapshot) addSpans() {
	if s.spans.len() == 0 {
		s.hint("Spans", "Wrap work in trace.NewTask or trace.WithRegion, from runtime/trace")
		return
	}
	thread := func(span model.Interval) model.ThreadID { return model.ThreadID(uint32(span.Ref)) }
	s.trace.SpanReader = s
	s.trace.Spans = model.NewLazy(func(ctx context.Context) (*model.Intervals, error) {
		return s.spansOf(ctx, func(string) bool { return true })
	})
	s.trace.DescribeSpan = func(_ context.Context, span model.Interval) ([]model.Section, error) {
		return []model.Section{sched.Section(s.threads, thread(span), span.From)}, nil
	}
	s.threads.Spans, s.threads.SpanThread = s.trace.Spans, thread
	s.threads.SpanEndThread = func(span model.Interval) model.ThreadID { return model.ThreadID(span.Ref >> enderShift) }
}

// Totals implements model.SpanReader.
func (s *snapshot) Totals(_ context.Context, r model.Range) (map[string]model.SpanTotal, error) {
	totals := map[string]model.SpanTotal{}
	for key, total := range s.spans.totals(r) {
		name := s.spanKinds.Kinds[key].Name
		total.Add(totals[name])
		totals[name] = total
	}
	return totals, nil
}

// Named implements model.SpanReader.
func (s *snapshot) Named(ctx context.Context, names []string) (*model.Intervals, error) {
	return s.spansOf(ctx, func(name string) bool { return slices.Contains(names, name) })
}

func (s *snapshot) spansOf(ctx context.Context, wanted func(name string) bool) (*model.Intervals, error) {
	list := new(model.Intervals)
	kinds := make([]model.KindID, len(s.spanKinds.Kinds)) // plus one, or zero if it is not wanted
	used := s.spans.totals(model.Everything())
	for key, kind := range s.spanKinds.Kinds {
		if used[uint32(key)].Count > 0 && wanted(kind.Name) {
			kinds[key] = list.Intern(kind) + 1
		}
	}
	err := s.spans.inOrder(ctx, func(span timing) {
		if kind := kinds[span.key]; kind > 0 {
			list.Append(model.Interval{Range: span.Range, Kind: kind - 1, Ref: int64(span.thread)})
		}
	})
	return list, err
}

func (s *snapshot) addMarkers() {
	if s.logs > 0 {
		s.trace.Markers = &model.Markers{Times: s.markerTimes, Name: s.markerNames.At}
	}
	if s.logs > maxMarkers {
		message := fmt.Sprintf("only the first %s logs are markers; all are in the list", model.Count(maxMarkers))
		s.trace.Notices = append(s.trace.Notices, model.Notice{Message: message, Harmless: true})
	}
}

// addProfiles leaves that of waits to package sched.
func (s *snapshot) addProfiles() {
	if s.samples.Len() > 0 {
		samples := model.Ready(&model.StackSamples{Column: s.samples, Stacks: s.stacks})
		cpu := model.Profile{ID: model.CPUProfile, Measure: "running samples", Unit: model.UnitCount, Samples: samples}
		s.trace.Profiles = append(s.trace.Profiles, cpu)
	} else {
		s.hint("CPU samples", "Run a CPU profile while tracing: pprof.StartCPUProfile, or go test -cpuprofile")
	}
	if s.assists.len() > 0 {
		s.trace.Profiles = append(s.trace.Profiles, model.Profile{
			ID: "assists", Measure: "time in mark assist", Unit: model.UnitDuration,
			Samples: model.NewLazy(s.assistSamples),
		})
	}
}

func (s *snapshot) assistSamples(ctx context.Context) (*model.StackSamples, error) {
	samples := &model.StackSamples{Stacks: s.stacks}
	err := s.assists.inOrder(ctx, func(assist timing) {
		samples.Append(model.Sample{
			Time: assist.From, Thread: assist.thread, Weight: int64(assist.Length()), Stack: model.StackID(assist.key),
		})
	})
	return samples, err
}

func (s *snapshot) hint(feature, advice string) {
	s.trace.Hints = append(s.trace.Hints, model.Hint{Feature: feature, Advice: advice})
}
