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
	// The cache of labels is bounded by their text, since a live status never repeats.
	maxCachedText = 32 << 10
	maxLabelBytes = 600 // no label is wider than a screen, and shaping 64 KiB would cost frames
)

// Label is a line of text that has been shaped.
type Label struct {
	Text    string // printable
	Size    int    // in pixels
	Bold    bool
	Width   int
	Glyphs  []Glyph // from left to right
	advance float32 // Width before it is rounded
}

// Glyph is one glyph of a label, placed from the start of the baseline.
type Glyph struct {
	*glyphShape
	X, Y float32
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

// Fonts shapes and remembers labels. The zero value is ready, and any goroutine may use it.
type Fonts struct {
	// EmbeddedOnly leaves room for characters that the embedded font lacks, for a picture whose viewer will draw them.
	EmbeddedOnly bool

	mutex                  sync.Mutex
	regular, bold, current *font.Face
	system                 map[*font.Font]*font.Face
	segmenter              shaping.Segmenter
	shaper                 shaping.HarfbuzzShaper
	shapes                 map[GlyphKey]*glyphShape
	labels, older          map[labelKey]*Label // what is not used again while labels fills up is forgotten
	cachedText             int                 // bytes in labels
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
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.label(labelKey{text, size, bold})
}

func (f *Fonts) label(key labelKey) *Label {
	label := f.labels[key]
	if label != nil {
		return label
	}
	label = f.older[key]
	if label == nil {
		label = f.join(model.Printable(key.text[:min(len(key.text), maxLabelBytes)]), key.size, key.bold)
	}
	if f.labels == nil || f.cachedText > maxCachedText {
		f.older, f.labels, f.cachedText = f.labels, map[labelKey]*Label{}, 0
	}
	f.labels[key] = label
	f.cachedText += len(label.Text) + 1
	return label
}

// join makes a label of its words and digits. Shaping is slow, and most labels of a frame are new, but their words
// are not.
func (f *Fonts) join(text string, size int, bold bool) *Label {
	label := &Label{Text: text, Size: size, Bold: bold, Glyphs: make([]Glyph, 0, len(text))}
	if firstWord(text) == text {
		f.place(label)
		text = ""
	}
	for text != "" {
		word := f.label(labelKey{firstWord(text), size, bold})
		for _, glyph := range word.Glyphs {
			glyph.X += label.advance
			label.Glyphs = append(label.Glyphs, glyph)
		}
		label.advance += word.advance
		text = text[len(firstWord(text)):]
	}
	label.Width = int(math.Ceil(float64(label.advance)))
	return label
}

// firstWord ends before or after a space or a digit, except beside a script that may join up or run from the right.
func firstWord(text string) string {
	const firstMark = 0x300 // all below it is Latin
	stands := func(r rune) bool { return r == ' ' || '0' <= r && r <= '9' }
	isPlain := func(r rune) bool { return r < firstMark || r == '…' }
	var last rune
	for i, r := range text {
		if i > 0 && isPlain(last) && isPlain(r) && (stands(last) || stands(r) || r == '…') {
			return text[:i]
		}
		last = r
	}
	return text
}

func (f *Fonts) place(label *Label) {
	runes := []rune(label.Text)
	if len(runes) == 0 {
		return
	}
	if f.regular == nil {
		f.regular, f.bold = font.NewFace(regularFont()), font.NewFace(boldFont())
		f.shaper.SetFontCacheSize(8)
	}
	f.current = f.regular
	if label.Bold {
		f.current = f.bold
	}
	runs := f.segmenter.Split(shaping.Input{Text: runes, RunEnd: len(runes), Size: fixed.I(label.Size)}, f)
	for i := 0; i < len(runs); i++ { // neighbouring right-to-left runs are read from the right
		first := i
		for i < len(runs) && runs[i].Direction == di.DirectionRTL {
			i++
		}
		slices.Reverse(runs[first:i])
	}
	for _, run := range runs {
		for _, g := range f.shaper.Shape(run).Glyphs {
			if g.GlyphID == 0 && f.EmbeddedOnly && uniseg.StringWidth(string(runes[g.ClusterIndex])) > 1 {
				g.XAdvance = fixed.I(label.Size)
			}
			shape := f.shapeOf(GlyphKey{run.Face, g.GlyphID, label.Size}, g)
			label.Glyphs = append(label.Glyphs, Glyph{shape, label.advance + float32(g.XOffset)/64, -float32(g.YOffset) / 64})
			label.advance += float32(g.XAdvance) / 64
		}
	}
}
