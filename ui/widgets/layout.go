package widgets

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
)

// Wide gives an object a fixed width.
func Wide(width float32, object fyne.CanvasObject) *fyne.Container {
	return container.NewGridWrap(fyne.NewSize(width, object.MinSize().Height), object)
}

// Panel lays content on the colour of toolbars.
func Panel(content fyne.CanvasObject) *fyne.Container {
	return container.NewStack(canvas.NewRectangle(panelColour{}), content)
}

// panelColour follows the theme.
type panelColour struct{}

func (panelColour) RGBA() (r, g, b, a uint32) {
	return theme.Color(theme.ColorNameHeaderBackground).RGBA()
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

// funcLayout is a fyne.Layout whose functions know their objects.
type funcLayout struct {
	least func() fyne.Size
	place func(fyne.Size)
}

func (l funcLayout) MinSize([]fyne.CanvasObject) fyne.Size        { return l.least() }
func (l funcLayout) Layout(_ []fyne.CanvasObject, size fyne.Size) { l.place(size) }

// putRow gives an object, which may be nil, the whole width between two heights.
func putRow(object fyne.CanvasObject, width, top, bottom float32) {
	if object != nil {
		object.Move(fyne.NewPos(0, top))
		object.Resize(fyne.NewSize(width, max(bottom-top, 0)))
	}
}

// Frame puts a bar above and below content, with no gaps and on whole units. Either bar may be nil. Their widths do
// not count, so that a long row of controls never forces the window wider.
func Frame(top, content, bottom fyne.CanvasObject) *fyne.Container {
	least := func() fyne.Size { return content.MinSize().AddWidthHeight(0, barHeight(top)+barHeight(bottom)) }
	place := func(size fyne.Size) {
		upper := barHeight(top)
		lower := float32(int(size.Height - barHeight(bottom)))
		putRow(top, size.Width, 0, upper)
		putRow(content, size.Width, upper, lower)
		putRow(bottom, size.Width, lower, size.Height)
	}
	objects := slices.DeleteFunc([]fyne.CanvasObject{top, content, bottom}, func(o fyne.CanvasObject) bool { return o == nil })
	return &fyne.Container{Layout: funcLayout{least, place}, Objects: objects}
}

func barHeight(bar fyne.CanvasObject) float32 {
	if bar == nil || !bar.Visible() {
		return 0
	}
	return float32(int(bar.MinSize().Height + 0.99))
}

// Tall gives content a fixed height, whatever it holds.
func Tall(height float32, content fyne.CanvasObject) *fyne.Container {
	least := func() fyne.Size { return fyne.NewSize(0, height) }
	return container.New(funcLayout{least, content.Resize}, content)
}

// Trailing puts content at the right end, at a width or else in the room that there is.
func Trailing(width float32, content fyne.CanvasObject) *fyne.Container {
	place := func(size fyne.Size) {
		content.Resize(fyne.NewSize(min(width, max(size.Width, 0)), size.Height))
		content.Move(fyne.NewPos(size.Width-content.Size().Width, 0))
	}
	return container.New(funcLayout{func() fyne.Size { return fyne.Size{} }, place}, content)
}

// Footed puts a foot under content. It takes a height, but never more than a share of the whole.
func Footed(content, foot fyne.CanvasObject, height, share float32) *fyne.Container {
	place := func(size fyne.Size) {
		edge := size.Height
		if foot.Visible() {
			edge = float32(int(edge - min(height, share*edge)))
		}
		putRow(content, size.Width, 0, edge)
		putRow(foot, size.Width, edge, size.Height)
	}
	return container.New(funcLayout{content.MinSize, place}, content, foot)
}
