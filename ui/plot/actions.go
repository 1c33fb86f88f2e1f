package plot

import (
	"slices"

	"fyne.io/fyne/v2"

	"fermata/timeline"
	"fermata/timeline/scenes"
	"fermata/ui/desk"
	"fermata/ui/widgets"
)

// Action is a change to the arrangement that a track's menu and a key both offer.
type Action struct {
	ID, Title, Key string
	// apply fails where the action does not suit the track.
	apply func(a scenes.Arrangement, h timeline.Handle) (scenes.Arrangement, bool)
	isOn  func(a scenes.Arrangement, h timeline.Handle) bool // nil unless it is a switch
}

// Actions lists them in the order of the menu.
func (p *Plot) Actions() []Action {
	type (
		arrangement = scenes.Arrangement
		handle      = timeline.Handle
	)
	step := func(direction int) func(arrangement, handle) (arrangement, bool) {
		return func(_ arrangement, h handle) (arrangement, bool) {
			drop, moves := p.Frame.Step(h, direction)
			return drop.Arrangement, moves
		}
	}
	resize := func(factor float64) func(arrangement, handle) (arrangement, bool) {
		return func(a arrangement, h handle) (arrangement, bool) {
			return a.WithHeight(h.SizeID, h.Height*factor), true
		}
	}
	return []Action{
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

// Offers reports whether an action suits a track, and whether it is switched on there.
func (p *Plot) Offers(action Action, h timeline.Handle) (suits, on bool) {
	_, suits = action.apply(p.arrangement(h), h)
	return suits, action.isOn != nil && action.isOn(p.arrangement(h), h)
}

// Act applies an action that suits the track.
func (p *Plot) Act(action Action, h timeline.Handle) {
	arrangement, suits := action.apply(p.arrangement(h), h)
	if suits {
		p.Chosen = desk.TrackPlace{Part: h.Track.Part, ID: h.Track.ID}
		p.desk.Arrange(h.Track.Part, arrangement)
		p.desk.ScrollToTrack(h.Track.Part, h.Track.ID)
	}
}

// LegendItems offers to hide and isolate the entries of a track's legend.
func (p *Plot) LegendItems(h timeline.Handle) []*fyne.MenuItem {
	if len(h.Legend.Keys) == 0 {
		return nil
	}
	a := p.arrangement(h)
	set := func(changed scenes.Arrangement) func() { return func() { p.desk.Arrange(h.Track.Part, changed) } }
	var shown, only []*fyne.MenuItem
	for _, name := range h.Legend.Names() {
		hidden := slices.Contains(a.Muted[h.Legend.ID], name)
		shown = append(shown, widgets.Checked(name, !hidden, set(a.ToggleEntry(h.Legend, name))))
		only = append(only, fyne.NewMenuItem(name, set(a.ShowAll(h.Legend).Isolate(h.Legend, name))))
	}
	all := []*fyne.MenuItem{fyne.NewMenuItem("All", set(a.ShowAll(h.Legend)))}
	shown = widgets.WithSeparators(all, shown)
	return []*fyne.MenuItem{widgets.Submenu("Show", shown...), widgets.Submenu("Show only", only...)}
}
