package ui

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"fermata/model"
	"fermata/timeline"
)

const (
	haskell = "server.eventlog"
	java    = "leak.log"
)

// effect sets a scene, does something by the given function, and checks what came of it.
type effect func(u *user, do func())

func zoomed(check func(before, after model.Range) bool) effect {
	return func(u *user, do func()) {
		u.desk.Look(model.Range{From: u.trace().Duration / 4, To: u.trace().Duration / 2}, "")
		before := u.view()
		do()
		u.compare(check(before, u.view()), u.view(), "the right move from ", before, "the view moves")
	}
}

func asks(text string) effect {
	return func(u *user, do func()) {
		do()
		wantSome(u, u.dialog, "a dialog says "+text)
		u.wantShown(text, "a dialog says "+text)
		u.press("Escape")
		wantNil(u, u.dialog, "Escape gives the keyboard back")
		u.wantFocus(u.plot, "Escape gives the keyboard back")
	}
}

func steps(prepare func(u *user), direction model.Time) effect {
	return func(u *user, do func()) {
		prepare(u)
		u.desk.Scrub(u.trace().Duration / 2)
		u.settle()
		before := u.cursor()
		do()
		u.until("the cursor moves", func() bool { return (u.cursor()-before)*direction > 0 })
	}
}

func turnsToPage(title string) effect {
	return func(u *user, do func()) {
		u.page(model.TabPauses, "By cause")
		do()
		wantEqual(u, u.tabs.pages.page.title, title, "the page is "+title)
	}
}

func nothing(*user) {}

func searching(u *user) {
	u.tabs.events.Search.SetText("running")
	u.settle()
}

func scrolls(direction float64) effect {
	return func(u *user, do func()) {
		u.desk.ScrollTracks(20)
		u.settle()
		do()
		wantAbove(u, (u.desk.View.Scroll-20)*direction, 0, "the tracks scroll")
	}
}

func turnsTo(tab model.Tab) effect {
	return func(u *user, do func()) {
		u.tab(summaryTab)
		do()
		wantEqual(u, u.tabs.current, tab, "the tab")
	}
}

func dropsMenu(u *user, do func()) {
	do()
	wantSome(u, u.Canvas().Overlays().Top(), "a menu opens")
}

