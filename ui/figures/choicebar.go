package figures

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"fermata/timeline/figure"
	"fermata/ui/widgets"
)

const letterWidth = 7 // about, in Fyne units

// ChoiceBar has a button with a menu for each setting of a figure.
type ChoiceBar struct {
	Content *fyne.Container

	env     *widgets.Env
	choose  func(map[string]string)
	choices []figure.Choice
	buttons []*widgets.Button
	reset   *widgets.Button
}

// NewChoiceBar makes an empty bar, which calls choose with the settings that the user changes.
func NewChoiceBar(env *widgets.Env, choose func(map[string]string)) *ChoiceBar {
	b := &ChoiceBar{env: env, choose: choose}
	b.reset = widgets.NewButton(env, "Reset the choices", theme.ContentUndoIcon(), "", nil)
	b.reset.Hidden = true
	b.Content = container.New(layout.NewCustomPaddedHBoxLayout(0), b.reset)
	return b
}

// Set shows choices, with shorter labels if the whole ones would not fit in a width.
func (b *ChoiceBar) Set(choices []figure.Choice, room float32) {
	b.choices = choices
	letters := 0
	for _, choice := range choices {
		letters += len(choice.Title) + len(widgets.Short(choice.Value)) + 7
	}
	roomy := float32(letters)*letterWidth < room
	widgets.Reveal(b.reset, false)
	for i := len(b.buttons); i < len(choices); i++ {
		items := func() []*fyne.MenuItem { return b.items(b.choices[i]) }
		b.buttons = append(b.buttons, widgets.NewDropButton(b.env, "", items))
		b.Content.Add(b.buttons[i])
	}
	for i, button := range b.buttons {
		widgets.Reveal(button, i < len(choices))
		if i < len(choices) {
			button.Tip = choices[i].Title + ": " + choices[i].Value
			button.Set(label(choices[i], roomy, i == 0), button.Icon, false, true)
		}
	}
}

// label gives only the title where room is short, or for the leading choice its value, which says what is shown.
func label(choice figure.Choice, roomy, leads bool) string {
	switch {
	case roomy:
		return choice.Title + ": " + widgets.Short(choice.Value)
	case leads:
		return widgets.Short(choice.Value)
	}
	return choice.Title
}

// OfferReset is the way out of choices with which a figure cannot be built.
func (b *ChoiceBar) OfferReset(offered bool, reset func()) {
	b.reset.OnTapped = reset
	widgets.Reveal(b.reset, offered)
}

func (b *ChoiceBar) items(choice figure.Choice) []*fyne.MenuItem {
	choose := func(value string) { b.choose(map[string]string{choice.Key: value}) }
	offered := choice.Options[:min(len(choice.Options), widgets.MaxOptions)]
	items := []*fyne.MenuItem{{Label: choice.Title, Disabled: true}}
	items = append(items, widgets.Options(offered, choice.Value, widgets.Printable, choose)...)
	if choice.Free {
		items = append(items, fyne.NewMenuItem("Type it in…", func() {
			b.env.AskText(choice.Title, "", choice.Value, "Set", func(value string) error {
				choose(value)
				return nil
			})
		}))
	}
	return items
}
