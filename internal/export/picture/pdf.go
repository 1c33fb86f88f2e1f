package picture

import (
	"image"
	"image/color"
	"io"
	"slices"
	"strings"
	"unicode"

	"codeberg.org/go-pdf/fpdf"

	"fermata/assets"
	"fermata/model"
	"fermata/timeline/paint"
)

const (
	pointsPerUnit = 0.75 // as in CSS: 96 layout units to the inch
	pdfFont       = "Noto Sans"
)

// pdfSurface is one page, scaled so that its coordinates are pixels.
type pdfSurface struct {
	document *fpdf.Fpdf
	bounds   image.Rectangle
	path     pdfPath
	embedded map[string]bool // font styles
}

func newPDF(size image.Point, scale float64, title string) *pdfSurface {
	points := float32(pointsPerUnit / scale)
	width := float64(points) * float64(size.X)
	height := float64(points) * float64(size.Y)
	document := fpdf.NewCustom(&fpdf.InitType{UnitStr: fpdf.UnitPoint, Size: fpdf.SizeType{Wd: width, Ht: height}})
	document.SetTitle(basicPlane(model.Printable(title)), true)
	document.SetCreator("Fermata", true)
	document.SetCatalogSort(true)
	document.AddPage()
	document.TransformBegin()
	document.TransformScaleXY(100*float64(points), 0, 0)
	return &pdfSurface{document, image.Rectangle{Max: size}, pdfPath{height: float32(height)}, map[string]bool{}}
}

func (s *pdfSurface) Rect(r image.Rectangle, c color.NRGBA) {
	r = r.Intersect(s.bounds)
	if !r.Empty() {
		traceRect(&s.path, r)
		s.fill(c)
	}
}

func (s *pdfSurface) Columns(x int, runs []paint.Run, c color.NRGBA) {
	traceColumns(&s.path, x, runs, s.bounds.Dy())
	s.fill(c)
}

func (s *pdfSurface) fill(c color.NRGBA) {
	if len(s.path.data) == 0 {
		return
	}
	if r, g, b := s.document.GetFillColor(); r != int(c.R) || g != int(c.G) || b != int(c.B) {
		s.document.SetFillColor(int(c.R), int(c.G), int(c.B))
	}
	if c.A < 0xff {
		s.document.SetAlpha(float64(c.A)/0xff, "Normal")
		defer s.document.SetAlpha(1, "Normal")
	}
	s.document.RawWriteStr(string(s.path.data) + "f")
	s.path.data = s.path.data[:0]
}

// Text sets a label in the embedded font. One that needs the system's fonts is drawn as outlines, over invisible
// text that keeps it searchable.
func (s *pdfSurface) Text(at image.Point, label *paint.Label, c color.NRGBA) {
	if len(label.Glyphs) == 0 {
		return
	}
	style, data := "", assets.RegularFont
	if label.Bold {
		style, data = "B", assets.BoldFont
	}
	if !s.embedded[style] {
		s.embedded[style] = true
		s.document.AddUTF8FontFromBytes(pdfFont, style, slices.Clone(data)) // the library writes into what it is given
	}
	text := basicPlane(label.Text)
	if text != label.Text || slices.ContainsFunc(label.Glyphs, func(g paint.Glyph) bool { return !g.Embedded() }) {
		for _, glyph := range label.Glyphs {
			traceGlyph(&s.path, glyph, float32(at.X)+glyph.X, float32(at.Y)+glyph.Y)
		}
		s.fill(c)
		const filled, invisible = 0, 3
		s.document.SetTextRenderingMode(invisible)
		defer s.document.SetTextRenderingMode(filled)
	}
	s.document.SetFont(pdfFont, style, float64(label.Size))
	s.document.SetTextColor(int(c.R), int(c.G), int(c.B))
	s.document.Text(float64(at.X), float64(at.Y), text)
}

// basicPlane replaces the characters that the library's 16-bit tables cannot hold.
func basicPlane(text string) string {
	return strings.Map(func(r rune) rune {
		if r > 0xffff {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func (s *pdfSurface) encode(w io.Writer) error {
	s.document.TransformEnd()
	return s.document.Output(w)
}

// pdfPath is path operators for a page of the given height, whose y grows upwards.
type pdfPath struct {
	data   []byte
	height float32
}

func (p *pdfPath) move(x, y float32) {
	p.data = append(appendNumbers(p.data, x, p.height-y), " m\n"...)
}
func (p *pdfPath) line(x, y float32) {
	p.data = append(appendNumbers(p.data, x, p.height-y), " l\n"...)
}

func (p *pdfPath) curve(x1, y1, x2, y2, x, y float32) {
	p.data = append(appendNumbers(p.data, x1, p.height-y1, x2, p.height-y2, x, p.height-y), " c\n"...)
}
