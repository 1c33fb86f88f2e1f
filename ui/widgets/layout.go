package widgets

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Wide gives an object a fixed width.
func Wide(width float32, object fyne.CanvasObject) *fyne.Container {
	return container.NewGridWrap(fyne.NewSize(width, object.MinSize().Height), object)
}

// Panel lays content on the colour of toolbars.
type Panel struct {
	widget.BaseWidget
	content fyne.CanvasObject
}

// NewPanel wraps content.
func NewPanel(content fyne.CanvasObject) *Panel {
	p := &Panel{content: content}
	p.ExtendBaseWidget(p)
	return p
}

// CreateRenderer implements fyne.Widget.
func (p *Panel) CreateRenderer() fyne.WidgetRenderer {
	ground := canvas.NewRectangle(theme.Color(theme.ColorNameHeaderBackground))
	return panelRenderer{widget.NewSimpleRenderer(container.NewStack(ground, p.content)), ground}
}

type panelRenderer struct {
	fyne.WidgetRenderer
	ground *canvas.Rectangle
}

func (r panelRenderer) Refresh() {
	r.ground.FillColor = theme.Color(theme.ColorNameHeaderBackground)
	r.WidgetRenderer.Refresh()
}

// Frame puts a bar above and below content, with no gaps and on whole units. Either bar may be nil.
func Frame(top, content, bottom fyne.CanvasObject) *fyne.Container {
	frame := &fyne.Container{Layout: frameLayout{top, content, bottom}}
	for _, object := range []fyne.CanvasObject{top, content, bottom} {
		if object != nil {
			frame.Objects = append(frame.Objects, object)
		}
	}
	return frame
}

// HasKeyboard reports whether an object that shows, or one that shows in its containers, has the keyboard.
func (env *Env) HasKeyboard(object fyne.CanvasObject) bool {
	if c, is := object.(*fyne.Container); is {
		return c.Visible() && slices.ContainsFunc(c.Objects, env.HasKeyboard)
	}
	focusable, is := object.(fyne.Focusable)
	return is && object.Visible() && focusable == env.Canvas.Focused()
}

// Relayout places a container's objects again without refreshing them.
func Relayout(c *fyne.Container) { c.Layout.Layout(c.Objects, c.Size()) }

type frameLayout struct{ top, content, bottom fyne.CanvasObject }

func barHeight(bar fyne.CanvasObject) float32 {
	if bar == nil || !bar.Visible() {
		return 0
	}
	return float32(int(bar.MinSize().Height + 0.99))
}

// MinSize leaves out the bars' widths, so that a long row of controls never forces the window wider.
func (l frameLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	return l.content.MinSize().AddWidthHeight(0, barHeight(l.top)+barHeight(l.bottom))
}

func (l frameLayout) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	put := func(object fyne.CanvasObject, top, bottom float32) {
		if object != nil {
			object.Move(fyne.NewPos(0, top))
			object.Resize(fyne.NewSize(size.Width, max(bottom-top, 0)))
		}
	}
	upper, lower := barHeight(l.top), float32(int(size.Height-barHeight(l.bottom)))
	put(l.top, 0, upper)
	put(l.content, upper, lower)
	put(l.bottom, lower, size.Height)
}

// Tall gives content a fixed height, whatever it holds.
func Tall(height float32, content fyne.CanvasObject) *fyne.Container {
	return container.New(tallLayout(height), content)
}

type tallLayout float32

func (l tallLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(0, float32(l)) }

func (tallLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) { objects[0].Resize(size) }

// Footed puts a foot under content. It takes a height, but never more than a share of the whole.
func Footed(content, foot fyne.CanvasObject, height, share float32) *fyne.Container {
	return container.New(footLayout{height, share}, content, foot)
}

type footLayout struct{ height, share float32 }

func (footLayout) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[0].MinSize() }

func (l footLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	edge := size.Height
	if objects[1].Visible() {
		edge = float32(int(edge - min(l.height, l.share*edge)))
	}
	objects[0].Resize(fyne.NewSize(size.Width, edge))
	objects[1].Move(fyne.NewPos(0, edge))
	objects[1].Resize(fyne.NewSize(size.Width, size.Height-edge))
}

// Foldable hides content that is given no height, and calls unfolded when it comes back.
func Foldable(content fyne.CanvasObject, unfolded func()) *fyne.Container {
	return container.New(foldLayout(unfolded), content)
}

type foldLayout func()

func (foldLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (unfolded foldLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	content := objects[0]
	was := content.Visible()
	if Reveal(content, size.Height >= 1); !content.Visible() {
		return
	}
	if content.Resize(size); !was {
		unfolded()
	}
}
