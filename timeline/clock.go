package timeline

import (
	"fmt"
	"time"

	"fermata/model"
)

// Clock is what the ruler counts.
type Clock string

// The clocks.
const (
	Elapsed Clock = "elapsed" // since the start of the axis
	Uptime  Clock = "uptime"  // since the start of each run's process
	Wall    Clock = "wall"
)

// ParseClock checks a clock's name.
func ParseClock(name string) (Clock, error) {
	switch clock := Clock(name); clock {
	case Elapsed, Uptime, Wall:
		return clock, nil
	}
	return "", fmt.Errorf("unknown clock %q: use elapsed, uptime or wall", name)
}

// TimeFormat prints the instants of a scene's axis by a clock.
type TimeFormat struct {
	Clock Clock
	Part  Part // whose runs it follows
}

// inForce falls back to elapsed time where the trace cannot tell the wall clock.
func (f TimeFormat) inForce() Clock {
	if f.Clock == "" || f.Clock == Wall && f.Part.Trace.RunAt(0).Wall.IsZero() {
		return Elapsed
	}
	return f.Clock
}

// reading returns the clock's count at t. A wall clock counts from 1970 in its own zone, so that round counts are
// round times of day.
func (f TimeFormat) reading(t model.Time) model.Time {
	local := t - f.Part.Offset
	run := f.Part.Trace.RunAt(local)
	switch clock := f.inForce(); {
	case clock == Uptime, clock == Wall && run.Wall.IsZero():
		return local - run.From + run.Uptime
	case clock == Wall:
		_, zone := run.Wall.Zone()
		return local - run.From + model.Time(run.Wall.UnixNano()) + model.Time(zone)*model.Second
	}
	return t
}

// Label prints t with the digits that tell it from an instant a step away.
func (f TimeFormat) Label(t, step model.Time) string {
	reading := f.reading(t)
	if f.inForce() != Wall {
		return reading.Precise(step)
	}
	const day = 24 * model.Hour
	wall := time.Unix(0, int64(reading)).UTC()
	switch {
	case step >= day:
		return wall.Format("2 Jan 2006")
	case step >= model.Hour:
		return wall.Format("2 Jan 15:04")
	}
	return wall.Format(time.TimeOnly) + model.Decimals(model.Time(wall.Nanosecond()), model.Second, step)
}

// Format prints a value of the part's own trace, and an instant by the clock.
func (f TimeFormat) Format(value model.Value) string {
	if value.Unit != model.UnitInstant {
		return value.String()
	}
	return f.Label(model.Time(value.Number)+f.Part.Offset, model.Microsecond)
}

// title names the clock beside the ruler.
func (f TimeFormat) title(t model.Time) string {
	switch f.inForce() {
	case Uptime:
		return "Uptime"
	case Wall:
		wall, _ := f.Part.Trace.WallAt(t - f.Part.Offset)
		return wall.Format("2 Jan 2006 Z07:00")
	default:
		return "Elapsed"
	}
}
