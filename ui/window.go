// Package ui is the window. It asks what data a trace has, never which format it came from.
//
// State lives in package desk and slow work goes through package task. Each pane here has one update method, which is
// told what has changed.
package ui

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"fermata/internal/config"
	"fermata/loaders"
	"fermata/model"
	"fermata/timeline/paint"
	"fermata/ui/desk"
	"fermata/ui/plot"
	"fermata/ui/task"
	"fermata/ui/widgets"
)

// Sizes in Fyne units.
const (
	usualWidth, usualHeight = 1360, 860
	usualInspector          = 290
	usualTabs               = 230
	usualTabsShare          = 0.3 // of the height, if that is more
	leastInspector          = 220
	leastTabs               = 130
	tracksWidth             = 800 // for which the inspector gives way
)

// Options is what a window needs from outside.
type Options struct {
	Settings config.Settings
	Stdin    io.Reader
	// Post queues a function for the window's goroutine. Tests bring their own, since Fyne's test driver has none.
	Post func(func())
}

// Window is the one window, for every format.
type Window struct {
	fyne.Window
	app      fyne.App
	settings config.Settings
	memory   config.Window
	env      *widgets.Env
	desk     *desk.Desk
	groups   [][]*command
	commands []*command
	dialog   *dialog

	tracesOnly bool // the Open dialog lists no other files

	toolbar   *toolbar
	plot      *plot.Plot
	inspector *inspector
	tabs      *tabs
	status    *status
	welcome   *welcome
	side      *widgets.Dock
	bottom    *widgets.Dock
	resolving task.Latest
	writing   sync.WaitGroup // exports, which must finish or clean up before the program ends
}

// New makes the window, with nothing open.
func New(app fyne.App, options Options) (*Window, error) {
	clock, zone, err := options.Settings.Times()
	if _, unknown := paint.PaletteNamed(options.Settings.Theme); err != nil || unknown != nil {
		return nil, errors.Join(err, unknown)
	}
	w := &Window{app: app, settings: options.Settings}
	w.env = &widgets.Env{
		Loop: &task.Loop{Post: options.Post}, Copy: w.copy, Tell: w.tell, AskText: w.askText,
		OnRune: w.typedRune, OnKey: w.typedKey, OnShortcut: w.typedShortcut,
	}
	w.applyTheme()
	w.Window = app.NewWindow("Fermata")
	w.env.Canvas = w.Canvas()
	w.env.Tips = widgets.NewTips(w.env)
	w.resolving.Loop = w.env.Loop
	w.desk = desk.New(desk.Host{
		Loop: w.env.Loop, Folder: w.settings.Folder, Stdin: options.Stdin, Secrets: w.settings.Secrets,
		Thresholds: w.settings.Thresholds, OnChange: w.update, OnOpen: w.opened, OnFail: w.showError, Tell: w.tell,
	}, clock)
	w.desk.SetZone(zone)
	w.memory, err = w.settings.Folder.Window()
	w.plot = plot.New(w.env, w.desk, plot.Menus{
		Clock: w.clockItems, Tracks: w.trackItems, Time: w.timeMenu, Track: w.trackMenu,
	})
	w.groups = w.listCommands()
	w.commands = slices.Concat(w.groups...)
	w.build()
	w.bindKeys()
	w.SetOnDropped(w.dropped)
	w.SetCloseIntercept(w.Quit)
	app.Settings().AddListener(func(fyne.Settings) { w.applyTheme() })
	w.update(desk.Everything)
	if err != nil {
		w.tell("The window's layout was not read: " + err.Error())
	}
	return w, nil
}

