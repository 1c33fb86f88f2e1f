package widgets

import (
	"image/color"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"

	"fermata/timeline/paint"
)

// Sizes in Fyne units.
const (
	menuRow     = 25
	menuRule    = 9
	menuPadding = 4
	menuGutter  = 28 // for a tick on the left, and an arrow on the right
	menuIcon    = 16
)

// menuSheet is the list of one menu or submenu.
type menuSheet struct {
	items       []*fyne.MenuItem
	at          fyne.Position
	size        fyne.Size
	top, chosen int
}

// newMenuSheet lies at a place if there is room, and else ends at otherSide.
func newMenuSheet(items []*fyne.MenuItem, at fyne.Position, otherSide float32, room fyne.Size) *menuSheet {
	s := &menuSheet{items: items, chosen: -1}
	for _, item := range items {
		item.Label = Printable(item.Label)
		width := textWidth(item.Label) + 2*menuGutter
		if item.Shortcut != nil {
			width += textWidth(item.Shortcut.ShortcutName()) + menuGutter/2
		}
		s.size.Width = max(s.size.Width, float32(int(width)))
	}
	s.size.Height = s.offset(len(items)) + menuPadding
	if s.size.Height > room.Height {
		s.size.Height = float32(int(room.Height/menuRow)-1)*menuRow + 2*menuPadding
	}
	if at.X+s.size.Width > room.Width {
		at.X = max(otherSide-s.size.Width, 0)
	}
	s.at = fyne.NewPos(float32(int(at.X)), float32(int(min(at.Y, room.Height-s.size.Height))))
	return s
}

func textWidth(text string) float32 {
	return fyne.MeasureText(text, theme.TextSize(), fyne.TextStyle{}).Width
}

// offset is how far below the sheet's top an item starts.
func (s *menuSheet) offset(item int) float32 {
	y := float32(menuPadding)
	for _, above := range s.items[min(s.top, item):item] {
		y += menuRow
		if above.IsSeparator {
			y += menuRule - menuRow
		}
	}
	return y
}

func (s *menuSheet) shows(item int) bool {
	return item >= s.top && item < len(s.items) && s.offset(item+1) <= s.size.Height
}

func (s *menuSheet) usable(item int) bool {
	return !s.items[item].Disabled && !s.items[item].IsSeparator
}

// itemAt gives -1 where there is none that can be chosen.
func (s *menuSheet) itemAt(at fyne.Position) (item int, inside bool) {
	at = at.Subtract(s.at)
	if at.X < 0 || at.Y < 0 || at.X >= s.size.Width || at.Y >= s.size.Height {
		return -1, false
	}
	for item = s.top; s.shows(item); item++ {
		if at.Y >= s.offset(item) && at.Y < s.offset(item+1) && s.usable(item) {
			return item, true
		}
	}
	return -1, true
}

// seek chooses the next item from another whose label has a prefix, and wraps round at the ends.
func (s *menuSheet) seek(from, direction int, prefix string) {
	for range s.items {
		from = (from + direction + len(s.items)) % len(s.items)
		if s.usable(from) && strings.HasPrefix(strings.ToLower(s.items[from].Label), prefix) {
			s.chosen, s.top = from, min(s.top, from)
			for s.top < from && !s.shows(from) {
				s.top++
			}
			return
		}
	}
}

func (s *menuSheet) scroll(rows int) {
	for s.top = max(s.top+min(rows, 0), 0); rows > 0 && !s.shows(len(s.items)-1) && s.top < len(s.items)-1; rows-- {
		s.top++
	}
}

func (s *menuSheet) draw(p *paint.Palette) (objects []fyne.CanvasObject) {
	put := func(object fyne.CanvasObject, x, y, width, height float32) {
		object.Move(s.at.AddXY(x, y))
		object.Resize(fyne.NewSize(width, height))
		objects = append(objects, object)
	}
	box := func(fill color.Color) *canvas.Rectangle { return &canvas.Rectangle{FillColor: fill, CornerRadius: 4} }
	ground, width := box(p.Panel), s.size.Width
	ground.StrokeColor = paint.Mix(p.Border, p.Faint, 0.4)
	ground.StrokeWidth = 1
	put(box(color.NRGBA{A: 40}), 2, 3, width, s.size.Height)
	put(ground, 0, 0, width, s.size.Height)
	i := s.top
	for ; s.shows(i); i++ {
		item := s.items[i]
		y := s.offset(i)
		ink := p.Ink
		faint := p.Faint
		if item.IsSeparator {
			put(canvas.NewRectangle(p.Border), 1, y+menuRule/2, width-2, 1)
			continue
		}
		if i == s.chosen {
			put(box(paint.Mix(p.Panel, p.Accent, 0.25)), menuPadding, y, width-2*menuPadding, menuRow)
		}
		if item.Disabled {
			faint = paint.Mix(p.Panel, p.Faint, 0.75)
			ink = faint
		}
		put(canvas.NewText(item.Label, ink), menuGutter, y, width-menuGutter, menuRow)
		if item.Checked {
			put(canvas.NewImageFromResource(theme.ConfirmIcon()), 8, y+4, menuIcon, menuIcon)
		}
		if item.ChildMenu != nil {
			put(canvas.NewImageFromResource(theme.MenuExpandIcon()), width-menuIcon-8, y+4, menuIcon, menuIcon)
		} else if item.Shortcut != nil {
			hint := item.Shortcut.ShortcutName()
			put(canvas.NewText(hint, faint), width-menuGutter/2-textWidth(hint), y, textWidth(hint), menuRow)
		}
	}
	if each := s.size.Height / float32(len(s.items)); i-s.top < len(s.items) {
		put(box(p.Faint), width-6, each*float32(s.top)+2, 4, each*float32(i-s.top)-4)
	}
	return objects
}
