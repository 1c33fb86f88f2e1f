package timeline

import (
	"strings"
	"testing"

	"fermata/model"
	"fermata/timeline/scenes"
)

func TestBuildFollowsPicks(t *testing.T) {
	for want, picks := range map[string]scenes.Picks{
		"activity cap0 pauses heap spans":             {},
		"activity cap0 pauses heap":                   {Quick: true, Shown: []string{"utilisation"}},
		"heap utilisation:1ms cap0":                   {Only: []string{"heap", "utilisation:1ms", "cap0"}},
		"activity pauses heap derive:rate(heap) fail": {Hidden: []string{"cap0", "spans"}, Shown: []string{"nothing", "derive:rate(heap)"}},
	} {
		scene, err := scenes.Build(t.Context(),
			scenes.Spec{Inputs: []scenes.Input{{Trace: busyTrace(1, 20, model.Millisecond), Picks: picks}}})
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
		spec := scenes.Spec{Shared: c.shared}
		for _, lanes := range []int{1, 2} {
			input := scenes.Input{Trace: busyTrace(lanes, 20, model.Millisecond), Picks: scenes.Picks{Only: []string{c.track}}}
			spec.Inputs = append(spec.Inputs, input)
		}
		if _, err := scenes.Build(t.Context(), spec); (err != nil) != c.fails {
			t.Errorf("%s, shared %t: got error %v, want failure %t", c.track, c.shared, err, c.fails)
		}
	}
}
