package convert

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"time"

	"fermata/model"
	"fermata/model/table"
	"fermata/timeline/scenes"
)

// writePauses writes a row for each pause. The columns are the same for every input, so that queries can be kept.
func writePauses(_ context.Context, w io.Writer, parts []scenes.Part, r model.Range) error {
	out := csv.NewWriter(w)
	if err := out.Write([]string{"start_ns", "duration_ns", "kind", "cause", "failure", "full", "wall_clock", "source"}); err != nil {
		return err
	}
	for _, part := range parts {
		trace := part.Trace
		if trace.Pauses == nil {
			return fmt.Errorf("%s does not say what a pause is: name the spans that count with --pauses", trace.Name)
		}
		source := table.Inert(trace.Name)
		for _, pause := range trace.Pauses.In(part.Own(r)) {
			var start, wall string
			if !trace.Untimed {
				start = strconv.FormatInt(int64(pause.From+part.Offset), 10)
			}
			if stamp, known := trace.WallAt(pause.From); known {
				wall = stamp.Format(time.RFC3339Nano)
			}
			kind := &trace.Pauses.Kinds[pause.Kind]
			err := out.Write([]string{
				start, strconv.FormatInt(int64(pause.Length()), 10), table.Inert(kind.Name), table.Inert(kind.Cause),
				table.Inert(kind.Failure), strconv.FormatBool(kind.Full), wall, source,
			})
			if err != nil {
				return err
			}
		}
	}
	out.Flush()
	return out.Error()
}
