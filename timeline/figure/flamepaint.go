package figure

import (
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"math"
	"sync"

	"fermata/model"
	"fermata/model/profile"
	"fermata/timeline/paint"
)

const (
	flameRow      = 24 // in layout units
	leastFlameRow = 16

	toneGrown  = model.ToneFull
	toneShrunk = model.ToneYoung
)

// flameBox is a call's place in a picture. Its top and bottom count rows.
type flameBox struct {
	image.Rectangle
	call, above *profile.Call
}

// passesThrough reports whether a call tells nothing that its only callee does not.
func (f *flame) passesThrough(call *profile.Call) bool {
	return len(call.Children) == 1 && call.Self == [2]int64{} && !f.matches(call.Method)
}

// layOut places the calls that fill a pixel, less those that are left out, and counts their rows.
func (f *flame) layOut(room image.Rectangle, leftOut func(*profile.Call) bool) (boxes []flameBox, rows int) {
	x := func(share float64) int { return room.Min.X + int(share/f.zoom.Width*float64(room.Dx())+0.5) }
	var place func(call, above *profile.Call, before float64, row int)
	place = func(call, above *profile.Call, before float64, row int) {
		box := image.Rect(x(before), row, min(x(before+call.Width), room.Max.X), row+1)
		if box.Empty() || call.Width < f.zoom.Width*narrowestCall {
			return
		}
		for call != f.zoom && leftOut(call) {
			call = call.Children[0]
		}
		boxes = append(boxes, flameBox{box, call, above})
		rows = max(rows, row+1)
		for _, child := range call.Children {
			place(child, call, before, row+1)
			before += child.Width
		}
	}
	place(f.zoom, f.zoom.Parent, 0, 0)
	return boxes, rows
}

// fit leaves out as little as it can: nothing, or the runtime's calls that only pass through, or all such calls but
// the last of the program's own.
func (f *flame) fit(room image.Rectangle, most int) (boxes []flameBox, rows int) {
	for _, leftOut := range []func(*profile.Call) bool{
		func(*profile.Call) bool { return false },
		func(call *profile.Call) bool { return call.Method.Standard && f.passesThrough(call) },
		func(call *profile.Call) bool {
			return f.passesThrough(call) && (call.Method.Standard || !call.Children[0].Method.Standard)
		},
	} {
		boxes, rows = f.layOut(room, leftOut)
		if rows <= most || !f.folds {
			break
		}
	}
	return boxes, rows
}

func (f *flame) heading() (title, note string, keys []paint.Key) {
	first := f.Sides[0]
	title = model.Counted(first.Total.Count, "sample")
	note = "width is " + first.Measure + " · click a frame to zoom in"
	if f.compares() {
		before, after := first.Value(first.Total.Weight), first.Value(f.Sides[1].Total.Weight)
		title = fmt.Sprintf("%s: %s to %s", model.Capitalised(first.Measure), before, after)
		note = "width is the mean of the two shares"
		keys = []paint.Key{
			{Name: "greater share in " + f.subjects[0].label(), Tone: toneShrunk},
			{Name: "greater share in " + f.subjects[1].label(), Tone: toneGrown},
		}
	}
	title += first.Filter.String()
	if f.zoom != f.Root {
		note = "zoomed in · click the top frame to go back up"
	}
	if f.find != "" {
		note = "found in " + f.costs(f.found)
	}
	return title, note, keys
}

func (f *flame) paint(c *pass, area image.Rectangle) {
	if f.zoom.Width == 0 {
		paintMessage(c, area, c.prefix+"No samples"+f.Sides[0].Filter.String()+" were taken in this range")
		return
	}
	title, note, keys := f.heading()
	room := paintHeading(c, area, title, note, keys)
	room.Max.Y -= c.Px(6)
	boxes, rows := f.fit(room, room.Dy()/c.Px(leastFlameRow))
	height := min(max(room.Dy()/max(rows, 1), c.Px(leastFlameRow)), c.Px(flameRow))

	for _, b := range boxes {
		top := room.Min.Y + b.Min.Y*height
		box := image.Rect(b.Min.X, top, b.Max.X, top+height)
		switch {
		case box.Max.Y <= room.Max.Y:
			f.paintFrame(c, b, box)
			hit := sync.OnceValue(func() Hit { return f.hit(b.call, b.above) })
			c.answer(box, func(image.Point) Hit { return hit() })
		case top <= room.Max.Y: // a stub says that there is more below
			c.Rect(image.Rect(box.Min.X, top, max(box.Max.X-c.Px(1), box.Min.X+1), top+c.Px(3)), c.Wash(c.Faint, 0.6))
		}
	}
}

// fill gives each module a hue, and each of its frames a slightly different strength of it.
func (f *flame) fill(c *pass, call *profile.Call) color.NRGBA {
	plain := c.Wash(c.Tone(model.ToneMuted), 0.4)
	switch {
	case call != f.Root && f.matches(call.Method):
		return c.Accent
	case call == f.Root || f.find != "":
		return plain
	case f.compares():
		before, after := f.Share(call, 0), f.Share(call, 1)
		tone := toneGrown
		if after < before {
			tone = toneShrunk
		}
		return paint.Mix(plain, c.Tone(tone), 0.85*math.Abs(after-before)/max(before, after))
	}
	tone := model.Category(int(crc32.ChecksumIEEE([]byte(call.Method.Module)) % (model.Categories - 2)))
	strength := 0.5
	if c.Dark {
		strength = 0.8
	}
	if call.Method.Standard { // so that the program's own code stands out
		strength /= 2
	}
	return c.Wash(c.Tone(tone), strength+0.05*float64(crc32.ChecksumIEEE([]byte(call.Method.Name))%4))
}

func (f *flame) paintFrame(c *pass, b flameBox, box image.Rectangle) {
	box.Max.Y -= c.Px(1)
	if box.Dx() > c.Px(2) {
		box.Max.X -= c.Px(1)
	}
	fill := f.fill(c, b.call)
	c.Round(box, c.Px(2), fill)
	if box.Dx() < c.Px(30) {
		return
	}
	text := b.call.Method.Name
	if b.call.Parent != b.above {
		text = "… " + text
	}
	ink, y := paint.InkOn(fill), (box.Min.Y+box.Max.Y)/2
	name := c.Fit(text, paint.Small, box.Dx()-c.Px(9))
	c.Write(name, box.Min.X+c.Px(5), y, paint.Left, ink)
	cost := c.Shape(f.costs([2]int64{b.call.Totals[0].Weight, b.call.Totals[1].Weight}), paint.Small)
	if name != nil && name.Width+cost.Width+c.Px(24) < box.Dx() {
		c.Write(cost, box.Max.X-c.Px(5), y, paint.Right, paint.Mix(fill, ink, 0.72))
	}
}
