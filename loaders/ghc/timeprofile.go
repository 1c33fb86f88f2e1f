package ghc

import (
	"context"
	"encoding/binary"
	"slices"
	"strconv"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// defined is a number that a run gives to something: a cost centre, an info table, a counter.
type defined struct {
	run    int
	number uint64
}

func costCentre(e eventlog.Event) model.Frame {
	return model.Frame{Name: e.Text("label"), Module: e.Text("module"), Location: e.Text("location")}
}

func unnamedCentre(number uint64) model.Frame {
	return model.Frame{Name: "cost centre " + strconv.FormatUint(number, 10)}
}

// readTimeProfile gathers the samples of +RTS -p. Stacks leave out MAIN on the wire, and start with it here.
func (s *snapshot) readTimeProfile(ctx context.Context) (*model.Profile, error) {
	profile := &model.Profile{Frames: []model.Frame{{Name: "MAIN", Module: "MAIN"}}}
	frames, stacks := map[defined]int32{}, map[string]int32{}
	frameOf := func(centre defined) int32 {
		if _, known := frames[centre]; !known {
			frames[centre], profile.Frames = int32(len(profile.Frames)), append(profile.Frames, unnamedCentre(centre.number))
		}
		return frames[centre]
	}
	var key []byte
	err := s.replay(ctx, s.streams, model.Everything(), classTimeProfile, func(e *event, payload fields) error {
		whole, run := e.whole(payload), s.streams[e.stream].run
		switch e.kind() {
		case eventlog.ProfBegin:
			profile.Interval = model.Time(min(whole.Number("interval"), uint64(model.Hour)))
		case eventlog.HeapProfCostCentre:
			frame := frameOf(defined{run, whole.Number("cost_centre")})
			profile.Frames[frame] = costCentre(whole)
		case eventlog.ProfSampleCostCentre:
			centres, _ := whole.Get("stack")
			key = binary.BigEndian.AppendUint16(key[:0], uint16(run))
			for _, centre := range centres.Stack {
				key = binary.BigEndian.AppendUint32(key, centre)
			}
			stack, known := stacks[string(key)]
			if !known {
				path := []int32{0}
				for _, centre := range slices.Backward(centres.Stack) {
					path = append(path, frameOf(defined{run, uint64(centre)}))
				}
				stack, profile.Stacks = int32(len(profile.Stacks)), append(profile.Stacks, path)
				stacks[string(key)] = stack
			}
			profile.Times.Append(e.time)
			profile.Samples.Append(stack)
		}
		return nil
	})
	if profile.Interval == 0 {
		profile.Interval = model.Millisecond // the runtime's default, for a log that starts mid-run
	}
	return profile, err
}
