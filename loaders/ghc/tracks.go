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

// heapSeries ends them with the process if the trace goes on.
func (p *process) heapSeries(outlived bool) heapSeries {
	heap := heapSeries{p.series(gaugeHeap, (*model.Series).Set), p.series(gaugeLive, (*model.Series).Append)}
	for _, series := range []*model.Series{heap.size, heap.live} {
		if outlived && series.Len() > 0 {
			series.Append(p.extent.To, math.NaN())
		}
	}
	return heap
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

func tracks(g *program, caps *capabilities) (tracks []model.Track) {
	if g.has(eventlog.RunThread) && len(g.caps) > 0 {
		activity := model.Activity{Lanes: lanesOf(g.caps), Style: &caps.style}
		tracks = append(tracks, model.Track{ID: "activity", Title: "Activity", Shape: activity})
	}
	var pauses []model.Track
	if g.pauses.Len() > 0 {
		pauses = []model.Track{{ID: "pauses", Title: "GC pauses", Shape: model.Pauses{Intervals: g.pauses},
			Inspect: leaders(g.streams).describePause}}
	}
	several := len(g.processes) > 1
	if several {
		tracks, pauses = append(tracks, pauses...), nil
	}
	for _, p := range g.processes {
		own := append(caps.tracks(p), pauses...)
		if heap := p.heap; heap.size.Len()+heap.live.Len() > 0 {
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

func heapTrackSources(g *program, profile *model.Lazy[*bands.HeapProfile]) (sources []model.TrackSource) {
	if profile != nil {
		sources = append(sources, bands.TrackSource(profile, g.end, g.isCheap()))
	}
	if g.has(eventlog.GCStatsGHC) {
		sources = append(sources, model.TrackSource{ID: "memory", Title: "Memory use and fragmentation", After: "heap",
			Build: eachProcess(g.processes, memoryTrack)})
	}
	if g.has(eventlog.HeapAllocated) {
		sources = append(sources, model.TrackSource{ID: "allocation", Title: "Allocation rate", After: "heap",
			Build: eachProcess(g.processes, allocationTrack)})
	}
	return sources
}

// eachProcess builds a track for every process or, given a number, for that one.
func eachProcess(processes []*process, build func(*process) model.Track) func(context.Context, string) ([]model.Track, error) {
	return func(_ context.Context, query string) (tracks []model.Track, _ error) {
		for _, p := range processes {
			if number := strconv.Itoa(p.index + 1); query == "" || query == number {
				track := build(p)
				if p.hasSiblings {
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
	for s, at := range ledInOrder(p.streams) {
		c := s.collection(at)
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
