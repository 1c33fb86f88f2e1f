package widgets

import (
	"image"
	"slices"
	"testing"

	"fermata/model"
	"fermata/timeline/paint"
)

func TestTextIsCutOnlyWhereThatHelps(t *testing.T) {
	c := &paint.Canvas{Surface: &paint.Raster{}, Palette: paint.Light(), Scale: 1}
	const label = "net/http.(*persistConn).writeLoop"
	whole := c.Shape(label, cellStyle).Width + 2*cellPadding
	layOut := func(figures, width, left int) gridLayout {
		screen := Screen{Headings: []model.Heading{{Title: "Goroutine", Unit: model.UnitID}, {Title: "Label"}}}
		figure := []model.Heading{{Title: "Running", Unit: model.UnitDuration}}
		screen.Headings = append(screen.Headings, slices.Repeat(figure, figures)...)
		screen.Cells = [][]string{append([]string{"21", label}, make([]string, figures)...)}
		return layOutGrid(c, image.Pt(width, 200), screen, gridLayout{}, left)
	}
	for _, left := range []int{0, 400} {
		sliding := layOut(20, 1000, left)
		if got := sliding.edges[2] - sliding.edges[1]; got != whole {
			t.Errorf("the label of a table that slides anyway, at %d: got a width of %d, want %d", left, got, whole)
		}
	}
	roomy := layOut(5, 2000, 0)
	tight := layOut(5, roomy.edges[len(roomy.edges)-1]-20, 0)
	if got := tight.edges[2] - tight.edges[1]; got >= whole || tight.overflow > 0 {
		t.Errorf("a table that nearly fits: got a label of %d and %d too much, want under %d and 0",
			got, tight.overflow, whole)
	}
}
