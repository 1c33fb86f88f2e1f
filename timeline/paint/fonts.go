package paint

import (
	"bytes"
	"io"
	"log"
	"math"
	"slices"
	"sync"

	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/shaping"
	"github.com/rivo/uniseg"
	"golang.org/x/image/math/fixed"

	"fermata/assets"
	"fermata/model"
)

const (
	// The cache of labels is bounded by their text, since a glyph takes over 100 bytes and a live status never repeats.
	maxCachedText = 32 << 10
	maxLabelBytes = 600 // no label is wider than a screen, and shaping 64 KiB would cost frames
)

// Label is a line of text that has been shaped.
type Label struct {
	Text   string // printable
	Size   int    // in pixels
	Bold   bool
	Width  int
	Glyphs []Glyph // from left to right
}

// Glyph is one glyph of a label, placed from the start of the baseline.
type Glyph struct {
	Face   *font.Face
	ID     font.GID
	X, Y   float32
	shaped shaping.Glyph
}

// Embedded reports whether the glyph comes from the program's own fonts, and not from the system's.
func (g Glyph) Embedded() bool { return g.Face.Font == regularFont() || g.Face.Font == boldFont() }

type labelKey struct {
	text string
	size int
	bold bool
}

// Parsed fonts are shared; their faces are not safe to share.
var (
	regularFont = sync.OnceValue(func() *font.Font { return parseFont(assets.RegularFont) })
	boldFont    = sync.OnceValue(func() *font.Font { return parseFont(assets.BoldFont) })
)

func parseFont(data []byte) *font.Font {
	face, err := font.ParseTTF(bytes.NewReader(data))
	if err != nil {
		panic("embedded font: " + err.Error())
	}
	return face.Font
}

// WarmFonts parses the embedded fonts, so that a caller can overlap that with loading a trace.
func WarmFonts() { regularFont(); boldFont() }

// Fonts shapes and remembers labels. The zero value is ready; it belongs to one goroutine at a time.
type Fonts struct {
	// EmbeddedOnly leaves room for characters that the embedded font lacks, for a picture whose viewer will draw them.
	EmbeddedOnly bool

	regular, bold, current *font.Face
	system                 map[*font.Font]*font.Face
	segmenter              shaping.Segmenter
	shaper                 shaping.HarfbuzzShaper
	labels                 map[labelKey]*Label
	cachedText             int // bytes in labels
}

// ResolveFace prefers the embedded font. The system's are only indexed once a character needs them.
func (f *Fonts) ResolveFace(r rune) *font.Face {
	if _, has := f.current.NominalGlyph(r); has || f.EmbeddedOnly {
		return f.current
	}
	parsed := systemFonts().having(r)
	if parsed == nil {
		return f.current
	}
	if f.system == nil {
		f.system = map[*font.Font]*font.Face{}
	}
	if f.system[parsed] == nil {
		f.system[parsed] = font.NewFace(parsed)
	}
	return f.system[parsed]
}

// fontLibrary is the system's fonts. All canvases share it, since parsing one font costs several frames.
type fontLibrary struct {
	mutex sync.Mutex
	index *fontscan.FontMap
}

var systemFonts = sync.OnceValue(func() *fontLibrary {
	index := fontscan.NewFontMap(log.New(io.Discard, "", 0))
	_ = index.UseSystemFonts("") // without them a missing character shows as a box
	index.SetQuery(fontscan.Query{Families: []string{fontscan.SansSerif}})
	return &fontLibrary{index: index}
})

// having returns a font with a glyph for r, or nil.
func (l *fontLibrary) having(r rune) *font.Font {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if face := l.index.ResolveFace(r); face != nil {
		if _, has := face.NominalGlyph(r); has {
			return face.Font
		}
	}
	return nil
}

// Shape lays out any text from a trace on one line.
func (f *Fonts) Shape(text string, size int, bold bool) *Label {
	key := labelKey{text, size, bold}
	if label := f.labels[key]; label != nil {
		return label
	}
	if f.labels == nil || f.cachedText > maxCachedText {
		f.labels, f.cachedText = map[labelKey]*Label{}, 0
	}
	if f.regular == nil {
		f.regular, f.bold = font.NewFace(regularFont()), font.NewFace(boldFont())
		f.shaper.SetFontCacheSize(8)
	}
	f.current = f.regular
	if bold {
		f.current = f.bold
	}
	label := &Label{Text: model.Printable(text[:min(len(text), maxLabelBytes)]), Size: size, Bold: bold}
	f.place(label)
	f.labels[key], f.cachedText = label, f.cachedText+len(label.Text)+1
	return label
}

func (f *Fonts) place(label *Label) {
	runes := []rune(label.Text)
	if len(runes) == 0 {
		return
	}
	runs := f.segmenter.Split(shaping.Input{Text: runes, RunEnd: len(runes), Size: fixed.I(label.Size)}, f)
	for i := 0; i < len(runs); i++ { // neighbouring right-to-left runs are read from the right
		first := i
		for i < len(runs) && runs[i].Direction == di.DirectionRTL {
			i++
		}
		slices.Reverse(runs[first:i])
	}
	var pen float32
	for _, run := range runs {
		shaped := f.shaper.Shape(run).Glyphs
		label.Glyphs = slices.Grow(label.Glyphs, len(shaped))
		for _, g := range shaped {
			if g.GlyphID == 0 && f.EmbeddedOnly && uniseg.StringWidth(string(runes[g.ClusterIndex])) > 1 {
				g.XAdvance = fixed.I(label.Size)
			}
			label.Glyphs = append(label.Glyphs, Glyph{run.Face, g.GlyphID, pen + float32(g.XOffset)/64, -float32(g.YOffset) / 64, g})
			pen += float32(g.XAdvance) / 64
		}
	}
	label.Width = int(math.Ceil(float64(pen)))
}

// Fit shortens a label to a width with an ellipsis, between whole characters. It returns nil if nothing useful fits.
func (f *Fonts) Fit(label *Label, width int) *Label {
	if label.Width <= width {
		return label
	}
	runes, keep := []rune(label.Text), 0
	room := float32(width - f.Shape("…", label.Size, label.Bold).Width)
	for _, glyph := range label.Glyphs {
		room -= float32(glyph.shaped.XAdvance) / 64
		if room < 0 {
			break
		}
		keep++
	}
	for keep = min(keep, len(runes)-1); keep >= 3; keep-- {
		if short := f.Shape(string(runes[:keep])+"…", label.Size, label.Bold); short.Width <= width {
			return short
		}
	}
	return nil
}
