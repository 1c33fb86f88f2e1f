package paint

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"fermata/model"
)

func blackRaster(width, height int) *Raster {
	r := &Raster{}
	r.Resize(image.Pt(width, height))
	r.Rect(r.Image.Rect, rgb(0))
	return r
}

func TestColumnsCoverEachPixelByItsShare(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		r, left := blackRaster(70, 40), random.IntN(60)-30
		runs := make([]Run, random.IntN(120))
		common, spread := Run{50*random.Float32() - 20, 60 * random.Float32()}, 30*random.Float32()*float32(random.IntN(2))
		for i := range runs {
			runs[i] = Run{common.Top + spread*random.Float32(), common.Bottom - spread*random.Float32()}
			if random.IntN(60) == 0 {
				nan, far := float32(math.NaN()), float32(math.Inf(1))
				runs[i] = []Run{{}, {nan, 30}, {3, nan}, {-far, far}, {far, far}}[random.IntN(5)]
			}
		}
		r.Columns(left, runs, rgb(0xffffff))
		for x := range 70 {
			for y := range 40 {
				want := 0.0
				if i := x - left; i >= 0 && i < len(runs) && runs[i].Top < runs[i].Bottom {
					want = 255 * max(min(float64(runs[i].Bottom), float64(y+1))-max(float64(runs[i].Top), float64(y)), 0)
				}
				if got := r.Image.RGBAAt(x, y); math.Abs(float64(got.G)-want) > 2.5 || got.R != got.G || got.B != got.G || got.A != 0xff {
					t.Fatalf("pixel %d, %d of %v is %v, want %.0f", x, y, runs[x-left], got, want)
				}
			}
		}
	}
}

func TestRectsAreClippedAndBlended(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		r := blackRaster(90, 20)
		area := image.Rect(random.IntN(120)-15, random.IntN(40)-10, random.IntN(120)-15, random.IntN(40)-10)
		alpha := []uint8{0xff, 0x80, 0x20}[random.IntN(3)]
		r.Rect(area, color.NRGBA{0xff, 0, 0, alpha})
		for i := range 90 * 20 {
			at, want := image.Pt(i%90, i/90), 0
			if at.In(area) {
				want = int(alpha)
			}
			if got := r.Image.RGBAAt(at.X, at.Y); math.Abs(float64(int(got.R)-want)) > 1 || got.G != 0 || got.A != 0xff {
				t.Fatalf("%v after filling %v is %v, want red %d", at, area, got, want)
			}
		}
	}
}

func TestTextStaysInItsBoxAndFits(t *testing.T) {
	r := blackRaster(400, 60)
	c := &Canvas{Surface: r, Palette: Dark(), Scale: 2}
	label := c.Fit("janitor <cache&evict>\n"+strings.Repeat("x", 99), Normal, 330)
	if label.Width > 330 || label.Width < 300 || !strings.HasSuffix(label.Text, "x…") ||
		strings.Contains(label.Text, "\n") || c.Fit("word", Normal, 20) != nil {
		t.Fatalf("fitted to %q, %d wide; want one line of 300 to 330, ending in an ellipsis", label.Text, label.Width)
	}
	c.Write(label, 380, 30, Right, c.Ink)
	var inked image.Rectangle
	for i := range 400 * 60 {
		if r.Image.RGBAAt(i%400, i/400).R > 0 {
			inked = inked.Union(image.Rect(i%400, i/400, i%400+1, i/400+1))
		}
	}
	if !inked.In(image.Rect(377-label.Width, 15, 381, 48)) || inked.Dx() < label.Width-8 {
		t.Errorf("a label %d wide inks %v", label.Width, inked)
	}
	for _, at := range []image.Point{{-50, 5}, {390, 70}, {-9999, -9999}} {
		r.Text(at, label, c.Ink) // partly or wholly outside
	}
}

