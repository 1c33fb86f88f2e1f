package jfr

import (
	"cmp"
	"context"
	"math"
	"slices"

	"fermata/loaders/jfr/culprits"
	"fermata/model"
)

// profiles lacks that of waits, which package sched adds.
func (s *snapshot) profiles() (profiles []model.Profile) {
	add := func(id, measure string, unit model.Unit, usual sampleKind) {
		if s.anyRun(func(r *run) bool { return len(r.samples[r.kindsFor(usual)[0]]) > 0 }) {
			samples := model.NewLazy(func(context.Context) (*model.StackSamples, error) {
				return s.placeSamples(usual), nil
			})
			profiles = append(profiles, model.Profile{ID: id, Measure: measure, Unit: unit, Samples: samples})
		}
	}
	// The JVM samples only a few threads at a time, so a sample stands for no fixed time.
	add(model.CPUProfile, "running samples", model.UnitCount, executionSample)
	add("cpu-time", "CPU time", model.UnitDuration, cpuTimeSample)
	add(culprits.Allocation, "bytes allocated", model.UnitBytes, allocationSample)
	add(culprits.OldObjects, "old objects", model.UnitCount, oldObjectSample)
	add("wall", "wall-clock samples", model.UnitCount, wallSample)
	add("native", "native samples", model.UnitCount, nativeSample)
	add(culprits.GCCalls, "calls of System.gc()", model.UnitCount, gcCall)
	return profiles
}

// kindsFor chooses a profile's samples, given its usual kind. Two kinds may watch one thing, and must not be added up.
func (r *run) kindsFor(usual sampleKind) []sampleKind {
	switch {
	case usual == executionSample && len(r.samples[datadogSample]) > len(r.samples[usual]):
		return []sampleKind{datadogSample}
	case usual == allocationSample && len(r.samples[usual]) == 0:
		return []sampleKind{bufferSample}
	case usual == wallSample && len(r.samples[sleepingSample]) > 0:
		return []sampleKind{sleepingSample, executionSample}
	}
	return []sampleKind{usual}
}

func (s *snapshot) placeSamples(usual sampleKind) *model.StackSamples {
	samples := &model.StackSamples{Stacks: s.stacks, Classes: s.targets}
	for i := range s.runs {
		r := &s.runs[i]
		var own []sample
		kinds := r.kindsFor(usual)
		for _, kind := range kinds {
			own = append(own, r.samples[kind]...)
		}
		slices.SortFunc(own, func(a, b sample) int {
			return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.thread, b.thread))
		})
		if kinds[0] == allocationSample {
			own = r.withoutBacklog(own, s.threads)
		}
		for _, one := range own {
			samples.Append(model.Sample{
				Time: r.place(max(one.at, r.from)), Thread: model.ThreadID(one.thread), Weight: one.weight,
				Stack: one.stack, Class: one.class,
			})
		}
	}
	return samples
}

// withoutBacklog drops the first allocation sample of each thread that is older than the recording. A weight is what
// its thread has allocated since the last sample, which for the first is since the thread began. The weights of a
// virtual thread are those of its carrier.
func (r *run) withoutBacklog(sorted []sample, threads []thread) []sample {
	current := map[int32]bool{}
	for _, life := range r.lives {
		if !life.ends && life.hasParent { // main has no parent, and is said to start long after it did
			current[life.thread] = true
		}
	}
	return slices.DeleteFunc(sorted, func(s sample) bool {
		isFirst := !current[s.thread] && !threads[s.thread].virtual
		current[s.thread] = true
		return isFirst
	})
}

// loadTrack stacks the shares of the machine's processors.
func (s *snapshot) loadTrack() []model.Track {
	var stack model.Stack
	for i := range s.runs {
		r := &s.runs[i]
		loads := slices.SortedFunc(slices.Values(r.loads), func(a, b cpuLoad) int { return cmp.Compare(a.at, b.at) })
		for k, load := range loads {
			// A load is the mean since the one before. For the first, that may be since before the recording.
			since := load.at - int64(model.Second)
			if k > 0 {
				since = loads[k-1].at
			}
			others := max(load.machine-load.user-load.system, 0)
			stack.Append(r.place(max(since, r.from)), load.user, load.system, others)
		}
		if len(loads) > 0 {
			stack.Append(r.place(loads[len(loads)-1].at), math.NaN(), math.NaN(), math.NaN())
		}
	}
	if stack.Len() == 0 {
		return nil
	}
	chart := model.Chart{Unit: model.UnitShare, Layers: []model.Layer{
		{Name: "JVM", Tone: model.ToneRunning, Style: model.Stacked, Series: stack.Top(0, false)},
		{Name: "JVM in the kernel", Tone: model.ToneRunnable, Style: model.Stacked, Series: stack.Top(1, false)},
		{Name: "other processes", Tone: model.ToneMuted, Style: model.Stacked, Series: stack.Top(2, false)},
	}}
	return []model.Track{{ID: "cpu", Title: "CPU load", Shape: chart}}
}
