package cli

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/png"
	"path/filepath"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/model"
	"fermata/model/heapmap"
	"fermata/timeline/paint"
)

func oldPixels(picture image.Image) (count int) {
	old := color.RGBA(paint.Light().Tone(model.ToneOld))
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if color.RGBAModel.Convert(picture.At(x, y)) == old {
				count++
			}
		}
	}
	return count
}

func exportedLeak(t *testing.T, release, name string, flags ...string) *bytes.Reader {
	path := filepath.Join(t.TempDir(), name)
	log := corpus.Testdata("regions/leak" + release + ".log.gz")
	succeed(t, append([]string{"export", log, "-o", path, "--width", "400", "--theme", "light"}, flags...)...)
	return bytes.NewReader(corpus.Read(t, path))
}

func TestTheOldGenerationFillsTheMap(t *testing.T) {
	for _, release := range []string{"8", "11", "17", "21", "25"} {
		stats := parsed[struct {
			Duration model.Time    `json:"duration_ns"`
			HeapMap  heapmap.Stats `json:"heap_map"`
		}](t, succeed(t, "stats", "--json", corpus.Testdata("regions/leak"+release+".log.gz")))
		if stats.HeapMap.Snapshots < 100 || stats.HeapMap.Last.Kinds["old"] == 0 {
			t.Errorf("JDK %s: heap_map is %v; want 100 snapshots or more, with old regions", release, stats.HeapMap)
		}
		old := func(flags ...string) int {
			picture, err := png.Decode(exportedLeak(t, release, "heap.png", flags...))
			if err != nil {
				t.Fatal(err)
			}
			return oldPixels(picture)
		}
		early, late := old("--view", "heap", "--at", "10ms"), old("--view", "heap", "--at", (stats.Duration*9/10).Precise(1))
		if history := old("--view", "heap-history"); late < 10_000 || late < 4*early || history < 10_000 {
			t.Errorf("JDK %s: old takes %d pixels early, %d late, and %d in the history; want 10,000 late and in the history, and a quarter of that early",
				release, early, late, history)
		}
	}
}

func TestAGIFEndsAsTheStillPictureDoes(t *testing.T) {
	film, err := gif.DecodeAll(exportedLeak(t, "21", "heap.gif"))
	if err != nil {
		t.Fatal(err)
	}
	still, err := png.Decode(exportedLeak(t, "21", "heap.png", "--view", "heap"))
	if err != nil {
		t.Fatal(err)
	}
	screen, most := image.NewRGBA(still.Bounds()), 0
	for _, frame := range film.Image {
		draw.Draw(screen, frame.Rect, frame, frame.Rect.Min, draw.Over)
		most = max(most, oldPixels(screen))
	}
	// The edges of letters take the nearest colour, which can be that of old.
	if extra := oldPixels(screen) - oldPixels(still); len(film.Image) != 120 || extra < 0 || extra > 100 || most < 10_000 {
		t.Errorf("%d frames, with up to %d old pixels; the last has %d, want %d", len(film.Image), most,
			oldPixels(screen), oldPixels(still))
	}
}

func TestHeapExportsThatAreRefused(t *testing.T) {
	plain, leak := fileOf(t, "gc.log", smallLog), corpus.Testdata("regions/leak21.log.gz")
	for says, args := range map[string][]string{
		"gc+heap+region=trace": {plain},
		"a GIF plays":          {leak, "--view", "pie"},
		"no snapshot":          {leak, "--to", "1us"},
		"over the limit":       {leak, "--width", "9000"},
	} {
		got := invoke(t, append([]string{"export", "-o", filepath.Join(t.TempDir(), "heap.gif")}, args...)...)
		if mustHold(t, got.stderr, says); got.status != 2 {
			t.Errorf("%v exits with %d; want 2", args, got.status)
		}
	}
}
