package widgets

import (
	"image"
	"slices"
	"strings"

	"fermata/model"
	"fermata/timeline/paint"
)

// Sizes in layout units.
const (
	Margin         = 14 // around a page's text
	factHeight     = 21
	narrowestFacts = 300
	widestFacts    = 460
	factsGap       = 36
	stackHeight    = 14
	swatch         = 9
)

// Facts is a page of sections, in as many columns as fit. Follow is called for a click on a fact with a place.
func Facts(sections []model.Section, format func(model.Value) string, follow func(model.Fact)) Content {
	compose := func(c *paint.Canvas, width int, s *Composition) {
		width -= 2 * c.Px(Margin)
		count := min(max((width+c.Px(factsGap))/c.Px(narrowestFacts+factsGap), 1), max(len(sections), 1))
		each := (width - (count-1)*c.Px(factsGap)) / count
		bottoms := slices.Repeat([]int{s.Height}, count)
		for _, section := range sections {
			column := slices.Index(bottoms, slices.Min(bottoms))
			f := factColumn{c, s, c.Px(Margin) + column*(each+c.Px(factsGap)), each, bottoms[column] + c.Px(10), format, follow}
			f.section(section)
			bottoms[column] = f.y
		}
		s.Height = slices.Max(bottoms) + c.Px(10)
	}
	return Content{compose, func() string { return plainFacts(sections, format) }}
}

type factColumn struct {
	c           *paint.Canvas
	sheet       *Composition
	x, width, y int
	format      func(model.Value) string
	follow      func(model.Fact)
}

// line takes the next line, and returns its middle.
func (f *factColumn) line(height float64) int {
	f.y += f.c.Px(height)
	return f.y - f.c.Px(height)/2
}

func (f *factColumn) section(section model.Section) {
	c := f.c
	for _, label := range wrap(c, section.Title, paint.Strong, f.width) {
		f.sheet.Write(label, f.x, f.line(factHeight+1), c.Ink)
	}
	f.bar(section.Facts)
	for _, fact := range section.Facts {
		f.fact(fact)
	}
	for _, text := range section.Lines {
		for i, label := range wrap(c, text, paint.Style{Size: 12}, f.width-c.Px(10)) {
			f.sheet.Write(label, f.x+min(i, 1)*c.Px(10), f.line(17), paint.Mix(c.Faint, c.Ink, 0.5))
		}
	}
}

// bar stacks the facts that are parts of a whole, if any are. None is too small to get a sliver.
func (f *factColumn) bar(facts []model.Fact) {
	parts := slices.DeleteFunc(slices.Clone(facts), func(fact model.Fact) bool { return fact.Key != model.KeyPart })
	var whole, before float64
	for _, part := range parts {
		whole += part.Value.Number
	}
	if whole == 0 {
		return
	}
	c := f.c
	y := f.line(stackHeight + 10)
	top := y - c.Px(stackHeight)/2
	sliver := c.Px(2)
	room := float64(min(f.width, c.Px(widestFacts)) - sliver*len(parts))
	for i, part := range parts {
		left := f.x + i*sliver + int(room*before/whole)
		before += part.Value.Number
		right := f.x + (i+1)*sliver + int(room*before/whole)
		f.sheet.Fill(image.Rect(left, top, right-c.Px(1), top+c.Px(stackHeight)), c.Tone(part.Tone))
	}
}

// fact puts a name and its value on one line if they fit, and else the value below.
func (f *factColumn) fact(fact model.Fact) {
	c, top, text := f.c, f.y, f.format(fact.Value)
	left, right := f.x+c.Px(12)*min(fact.Depth, 8), f.x+min(f.width, c.Px(widestFacts))
	if fact.Key == model.KeyPart {
		corner := image.Pt(left, f.y+c.Px(factHeight-swatch)/2)
		f.sheet.Fill(image.Rectangle{corner, corner.Add(image.Pt(c.Px(swatch), c.Px(swatch)))}, c.Tone(fact.Tone))
		left += c.Px(swatch + 5)
	}
	linked := fact.Place != nil || fact.Track != ""
	write := func(label *paint.Label, x, y int) {
		if linked {
			f.sheet.WriteLink(c, label, x, y)
		} else {
			f.sheet.Write(label, x, y, c.Ink)
		}
	}
	names := wrap(c, fact.Name, cellStyle, right-left)
	value := c.Shape(text, cellStyle)
	if fits := names[0].Width+c.Px(12)+value.Width <= right-left; !fits && value.Width < (right-left)/2 {
		names = wrap(c, fact.Name, cellStyle, right-left-value.Width-c.Px(12))
	}
	y := f.line(factHeight)
	f.sheet.Write(names[0], left, y, c.Faint)
	for _, name := range names[1:] {
		f.sheet.Write(name, left+c.Px(8), f.line(factHeight-5)-c.Px(2), c.Faint)
	}
	if names[0].Width+c.Px(12)+value.Width <= right-left {
		write(value, right-value.Width, y)
	} else {
		for _, label := range wrap(c, text, cellStyle, right-left-c.Px(12)) {
			write(label, left+c.Px(12), f.line(factHeight-3))
		}
	}
	if linked {
		f.sheet.Link(image.Rect(f.x-c.Px(5), top, right+c.Px(5), f.y), func() { f.follow(fact) })
	}
}

func plainFacts(sections []model.Section, format func(model.Value) string) string {
	var lines []string
	for _, section := range sections {
		lines = append(lines, model.Printable(section.Title))
		for _, fact := range section.Facts {
			lines = append(lines, strings.Repeat("  ", fact.Depth+1)+model.Printable(fact.Name)+": "+format(fact.Value))
		}
		for _, line := range section.Lines {
			lines = append(lines, "  "+model.Printable(line))
		}
	}
	return strings.Join(lines, "\n")
}
