package picture

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
)

// svgSurface draws each label twice. Outlines make it fit its place whatever fonts the reader has, and a
// transparent text element over them lets it be searched and copied. A label that needs other fonts is only text.
type svgSurface struct {
	bounds      image.Rectangle
	title       string
	limit       int                    // of bytes, past which it gives up
	glyphs      map[paint.GlyphKey]int // the number in its id, or -1 if it has nothing to draw
	defs, body  bytes.Buffer
	pending     svgPath // shapes of one colour that follow each other share an element
	pendingFill color.NRGBA
}

var errTooDetailed = errors.New("the picture has too much detail for SVG")

func (s *svgSurface) full() bool { return s.defs.Len()+s.body.Len()+len(s.pending.data) > s.limit }

func newSVG(size image.Point, title string, limit int) *svgSurface {
	return &svgSurface{bounds: image.Rectangle{Max: size}, title: title, limit: limit, glyphs: map[paint.GlyphKey]int{}}
}

func (s *svgSurface) Rect(r image.Rectangle, c color.NRGBA) {
	r = r.Intersect(s.bounds)
	if !r.Empty() && !s.full() {
		traceRect(s.pathFor(c), r)
	}
}

func (s *svgSurface) Columns(x int, runs []paint.Run, c color.NRGBA) {
	if !s.full() {
		traceColumns(s.pathFor(c), x, runs, s.bounds.Dy())
	}
}

func (s *svgSurface) pathFor(c color.NRGBA) *svgPath {
	const longest = 1 << 20 // XML parsers refuse attributes of ten times this
	if c != s.pendingFill || c.A < 0xff || len(s.pending.data) > longest {
		s.flush()
	}
	s.pendingFill = c
	return &s.pending
}

func (s *svgSurface) flush() {
	if len(s.pending.data) > 0 {
		fmt.Fprintf(&s.body, "<path %s d=\"%s\"/>\n", fill(s.pendingFill), s.pending.data)
		s.pending.data = s.pending.data[:0]
	}
}

func fill(c color.NRGBA) string {
	attributes := fmt.Sprintf(`fill="#%02x%02x%02x"`, c.R, c.G, c.B)
	if c.A < 0xff {
		attributes += fmt.Sprintf(` fill-opacity="%.3f"`, float64(c.A)/0xff)
	}
	return attributes
}

func (s *svgSurface) Text(at image.Point, label *paint.Label, c color.NRGBA) {
	if len(label.Glyphs) == 0 {
		return
	}
	s.flush()
	fmt.Fprintf(&s.body, `<g transform="translate(%d %d)" %s>`, at.X, at.Y, fill(c))
	attributes := ""
	if label.Bold {
		attributes = ` font-weight="bold"`
	}
	if s.useGlyphs(label) {
		attributes += fmt.Sprintf(` textLength="%d" fill-opacity="0"`, label.Width)
	}
	fmt.Fprintf(&s.body, `<text font-size="%d"%s>`, label.Size, attributes)
	_ = xml.EscapeText(&s.body, []byte(label.Text))
	s.body.WriteString("</text></g>\n")
}

// useGlyphs draws a label's outlines, unless the font lacks one of its characters.
func (s *svgSurface) useGlyphs(label *paint.Label) bool {
	if slices.ContainsFunc(label.Glyphs, func(glyph paint.Glyph) bool { return glyph.ID == 0 }) {
		return false
	}
	for _, glyph := range label.Glyphs {
		number, known := s.glyphs[glyph.GlyphKey]
		if !known {
			var outline svgPath
			traceGlyph(&outline, glyph, 0, 0)
			number = -1
			if len(outline.data) > 0 {
				number = len(s.glyphs)
				fmt.Fprintf(&s.defs, "<path id=\"g%d\" d=\"%s\"/>\n", number, outline.data)
			}
			s.glyphs[glyph.GlyphKey] = number
		}
		if number < 0 {
			continue
		}
		fmt.Fprintf(&s.body, `<use xlink:href="#g%d" x="%.2f"`, number, glyph.X)
		if glyph.Y != 0 {
			fmt.Fprintf(&s.body, ` y="%.2f"`, glyph.Y)
		}
		s.body.WriteString("/>")
	}
	return true
}

func (s *svgSurface) encode(w io.Writer) error {
	s.flush()
	if s.full() {
		return errTooDetailed
	}
	var title bytes.Buffer
	_ = xml.EscapeText(&title, []byte(model.Printable(s.title)))
	_, err := fmt.Fprintf(w, `<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" `+
		`width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" font-family="Noto Sans, sans-serif">
<title>%s</title>
<defs>
%s</defs>
%s</svg>
`, s.bounds.Dx(), s.bounds.Dy(), title.Bytes(), s.defs.Bytes(), s.body.Bytes())
	return err
}

// svgPath is the d attribute of a path. Filling closes its shapes.
type svgPath struct {
	data []byte
	x, y float32
}

func (p *svgPath) add(command byte, x, y float32, numbers ...float32) {
	p.data = appendNumbers(append(p.data, command), numbers...)
	p.x = x
	p.y = y
}

func (p *svgPath) move(x, y float32) { p.add('M', x, y, x, y) }

func (p *svgPath) line(x, y float32) {
	switch {
	case y == p.y:
		p.add('H', x, y, x)
	case x == p.x:
		p.add('V', x, y, y)
	default:
		p.add('L', x, y, x, y)
	}
}

func (p *svgPath) curve(x1, y1, x2, y2, x, y float32) { p.add('C', x, y, x1, y1, x2, y2, x, y) }
