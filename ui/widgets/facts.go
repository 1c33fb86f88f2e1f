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
	LineHeight     = 19 // in a paragraph
	factHeight     = 21
	narrowestFacts = 300
	widestFacts    = 460
	factsGap       = 36
	stackHeight    = 14
	swatch         = 9
)

// Facts is a page of sections, in as many columns as fit. Follow is called for a click on a fact with a place.
func Facts(sections []model.Section, format func(model.Value) string, follow func(model.Fact)) Content {
	return func(page Column) {
		width, gap := page.Right-page.Left, page.Px(factsGap)
		count := max(min((width+gap)/(page.Px(narrowestFacts)+gap), len(sections)), 1)
		each := (width - (count-1)*gap) / count
		bottoms := slices.Repeat([]int{page.Height}, count)
		for _, section := range sections {
			shortest := slices.Index(bottoms, slices.Min(bottoms))
			c := page
			c.Left += shortest * (each + gap)
			c.Right = c.Left + each
			c.Height = bottoms[shortest] + c.Px(10)
			c.section(section, format, follow)
			bottoms[shortest] = c.Height
		}
		page.Height = slices.Max(bottoms) + page.Px(10)
	}
}

func (c Column) section(section model.Section, format func(model.Value) string, follow func(model.Fact)) {
	c.addPlain(section.Title)
	for _, label := range wrap(c.Canvas, section.Title, paint.Strong, c.Right-c.Left) {
		c.put(label, c.Left, c.Take(factHeight+1), c.Ink)
	}
	facts := c
	facts.Right = min(c.Right, c.Left+c.Px(widestFacts))
	facts.bar(section.Facts)
	for _, fact := range section.Facts {
		facts.fact(fact, format(fact.Value), follow)
	}
	for _, text := range section.Lines {
		c.addPlain("  " + text)
		for i, label := range wrap(c.Canvas, text, paint.Style{Size: 12}, c.Right-c.Left-c.Px(10)) {
			c.put(label, c.Left+min(i, 1)*c.Px(10), c.Take(17), paint.Mix(c.Faint, c.Ink, 0.5))
		}
	}
}

// bar stacks the facts that are parts of a whole, if any are. None is too small to get a sliver.
func (c Column) bar(facts []model.Fact) {
	parts := slices.DeleteFunc(slices.Clone(facts), func(fact model.Fact) bool { return fact.Key != model.KeyPart })
	var whole, before float64
	for _, part := range parts {
		whole += part.Value.Number
	}
	if whole == 0 {
		return
	}
	top := c.Take(stackHeight+10) - c.Px(stackHeight)/2
	sliver := c.Px(2)
	room := float64(c.Right - c.Left - sliver*len(parts))
	for i, part := range parts {
		left := c.Left + i*sliver + int(room*before/whole)
		before += part.Value.Number
		right := c.Left + (i+1)*sliver + int(room*before/whole)
		c.PutBox(image.Rect(left, top, right-c.Px(1), top+c.Px(stackHeight)), 0, c.Tone(part.Tone))
	}
}

// fact puts a name and the text of its value on one line if they fit, and else the value below.
func (c Column) fact(fact model.Fact, text string, follow func(model.Fact)) {
	c.addPlain(strings.Repeat("  ", fact.Depth+1) + fact.Name + ": " + text)
	top, left := c.Height, c.Left+c.Px(12)*min(fact.Depth, 8)
	if fact.Key == model.KeyPart {
		corner := image.Pt(left, top+c.Px(factHeight-swatch)/2)
		c.PutBox(image.Rectangle{corner, corner.Add(image.Pt(c.Px(swatch), c.Px(swatch)))}, 0, c.Tone(fact.Tone))
		left += c.Px(swatch + 5)
	}
	putValue := func(label *paint.Label, x, y int) { c.put(label, x, y, c.Ink) }
	linked := fact.Place != nil || fact.Track != ""
	if linked {
		putValue = c.PutLink
	}
	room := c.Right - left
	value := c.Shape(text, cellStyle)
	beside := room - value.Width - c.Px(12)
	names := wrap(c.Canvas, fact.Name, cellStyle, room)
	if names[0].Width > beside && value.Width < room/2 {
		names = wrap(c.Canvas, fact.Name, cellStyle, beside)
	}
	y := c.Take(factHeight)
	c.put(names[0], left, y, c.Faint)
	for _, name := range names[1:] {
		c.put(name, left+c.Px(8), c.Take(factHeight-5)-c.Px(2), c.Faint)
	}
	if names[0].Width <= beside {
		putValue(value, c.Right-value.Width, y)
	} else {
		for _, label := range wrap(c.Canvas, text, cellStyle, room-c.Px(12)) {
			putValue(label, left+c.Px(12), c.Take(factHeight-3))
		}
	}
	if linked {
		c.LinkFrom(top, func() { follow(fact) })
	}
}
