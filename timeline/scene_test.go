package timeline

import (
	"strings"
	"testing"
	"time"

	"fermata/model"
)

func TestAlign(t *testing.T) {
	startingAt := func(second int64) *model.Trace {
		return &model.Trace{Duration: model.Minute, Runs: []model.Run{{Range: model.Range{To: model.Minute}, Wall: time.Unix(second, 0)}}}
	}
	for _, c := range []struct {
		second    *model.Trace
		alignment Alignment
		nudge     model.Time
		want      [2]model.Time
	}{
		{startingAt(1010), AlignAuto, 0, [2]model.Time{0, 10 * model.Second}},
		{startingAt(990), AlignWall, 0, [2]model.Time{10 * model.Second, 0}},
		{startingAt(5000), AlignAuto, 0, [2]model.Time{}},
		{startingAt(1010), AlignStart, -5, [2]model.Time{5, 0}},
		{&model.Trace{}, AlignAuto, 0, [2]model.Time{}},
	} {
		parts, err := Align([]*model.Trace{startingAt(1000), c.second}, c.alignment, []model.Time{0, c.nudge})
		if got := [2]model.Time{parts[0].Offset, parts[1].Offset}; err != nil || got != c.want {
			t.Errorf("%s gives %v, %v; want %v", c.alignment, got, err, c.want)
		}
	}
	if _, err := Align([]*model.Trace{startingAt(1000), {}}, AlignWall, nil); err == nil {
		t.Error("a trace with no wall clock was aligned by it")
	}
}

func TestBuildFollowsPicks(t *testing.T) {
	for want, picks := range map[string]Picks{
		"activity cap0 pauses heap spans":             {},
		"activity cap0 pauses heap":                   {Quick: true, Shown: []string{"utilisation"}},
		"heap utilisation:1ms cap0":                   {Only: []string{"heap", "utilisation:1ms", "cap0"}},
		"activity pauses heap derive:rate(heap) fail": {Hidden: []string{"cap0", "spans"}, Shown: []string{"nothing", "derive:rate(heap)"}},
	} {
		scene, err := Build(t.Context(), Spec{Inputs: []Input{{Trace: busyTrace(1, 20, model.Millisecond), Picks: picks}}})
		var ids []string
		for _, track := range scene.Tracks {
			ids = append(ids, track.ID)
		}
		if err != nil {
			ids = append(ids, "fail")
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSharedChoicesNeedOnlySuitOneInput(t *testing.T) {
	for _, c := range []struct {
		track         string
		shared, fails bool
	}{{"cap1", true, false}, {"cap1", false, true}, {"cap2", true, true}} {
		spec := Spec{Shared: c.shared}
		for _, lanes := range []int{1, 2} {
			input := Input{Trace: busyTrace(lanes, 20, model.Millisecond), Picks: Picks{Only: []string{c.track}}}
			spec.Inputs = append(spec.Inputs, input)
		}
		if _, err := Build(t.Context(), spec); (err != nil) != c.fails {
			t.Errorf("%s, shared %t: got error %v, want failure %t", c.track, c.shared, err, c.fails)
		}
	}
}
