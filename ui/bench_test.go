package ui

import (
	"math/rand/v2"
	"os"
	"testing"

	"fyne.io/fyne/v2"

	"fermata/internal/events"
	"fermata/model"
)

// BenchmarkWindow times actions from the input until every picture and figure that they change is ready. It leaves out
// the upload to OpenGL.
func BenchmarkWindow(b *testing.B) {
	path := os.Getenv("FERMATA_BENCH_FILE")
	if path == "" {
		b.Skip("set FERMATA_BENCH_FILE to a trace")
	}
	u, random := newUser(b), rand.New(rand.NewPCG(1, 2))
	u.Resize(fyne.NewSize(1920, 1080))
	u.open(path)
	d := u.desk
	instant := func() model.Time { return model.Time(random.Int64N(int64(u.trace().Duration) + 1)) }
	measure := func(name, tab string, act func()) {
		b.Run(name, func(b *testing.B) {
			if u.tabs.choose(tab); u.tabs.current != tab {
				b.Skip("this trace has no tab", tab)
			}
			u.settle()
			for b.Loop() {
				act()
				u.until("it is done", u.quiet)
			}
			d.Deselect()
			d.FitAll()
		})
	}
	measure("open", summaryTab, func() { u.openPaths(false, path) })
	measure("zoom", summaryTab, func() { d.Look(model.Range{To: u.trace().Duration >> random.IntN(20)}.Shift(instant()), "") })
	measure("scrub", summaryTab, func() { d.Scrub(instant()) })
	measure("scrub-heap-map", "Heap map", func() { d.Scrub(instant()) })
	if u.trace().Pauses.Len() > 0 {
		measure("step-pause", summaryTab, func() { d.Scrub(instant()); d.StepPause(1) })
	}
	b.Run("select-figures", func(b *testing.B) { // they show before the explanation of the range, which "select" waits for
		u.tab(summaryTab)
		for b.Loop() {
			old := u.inspector.page.Text()
			d.Select(between(instant(), instant()), "")
			u.until("they show", func() bool { return u.tabs.pages.subject.Range == d.Subject().Range && u.inspector.page.Text() != old })
		}
	})
	measure("select", summaryTab, func() { d.Select(between(instant(), instant()), "") })
	measure("select-histogram", figuresTab, func() { d.Select(between(instant(), instant()), "") })
	measure("select-threads", "Threads", func() { d.Select(between(instant(), instant()), "") })
	if all := u.trace().Events; all != nil {
		measure("event-jump", all.Title, func() { d.Scrub(instant()) })
		measure("search", all.Title, func() { d.Find(events.Query{}); d.Find(events.Query{Text: "no such text"}) })
	}
}
