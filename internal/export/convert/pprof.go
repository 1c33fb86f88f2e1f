package convert

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/google/pprof/profile"

	"fermata/model"
	sums "fermata/model/profile"
	"fermata/timeline/scenes"
)

// ProfileChoice says which samples a pprof file gets. The zero value is all those of the usual profile.
type ProfileChoice struct {
	ID string
	sums.Filter
}

// sampleTypes lists a profile's values in pprof's terms. A weight that is itself a count needs no second value.
func sampleTypes(p model.Profile) []*profile.ValueType {
	count := &profile.ValueType{Type: "samples", Unit: "count"}
	switch p.Unit {
	case model.UnitDuration:
		return []*profile.ValueType{count, {Type: p.ID, Unit: "nanoseconds"}}
	case model.UnitBytes:
		return []*profile.ValueType{count, {Type: p.ID, Unit: "bytes"}}
	}
	return []*profile.ValueType{count}
}

// write adds up the profiles of the parts, with one sample for each distinct stack.
func (c ProfileChoice) write(ctx context.Context, w io.Writer, parts []scenes.Part, r model.Range) error {
	out := &profile.Profile{}
	var unit model.Unit
	for i, part := range parts {
		trace, own := part.Trace, part.Own(r)
		chosen, err := sums.Find(trace, c.ID)
		if err != nil {
			return err
		}
		if i > 0 && chosen.Unit != unit {
			return fmt.Errorf("the %s profile of %s is in another unit than the first", chosen.ID, trace.Name)
		}
		c.ID, unit = chosen.ID, chosen.Unit
		samples, err := sums.Sum(ctx, trace, chosen, own, c.Filter)
		if err != nil {
			return err
		}
		if samples.Total.Count == 0 && c.Filter != (sums.Filter{}) {
			return fmt.Errorf("the %s profile of %s has no samples of that thread or span", chosen.ID, trace.Name)
		}
		out.SampleType = sampleTypes(chosen)
		out.PeriodType, out.Period = out.SampleType[len(out.SampleType)-1], samples.Period
		// A mapping that has its functions keeps pprof from looking for a binary.
		mapping := &profile.Mapping{ID: uint64(len(out.Mapping) + 1), File: model.Printable(trace.Name), HasFunctions: true}
		out.Mapping = append(out.Mapping, mapping)
		addSamples(out, mapping, samples)
		out.DurationNanos += int64(own.Clip(trace.Watched()).Length())
		if wall, known := trace.WallAt(own.From); known {
			out.TimeNanos = wall.UnixNano()
		}
	}
	return out.Write(w)
}

func addSamples(out *profile.Profile, mapping *profile.Mapping, samples *sums.Sums) {
	locations := make([]*profile.Location, samples.Stacks.Frames.Len())
	for stack, sum := range samples.ByStack {
		if sum.Count == 0 {
			continue
		}
		values := []int64{sum.Count, sum.Weight}
		sample := &profile.Sample{Value: values[len(values)-len(out.SampleType):]}
		for _, frame := range slices.Backward(samples.Stacks.At(model.StackID(stack))) {
			if locations[frame] == nil {
				locations[frame] = addLocation(out, mapping, samples.Stacks.Frames.At(int(frame)))
			}
			sample.Location = append(sample.Location, locations[frame])
		}
		out.Sample = append(out.Sample, sample)
	}
}

// sourcePlace matches "Main.hs:12:3-20", "Main.hs:(12,1)-(14,9)", and "line 12" where the file is not known.
var sourcePlace = regexp.MustCompile(`^(?:(.+?):\(?|line )(\d+)`)

func addLocation(out *profile.Profile, mapping *profile.Mapping, frame model.Frame) *profile.Location {
	id := uint64(len(out.Location) + 1)
	line := profile.Line{Function: &profile.Function{ID: id, Name: model.Printable(frame.FullName())}}
	if place := sourcePlace.FindStringSubmatch(frame.Location); place != nil {
		line.Function.Filename = model.Printable(place[1])
		line.Line, _ = strconv.ParseInt(place[2], 10, 32)
	}
	location := &profile.Location{ID: id, Mapping: mapping, Line: []profile.Line{line}}
	out.Function, out.Location = append(out.Function, line.Function), append(out.Location, location)
	return location
}