// effects has an entry for every command. Those of a live program are checked in live_test.go.
func effects() map[string]effect {
	return map[string]effect{
		"Open…": asks("Open a trace"), "Add a trace…": asks("Add a trace"), "Export…": asks("Export"),
		"Reload": func(u *user, do func()) {
			u.press("w")
			view, old := u.view(), u.trace()
			do()
			wantOther(u, u.trace(), old, "the trace is new and the view is not")
			wantEqual(u, u.view(), view, "the trace is new and the view is not")
		},
		"Follow": func(u *user, do func()) {
			do()
			u.until("it follows", func() bool { return u.desk.Following() && strings.Contains(u.shownText(), "live") })
		},
		"Close": func(u *user, do func()) {
			do()
			wantNil(u, u.desk.Scene, "the welcome shows")
			wantEqual(u, u.welcome.content.Visible(), true, "the welcome shows")
			wantEqual(u, u.Title(), "Fermata", "the welcome shows")
		},
		"Quit": func(u *user, do func()) {
			closed := false
			u.SetOnClosed(func() { closed = true })
			do()
			memory, err := u.settings.Folder.Window()
			wantEqual(u, closed, true, "it closes and keeps its size")
			u.must(err)
			wantEqual(u, memory.Width, 1024, "it closes and keeps its size")
		},
		"Zoom in":              zoomed(func(a, b model.Range) bool { return b.Length() < a.Length() }),
		"Zoom out":             zoomed(func(a, b model.Range) bool { return b.Length() > a.Length() }),
		"Pan left":             zoomed(func(a, b model.Range) bool { return b.From < a.From && b.Length() == a.Length() }),
		"Pan right":            zoomed(func(a, b model.Range) bool { return b.From > a.From && b.Length() == a.Length() }),
		"Fit everything":       zoomed(func(a, b model.Range) bool { return b.From == 0 && b.To >= 2*a.To }),
		"Scroll the tracks up": scrolls(-1), "Scroll the tracks down": scrolls(1),
		"Fit the selection": func(u *user, do func()) {
			r := model.Range{From: 10 * model.Millisecond, To: 20 * model.Millisecond}
			u.desk.Select(r, "")
			do()
			wantEqual(u, r.Clip(u.view()), r, "the selection fills the view")
			wantBelow(u, u.view().Length(), 2*r.Length(), "the selection fills the view")
		},
		"Fold the inspector": func(u *user, do func()) {
			do()
			wantEqual(u, u.plot.Size().Width, u.Canvas().Size().Width, "the plot takes the width")
		},
		"Fold the tabs": func(u *user, do func()) {
			before := u.plot.Size().Height
			do()
			wantAbove(u, u.plot.Size().Height, before, "the plot grows")
			wantEqual(u, u.tabs.body.Visible(), false, "the plot grows")
		},
		"Enlarge the tabs": func(u *user, do func()) {
			before := u.plot.Size().Height
			do()
			wantBelow(u, u.plot.Size().Height, before, "the plot shrinks")
		},
		"Previous tab": turnsTo(findingsTab), "Next tab": turnsTo("stops"),
		"Previous page of the tab": turnsToPage("By kind"), "Next page of the tab": turnsToPage("Every pause"),
		"Keyboard to the next pane": func(u *user, do func()) {
			do()
			u.wantFocus(u.tabs.pages.text, "the findings have the keyboard")
			u.press("]", "]")
			u.wantFocus(u.tabs.pages.table, "it passes to the next tab's table")
			do()
			u.wantFocus(u.inspector.page, "then the inspector has it")
		},
		"Undo the last move": func(u *user, do func()) {
			u.press("w", "w", "w")
			do()
			wantEqual(u, u.view(), u.desk.Scene.Extent(), "one zoom gesture is undone whole")
		},
		"Redo": func(u *user, do func()) {
			u.press("w")
			view := u.view()
			u.press("Ctrl+Z")
			do()
			wantEqual(u, u.view(), view, "the zoom is back")
		},
		"Previous stop": steps(nothing, -1), "Next stop": steps(nothing, 1),
		"Go to a time or range…": asks("Go to"),
		"Select what is in view": func(u *user, do func()) {
			u.press("w")
			do()
			wantEqual(u, u.desk.Overlay.Selection, u.view(), "the view is selected")
			u.wantShown("Selection", "the view is selected")
		},
		"Clear the selection": func(u *user, do func()) {
			u.press("Ctrl+A")
			do()
			wantEqual(u, u.desk.Selected(), false, "nothing is selected")
			u.wantShown("Whole trace", "nothing is selected")
		},
		"Bookmark": func(u *user, do func()) {
			u.desk.Scrub(1234)
			do()
			wantList(u, u.desk.View.Bookmarks, []timeline.Bookmark{{At: 1234, Name: "Bookmark 1"}}, "there is a bookmark")
		},
		"Search": func(u *user, do func()) {
			do()
			u.wantFocus(u.tabs.events.Search, "the search has the keyboard")
		},
		"Next hit": steps(searching, 1), "Previous hit": steps(searching, -1),
		"Play or stop": steps(nothing, 1), "Play backwards": steps(nothing, -1),
		"Step back": steps(nothing, -1), "Step on": steps(nothing, 1),
		"Trigger…":            asks("Trigger"),
		"Jump to the trigger": steps(func(u *user) { u.desk.Player.Trigger = "pause > 1us" }, 1),
		"Tracks":              dropsMenu, "Menu": dropsMenu, "Inspect or change a track": dropsMenu,
		"Derive a track…": asks("Operators"), "Pair events into spans…": asks("Each span runs"),
		"Choose what counts as a pause…": asks("The ticked spans"),
		"Align the traces…": func(u *user, do func()) {
			u.open(u.path(haskell), u.path(java))
			asks("Align by")(u, do)
		},
		"Use the selection as a baseline": func(u *user, do func()) {
			u.press("w", "Ctrl+A")
			do()
			wantEqual(u, u.tabs.current, compareTab, "the comparison shows")
			wantAbove(u, u.tabs.pages.table.Screen().Total, 0, "the comparison shows")
		},
		"Drop the baseline": func(u *user, do func()) {
			u.press("w", "Ctrl+A", "b")
			do()
			wantOther(u, u.tabs.current, compareTab, "the comparison goes, and the selection stays")
			wantEqual(u, u.desk.Selected(), true, "the comparison goes, and the selection stays")
		},
		"Notices…": asks("Nothing was skipped"), "Keys and mouse": asks("Next stop"), "About Fermata": asks("Version"),
	}
}

func TestEveryCommandByMenuKeyAndButton(t *testing.T) {
	all, listed := effects(), newUser(t)
	maps.Copy(all, trackEffects())
	for _, c := range listed.commands {
		check, title := all[c.title], c.title
		if check == nil {
			if !slices.Contains(liveCommands(), title) {
				t.Errorf("no test shows the effect of %q", title)
			}
			continue
		}
		ways := map[string]func(*user){}
		if c.menu == trackKeys {
			ways["menu"] = func(u *user) { u.pick(u.trackMenu(u.handle(u.plot.Chosen.ID)), title) }
		} else if title != "Menu" {
			ways["menu"] = func(u *user) { u.tap("Menu"); u.choose(c.menu.title(), title) }
		}
		for _, key := range c.keys {
			ways["key "+key] = func(u *user) { u.press(key) }
		}
		if listed.toolbar.buttons[c] != nil || strings.HasSuffix(title, "the tabs") || title == "Clear the selection" {
			ways["button"] = func(u *user) { u.tap(title) }
		}
		for name, way := range ways {
			t.Run(title+" by "+name, func(t *testing.T) {
				u := opening(t, haskell)
				check(u, func() { u.settle(); way(u) })
			})
		}
	}
}

func TestNoKeyIsBoundTwice(t *testing.T) {
	bound := map[string]string{}
	for _, c := range newUser(t).commands {
		for _, key := range c.keys {
			if bound[key] != "" {
				t.Errorf("%q is both %q and %q", key, bound[key], c.title)
			}
			bound[key] = c.title
		}
	}
}

func TestKeysDoNothingWithNoTrace(t *testing.T) {
	u := newUser(t)
	for _, c := range u.commands {
		if c.enabled != nil {
			wantEqual(u, c.usable(), false, c.title+" is off")
			u.press(c.keys...)
		}
	}
	wantNil(u, u.desk.Scene, "nothing has happened")
	wantNil(u, u.dialog, "nothing has happened")
}
