package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"fermata/model"
)

// judged tells the verdicts of a trace whose rules give the findings: "cause(symptom symptom):severity".
func judged(t *testing.T, trace model.Trace, findings ...model.Finding) string {
	t.Helper()
	check := func(context.Context, model.Range, model.Thresholds) ([]model.Finding, error) { return findings, nil }
	trace.Rules = []model.Rule{{Check: check}}
	var told []string
	for _, verdict := range must(Verdicts(t.Context(), Enrich(&trace), model.Everything(), nil)) {
		var symptoms []string
		for _, symptom := range verdict.Symptoms {
			symptoms = append(symptoms, symptom.ID)
			if symptom.ExplainedBy != verdict.ID || len(symptom.Flags) > 0 {
				t.Errorf("got the symptom %+v, want it explained by %s and without flags", symptom, verdict.ID)
			}
		}
		told = append(told, fmt.Sprintf("%s(%s):%s", verdict.ID, strings.Join(symptoms, " "), verdict.Severity))
	}
	return strings.Join(told, " ")
}

func TestSymptomsFoldUnderTheirCause(t *testing.T) {
	finding := func(id string, severity model.Severity, explains ...string) model.Finding {
		return model.Finding{ID: id, Severity: severity, Explains: explains, Evidence: span(10, 20), Flags: []string{"-X"}}
	}
	earlier := finding("leak", model.Warning, "full")
	earlier.During = span(0, 5)
	for _, test := range []struct {
		findings []model.Finding
		want     string
	}{
		{
			[]model.Finding{finding("cost", model.Critical), finding("full", model.Warning, "cost"), finding("leak", model.Info, "full")},
			"leak(cost full):critical",
		},
		{[]model.Finding{finding("a", model.Warning, "b"), finding("b", model.Critical, "a")}, "b(a):critical"},
		{[]model.Finding{earlier, finding("full", model.Critical)}, "full():critical leak():warning"},
	} {
		if got := judged(t, model.Trace{}, test.findings...); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestALongStopWithNoCauseIsAVerdictOfItsOwn(t *testing.T) {
	trace := model.Trace{Duration: model.Minute, Pauses: listOf("Full", span(0, 300*ms), span(900*ms, 3000*ms))}
	first := model.Finding{ID: "explicit", Severity: model.Info, Caused: func(stop model.Stop) bool { return stop.From == 0 }}
	if got, want := judged(t, trace, first), "long-pause():critical explicit(long-pause):warning"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// burst is an idle hour with two seconds in which half of the time went on pauses.
func burst() (*model.Trace, model.Range) {
	busy := span(20*model.Minute, 20*model.Minute+2*model.Second)
	var pauses []model.Range
	for from := busy.From; from < busy.To; from += 10 * ms {
		pauses = append(pauses, span(from, from+5*ms))
	}
	return Enrich(&model.Trace{Duration: model.Hour, Pauses: listOf("Young", pauses...)}), busy
}

func TestIdleTimeNeitherHidesNorJoinsAnEpisode(t *testing.T) {
	trace, busy := burst()
	near := func(got model.Range, slack model.Time) bool {
		return slices.Max([]model.Time{got.From - busy.From, busy.From - got.From, got.To - busy.To, busy.To - got.To}) <= slack
	}
	if got := Episodes(trace, model.Everything()); len(got) != 1 || !near(got[0], 2*model.Second) {
		t.Errorf("got the episodes %v, want about %v", got, busy)
	}
	if got := WorstStretch(trace.Stops, trace.Extent(), 0.1); !near(got, 10*ms) {
		t.Errorf("got the worst stretch %v, want about %v", got, busy)
	}
	if got := WorstStretch(trace.Stops, trace.Extent(), 1); got.Length() > 0 {
		t.Errorf("got the worst stretch %v, want none", got)
	}
}
