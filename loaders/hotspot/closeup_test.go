package hotspot

import (
	"testing"

	"fermata/model"
)

func TestAPhaseIsColouredByItsRoleAndNotItsName(t *testing.T) {
	for role, want := range map[Role]model.Tone{
		RoleOf("Evacuate Collection Set"): model.ToneYoung, RoleOf("GC Worker Other"): model.ToneMuted,
		RoleUnaccounted: model.ToneMuted, RoleTermination: model.ToneGCWait,
	} {
		if got := phaseTone(&Phase{Name: "any name", Role: role}); got != want {
			t.Errorf("role %d: got the tone %d, want %d", role, got, want)
		}
	}
}
