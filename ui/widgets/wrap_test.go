package widgets

import (
	"testing"

	"fermata/timeline/paint"
)

func TestALongNameBreaksBetweenItsParts(t *testing.T) {
	c := &paint.Canvas{Surface: &paint.Raster{}, Palette: paint.Light(), Scale: 1}
	width := c.Shape("Data.Set.Inter", paint.Normal).Width
	got := wrap(c, "Data.Set.Internal.Bin", paint.Normal, width)[0].Width
	want := c.Shape("Data.Set.", paint.Normal).Width
	if got != want {
		t.Errorf("the first line: got a width of %d, want %d, that of “Data.Set.”", got, want)
	}
}
