package ui

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/model"
	"fermata/ui/desk"
	"fermata/ui/plot"
)

// commandID is how code names a command, so that its title is free to change.
type commandID string

// command is something that the user can ask for. Menus, buttons, keys and the list of keys are all made from these.
type command struct {
	id    commandID
	menu  menuID
	title string
	// keys are as they are shown: a character ("w", "?"), a name of Fyne's ("Home"), or "Ctrl+" and a letter.
	keys    []string
	enabled func() bool // nil is always
	run     func()
}

func (c *command) usable() bool { return c.enabled == nil || c.enabled() }

func (c *command) try() {
	if c.usable() {
		c.run()
	}
}

type menuID int

const (
	fileMenu menuID = iota
	viewMenu
	goMenu
	playMenu
	liveMenu // only there while a program can be steered
	traceMenu
	helpMenu
	trackKeys // only in the list of keys; each track has its own menu
)

func (m menuID) title() string {
	return [...]string{
		fileMenu: "File", viewMenu: "View", goMenu: "Go", playMenu: "Play", liveMenu: "Program", traceMenu: "Trace",
		helpMenu: "Help", trackKeys: "The track last pointed at",
	}[m]
}

// listCommands gives them in groups, each of one menu.
func (w *Window) listCommands() [][]*command {
	d := w.desk
	open := func() bool { return d.Scene != nil }
	when := func(test func(desk.Subject) bool) func() bool {
		return func() bool { return open() && test(d.Subject()) }
	}
	hasStops := when(func(s desk.Subject) bool { return s.Trace.Stops.Len() > 0 })
	hasEvents := when(func(s desk.Subject) bool { return s.Trace.Events != nil })
	searching := func() bool { return hasEvents() && w.tabs.events.Searching() }
	remote := when(func(s desk.Subject) bool { return s.Trace.Remote != nil })
	hasSpans := when(func(s desk.Subject) bool { return s.Trace.Spans != nil })
	hasTrigger := func() bool { return open() && d.Player.Trigger != "" }
	pointing := func() bool { return open() && (d.Selected() || d.Overlay.Cursor != nil) }
	keys := func(keys ...string) []string { return keys }
	return [][]*command{{
		{"open", fileMenu, "Open…", keys("Ctrl+O"), nil, func() { w.askOpen("Open a trace", false) }},
		{"add", fileMenu, "Add a trace…", keys("Ctrl+N"), open, func() { w.askOpen("Add a trace", true) }},
	}, {
		{"reload", fileMenu, "Reload", keys("Ctrl+R"), d.CanReload, d.Reload},
		{"follow", fileMenu, "Follow", keys("Ctrl+L"), d.CanFollow, func() { d.SetFollow(!d.Following()) }},
		{"stop-loading", fileMenu, "Stop loading", nil, func() bool { return len(d.Loading()) > 0 }, d.StopLoading},
	}, {
		{"export", fileMenu, "Export…", keys("Ctrl+E"), open, w.askExport},
	}, {
		{"close", fileMenu, "Close", keys("Ctrl+W"), open, d.CloseActive},
		{"quit", fileMenu, "Quit", keys("Ctrl+Q"), nil, w.Quit},
	}, {
		{"zoom-in", viewMenu, "Zoom in", keys("w", "+", "="), open, func() { d.Zoom(w.plot.Focus(), 1/plot.ZoomStep) }},
		{"zoom-out", viewMenu, "Zoom out", keys("s", "-"), open, func() { d.Zoom(w.plot.Focus(), plot.ZoomStep) }},
		{"fit-selection", viewMenu, "Fit the selection", keys("f"), open, d.FitSelection},
		{"fit-all", viewMenu, "Fit everything", keys("Home", "0"), open, d.FitAll},
	}, {
		{"pan-left", viewMenu, "Pan left", keys("a", "Left"), open, func() { d.Pan(-plot.PanStep) }},
		{"pan-right", viewMenu, "Pan right", keys("d", "Right"), open, func() { d.Pan(plot.PanStep) }},
		{"scroll-up", viewMenu, "Scroll the tracks up", keys("Up"), open, func() { w.plot.Scroll(-plot.ScrollStep) }},
		{"scroll-down", viewMenu, "Scroll the tracks down", keys("Down"), open, func() { w.plot.Scroll(plot.ScrollStep) }},
	}, {
		{"fold-inspector", viewMenu, "Fold the inspector", keys("i"), open, func() { w.inspector.fold() }},
		{"fold-tabs", viewMenu, "Fold the tabs", keys("t"), open, func() { w.tabs.fold() }},
		{"enlarge-tabs", viewMenu, "Enlarge the tabs", keys("e"), open, func() { w.tabs.enlarge() }},
	}, {
		{"previous-tab", viewMenu, "Previous tab", keys("["), open, func() { w.tabs.bar.Turn(-1) }},
		{"next-tab", viewMenu, "Next tab", keys("]"), open, func() { w.tabs.bar.Turn(1) }},
		{"previous-page", viewMenu, "Previous page of the tab", keys("{"), open, func() { w.tabs.turnPage(-1) }},
		{"next-page", viewMenu, "Next page of the tab", keys("}"), open, func() { w.tabs.turnPage(1) }},
		{"next-pane", viewMenu, "Keyboard to the next pane", keys("F6"), open, w.focusNextPane},
	}, {
		{"undo", goMenu, "Undo the last move", keys("Ctrl+Z"), d.CanUndo, d.Undo},
		{"redo", goMenu, "Redo", keys("Ctrl+Y"), d.CanRedo, d.Redo},
	}, {
		{"previous-stop", goMenu, "Previous stop", keys(","), hasStops, func() { d.StepStop(-1) }},
		{"next-stop", goMenu, "Next stop", keys("."), hasStops, func() { d.StepStop(1) }},
		{"go-to", goMenu, "Go to a time or range…", keys("g"), open, w.askGoTo},
	}, {
		{"select-view", goMenu, "Select what is in view", keys("Ctrl+A"), open, func() { d.Select(d.View.Range, "") }},
		{"deselect", goMenu, "Clear the selection", keys("Escape"), pointing, d.Deselect},
		{"bookmark", goMenu, "Bookmark", keys("m"), open, func() { d.ToggleBookmark(w.plot.Mark()) }},
	}, {
		{"search", goMenu, "Search", keys("/", "Ctrl+F"), hasEvents, func() { w.tabs.events.Search.Offer() }},
		{"next-hit", goMenu, "Next hit", keys("Return", "n"), searching, func() { w.tabs.events.Step(1) }},
		{"previous-hit", goMenu, "Previous hit", keys("p"), searching, func() { w.tabs.events.Step(-1) }},
	}, {
		{"play", playMenu, "Play or stop", keys(" "), open, w.playOrStop},
		{"play-backwards", playMenu, "Play backwards", keys("r"), open, func() { d.Play(-1) }},
		{"step-back", playMenu, "Step back", keys("<"), open, func() { d.Step(-1) }},
		{"step-on", playMenu, "Step on", keys(">"), open, func() { d.Step(1) }},
	}, {
		{"trigger", playMenu, "Trigger…", nil, open, w.askTrigger},
		{"jump-to-trigger", playMenu, "Jump to the trigger", keys("j"), hasTrigger, d.JumpToTrigger},
	}, {
		{"pause-program", liveMenu, "Pause the program", nil, remote, func() { w.sendToProgram(d.Subject().Trace.Remote.Pause) }},
		{"step-program", liveMenu, "Step the program", nil, remote, func() { w.sendToProgram(d.Subject().Trace.Remote.Step) }},
		{"resume-program", liveMenu, "Resume the program", nil, remote, func() { w.sendToProgram(d.Subject().Trace.Remote.Resume) }},
		{"filters", liveMenu, "Event filters…", nil, remote, w.askFilters},
	}, {
		{"tracks", traceMenu, "Tracks", keys("k"), open, func() { w.toolbar.dropTracks() }},
		{"track-menus", traceMenu, "Inspect or change a track", keys("F9"), open, func() { w.toolbar.dropTrackMenus() }},
		{"derive", traceMenu, "Derive a track…", nil, open, func() { w.askDerive("") }},
		{"reset-tracks", traceMenu, "Reset the tracks", nil, open, d.ResetTracks},
	}, w.trackCommands(), {
		{"pair", traceMenu, "Pair events into spans…", nil, hasEvents, w.askPair},
		{"choose-pauses", traceMenu, "Choose what counts as a pause…", nil, hasSpans, w.askPauses},
	}, {
		{"align", traceMenu, "Align the traces…", nil, func() bool { return len(d.Documents) > 1 }, w.askAlignment},
		{"set-baseline", traceMenu, "Use the selection as a baseline", keys("b"), d.Selected, w.setBaseline},
		{"drop-baseline", traceMenu, "Drop the baseline", nil, func() bool { return d.Baseline != nil }, func() { d.SetBaseline(nil) }},
	}, {
		{"notices", traceMenu, "Notices…", nil, open, w.showNotices},
	}, {
		{"keys", helpMenu, "Keys and mouse", keys("?", "F1"), nil, w.showKeys},
		{"menu", helpMenu, "Menu", keys("F10"), nil, func() { w.toolbar.dropMenu() }},
		{"about", helpMenu, "About Fermata", nil, nil, w.showAbout},
	}}
}

