package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline"
)

// Shaping is how the user wants traces read and laid out. The window and the commands take the same flags for it.
type Shaping struct {
	Pauses   []string    // names of the spans that count as pauses
	Pairs    [][2]string // event types that start and stop spans
	Tracks   []string    // by ID, in place of the usual ones
	Derived  []string    // the IDs of more tracks, made by expressions
	Align    string      // a timeline.Alignment
	Replicas []string    // the only ones to use, of a source that holds several

	offsets []time.Duration
}

// Offsets returns how far to move each trace on after it is aligned, in the order of the sources.
func (s *Shaping) Offsets() []model.Time {
	offsets := make([]model.Time, len(s.offsets))
	for i, offset := range s.offsets {
		offsets[i] = min(max(model.Time(offset), -model.Forever/4), model.Forever/4)
	}
	return offsets
}

func (s *Shaping) pauseFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&s.Replicas, "replica", nil, "of several JVMs in one source, use the one called `NAME`; may be repeated")
	flags.StringArrayVar(&s.Pauses, "pauses", nil, "count the spans called `NAME` as the pauses; may be repeated")
	flags.Func("pair", "make spans from two event types, as `START,STOP`; may be repeated", func(pair string) error {
		start, stop, found := strings.Cut(pair, ",")
		if !found {
			return errors.New("name two event types, with a comma between them")
		}
		s.Pairs = append(s.Pairs, [2]string{strings.TrimSpace(start), strings.TrimSpace(stop)})
		return nil
	})
}

func (s *Shaping) sceneFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("tracks", "show only the tracks with these `IDS`, in this order", func(ids string) error {
		s.Tracks = append(s.Tracks, analysis.SplitIDs(ids)...)
		return nil
	})
	flags.Func("derive", "add a track computed by `EXPRESSION`; may be repeated", func(expression string) error {
		s.Derived = append(s.Derived, analysis.DerivedID(expression))
		return nil
	})
	s.axisFlags(cmd)
	lookFlags(cmd)
}

func (s *Shaping) axisFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.Align, "align", string(timeline.AlignAuto), "put several traces on one axis `BY` wall, start or auto")
	flags.DurationSliceVar(&s.offsets, "offset", nil, "move the traces later by these `TIMES`, one for each in order")
	offer(cmd, "align", "auto", "wall", "start")
}

// apply makes the pairs and pauses that were asked for, in place.
func (s *Shaping) apply(ctx context.Context, traces []*model.Trace) error {
	for _, reshape := range analysis.Reshapings(s.Pairs, s.Pauses) {
		err := forAny(traces, func(i int) error {
			changed, err := reshape(ctx, traces[i])
			if err == nil {
				traces[i] = changed
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// forAny tries a flag on every trace, and fails if it suits none: of two formats on one axis, it may be meant for one.
func forAny(traces []*model.Trace, try func(i int) error) error {
	var problems []error
	for i, trace := range traces {
		if err := try(i); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", trace.Name, err))
		}
	}
	if len(problems) < len(traces) {
		return nil
	}
	return errors.Join(problems...)
}

// place puts traces on one axis.
func (s *Shaping) place(traces []*model.Trace) ([]timeline.Part, error) {
	if len(s.offsets) > len(traces) {
		return nil, fmt.Errorf("--offset has %d times, but there are only %d traces", len(s.offsets), len(traces))
	}
	return timeline.Align(traces, timeline.Alignment(s.Align), s.Offsets())
}

// compose builds the scene of traces that have been placed.
func (s *Shaping) compose(ctx context.Context, traces []*model.Trace, parts []timeline.Part) (*timeline.Scene, error) {
	picks := make([]timeline.Picks, len(traces))
	for n, id := range slices.Concat(s.Tracks, s.Derived) {
		err := forAny(traces, func(i int) error {
			if len(traces) > 1 { // with one, Compose says what is wrong
				if _, err := analysis.Tracks(ctx, traces[i], id); err != nil {
					return err
				}
			}
			if n < len(s.Tracks) {
				picks[i].Only = append(picks[i].Only, id)
			} else {
				picks[i].Shown = append(picks[i].Shown, id)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for i, trace := range traces {
		if len(s.Tracks) > 0 && len(picks[i].Only) == 0 {
			for _, track := range trace.Tracks {
				picks[i].Hidden = append(picks[i].Hidden, track.ID)
			}
			for _, source := range trace.TrackSources {
				picks[i].Hidden = append(picks[i].Hidden, source.ID)
			}
		}
	}
	return timeline.Compose(ctx, parts, picks)
}

// lookFlags adds the flags that override settings, which are read through the config.
func lookFlags(cmd *cobra.Command) {
	themeFlag(cmd)
	cmd.Flags().String("clock", "", "what the ruler counts: `CLOCK` is elapsed, uptime or wall")
	offer(cmd, "clock", "elapsed", "uptime", "wall")
}

func themeFlag(cmd *cobra.Command) {
	cmd.Flags().String("theme", "", "colour `THEME`: system, light, dark or mono")
	offer(cmd, "theme", "system", "light", "dark", "mono")
}

// offer gives the shell the values of a flag to complete.
func offer(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