func (w *Window) build() {
	w.inspector = newInspector(w)
	w.tabs = newTabs(w)
	w.toolbar = newToolbar(w)
	w.status, w.welcome = newStatus(w), newWelcome(w)
	w.bottom = widgets.NewDock(w.plot, w.tabs.content, true, leastTabs)
	w.bottom.Stub, w.bottom.OnFold = widgets.TabBarHeight, w.tabs.folded
	w.side = widgets.NewDock(w.bottom.Container, w.inspector.content, false, leastInspector)
	w.bottom.Length = orElse(w.memory.TabsHeight, usualTabs)
	if w.bottom.Length == usualTabs {
		w.tabs.share, w.bottom.Share = usualTabsShare, usualTabsShare
	}
	w.bottom.Folded = w.memory.TabsFolded
	w.side.Length = orElse(w.memory.InspectorWidth, usualInspector)
	w.side.Folded = w.memory.InspectorFolded
	w.side.MainWants = tracksWidth
	frame := widgets.Frame(w.toolbar.content, container.NewStack(w.side.Container, w.welcome.content), w.status.content)
	w.SetPadded(false)
	w.SetContent(container.NewStack(frame, w.env.Tips.Layer))
	w.Resize(fyne.NewSize(orElse(w.memory.Width, usualWidth), orElse(w.memory.Height, usualHeight)))
}

func orElse(remembered, usual float32) float32 {
	if remembered > 0 && remembered < 16384 {
		return remembered
	}
	return usual
}

func (w *Window) update(change desk.Change) {
	open := w.desk.Scene != nil
	widgets.Reveal(w.side.Container, open)
	widgets.Reveal(w.welcome.content, !open)
	if change.Has(desk.Documents) {
		w.SetTitle(w.title())
		w.welcome.update()
		w.env.CloseMenu() // its items may be about a trace that has gone
	}
	w.toolbar.update(change)
	w.status.update()
	w.plot.Update(change)
	w.inspector.update(change)
	w.tabs.update(change)
}

func (w *Window) title() string {
	var names []string
	for _, doc := range w.desk.Documents {
		names = append(names, widgets.Printable(doc.Source.Name))
	}
	if len(names) == 0 {
		return "Fermata"
	}
	return model.Listed(names) + " – Fermata"
}

// applyTheme is also called when Fyne's settings change, which setting the theme itself does.
func (w *Window) applyTheme() {
	name := w.settings.Theme
	if name == "system" && w.app.Settings().ThemeVariant() == theme.VariantDark {
		name = "dark"
	}
	palette, _ := paint.PaletteNamed(name) // the name was checked when it was set
	if w.env.Palette == nil || w.env.Palette.Name != palette.Name {
		w.env.Palette = palette
		w.app.Settings().SetTheme(widgets.NewTheme(palette))
	}
}

func (w *Window) setTheme(name string) {
	w.settings.Theme = name
	w.applyTheme()
	w.saveSetting("theme", name)
}

func (w *Window) saveSetting(key, value string) {
	if err := w.settings.Folder.Set(key, value); err != nil {
		w.tell("The setting was not saved: " + err.Error())
	}
}

// Open shows sources in place of what is open, or beside it.
func (w *Window) Open(request desk.Request) { w.desk.Open(request) }

// FollowProgram follows each log of a running program as it comes, until the channel closes at the program's end.
// A recording joins the first log. The remark shows till then.
func (w *Window) FollowProgram(logs <-chan string, remark string) {
	w.status.remark = remark
	go func() {
		var paths []string
		for path := range logs {
			sources, err := w.resolve(context.Background(), []string{path})
			if err != nil {
				w.env.Loop.Post(func() { w.showError(err) })
				continue
			}
			paths = append(paths, desk.Path(sources[0]))
			if log := paths[0]; len(paths) > 1 && loaders.IsRecording(sources[0]) {
				w.env.Loop.Post(func() { w.desk.AddRecording(log, sources[0]) })
				continue
			}
			request := desk.Request{Sources: sources, Add: true, Follow: true}
			w.env.Loop.Post(func() { w.desk.Open(request) })
		}
		w.env.Loop.Post(func() {
			w.desk.StopFollowing(paths)
			w.status.remark = ""
			w.tell("The recording has ended")
		})
	}()
}

// resolve finds out what the paths that the user named are. It reads the disk, so it is called in the background.
func (w *Window) resolve(ctx context.Context, paths []string) ([]loaders.Source, error) {
	return loaders.Resolve(ctx, paths, func(done, total int64) {
		message := "Unpacking: " + model.Bytes(done).String() + " of " + model.Bytes(total).String()
		w.env.Loop.Post(func() { w.tell(message) })
	})
}

func (w *Window) openPaths(paths ...string) {
	w.openListed(func() []string { return paths }, false)
}

