package model

import "context"

// Severity ranks a finding: "info", "warning" or "critical".
type Severity string

// The severities.
const (
	Info     Severity = "info"
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// Finding is a problem seen in a trace.
type Finding struct {
	ID       string
	Severity Severity
	Headline string // what happened, in this trace's own figures; one sentence with no full stop
	Detail   string // why it matters and what to try
	Evidence Range  // the best place to look
	Track    string // a track that shows it, by ID; may be empty
	Cost     Time   // the time that it cost, by which findings are ranked
}

// Threshold is a limit past which a rule speaks. Users override it by name in the [thresholds] table of the config.
type Threshold struct {
	Name    string // lower case, ending in its unit: "stall_ms", "gc_overhead_percent"
	Default float64
}

// Thresholds holds the user's overrides.
type Thresholds map[string]float64

// Of returns the limit in force.
func (t Thresholds) Of(threshold Threshold) float64 {
	if value, set := t[threshold.Name]; set {
		return value
	}
	return threshold.Default
}

// Share returns a limit that is given in percent, from 0 to 1.
func (t Thresholds) Share(threshold Threshold) float64 { return t.Of(threshold) / 100 }

// Time returns a limit that is given in milliseconds.
func (t Thresholds) Time(threshold Threshold) Time {
	return Time(min(t.Of(threshold)*float64(Millisecond), float64(Forever)))
}

// Rule looks for one problem in a range. It stays silent on a healthy program.
type Rule struct {
	ID         string      // of its findings
	Thresholds []Threshold // the limits that it goes by, which users can set
	Check      func(ctx context.Context, r Range, limits Thresholds) ([]Finding, error)
}

// ThresholdNames lists the limits that some rules go by.
func ThresholdNames(rules []Rule) (names []string) {
	for _, rule := range rules {
		for _, threshold := range rule.Thresholds {
			names = append(names, threshold.Name)
		}
	}
	return names
}
