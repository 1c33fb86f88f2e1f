package ui

import (
	"fyne.io/fyne/v2"

	"fermata/model/analysis"
	"fermata/timeline"
	"fermata/ui/widgets"
)

// trackCommands gives the actions their keys.
func (w *Window) trackCommands() (commands []*command) {
	for _, action := range w.plot.Actions() {
		suits := func() bool {
			h, found := w.plot.Current()
			if found {
				found, _ = w.plot.Offers(action, h)
			}
			return found
		}
		run := func() {
			h, _ := w.plot.Current()
			w.plot.Act(action, h)
		}
		commands = append(commands, &command{commandID(action.ID), trackKeys, action.Title, []string{action.Key}, suits, run})
	}
	return commands
}

// trackMenus holds the menu of each track that shows, for those who cannot point at one.
func (w *Window) trackMenus() (items []*fyne.MenuItem) {
	if !w.plot.Live() {
		return nil
	}
	for _, h := range w.plot.Frame.Handles() {
		if h.Track.Part == w.desk.View.Part && len(items) < widgets.MaxOptions {
			inspect := fyne.NewMenuItem("Inspect at the cursor", func() { w.plot.Inspect(h.Track) })
			items = append(items, widgets.Submenu(h.Track.Title, append(w.trackMenu(h), inspect)...))
		}
	}
	return append(items, w.command("reset-tracks").item())
}

// trackMenu is what can be done with one track.
func (w *Window) trackMenu(h timeline.Handle) (items []*fyne.MenuItem) {
	d, track := w.desk, h.Track
	if h.Compact {
		return w.traceMenu(h)
	}
	if !h.Folded {
		hide := func() { d.HideTrack(track.Part, track.ID) }
		items = append(items, fyne.NewMenuItem("Hide “"+widgets.Printable(track.Title)+"”", hide))
	}
	for _, action := range w.plot.Actions() {
		if suits, on := w.plot.Offers(action, h); suits {
			item := widgets.Checked(action.Title, on, func() { w.plot.Act(action, h) })
			item.Shortcut = w.command(commandID(action.ID)).item().Shortcut
			items = append(items, item)
		}
	}
	items = append(items, w.plot.LegendItems(h)...)
	if h.Folded {
		return items
	}
	items = append(items, w.compareItems(track)...)
	trace := d.Scene.Parts[track.Part].Trace
	var derived []*fyne.MenuItem
	for _, derivation := range analysis.Derivations(trace, track.Track) {
		show := func() { d.ShowTrack(track.Part, derivation.ID) }
		derived = append(derived, fyne.NewMenuItem(derivation.Title, show))
	}
	ask := func() { w.askDerive(analysis.StreamOf(trace, track.ID)) }
	derived = append(derived, fyne.NewMenuItem("By expression…", ask))
	return append(items, widgets.Submenu("Derive a track", derived...))
}
