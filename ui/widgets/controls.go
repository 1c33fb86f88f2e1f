package widgets

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Button is a flat button with a hover tip.
type Button struct {
	widget.Button
	Tip string
	env *Env
}

// NewButton makes a button; the text or the icon may be left out.
func NewButton(env *Env, text string, icon fyne.Resource, tip string, tapped func()) *Button {
	b := &Button{Tip: tip, env: env}
	b.Text, b.Icon, b.Importance = text, icon, widget.LowImportance
	b.OnTapped = func() {
		env.Tips.Hide()
		tapped()
	}
	b.ExtendBaseWidget(b)
	return b
}

// NewDropButton makes a button that opens a menu. Unlike Fyne's Select, it is as narrow as its text, and
// does not take the keyboard.
func NewDropButton(env *Env, tip string, items func() []*fyne.MenuItem) *Button {
	var button *Button
	button = NewButton(env, "", theme.MenuDropDownIcon(), tip, func() { button.Drop(items()...) })
	button.IconPlacement = widget.ButtonIconTrailingText
	return button
}

// MouseIn implements desktop.Hoverable.
func (b *Button) MouseIn(event *desktop.MouseEvent) {
	b.Button.MouseIn(event)
	b.showTip()
}

func (b *Button) showTip() {
	if b.Tip != "" {
		b.env.Tips.Show(below(b).AddXY(-14, -14), b.Tip)
	}
}

// FocusGained implements fyne.Focusable.
func (b *Button) FocusGained() {
	b.Button.FocusGained()
	b.showTip()
}

// FocusLost implements fyne.Focusable.
func (b *Button) FocusLost() {
	b.Button.FocusLost()
	b.env.Tips.Hide()
}

// MouseOut implements desktop.Hoverable.
func (b *Button) MouseOut() {
	b.Button.MouseOut()
	b.env.Tips.Hide()
}

// TypedKey implements fyne.Focusable. Enter presses the button, as Space does.
func (b *Button) TypedKey(event *fyne.KeyEvent) {
	switch event.Name {
	case fyne.KeySpace, fyne.KeyReturn, fyne.KeyEnter:
		b.Tapped(nil)
	default:
		b.env.OnKey(event)
	}
}

// TypedRune implements fyne.Focusable.
func (b *Button) TypedRune(r rune) {
	if r != ' ' {
		b.env.OnRune(r)
	}
}

// below returns the place in the window just under an object.
func below(object fyne.CanvasObject) fyne.Position {
	return fyne.CurrentApp().Driver().AbsolutePositionForObject(object).AddXY(0, object.Size().Height)
}

// Drop opens a menu under the button.
func (b *Button) Drop(items ...*fyne.MenuItem) { b.env.ShowMenu(below(b), items...) }

// Set changes the button, and leaves alone one that is already so.
func (b *Button) Set(text string, icon fyne.Resource, on, enabled bool) {
	importance := widget.LowImportance
	if on {
		importance = widget.MediumImportance
	}
	if b.Text != text || b.Icon != icon || b.Importance != importance {
		b.Text, b.Icon, b.Importance = text, icon, importance
		b.Refresh()
	}
	if enabled && b.Disabled() {
		b.Enable()
	} else if !enabled && !b.Disabled() {
		b.Disable()
	}
}

// Entry is a line of text that lets the window's shortcuts through, and can hand some keys to its owner.
type Entry struct {
	widget.Entry
	// OnKey may take a key before the entry sees it.
	OnKey func(*fyne.KeyEvent) (taken bool)
	env   *Env
}

// NewEntry makes an entry.
func NewEntry(env *Env, placeholder string) *Entry {
	e := &Entry{env: env}
	e.PlaceHolder = placeholder
	e.Wrapping = fyne.TextWrap(fyne.TextTruncateClip)
	e.ExtendBaseWidget(e)
	return e
}

// TypedKey implements fyne.Focusable.
func (e *Entry) TypedKey(event *fyne.KeyEvent) {
	switch {
	case e.OnKey != nil && e.OnKey(event):
	case event.Name == fyne.KeyEscape, isEnter(event) && e.OnSubmitted == nil: // Enter then accepts the dialog
		e.env.OnKey(event)
	default:
		e.Entry.TypedKey(event)
	}
}

// TypedShortcut implements fyne.Shortcutable.
func (e *Entry) TypedShortcut(shortcut fyne.Shortcut) {
	if custom, is := shortcut.(*desktop.CustomShortcut); is && len(custom.KeyName) == 1 {
		e.env.OnShortcut(shortcut)
	} else {
		e.Entry.TypedShortcut(shortcut)
	}
}

// Offer focuses the entry with its text selected, so that typing replaces it.
func (e *Entry) Offer() {
	e.env.Canvas.Focus(e)
	e.Entry.TypedShortcut(&fyne.ShortcutSelectAll{})
}

// Select is a list to pick from that opens a Menu, and lets Escape through.
type Select struct {
	widget.Select
	env *Env
}

// NewSelect makes a list of items, with none picked.
func NewSelect[T any](env *Env, items []T, title func(T) string) *Select {
	s := &Select{env: env}
	for _, item := range items {
		s.Options = append(s.Options, title(item))
	}
	s.ExtendBaseWidget(s)
	return s
}

// Tapped implements fyne.Tappable.
func (s *Select) Tapped(*fyne.PointEvent) {
	s.env.ShowMenu(below(s), Options(s.Options, s.Selected, Printable, s.SetSelected)...)
}

// TypedKey implements fyne.Focusable.
func (s *Select) TypedKey(event *fyne.KeyEvent) {
	switch event.Name {
	case fyne.KeySpace, fyne.KeyUp, fyne.KeyDown, fyne.KeyReturn, fyne.KeyEnter:
		s.Tapped(nil)
	case fyne.KeyEscape:
		s.env.OnKey(event)
	default:
		s.Select.TypedKey(event)
	}
}

// Check is a tick box that lets Escape and Enter through.
type Check struct {
	widget.Check
	OnFocus func() // may be nil
	env     *Env
}

// NewCheck makes a tick box.
func NewCheck(env *Env, text string, checked bool) *Check {
	c := &Check{env: env}
	c.Text, c.Checked = text, checked
	c.ExtendBaseWidget(c)
	return c
}

// TypedKey implements fyne.Focusable.
func (c *Check) TypedKey(event *fyne.KeyEvent) { c.env.OnKey(event) }

// FocusGained implements fyne.Focusable.
func (c *Check) FocusGained() {
	c.Check.FocusGained()
	if c.OnFocus != nil {
		c.OnFocus()
	}
}

// Clicks finds double clicks. Fyne's own way would delay every single click.
type Clicks struct {
	when  time.Time
	where fyne.Position
}

// Double records a press, and reports whether it is the second of two.
func (c *Clicks) Double(at fyne.Position) bool {
	moved := at.Subtract(c.where)
	double := time.Since(c.when) < 350*time.Millisecond && max(moved.X, -moved.X, moved.Y, -moved.Y) < 4
	c.when, c.where = time.Now(), at
	if double {
		c.when = time.Time{}
	}
	return double
}

func isEnter(event *fyne.KeyEvent) bool {
	return event.Name == fyne.KeyReturn || event.Name == fyne.KeyEnter
}
