package scenes

import (
	"testing"

	"fermata/model"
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
