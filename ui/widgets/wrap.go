package widgets

import (
	"sort"
	"strings"
	"unicode/utf8"

	"fermata/timeline/paint"
)

const (
	maxWrappedLines = 40
	maxLineBytes    = 400
)

// wrap breaks text into lines of at most a width: at spaces, or inside a word that is too long for a line,
// if possible between the parts of a qualified name.
func wrap(c *paint.Canvas, text string, style paint.Style, width int) []*paint.Label {
	var lines []*paint.Label
	for len(text) > maxLineBytes || c.Shape(text, style).Width > width {
		if len(lines) == maxWrappedLines-1 {
			return append(lines, c.Shape("…", style))
		}
		cut := fitting(c, text, style, width)
		indent := len(text) - len(strings.TrimLeft(text, " "))
		if space := strings.LastIndexByte(text[:min(cut+1, len(text))], ' '); space > indent {
			cut = space
		} else if dot := strings.LastIndexAny(text[:cut], ".:/"); dot > indent {
			cut = dot + 1
		}
		lines = append(lines, c.Shape(text[:cut], style))
		text = strings.TrimLeft(text[cut:], " ")
		if text == "" {
			return lines
		}
	}
	return append(lines, c.Shape(text, style))
}

// fitting returns how many bytes of text fit in a width: whole characters, and at least one.
func fitting(c *paint.Canvas, text string, style paint.Style, width int) int {
	whole := func(n int) int {
		for n > 0 && n < len(text) && !utf8.RuneStart(text[n]) {
			n--
		}
		return n
	}
	fits := sort.Search(min(len(text), maxLineBytes), func(n int) bool { return c.Shape(text[:whole(n+1)], style).Width > width })
	_, first := utf8.DecodeRuneInString(text)
	return max(whole(fits), first)
}
