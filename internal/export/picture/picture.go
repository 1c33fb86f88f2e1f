// Package picture writes a timeline or a figure as PNG, SVG or PDF. The formats are three surfaces under the one
// renderer that also paints the window.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"path/filepath"
	"strings"

	"fermata/internal/outfile"
	"fermata/timeline/paint"
)

// Format is a picture format, by its file suffix.
type Format string

// The formats.
const (
	PNG Format = ".png"
	SVG Format = ".svg"
	PDF Format = ".pdf"
)

// FormatOf tells the format from a file's name.
func FormatOf(path string) (Format, error) {
	switch format := Format(strings.ToLower(filepath.Ext(path))); format {
	case PNG, SVG, PDF:
		return format, nil
	}
	return "", fmt.Errorf("cannot tell what picture to write to %s: end its name in .png, .svg or .pdf", path)
}

// Limits on a picture. The largest takes 400 MB to paint.
const (
	minSide   = 32
	maxSide   = 32_768
	maxPixels = 100_000_000
	minScale  = 0.25
	maxScale  = 8

	maxChosenHeight = 8192 // of a picture whose height is left to its drawing, in layout units
)

// Page is what a drawing is painted on.
type Page struct {
	Size    image.Point // in pixels; a height of zero lets the drawing choose
	Scale   float64     // pixels to a layout unit
	Palette *paint.Palette
}

// Check refuses a page that is past the limits, so that a caller can know before it loads anything.
func (p Page) Check() error {
	width, height := p.Size.X, p.Size.Y
	switch {
	case !(p.Scale >= minScale && p.Scale <= maxScale):
		return fmt.Errorf("the scale must be from %g to %d", minScale, maxScale)
	case width < minSide || width > maxSide || height != 0 && height < minSide || height > maxSide:
		return fmt.Errorf("a picture's width and height must each be from %d to %d pixels", minSide, maxSide)
	case width*height > maxPixels:
		return fmt.Errorf("a picture of %d×%d is over the limit of %d million pixels", width, height, maxPixels/1_000_000)
	}
	return nil
}

// fitted is the size of a drawing's picture on this page.
func (p Page) fitted(c *paint.Canvas, drawing Drawing) image.Point {
	size := p.Size
	if size.Y == 0 {
		size.Y = max(min(drawing.height(c, size.X), c.Px(maxChosenHeight), maxSide, maxPixels/size.X), minSide)
	}
	return size
}

// Save writes a drawing to a file, in the format that its suffix names. It refuses to replace one of the inputs.
func Save(path string, inputs outfile.Inputs, drawing Drawing, page Page) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	return outfile.Write(path, inputs, func(w io.Writer) error { return encode(w, format, drawing, page, math.MaxInt) })
}

// Compact returns a drawing as SVG, or as a finer PNG if it has so much detail that pixels take less room than shapes.
func Compact(drawing Drawing, page Page) (mediaType string, data []byte, err error) {
	const largestSVG = 350 << 10
	var out bytes.Buffer
	err = encode(&out, SVG, drawing, page, largestSVG)
	if !errors.Is(err, errTooDetailed) {
		return "image/svg+xml", out.Bytes(), err
	}
	page.Size = page.Size.Mul(3).Div(2)
	page.Scale = 1.5 * page.Scale
	err = encode(&out, PNG, drawing, page, 0)
	return "image/png", out.Bytes(), err
}

func encode(w io.Writer, format Format, drawing Drawing, page Page, largestSVG int) error {
	if err := page.Check(); err != nil {
		return err
	}
	canvas := &paint.Canvas{Palette: page.Palette, Scale: page.Scale}
	canvas.Fonts.EmbeddedOnly = format == SVG // the reader's fonts are likelier to have a character than a server's
	size := page.fitted(canvas, drawing)
	var write func(io.Writer) error
	switch format {
	case SVG:
		surface := newSVG(size, drawing.title, largestSVG)
		canvas.Surface, write = surface, surface.encode
	case PDF:
		surface := newPDF(size, page.Scale, drawing.title)
		canvas.Surface, write = surface, surface.encode
	case PNG:
		pixels := canvas.OnNewImage(size)
		encoder := png.Encoder{CompressionLevel: png.BestSpeed} // flat colour compresses well at any level
		write = func(w io.Writer) error { return encoder.Encode(w, pixels) }
	}
	drawing.paint(canvas, size)
	return write(w)
}
