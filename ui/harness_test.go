package ui

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"fermata/assets"
	"fermata/internal/config"
	"fermata/model"
	"fermata/ui/widgets"
)

// user works a window on Fyne's test driver. The test's goroutine stands in for the window's.
type user struct {
	*Window
	t      testing.TB
	posted chan func()
	folder string // holds the demos as files
}

func newUser(t testing.TB) *user {
	u := &user{t: t, folder: t.TempDir()}
	for _, demo := range assets.Demos() {
		u.must(os.WriteFile(u.path(demo.File), demo.Data, 0o600))
	}
	u.launch()
	return u
}

// launch opens a window with the settings that earlier ones left.
func (u *user) launch() {
	posted := make(chan func(), 4096)
	settings := config.Settings{Theme: "light", Clock: "elapsed", Folder: config.Folder(u.path("config"))}
	app := test.NewApp()
	w, err := New(app, Options{Settings: settings, Post: func(f func()) { posted <- f }})
	u.must(err)
	u.Window, u.posted = w, posted
	w.Resize(fyne.NewSize(1024, 640))
	u.t.Cleanup(w.Shutdown)
}

func opening(t testing.TB, file string) *user {
	u := newUser(t)
	u.open(u.path(file))
	return u
}

func (u *user) path(name string) string { return filepath.Join(u.folder, name) }

func (u *user) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) open(paths ...string) {
	u.t.Helper()
	u.openPaths(paths...)
	u.settle()
	wantSome(u, u.desk.Scene, "it opens")
}

// until runs what is posted until a condition holds.
func (u *user) until(what string, holds func() bool) {
	u.t.Helper()
	deadline := time.After(time.Minute)
	for !holds() {
		select {
		case f := <-u.posted:
			f()
		case <-deadline:
			u.fail(what, "a minute of waiting", "it to happen")
		}
	}
}

// settle waits for all work and all pictures. Surfaces learn their size when they are drawn, so it asks each for one.
func (u *user) settle() {
	u.t.Helper()
	for range 3 {
		u.until("work ends", u.quiet)
		u.visit(func(object fyne.CanvasObject) {
			if raster, is := object.(*canvas.Raster); is {
				raster.Generator(int(raster.Size().Width), int(raster.Size().Height))
			}
		})
	}
	u.until("pictures are painted", u.quiet)
}

// quiet allows for the load of each source that is live.
func (u *user) quiet() bool {
	live := 0
	for _, doc := range u.desk.Documents {
		if doc.Settled && !doc.Load.Finished && (doc.Following || doc.Session.Spooled()) {
			live++
		}
	}
	return u.env.Loop.Running() <= live && len(u.posted) == 0
}

// visit calls a function for every object that shows: those of the top dialog or menu, if there is one.
func (u *user) visit(each func(fyne.CanvasObject)) {
	var walk func(fyne.CanvasObject)
	walk = func(object fyne.CanvasObject) {
		if !object.Visible() {
			return
		}
		each(object)
		var children []fyne.CanvasObject
		switch object := object.(type) {
		case *fyne.Container:
			children = object.Objects
		case fyne.Widget:
			children = test.WidgetRenderer(object).Objects()
		}
		for _, child := range children {
			walk(child)
		}
	}
	if top := u.Canvas().Overlays().Top(); top != nil {
		walk(top)
	} else {
		walk(u.Content())
	}
}

// press sends keys, spelt as in the table of commands, to whatever has the keyboard.
func (u *user) press(keys ...string) {
	u.t.Helper()
	for _, key := range keys {
		focused := u.Canvas().Focused()
		letter, control := strings.CutPrefix(key, "Ctrl+")
		switch {
		case control:
			u.shortcut(focused, letter)
		case len(key) == 1 && focused != nil:
			focused.TypedRune(rune(key[0]))
		case len(key) == 1:
			u.Canvas().OnTypedRune()(rune(key[0]))
		case focused != nil:
			focused.TypedKey(&fyne.KeyEvent{Name: fyne.KeyName(key)})
		default:
			u.Canvas().OnTypedKey()(&fyne.KeyEvent{Name: fyne.KeyName(key)})
		}
		u.settle()
	}
}

func (u *user) shortcut(focused fyne.Focusable, letter string) {
	shortcut, builtIn := map[string]fyne.Shortcut{
		"Z": &fyne.ShortcutUndo{}, "Y": &fyne.ShortcutRedo{}, "A": &fyne.ShortcutSelectAll{}, "C": &fyne.ShortcutCopy{},
	}[letter]
	if !builtIn {
		shortcut = &desktop.CustomShortcut{KeyName: fyne.KeyName(letter), Modifier: fyne.KeyModifierShortcutDefault}
	}
	if target, is := focused.(fyne.Shortcutable); is {
		target.TypedShortcut(shortcut)
	} else {
		u.Canvas().(fyne.Shortcutable).TypedShortcut(shortcut)
	}
}

// enter types over the focused entry's text, and presses Enter.
func (u *user) enter(text string) {
	u.t.Helper()
	entry := wantType[*widgets.Entry](u, u.Canvas().Focused(), "an entry has the keyboard")
	entry.SetText(text)
	u.settle()
	u.press("Return")
}

