package paint

import (
	"image"
	"image/color"
	"sync"

	"github.com/go-text/render"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
)

const maxCachedGlyphs = 2048

// GlyphKey names a glyph of a face at a size in pixels.
type GlyphKey struct {
	Face *font.Face
	ID   font.GID
	Size int
}

// glyphShape draws a glyph once for each quarter of a pixel at which it starts, since whole-pixel spacing looks
// uneven at chart sizes.
type glyphShape struct {
	GlyphKey
	pictures [4]func() glyphPicture
}

type glyphPicture struct {
	image    *image.RGBA
	offset   image.Point // of its corner from the pen
	coloured bool        // an emoji; other glyphs are masks
}

func (f *Fonts) shapeOf(key GlyphKey, shaped shaping.Glyph) *glyphShape {
	if shape := f.shapes[key]; shape != nil {
		return shape
	}
	if f.shapes == nil || len(f.shapes) > maxCachedGlyphs {
		f.shapes = map[GlyphKey]*glyphShape{}
	}
	shape := &glyphShape{GlyphKey: key}
	for quarter := range shape.pictures {
		shape.pictures[quarter] = sync.OnceValue(func() glyphPicture { return f.draw(key, shaped, quarter) })
	}
	f.shapes[key] = shape
	return shape
}

// draw gives a glyph an image of its own size, since the rasteriser's cost goes by its target.
func (f *Fonts) draw(key GlyphKey, shaped shaping.Glyph, quarter int) glyphPicture {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	shaped.XOffset = fixed.Int26_6(16 * quarter)
	shaped.YOffset = 0
	box := image.Rect(shaped.XBearing.Floor(), -shaped.YBearing.Ceil(),
		(shaped.XBearing + shaped.Width).Ceil(), -(shaped.YBearing + shaped.Height).Floor()).Inset(-1)
	_, isOutline := key.Face.GlyphData(key.ID).(font.GlyphOutline)
	picture := glyphPicture{image.NewRGBA(image.Rectangle{Max: box.Size()}), box.Min, !isOutline}
	renderer := render.Renderer{FontSize: float32(key.Size), Color: color.White}
	run := shaping.Output{Face: key.Face, Size: fixed.I(key.Size), Glyphs: []shaping.Glyph{shaped}}
	renderer.DrawShapedRunAt(run, picture.image, -box.Min.X, -box.Min.Y)
	return picture
}
