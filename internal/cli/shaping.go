package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"fermata/model"
	"fermata/timeline"
)

// Shaping is how the user wants traces read and laid out. The window and the commands take the same flags for it.
type Shaping struct {
	Pauses []string    // names of the spans that count as pauses
	Pairs  [][2]string // event types that start and stop spans
	Tracks []string    // by ID, in place of the usual ones
	Derive []string    // expressions, each for one more track
	Align  string      // a timeline.Alignment

	offsets []time.Duration
}

// Offsets returns how far to move each trace on after it is aligned, in the order of the sources.
func (s *Shaping) Offsets() []model.Time {
	offsets := make([]model.Time, len(s.offsets))
	for i, offset := range s.offsets {
		offsets[i] = model.Time(offset)
	}
	return offsets
}

func (s *Shaping) pauseFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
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
	flags.StringSliceVar(&s.Tracks, "tracks", nil, "show only the tracks with these `IDS`, in this order")
	flags.StringArrayVar(&s.Derive, "derive", nil, "add a track computed by `EXPRESSION`; may be repeated")
	flags.StringVar(&s.Align, "align", string(timeline.AlignAuto), "put several traces on one axis `BY` wall, start or auto")
	flags.DurationSliceVar(&s.offsets, "offset", nil, "move the traces later by these `TIMES`, one for each in order")
	lookFlags(cmd)
}

// lookFlags adds the flags that override settings, which are read through the config.
func lookFlags(cmd *cobra.Command) {
	cmd.Flags().String("theme", "", "colour `THEME`: system, light, dark or mono")
	cmd.Flags().String("clock", "", "what the ruler counts: `CLOCK` is elapsed, uptime or wall")
	offer(cmd, "theme", "system", "light", "dark", "mono")
	offer(cmd, "clock", "elapsed", "uptime", "wall")
}

// offer gives the shell the values of a flag to complete.
func offer(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
