package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/model"
	"fermata/model/sched"
)

const serverDemo = "../../assets/demos/server.eventlog"

func TestExplainNamesTheCulprit(t *testing.T) {
	at := func(path string) func(*testing.T) string { return func(*testing.T) string { return path } }
	for _, c := range []struct {
		name    string
		path    func(*testing.T) string
		flags   []string
		state   model.ThreadState
		culprit string
	}{
		{"a lock", at(serverDemo), []string{"--span", "request"}, model.ThreadBlocked, "janitor <cache&evict>"},
		{"a range", at(serverDemo), []string{"--from", "186ms", "--to", "225ms"}, model.ThreadBlocked, "janitor <cache&evict>"},
		{"a monitor", at("../../testdata/jfr/lock.jfr.gz"), []string{"--span", "shop.Request"}, model.ThreadBlocked, "stock-auditor"},
		{"a monitor in a range", at("../../testdata/jfr/lock.jfr.gz"), []string{"--from", "1.8s", "--to", "2.1s"},
			model.ThreadBlocked, "stock-auditor"},
		{"a peer", at("../../testdata/jfr/io.jfr.gz"), []string{"--span", "shop.Request"}, model.ThreadIO, "localhost:35117"},
		{"no threads", at("../../assets/demos/leak.log.gz"), nil, model.ThreadUnknown, ""},
		{
			"a stop", func(t *testing.T) string { return corpus.Fault(t, "haskell/sync-wait.eventlog.zst") },
			[]string{"--span", "request"}, model.ThreadStopped, "checksum",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got sched.Breakdown
			err := json.Unmarshal([]byte(succeed(t, append([]string{"explain", c.path(t), "--json"}, c.flags...)...)), &got)
			if err != nil {
				t.Fatal(err)
			}
			if first := got.Parts[0]; first.State != c.state || first.Culprit != c.culprit {
				t.Errorf("got %s by %q first, want %s by %q", first.State, first.Culprit, c.state, c.culprit)
			}
			var total model.Time
			for _, part := range got.Parts {
				total += part.Time
			}
			if total != got.To-got.From {
				t.Errorf("got parts of %d ns, want %d", total, got.To-got.From)
			}
		})
	}
}

func TestExplainPrintsThePathAndExportShowsItsLanes(t *testing.T) {
	mustHold(t, succeed(t, "explain", serverDemo, "--span", "request"), "Path of wake-ups", "janitor <cache&evict>, sleeping")
	path := filepath.Join(t.TempDir(), "path.svg")
	succeed(t, "export", serverDemo, "--span", "request", "--tracks", "pauses", "-o", path)
	picture, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	mustHold(t, string(picture), "janitor", "worker-7")
}

func TestExplainSaysWhichSpansThereAre(t *testing.T) {
	mustHold(t, invoke(t, "explain", serverDemo, "--span", "reqest").stderr, `no spans are named "reqest"`, `"request"`)
	mustHold(t, invoke(t, "explain", serverDemo, "--span", "evict", "--to", "1ms").stderr, "starts in that range")
}
