package ui

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"fermata/assets"
	"fermata/model"
	"fermata/ui/widgets"
)

func (c *command) item() *fyne.MenuItem {
	item := &fyne.MenuItem{Label: c.title, Action: c.try, Disabled: !c.usable()}
	if len(c.keys) > 0 {
		item.Shortcut = widgets.KeyHint(keyName(c.keys[0]))
	}
	return item
}

func (w *Window) mainMenu() []*fyne.MenuItem {
	of := func(menu menuID, extra ...*fyne.MenuItem) *fyne.MenuItem {
		return widgets.Submenu(menu.title(), append(w.commandItems(menu), extra...)...)
	}
	file := of(fileMenu)
	recent, demos := widgets.Submenu("Open recent", w.recentItems()...), widgets.Submenu("Open a demo", w.demoItems()...)
	file.ChildMenu.Items = slices.Insert(file.ChildMenu.Items, 1, recent, demos)
	menus := []*fyne.MenuItem{file, of(viewMenu), of(goMenu), of(playMenu, widgets.Submenu("Speed", w.speedItems()...))}
	if live := of(liveMenu); !live.ChildMenu.Items[0].Disabled {
		menus = append(menus, live)
	}
	themes, clocks := widgets.Submenu("Theme", w.themeItems()...), widgets.Submenu("Clock", w.clockItems()...)
	return append(menus, of(traceMenu), fyne.NewMenuItemSeparator(), themes, clocks, of(helpMenu))
}

func (w *Window) commandItems(menu menuID) (items []*fyne.MenuItem) {
	for _, group := range w.groups {
		var more []*fyne.MenuItem
		for _, c := range group {
			if c.menu == menu && c.id != "menu" {
				item := c.item()
				item.Checked = w.isOn(c)
				more = append(more, item)
			}
		}
		items = widgets.WithSeparators(items, more)
	}
	return items
}

func (w *Window) recentItems() (items []*fyne.MenuItem) {
	for _, path := range w.memory.Recent {
		items = append(items, fyne.NewMenuItem(path, func() { w.openPaths(path) }))
	}
	return items
}

func (w *Window) demoItems() (items []*fyne.MenuItem) {
	for _, demo := range assets.Demos() {
		items = append(items, fyne.NewMenuItem(demo.Title, func() { w.openDemo(demo) }))
	}
	return items
}

func themes() []string { return []string{"light", "dark", "mono"} }

func themeTitle(name string) string {
	titles := map[string]string{"system": "Follow the system", "mono": "Black and white"}
	return cmp.Or(titles[name], model.Capitalised(name))
}

func (w *Window) themeItems() []*fyne.MenuItem {
	return widgets.Options(append([]string{"system"}, themes()...), w.settings.Theme, themeTitle, w.setTheme)
}

func speedLabel(speed float64) string {
	if speed == 0 {
		return "Auto speed"
	}
	return model.UnitNumber.Format(speed) + "×"
}

func (w *Window) speedItems() []*fyne.MenuItem {
	speeds := []float64{0, 0.001, 0.01, 0.1, 0.5, 1, 2, 10, 100, 1000}
	return widgets.Options(speeds, w.desk.Player.Speed, speedLabel, w.desk.SetSpeed)
}

func (w *Window) traceItems() (items []*fyne.MenuItem) {
	for i, doc := range w.desk.Documents {
		items = append(items, widgets.Checked(doc.Source.Name, i == w.desk.View.Part, func() { w.desk.Activate(i) }))
	}
	return widgets.WithSeparators(items, []*fyne.MenuItem{w.command("align").item(), w.command("close").item()})
}

// trackItems lists every track that the active trace can show. Lanes of one group share a submenu.
func (w *Window) trackItems() (items []*fyne.MenuItem) {
	d, s := w.desk, w.desk.Subject()
	toggle := func(id, title string) *fyne.MenuItem {
		if d.Shows(s.Index, id) {
			return widgets.Checked(title, true, func() { d.HideTrack(s.Index, id) })
		}
		return widgets.Checked(title, false, func() { d.ShowTrack(s.Index, id) })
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
			groups[group] = &fyne.MenuItem{Label: group, ChildMenu: fyne.NewMenu("")}
			items = append(items, groups[group])
		}
		if menu := groups[group].ChildMenu; len(menu.Items) < widgets.MaxOptions {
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
	items = append(items[:min(len(items), widgets.MaxOptions)], fyne.NewMenuItemSeparator())
	items = append(items, w.command("derive").item(), w.command("reset-tracks").item())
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
