package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/ui/desk"
	"fermata/ui/task"
	"fermata/ui/widgets"
)

const messageLife = 7 * time.Second

// status is the line at the foot of the window.
type status struct {
	w                    *Window
	content              fyne.CanvasObject
	row                  *fyne.Container
	line                 *widgets.Line
	notices, parts, stop *widgets.Button
	deselect             *widgets.Button

	message string
	remark  string     // about a program that is being followed
	expiry  task.Timer // of the message
	growth  growth
	stilled task.Timer // runs out when the file no longer counts as live
	partsOf *desk.Document
}

func newStatus(w *Window) *status {
	s := &status{w: w, line: widgets.NewLine(w.env, true)}
	s.notices = widgets.NewButton(w.env, "", theme.NewWarningThemedResource(theme.WarningIcon()), "", w.showNotices)
	s.stop = widgets.NewButton(w.env, "Stop", theme.CancelIcon(), "", w.desk.StopLoading)
	s.parts = widgets.NewButton(w.env, "Open all parts of this log", theme.FolderOpenIcon(), "", func() { w.openAllParts(s.partsOf) })
	const tip = "The tabs describe only the selection   (Esc)"
	s.deselect = widgets.NewButton(w.env, "Clear the selection", theme.CancelIcon(), tip, w.desk.Deselect)
	s.deselect.Importance = widget.MediumImportance
	s.row = container.NewBorder(nil, nil, nil, container.NewHBox(s.parts, s.notices, s.stop, s.deselect), s.line)
	s.content = widgets.Panel(widgets.Tall(26, s.row))
	return s
}

// tell shows a message for a while in place of the usual line.
func (s *status) tell(message string) {
	s.message = strings.ReplaceAll(message, "\n", "; ")
	s.update()
	s.expiry.Set(s.w.env.Loop, messageLife, func() {
		s.message = ""
		s.update()
	})
}

func (s *status) offerParts(doc *desk.Document) {
	s.partsOf = doc
	s.update()
}

func (s *status) update() {
	d, notices := s.w.desk, 0
	if !slices.Contains(d.Documents, s.partsOf) {
		s.partsOf = nil
	}
	if !slices.Contains(d.Documents, s.growth.doc) { // it would keep a closed trace in memory
		s.growth = growth{}
	}
	if d.Problem != "" {
		notices = strings.Count(d.Problem, "\n") + 1
	}
	for i := range d.Documents {
		notices += len(d.Scene.Parts[i].Trace.Notices)
	}
	s.notices.Set(model.Counted(notices, "notice"), s.notices.Icon, false, true)
	loading := d.Loading()
	shown := [...]bool{s.partsOf != nil, notices > 0, len(loading) > 0, d.Selected()}
	for i, button := range []*widgets.Button{s.parts, s.notices, s.stop, s.deselect} {
		if button.Visible() != shown[i] {
			restore := s.w.keepKeyboard(button)
			widgets.Reveal(button, shown[i])
			restore()
			s.row.Refresh()
		}
	}
	switch {
	case s.message != "":
		s.line.Set(s.message, true, 0)
	case s.remark != "" && d.Scene == nil:
		s.line.Set("Waiting for the program's trace. "+s.remark, true, 0)
	case len(loading) > 0 && (!loading[0].Settled || loading[0].Load.Trace == nil):
		s.line.Set(progressText(loading[0]))
	case d.Scene != nil:
		s.line.Set(strings.TrimSuffix(s.describe(d.Active(), d.Subject().Trace)+" · "+s.remark, " · "), false, 0)
	default:
		s.line.Set("Press ? for the keys", false, 0)
	}
}

func progressText(doc *desk.Document) (text string, strong bool, share float64) {
	load := doc.Load
	switch {
	case load.Done == 0:
		return "Waiting for " + doc.Source.Name + "…", true, 0
	case load.Total == 0:
		return "Reading " + doc.Source.Name + ": " + model.Bytes(load.Done).String(), true, 0
	}
	text = fmt.Sprintf("Reading %s: %s of %s", doc.Source.Name, model.Bytes(load.Done), model.Bytes(load.Total))
	return text, true, float64(load.Done) / float64(load.Total)
}

// stillness is how long a followed file counts as live after it last grew. A file cannot say that its writer is gone.
const stillness = 3 * time.Second

// growth is when the followed file in view last grew.
type growth struct {
	doc  *desk.Document
	size int64
	at   time.Time
}

func (s *status) isGrowing(doc *desk.Document) bool {
	if s.growth.doc != doc {
		s.growth = growth{doc: doc, size: doc.Load.Done}
	} else if s.growth.size != doc.Load.Done {
		s.growth = growth{doc, doc.Load.Done, time.Now()}
		s.stilled.Set(s.w.env.Loop, stillness, s.update)
	}
	return time.Since(s.growth.at) < stillness
}

func (s *status) describe(doc *desk.Document, trace *model.Trace) string {
	parts := append([]string{doc.Source.Name}, analysis.Outline(trace, model.Everything())...)
	if trace.Pauses != nil {
		parts = slices.Insert(parts, len(parts)-1, model.Counted(trace.Pauses.Len(), "pause"))
	}
	switch {
	case trace.Remote != nil && trace.Remote.Paused():
		parts = append(parts, "the program is paused")
	case doc.Following && !doc.Session.Spooled() && !s.isGrowing(doc):
		parts = append(parts, "waiting for more after "+model.Bytes(doc.Load.Done).String())
	case !doc.Load.Finished || doc.Following:
		parts = append(parts, "live, "+model.Bytes(doc.Load.Done).String()+" so far")
	case len(trace.Notices) == 0 && len(doc.Load.Trace.Notices) == 0: // the scene may lag behind the load
		parts = append(parts, "nothing skipped")
	}
	return strings.Join(parts, " · ")
}