func TestAxesAreRoundAndCoverTheirValues(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 5000 {
		unit := []model.Unit{model.UnitCount, model.UnitNumber, model.UnitDuration, model.UnitBytes, model.UnitShare}[random.IntN(5)]
		high, steps := math.Pow(10, 17*random.Float64()-3), 2+random.IntN(9)
		low := -high * random.Float64() * float64(random.IntN(2))
		axis, seen := NewAxis(unit, low, high, steps), map[string]bool{}
		if axis.Low > low || axis.High < high*(1-1e-8) || len(axis.Ticks(steps)) > steps+3 {
			t.Fatalf("%v to %v in %d steps gives %+v; want an axis that covers both", low, high, steps, axis)
		}
		for _, tick := range axis.Ticks(steps) {
			if seen[axis.Label(tick)] {
				t.Fatalf("%+v has two ticks labelled %s", axis, axis.Label(tick))
			}
			seen[axis.Label(tick)] = true
		}
	}
	for _, c := range []struct {
		unit        model.Unit
		least, want float64
	}{{model.UnitCount, 0.3, 1}, {model.UnitCount, 2100, 5000}, {model.UnitBytes, 600, 1024},
		{model.UnitDuration, 45e9, 60e9}, {model.UnitNumber, math.NaN(), 1}} {
		if got := RoundStep(c.unit, c.least); got != c.want {
			t.Errorf("%v rounds to %v, want %v", c.least, got, c.want)
		}
	}
}

// contrast is the ratio that WCAG defines.
func contrast(a, b color.NRGBA) float64 {
	luminance := func(c color.NRGBA) float64 {
		linear := func(v uint8) float64 { return math.Pow((float64(v)/255+0.055)/1.055, 2.4) }
		return 0.2126*linear(c.R) + 0.7152*linear(c.G) + 0.0722*linear(c.B) + 0.05
	}
	return max(luminance(a)/luminance(b), luminance(b)/luminance(a))
}

func TestTextCanBeReadInEveryPalette(t *testing.T) {
	for _, p := range []*Palette{Dark(), Light(), Mono()} {
		if contrast(p.Faint, p.Panel) < 4.5 || contrast(p.Ink, p.Background) < 7 {
			t.Errorf("%s: text is too faint", p.Name)
		}
		for tone := range model.Tone(model.Tones) {
			if fill := p.Tone(tone); contrast(InkOn(fill), fill) < 3 || contrast(fill, p.Background) < 1.2 {
				t.Errorf("%s: tone %d has contrasts of %.1f and %.1f; want at least 3 and 1.2",
					p.Name, tone, contrast(InkOn(fill), fill), contrast(fill, p.Background))
			}
		}
	}
}

func TestExactTime(t *testing.T) {
	for length, want := range map[model.Time]string{
		0: "0 s", 700: "700 ns", 1_250_000: "1.25 ms", -100_000: "-100 µs", 90 * model.Second: "90 s",
		600 * model.Second: "10 min", 48 * model.Hour: "48 h",
	} {
		if got := ExactTime(length); got != want {
			t.Errorf("%d prints as %q, want %q", length, got, want)
		}
	}
}

func TestLabelsThatNeverRepeatDoNotPileUp(t *testing.T) {
	var fonts Fonts
	for i := range 1000 {
		fonts.Shape(strings.Repeat("live ", 20)+model.Count(i).String(), 13, false)
	}
	glyphs := 0
	for _, label := range fonts.labels {
		glyphs += len(label.Glyphs)
	}
	if glyphs == 0 || glyphs > maxCachedText+maxLabelBytes {
		t.Errorf("%d glyphs are cached; want some, within the limit", glyphs)
	}
}

func TestALabelMadeOfWordsIsAsWideAsOneShapedWhole(t *testing.T) {
	var fonts Fonts
	for _, text := range []string{"worker-12 blocked on an MVar", "Young 1.25 µs", "démarrage 3…", " 7 ", "пик 50%"} {
		got, want := fonts.Shape(text, 13, false), &Label{Text: text, Size: 13}
		fonts.place(want)
		if len(got.Glyphs) != len(want.Glyphs) || math.Abs(float64(got.advance-want.advance)) > 1 {
			t.Errorf("%q: got %d glyphs in %v, want %d in %v", text, len(got.Glyphs), got.advance, len(want.Glyphs), want.advance)
		}
	}
}
