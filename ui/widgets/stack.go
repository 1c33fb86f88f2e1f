package widgets

import (
	"image"
	"strings"

	"fermata/timeline/paint"
)

// Stack is a page of several contents, one under another.
func Stack(parts ...Content) Content {
	compose := func(c *paint.Canvas, width int, sheet *Composition) {
		for _, part := range parts {
			var own Composition
			part.Compose(c, width, &own)
			sheet.append(&own)
		}
	}
	text := func() string {
		var texts []string
		for _, part := range parts {
			if text := part.Text(); text != "" {
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, "\n")
	}
	return Content{compose, text}
}

func (s *Composition) append(below *Composition) {
	top := s.Height
	for _, draw := range below.marks {
		s.marks = append(s.marks, func(c *paint.Canvas, scroll, height int) { draw(c, scroll-top, height) })
	}
	for _, link := range below.links {
		s.Link(link.Add(image.Pt(0, top)), link.follow)
	}
	s.Height += below.Height
}
