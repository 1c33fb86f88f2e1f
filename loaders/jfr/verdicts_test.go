package jfr_test

import (
	"testing"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/profile"
)

func TestEachModeOfShopLeadsWithItsCause(t *testing.T) {
	for mode, want := range map[string]struct{ id, culprit, headline string }{
		"lock":  {"stall", "stock-auditor", "sleeping in Shop.audit (line 186)"},
		"alloc": {"gc-overhead", "Shop.renderInvoice", "byte[]"},
		"leak":  {"heap-growth", "Shop.remember", "line 206"},
		"io":    {"slow-io", "Shop.charge", "localhost:"},
	} {
		t.Run(mode, func(t *testing.T) {
			found := must(analysis.Findings(t.Context(), shop(t, mode), model.Everything(), nil))
			if len(found) == 0 || found[0].ID != want.id || found[0].Culprit != want.culprit {
				t.Fatalf("got %+v, want %v first", found, want)
			}
			wantIn(t, found[0].Headline, want.headline)
		})
	}
	if found := findings(t, shop(t, "healthy")); len(found) > 0 {
		t.Errorf("the healthy shop got %+v, want nothing", found)
	}
}

func TestWaitsCanBeLimitedToThreadsAndSpans(t *testing.T) {
	trace := shop(t, "lock")
	waits := must(profile.Find(trace, "waits"))
	for filter, want := range map[profile.Filter]string{
		{Thread: "stock-auditor"}:                       "Shop.auditForever",
		{Thread: "worker-N"}:                            "Shop.book",
		{Span: "shop.Request"}:                          "Shop.book",
		{Thread: "stock-auditor", Span: "shop.Request"}: "",
	} {
		if got, _ := must(profile.Sum(t.Context(), trace, waits, model.Everything(), filter)).Culprit(); got.Name != want {
			t.Errorf("%+v: got %q, want %q", filter, got.Name, want)
		}
	}
}

func TestASelectionNamesTheLeakAroundIt(t *testing.T) {
	end := model.Range{From: 1350 * model.Millisecond, To: 1680 * model.Millisecond}
	found := must(analysis.Findings(t.Context(), shop(t, "g1-11"), end, nil))
	if len(found) == 0 || found[0].ID != "heap-growth" || found[0].Culprit != "Shop.remember" {
		t.Errorf("got %+v, want heap-growth by Shop.remember first", found)
	}
}
