package ui

import (
	"bytes"
	"image/color"
	"image/png"
	"os"
	"runtime"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/test"

	"fermata/internal/config"
	"fermata/internal/testkit/corpus"
	"fermata/model"
)

func TestOpeningByDemoDialogAndDrop(t *testing.T) {
	u := newUser(t)
	u.settle()
	u.tap("Copy")
	wantEqual(u, u.app.Clipboard().Content(), recordHaskell, "the way to record is copied")
	u.tap("A Java program that leaks")
	wantEqual(u, u.trace().Format, "jvm-gc", "a demo opens")
	u.press("Ctrl+O")
	u.enter(u.path("missing"))
	wantSome(u, u.dialog, "the form tells of a missing file")
	wantEqual(u, u.dialog.problem.Visible(), true, "the form tells of a missing file")
	u.Canvas().Focused().(interface{ SetText(string) }).SetText(u.path("serv"))
	u.settle()
	u.press("Down", "Return")
	wantEqual(u, u.Title(), haskell+" – Fermata", "a listed file opens, and the timeline has the keyboard")
	u.wantFocus(u.plot, "a listed file opens, and the timeline has the keyboard")
	u.dropped(fyne.Position{}, []fyne.URI{storage.NewFileURI(u.path(java))})
	u.settle()
	wantEqual(u, u.trace().Format, "jvm-gc", "a dropped file opens")
	u.pick(u.mainMenu(), "File", "Open recent", u.path(haskell))
	wantEqual(u, u.trace().Format, "ghc-eventlog", "a recent file opens")
}

func TestBadFiles(t *testing.T) {
	u := opening(t, haskell)
	u.must(os.WriteFile(u.path("notes.txt"), []byte("hello\n"), 0o600))
	u.open(u.path("notes.txt"))
	u.wantShown("eventlog", "the message says what opens, and the trace stays")
	wantEqual(u, u.Title(), haskell+" – Fermata", "the message says what opens, and the trace stays")
	u.tap("Close")
	u.must(os.WriteFile(u.path("cut"), corpus.Read(t, u.path(haskell))[:50_001], 0o600))
	u.open(u.path("cut"))
	u.tap(u.status.notices.Text)
	u.wantShown("byte ", "the notices say where it is cut")
}

func TestAChangedFileIsNeverShownAsTheOld(t *testing.T) {
	u := opening(t, haskell)
	u.must(os.Truncate(u.path(haskell), 3000))
	u.tab(eventsTab)
	u.wantText(u.tabs.events.List.Screen().Empty, "reload", "the list says that the file has changed")
}

func TestQuickOpeningsLeaveTheLastAndNoGoroutines(t *testing.T) {
	u := opening(t, haskell)
	u.press("Ctrl+W")
	before := runtime.NumGoroutine()
	for i := range 20 {
		u.openPaths(u.path([]string{haskell, java}[i%2]))
		for range i {
			if u.env.Loop.Running() > 0 {
				(<-u.posted)()
			}
		}
	}
	u.settle()
	wantEqual(u, len(u.desk.Documents), 1, "the last one stays")
	wantEqual(u, u.trace().Format, "jvm-gc", "the last one stays")
	u.press("Ctrl+W")
	for tries := 0; runtime.NumGoroutine() > before; tries++ {
		wantBelow(u, tries, 500, "no goroutine is left")
		time.Sleep(10 * time.Millisecond)
	}
}

