package scenes

import (
	"fmt"
	"time"

	"fermata/model"
)

// Clock is what the ruler counts.
type Clock string

// The clocks.
const (
	Auto    Clock = "auto"    // the wall clock for a trace that has one and is not brief, and else elapsed time
	Elapsed Clock = "elapsed" // since the start of the axis
	Uptime  Clock = "uptime"  // since the start of each run's process
	Wall    Clock = "wall"
)

// ParseClock checks a clock's name.
func ParseClock(name string) (Clock, error) {
	switch clock := Clock(name); clock {
	case Auto, Elapsed, Uptime, Wall:
		return clock, nil
	}
	return "", fmt.Errorf("unknown clock %q: use auto, elapsed, uptime or wall", name)
}

// TimeFormat prints the instants of a scene's axis by a clock.
type TimeFormat struct {
	Clock Clock
	Part  Part // whose runs it follows
}

// briefTrace is the length under which people speak of seconds from the start, as of a benchmark.
const briefTrace = model.Minute

// inForce falls back to elapsed time where the trace cannot tell the wall clock.
func (f TimeFormat) inForce() Clock {
	switch trace := f.Part.Trace; {
	case f.Clock == Uptime:
	case f.Clock == "" || f.Clock == Elapsed || trace.RunAt(0).Wall.IsZero():
		return Elapsed
	case f.Clock == Auto && trace.Extent().Length() < briefTrace:
		return Elapsed
	default:
		return Wall
	}
	return f.Clock
}

// Reading returns the clock's count at t. A wall clock counts from 1970 in its own zone, so that round counts are
// round times of day.
func (f TimeFormat) Reading(t model.Time) model.Time {
	local := t - f.Part.Offset
	run := f.Part.Trace.RunAt(local)
	switch clock := f.inForce(); {
	case clock == Uptime, clock == Wall && run.Wall.IsZero():
		return local - run.From + run.Uptime
	case clock == Wall:
		wall, _ := f.Part.Trace.WallAt(local)
		_, zone := wall.Zone() // at that instant, since summer time may begin or end within a run
		return model.Time(wall.UnixNano()) + model.Time(zone)*model.Second
	}
	return t
}

// NextRound returns the first instant from t on at which the clock, if it runs on steadily, reads a multiple of step.
func (f TimeFormat) NextRound(t, step model.Time) model.Time {
	return t + (step-f.Reading(t)%step)%step
}

// Label prints t with the digits that tell it from an instant a step away.
func (f TimeFormat) Label(t, step model.Time) string {
	reading := f.Reading(t)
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
	trace, at := f.Part.Trace, model.Time(value.Number)
	wall, known := trace.WallAt(at)
	if !known || f.inForce() != Wall {
		return f.Label(at+f.Part.Offset, model.Microsecond)
	}
	layout := time.TimeOnly + ".000000"
	if trace.Duration/model.Millisecond > model.Time(trace.EventCount) && trace.Duration >= briefTrace {
		layout = time.TimeOnly + ".000" // events are too far apart to need more
	}
	first, _ := trace.WallAt(trace.Start)
	last, _ := trace.WallAt(trace.Duration)
	if !sameDay(first, last) {
		layout = time.DateOnly + " " + layout
	}
	return wall.Format(layout)
}

// IsWall reports whether instants are printed by the wall clock.
func (f TimeFormat) IsWall() bool { return f.inForce() == Wall }

func sameDay(a, b time.Time) bool { return a.Year() == b.Year() && a.YearDay() == b.YearDay() }

// Period says in full when a range of the part's own trace was, for a reader who has no ruler in sight.
// It is empty if the clock is elapsed time.
func (f TimeFormat) Period(r model.Range) string {
	trace := f.Part.Trace
	r = r.Clip(trace.Extent())
	step := min(max(r.Length()/100, model.Millisecond), model.Second)
	from, known := trace.WallAt(r.From)
	to, _ := trace.WallAt(max(r.To-1, r.From)) // the end itself may be the start of another run
	to = to.Add(time.Duration(min(r.Length(), 1)))
	switch clock := f.inForce(); {
	case trace.Untimed || clock == Elapsed:
		return ""
	case clock == Uptime || !known:
		return "uptime " + f.Label(r.From+f.Part.Offset, step) + " to " + f.Label(r.To+f.Part.Offset, step)
	}
	stamp := func(wall time.Time, layout string) string {
		return wall.Format(layout) + model.Decimals(model.Time(wall.Nanosecond()), model.Second, step)
	}
	layout := time.DateTime
	if sameDay(from, to) {
		layout = time.TimeOnly
	}
	start := stamp(from, time.DateTime)
	if zoneName(from) != zoneName(to) {
		start += " " + zoneName(from)
	}
	return start + " to " + stamp(to, layout) + " " + zoneName(to)
}

// When is Period for a finding's evidence. It is empty if there is none.
func (f TimeFormat) When(finding model.Finding) string {
	if finding.Evidence.Clip(f.Part.Trace.Extent()).Length() == 0 {
		return ""
	}
	return f.Period(finding.Evidence)
}

// zoneName is "UTC", "CEST" or "UTC+05:30".
func zoneName(wall time.Time) string {
	name, offset := wall.Zone()
	switch {
	case name != "":
		return name
	case offset == 0:
		return "UTC"
	}
	return "UTC" + wall.Format("-07:00")
}

// Title names the clock beside the ruler.
func (f TimeFormat) Title(t model.Time) string {
	switch f.inForce() {
	case Uptime:
		return "Uptime"
	case Wall:
		wall, _ := f.Part.Trace.WallAt(t - f.Part.Offset)
		return wall.Format("2 Jan 2006 ") + zoneName(wall)
	default:
		return "Elapsed"
	}
}
