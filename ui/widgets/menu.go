package widgets

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// KeyHint is a menu item's Shortcut, as it is to be shown.
type KeyHint string

// ShortcutName implements fyne.Shortcut.
func (h KeyHint) ShortcutName() string { return string(h) }

// MaxOptions is the most that a menu or a form lists.
const MaxOptions = 200

// Submenu is disabled if it has no items.
func Submenu(title string, items ...*fyne.MenuItem) *fyne.MenuItem {
	return &fyne.MenuItem{Label: title, ChildMenu: fyne.NewMenu(title, items...), Disabled: len(items) == 0}
}

// WithSeparators puts a line between groups.
func WithSeparators(groups ...[]*fyne.MenuItem) (items []*fyne.MenuItem) {
	for _, group := range groups {
		if len(items) > 0 && len(group) > 0 {
			items = append(items, fyne.NewMenuItemSeparator())
		}
		items = append(items, group...)
	}
	return items
}

// Checked is an item with or without a tick.
func Checked(title string, on bool, action func()) *fyne.MenuItem {
	return &fyne.MenuItem{Label: title, Checked: on, Action: action}
}

// Options has an item for each value, and a tick on the current one.
func Options[T comparable](values []T, current T, title func(T) string, choose func(T)) (items []*fyne.MenuItem) {
	for _, value := range values {
		items = append(items, Checked(title(value), value == current, func() { choose(value) }))
	}
	return items
}

// Menu is an open menu with its submenus, over the whole window. Fyne's own cannot be worked by keys: it does not
// scroll to the chosen item, runs disabled ones, and closes when Enter is pressed on a submenu.
type Menu struct {
	widget.BaseWidget
	env    *Env
	sheets []*menuSheet // the menu, and each submenu that is open
	drawn  fyne.Container
	wheel  float64
}

// ShowMenu opens a menu at a place in the window.
func (env *Env) ShowMenu(at fyne.Position, items ...*fyne.MenuItem) {
	env.Tips.Hide()
	if len(items) == 0 {
		return
	}
	m := &Menu{env: env, sheets: []*menuSheet{newMenuSheet(items, at, at.X, env.Canvas.Size())}}
	m.ExtendBaseWidget(m)
	m.Resize(env.Canvas.Size())
	env.Canvas.Overlays().Add(m)
	env.Canvas.Focus(m)
}

// CloseMenu takes away the menu that is open, if one is.
func (env *Env) CloseMenu() {
	if m, is := env.Canvas.Overlays().Top().(*Menu); is {
		m.Close()
	}
}

// Items returns those of the innermost menu that is open, and which of them is chosen, or -1.
func (m *Menu) Items() ([]*fyne.MenuItem, int) { return m.last().items, m.last().chosen }

// Close takes the menu away.
func (m *Menu) Close() { m.env.Canvas.Overlays().Remove(m) }

func (m *Menu) last() *menuSheet { return m.sheets[len(m.sheets)-1] }

// descend opens the chosen item's submenu, if it has one.
func (m *Menu) descend() bool {
	s := m.last()
	if s.chosen < 0 || s.items[s.chosen].ChildMenu == nil {
		return false
	}
	beside := s.at.AddXY(s.size.Width, s.offset(s.chosen)-menuPadding)
	m.sheets = append(m.sheets, newMenuSheet(s.items[s.chosen].ChildMenu.Items, beside, s.at.X, m.Size()))
	return true
}

func (m *Menu) run() {
	if s := m.last(); s.chosen >= 0 {
		m.Close()
		s.items[s.chosen].Action()
	}
}

// point chooses what is under the pointer, and returns the sheet that it is over, if any.
func (m *Menu) point(at fyne.Position) *menuSheet {
	for depth, s := range slices.Backward(m.sheets) {
		if item, inside := s.itemAt(at); inside {
			if item != s.chosen || s == m.last() && item >= 0 && s.items[item].ChildMenu != nil {
				s.chosen, m.sheets = item, m.sheets[:depth+1]
				m.descend()
				m.Refresh()
			}
			return s
		}
	}
	return nil
}

// MouseIn implements desktop.Hoverable.
func (m *Menu) MouseIn(event *desktop.MouseEvent) { m.point(event.Position) }

// MouseMoved implements desktop.Hoverable.
func (m *Menu) MouseMoved(event *desktop.MouseEvent) { m.point(event.Position) }

// MouseOut implements desktop.Hoverable.
func (m *Menu) MouseOut() {}

// Tapped implements fyne.Tappable.
func (m *Menu) Tapped(event *fyne.PointEvent) {
	if s := m.point(event.Position); s == nil {
		m.Close()
	} else if s == m.last() {
		m.run()
	}
}

// TappedSecondary implements fyne.SecondaryTappable.
func (m *Menu) TappedSecondary(event *fyne.PointEvent) { m.Tapped(event) }

// Scrolled implements fyne.Scrollable.
func (m *Menu) Scrolled(event *fyne.ScrollEvent) {
	if s := m.point(event.Position); s != nil {
		s.scroll(wheelRows(&m.wheel, event))
		m.point(event.Position)
		m.Refresh()
	}
}

// FocusGained implements fyne.Focusable.
func (m *Menu) FocusGained() {}

// FocusLost implements fyne.Focusable.
func (m *Menu) FocusLost() {}

// TypedRune implements fyne.Focusable. A letter goes to the next item that starts with it.
func (m *Menu) TypedRune(r rune) {
	m.last().seek(m.last().chosen, 1, strings.ToLower(string(r)))
	m.Refresh()
}

// TypedKey implements fyne.Focusable.
func (m *Menu) TypedKey(event *fyne.KeyEvent) {
	switch s := m.last(); event.Name {
	case fyne.KeyDown:
		s.seek(s.chosen, 1, "")
	case fyne.KeyUp:
		s.seek(max(s.chosen, 0), -1, "")
	case fyne.KeyHome:
		s.seek(-1, 1, "")
	case fyne.KeyEnd:
		s.seek(0, -1, "")
	case fyne.KeyRight, fyne.KeyReturn, fyne.KeyEnter:
		if m.descend() {
			m.last().seek(-1, 1, "")
		} else if event.Name != fyne.KeyRight {
			m.run()
		}
	case fyne.KeyLeft:
		m.sheets = m.sheets[:max(len(m.sheets)-1, 1)]
	case fyne.KeyEscape:
		m.Close()
	}
	m.Refresh()
}

// CreateRenderer implements fyne.Widget.
func (m *Menu) CreateRenderer() fyne.WidgetRenderer {
	m.Refresh()
	return widget.NewSimpleRenderer(&m.drawn)
}

// Refresh implements fyne.Widget.
func (m *Menu) Refresh() {
	m.drawn.Objects = nil
	for _, s := range m.sheets {
		m.drawn.Objects = append(m.drawn.Objects, s.draw(m.env.Palette)...)
	}
	m.env.Canvas.Refresh(m)
}
