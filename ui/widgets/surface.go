// Package widgets holds the window's building blocks. They know nothing of what is open.
//
// Whatever shows a trace's text is painted by package paint, in the background, and not by Fyne: Fyne keeps a texture
// for every distinct string, and its lists cannot scroll past a few million rows.
package widgets

import (
	"bytes"
	"context"
	"image"
	"image/draw"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"fermata/timeline/paint"
	"fermata/ui/task"
)

// Env is what all the widgets of a window share.
type Env struct {
	Loop    *task.Loop
	Palette *paint.Palette
	Tips    *Tips
	Canvas  fyne.Canvas
	Copy    func(text string)
	Tell    func(message string) // in the status line
	AskText func(title, help, text, verb string, submit func(string) error)
	// Keys that the focused widget has no use for go on to these.
	OnRune     func(rune)
	OnKey      func(*fyne.KeyEvent)
	OnShortcut func(fyne.Shortcut)
}

// Picture paints in the background. It returns what is to be done, on the window's goroutine, once it shows.
type Picture func(c *paint.Canvas, size image.Point) (shown func())

// Surface is the base of a widget that paints itself. It has two buffers: Fyne reads one while the other is painted.
type Surface struct {
	widget.BaseWidget
	Env *Env
	// OnCopy answers Ctrl+C, and may be nil.
	OnCopy func()
	// OnPanel makes the colour of panels its background.
	OnPanel bool
	// Overlay holds objects that lie over the picture and can move without its being painted again.
	Overlay fyne.Container
	// These are for reading.
	Pixels image.Point // the size of the picture
	Scale  float64     // device pixels to a Fyne unit

	prepare     func() Picture
	raster      *canvas.Raster
	work        task.Latest
	canvas      paint.Canvas
	back        paint.Raster
	front       *image.RGBA
	self        fyne.Widget
	hasKeyboard bool
	hover       int // the row, tab or link that is lit up, or -1
}

// Init sets the surface up as part of self. Prepare captures what is to be painted, on the window's goroutine.
func (s *Surface) Init(self fyne.Widget, env *Env, prepare func() Picture) {
	s.Env, s.prepare, s.self = env, prepare, self
	s.work.Loop, s.Scale, s.hover = env.Loop, 1, -1
	s.raster = canvas.NewRaster(s.generate)
	s.raster.ScaleMode = canvas.ImageScalePixels
	s.ExtendBaseWidget(self)
}

// CreateRenderer implements fyne.Widget.
func (s *Surface) CreateRenderer() fyne.WidgetRenderer { return surfaceRenderer{s} }

type surfaceRenderer struct{ s *Surface }

func (r surfaceRenderer) Destroy()              {}
func (r surfaceRenderer) Layout(size fyne.Size) { r.s.raster.Resize(size); r.s.Overlay.Resize(size) }
func (r surfaceRenderer) MinSize() fyne.Size    { return fyne.NewSize(40, 24) }
func (r surfaceRenderer) Refresh()              { r.s.Repaint() }
func (r surfaceRenderer) Objects() []fyne.CanvasObject {
	return []fyne.CanvasObject{r.s.raster, &r.s.Overlay}
}

// generate is the only place where Fyne tells the true size in pixels.
func (s *Surface) generate(width, height int) image.Image {
	size := image.Pt(max(width, 1), max(height, 1))
	if size != s.Pixels {
		s.Pixels = size
		s.Scale = max(math.Round(float64(width)/float64(max(s.raster.Size().Width, 1))*20)/20, 0.5)
		s.Repaint()
	}
	if s.front != nil && s.front.Rect.Max == size {
		return s.front
	}
	// Until the new picture comes, the old one is cropped: stretching it would make the text swim.
	interim := image.NewRGBA(image.Rectangle{Max: size})
	if s.front != nil {
		draw.Draw(interim, interim.Rect, s.front, image.Point{}, draw.Src)
	}
	return interim
}

// Repaint asks for a new picture. Requests made while one is being painted become one.
func (s *Surface) Repaint() {
	if s.Pixels != (image.Point{}) {
		s.work.Run(s.job)
	}
}

