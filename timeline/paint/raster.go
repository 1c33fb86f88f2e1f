package paint

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"math"
)

// Raster is the Surface of the window and of PNG files. It paints outside no bounds.
type Raster struct {
	Image *image.RGBA
}

// Resize gives the raster an image of the given size, reusing the one it has if it can.
func (r *Raster) Resize(size image.Point) {
	if r.Image == nil || r.Image.Rect.Max != size {
		r.Image = image.NewRGBA(image.Rectangle{Max: size})
	}
}

// OnNewImage has the canvas paint on an image of a size, and returns that.
func (c *Canvas) OnNewImage(size image.Point) *image.RGBA {
	raster := &Raster{image.NewRGBA(image.Rectangle{Max: size})}
	c.Surface = raster
	return raster.Image
}

func pack(c color.NRGBA) uint32 {
	return uint32(c.R) | uint32(c.G)<<8 | uint32(c.B)<<16 | 0xff<<24
}

// blend mixes an opaque colour into a pixel; cover runs from 0 to 256. Red and blue share one multiplication.
func blend(pixel []byte, ink, cover uint32) {
	old := binary.LittleEndian.Uint32(pixel)
	redBlue := (ink&0xff00ff*cover + old&0xff00ff*(256-cover)) >> 8 & 0xff00ff
	green := (ink&0xff00*cover + old&0xff00*(256-cover)) >> 8 & 0xff00
	binary.LittleEndian.PutUint32(pixel, redBlue|green|0xff<<24)
}

// Rect implements Surface.
func (r *Raster) Rect(area image.Rectangle, c color.NRGBA) {
	area = area.Intersect(r.Image.Rect)
	if area.Empty() {
		return
	}
	if c.A < 0xff {
		draw.Draw(r.Image, area, image.NewUniform(c), image.Point{}, draw.Over)
		return
	}
	r.fill(area, pack(c))
}

func (r *Raster) fill(area image.Rectangle, ink uint32) {
	pix, stride := r.Image.Pix, r.Image.Stride
	start := r.Image.PixOffset(area.Min.X, area.Min.Y)
	end := start + (area.Dy()-1)*stride
	if area.Dx() == 1 {
		for at := start; at <= end; at += stride {
			binary.LittleEndian.PutUint32(pix[at:], ink)
		}
		return
	}
	row := pix[start : start+4*area.Dx()]
	for at := 0; at < len(row); at += 4 {
		binary.LittleEndian.PutUint32(row[at:], ink)
	}
	for at := start + stride; at <= end; at += stride {
		copy(pix[at:], row)
	}
}

// tileWidth columns fill one cache line of each row.
const tileWidth = 16

// Columns implements Surface. Going down a column touches a new cache line at every pixel, so the rows that a whole
// tile of columns has in common are filled across, and only the ragged ends go down.
func (r *Raster) Columns(x int, runs []Run, c color.NRGBA) {
	bounds := r.Image.Rect
	if x < bounds.Min.X {
		runs, x = runs[min(bounds.Min.X-x, len(runs)):], bounds.Min.X
	}
	runs = runs[:max(min(len(runs), bounds.Max.X-x), 0)]
	ink := pack(c)
	for ; len(runs) > 0; x += tileWidth {
		tile := runs[:min(tileWidth, len(runs))]
		runs = runs[len(tile):]
		common := Run{float32(bounds.Min.Y), float32(bounds.Max.Y)}
		for _, run := range tile {
			if !(run.Top < run.Bottom) { // also when either is NaN
				common.Bottom = common.Top
				break
			}
			if run.Top > common.Top {
				common.Top = run.Top
			}
			if run.Bottom < common.Bottom {
				common.Bottom = run.Bottom
			}
		}
		if common.Top+2 > common.Bottom {
			for i, run := range tile {
				if run.Top < run.Bottom { // most are empty, and a call costs more than the test
					r.column(x+i, run.Top, run.Bottom, ink)
				}
			}
			continue
		}
		top, bottom := int(math.Ceil(float64(common.Top))), int(common.Bottom)
		r.fill(image.Rect(x, top, x+len(tile), bottom), ink)
		for i, run := range tile {
			if run.Top < float32(top) {
				r.column(x+i, run.Top, float32(top), ink)
			}
			if run.Bottom > float32(bottom) {
				r.column(x+i, float32(bottom), run.Bottom, ink)
			}
		}
	}
}

func (r *Raster) column(x int, top, bottom float32, ink uint32) {
	if first := float32(r.Image.Rect.Min.Y); top < first {
		top = first
	}
	if height := float32(r.Image.Rect.Max.Y); bottom > height {
		bottom = height
	}
	if !(top < bottom) {
		return
	}
	// In 256ths of a pixel.
	from, to := int(top*256), int(bottom*256)
	pix, stride := r.Image.Pix, r.Image.Stride
	at := r.Image.PixOffset(x, from>>8)
	if part := from & 255; part != 0 {
		cover := min(256-part, to-from)
		blend(pix[at:], ink, uint32(cover))
		from, at = from+cover, at+stride
	}
	for ; to-from >= 256; from, at = from+256, at+stride {
		binary.LittleEndian.PutUint32(pix[at:], ink)
	}
	if to > from {
		blend(pix[at:], ink, uint32(to-from))
	}
}

// Text implements Surface.
func (r *Raster) Text(at image.Point, label *Label, c color.NRGBA) {
	ink := pack(c)
	for _, glyph := range label.Glyphs {
		quarters := int(math.Round(float64(glyph.X) * 4))
		picture := glyph.pictures[quarters&3]()
		origin := at.Add(image.Pt(quarters>>2, int(glyph.Y))).Add(picture.offset)
		area := picture.image.Rect.Add(origin).Intersect(r.Image.Rect)
		if picture.coloured {
			draw.Draw(r.Image, area, picture.image, area.Min.Sub(origin), draw.Over)
			continue
		}
		for y := area.Min.Y; y < area.Max.Y; y++ {
			mask := picture.image.Pix[picture.image.PixOffset(area.Min.X-origin.X, y-origin.Y):]
			row := r.Image.Pix[r.Image.PixOffset(area.Min.X, y):]
			for i := 0; i < 4*area.Dx(); i += 4 {
				if cover := uint32(mask[i+3]); cover != 0 {
					blend(row[i:], ink, cover+cover>>7)
				}
			}
		}
	}
}
