package openj9

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fermata/model"
)

func TestVerdictsGiveOpenJ9sFlags(t *testing.T) {
	with := func(change func(*pause)) pause {
		p := scavenge()
		change(&p)
		return p
	}
	for name, test := range map[string]struct {
		pause             pause
		id, culprit, flag string
	}{
		"healthy": {scavenge(), "", "", ""},
		"asked for": {with(func(p *pause) { p.kind, p.trigger, p.length = typeGlobal, "sys-start", 300 }),
			"explicit-gc", "System.gc()", "-Xdisableexplicitgc"},
		"crowded": {with(func(p *pause) { p.kind, p.oldBefore, p.oldAfter, p.length = typeGlobal, 768, 740, 300 }),
			"full-gc", "-Xmx", "-Xmx"},
		"small nursery": {with(func(p *pause) { p.after = 30 }), "gc-overhead", "-Xmn", "-Xmn"},
		"cheap collection in a long pause": {with(func(p *pause) { p.after, p.aside = 10_000, 400 }),
			"long-young-pause", "", ""},
		"slow thread": {with(func(p *pause) { p.reach = 400 }), "slow-safepoint", "worker & co", ""},
	} {
		trace := load(t, compose(morning).repeat(40, test.pause).String())
		useAll(t, trace)
		findings := append(findingsOf(t, trace), model.Finding{})
		got := findings[0]
		hasFlag := slices.ContainsFunc(got.Flags, func(flag string) bool { return strings.HasPrefix(flag, test.flag) })
		if got.ID != test.id || got.Culprit != test.culprit || hasFlag != (test.flag != "") {
			t.Errorf("%s: got %s, want %s of %s with %s", name, fmt.Sprint(got.ID, " of ", got.Culprit, " with ", got.Flags),
				test.id, test.culprit, test.flag)
		}
	}
}
