package cli

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/scenes"
)

// bounds is --from and --to as they were typed. A wall-clock stamp has no place until there is a trace.
type bounds struct{ from, to string }

func (b *bounds) flags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&b.from, "from", "", "start at `TIME`: 1.5s, 3h20m, 14:05 or a wall-clock stamp")
	cmd.Flags().StringVar(&b.to, "to", "", "stop at `TIME`")
	clockFlags(cmd)
}

// on places the bounds on a trace's axis. With neither, that is model.Everything().
func (b bounds) on(trace *model.Trace) (r model.Range, err error) {
	r = model.Everything()
	if b == (bounds{}) {
		return r, nil
	}
	r.From, err = analysis.ParseInstant(trace, cmp.Or(b.from, "0s"))
	if err != nil {
		return r, err
	}
	if b.to != "" {
		r.To, err = analysis.ParseInstant(trace, b.to)
		if err != nil {
			return r, err
		}
	}
	switch {
	case trace.Untimed:
		err = fmt.Errorf("%s has no time stamps to choose a range by", trace.Name)
	case r.From < 0:
		err = fmt.Errorf("the range starts at %s, before the start of %s", b.from, trace.Name)
	case r.From >= r.To:
		err = fmt.Errorf("the range from %s to %s holds no time", cmp.Or(b.from, "the start"), b.to)
	case r.From > trace.Duration:
		err = fmt.Errorf("the range starts at %s, but %s is only %s long", b.from, trace.Name, trace.Duration)
	}
	return r, err
}

// judged gives the trace and the range for a command to judge. What is missing before --from was not asked for, and so
// is no loss.
func (b bounds) judged(trace *model.Trace) (*model.Trace, model.Range, error) {
	r, err := b.on(trace)
	if b.from == "" {
		return trace, r, err
	}
	excused := *trace
	excused.Notices = slices.Clone(trace.Notices)
	for i, notice := range trace.Notices {
		if notice.MissingBefore != nil && *notice.MissingBefore <= r.From {
			excused.Notices[i].Harmless = true
		}
	}
	return &excused, r, err
}

// commonAxis stands for several traces when a time is read on their one axis.
func commonAxis(parts []scenes.Part) *model.Trace {
	if len(parts) == 1 {
		return parts[0].Trace
	}
	extent := (&scenes.Scene{Parts: parts}).Extent()
	axis := &model.Trace{Name: "the common axis", Duration: extent.To}
	for _, part := range parts {
		if wall, known := part.Trace.WallAt(0); known {
			axis.Runs = []model.Run{{Range: extent, Wall: wall.Add(-time.Duration(part.Offset))}}
			break
		}
	}
	return axis
}
