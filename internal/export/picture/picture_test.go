package picture

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/png"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fermata/internal/outfile"
	"fermata/model"
	"fermata/timeline"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

const hostile = `janitor <cache&evict> (\) "=1+1"`

func sample() Drawing {
	pauses, heap := &model.Intervals{}, &model.Series{Linear: true}
	kind := pauses.Intern(model.Kind{Name: "Young", Tone: model.ToneYoung})
	for i := range model.Time(200) {
		at := i * 5 * model.Millisecond
		pauses.Append(model.Interval{Range: model.Range{From: at, To: at + (i%17+1)*100*model.Microsecond}, Kind: kind})
		heap.Append(at, float64(i%23+i/4)*1e6)
	}
	trace := &model.Trace{Name: "sample", Duration: model.Second}
	chart := model.Chart{Unit: model.UnitBytes,
		Layers: []model.Layer{{Name: hostile, Style: model.Area, Tone: model.ToneOld, Series: heap}}}
	scene := &scenes.Scene{Parts: []scenes.Part{{Trace: trace}}, Tracks: []scenes.Track{
		{Track: model.Track{ID: "pauses", Title: "Pauses λ שלום 😀\x1b", Shape: model.Pauses{Intervals: pauses}}},
		{Track: model.Track{ID: "heap", Title: "Heap", Shape: chart}},
	}}
	selection := model.Range{From: 200 * model.Millisecond, To: 400 * model.Millisecond}
	return Timeline(scene, timeline.View{Range: trace.Extent(), Caption: hostile, Squeeze: true}, timeline.Overlay{Selection: selection})
}

func encoded(t testing.TB, format Format, page Page) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := encode(&out, format, sample(), page, math.MaxInt); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func page(width, height int) Page { return Page{image.Pt(width, height), 1, paint.Light()} }

func decoded(t *testing.T, data []byte) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func TestPNGHasTheSizeAskedFor(t *testing.T) {
	for _, size := range []image.Point{{minSide, minSide}, {801, 333}, {3000, minSide}} {
		if got := decoded(t, encoded(t, PNG, page(size.X, size.Y))).Bounds().Size(); got != size {
			t.Errorf("asked for %v, got %v", size, got)
		}
	}
	if height := decoded(t, encoded(t, PNG, page(800, 0))).Bounds().Dy(); height < 200 || height > 800 {
		t.Errorf("two tracks were given a height of %d; want 200 to 800", height)
	}
}

func TestPagesPastTheLimitsAreRefused(t *testing.T) {
	pages := []Page{page(0, 0), page(-5, 100), page(100, -1), page(maxSide+1, 100), page(20_000, 20_000), page(math.MaxInt, math.MaxInt)}
	for _, scale := range []float64{0, -1, 100, math.NaN()} {
		pages = append(pages, Page{image.Pt(800, 600), scale, paint.Light()})
	}
	for _, page := range pages {
		if encode(io.Discard, PNG, sample(), page, 0) == nil {
			t.Errorf("%v at scale %v was accepted", page.Size, page.Scale)
		}
	}
}

func TestLabelsStayTextInSVG(t *testing.T) {
	decoder := xml.NewDecoder(bytes.NewReader(encoded(t, SVG, page(900, 400))))
	found := false
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			found = found || string(token) == hostile
		case xml.StartElement:
			if !slices.Contains(strings.Fields("svg title defs path g use text"), token.Name.Local) {
				t.Errorf("a label became the element %s", token.Name.Local)
			}
		}
	}
	if !found {
		t.Error("got no text element with the label, want one")
	}
}

func view(t *testing.T, input []byte, program string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("needs %s", program)
	}
	cmd := exec.Command(program, args...)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", program, err)
	}
	return output
}

