package gotrace

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"fermata/loaders/gotrace/rules"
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
	stacks   *model.Stacks
	threads  *model.Threads
	heapSize *model.Series
}

func (d *decoder) Snapshot() *model.Trace {
	if d.eventCount == 0 {
		return nil
	}
	s := &snapshot{contents: d.contents, input: d.splitter.input, listed: d.listed, stacks: d.stacks.Snapshot()}
	for _, p := range d.procs {
		s.Lanes = append(s.Lanes, new(p.lane))
	}
	s.heapSize = s.heap.Series(false)
	s.Allocated, s.Caller = s.allocatedIn, s.caller
	s.SpansEnded = func(r model.Range) int { return s.spans.endedBefore(r.To) - s.spans.endedBefore(r.From) }
	extent := model.Range{To: s.now}
	s.threads = d.log.Snapshot(extent, &s.stops, s.stacks)
	s.threads.Noun, s.threads.ProcessorNoun = "goroutine", "P"
	s.threads.Processes[0].Processors = len(s.Lanes)
	s.threads.ShowLanes = s.eventCount <= cheapEvents
	s.threads.RunAt = s.runAt
	s.threads.SharedQueue = true

	s.Trace = &model.Trace{
		Format:       "go-trace",
		Runtime:      []string{runtimeName(d.splitter.version), "GOMAXPROCS " + strconv.Itoa(s.ProcsAt(s.now))},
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
		Rules:        s.Rules(),
		RuntimeStats: s.stats,
		Memory:       s.memory,

		DescribePause: s.describeTrigger,
		DescribeStop:  s.describeTrigger,
	}
	s.addSpans()
	s.addMarkers()
	s.addProfiles()
	return s.Trace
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
	for _, lane := range s.Lanes {
		if segment, known := lane.At(at); known && model.ThreadID(segment.Tag) == thread {
			return segment.Range, true
		}
	}
	return model.Range{}, false
}

// describeTrigger names the code that brought about a stop or a cycle.
func (s *snapshot) describeTrigger(_ context.Context, of model.Interval) ([]model.Section, error) {
	frame := s.caller(model.StackID(of.Ref))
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
	tracks := []model.Track{{ID: "activity", Title: "Activity", Shape: model.Activity{Lanes: s.Lanes, Style: &style}}}
	for i, lane := range s.Lanes {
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
	if s.Marking.Len() > 0 {
		bars := model.Bars{Rows: []*model.Intervals{&s.Marking}}
		tracks = append(tracks, model.Track{ID: rules.CyclesTrack, Title: "GC cycles", Shape: bars, Inspect: s.describeTrigger})
	}
	layers := slices.DeleteFunc([]model.Layer{
		{Name: "heap", Tone: model.ToneOld, Style: model.Area, Series: s.heapSize},
		{Name: "goal", Tone: model.ToneMuted, Series: &s.goal},
		{Name: "live data", Tone: model.ToneLive, Series: &s.Live},
	}, func(layer model.Layer) bool { return layer.Series.Len() == 0 })
	if len(layers) > 0 {
		chart := model.Chart{Unit: model.UnitBytes, Layers: layers}
		tracks = append(tracks, model.Track{ID: rules.HeapTrack, Title: "Heap", Shape: chart})
	}
	return tracks
}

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

func (s *snapshot) addMarkers() {
	if s.logs > 0 {
		s.Trace.Markers = &model.Markers{Times: s.markerTimes, Name: s.markerNames.At}
	}
	if s.logs > maxMarkers {
		message := fmt.Sprintf("only the first %s logs are markers; all are in the list", model.Count(maxMarkers))
		s.Trace.Notices = append(s.Trace.Notices, model.Notice{Message: message, Harmless: true})
	}
}

// addProfiles leaves that of waits to package sched.
func (s *snapshot) addProfiles() {
	if s.samples.Len() > 0 {
		samples := model.Ready(&model.StackSamples{Column: s.samples, Stacks: s.stacks})
		cpu := model.Profile{ID: model.CPUProfile, Measure: "running samples", Unit: model.UnitCount, Samples: samples}
		s.Trace.Profiles = append(s.Trace.Profiles, cpu)
	} else {
		s.hint("CPU samples", "Run a CPU profile while tracing: pprof.StartCPUProfile, or go test -cpuprofile")
	}
	if s.Assists.Len() > 0 {
		samples := model.NewLazy(func(context.Context) (*model.StackSamples, error) {
			return sched.Samples(s.stacks, slices.Collect(s.Assists.In(model.Everything()))), nil
		})
		assists := model.Profile{ID: "assists", Measure: "time in mark assist", Unit: model.UnitDuration, Samples: samples}
		s.Trace.Profiles = append(s.Trace.Profiles, assists)
	}
}

func (s *snapshot) hint(feature model.Feature, advice string) {
	s.Trace.Hints = append(s.Trace.Hints, model.Hint{Feature: feature, Advice: advice})
}
