package ui

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"fermata/ui/desk"
	"fermata/ui/widgets"
)

const searchWidth = 170

type toolbar struct {
	w       *Window
	content fyne.CanvasObject
	row     *fyne.Container
	buttons map[*command]*widgets.Button
	menu    *widgets.Button
	speed   *widgets.Button
	active  *widgets.Button // chooses among several traces
}

func newToolbar(w *Window) *toolbar {
	t := &toolbar{w: w, buttons: map[*command]*widgets.Button{}}
	button := func(text string, icon fyne.Resource, id commandID) *widgets.Button {
		c := w.command(id)
		t.buttons[c] = widgets.NewButton(w.env, text, icon, c.title+"   ("+c.keyLabel()+")", c.try)
		return t.buttons[c]
	}
	t.menu = button("", theme.MenuIcon(), "menu")
	t.speed = widgets.NewButton(w.env, speedLabel(0), nil, "Speed of playback", func() { t.speed.Drop(w.speedItems()...) })
	t.active = widgets.NewDropButton(w.env, "The trace that the tabs describe", w.traceItems)
	left := container.NewHBox(
		t.menu, button("Open", theme.FolderOpenIcon(), "open"), button("Export", theme.DownloadIcon(), "export"),
		button("Follow", theme.MediaRecordIcon(), "follow"), button("Tracks", theme.ListIcon(), "tracks"), widget.NewSeparator(),
		button("", theme.ContentUndoIcon(), "undo"), button("", theme.ZoomOutIcon(), "zoom-out"),
		button("", theme.ZoomInIcon(), "zoom-in"), button("", theme.ViewRestoreIcon(), "fit-selection"),
		button("", theme.ViewFullScreenIcon(), "fit-all"), widget.NewSeparator(),
		button("", theme.MediaSkipPreviousIcon(), "previous-stop"), button("", theme.MediaPlayIcon(), "play"),
		button("", theme.MediaSkipNextIcon(), "next-stop"), t.speed, t.active,
	)
	search := widgets.Trailing(searchWidth, w.tabs.events.Search)
	t.row = container.NewBorder(nil, nil, left, button("", theme.InfoIcon(), "fold-inspector"), search)
	t.content = widgets.Panel(container.New(layout.NewCustomPaddedLayout(4, 4, 6, 6), t.row))
	return t
}

func (t *toolbar) update(change desk.Change) {
	d := t.w.desk
	for c, button := range t.buttons {
		icon, on := button.Icon, t.w.isOn(c)
		if c.id == "play" {
			icon = theme.MediaPlayIcon()
			if on {
				icon = theme.MediaPauseIcon()
			}
		}
		button.Set(button.Text, icon, on, c.usable())
	}
	if !change.Has(desk.Documents | desk.Playback) {
		return
	}
	t.speed.Set(speedLabel(d.Player.Speed), nil, false, d.Scene != nil)
	widgets.Reveal(t.active, len(d.Documents) > 1)
	if t.active.Visible() {
		t.active.Set(fmt.Sprintf("%d of %d", d.View.Part+1, len(d.Documents)), t.active.Icon, false, true)
	}
	widgets.Reveal(t.w.tabs.events.Search, t.w.command("search").usable())
	widgets.Relayout(t.row)
}

func (t *toolbar) dropMenu() { t.menu.Drop(t.w.mainMenu()...) }

func (t *toolbar) dropTracks() { t.buttons[t.w.command("tracks")].Drop(t.w.trackItems()...) }

func (t *toolbar) dropTrackMenus() { t.buttons[t.w.command("tracks")].Drop(t.w.trackMenus()...) }
