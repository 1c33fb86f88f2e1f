package jfr

import (
	"cmp"
	"context"
	"math"
	"slices"

	"fermata/loaders/jfr/culprits"
	"fermata/model"
)

// The IDs of the profiles, beside model.CPUProfile. Package sched adds that of waits.
const (
	cpuTimeProfile    = "cpu-time"
	nativeProfile     = "native"
	wallProfile       = "wall"
	allocationProfile = culprits.Allocation
	oldObjectProfile  = culprits.OldObjects
)

func (s *snapshot) profiles() (profiles []model.Profile) {
	add := func(id, measure string, unit model.Unit, kindsOf func(*run) []sampleKind) {
		has := func(r *run) bool {
			return slices.ContainsFunc(kindsOf(r), func(kind sampleKind) bool { return len(r.samples[kind]) > 0 })
		}
		if s.anyRun(has) {
			samples := model.NewLazy(func(context.Context) (*model.StackSamples, error) {
				return s.placeSamples(kindsOf), nil
			})
			profiles = append(profiles, model.Profile{ID: id, Measure: measure, Unit: unit, Samples: samples})
		}
	}
	only := func(kind sampleKind) func(*run) []sampleKind {
		return func(*run) []sampleKind { return []sampleKind{kind} }
	}
	// Two sorts of sample may watch the same thing, and must not be added up.
	fuller := func(r *run) []sampleKind {
		if len(r.samples[datadogSample]) > len(r.samples[executionSample]) {
			return []sampleKind{datadogSample}
		}
		return []sampleKind{executionSample}
	}
	// The JVM samples only a few threads at a time, so a sample stands for no fixed time.
	add(model.CPUProfile, "running samples", model.UnitCount, fuller)
	add(cpuTimeProfile, "CPU time", model.UnitDuration, only(cpuTimeSample))
	add(allocationProfile, "bytes allocated", model.UnitBytes, func(r *run) []sampleKind {
		if len(r.samples[allocationSample]) > 0 {
			return []sampleKind{allocationSample}
		}
		return []sampleKind{bufferSample}
	})
	add(oldObjectProfile, "old objects", model.UnitCount, only(oldObjectSample))
	add(wallProfile, "wall-clock samples", model.UnitCount, func(r *run) []sampleKind {
		if len(r.samples[sleepingSample]) > 0 {
			return []sampleKind{sleepingSample, executionSample}
		}
		return []sampleKind{wallSample}
	})
	add(nativeProfile, "native samples", model.UnitCount, only(nativeSample))
	add(culprits.GCCalls, "calls of System.gc()", model.UnitCount, only(gcCall))
	return profiles
}

func (s *snapshot) placeSamples(kindsOf func(*run) []sampleKind) *model.StackSamples {
	samples := &model.StackSamples{Stacks: s.stacks, Classes: s.targets}
	for i := range s.runs {
		r := &s.runs[i]
		var own []sample
		kinds := kindsOf(r)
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
		if !life.ends && life.parent != 0 { // main has no parent, and is said to start long after it did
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
