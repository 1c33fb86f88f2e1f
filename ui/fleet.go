package ui

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"fermata/model"
	"fermata/model/compare"
	"fermata/timeline"
	"fermata/timeline/figure"
	"fermata/timeline/scenes"
	"fermata/ui/desk"
	"fermata/ui/widgets"
)

// fleetPages gives the table with a row for each trace, if there are enough of them.
func (w *Window) fleetPages() []page {
	d := w.desk
	whole, thresholds := d.Scene.Fleet, w.settings.Thresholds
	if whole == nil {
		return nil
	}
	var selected []compare.Side
	if d.Selected() {
		for _, part := range d.Scene.Parts {
			selected = append(selected, compare.Side{Trace: part.Trace, Range: part.Own(d.Overlay.Selection)})
		}
	}
	table := func(ctx context.Context, _ string) (*model.Table, []figure.Choice, error) {
		if selected == nil {
			return whole.Table(), nil, nil
		}
		fleet, err := compare.AssessAll(ctx, selected, thresholds)
		return fleet.Table(), nil, err
	}
	p := onlyPage(fleetTab, desk.Selection)
	p.quick, p.table = true, table
	return []page{p}
}

// fleetItems is the part of the Tracks menu that is about all the traces.
func (w *Window) fleetItems() (items []*fyne.MenuItem) {
	d := w.desk
	if len(d.Documents) > 1 {
		items = append(items, fyne.NewMenuItem("Use these tracks for all traces", d.ShareTracks))
	}
	if !d.Scene.Compact {
		return items
	}
	var leads []*fyne.MenuItem
	for _, track := range d.Subject().Trace.Tracks {
		if scenes.CanLead(track) && len(leads) < widgets.MaxOptions {
			isLeading := track.ID == d.Scene.LeadingTrack()
			leads = append(leads, widgets.Checked(track.Title, isLeading, func() { d.CompareBy(track.ID) }))
		}
	}
	return append(items,
		widgets.Submenu("Compare all traces by", leads...),
		fyne.NewMenuItem("Open all traces", func() { d.OpenTraces(true) }),
		fyne.NewMenuItem("Close all to one row each", func() { d.OpenTraces(false) }))
}

// traceMenu is that of a fleet's compact row.
func (w *Window) traceMenu(h timeline.Handle) []*fyne.MenuItem {
	part := h.Track.Part
	open := widgets.Checked("Open its tracks", w.desk.Scene.Arrangement(part).Open, func() { w.desk.ToggleTrace(part) })
	return append([]*fyne.MenuItem{open}, w.fleetItems()...)
}

// compareItems offers to put one of a trace's own tracks on every row of the fleet.
func (w *Window) compareItems(track scenes.Track) []*fyne.MenuItem {
	scene := w.desk.Scene
	usual := scene.Parts[track.Part].Trace.Tracks
	isOwn := slices.ContainsFunc(usual, func(own model.Track) bool { return own.ID == track.ID })
	if !scene.Compact || !isOwn || !scenes.CanLead(track.Track) {
		return nil
	}
	return []*fyne.MenuItem{fyne.NewMenuItem("Compare all traces by this", func() { w.desk.CompareBy(track.ID) })}
}
