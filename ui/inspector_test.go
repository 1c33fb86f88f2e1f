package ui

import (
	"os"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
)

func TestTheInspectorSaysWhatIsMissingEvenWithNoVerdict(t *testing.T) {
	u := newUser(t)
	data := corpus.Read(t, corpus.Testdata("ghc/naps.eventlog.gz"))
	u.must(os.WriteFile(u.path("cut.eventlog"), data[:len(data)-40], 0o600))
	u.open(u.path("cut.eventlog"))
	got := u.inspector.page.Text()
	if want := "This is not the whole trace: "; !strings.Contains(got, want) || !strings.Contains(got, "There is no") {
		t.Errorf("got %q, want %q and no verdict", got, want)
	}
}

func TestWhereTheTimeWentFollowsTheSelectionsOwnFigures(t *testing.T) {
	u := opening(t, haskell)
	u.press("Ctrl+A")
	got := u.inspector.page.Text()
	if bar := strings.Index(got, "Where the time went"); bar < 0 || bar > strings.Index(got, "Median") {
		t.Errorf("got %q, want where the time went before the figures of the stops", got)
	}
}
