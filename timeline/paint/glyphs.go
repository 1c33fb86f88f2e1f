package paint

import (
	"image"
	"image/color"

	"github.com/go-text/render"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
)

const maxCachedGlyphs = 8192

type glyphKey struct {
	face    *font.Face
	id      font.GID
	size    int
	quarter int // of a pixel, to the right: whole-pixel spacing looks uneven at chart sizes
}

type glyphPicture struct {
	image    *image.RGBA
	offset   image.Point // of its corner from the pen
	coloured bool        // an emoji; other glyphs are masks
}

// glyphCache draws each glyph once, into an image of its own size, since the rasteriser's cost goes by its target.
type glyphCache map[glyphKey]glyphPicture

func (cache *glyphCache) picture(key glyphKey, glyph Glyph) glyphPicture {
	if picture, cached := (*cache)[key]; cached {
		return picture
	}
	if *cache == nil || len(*cache) > maxCachedGlyphs {
		*cache = glyphCache{}
	}
	shaped := glyph.shaped
	shaped.XOffset = fixed.Int26_6(16 * key.quarter)
	shaped.YOffset = 0
	box := image.Rect(shaped.XBearing.Floor(), -shaped.YBearing.Ceil(),
		(shaped.XBearing + shaped.Width).Ceil(), -(shaped.YBearing + shaped.Height).Floor()).Inset(-1)
	_, isOutline := key.face.GlyphData(key.id).(font.GlyphOutline)
	picture := glyphPicture{image.NewRGBA(image.Rectangle{Max: box.Size()}), box.Min, !isOutline}
	renderer := render.Renderer{FontSize: float32(key.size), Color: color.White}
	run := shaping.Output{Face: key.face, Size: fixed.I(key.size), Glyphs: []shaping.Glyph{shaped}}
	renderer.DrawShapedRunAt(run, picture.image, -box.Min.X, -box.Min.Y)
	(*cache)[key] = picture
	return picture
}
