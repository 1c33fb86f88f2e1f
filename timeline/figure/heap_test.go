package figure

import (
	"fmt"
	"image"
	"image/color"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"fermata/model"
	"fermata/model/heapmap"
	"fermata/timeline/paint"
	"fermata/timeline/paint/painttest"
)

const (
	freeTile int32 = iota
	youngTile
	oldTile
	largeTile
)

func heapOf(tiles int) (*heapmap.Builder, *heapmap.SpaceWriter) {
	builder := new(heapmap.Builder)
	space := builder.AddSpace(&heapmap.Space{Name: "Heap", Noun: "region", Tiles: tiles, Fill: 1, TileBytes: 1 << 20,
		Streams: []heapmap.Stream{
			{Name: "kind", Classes: []heapmap.TileClass{
				{Name: "free", Free: true}, {Name: "young", Tone: model.ToneEden}, {Name: "old", Tone: model.ToneOld},
				{Name: "large", Tone: model.ToneHumongous},
			}},
			{Name: "fill", Tone: model.ToneLive, Unit: model.UnitBytes, Max: 1 << 20, Percent: true},
			{Name: "age", Tone: model.ToneMixed, Unit: model.UnitCount, Age: true},
		}})
	for tile := range tiles {
		space.Set(heapmap.KindStream, tile, freeTile)
	}
	return builder, space
}

// churningHeap fills with old tiles, while each pause frees the young ones, an eighth of all, at scattered places.
func churningHeap(tiles, pauses int) *model.Trace {
	random := rand.New(rand.NewPCG(1, 2))
	builder, space := heapOf(tiles)
	give := func(tile int, kind int32) {
		space.Set(heapmap.KindStream, tile, kind)
		space.Set(1, tile, min(kind, 1)*(1<<20-random.Int32N(1<<random.IntN(20))))
		space.Set(2, tile, builder.PausesEnded())
	}
	for pause := range pauses {
		var young []int
		for range tiles/8 + 1 {
			if tile := random.IntN(tiles); space.Get(heapmap.KindStream, tile) == freeTile {
				give(tile, youngTile)
				young = append(young, tile)
			}
		}
		builder.Commit(model.Time(pause)*model.Second, "Before")
		builder.EndPause()
		for _, tile := range young {
			if tile < tiles*(pause+1)/pauses*7/8 && random.IntN(4) > 0 {
				give(tile, oldTile)
			} else {
				give(tile, freeTile)
			}
		}
		builder.Commit(model.Time(pause)*model.Second+model.Millisecond, "After")
		builder.Pair(heapmap.Pause{Before: 2 * pause, After: 2*pause + 1})
	}
	return &model.Trace{HeapMap: builder.Snapshot(), Duration: model.Time(pauses) * model.Second}
}

// knownHeap has a large object in tiles 2 to 4, and one pause, which frees tile 7 and fills tile 0.
func knownHeap() *model.Trace {
	builder, space := heapOf(8)
	for tile := 2; tile <= 4; tile++ {
		space.Set(heapmap.KindStream, tile, largeTile)
		space.Mark(tile, min(int32(tile-2), heapmap.TileJoined))
	}
	space.Set(heapmap.KindStream, 7, youngTile)
	builder.Commit(10, "Before")
	space.Set(heapmap.KindStream, 7, freeTile)
	space.Set(heapmap.KindStream, 0, oldTile)
	builder.Commit(20, "After")
	builder.Pair(heapmap.Pause{Before: 0, After: 1})
	return &model.Trace{HeapMap: builder.Snapshot(), Duration: 30}
}

func buildHeapFigure(t testing.TB, view View, trace *model.Trace, at model.Time, set map[string]string) Figure {
	t.Helper()
	built, err := view.Build(t.Context(), Subject{Trace: trace, Range: model.Everything(), At: at, Set: set})
	if err != nil {
		t.Fatal(err)
	}
	return built
}

func heapCanvas(size image.Point, scale float64) (*paint.Canvas, *image.RGBA) {
	raster := &paint.Raster{}
	raster.Resize(size)
	return &paint.Canvas{Surface: raster, Palette: paint.Light(), Scale: scale}, raster.Image
}