func TestTwoTracesShareTheAxis(t *testing.T) {
	u := opening(t, haskell)
	u.press("Ctrl+N")
	u.enter(u.path(java))
	wantEqual(u, len(u.desk.Scene.Parts), 2, "both are open")
	wantEqual(u, u.toolbar.active.Visible(), true, "both are open")
	u.desk.Activate(1)
	u.askAlignment()
	u.selectAll(2)
	u.enter("2s")
	wantEqual(u, u.desk.Scene.Parts[1].Offset, 2*model.Second, "one is moved")
	u.press(".")
	wantEqual(u, u.cursor(), 2*model.Second+u.trace().Stops.List.At(0).From, "the cursor is on the common axis")
	u.tab(compareTab)
	wantAbove(u, u.tabs.pages.table.Screen().Total, 0, "they can be compared")
	u.press("Ctrl+W")
	wantEqual(u, len(u.desk.Scene.Parts), 1, "one closes alone")
	wantEqual(u, u.trace().Format, "ghc-eventlog", "one closes alone")
}

func TestExportEqualsTheWindow(t *testing.T) {
	u := opening(t, java)
	u.Resize(fyne.NewSize(1400, 1200))
	u.press("w", "Ctrl+E")
	u.enter(u.path("view.png"))
	exported, err := png.Decode(bytes.NewReader(corpus.Read(t, u.path("view.png"))))
	u.must(err)
	size := u.plot.Pixels
	shown := test.WidgetRenderer(u.plot).Objects()[0].(*canvas.Raster).Generator(size.X, size.Y)
	wantEqual(u, exported.Bounds(), shown.Bounds(), "the sizes are equal")
	for i := range size.X * size.Y {
		x, y := i%size.X, i/size.X
		got, want := color.RGBAModel.Convert(exported.At(x, y)), shown.At(x, y)
		if got != want {
			t.Fatalf("pixel %d, %d: got %v, want %v", x, y, got, want)
		}
	}
}

func TestExportAsksBeforeReplacingAndNeverReplacesAnInput(t *testing.T) {
	u := newUser(t)
	u.must(os.Rename(u.path(haskell), u.path("trace.png")))
	u.open(u.path("trace.png"))
	before := corpus.Read(t, u.path("trace.png"))
	u.press("Ctrl+E", "Return")
	u.wantShown("exists", "it asks")
	u.press("Return")
	u.wantShown("is an input", "it refuses")
	u.wantSameBytes(before, corpus.Read(t, u.path("trace.png")), "it refuses")
}

func TestEveryOutputIsWritten(t *testing.T) {
	for file, tab := range map[string]model.Tab{haskell: model.TabPauses, java: figuresTab} {
		u := opening(t, file)
		u.desk.Select(model.Range{To: u.trace().Duration / 8}, "")
		u.tab(tab)
		for i, o := range u.outputs() {
			path := u.path("out" + string(rune('a'+i)) + o.suffixes[0])
			u.askExportOf(i)
			u.enter(path)
			wantNil(u, u.dialog, o.title+" is written")
			wantAbove(u, len(corpus.Read(t, path)), 100, o.title+" is written")
			if o.cut {
				defer func(whole int64) {
					u.open(path)
					wantBelow(u, u.trace().EventCount, whole, "the cut opens")
				}(u.trace().EventCount)
			}
		}
	}
}

func TestATypedSuffixChoosesTheOutput(t *testing.T) {
	u := opening(t, java)
	u.press("Ctrl+E")
	u.enter("pauses.xls")
	u.wantShown("must end in", "an unknown one is refused")
	u.enter("pauses.csv")
	u.wantPrefix(string(corpus.Read(t, u.path("pauses.csv"))), "start_ns", "the pauses are written beside the trace")
}

func TestAWindowKeepsTheBookmarksOfAnother(t *testing.T) {
	u := opening(t, java)
	other := u.desk.Active().Notes
	other.Bookmarks = []config.Bookmark{{At: model.Second, Name: "theirs"}}
	u.must(u.settings.Folder.SaveNotes(other))
	u.pick(u.trackItems(), "Heap")
	stored, err := u.settings.Folder.Notes(other.Path)
	u.must(err)
	wantEqual(u, len(stored.Bookmarks), 1, "hiding a track loses no bookmark")
	wantEqual(u, len(stored.Hidden), 1, "hiding a track loses no bookmark")
}
