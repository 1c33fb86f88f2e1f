package ui

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"fermata/internal/launch"
	"fermata/model"
	"fermata/ui/desk"
	"fermata/ui/task"
	"fermata/ui/widgets"
)

const (
	shownJVMs = 6
	// blindRecording is how long a JVM is recorded for if that cannot be followed.
	blindRecording = 30 * time.Second
)

// jvmList offers the user's running JVMs on the welcome screen, and records the one that is clicked.
type jvmList struct {
	w       *Window
	find    func(context.Context) ([]launch.JVM, error) // nil lists none
	content *fyne.Container
	finding task.Latest
	stop    context.CancelFunc // ends the recording in progress, if there is one
	folder  string             // of that recording
	wasOpen bool
}

func newJVMList(w *Window) *jvmList {
	return &jvmList{w: w, content: container.NewVBox(), finding: task.Latest{Loop: w.env.Loop}}
}

// OfferJVMs has the welcome screen list the JVMs that find returns, whenever it shows.
func (w *Window) OfferJVMs(find func(context.Context) ([]launch.JVM, error)) {
	w.welcome.jvms.find = find
	w.welcome.jvms.update()
}

// update ends the recording once it has been closed, and looks for JVMs if nothing is open or on its way.
func (l *jvmList) update() {
	d := l.w.desk
	isOpen := slices.ContainsFunc(slices.Concat(d.Documents, d.Arriving), func(doc *desk.Document) bool {
		return l.folder != "" && strings.HasPrefix(desk.Path(doc.Source), l.folder)
	})
	if l.wasOpen && !isOpen {
		l.detach()
	}
	l.wasOpen = isOpen
	if d.Scene == nil && len(d.Arriving) == 0 {
		l.refresh()
	}
}

// refresh looks in the background, since jcmd is a JVM that has to start.
func (l *jvmList) refresh() {
	if l.find == nil {
		return
	}
	l.finding.Replace(func(ctx context.Context) func() {
		jvms, _ := l.find(ctx) // without a JDK there are none to offer
		return func() { l.show(jvms) }
	})
}

func (l *jvmList) show(jvms []launch.JVM) {
	l.content.Objects = nil
	if len(jvms) > 0 {
		again := widgets.NewButton(l.w.env, "", theme.ViewRefreshIcon(), "Look again", l.refresh)
		l.content.Add(container.NewBorder(nil, nil, nil, again, heading("Record a running JVM")))
	}
	buttons := container.NewGridWithColumns(2)
	newest := slices.Clone(jvms[max(len(jvms)-shownJVMs, 0):])
	slices.Reverse(newest)
	for _, jvm := range newest {
		const tip = "Start a GC log and a recording in it, until you close them"
		title := fmt.Sprintf("%s (%d)", widgets.Short(jvm.Main), jvm.PID)
		buttons.Add(l.w.listButton(title, theme.MediaRecordIcon(), tip, func() { l.attach(jvm) }))
	}
	l.content.Add(buttons)
	l.w.welcome.content.Refresh()
}

// attach records a JVM until detach is called. The window waits for the taking back before it ends.
func (l *jvmList) attach(jvm launch.JVM) {
	l.detach()
	w := l.w
	ctx, stop := context.WithCancel(context.Background())
	l.stop = stop
	w.tell(fmt.Sprintf("Attaching to process %d…", jvm.PID))
	// A window that is started from the desktop has no useful working folder.
	cache, err := os.UserCacheDir()
	if err != nil {
		w.showError(err)
		return
	}
	l.folder = filepath.Join(cache, "fermata", launch.AttachFolder(jvm.PID))
	request := launch.AttachRequest{PID: jvm.PID, Output: l.folder, Environment: w.settings.Secrets.Reveal}
	w.writing.Go(func() {
		if err := l.record(ctx, request); err != nil {
			w.env.Loop.Post(func() { w.showError(err) })
		}
	})
}

func (l *jvmList) record(ctx context.Context, request launch.AttachRequest) error {
	attachment, err := launch.Attach(ctx, request)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = attachment.Detach() })() // its error is returned below
	remark := "Recording into " + request.Output + " until you close it."
	if !attachment.IsLive() {
		remark = "This JVM shows a recording only once it is over, which will be in " + blindRecording.String() + "."
		defer time.AfterFunc(blindRecording, func() { _ = attachment.Detach() }).Stop()
	}
	for _, warning := range attachment.Warnings {
		remark += " " + model.Capitalised(warning) + "."
	}
	paths := make(chan string, 2)
	defer close(paths)
	l.w.env.Loop.Post(func() {
		l.w.FollowProgram(paths, remark)
		l.w.tell(remark)
	})
	attachment.Watch(func(path string) {
		if ctx.Err() == nil {
			paths <- path
		}
	})
	return attachment.Detach()
}

func (l *jvmList) detach() {
	if l.stop != nil {
		l.stop()
		l.stop = nil
	}
}
