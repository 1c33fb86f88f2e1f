package sched

import (
	"slices"

	"fermata/model"
)

// timeTable holds rows of times, most of which are zero, in a few bytes each.
type timeTable []model.Packed // by column

// add returns the number of the new row.
func (t timeTable) add(times []model.Time) int32 {
	for column, time := range times {
		t[column].Append(int64(time))
	}
	return int32(t[0].Len() - 1)
}

func (t timeTable) at(row int32, column int) model.Time { return model.Time(t[column].At(int(row))) }

func (t timeTable) row(row int32) []model.Time {
	times := make([]model.Time, len(t))
	for column := range times {
		times[column] = t.at(row, column)
	}
	return times
}

// stopFinder tells how much of a thread's time lay in stops. It is fastest if it is asked in order of time.
type stopFinder struct {
	threads *model.Threads
	// The latest stretch between two stops, which saves most searches for them.
	between model.Range
	process int32
}

// charge adds a period to a thread's totals: its time for each reason, followed by the number of its runs.
func (f *stopFinder) charge(totals []model.Time, process int32, reason model.ReasonID, r model.Range) {
	if reason < model.ReasonRunning {
		return
	}
	stopped := f.held(process, reason, r)
	totals[reason] += r.Length() - stopped
	totals[model.ReasonStopped] += stopped
	if reason == model.ReasonRunning {
		totals[len(totals)-1]++
	}
}

// held returns how much of a period counts as stopped.
func (f *stopFinder) held(process int32, reason model.ReasonID, r model.Range) model.Time {
	if process == f.process && r.From >= f.between.From && r.To <= f.between.To {
		return 0
	}
	return f.search(process, reason, r)
}

func (f *stopFinder) search(process int32, reason model.ReasonID, r model.Range) model.Time {
	if !heldByStops(f.threads, reason) {
		return 0
	}
	stops := &f.threads.Processes[process].Stops.List
	if process != f.process || r.To > f.between.To || r.To <= f.between.From {
		_, next := stops.Starting(r)
		f.process = process
		f.between = model.Everything()
		if next > 0 {
			f.between.From = stops.At(next - 1).To
		}
		if next < stops.Len() {
			f.between.To = stops.StartAt(next)
		}
	}
	return stops.Covered(r)
}

// heldByStops reports whether a thread counts as stopped while its process is. One that runs on is what the stop waits
// for, and one that waits would have done so anyway.
func heldByStops(threads *model.Threads, reason model.ReasonID) bool {
	return reason == model.ReasonRunnable || threads.Reasons[reason].State == model.ThreadUnknown
}

// eachStop visits the parts in r of a process's stops.
func eachStop(process *model.Process, r model.Range, visit func(model.Range)) {
	first, end := process.Stops.List.Starting(r)
	for i := max(first-1, 0); i < end; i++ {
		if stop := process.Stops.List.At(i).Clip(r); stop.Length() > 0 {
			visit(stop)
		}
	}
}

// spentReasons has a bit for each reason that has any time.
func spentReasons(totals []model.Time) (bits int64) {
	for reason, time := range totals {
		if time > 0 {
			bits |= 1 << reason
		}
	}
	return bits
}

// mainReason returns the reason with the most time, or ReasonFinished if none has any.
func mainReason(totals []model.Time) model.ReasonID {
	times := totals[:len(totals)-1]
	if most := slices.Max(times); most > 0 {
		return model.ReasonID(slices.Index(times, most))
	}
	return model.ReasonFinished
}