func (s *Surface) job() task.Job {
	picture, size, front := s.prepare(), s.Pixels, s.front
	s.canvas.Surface, s.canvas.Palette, s.canvas.Scale = &s.back, s.Env.Palette, s.Scale
	if s.OnPanel {
		swapped := *s.Env.Palette
		swapped.Background, swapped.Panel = swapped.Panel, swapped.Background
		s.canvas.Palette = &swapped
	}
	return func(context.Context) func() {
		s.back.Resize(size)
		shown := picture(&s.canvas, size)
		changed := front == nil || front.Rect != s.back.Image.Rect || !bytes.Equal(front.Pix, s.back.Image.Pix)
		return func() {
			s.front, s.back.Image = s.back.Image, s.front
			if changed { // a refresh uploads the whole picture, and has Fyne draw the whole window
				canvas.Refresh(s.raster)
			}
			if shown != nil {
				shown()
			}
		}
	}
}

// Pixel converts a position in the widget.
func (s *Surface) Pixel(at fyne.Position) image.Point {
	return image.Pt(int(math.Floor(float64(at.X)*s.Scale)), int(math.Floor(float64(at.Y)*s.Scale)))
}

// Put lays an object of the overlay over a rectangle of the picture.
func (s *Surface) Put(object fyne.CanvasObject, r image.Rectangle) {
	units := func(pixels int) float32 { return float32(float64(pixels) / s.Scale) }
	object.Move(fyne.NewPos(units(r.Min.X), units(r.Min.Y)))
	object.Resize(fyne.NewSize(units(r.Dx()), units(r.Dy())))
}

// TakeKeyboard focuses the widget; Fyne does not on a click.
func (s *Surface) TakeKeyboard() {
	if focusable, is := s.self.(fyne.Focusable); is && s.Env.Canvas.Focused() != focusable {
		s.Env.Canvas.Focus(focusable)
	}
}

// FocusGained implements fyne.Focusable.
func (s *Surface) FocusGained() { s.hasKeyboard = true; s.Repaint() }

// FocusLost implements fyne.Focusable.
func (s *Surface) FocusLost() { s.hasKeyboard = false; s.Repaint() }

// TypedRune implements fyne.Focusable.
func (s *Surface) TypedRune(r rune) { s.Env.OnRune(r) }

// TypedKey implements fyne.Focusable.
func (s *Surface) TypedKey(event *fyne.KeyEvent) { s.Env.OnKey(event) }

// TypedShortcut implements fyne.Shortcutable.
func (s *Surface) TypedShortcut(shortcut fyne.Shortcut) {
	if _, isCopy := shortcut.(*fyne.ShortcutCopy); isCopy && s.OnCopy != nil {
		s.OnCopy()
	} else {
		s.Env.OnShortcut(shortcut)
	}
}

// MouseIn implements desktop.Hoverable, for widgets that add MouseMoved.
func (s *Surface) MouseIn(event *desktop.MouseEvent) { s.self.(desktop.Hoverable).MouseMoved(event) }

// MouseOut implements desktop.Hoverable.
func (s *Surface) MouseOut() {
	s.Env.Tips.Hide()
	s.setHover(-1)
}

func (s *Surface) setHover(hover int) {
	if hover != s.hover {
		s.hover = hover
		s.Repaint()
	}
}

// Clear fills a whole picture with the background.
func Clear(c *paint.Canvas, size image.Point) { c.Rect(image.Rectangle{Max: size}, c.Background) }

// wheelRows turns a wheel event into rows of a list, and keeps the fraction that is left over.
func wheelRows(rest *float64, event *fyne.ScrollEvent) int {
	rows, fraction := math.Modf(*rest - 3*Notches(event.Scrolled.DY))
	*rest = fraction
	return int(rows)
}

// Notches turns a wheel event into notches, of which a fast wheel would otherwise report hundreds.
func Notches(delta float32) float64 { return min(max(float64(delta)/25, -4), 4) }
