package ui

import (
	"bytes"
	"context"
	"image"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/tuningfork/synthetic"
	"fermata/model"
	"fermata/timeline"
	"fermata/ui/desk"
	"fermata/ui/plot"
	"fermata/ui/widgets"
)

// impatient is a user who does anything at all, and does not wait for the last thing to be done.
type impatient struct {
	*user
	random *rand.Rand
	paths  []string
}

func oneOf[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

// showing lists the objects in view that are a T.
func showing[T any](u *user) (found []T) {
	u.visit(func(object fyne.CanvasObject) {
		if item, is := object.(T); is && object.Size().Width >= 1 && object.Size().Height >= 1 {
			found = append(found, item)
		}
	})
	return found
}

func (u impatient) pointIn(object fyne.CanvasObject) *desktop.MouseEvent {
	return mouse(image.Pt(u.random.IntN(int(object.Size().Width)), u.random.IntN(int(object.Size().Height))), desktop.MouseButtonPrimary)
}

func (u impatient) usePointer() {
	targets := showing[fyne.Widget](u.user)
	if len(targets) == 0 {
		return
	}
	target := oneOf(u.random, targets)
	at, to := u.pointIn(target), u.pointIn(target)
	if hovered, is := target.(desktop.Hoverable); is {
		hovered.MouseMoved(at)
	}
	pressed, takesPresses := target.(desktop.Mouseable)
	if takesPresses {
		pressed.MouseDown(at)
		defer func() { pressed.MouseUp(to) }()
	}
	dragged, drags := target.(fyne.Draggable)
	scrolled, scrolls := target.(fyne.Scrollable)
	tapped, taps := target.(fyne.Tappable)
	switch choice := u.random.IntN(4); {
	case choice == 0 && drags:
		dragged.Dragged(&fyne.DragEvent{PointEvent: to.PointEvent})
		dragged.DragEnd()
	case choice == 1 && scrolls:
		scrolled.Scrolled(&fyne.ScrollEvent{PointEvent: at.PointEvent, Scrolled: fyne.NewDelta(0, float32(u.random.IntN(200)-100))})
	case taps:
		tapped.Tapped(&at.PointEvent)
	default:
		to = at
	}
}

// useTracks aims at the small controls of the tracks, which a pointer that goes anywhere seldom meets.
func (u impatient) useTracks() {
	frame := u.plot.Frame
	if frame == nil || u.plot.Size().Width < 1 || u.plot.Size().Height < 1 {
		return
	}
	wanted := timeline.Control(u.random.IntN(int(timeline.OpenTrace) + 1))
	at, to := u.pointIn(u.plot), u.pointIn(u.plot)
	for range 500 {
		if h, _ := frame.HandleAt(image.Pt(int(at.Position.X), int(at.Position.Y))); h.Control == wanted {
			break
		}
		at = u.pointIn(u.plot)
	}
	u.plot.MouseMoved(at)
	for range 1 + u.random.IntN(2) { // a click, or a double one
		u.plot.MouseDown(at)
		if u.random.IntN(3) == 0 {
			u.plot.Dragged(&fyne.DragEvent{PointEvent: to.PointEvent})
			u.plot.MouseUp(to)
			u.plot.DragEnd()
			return
		}
		u.plot.MouseUp(at)
	}
}

// somePaths is mostly one path, and at times enough for a fleet.
func (u impatient) somePaths() (paths []string) {
	for range oneOf(u.random, []int{1, 1, 1, 2, 4}) {
		paths = append(paths, oneOf(u.random, u.paths))
	}
	return paths
}

func (u impatient) act() {
	d, busy := u.desk, u.Canvas().Overlays().Top() != nil
	switch choice := u.random.IntN(100); {
	case busy && choice < 30:
		u.closeDialog()
		u.env.CloseMenu()
	case busy || choice < 30:
		u.usePointer()
	case choice < 45 && d.Scene != nil:
		u.useTracks()
	case choice < 47 || d.Scene == nil && len(d.Loading()) == 0:
		add := u.random.IntN(3) == 0 && len(d.Documents) < 3
		paths := u.somePaths()
		u.resolving.Replace(func(ctx context.Context) func() {
			sources, err := u.resolve(ctx, paths)
			if err != nil {
				return func() { u.showError(err) }
			}
			return func() { d.Open(desk.Request{Sources: sources, Add: add}) }
		})
	case choice < 50:
		u.Resize(fyne.NewSize(float32(800+u.random.IntN(600)), float32(500+u.random.IntN(400))))
	case choice < 65 && d.Scene != nil:
		end := int64(d.Scene.Extent().To) + 1
		d.Select(plot.Between(model.Time(u.random.Int64N(end)), model.Time(u.random.Int64N(end))), "")
	case choice < 75:
		u.command(oneOf(u.random, []commandID{"next-tab", "next-page"})).try()
	default:
		if c := oneOf(u.random, u.commands); c.id != "quit" {
			c.try()
		}
	}
	isPath := func(entry *widgets.Entry) bool { return strings.ContainsRune(entry.Text, os.PathSeparator) }
	if slices.ContainsFunc(showing[*widgets.Entry](u.user), isPath) { // it could wander out of the test's folder
		u.closeDialog()
	}
}

// glance lets the work in hand end, as without it few traces would ever be seen. Playback and following never end.
func (u impatient) glance() {
	patience := time.After(200 * time.Millisecond)
	for !u.quiet() {
		select {
		case f := <-u.posted:
			f()
		case <-patience:
			return
		}
	}
}

func TestAnImpatientUserLeavesAWindowThatWorks(t *testing.T) {
	var trace bytes.Buffer
	u := impatient{user: newUser(t), random: rand.New(rand.NewPCG(1, 2))}
	u.must(synthetic.Workload(&trace, 100<<10))
	u.must(os.WriteFile(u.path("fork.trace"), trace.Bytes(), 0o600))
	u.must(os.WriteFile(u.path("empty.log"), nil, 0o600))
	u.paths = []string{u.path(haskell), u.path(java), u.path("fork.trace"), u.path("empty.log")}
	for _, name := range []string{
		"ghc/profiled.eventlog.gz", "jfr/lock.jfr.gz", "jfr/serial.jfr.gz", "jfr/serial.log.gz", "go/queue.trace.gz",
		"hp/hc.hp.gz", "jvm/compose-3-replicas.log",
	} {
		u.paths = append(u.paths, corpus.Testdata(name))
	}
	steps := 2000
	if testing.Short() {
		steps = 1000
	}
	withTrace := 0
	for range steps {
		u.act()
		if u.desk.Scene == nil || u.random.IntN(10) == 0 {
			u.glance()
		}
		if u.desk.Scene != nil {
			withTrace++
		}
		for range u.random.IntN(2) * len(u.posted) {
			(<-u.posted)()
		}
		if rasters := showing[*canvas.Raster](u.user); len(rasters) > 0 {
			raster := oneOf(u.random, rasters)
			raster.Generator(int(raster.Size().Width), int(raster.Size().Height))
		}
	}
	wantAbove(u.user, withTrace, steps/4, "a good part of the steps are taken with a trace open")
	u.closeDialog()
	u.env.CloseMenu()
	u.desk.SetFollow(false)
	u.open(u.path(java))
	u.tab(model.TabPauses)
	u.page(model.TabPauses, "Every pause")
	listed := u.tabs.pages.table.Screen().Total
	wantEqual(u.user, len(u.desk.Documents), 1, "one trace is open, and its pauses are listed")
	wantAbove(u.user, listed, 0, "one trace is open, and its pauses are listed")
	wantEqual(u.user, listed, int64(u.trace().Pauses.Len()), "one trace is open, and its pauses are listed")
}