// tilePixels finds, by hovering, the box of each tile.
func tilePixels(probe Prober, area image.Rectangle) map[string]image.Rectangle {
	boxes := map[string]image.Rectangle{}
	for y := area.Min.Y; y < area.Max.Y; y += 3 {
		for x := area.Min.X; x < area.Max.X; x += 3 {
			if tip := probe(image.Pt(x, y)).Tip; tip != nil {
				boxes[tip[0]] = boxes[tip[0]].Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return boxes
}

func TestHeapTilesLieWhereHoverSaysAndFollowTheCursor(t *testing.T) {
	for at, want := range map[model.Time][]int32{15: {0, 0, 3, 3, 3, 0, 0, 1}, 20: {2, 0, 3, 3, 3, 0, 0, 0}} {
		c, picture := heapCanvas(image.Pt(560, 130), 1)
		probe := buildHeapFigure(t, viewNamed("heap"), knownHeap(), at, nil).Paint(c, picture.Rect)
		boxes := tilePixels(probe, picture.Rect)
		inks := []color.NRGBA{c.Grid, c.Tone(model.ToneEden), c.Tone(model.ToneOld), c.Tone(model.ToneHumongous)}
		for tile, kind := range want {
			box := boxes[fmt.Sprint("Region ", tile)]
			if got := picture.RGBAAt(box.Min.X+box.Dx()/2, box.Min.Y+box.Dy()*2/3); got != color.RGBA(inks[kind]) {
				t.Errorf("at %d tile %d is %v, want %v", at, tile, got, inks[kind])
			}
		}
		first, second := boxes["Region 2"], boxes["Region 3"]
		for x := first.Min.X + 4; x < second.Max.X-4 && first.Min.Y == second.Min.Y; x++ {
			if picture.RGBAAt(x, first.Min.Y+first.Dy()*2/3) != color.RGBA(inks[largeTile]) {
				t.Fatalf("the large object has a gap at %d", x)
			}
		}
		if tip := strings.Join(probe(second.Min).Tip, "|"); tip != "Region 3|0x300000|kind\tlarge|one run of 3 regions, 2 to 4" {
			t.Errorf("the tip is %q; want region 3, as part of the run from 2 to 4", tip)
		}
		history, err := probe(boxes["Region 7"].Min).Members(t.Context())
		if err != nil || history.Len != 2 || history.Cell(1, 2).Text != "free" || history.Place(1).From != 20 {
			t.Errorf("the history of tile 7 is wrong: %v", err)
		}
	}
}

func TestHeapComparisonMarksTheChangedTiles(t *testing.T) {
	picture := painttest.New(image.Pt(900, 300), paint.Light(), 1)
	compared := buildHeapFigure(t, viewNamed("heap"), knownHeap(), 25, map[string]string{"layout": "before and after"})
	probe := compared.Paint(picture.Canvas, picture.Image.Rect)
	changed := map[string]bool{}
	for _, ink := range []color.NRGBA{paint.InkOn(picture.Canvas.Grid), paint.InkOn(picture.Canvas.Tone(model.ToneOld))} {
		for _, dot := range picture.Pixels(picture.Image.Rect, ink) {
			if tip := probe(dot).Tip; tip != nil && ink != picture.Canvas.Background {
				changed[tip[0]] = true
			}
		}
	}
	if got, want := slices.Sorted(maps.Keys(changed)), []string{"Region 0", "Region 7"}; !slices.Equal(got, want) {
		t.Errorf("got dots on %q, want %q", got, want)
	}
	var lines []string
	for i := 0; i < 12; i += 2 {
		lines = append(lines, picture.Labels[i+1].Text+" "+picture.Labels[i].Text)
	}
	want := "young 1 › 0, old 0 › 1, large 3 › 3, free 4 › 4, changed 2, largest free run 2 › 3"
	if got := strings.Join(lines, ", "); got != want {
		t.Errorf("got the legend %q, want %q", got, want)
	}
}

func TestHeapHistoryLeadsToItsRows(t *testing.T) {
	c, picture := heapCanvas(image.Pt(400, 200), 1)
	probe := buildHeapFigure(t, viewNamed("heap-history"), knownHeap(), 0, nil).Paint(c, picture.Rect)
	box := tilePixels(probe, picture.Rect)["Region 7"]
	top, bottom := box.Min, box.Max.Sub(image.Pt(1, 1))
	if probe(top).Place.From != 10 || picture.RGBAAt(top.X, top.Y) != color.RGBA(c.Tone(model.ToneEden)) ||
		probe(bottom).Place.From != 20 || picture.RGBAAt(bottom.X, bottom.Y) != color.RGBA(c.Grid) {
		t.Errorf("tile 7 runs from %v to %v; want eden from 10 and free from 20", probe(top).Tip, probe(bottom).Tip)
	}
}

func TestHeapHistoryFindsEventsThatAreNamedLikeItsOptions(t *testing.T) {
	builder, _ := heapOf(8)
	for i, name := range []string{"all", "after pauses", "all", "after pauses", "all"} {
		builder.Commit(model.Time(i), name)
	}
	trace := &model.Trace{HeapMap: builder.Snapshot(), Duration: 5}
	options := buildHeapFigure(t, viewNamed("heap-history"), trace, 0, nil).Choices()[0].Options
	for i, want := range []string{"5 snapshots", "3 snapshots", "2 snapshots"} {
		picture, _ := painted(t, viewNamed("heap-history"), whole(trace, choices{"events": options[i]}))
		labelled(t, picture, want)
	}
}

func TestHeapViewsStayInsideAnyArea(t *testing.T) {
	for _, tiles := range []int{1, 100, 40_000} {
		trace := churningHeap(tiles, 6)
		for _, set := range []map[string]string{
			{}, {"stream": "age"}, {"layout": "before and after", "stream": "fill"}, {"layout": "profile"},
			{"events": "all"}, {"events": "After", "stream": "age"},
		} {
			view := viewNamed("heap")
			if set["events"] != "" {
				view = viewNamed("heap-history")
			}
			built := buildHeapFigure(t, view, trace, 3*model.Second, set)
			for i, size := range []image.Point{{0, 0}, {30, 30}, {70, 400}, {400, 60}, {260, 260}, {900, 170}, {520, 520}, {1100, 90}} {
				c, picture := heapCanvas(size.Add(image.Pt(60, 60)), float64(1+i%2))
				area := picture.Rect.Inset(30)
				probe := built.Paint(c, area)
				for at := 0; at < len(picture.Pix); at += 4 {
					pixel := image.Pt(at%picture.Stride/4, at/picture.Stride)
					if at%4444 == 0 && probe(pixel).Tip != nil && !pixel.In(area) || picture.Pix[at+3] != 0 && !pixel.In(area) {
						t.Fatalf("%d tiles, %v, %v: %v is outside", tiles, set, size, pixel)
					}
				}
			}
		}
	}
}

func TestHeapViewsSayWhatIsWrong(t *testing.T) {
	hinted := &model.Trace{Hints: []model.Hint{{Feature: model.HeapMapFeature, Advice: "add a flag"}}}
	for want, subject := range map[string]Subject{
		"add a flag":         {Trace: hinted},
		"use kind, fill":     {Trace: churningHeap(8, 2), Set: map[string]string{"stream": "colour"}},
		"select a wider one": {Trace: knownHeap(), Range: model.Range{From: 11, To: 12}},
	} {
		if _, err := viewNamed("heap-history").Build(t.Context(), subject); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// BenchmarkHeapScrub seeks to a random moment, and then also paints a whole frame of 1920×1080.
func BenchmarkHeapScrub(b *testing.B) {
	for tiles, pauses := range map[int]int{4096: 5000, 32768: 500} {
		trace, random := churningHeap(tiles, pauses), rand.New(rand.NewPCG(3, 4))
		seek := func(b *testing.B) Figure {
			return buildHeapFigure(b, viewNamed("heap"), trace, model.Time(random.Int64N(int64(trace.Duration))), nil)
		}
		b.Run(fmt.Sprint("seek/", tiles), func(b *testing.B) {
			for b.Loop() {
				seek(b)
			}
		})
		b.Run(fmt.Sprint("frame/", tiles), func(b *testing.B) {
			c, picture := heapCanvas(image.Pt(1920, 1080), 1)
			for b.Loop() {
				c.Rect(picture.Rect, c.Background)
				seek(b).Paint(c, picture.Rect)
			}
		})
		b.Run(fmt.Sprint("history/", tiles), func(b *testing.B) {
			c, picture := heapCanvas(image.Pt(1920, 1080), 1)
			for b.Loop() {
				buildHeapFigure(b, viewNamed("heap-history"), trace, 0, nil).Paint(c, picture.Rect)
			}
		})
	}
}
