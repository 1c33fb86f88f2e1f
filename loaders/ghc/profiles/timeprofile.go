package profiles

import (
	"context"
	"slices"
	"strconv"

	"fermata/loaders/eventlog"
	"fermata/model"
)

func costCentre(e eventlog.Event) model.Frame {
	return model.Frame{Name: e.Text("label"), Module: e.Text("module"), Location: e.Text("location")}
}

func unnamedCentre(number uint64) model.Frame {
	return model.Frame{Name: "cost centre " + strconv.FormatUint(number, 10)}
}

// TimeProfile gathers the samples of +RTS -p. Stacks leave out MAIN on the wire, and start with it here.
func (l Log) TimeProfile(ctx context.Context) (*model.StackSamples, error) {
	// A cost centre can be defined after its first use, so the frames join the table last.
	frames := []model.Frame{{Name: "MAIN", Module: "MAIN"}}
	frameIDs := map[defined]int32{}
	frameOf := func(centre defined) int32 {
		id, known := frameIDs[centre]
		if !known {
			id = int32(len(frames))
			frameIDs[centre] = id
			frames = append(frames, unnamedCentre(centre.number))
		}
		return id
	}
	samples := &model.StackSamples{Period: int64(model.Millisecond)} // the runtime's default, for a log that starts mid-run
	var stacks model.StackBuilder
	var path []int32
	err := l.Replay(ctx, func(e Event) {
		whole, run := e.Event, e.Run
		switch e.ID {
		case eventlog.ProfBegin:
			if interval := whole.Number("interval"); interval > 0 {
				samples.Period = int64(min(interval, uint64(model.Hour)))
			}
		case eventlog.HeapProfCostCentre:
			id := frameOf(defined{run, whole.Number("cost_centre")})
			frames[id] = costCentre(whole)
		case eventlog.ProfSampleCostCentre:
			centres, _ := whole.Get("stack")
			path = append(path[:0], 0)
			for _, centre := range slices.Backward(centres.Stack) {
				path = append(path, frameOf(defined{run, uint64(centre)}))
			}
			samples.Append(model.Sample{Time: e.At, Weight: samples.Period, Stack: stacks.Stack(path...)})
		}
	})
	for _, frame := range frames {
		stacks.Frames.Append(frame)
	}
	samples.Stacks = stacks.Snapshot()
	return samples, err
}
