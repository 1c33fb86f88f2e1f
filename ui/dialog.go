package ui

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"fermata/model"
	"fermata/ui/task"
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
	// submit does the dialog's work. The dialog closes unless it fails, or has called await.
	submit func() error
	work   task.Latest
}

// showDialog opens a dialog of at least the size of its body. With no verb it only has a button to close it.
func (w *Window) showDialog(title string, body fyne.CanvasObject, size fyne.Size, verb string, submit func() error) {
	w.closeDialog()
	w.env.Tips.Hide()
	d := &dialog{w: w, size: size, problem: widgets.Wrapped(""), submit: submit, work: task.Latest{Loop: w.env.Loop}}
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
}

// fit resizes twice, since wrapped text only knows its height once it has a width.
func (d *dialog) fit() {
	for range 2 {
		d.popUp.Resize(d.size.Min(d.w.Canvas().Size().SubtractWidthHeight(40, 40)))
	}
}

func (d *dialog) try() {
	if !d.accept.Disabled() {
		d.finish(d.submit())
	}
}

// await keeps the dialog open during slow work, so that a failure can be mended there. Closing it cancels the work.
func (d *dialog) await(work func(context.Context) error, succeeded func()) {
	d.accept.Disable()
	d.work.Replace(func(ctx context.Context) func() {
		err := work(ctx)
		return func() {
			d.accept.Enable()
			d.finish(err)
			if err == nil {
				succeeded()
			}
		}
	})
}

func (d *dialog) finish(err error) {
	if err != nil {
		d.problem.SetText(errorText(err))
		d.problem.Show()
		d.popUp.Content.Refresh()
		d.fit()
	} else if d.w.dialog == d && !d.accept.Disabled() {
		d.w.closeDialog()
	}
}

// errorText is fit for a label, although the error may quote a trace.
func errorText(err error) string {
	lines := strings.Split(widgets.Sentence(err), "\n")
	for i, line := range lines {
		lines[i] = model.Printable(line)
	}
	return strings.Join(lines, "\n")
}

func (w *Window) closeDialog() {
	if w.dialog != nil {
		w.dialog.popUp.Hide()
		w.dialog.work.Cancel()
		w.dialog = nil
		w.focusPlot()
	}
}

func (w *Window) showError(err error) {
	w.showDialog("Cannot read that", widgets.Wrapped(errorText(err)), fyne.NewSize(narrowDialog+80, 0), "", nil)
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
