package ghc

import (
	"context"
	"math"
	"strconv"

	"fermata/loaders/eventlog"
	"fermata/model"
	"fermata/model/bands"
)

// heapSeries is a process's heap size and live data, whichever capability measured them.
type heapSeries struct{ size, live *model.Series }

func (s *snapshot) mergeHeaps() []heapSeries {
	heaps := make([]heapSeries, len(s.processes))
	for i, p := range s.processes {
		heaps[i] = heapSeries{p.series(gaugeHeap, (*model.Series).Set), p.series(gaugeLive, (*model.Series).Append)}
		for _, series := range []*model.Series{heaps[i].size, heaps[i].live} {
			if s.finished && p.extent.To < s.end && series.Len() > 0 {
				series.Append(p.extent.To, math.NaN())
			}
		}
	}
	return heaps
}

func (p *process) series(which gauge, add func(*model.Series, model.Time, float64)) *model.Series {
	series := &model.Series{}
	column := func(s *stream) *model.Column[sample] { return &s.samples[which] }
	for s, at := range merged(p.streams, column, func(s sample) model.Time { return s.time }) {
		add(series, column(s).At(at).time, float64(column(s).At(at).bytes))
	}
	return series
}

// trackID numbers the tracks of every process but the first.
func (p *process) trackID(id string) string {
	if p.index == 0 {
		return id
	}
	return id + "-" + strconv.Itoa(p.index+1)
}

func (s *snapshot) tracks() (tracks []model.Track) {
	if s.has(eventlog.RunThread) && len(s.caps) > 0 {
		lanes := make([]*model.Lane, len(s.caps))
		for i, c := range s.caps {
			lanes[i] = &c.lane
		}
		tracks = append(tracks, model.Track{ID: "activity", Title: "Activity",
			Shape: model.Activity{Lanes: lanes, Style: s.capabilityStyle()}})
	}
	var pauses []model.Track
	if s.pauses.Len() > 0 {
		pauses = []model.Track{{ID: "pauses", Title: "GC pauses", Shape: model.Pauses{Intervals: s.pauses}, Inspect: s.describePause}}
	}
	several := len(s.processes) > 1
	if several {
		tracks, pauses = append(tracks, pauses...), nil
	}
	for _, p := range s.processes {
		own := append(s.capabilityTracks(p), pauses...)
		if heap := s.heaps[p.index]; heap.size.Len()+heap.live.Len() > 0 {
			own = append(own, model.Track{ID: p.trackID("heap"), Title: "Heap", Shape: chart(model.UnitBytes,
				model.Layer{Name: "heap size", Tone: model.ToneOld, Style: model.Area, Series: heap.size},
				model.Layer{Name: "live data", Tone: model.ToneLive, Series: heap.live})})
		}
		if p.hasGlobalStream() {
			own = append(own, p.history.nonmoving.Tracks(p.trackID("nonmoving"))...)
		}
		for i := range own {
			if several {
				own[i].Group = p.title
			}
		}
		tracks = append(tracks, own...)
	}
	return tracks
}

// chart leaves out the layers that have no samples.
func chart(unit model.Unit, layers ...model.Layer) model.Chart {
	c := model.Chart{Unit: unit}
	for _, layer := range layers {
		if layer.Series.Len() > 0 {
			c.Layers = append(c.Layers, layer)
		}
	}
	return c
}

func (s *snapshot) trackSources() (sources []model.TrackSource) {
	cheap := s.total <= cheapEvents
	add := func(present bool, source model.TrackSource) {
		if present {
			sources = append(sources, source)
		}
	}
	add(s.heapProfile != nil, bands.TrackSource(s.heapProfile, s.end, cheap))
	add(s.has(eventlog.GCStatsGHC), model.TrackSource{ID: "memory", Title: "Memory use and fragmentation",
		After: "heap", Build: s.eachProcess(memoryTrack)})
	add(s.has(eventlog.HeapAllocated), model.TrackSource{ID: "allocation", Title: "Allocation rate", After: "heap",
		Build: s.eachProcess(allocationTrack)})
	return append(sources, s.sparks.TrackSources(cheap)...)
}

// eachProcess builds a track for every process or, given a number, for that one.
func (s *snapshot) eachProcess(build func(*process) model.Track) func(context.Context, string) ([]model.Track, error) {
	return func(_ context.Context, query string) (tracks []model.Track, _ error) {
		for _, p := range s.processes {
			if number := strconv.Itoa(p.index + 1); query == "" || query == number {
				track := build(p)
				if len(s.processes) > 1 {
					track.ID, track.Note = track.ID+":"+number, p.title
				}
				tracks = append(tracks, track)
			}
		}
		return tracks, nil
	}
}

func memoryTrack(p *process) model.Track {
	fragmentation := &model.Series{}
	for s, at := range merged(p.streams, p.led, func(c collection) model.Time { return c.From }) {
		c := p.led(s).At(at)
		fragmentation.Set(c.To, float64(c.fragmentationKiB)*1024)
	}
	set := (*model.Series).Set
	return model.Track{ID: "memory", Title: "Memory", Shape: chart(model.UnitBytes,
		model.Layer{Name: "heap size", Tone: model.ToneOld, Style: model.Area, Series: p.series(gaugeHeap, set)},
		model.Layer{Name: "blocks in use", Tone: model.ToneSurvivor, Series: p.series(gaugeBlocks, set)},
		model.Layer{Name: "needed", Tone: model.ToneEden, Series: p.series(gaugeNeeded, set)},
		model.Layer{Name: "returned", Tone: model.ToneConcurrent, Series: p.series(gaugeReturned, set)},
		model.Layer{Name: "fragmentation", Tone: model.ToneHumongous, Series: fragmentation})}
}
