package model

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Severity ranks a finding: "info", "warning" or "critical".
type Severity string

// The severities.
const (
	Info     Severity = "info"
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// Rank is greater for a graver severity.
func (s Severity) Rank() int { return slices.Index([]Severity{Info, Warning, Critical}, s) }

// Finding is a problem seen in a trace.
type Finding struct {
	ID       string
	Severity Severity
	Headline string // what happened, in this trace's own figures; one sentence with no full stop
	Detail   string // why it matters and what to try
	Evidence Range  // the best place to look
	Track    string // a track that shows it, by ID; may be empty
	Cost     Time   // the time that it cost, by which findings of one severity are ranked

	Culprit  string    // the thread, function, operation or setting at fault, if the trace names one
	Flags    []string  // runtime options that cure it, ready to paste
	Expected *Forecast // what the flags should bring, if that can be worked out

	// Explains names, by ID, the findings that are only its symptoms if their evidence overlaps During.
	Explains []string
	// During is the stretch in which it was at work. Zero stands for the whole range.
	During Range
	// Caused, if set, tells which stops it brought about. The long ones become its symptom, and not a finding apart.
	Caused func(Stop) bool `json:"-"`
	// Harmless says that those stops held nobody up, so that even the long ones are no symptom.
	Harmless bool
	// ExplainedBy is the ID of its cause, if it is a symptom. Package analysis sets it.
	ExplainedBy string
}

// IsCauseOf reports whether another finding is a symptom of this one.
func (f *Finding) IsCauseOf(other *Finding) bool {
	overlaps := f.During.From <= other.Evidence.To && other.Evidence.From <= f.During.To
	return slices.Contains(f.Explains, other.ID) && (f.During == Range{} || overlaps)
}

// Cure words the flags and what they should bring. It is empty if there are none.
func (f *Finding) Cure() string {
	if len(f.Flags) == 0 {
		return ""
	}
	cure := "Try " + strings.Join(f.Flags, " ")
	if f.Expected != nil {
		cure += " for " + f.Expected.String()
	}
	return cure
}

// Forecast is what the same work should take with a finding's flags.
type Forecast struct {
	Collections int     `json:"collections"` // pauses; for a concurrent collector, cycles
	GCShare     float64 `json:"gc_share"`    // of the time, from 0 to 1

	// The same two figures as they were recorded.
	CollectionsNow int     `json:"-"`
	GCShareNow     float64 `json:"-"`
}

// String sets the forecast beside what was recorded.
func (f *Forecast) String() string {
	count := int(roughly(float64(f.Collections), 2))
	text := fmt.Sprintf("about %s instead of %s", Counted(count, "collection"), Count(f.CollectionsNow))
	if math.Abs(float64(f.Collections-f.CollectionsNow)) <= float64(f.CollectionsNow)/20 {
		text = "about as many collections"
	} else if count == 0 {
		text = fmt.Sprintf("one collection or none instead of %s", Count(f.CollectionsNow))
	}
	if f.GCShare > 0.8*f.GCShareNow {
		return text // so small a gain is lost in the error
	}
	return fmt.Sprintf("%s, and %s of the time in GC instead of %s", text, f.likelyShare(), UnitShare.Of(f.GCShareNow))
}

// likelyShare gives a range, since no log tells how much would survive in a larger nursery. Real runs tend to spend
// more than the estimate on GC, and often up to three times as much.
func (f *Forecast) likelyShare() string {
	const factor = 3
	most := factor * f.GCShare / (factor*f.GCShare + 1 - f.GCShare)
	low := roughly(math.Round(100*f.GCShare), 1)
	high := roughly(math.Ceil(100*most), 1)
	switch {
	case high >= 100*f.GCShareNow && low >= 1:
		return fmt.Sprintf("perhaps as little as %.0f%%", low)
	case low < 1 || low == high:
		return fmt.Sprintf("perhaps %.0f%% or less", max(high, 1))
	}
	return fmt.Sprintf("perhaps %.0f to %.0f%%", low, high)
}

// roughly rounds a whole number to some significant digits.
func roughly(x float64, digits int) float64 {
	step := math.Pow10(max(int(math.Log10(max(x, 1)))+1-digits, 0))
	return math.Round(x/step) * step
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
