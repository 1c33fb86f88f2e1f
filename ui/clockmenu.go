package ui

import (
	"cmp"
	"strings"

	"fyne.io/fyne/v2"

	"fermata/internal/config"
	"fermata/timeline/scenes"
	"fermata/ui/widgets"
)

// clockItems chooses how time is told: the clock, its zone, and whether empty stretches are skipped.
func (w *Window) clockItems() []*fyne.MenuItem {
	d := w.desk
	lacksWall := d.Scene != nil && d.Subject().Trace.RunAt(0).Wall.IsZero()
	clock := func(title string, clock scenes.Clock) *fyne.MenuItem {
		return widgets.Checked(title, d.View.Clock == clock, func() { w.setClock(clock) })
	}
	wall := clock("Wall clock", scenes.Wall)
	zones := w.zoneItems()
	for _, item := range append(zones, wall) {
		item.Disabled = lacksWall
	}
	clocks := []*fyne.MenuItem{
		clock("Automatic", scenes.Auto), clock("Elapsed", scenes.Elapsed),
		clock("Uptime of each run", scenes.Uptime), wall,
	}
	skip := widgets.Checked("Skip empty stretches", d.View.SkipEmpty, func() { d.SetSkipEmpty(!d.View.SkipEmpty) })
	skip.Disabled = !d.View.SkipEmpty && (d.Scene == nil || d.Scene.Gaps == nil)
	return widgets.WithSeparators(clocks, zones, []*fyne.MenuItem{skip})
}

func (w *Window) zoneItems() []*fyne.MenuItem {
	current, isListed := cmp.Or(w.settings.Zone, config.LogZone), false
	zone := func(title, name string) *fyne.MenuItem {
		isCurrent := strings.EqualFold(name, current)
		isListed = isListed || isCurrent
		return widgets.Checked(title, isCurrent, func() { _ = w.setZone(name) }) // these names are all known
	}
	items := []*fyne.MenuItem{
		zone("In the log’s zone", config.LogZone), zone("In UTC", "utc"), zone("In local time", "local"),
	}
	var named []*fyne.MenuItem
	for _, name := range []string{
		"America/Los_Angeles", "America/Denver", "America/Chicago", "America/New_York", "America/Sao_Paulo",
		"Europe/London", "Europe/Berlin", "Europe/Helsinki",
		"Asia/Dubai", "Asia/Kolkata", "Asia/Shanghai", "Asia/Tokyo", "Australia/Sydney",
	} {
		named = append(named, zone(name, name))
	}
	if !isListed {
		named = append(named, zone(current, current))
	}
	return append(items, widgets.Submenu("In a named zone", append(named, fyne.NewMenuItem("Another…", w.askZone))...))
}

func (w *Window) askZone() {
	w.askText("Time zone", "A name such as Africa/Lagos, or an offset such as +05:30.", "", "Use", w.setZone)
}

func (w *Window) setClock(clock scenes.Clock) {
	w.desk.SetClock(clock)
	w.saveSetting("clock", string(clock))
}

// setZone also turns to the wall clock, without which the zone would not show.
func (w *Window) setZone(name string) error {
	name = strings.TrimSpace(name)
	zone, err := config.ParseZone(name)
	if err != nil {
		return err
	}
	w.settings.Zone = name
	w.desk.SetZone(zone)
	w.saveSetting("zone", name)
	if w.desk.Scene == nil || !w.desk.Subject().IsWall() {
		w.setClock(scenes.Wall)
	}
	return nil
}