func TestRealViewersShowWhatThePNGShows(t *testing.T) {
	want := decoded(t, encoded(t, PNG, page(900, 400)))
	for format, viewer := range map[Format][]string{SVG: {"rsvg-convert"},
		PDF: {"pdftocairo", "-png", "-r", "96", "-singlefile", "-", "-"}} {
		t.Run(string(format), func(t *testing.T) {
			got := decoded(t, view(t, encoded(t, format, page(900, 400)), viewer[0], viewer[1:]...))
			if got.Bounds() != want.Bounds() {
				t.Fatalf("the size is %v; want %v", got.Bounds(), want.Bounds())
			}
			unlike := 0
			for y := range 400 {
				for x := range 900 {
					a, _, _, _ := got.At(x, y).RGBA()
					b, _, _, _ := want.At(x, y).RGBA()
					if max(a, b)-min(a, b) > 0x4000 {
						unlike++
					}
				}
			}
			if unlike > 900*400/100 { // the edges of letters differ
				t.Errorf("%d pixels differ; want at most 1%%", unlike)
			}
		})
	}
}

func TestLabelsStayTextInPDF(t *testing.T) {
	if text := view(t, encoded(t, PDF, page(900, 400)), "pdftotext", "-", "-"); !bytes.Contains(text, []byte(hostile)) {
		t.Errorf("the label is not in:\n%s", text)
	}
}

func TestSaveChoosesBySuffixAndSparesInputs(t *testing.T) {
	folder := t.TempDir()
	for name, magic := range map[string]string{"a.PNG": "\x89PNG", "a.svg": "<?xml", "a.pdf": "%PDF"} {
		path := filepath.Join(folder, name)
		if err := Save(path, outfile.Inputs{}, sample(), page(400, 300)); err != nil {
			t.Fatal(err)
		}
		if data, _ := os.ReadFile(path); !bytes.HasPrefix(data, []byte(magic)) {
			t.Errorf("%s does not start with %q", name, magic)
		}
		if Save(path, outfile.Inputs{Paths: []string{path}}, sample(), page(400, 300)) == nil {
			t.Errorf("the input %s was replaced", name)
		}
	}
	if Save(filepath.Join(folder, "a.bmp"), outfile.Inputs{}, sample(), page(400, 300)) == nil {
		t.Error("got a .bmp saved, want an error")
	}
}

func BenchmarkEncode(b *testing.B) {
	for _, format := range []Format{PNG, SVG, PDF} {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				encoded(b, format, page(1920, 1080))
			}
		})
	}
}

func TestCompactTurnsToPixelsForMuchDetail(t *testing.T) {
	page := Page{Size: image.Pt(400, 200), Scale: 1, Palette: paint.Light()}
	if medium, data, err := Compact(sample(), page); err != nil || medium != "image/svg+xml" || !bytes.Equal(data, encoded(t, SVG, page)) {
		t.Errorf("a plain drawing came as %s: %v; want the SVG itself", medium, err)
	}
	speckled := Drawing{paint: func(c *paint.Canvas, size image.Point) {
		for i := range size.X * size.Y {
			c.Rect(image.Rect(0, 0, 1, 1).Add(image.Pt(i%size.X, i/size.X)), c.Tone(model.Category(i)))
		}
	}}
	medium, data, err := Compact(speckled, page)
	if config, notPNG := png.DecodeConfig(bytes.NewReader(data)); err != nil || medium != "image/png" ||
		notPNG != nil || config.Width != 600 {
		t.Errorf("a speckled drawing came as %s, %d wide: %v, %v; want a PNG, 600 wide",
			medium, config.Width, err, notPNG)
	}
}

func TestSVGLeavesOtherScriptsToTheReadersFonts(t *testing.T) {
	svg := string(encoded(t, SVG, Page{Size: image.Pt(900, 400), Scale: 1, Palette: paint.Light()}))
	for text, outlined := range map[string]bool{"שלום": false, ">Heap<": true} {
		end := strings.Index(svg, text)
		if end < 0 {
			t.Fatalf("%s is missing", text)
		}
		label := svg[strings.LastIndex(svg[:end], "<g "):end]
		if strings.Contains(label, "<use") != outlined || strings.Contains(label, `fill-opacity="0"`) != outlined {
			t.Errorf("%s is drawn as %s", text, label)
		}
	}
}
