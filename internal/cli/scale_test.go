package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
)

func TestThePauseScaleIsChosenByAFlag(t *testing.T) {
	log := corpus.Testdata("jvm/21-g1.log.gz")
	for _, scale := range []string{"log", "linear"} {
		out := filepath.Join(t.TempDir(), "timeline.svg")
		succeed(t, "export", log, "--pause-scale", scale, "-o", out)
		if want := ">" + scale + " scale<"; !strings.Contains(string(corpus.Read(t, out)), want) {
			t.Errorf("got a picture without %q", want)
		}
	}
	got := invoke(t, "export", log, "--pause-scale", "cubic", "-o", filepath.Join(t.TempDir(), "timeline.svg"))
	if want := "use log or linear"; got.status == 0 || !strings.Contains(got.stderr, want) {
		t.Errorf("got status %d and %q, want a failure with %q", got.status, got.stderr, want)
	}
}
