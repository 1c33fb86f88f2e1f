package ui

import (
	"image"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/internal/config"
	"fermata/internal/events"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/scenes"
	"fermata/ui/plot"
)

// timedUser times actions from the input until every picture and figure that they change is ready. It leaves out the
// upload to OpenGL.
type timedUser struct {
	*user
	b      *testing.B
	random *rand.Rand
}

func (u timedUser) instant() model.Time {
	return model.Time(u.random.Int64N(int64(u.trace().Duration) + 1))
}

func (u timedUser) selectSome() { u.desk.Select(plot.Between(u.instant(), u.instant()), "") }

func (u timedUser) pixel() image.Point {
	area := u.plot.Frame.Plot
	return area.Min.Add(image.Pt(u.random.IntN(area.Dx()), u.random.IntN(area.Dy())))
}

// time repeats an action while a tab shows, if the trace has that tab.
func (u timedUser) time(name string, tab model.Tab, act func()) {
	u.tabs.choose(tab)
	if u.tabs.current != tab {
		return
	}
	u.settle()
	u.b.Run(name, func(b *testing.B) {
		for b.Loop() {
			act()
			u.until("it is done", u.quiet)
		}
	})
	u.desk.Deselect()
	u.desk.FitAll()
}

func BenchmarkWindow(b *testing.B) {
	path := os.Getenv("FERMATA_BENCH_FILE")
	if path == "" {
		b.Skip("set FERMATA_BENCH_FILE to a trace")
	}
	u := timedUser{newUser(b), b, rand.New(rand.NewPCG(1, 2))}
	u.Resize(fyne.NewSize(1920, 1080))
	u.open(path)
	u.time("open", summaryTab, func() { u.openPaths(path) })
	u.timeMoves()
	u.timeTabs()
	u.timeChanges()
}

func (u timedUser) timeMoves() {
	d := u.desk
	zoom := func() { d.Look(model.Range{To: u.trace().Duration >> u.random.IntN(20)}.Shift(u.instant()), "") }
	u.time("zoom or pan", summaryTab, zoom)
	u.time("draw the whole axis", summaryTab, func() {
		d.Look(model.Range{From: u.instant() / 100, To: d.Scene.Extent().To}, "")
	})
	u.time("zoom and undo", summaryTab, func() { zoom(); d.Undo() })
	u.time("scrub", summaryTab, func() { d.Scrub(u.instant()) })
	u.time("scrub the heap map", model.TabHeapMap, func() { d.Scrub(u.instant()) })
	u.time("hover", summaryTab, func() { u.plot.MouseMoved(mouse(u.pixel(), 0)) })
	u.time("click to inspect", summaryTab, func() {
		event := mouse(u.pixel(), desktop.MouseButtonPrimary)
		u.plot.MouseDown(event)
		u.plot.MouseUp(event)
	})
	if u.trace().Pauses.Len() > 0 {
		u.time("step to a pause", summaryTab, func() { d.Scrub(u.instant()); d.StepStop(1) })
	}
	u.time("bookmark", summaryTab, func() { d.ToggleBookmark(u.trace().Duration / 2) })
	d.EditBookmarks(func([]config.Bookmark) []config.Bookmark { return nil })
}

func (u timedUser) timeTabs() {
	d := u.desk
	u.tab(summaryTab)
	u.b.Run("select, until its figures", func(b *testing.B) { // they show before the explanation of the range
		for b.Loop() {
			old := u.inspector.page.Text()
			u.selectSome()
			u.until("they show", func() bool { return u.tabs.pages.subject.Range == d.Subject().Range && u.inspector.page.Text() != old })
		}
	})
	all := u.trace().Events
	for _, tab := range orderTabs(u.listPages(), u.trace()) {
		if tab != eventsTab {
			u.time("select, with "+tab.Title(), tab, func() { u.selectSome(); u.tabs.turnPage(1) })
		}
	}
	if u.trace().Pauses.Len() > 0 {
		u.tab(model.TabPauses)
		u.page(model.TabPauses, "Every pause")
		u.time("sort every pause", model.TabPauses, func() { u.tabs.pages.table.Sort(1) })
	}
	if all != nil {
		u.time("jump in the events", eventsTab, func() { d.Scrub(u.instant()) })
		u.time("search the whole file", eventsTab, func() { d.Find(events.Query{}); d.Find(events.Query{Text: "no such text"}) })
		d.Find(events.Query{})
	}
}

func (u timedUser) timeChanges() {
	d := u.desk
	if at := slices.IndexFunc(d.Scene.Tracks, func(track scenes.Track) bool { _, is := track.Shape.(model.Chart); return is }); at >= 0 {
		id := analysis.DerivedID("rate(" + analysis.Expression(d.Scene.Tracks[at].ID) + ")")
		u.time("derive a track and drop it", summaryTab, func() {
			d.ShowTrack(0, id)
			u.until("it shows", u.quiet)
			d.HideTrack(0, id)
		})
	}
	u.time("resize", summaryTab, func() { u.Resize(fyne.NewSize(float32(1820+u.random.IntN(100)), 1080)); u.settle() })
	u.time("change the theme", summaryTab, func() { u.setTheme(map[string]string{"light": "dark", "dark": "light"}[u.settings.Theme]) })
	u.time("export a PNG", summaryTab, func() { u.must(u.outputs()[0].write(u.b.Context(), u.path("view.png"))) })
}
