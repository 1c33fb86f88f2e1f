package widgets

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"fermata/timeline/paint"
)

// Theme dresses Fyne's own widgets in a palette, at the density of a tool.
type Theme struct {
	fyne.Theme
	palette *paint.Palette
}

// NewTheme makes the theme of a palette.
func NewTheme(palette *paint.Palette) Theme { return Theme{theme.DefaultTheme(), palette} }

// Color implements fyne.Theme.
func (t Theme) Color(name fyne.ThemeColorName, _ fyne.ThemeVariant) color.Color {
	p := t.palette
	switch name {
	case theme.ColorNameBackground, theme.ColorNameInputBackground:
		return p.Background
	case theme.ColorNameHeaderBackground, theme.ColorNameMenuBackground, theme.ColorNameOverlayBackground:
		return p.Panel
	case theme.ColorNameButton:
		return paint.Mix(p.Panel, p.Accent, 0.22)
	case theme.ColorNameDisabledButton:
		return p.Grid
	case theme.ColorNameForeground:
		return p.Ink
	case theme.ColorNamePlaceHolder:
		return p.Faint
	case theme.ColorNameDisabled:
		return p.Wash(p.Faint, 0.85)
	case theme.ColorNamePrimary, theme.ColorNameHyperlink:
		return p.Accent
	case theme.ColorNameForegroundOnPrimary:
		return paint.InkOn(p.Accent)
	case theme.ColorNameFocus, theme.ColorNameSelection:
		return paint.Translucent(p.Accent, 80)
	case theme.ColorNameHover:
		return paint.Translucent(p.Faint, 44)
	case theme.ColorNameSeparator:
		return p.Border
	case theme.ColorNameInputBorder:
		return paint.Mix(p.Border, p.Faint, 0.3)
	}
	if p.Dark {
		return t.Theme.Color(name, theme.VariantDark)
	}
	return t.Theme.Color(name, theme.VariantLight)
}

// Size implements fyne.Theme.
func (t Theme) Size(name fyne.ThemeSizeName) float32 {
	switch name {
	case theme.SizeNameText:
		return 13
	case theme.SizeNamePadding:
		return 3
	case theme.SizeNameInnerPadding:
		return 6
	case theme.SizeNameInlineIcon:
		return 18
	}
	return t.Theme.Size(name)
}
