package report

import (
	"strings"
	"testing"

	"fermata/timeline/scenes"
)

func TestAReportKeepsTheArrangement(t *testing.T) {
	pages := map[string]bool{}
	arrangements := []scenes.Arrangement{{}, {}, {Scale: scenes.LogScale}, scenes.Arrangement{}.WithHeight("pauses", 400)}
	for _, arrangement := range arrangements {
		asked := request(t, sample(20))
		asked.Scene = asked.Scene.Arranged([]scenes.Arrangement{arrangement})
		var out strings.Builder
		if err := write(t.Context(), &out, asked); err != nil {
			t.Fatal(err)
		}
		pages[out.String()] = true
	}
	if len(pages) != 3 {
		t.Errorf("got %d different reports, want one for each of 3 different arrangements", len(pages))
	}
}
