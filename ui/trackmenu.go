package ui

import (
	"slices"

	"fyne.io/fyne/v2"

	"fermata/model/analysis"
	"fermata/timeline"
	"fermata/timeline/scenes"
	"fermata/ui/desk"
)

// trackAction is a change to the arrangement that a track's menu and a key both offer.
type trackAction struct {
	id         commandID
	title, key string
	// apply fails where the action does not suit the track.
	apply func(a scenes.Arrangement, h timeline.Handle) (scenes.Arrangement, bool)
	isOn  func(a scenes.Arrangement, h timeline.Handle) bool // nil unless it is a switch
}

func (w *Window) trackActions() []trackAction {
	type (
		arrangement = scenes.Arrangement
		handle      = timeline.Handle
	)
	step := func(direction int) func(arrangement, handle) (arrangement, bool) {
		return func(_ arrangement, h handle) (arrangement, bool) {
			drop, moves := w.plot.frame.Step(h, direction)
			return drop.Arrangement, moves
		}
	}
	resize := func(factor float64) func(arrangement, handle) (arrangement, bool) {
		return func(a arrangement, h handle) (arrangement, bool) {
			return a.WithHeight(h.SizeID, h.Height*factor), true
		}
	}
	return []trackAction{
		{"track-up", "Move up", "u", step(-1), nil},
		{"track-down", "Move down", "v", step(1), nil},
		{
			"track-pin", "Pin to the top", "o",
			func(a arrangement, h handle) (arrangement, bool) { return a.TogglePin(h.Track.ID), !h.Folded },
			func(a arrangement, h handle) bool { return slices.Contains(a.Pinned, h.Track.ID) },
		},
		{
			"track-fold", "Fold the group", "c",
			func(a arrangement, h handle) (arrangement, bool) { return a.ToggleFold(h.Group), len(h.Group) > 0 },
			func(_ arrangement, h handle) bool { return h.Folded },
		},
		{"track-taller", "Taller", "x", resize(heightStep), nil},
		{"track-shorter", "Shorter", "z", resize(1 / heightStep), nil},
		{
			"track-full-height", "Full height", "h",
			func(a arrangement, h handle) (arrangement, bool) { return a.ToggleFullHeight(h.SizeID), true },
			func(a arrangement, h handle) bool { return slices.Contains(a.Enlarged, h.SizeID) },
		},
		{
			"track-scale", "Log scale", "l",
			func(a arrangement, h handle) (arrangement, bool) { return withOtherScale(a, h), h.Scale != "" },
			func(_ arrangement, h handle) bool { return h.Scale == scenes.LogScale },
		},
	}
}

func (w *Window) act(action trackAction, h timeline.Handle) {
	arrangement, suits := action.apply(w.plot.arrangement(h), h)
	if suits {
		w.plot.chosen = desk.TrackPlace{Part: h.Track.Part, ID: h.Track.ID}
		w.desk.Arrange(h.Track.Part, arrangement)
		w.desk.ScrollToTrack(h.Track.Part, h.Track.ID)
	}
}

// trackCommands gives the actions their keys.
func (w *Window) trackCommands() (commands []*command) {
	for _, action := range w.trackActions() {
		suits := func() bool {
			h, found := w.plot.current()
			if found {
				_, found = action.apply(w.plot.arrangement(h), h)
			}
			return found
		}
		run := func() {
			h, _ := w.plot.current()
			w.act(action, h)
		}
		commands = append(commands, &command{action.id, trackKeys, action.title, []string{action.key}, suits, run})
	}
	return commands
}

// trackMenus holds the menu of each track that shows, for those who cannot point at one.
func (w *Window) trackMenus() (items []*fyne.MenuItem) {
	if !w.plot.live() {
		return nil
	}
	for _, h := range w.plot.frame.Handles() {
		if h.Track.Part == w.desk.View.Part && len(items) < maxOptions {
			inspect := fyne.NewMenuItem("Inspect at the cursor", func() { w.plot.inspect(h.Track) })
			items = append(items, submenu(printable(h.Track.Title), append(w.trackMenu(h), inspect)...))
		}
	}
	return append(items, fyne.NewMenuItem("Reset the tracks", w.desk.ResetTracks))
}

// trackMenu is what can be done with one track.
func (w *Window) trackMenu(h timeline.Handle) (items []*fyne.MenuItem) {
	d, track, arrangement := w.desk, h.Track, w.plot.arrangement(h)
	if h.Compact {
		return w.traceMenu(h)
	}
	if !h.Folded {
		hide := func() { d.HideTrack(track.Part, track.ID) }
		items = append(items, fyne.NewMenuItem("Hide “"+printable(track.Title)+"”", hide))
	}
	for _, action := range w.trackActions() {
		if _, suits := action.apply(arrangement, h); suits {
			item := checked(action.title, action.isOn != nil && action.isOn(arrangement, h), func() { w.act(action, h) })
			item.Shortcut = w.command(action.id).item().Shortcut
			items = append(items, item)
		}
	}
	items = append(items, w.legendItems(h)...)
	if h.Folded {
		return items
	}
	items = append(items, w.compareItems(track)...)
	var derived []*fyne.MenuItem
	for _, derivation := range analysis.Derivations(d.Scene.Parts[track.Part].Trace, track.Track) {
		show := func() { d.ShowTrack(track.Part, derivation.ID) }
		derived = append(derived, fyne.NewMenuItem(printable(derivation.Title), show))
	}
	derived = append(derived, fyne.NewMenuItem("By expression…", func() { w.askDerive(analysis.Expression(track.ID)) }))
	return append(items, submenu("Derive a track", derived...))
}

func (w *Window) legendItems(h timeline.Handle) []*fyne.MenuItem {
	if len(h.Legend.Keys) == 0 {
		return nil
	}
	a := w.plot.arrangement(h)
	set := func(changed scenes.Arrangement) func() { return func() { w.desk.Arrange(h.Track.Part, changed) } }
	var shown, only []*fyne.MenuItem
	for _, name := range h.Legend.Names() {
		hidden := slices.Contains(a.Muted[h.Legend.ID], name)
		shown = append(shown, checked(name, !hidden, set(a.ToggleEntry(h.Legend, name))))
		only = append(only, fyne.NewMenuItem(printable(name), set(a.ShowAll(h.Legend).Isolate(h.Legend, name))))
	}
	all := []*fyne.MenuItem{fyne.NewMenuItem("All", set(a.ShowAll(h.Legend)))}
	return []*fyne.MenuItem{submenu("Show", withSeparators(all, shown)...), submenu("Show only", only...)}
}
