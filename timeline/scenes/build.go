package scenes

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/compare"
)

// Spec is what the user has asked to see, in the window or by flags.
type Spec struct {
	Inputs    []Input
	Alignment Alignment
	// Shared says that the choices were made for all the inputs at once, as flags are. One then only fails if it suits
	// none of them: of two formats on one axis, it may be meant for one.
	Shared     bool
	Thresholds model.Thresholds // for the verdicts of a fleet
}

// Input is one trace and the user's choices for it.
type Input struct {
	Trace  *model.Trace // it has been through analysis.Enrich
	Pairs  [][2]string  // event types that start and stop spans
	Pauses []string     // names of the spans that count as pauses
	Offset model.Time   // how far to move it on after it is aligned
	Picks
	Arrangement Arrangement

	shaped   *model.Trace      // Trace with its pairs and pauses
	unshaped []failure         // those of them that do not fit it
	standing *compare.Standing // of shaped, once it has been in a fleet
}

// failure is a choice that an input could not follow: a track by its ID, or else a step of reshaping.
type failure struct {
	track string
	step  int
	err   error
}

// Build makes a scene. It goes on past the choices that it cannot follow, and returns their errors with the rest.
// Pairing reads every event, so each input keeps its reshaped trace for the next Build.
func Build(ctx context.Context, spec Spec) (*Scene, error) {
	var traces []*model.Trace
	var offsets []model.Time
	for i := range spec.Inputs {
		input := &spec.Inputs[i]
		input.reshape(ctx)
		traces = append(traces, input.shaped)
		offsets = append(offsets, input.Offset)
	}
	parts, misaligned := Align(traces, spec.Alignment, offsets)

	scene := &Scene{Parts: parts}
	failures := make([][]failure, len(parts))
	for i, input := range spec.Inputs {
		tracks, unbuilt := pick(ctx, input.shaped, input.Picks, len(parts) == 1)
		scene.add(i, tracks)
		scene.Arrangements = append(scene.Arrangements, input.Arrangement)
		failures[i] = slices.Concat(input.unshaped, unbuilt)
	}
	if len(parts) >= compare.LeastFleet {
		scene.Fleet = spec.assess(ctx)
		scene.Compact = !slices.ContainsFunc(spec.Inputs, func(input Input) bool { return len(input.Only) > 0 })
	}
	scene.Gaps = FindGaps(parts)
	scene.colours = sceneColours(scene)
	return scene, errors.Join(misaligned, spec.explain(failures))
}

func (input *Input) reshape(ctx context.Context) {
	if input.shaped != nil {
		return
	}
	input.shaped = input.Trace
	// A step that does not fit the trace fails, and the rest are still taken.
	for step, pair := range input.Pairs {
		trace, err := analysis.WithPair(ctx, input.shaped, pair[0], pair[1])
		input.takeStep(step, trace, err)
	}
	if len(input.Pauses) > 0 {
		trace, err := analysis.WithPauses(ctx, input.shaped, input.Pauses)
		input.takeStep(len(input.Pairs), trace, err)
	}
}

func (input *Input) takeStep(step int, trace *model.Trace, err error) {
	if err != nil {
		input.unshaped = append(input.unshaped, failure{step: step, err: err})
		return
	}
	input.shaped = trace
}

// explain joins the errors that the user should hear of, given the failures of each input.
func (s Spec) explain(failures [][]failure) error {
	var problems []error
	for i, own := range failures {
		for _, f := range own {
			switch {
			case !s.Shared, len(s.Inputs) == 1 && f.track != "":
				problems = append(problems, f.err)
			case !slices.ContainsFunc(failures, f.isMissingFrom):
				problems = append(problems, fmt.Errorf("%s: %w", s.Inputs[i].Trace.Name, f.err))
			}
		}
	}
	return errors.Join(problems...)
}

func (f failure) isMissingFrom(list []failure) bool {
	return !slices.ContainsFunc(list, func(other failure) bool { return other.track == f.track && other.step == f.step })
}
