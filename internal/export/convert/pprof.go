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
	"fermata/timeline"
)

// writeProfile adds up the time profiles of the parts, with one sample for each distinct stack.
func writeProfile(ctx context.Context, w io.Writer, parts []timeline.Part, r model.Range) error {
	spent := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	out := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, spent}, PeriodType: spent}
	for _, part := range parts {
		trace, own := part.Trace, part.Own(r)
		cpu := slices.IndexFunc(trace.Profiles, func(p model.Profile) bool { return p.ID == model.CPUProfile })
		if cpu < 0 {
			return fmt.Errorf("%s has no time profile. %s", trace.Name, trace.Advice(model.ProfileFeature))
		}
		samples, err := trace.Profiles[cpu].Samples.Get(ctx)
		if err != nil {
			return err
		}
		// A mapping that has its functions keeps pprof from looking for a binary.
		mapping := &profile.Mapping{ID: uint64(len(out.Mapping) + 1), File: model.Printable(trace.Name), HasFunctions: true}
		out.Mapping = append(out.Mapping, mapping)
		addSamples(out, mapping, samples, own)
		out.Period = samples.Period
		out.DurationNanos += int64(own.Clip(trace.Extent()).Length())
		if wall, known := trace.WallAt(own.From); known {
			out.TimeNanos = wall.UnixNano()
		}
	}
	return out.Write(w)
}

func addSamples(out *profile.Profile, mapping *profile.Mapping, samples *model.StackSamples, r model.Range) {
	locations := make([]*profile.Location, samples.Stacks.Frames.Len())
	for stack, sum := range samples.ByStack(r) {
		if sum.Count == 0 {
			continue
		}
		sample := &profile.Sample{Value: []int64{sum.Count, sum.Weight}}
		for _, frame := range slices.Backward(samples.Stacks.At(model.StackID(stack))) {
			if locations[frame] == nil {
				locations[frame] = addLocation(out, mapping, samples.Stacks.Frames.At(int(frame)))
			}
			sample.Location = append(sample.Location, locations[frame])
		}
		out.Sample = append(out.Sample, sample)
	}
}

// sourcePlace matches "Main.hs:12:3-20" and "Main.hs:(12,1)-(14,9)".
var sourcePlace = regexp.MustCompile(`^(.+?):\(?(\d+)`)

func addLocation(out *profile.Profile, mapping *profile.Mapping, frame model.Frame) *profile.Location {
	id := uint64(len(out.Location) + 1)
	function := &profile.Function{ID: id, Name: model.Printable(frame.Name)}
	if frame.Module != "" {
		function.Name = model.Printable(frame.Module) + "." + function.Name
	}
	if place := sourcePlace.FindStringSubmatch(frame.Location); place != nil {
		function.Filename = model.Printable(place[1])
		function.StartLine, _ = strconv.ParseInt(place[2], 10, 32)
	}
	location := &profile.Location{ID: id, Mapping: mapping, Line: []profile.Line{{Function: function, Line: function.StartLine}}}
	out.Function, out.Location = append(out.Function, function), append(out.Location, location)
	return location
}
