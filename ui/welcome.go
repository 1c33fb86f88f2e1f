package ui

import (
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"fermata/assets"
	"fermata/loaders"
	"fermata/ui/desk"
	"fermata/ui/widgets"
)

const (
	recordHaskell = "./program +RTS -l"
	recordJava    = "java '-Xlog:gc*,safepoint:file=gc.log' -jar app.jar"
	shownRecent   = 5
)

// welcome is what shows while nothing is open.
type welcome struct {
	w       *Window
	content fyne.CanvasObject
	recent  *fyne.Container
	jvms    *jvmList
}

func heading(text string) *widget.Label {
	return widget.NewLabelWithStyle(text, fyne.TextAlignLeading, fyne.TextStyle{Bold: true})
}

func faint(text string, align fyne.TextAlign) *widget.RichText {
	style := widget.RichTextStyle{Alignment: align, ColorName: theme.ColorNamePlaceHolder}
	return widget.NewRichText(&widget.TextSegment{Text: text, Style: style})
}

func (w *Window) listButton(text string, icon fyne.Resource, tip string, tapped func()) *widgets.Button {
	button := widgets.NewButton(w.env, text, icon, tip, tapped)
	button.Alignment = widget.ButtonAlignLeading
	return button
}

func newWelcome(w *Window) *welcome {
	p := &welcome{w: w, recent: container.NewVBox(), jvms: newJVMList(w)}
	icon := canvas.NewImageFromResource(fyne.NewStaticResource("icon.png", assets.Icon))
	icon.FillMode = canvas.ImageFillContain
	icon.SetMinSize(fyne.NewSquareSize(72))
	title := &widget.Label{Text: "Drop a log here", Alignment: fyne.TextAlignCenter, SizeName: theme.SizeNameSubHeadingText}
	open := widgets.NewButton(w.env, "Open a file…", theme.FolderOpenIcon(), "", w.command("open").run)
	open.Importance = widget.HighImportance
	formats := faint("GHC, HotSpot, OpenJ9, Flight Recorder, Go, TuningFork, GCSpy", fyne.TextAlignCenter)
	target := container.NewVBox(icon, title, formats, container.NewCenter(open))

	demos := container.NewVBox(heading("Try a demo"))
	for _, demo := range assets.Demos() {
		demos.Add(w.listButton(demo.Title, theme.MediaPlayIcon(), "", func() { w.openDemo(demo) }))
	}
	record := container.New(layout.NewFormLayout())
	for _, way := range [][2]string{{"Haskell", recordHaskell}, {"Java", recordJava}} {
		line := widget.NewLabel(way[1])
		copier := widgets.NewButton(w.env, "", theme.ContentCopyIcon(), "Copy", func() { w.copy(way[1]) })
		record.Objects = append(record.Objects, faint(way[0], fyne.TextAlignLeading), container.NewBorder(nil, nil, nil, copier, line))
	}
	p.content = container.NewVScroll(container.NewCenter(container.New(layout.NewCustomPaddedVBoxLayout(14),
		widgets.Panel(container.New(layout.NewCustomPaddedLayout(18, 20, 0, 0), target)),
		container.NewGridWithColumns(2, demos, p.recent),
		p.jvms.content,
		container.NewVBox(heading("Record your own"), record),
	)))
	return p
}

func (p *welcome) update() {
	p.jvms.update()
	if p.w.desk.Scene != nil {
		return
	}
	p.recent.Objects = []fyne.CanvasObject{heading("Recent files")}
	recent := p.w.memory.Recent
	for _, path := range recent[:min(len(recent), shownRecent)] {
		name := widgets.Printable(filepath.Base(path))
		p.recent.Add(p.w.listButton(name, theme.FileIcon(), path, func() { p.w.openPaths(path) }))
	}
	if len(recent) == 0 {
		p.recent.Add(faint("None yet", fyne.TextAlignLeading))
	}
	p.content.Refresh()
}

func (w *Window) openDemo(demo assets.Demo) {
	w.desk.Open(desk.Request{Sources: []loaders.Source{loaders.Memory(demo.File, demo.Data)}})
}