// openAllParts opens the rotated log that a document is one part of. It may have been rotated again since it was opened.
func (w *Window) openAllParts(doc *desk.Document) {
	path := desk.Path(doc.Source)
	w.openListed(func() []string { return append(loaders.Siblings(path), path) }, doc.Following)
}

// openListed lists the paths in the background, since that may read the disk.
func (w *Window) openListed(list func() []string, follow bool) {
	w.resolving.Replace(func(ctx context.Context) func() {
		sources, err := w.resolve(ctx, list())
		if err != nil {
			return func() { w.showError(err) }
		}
		return func() { w.desk.Open(desk.Request{Sources: sources, Follow: follow}) }
	})
}

func (w *Window) dropped(_ fyne.Position, dropped []fyne.URI) {
	var paths []string
	for _, uri := range dropped {
		paths = append(paths, uri.Path())
	}
	if len(paths) > 0 {
		w.closeDialog()
		w.openPaths(paths...)
	}
}

// mostRemembered keeps a fleet from crowding out the other recent files.
const mostRemembered = 4

// opened is called once a document has something to show.
func (w *Window) opened(doc *desk.Document) {
	w.focusPlot()
	path := desk.Path(doc.Source)
	if path == "" || doc.Session.Spooled() || slices.Index(w.desk.Documents, doc) >= mostRemembered {
		return
	}
	w.remember(func(memory *config.Window) { memory.Opened(path) })
	if len(doc.Source.Parts) > 1 {
		return
	}
	w.env.Loop.Go(context.Background(), func(context.Context) func() {
		siblings := loaders.Siblings(path)
		return func() {
			if len(siblings) > 0 && slices.Contains(w.desk.Documents, doc) {
				w.status.offerParts(doc)
			}
		}
	})
}

// remember changes what is stored as it is now, since another window may have added to it.
func (w *Window) remember(change func(*config.Window)) {
	if stored, err := w.settings.Folder.Window(); err == nil {
		w.memory = stored
	}
	change(&w.memory)
	_ = w.settings.Folder.SaveWindow(w.memory) // a read-only home should not nag at every file
}

// Quit saves the layout and closes the window.
func (w *Window) Quit() {
	w.remember(func(memory *config.Window) {
		memory.Width, memory.Height = w.Canvas().Size().Components()
		memory.InspectorWidth, memory.InspectorFolded = w.side.Length, w.side.Folded
		memory.TabsHeight, memory.TabsFolded = w.bottom.Length, w.bottom.Folded
	})
	w.Close()
}

// Shutdown leaves every source, and waits for that.
func (w *Window) Shutdown() {
	if w.dialog != nil {
		w.dialog.work.Cancel()
	}
	w.welcome.jvms.detach()
	w.writing.Wait()
	w.desk.Shutdown()
}

func (w *Window) focusPlot() {
	if w.desk.Scene != nil && w.Canvas().Overlays().Top() == nil {
		w.Canvas().Focus(w.plot)
	}
}

// keepKeyboard is called before a part of the window changes, and its result afterwards. If what had the keyboard is
// then hidden, the open tab or the timeline takes it.
func (w *Window) keepKeyboard(part fyne.CanvasObject) func() {
	had := w.env.HasKeyboard(part)
	return func() {
		switch {
		case !had || w.env.HasKeyboard(part):
		case part == w.tabs.body && !w.bottom.Folded:
			w.Canvas().Focus(w.tabs.panes()[0])
		default:
			w.focusPlot()
		}
	}
}

// focusNextPane goes round the timeline, the open tab and the inspector. Tab would stop at every button on the way.
func (w *Window) focusNextPane() {
	panes := []fyne.Focusable{w.plot}
	if !w.bottom.Folded {
		panes = append(panes, w.tabs.panes()...)
	}
	if !w.side.Away() {
		panes = append(panes, w.inspector.page)
	}
	w.Canvas().Focus(panes[(slices.Index(panes, w.Canvas().Focused())+1)%len(panes)])
}

func (w *Window) tell(message string) { w.status.tell(message) }

func (w *Window) copy(text string) {
	w.app.Clipboard().SetContent(text)
	w.tell("Copied")
}
