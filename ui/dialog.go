package ui

import (
	"errors"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"fermata/ui/widgets"
)

const (
	narrowDialog = 480
	wideDialog   = 720
	tallDialog   = 520
	dialogMargin = 12
)

// dialog is a modal box. Unlike Fyne's own, it stays open to show why its input was refused, and Escape closes it.
type dialog struct {
	w       *Window
	popUp   *widget.PopUp
	size    fyne.Size
	problem *widget.Label
	accept  *widgets.Button
	// submit does the dialog's work. The dialog closes unless it fails, or returns errStay.
	submit   func() error
	onClosed func()
}

// errStay keeps a dialog open with no complaint: its work goes on, or needs more input.
var errStay = errors.New("")

// showDialog opens a dialog of at least the size of its body. With no verb it only has a button to close it.
func (w *Window) showDialog(title string, body fyne.CanvasObject, size fyne.Size, verb string, submit func() error) *dialog {
	w.closeDialog()
	w.env.Tips.Hide()
	d := &dialog{w: w, size: size, problem: widgets.Wrapped(""), submit: submit, onClosed: func() {}}
	d.problem.Importance, d.problem.Hidden = widget.DangerImportance, true
	dismiss := widgets.NewButton(w.env, "Cancel", nil, "", w.closeDialog)
	buttons := container.NewHBox(layout.NewSpacer(), widgets.Wide(90, dismiss))
	d.accept = dismiss
	if verb != "" {
		d.accept = widgets.NewButton(w.env, verb, nil, "", d.try)
		buttons.Add(widgets.Wide(90, d.accept))
	} else {
		dismiss.Text = "Close"
	}
	d.accept.Importance = widget.HighImportance
	name := &widget.Label{Text: title, TextStyle: fyne.TextStyle{Bold: true}, SizeName: theme.SizeNameSubHeadingText}
	foot := container.New(layout.NewCustomPaddedLayout(6, 0, 0, 0), container.NewVBox(d.problem, buttons))
	content := container.NewBorder(name, foot, nil, nil, body)
	margins := layout.NewCustomPaddedLayout(4, dialogMargin, dialogMargin, dialogMargin)
	d.popUp = widget.NewModalPopUp(container.New(margins, content), w.Canvas())
	w.dialog = d
	d.popUp.Show()
	d.fit()
	w.Canvas().Focus(d.accept)
	return d
}

// fit resizes twice, since wrapped text only knows its height once it has a width.
func (d *dialog) fit() {
	for range 2 {
		d.popUp.Resize(d.size.Min(d.w.Canvas().Size().SubtractWidthHeight(40, 40)))
	}
}

func (d *dialog) try() { d.finish(d.submit()) }

func (d *dialog) finish(err error) {
	switch {
	case d.w.dialog != d:
	case err == nil:
		d.w.closeDialog()
	default:
		d.problem.SetText(widgets.PrintableLines(widgets.Sentence(err)))
		widgets.Reveal(d.problem, d.problem.Text != "")
		d.popUp.Content.Refresh()
		d.fit()
	}
}

func (w *Window) closeDialog() {
	if w.dialog != nil {
		w.dialog.popUp.Hide()
		w.dialog.onClosed()
		w.dialog = nil
		w.focusPlot()
	}
}

func (w *Window) showError(err error) {
	message := widgets.Wrapped(widgets.PrintableLines(widgets.Sentence(err)))
	w.showDialog("Cannot read that", message, fyne.NewSize(narrowDialog+80, 0), "", nil)
}

// askText asks for one line.
func (w *Window) askText(title, help, text, verb string, submit func(string) error) {
	entry := widgets.NewEntry(w.env, "")
	entry.Text = text
	body := container.NewVBox(entry)
	if help != "" {
		body.Objects = []fyne.CanvasObject{widgets.Wrapped(help), entry}
	}
	w.showDialog(title, body, fyne.NewSize(narrowDialog, 0), verb, func() error { return submit(entry.Text) })
	entry.Offer()
}
