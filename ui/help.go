package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"fermata/model"
	"fermata/ui/widgets"
)

func (w *Window) showSections(title string, size fyne.Size, sections []model.Section) *widgets.Page {
	page := widgets.NewPage(w.env)
	page.OnPanel = true
	page.SetContent(widgets.Facts(sections, model.Value.String, nil))
	w.showDialog(title, page, size, "", nil)
	return page
}

func (w *Window) showKeys() {
	mouse := model.Section{Title: "Mouse"}
	for _, use := range [][2]string{
		{"Zoom", "Wheel"}, {"Pan", "Shift+wheel, middle drag"}, {"Scroll the tracks", "Wheel over their names"},
		{"Select a range", "Drag in the plot"}, {"Scrub the cursor", "Drag in the ruler"}, {"Move the view", "Drag in the overview"},
		{"Inspect", "Click"}, {"Select and zoom to it", "Double click"}, {"Hide or derive a track", "Right click"},
		{"Move or resize a track", "Drag its name or edge"}, {"Hide or isolate an entry", "Click, double click"},
	} {
		mouse.Add(use[0], model.Text(use[1]))
	}
	lists := model.Section{Title: "Tables and figures"}
	for _, use := range [][2]string{
		{"Reach one", "F6, or Tab"}, {"Choose a row or part", "Arrows"}, {"Pin it, or zoom to it", "Enter"},
		{"Sort, and more", "F9"}, {"Copy", "Ctrl+C"},
	} {
		lists.Add(use[0], model.Text(keyName(use[1])))
	}
	sections := []model.Section{mouse}
	for _, menu := range []menuID{viewMenu, goMenu, fileMenu, playMenu, traceMenu, trackKeys, helpMenu} {
		section := model.Section{Title: menu.title()}
		for _, c := range w.commands {
			if c.menu == menu {
				section.Add(strings.TrimSuffix(c.title, "…"), model.Text(c.keyLabel()))
			}
		}
		sections = append(sections, section)
	}
	w.showSections("Keys and mouse", fyne.NewSize(1080, 680), slices.Insert(sections, 5, lists)).TakeKeyboard()
}

func (w *Window) showNotices() {
	var sections []model.Section
	if problem := w.desk.Problem; problem != "" {
		sections = append(sections, model.Section{Title: "Asked for, but not shown", Lines: strings.Split(problem, "\n")})
	}
	for i, doc := range w.desk.Documents {
		trace := w.desk.Scene.Parts[i].Trace
		section := model.Section{Title: doc.Source.Name}
		for _, notice := range trace.Notices {
			section.Lines = append(section.Lines, notice.String())
		}
		if len(section.Lines) == 0 {
			section.Lines = []string{"Nothing was skipped."}
		}
		sections = slices.Concat(sections, []model.Section{section}, hintSections(trace))
	}
	w.showSections("Notices", fyne.NewSize(640, 400), sections).TakeKeyboard()
}

func (w *Window) showAbout() {
	about := model.Section{Title: "Version " + w.app.Metadata().Version, Lines: []string{
		"A viewer for traces of GHC, HotSpot, OpenJ9, Flight Recorder, Go, TuningFork and GCSpy.",
		"Settings and bookmarks are kept in " + string(w.settings.Folder) + ".",
		"Charts are set in Noto Sans, under the SIL Open Font License.",
	}}
	w.showSections("Fermata", fyne.NewSize(narrowDialog+40, 240), []model.Section{about})
}
