package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"fermata/timeline/figure"
	"fermata/ui/widgets"
)

const (
	letterWidth  = 7   // about, in Fyne units
	chooserWidth = 340 // what the pages' names need
)

// choiceBar has a button with a menu for each setting of a figure.
type choiceBar struct {
	w       *Window
	content *fyne.Container
	choose  func(map[string]string)
	choices []figure.Choice
	buttons []*widgets.Button
	reset   *widgets.Button
}

func newChoiceBar(w *Window, choose func(map[string]string)) *choiceBar {
	b := &choiceBar{w: w, choose: choose, reset: widgets.NewButton(w.env, "Reset the choices", theme.ContentUndoIcon(), "", nil)}
	b.reset.Hidden = true
	b.content = container.New(layout.NewCustomPaddedHBoxLayout(0), b.reset)
	return b
}

// dropButton opens a menu. Unlike Fyne's Select, it is as narrow as its text and does not take the keyboard.
func (w *Window) dropButton(tip string, items func() []*fyne.MenuItem) *widgets.Button {
	var button *widgets.Button
	button = widgets.NewButton(w.env, "", theme.MenuDropDownIcon(), tip, func() { button.Drop(items()...) })
	button.IconPlacement = widget.ButtonIconTrailingText
	return button
}

func (b *choiceBar) set(choices []figure.Choice) {
	b.choices = choices
	letters := 0
	for _, choice := range choices {
		letters += len(choice.Title) + len(short(choice.Value)) + 7
	}
	roomy := float32(letters)*letterWidth < b.w.bottom.Size().Width-chooserWidth
	widgets.Reveal(b.reset, false)
	for i := len(b.buttons); i < len(choices); i++ {
		b.buttons = append(b.buttons, b.w.dropButton("", func() []*fyne.MenuItem { return b.items(b.choices[i]) }))
		b.content.Add(b.buttons[i])
	}
	for i, button := range b.buttons {
		widgets.Reveal(button, i < len(choices))
		if i < len(choices) {
			title, value := choices[i].Title, choices[i].Value
			label := title + ": " + short(value)
			button.Tip = title + ": " + value
			if !roomy && i == 0 {
				label = short(value) // it says what the figure is of
			} else if !roomy {
				label = title
			}
			button.Set(label, button.Icon, false, true)
		}
	}
}

// offerReset is the way out of choices with which a figure cannot be built.
func (b *choiceBar) offerReset(offered bool, reset func()) {
	b.reset.OnTapped = reset
	widgets.Reveal(b.reset, offered)
}

func (b *choiceBar) items(choice figure.Choice) []*fyne.MenuItem {
	items := []*fyne.MenuItem{{Label: choice.Title, Disabled: true}}
	for _, option := range choice.Options[:min(len(choice.Options), maxOptions)] {
		items = append(items, checked(option, option == choice.Value, func() { b.choose(map[string]string{choice.Key: option}) }))
	}
	if choice.Free {
		items = append(items, fyne.NewMenuItem("Type it in…", func() {
			b.w.askText(choice.Title, "", choice.Value, "Set", func(value string) error {
				b.choose(map[string]string{choice.Key: value})
				return nil
			})
		}))
	}
	return items
}
