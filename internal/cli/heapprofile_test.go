package cli

import (
	"path/filepath"
	"testing"

	"fermata/internal/testkit/corpus"
)

func TestAHeapProfileOnTheCommandLine(t *testing.T) {
	input := corpus.Testdata("hp/thunks.hp.gz")
	mustHold(t, succeed(t, "stats", input), "“THUNK_2_0” grew most", "Most live data")
	mustHold(t, succeed(t, "stats", input, "--json"), `"ghc-hp"`, `"heap_profile"`, `"growth_bytes"`)
	mustHold(t, succeed(t, "stats", input, "--table", "heap-profile-by-module"), "GHC.Num.Integer ", "█")
	mustHold(t, succeed(t, "stats", input, "--table", "heap-profile-by-type"), "-hy")

	picture, report := filepath.Join(t.TempDir(), "heap.svg"), filepath.Join(t.TempDir(), "heap.html")
	succeed(t, "export", input, "--view", "heap-profile", "--set", "chart=normalised", "--set", "hide=STACK", "-o", picture)
	mustHold(t, string(corpus.Read(t, picture)), "THUNK_2_0", "1 hidden", "100%")
	succeed(t, "report", input, "-o", report)
	mustHold(t, string(corpus.Read(t, report)), "THUNK_2_0")
}
