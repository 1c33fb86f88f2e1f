package timeline

import (
	"slices"
	"testing"

	"fermata/model"
	"fermata/timeline/scenes"
)

func TestPhasesThatCanBeSeenAreNamedAndColouredApart(t *testing.T) {
	marks := []model.Mark{
		{Range: model.Range{To: 400}, Name: "Copy", Tone: model.ToneYoung},
		{Range: model.Range{From: 400, To: 999}, Name: "Scan", Tone: model.ToneYoung},
		{Range: model.Range{From: 999, To: 1000}, Name: "Sliver", Tone: model.ToneYoung},
	}
	shape := model.Closeup{Rows: []string{""}}
	colours := scenes.ColoursOf(&model.Trace{})
	colours.Claim("Young", model.ToneYoung)
	visible := model.Range{To: 1000}
	l := look{markColours: colours.WithMarks(namedMarks(marks, visible)), visible: visible, muted: []string{"Scan"}}
	c := newCloseup(shape, marks, l)
	keys := c.keys()
	if got, want := (scenes.Legend{Keys: keys}).Names(), []string{"Copy", "Scan"}; !slices.Equal(got, want) {
		t.Fatalf("got the legend %q, want %q", got, want)
	}
	if keys[0].Tone == keys[1].Tone || keys[0].Tone == model.ToneYoung || keys[1].Tone == model.ToneYoung {
		t.Errorf("got the keys %v, want tones unlike each other and that of Young", keys)
	}
	if len(c.marks) != 2 || c.marks[0].Tone != keys[0].Tone {
		t.Errorf("got the marks %v, want Copy in its key's tone, and Sliver", c.marks)
	}
}
