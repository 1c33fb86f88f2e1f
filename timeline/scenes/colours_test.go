package scenes

import (
	"testing"

	"fermata/model"
	"fermata/timeline/paint"
)

func TestAChartLeavesGreyToSleepingThreads(t *testing.T) {
	colours := usualColours([]Part{{Trace: &model.Trace{Threads: &model.Threads{}}}})
	colours.Claim("goal", model.ToneMuted)
	style := &model.LaneStyle{}
	style.States[1] = model.StateStyle{Name: "asleep", Tone: model.ToneMuted, Thin: true}
	colours.claimTrack(model.Track{Shape: model.Band{Style: style}}, nil)
	if goal, asleep := colours.OfKind("goal"), colours.OfKind("asleep"); asleep != model.ToneMuted || goal == asleep {
		t.Errorf("got goal %v and asleep %v, want only asleep to be %v", goal, asleep, model.ToneMuted)
	}
}

func TestAToneThatAnotherTrackHasGivesWayToOneLikeIt(t *testing.T) {
	colours := usualColours(nil)
	colours.Claim("running", model.ToneRunning)
	colours.Claim("Gen 1", model.ToneFull)
	colours = colours.Clone()
	for _, palette := range []*paint.Palette{paint.Dark(), paint.Light()} {
		if got := palette.Tone(colours.Claim("Full GC", model.ToneFull)); int(got.R) < int(max(got.G, got.B))+50 {
			t.Errorf("%s: got %v for a Full GC, want a red", palette.Name, got)
		}
		if got := palette.Tone(colours.Claim("utilisation", model.ToneRunning)); int(got.G) < int(got.R)+50 {
			t.Errorf("%s: got %v for utilisation, want a green", palette.Name, got)
		}
	}
}
