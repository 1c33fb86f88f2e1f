package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"fermata/assets"
	"fermata/model"
	"fermata/ui/widgets"
)

const maxOptions = 200 // in a menu or a form

func submenu(title string, items ...*fyne.MenuItem) *fyne.MenuItem {
	return &fyne.MenuItem{Label: title, ChildMenu: fyne.NewMenu(title, items...), Disabled: len(items) == 0}
}

// withSeparators puts a line between groups.
func withSeparators(groups ...[]*fyne.MenuItem) (items []*fyne.MenuItem) {
	for _, group := range groups {
		if len(items) > 0 && len(group) > 0 {
			items = append(items, fyne.NewMenuItemSeparator())
		}
		items = append(items, group...)
	}
	return items
}

func checked(title string, on bool, action func()) *fyne.MenuItem {
	return &fyne.MenuItem{Label: printable(title), Checked: on, Action: action}
}

func (c *command) item() *fyne.MenuItem {
	item := &fyne.MenuItem{Label: c.title, Action: c.try, Disabled: !c.usable()}
	if len(c.keys) > 0 {
		first, _, _ := strings.Cut(c.keyLabel(), " or ")
		item.Shortcut = widgets.KeyHint(first)
	}
	return item
}

func (w *Window) mainMenu() []*fyne.MenuItem {
	of := func(menu string, extra ...*fyne.MenuItem) *fyne.MenuItem {
		return submenu(menu, append(w.commandItems(menu), extra...)...)
	}
	file := of(fileMenu)
	recent, demos := submenu("Open recent", w.recentItems()...), submenu("Open a demo", w.demoItems()...)
	file.ChildMenu.Items = slices.Insert(file.ChildMenu.Items, 1, recent, demos)
	menus := []*fyne.MenuItem{file, of(viewMenu), of(goMenu), of(playMenu, submenu("Speed", w.speedItems()...))}
	if live := of(liveMenu); !live.ChildMenu.Items[0].Disabled {
		menus = append(menus, live)
	}
	themes, clocks := submenu("Theme", w.themeItems()...), submenu("Clock", w.clockItems()...)
	return append(menus, of(traceMenu), fyne.NewMenuItemSeparator(), themes, clocks, of(helpMenu))
}

func (w *Window) commandItems(menu string) (items []*fyne.MenuItem) {
	for _, group := range w.groups {
		var more []*fyne.MenuItem
		for _, c := range group {
			if c.menu == menu && c.id != "menu" {
				item := c.item()
				item.Checked = w.isOn(c)
				more = append(more, item)
			}
		}
		items = withSeparators(items, more)
	}
	return items
}

func (w *Window) recentItems() (items []*fyne.MenuItem) {
	for _, path := range w.memory.Recent {
		items = append(items, fyne.NewMenuItem(printable(path), func() { w.openPaths(path) }))
	}
	return items
}

func (w *Window) demoItems() (items []*fyne.MenuItem) {
	for _, demo := range assets.Demos() {
		items = append(items, fyne.NewMenuItem(demo.Title, func() { w.openDemo(demo) }))
	}
	return items
}

func (w *Window) themeItems() (items []*fyne.MenuItem) {
	for _, theme := range [][2]string{{"system", "Follow the system"}, {"light", "Light"}, {"dark", "Dark"}, {"mono", "Black and white"}} {
		items = append(items, checked(theme[1], w.settings.Theme == theme[0], func() { w.setTheme(theme[0]) }))
	}
	return items
}

func speedLabel(speed float64) string {
	if speed == 0 {
		return "Auto speed"
	}
	return model.UnitNumber.Format(speed) + "×"
}

func (w *Window) speedItems() (items []*fyne.MenuItem) {
	for _, speed := range []float64{0, 0.001, 0.01, 0.1, 0.5, 1, 2, 10, 100, 1000} {
		items = append(items, checked(speedLabel(speed), w.desk.Player.Speed == speed, func() { w.desk.SetSpeed(speed) }))
	}
	return items
}

func (w *Window) traceItems() (items []*fyne.MenuItem) {
	for i, doc := range w.desk.Documents {
		items = append(items, checked(doc.Source.Name, i == w.desk.View.Part, func() { w.desk.Activate(i) }))
	}
	return withSeparators(items, []*fyne.MenuItem{w.command("align").item(), w.command("close").item()})
}

// trackItems lists every track that the active trace can show. Lanes of one group share a submenu.
func (w *Window) trackItems() (items []*fyne.MenuItem) {
	d, s := w.desk, w.desk.Subject()
	toggle := func(id, title string) *fyne.MenuItem {
		if d.Shows(s.Index, id) {
			return checked(title, true, func() { d.HideTrack(s.Index, id) })
		}
		return checked(title, false, func() { d.ShowTrack(s.Index, id) })
	}
	groups := map[string]*fyne.MenuItem{}
	for _, track := range s.Trace.Tracks {
		group := track.Group
		if _, isLane := track.Shape.(model.Band); isLane && group == "" {
			group = "Lanes"
		}
		if group == "" {
			items = append(items, toggle(track.ID, track.Title))
			continue
		}
		if groups[group] == nil {
			groups[group] = &fyne.MenuItem{Label: printable(group), ChildMenu: fyne.NewMenu("")}
			items = append(items, groups[group])
		}
		if menu := groups[group].ChildMenu; len(menu.Items) < maxOptions {
			menu.Items = append(menu.Items, toggle(track.ID, track.Title))
		}
	}
	for _, source := range s.Trace.TrackSources {
		if source.ID != deriveSource {
			items = append(items, toggle(source.ID, source.Title))
		}
	}
	for _, track := range d.Scene.Tracks {
		if track.Part == s.Index && strings.HasPrefix(track.ID, deriveSource+":") {
			items = append(items, toggle(track.ID, track.Title))
		}
	}
	items = append(items[:min(len(items), maxOptions)], fyne.NewMenuItemSeparator())
	items = append(items, w.command("derive").item(), fyne.NewMenuItem("Reset the tracks", d.ResetTracks))
	items = append(items, w.fleetItems()...)
	if len(s.Trace.Hints) > 0 {
		items = append(items, fyne.NewMenuItem("How to record more…", w.showNotices))
	}
	return items
}

const deriveSource = "derive"

// timeMenu is what can be done at an instant, and with the selection.
func (w *Window) timeMenu(t model.Time) []*fyne.MenuItem {
	items := []*fyne.MenuItem{fyne.NewMenuItem("Bookmark here", func() { w.desk.ToggleBookmark(t) })}
	if !w.desk.Selected() {
		return items
	}
	for _, id := range []commandID{"fit-selection", "deselect", "set-baseline"} {
		items = append(items, w.command(id).item())
	}
	if w.desk.Subject().Trace.Cut != nil {
		items = append(items, fyne.NewMenuItem("Cut the selection to a file…", w.askCut))
	}
	return items
}
