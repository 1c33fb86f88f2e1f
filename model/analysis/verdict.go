package analysis

import (
	"cmp"
	"slices"

	"fermata/model"
)

// Verdict is a cause with the findings that are only its symptoms.
type Verdict struct {
	model.Finding
	Symptoms []model.Finding
}

func (v *Verdict) members() []model.Finding { return append([]model.Finding{v.Finding}, v.Symptoms...) }

func (v *Verdict) tells(id string) bool {
	return slices.ContainsFunc(v.members(), func(finding model.Finding) bool { return finding.ID == id })
}

// caused reports whether the cause or any of its symptoms brought a stop about.
func (v *Verdict) caused(stop model.Stop) bool {
	accounts := func(finding model.Finding) bool { return finding.Caused != nil && finding.Caused(stop) }
	return accounts(v.Finding) || slices.ContainsFunc(v.Symptoms, accounts)
}

// adopt makes a finding a symptom. It loses its own advice, which could contradict the cure for its cause.
// The cause is as grave and as costly as the worst that it brings about.
func (v *Verdict) adopt(symptom model.Finding) {
	symptom.ExplainedBy = v.ID
	symptom.Detail = "This is a symptom of the " + v.ID + " finding, and goes with its cure."
	symptom.Flags, symptom.Expected = nil, nil
	v.Symptoms = append(v.Symptoms, symptom)
	v.Cost = max(v.Cost, symptom.Cost)
	if symptom.Severity.Rank() > v.Severity.Rank() {
		v.Severity = symptom.Severity
	}
}

// fold puts each finding under the cause at the root of those that explain it.
func fold(findings []model.Finding) []Verdict {
	slices.SortStableFunc(findings, byGravity)
	roots := make([]int, len(findings))
	for i := range roots {
		roots[i] = i
	}
	rootOf := func(i int) int {
		for roots[i] != i {
			i = roots[i]
		}
		return i
	}
	for symptom := range slices.Backward(findings) {
		for cause := range findings {
			// Of two findings that explain each other, the graver is the cause.
			if rootOf(cause) != symptom && findings[cause].IsCauseOf(&findings[symptom]) {
				roots[symptom] = cause
				break
			}
		}
	}
	var verdicts []Verdict
	for i, finding := range findings {
		if roots[i] != i {
			continue
		}
		verdict := Verdict{Finding: finding}
		for j, symptom := range findings {
			if j != i && rootOf(j) == i {
				verdict.adopt(symptom)
			}
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts
}

// byGravity puts problems before remarks, and among them the most costly first.
func byGravity(a, b model.Finding) int {
	return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(b.Cost, a.Cost))
}