// tap presses the button with some text, or whose tip starts with it.
func (u *user) tap(name string) {
	u.t.Helper()
	var found *widgets.Button
	u.visit(func(object fyne.CanvasObject) {
		if b, is := object.(*widgets.Button); is && found == nil &&
			(b.Text == name || b.Tip == name || strings.HasPrefix(b.Tip, name+"  ")) {
			found = b
		}
	})
	wantSome(u, found, "there is a button "+name)
	wantEqual(u, found.Disabled(), false, "there is a button "+name)
	found.Tapped(nil)
	u.settle()
}

// pick follows labels through menus and runs the last.
func (u *user) pick(items []*fyne.MenuItem, labels ...string) {
	u.t.Helper()
	var offered []string
	for _, item := range items {
		if !strings.HasPrefix(item.Label, labels[0]) || item.Disabled {
			offered = append(offered, item.Label)
			continue
		}
		if len(labels) > 1 {
			u.pick(item.ChildMenu.Items, labels[1:]...)
		} else {
			item.Action()
			u.settle()
		}
		return
	}
	u.fail("a menu offers it", spell(offered), "an enabled "+labels[0])
}

func (u *user) menu() *widgets.Menu {
	u.t.Helper()
	return wantType[*widgets.Menu](u, u.Canvas().Overlays().Top(), "a menu is open")
}

// label finds the text in the innermost open menu that is, or else starts with, one of some names.
func (u *user) label(names ...string) (found *canvas.Text) {
	for _, object := range test.WidgetRenderer(u.menu()).Objects()[0].(*fyne.Container).Objects {
		text, is := object.(*canvas.Text)
		if is && slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(text.Text, name) }) {
			if found == nil || text.Position().X != found.Position().X || slices.Contains(names, text.Text) {
				found = text
			}
		}
	}
	return found
}

// choose clicks through the open menu and its submenus.
func (u *user) choose(labels ...string) {
	u.t.Helper()
	for _, label := range labels {
		text := u.label(label)
		wantSome(u, text, "the menu offers "+label)
		u.menu().Tapped(&fyne.PointEvent{Position: text.Position().AddXY(2, 10)})
	}
	u.settle()
}

// picture returns the pixels that a widget has painted.
func (u *user) picture(surface fyne.Widget) []byte {
	u.settle()
	raster := test.WidgetRenderer(surface).Objects()[0].(*canvas.Raster)
	return slices.Clone(raster.Generator(int(raster.Size().Width), int(raster.Size().Height)).(*image.RGBA).Pix)
}

// shownText is the text of all the labels and pages in view.
func (u *user) shownText() string {
	var texts []string
	u.visit(func(object fyne.CanvasObject) {
		switch object := object.(type) {
		case *widget.Label:
			texts = append(texts, object.Text)
		case *widgets.Page:
			texts = append(texts, object.Text())
		case *widgets.Line:
			texts = append(texts, object.Text())
		}
	})
	return strings.Join(texts, "\n")
}

func mouse(at image.Point, button desktop.MouseButton) *desktop.MouseEvent {
	return &desktop.MouseEvent{PointEvent: fyne.PointEvent{Position: fyne.NewPos(float32(at.X), float32(at.Y))}, Button: button}
}

func (u *user) click(target desktop.Mouseable, at image.Point) {
	target.MouseDown(mouse(at, desktop.MouseButtonPrimary))
	target.MouseUp(mouse(at, desktop.MouseButtonPrimary))
	u.settle()
}

func (u *user) drag(button desktop.MouseButton, from, to image.Point) {
	u.plot.MouseDown(mouse(from, button))
	for _, at := range []image.Point{from.Add(to).Div(2), to} {
		u.plot.Dragged(&fyne.DragEvent{PointEvent: mouse(at, button).PointEvent})
	}
	u.plot.MouseUp(mouse(to, button))
	u.plot.DragEnd()
	u.settle()
}

// on returns the pixel of an instant on a track.
func (u *user) on(id string, t model.Time) image.Point {
	u.t.Helper()
	u.desk.ShowTrack(0, id)
	u.settle()
	frame, found := u.plot.Frame, image.Point{}
	for y := frame.Plot.Min.Y; y < frame.Plot.Max.Y; y++ {
		if track, _ := frame.TrackAt(y); track.ID == id {
			found = image.Pt(frame.Axis.X(t), y-4)
		}
	}
	wantOther(u, found, image.Point{}, "the track "+id+" shows")
	return found
}

func (u *user) view() model.Range { return u.desk.View.Range }

func (u *user) cursor() model.Time {
	u.t.Helper()
	wantSome(u, u.desk.Overlay.Cursor, "there is a cursor")
	return *u.desk.Overlay.Cursor
}

func (u *user) trace() *model.Trace { return u.desk.Subject().Trace }

func (u *user) tab(tab model.Tab) {
	u.t.Helper()
	u.tabs.choose(tab)
	u.settle()
	wantEqual(u, u.tabs.current, tab, "the tab")
}

func (u *user) tick(label string) {
	u.visit(func(object fyne.CanvasObject) {
		if check, is := object.(*widgets.Check); is && check.Text == label {
			check.SetChecked(!check.Checked)
		}
	})
}

// selectAll sets every list of a form to one of its options.
func (u *user) selectAll(option int) {
	u.visit(func(object fyne.CanvasObject) {
		if list, is := object.(*widgets.Select); is {
			list.SetSelectedIndex(option)
		}
	})
}
