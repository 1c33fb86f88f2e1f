package analysis

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"fermata/model"
)

var clockReading = regexp.MustCompile(`^(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$`)

var hourAndMinute = regexp.MustCompile(`^\d?\d:[0-5]\d$`)

// ParseInstant reads a place on a trace's axis: a time from its start, or a wall-clock stamp. A stamp with no zone is
// in the trace's. A reading such as 12:30:05 is the time of day if the trace holds that, and else counts from the start.
func ParseInstant(trace *model.Trace, text string) (model.Time, error) {
	text = strings.TrimSpace(text)
	if parts := clockReading.FindStringSubmatch(text); parts != nil {
		if at, held := timeOfDay(trace, text); held && len(parts[1]) == 2 {
			return at, nil
		}
		return model.ParseDuration(parts[1] + "h" + parts[2] + "m" + parts[3] + "s")
	}
	if hourAndMinute.MatchString(text) {
		at, held := timeOfDay(trace, text+":00")
		if !held {
			return 0, fmt.Errorf("the wall clock of %s never reads %s", trace.Name, text)
		}
		return at, nil
	}
	if !strings.Contains(text, ":") {
		return model.ParseDuration(text)
	}
	origin, known := trace.WallAt(0)
	for _, layout := range []string{"15:04:05Z07:00", "15:04:05Z0700", "15:04:05 Z07:00", "15:04:05 Z0700", "15:04:05", "15:04"} {
		stamp, err := time.ParseInLocation("2006-01-02T"+layout, dateWithT(text), origin.Location())
		switch {
		case err != nil:
		case !known:
			return 0, fmt.Errorf("%s has no wall clock: give a time from its start, such as 1.5s", trace.Name)
		default:
			return onAxis(trace, stamp), nil
		}
	}
	return 0, fmt.Errorf("%q is not a time: give one such as 1.5s, 12:30:05 or 2024-05-01T12:30:05Z", text)
}

func dateWithT(text string) string {
	if n := len(time.DateOnly); len(text) > n && text[n] == ' ' {
		return text[:n] + "T" + text[n+1:]
	}
	return text
}

// timeOfDay finds the first instant of a trace at which the wall clock read as given.
func timeOfDay(trace *model.Trace, text string) (model.Time, bool) {
	clock, err := time.Parse(time.TimeOnly, text)
	if err != nil {
		return 0, false
	}
	for _, run := range trace.Runs {
		year, month, day := run.Wall.Date()
		for later := range 2 {
			hour, minute, second := clock.Clock()
			stamp := time.Date(year, month, day+later, hour, minute, second, clock.Nanosecond(), run.Wall.Location())
			// The second in which a run starts belongs to it.
			if since := model.Time(stamp.Sub(run.Wall)); !run.Wall.IsZero() && since > -model.Second && since <= run.Length() {
				return run.From + max(since, 0), true
			}
		}
	}
	return 0, false
}

// onAxis places a stamp in the run that holds it. One before a run, or between two, is the start of the next.
func onAxis(trace *model.Trace, stamp time.Time) (at model.Time) {
	for _, run := range trace.Runs {
		if run.Wall.IsZero() {
			continue
		}
		since := min(model.Time(stamp.Sub(run.Wall)), model.Forever/2)
		at = run.From + max(since, 0)
		if since <= run.Length() {
			return at
		}
	}
	return at
}
