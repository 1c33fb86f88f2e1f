package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"fermata/internal/stats"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/scenes"
)

// Shaping is how the user wants traces read and laid out. The window and the commands take the same flags for it.
type Shaping struct {
	Pauses     []string     // names of the spans that count as pauses
	Pairs      [][2]string  // event types that start and stop spans
	Tracks     []string     // by ID, in place of the usual ones
	Derived    []string     // the IDs of more tracks, made by expressions
	Align      string       // a scenes.Alignment
	Offsets    []model.Time // how far to move each trace on after it is aligned, in the order of the sources
	Replicas   []string     // the only ones to use, of a source that holds several
	PauseScale scenes.Scale
	SkipEmpty  bool

	buildsTracks bool
}

func (a *app) recordOptions(s *Shaping) stats.Options {
	return stats.Options{Thresholds: a.settings.Thresholds, PausesAreSpans: len(s.Pauses) > 0}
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
	flags.Func("pause-scale", "draw the pauses on a `SCALE` that is log or linear", func(name string) error {
		s.PauseScale = scenes.Scale(name)
		if s.PauseScale != scenes.LogScale && s.PauseScale != scenes.LinearScale {
			return errors.New("use log or linear")
		}
		return nil
	})
	offer(cmd, "pause-scale", string(scenes.LogScale), string(scenes.LinearScale))
	flags.BoolVar(&s.SkipEmpty, "skip-empty", false, "draw long stretches in which nothing happens short")
	s.axisFlags(cmd)
	themeFlag(cmd)
	clockFlags(cmd)
}

func (s *Shaping) axisFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.Align, "align", string(scenes.AlignAuto), "put several traces on one axis `BY` wall, start or auto")
	flags.Func("offset", "move the traces later by these `TIMES`, one for each in order", func(list string) error {
		for text := range strings.SplitSeq(list, ",") {
			offset, err := model.ParseDuration(text)
			if err != nil {
				return err
			}
			s.Offsets = append(s.Offsets, min(max(offset, -model.Forever/4), model.Forever/4))
		}
		return nil
	})
	offer(cmd, "align", "auto", "wall", "start")
}

// build makes the scene that the flags ask for, and replaces the traces by their reshaped copies.
func (s *Shaping) build(ctx context.Context, traces []*model.Trace, limits model.Thresholds) (*scenes.Scene, error) {
	if len(s.Offsets) > len(traces) {
		return nil, fmt.Errorf("--offset has %d times, but there are only %d traces", len(s.Offsets), len(traces))
	}
	spec := scenes.Spec{Alignment: scenes.Alignment(s.Align), Shared: true, Thresholds: limits}
	picks := scenes.Picks{Only: s.Tracks, Shown: s.Derived, Quick: !s.buildsTracks}
	for _, trace := range traces {
		input := scenes.Input{Trace: trace, Pairs: s.Pairs, Pauses: s.Pauses, Picks: picks}
		input.Arrangement.Scale = s.PauseScale
		spec.Inputs = append(spec.Inputs, input)
	}
	for i, offset := range s.Offsets {
		spec.Inputs[i].Offset = offset
	}
	scene, err := scenes.Build(ctx, spec)
	for i, part := range scene.Parts {
		traces[i] = part.Trace
	}
	return scene, err
}

// themeFlag overrides a setting, so it is read through the config.
func themeFlag(cmd *cobra.Command) {
	cmd.Flags().String("theme", "", "colour `THEME`: system, light, dark or mono")
	offer(cmd, "theme", "system", "light", "dark", "mono")
}

// offer gives the shell the values of a flag to complete.
func offer(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
