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

// Dial reads a clock at the instants of a scene's axis.
type Dial struct {
	Clock Clock
	Part  Part // whose runs it follows
}

// inForce falls back to elapsed time where the trace cannot tell the wall clock.
func (d Dial) inForce() Clock {
	if d.Clock == "" || d.Clock == Wall && d.Part.Trace.RunAt(0).Wall.IsZero() {
		return Elapsed
	}
	return d.Clock
}

// reading returns the clock's count at t. A wall clock counts from 1970 in its own zone, so that round counts are
// round times of day.
func (d Dial) reading(t model.Time) model.Time {
	local := t - d.Part.Offset
	run := d.Part.Trace.RunAt(local)
	switch clock := d.inForce(); {
	case clock == Uptime, clock == Wall && run.Wall.IsZero():
		return local - run.From + run.Uptime
	case clock == Wall:
		_, zone := run.Wall.Zone()
		return local - run.From + model.Time(run.Wall.UnixNano()) + model.Time(zone)*model.Second
	}
	return t
}

// Label prints t with the digits that tell it from an instant a step away.
func (d Dial) Label(t, step model.Time) string {
	reading := d.reading(t)
	if d.inForce() != Wall {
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

// Format prints a value of the dial's own trace, reading an instant on the dial.
func (d Dial) Format(value model.Value) string {
	if value.Unit != model.UnitInstant {
		return value.String()
	}
	return d.Label(model.Time(value.Number)+d.Part.Offset, model.Microsecond)
}

// title names the clock beside the ruler.
func (d Dial) title(t model.Time) string {
	switch d.inForce() {
	case Uptime:
		return "Uptime"
	case Wall:
		wall, _ := d.Part.Trace.WallAt(t - d.Part.Offset)
		return wall.Format("2 Jan 2006 Z07:00")
	default:
		return "Elapsed"
	}
}
