package widgets

import (
	"context"
	"image"
	"maps"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/ui/task"
)

// Sprite is a small picture that moves over others.
type Sprite struct {
	*canvas.Raster
	picture *image.RGBA
}

// NewSprite makes a hidden sprite.
func NewSprite() *Sprite {
	s := &Sprite{picture: image.NewRGBA(image.Rect(0, 0, 1, 1))}
	s.Raster = canvas.NewRaster(func(int, int) image.Image { return s.picture })
	s.ScaleMode, s.Hidden = canvas.ImageScalePixels, true
	return s
}

// Set shows a picture, which must not change afterwards.
func (s *Sprite) Set(picture *image.RGBA) {
	s.picture, s.Hidden = picture, false
	canvas.Refresh(s.Raster)
}

// Tips shows one hover box for the whole window. Fyne has none, and its pop-ups would take the pointer.
type Tips struct {
	Layer *fyne.Container // to be stacked over the window's content

	env    *Env
	sprite *Sprite
	work   task.Latest
	canvas paint.Canvas
	raster paint.Raster
	shown  Tip
}

// Tip is what a hover box says.
type Tip struct {
	Lines    []string
	Swatches map[int]model.Tone // by line
}

// NewTips makes the layer.
func NewTips(env *Env) *Tips {
	t := &Tips{env: env, sprite: NewSprite(), work: task.Latest{Loop: env.Loop}}
	t.Layer = &fyne.Container{Objects: []fyne.CanvasObject{t.sprite.Raster}}
	return t
}

// Lines returns what the box says.
func (t *Tips) Lines() []string { return t.shown.Lines }

// Hide takes the box away, and any that is on its way.
func (t *Tips) Hide() {
	t.work.Cancel()
	t.shown = Tip{}
	Reveal(t.sprite.Raster, false)
}

// Show puts a heading and more lines beside a place in the window. A tab parts a name from its value.
func (t *Tips) Show(at fyne.Position, lines ...string) {
	t.Find(at, func() Tip { return Tip{Lines: lines} })
}

// Find is Show for lines that take time to find. It calls find in the background.
func (t *Tips) Find(at fyne.Position, find func() Tip) {
	t.work.Run(func() task.Job {
		x, _ := t.env.Canvas.PixelCoordinateForPosition(fyne.NewPos(1000, 0))
		scale, old := float64(x)/1000, t.shown
		t.canvas.Surface, t.canvas.Palette, t.canvas.Scale = &t.raster, t.env.Palette, scale
		return func(context.Context) func() {
			tip := find()
			t.raster.Image = nil
			same := slices.Equal(tip.Lines, old.Lines) && maps.Equal(tip.Swatches, old.Swatches)
			if len(tip.Lines) > 0 && !same {
				t.paint(tip)
			}
			return func() { t.place(at, tip, float32(scale)) }
		}
	})
}

func (t *Tips) place(at fyne.Position, tip Tip, scale float32) {
	t.shown = tip
	if len(tip.Lines) == 0 {
		Reveal(t.sprite.Raster, false)
		return
	}
	if picture := t.raster.Image; picture != nil {
		t.sprite.Set(picture)
		t.sprite.Resize(fyne.NewSize(float32(picture.Rect.Dx())/scale, float32(picture.Rect.Dy())/scale))
	}
	size := t.sprite.Size()
	room := t.Layer.Size()
	corner := at.AddXY(14, 18)
	if corner.X+size.Width > room.Width {
		corner.X = max(at.X-8-size.Width, 0)
	}
	if corner.Y+size.Height > room.Height {
		corner.Y = max(at.Y-8-size.Height, 0)
	}
	t.sprite.Move(corner)
	t.env.Canvas.Refresh(t.sprite.Raster) // by itself, an object that has never been drawn cannot ask for a frame
}

func (t *Tips) paint(tip Tip) {
	const maxLines = 24
	type tipLine struct {
		name, value *paint.Label
		heading     bool
		swatch      *model.Tone
	}
	c := &t.canvas
	var placed []tipLine
	widest, pad, pitch := 0, c.Px(9), c.Px(18)
	for i, line := range tip.Lines {
		var swatch *model.Tone
		if tone, has := tip.Swatches[i]; has {
			swatch = &tone
		}
		style := paint.Style{Size: 12, Bold: i == 0 && len(tip.Lines) > 1}
		if name, value, paired := strings.Cut(line, "\t"); paired && i > 0 {
			most := c.Px(260)
			placed = append(placed, tipLine{name: c.FitMiddle(name, style, most), value: c.Fit(value, style, most), swatch: swatch})
			continue
		}
		for _, label := range wrap(c, line, style, c.Px(460)) {
			placed = append(placed, tipLine{name: label, heading: i == 0, swatch: swatch})
			swatch = nil
		}
	}
	placed = placed[:min(len(placed), maxLines)]
	for _, line := range placed {
		widest = max(widest, line.name.Width)
		if line.value != nil {
			widest = max(widest, line.name.Width+c.Px(20)+line.value.Width)
		}
	}
	indent := min(len(tip.Swatches), 1) * c.Px(15)
	size := image.Pt(indent+widest+2*pad, len(placed)*pitch+c.Px(10))
	t.raster.Resize(size)
	c.Rect(image.Rectangle{Max: size}, paint.Mix(c.Panel, c.Background, 0.3))
	c.Outline(image.Rectangle{Max: size}, paint.Mix(c.Border, c.Faint, 0.4))
	for i, line := range placed {
		y, ink := c.Px(5)+i*pitch+pitch/2, c.Faint
		if line.heading {
			ink = c.Ink
		}
		x := pad
		if line.swatch != nil {
			c.Round(image.Rect(x, y-c.Px(5), x+c.Px(10), y+c.Px(5)), c.Px(2), c.Tone(*line.swatch))
			x += indent
		}
		c.Write(line.name, x, y, paint.Left, ink)
		c.Write(line.value, size.X-pad, y, paint.Right, c.Ink)
	}
}