// command finds a command, which must exist.
func (w *Window) command(id commandID) *command {
	return w.commands[slices.IndexFunc(w.commands, func(c *command) bool { return c.id == id })]
}

// isOn reports whether a command that switches something has switched it on.
func (w *Window) isOn(c *command) bool {
	switch c.id {
	case "follow":
		return w.desk.Following()
	case "play":
		return w.desk.Player.Direction != 0
	case "fold-inspector":
		return w.side.Away()
	case "fold-tabs":
		return w.bottom.Folded
	case "enlarge-tabs":
		return w.bottom.Enlarged
	}
	return false
}

// keyLabel spells a command's keys for people.
func (c *command) keyLabel() string {
	var names []string
	for _, key := range c.keys {
		if key != "=" { // it only saves pressing Shift for "+"
			names = append(names, keyName(key))
		}
	}
	return strings.Join(names, " or ")
}

func keyName(key string) string {
	names := map[string]string{" ": "Space", ",": "Comma", ".": "Period", "Return": "Enter", "Escape": "Esc"}
	return cmp.Or(names[key], shortcutLabel(model.Capitalised(key), fyne.KeyModifierShortcutDefault))
}

// shortcutLabel names the modifier that "Ctrl+" is really bound to, which on macOS is Cmd.
func shortcutLabel(key string, modifier fyne.KeyModifier) string {
	if modifier == fyne.KeyModifierSuper {
		return strings.Replace(key, "Ctrl+", "Cmd+", 1)
	}
	return key
}

