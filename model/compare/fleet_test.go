package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fermata/model"
)

// pods makes a fleet whose longest stops are the given milliseconds, and that is alike in all else.
func pods(longest ...float64) []Standing {
	var standings []Standing
	for i, ms := range longest {
		standings = append(standings, Standing{
			Name: fmt.Sprint("pod-", i), Length: model.Minute, Throughput: model.UnitShare.Of(0.99),
			Longest: model.UnitDuration.Of(ms * 1e6), LiveSet: model.Bytes(100 << 20),
		})
	}
	return standings
}

func TestWhoIsOdd(t *testing.T) {
	last := func(standings []Standing, change func(*Standing)) []Standing {
		change(&standings[len(standings)-1])
		return standings
	}
	verdict := func(id string, cost model.Time) func(*Standing) {
		return func(s *Standing) {
			s.Verdict = &model.Finding{ID: id, Severity: model.Warning, Cost: cost}
			s.Found = []string{id}
		}
	}
	swell := func(s *Standing) { s.LiveSet = model.Bytes(1 << 30) }
	for name, c := range map[string]struct {
		fleet []Standing
		want  []int
	}{
		"all equal":               {pods(20, 20, 20, 20), nil},
		"all equally sick":        {pods(2000, 2400, 1900, 2600), nil},
		"one of three":            {pods(20, 900, 25), []int{1}},
		"two, one far worse":      {pods(20, 22, 30_000, 19, 600, 25, 21), []int{2, 4}},
		"many times, but trivial": {pods(1, 1, 1, 9), nil},
		"half and half":           {pods(20, 20, 20, 900, 900, 900), nil},
		"widely spread":           {pods(10, 50, 100, 200, 400, 600, 900), nil},
		"one is better":           {pods(900, 900, 5), nil},
		"two traces":              {pods(20, 900), nil},
		"another format":          {last(pods(20, 20, 20, 900), func(s *Standing) { s.Format = "other" }), nil},
		"a large live set":        {last(pods(20, 20, 20), swell), []int{2}},
		"just past a threshold":   {last(pods(195, 190, 205), verdict("long-pause", 205*model.Millisecond)), nil},
		"a stall":                 {last(pods(20, 20, 20), verdict("stall", 9*model.Second)), []int{2}},
	} {
		if got := NewFleet(c.fleet).Odd(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTheFleetTableLeadsWithTheOddOne(t *testing.T) {
	table := NewFleet(pods(20, 25, 900)).Table()
	if got := table.Cell(0, 0).Text; got != "pod-2" || table.Trace(0) != 2 || table.Len != 3 {
		t.Errorf("got %s (trace %d) first of %d, want pod-2 (trace 2) first of 3", got, table.Trace(0), table.Len)
	}
}

func TestAFleetWithNoOddOneIsNotCleared(t *testing.T) {
	sick, mixed := pods(900, 900, 900), pods(20, 20, 900)
	for i := range sick {
		sick[i].Verdict = &model.Finding{ID: "leak", Severity: model.Critical}
		sick[i].Found = []string{"leak"}
	}
	mixed[2].Format = "other"
	for want, standings := range map[string][]Standing{"there is a problem in 3": sick, "Too few": mixed} {
		if got := NewFleet(standings).Summary(); !strings.Contains(got, want) {
			t.Errorf("got %q, want it to say %q", got, want)
		}
	}
}

func TestATraceWithNothingToJudgeIsNotCleared(t *testing.T) {
	standing, err := Assess(t.Context(), Side{Trace: &model.Trace{}, Range: model.Everything()}, nil)
	if got := standing.verdictName(); err != nil || got != "unknown" {
		t.Errorf("got %q, %v, want unknown", got, err)
	}
}

func TestAnOddTraceIsNeverSaidNotToStandOut(t *testing.T) {
	standings := pods(20, 900, 25)
	standings[1].Silence = "Nothing stands out."
	got, want := NewFleet(standings)[1].Account(), "It has no finding."
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
