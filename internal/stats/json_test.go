package stats

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fermata/model"
	"fermata/model/analysis"
)

func TestSpansAreWrittenAsAMapOfThemWouldBe(t *testing.T) {
	spans := &model.Intervals{}
	for i, name := range []string{"early", "b", "<a>", "\"\n\u2028", "b", "é", "a", "b"} {
		at := model.Time(10 * i)
		kind := spans.Intern(model.Kind{Name: name, Tone: model.Category(i % 2)})
		spans.Append(model.Interval{Range: model.Range{From: at, To: at + model.Time(i)}, Kind: kind})
	}
	trace := analysis.Enrich(&model.Trace{Format: "test", Duration: 100, Spans: model.Ready(spans)})
	r := model.Range{From: 5, To: 100}
	record, err := Options{}.Full(t.Context(), trace, r)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	if err := WriteJSON(&got, record); err != nil {
		t.Fatal(err)
	}
	want, err := json.Marshal(analysis.TotalsByName(spans, r))
	if err != nil || !strings.Contains(got.String(), `"spans":`+string(want)+",") {
		t.Errorf("got %s, want the spans %s (%v)", &got, want, err)
	}
}

func TestABaselineOf70MBIsRead(t *testing.T) {
	member := `"` + strings.Repeat("x", 1000) + `":{"count":1},`
	saved := `{"format":"test","spans":{` + strings.Repeat(member, 70_000) + `"y":{}},"throughput":0.5}`
	path := filepath.Join(t.TempDir(), "baseline.json")
	if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := ReadSaved(path); len(got) != 1 || *got[0].Throughput != 0.5 {
		t.Errorf("got %v, want one record with a throughput of 0.5", got)
	}
}