func (w *Window) bindKeys() {
	canvas := w.Canvas()
	canvas.SetOnTypedRune(w.typedRune)
	canvas.SetOnTypedKey(w.typedKey)
	shortcuts := []fyne.Shortcut{&fyne.ShortcutUndo{}, &fyne.ShortcutRedo{}, &fyne.ShortcutSelectAll{}}
	for _, c := range w.commands {
		for _, key := range c.keys {
			if letter, is := strings.CutPrefix(key, "Ctrl+"); is {
				shortcut := &desktop.CustomShortcut{KeyName: fyne.KeyName(letter), Modifier: fyne.KeyModifierShortcutDefault}
				shortcuts = append(shortcuts, shortcut)
			}
		}
	}
	for _, shortcut := range shortcuts {
		canvas.AddShortcut(shortcut, w.typedShortcut)
	}
}

// press runs the command of a key. Under a dialog or a menu, only Escape, Enter and quitting work.
func (w *Window) press(key string) {
	i := slices.IndexFunc(w.commands, func(c *command) bool { return slices.Contains(c.keys, key) })
	switch {
	case key == "Escape":
		w.escape()
	case key == "Return" && w.dialog != nil:
		w.dialog.accept.Tapped(nil)
	case i >= 0 && (w.Canvas().Overlays().Top() == nil || key == "Ctrl+Q"):
		w.commands[i].try()
	}
}

func (w *Window) typedRune(r rune) { w.press(strings.ToLower(string(r))) }

// typedKey passes over characters, which arrive again as runes in the user's own layout.
func (w *Window) typedKey(event *fyne.KeyEvent) {
	if event.Name == fyne.KeyEnter {
		w.press(string(fyne.KeyReturn))
	} else if len(event.Name) > 1 {
		w.press(string(event.Name))
	}
}

func (w *Window) typedShortcut(shortcut fyne.Shortcut) {
	if key, is := shortcut.(fyne.KeyboardShortcut); is && key.Mod() == fyne.KeyModifierShortcutDefault {
		w.press("Ctrl+" + string(key.Key()))
	}
}

// escape backs out of one thing at a time.
func (w *Window) escape() {
	switch d := w.desk; {
	case w.dialog != nil:
		w.closeDialog()
	case slices.ContainsFunc(d.Loading(), func(doc *desk.Document) bool { return !doc.Settled }):
		d.StopLoading()
	case d.Scene == nil:
	case w.Canvas().Focused() != w.plot && w.Canvas().Focused() != nil:
		w.focusPlot()
	case d.Player.Direction != 0:
		w.playOrStop()
	case d.Selected() || d.Overlay.Cursor != nil:
		d.Deselect()
	default:
		w.tabs.events.Clear()
	}
}

func (w *Window) playOrStop() {
	if direction := w.desk.Player.Direction; direction != 0 {
		w.desk.Play(direction)
	} else {
		w.desk.Play(1)
	}
}

func (w *Window) setBaseline() {
	w.desk.SetBaseline(new(w.desk.Subject()))
	w.tabs.choose(compareTab)
	w.tell("Select another range to compare with this one")
}
