package ui

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders"
	"fermata/model"
	"fermata/ui/desk"
)

func liveCommands() []string {
	return []string{"Stop loading", "Pause the program", "Step the program", "Resume the program", "Event filters…"}
}

func (u *user) plainJava() []byte {
	reader, err := gzip.NewReader(bytes.NewReader(corpus.Read(u.t, u.path(java))))
	u.must(err)
	text, err := io.ReadAll(reader)
	u.must(err)
	return text
}

func TestFollowingKeepsToTheEndUntilTheUserMovesAway(t *testing.T) {
	u := newUser(t)
	text := u.plainJava()
	file, err := os.Create(u.path("live.log"))
	u.must(err)
	defer func() { u.must(file.Close()) }()
	write := func(quarter int) {
		_, err := file.Write(text[len(text)*quarter/4 : len(text)*(quarter+1)/4])
		u.must(err)
		u.until("it arrives", func() bool {
			return u.desk.Scene != nil && u.desk.Active().Load.Done >= int64(len(text)*(quarter+1)/4) && u.quiet()
		})
		u.settle()
	}
	u.desk.Open(desk.Request{Sources: []loaders.Source{loaders.File(file.Name())}, Follow: true})
	write(0)
	write(1)
	wantEqual(u, u.view(), u.desk.Scene.Extent(), "a fitted view stays fitted")
	u.desk.Zoom(u.view().To, 0.25)
	length := u.view().Length()
	write(2)
	wantEqual(u, u.view().To, u.desk.Scene.Extent().To, "a view at the end stays there")
	wantEqual(u, u.view().Length(), length, "a view at the end stays there")
	u.press("a")
	view := u.view()
	write(3)
	wantEqual(u, u.view(), view, "a view that was moved stays put")
}

func TestAStreamCanBeStoppedAndSaved(t *testing.T) {
	stopAndSave(t, func(u *user) { u.pick(u.mainMenu(), fileMenu.title(), "Stop loading") })
	stopAndSave(t, func(u *user) { u.tap("Stop") })
}

func stopAndSave(t *testing.T, stop func(*user)) {
	u := newUser(t)
	text := u.plainJava()[:300_000]
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	u.must(err)
	var server sync.WaitGroup
	defer server.Wait()
	server.Go(func() {
		defer func() { _ = listener.Close() }()
		if connection, err := listener.Accept(); err == nil {
			_, _ = connection.Write(text)
			_, _ = io.Copy(io.Discard, connection)
			_ = connection.Close()
		}
	})
	defer u.Shutdown()
	u.openPaths("tcp://" + listener.Addr().String())
	u.until("it arrives", func() bool { return u.desk.Scene != nil && u.desk.Active().Load.Done == int64(len(text)) })
	stop(u)
	u.until("it stops", func() bool { return u.desk.Active().Load.Finished })
	outputs := u.outputs()
	u.askExportOf(len(outputs) - 1)
	u.enter(u.path("saved.log"))
	wantAbove(u, u.trace().Pauses.Len(), 0, "what arrived is kept")
	u.wantSameBytes(corpus.Read(t, u.path("saved.log")), text, "what arrived is kept")
}

func TestOnePartOfARotatedLogOffersTheRest(t *testing.T) {
	u := opening(t, java)
	text, whole := u.plainJava(), u.trace().Pauses.Len()
	lines := bytes.SplitAfter(text, []byte("\n"))
	parts := slices.Collect(slices.Chunk(lines, len(lines)/4+1))
	rotate := func(n int) {
		u.must(os.WriteFile(u.path(fmt.Sprint("gc.log.", n)), slices.Concat(parts[n]...), 0o600))
		u.must(os.WriteFile(u.path("gc.log"), slices.Concat(parts[n+1]...), 0o600))
	}
	rotate(0)
	u.open(u.path("gc.log"))
	wantBelow(u, u.trace().Pauses.Len(), whole, "one part is read alone")
	rotate(1)
	u.tap("Open all parts of this log")
	wantEqual(u, len(u.desk.Active().Source.Parts), 3, "a part that came after the offer is joined too")
	rotate(2)
	u.desk.Reload()
	u.settle()
	wantEqual(u, u.trace().Pauses.Len(), whole, "a reload finds the newest part")
}

type recordedRemote struct{ calls []string }

func (r *recordedRemote) note(call string) error { r.calls = append(r.calls, call); return nil }
func (r *recordedRemote) Pause() error           { return r.note("pause") }
func (r *recordedRemote) Step() error            { return r.note("step") }
func (r *recordedRemote) Resume() error          { return r.note("resume") }
func (r *recordedRemote) Paused() bool           { return false }

func (r *recordedRemote) Filters() []model.EventFilter {
	return []model.EventFilter{{Name: "collect", Enabled: true, Period: 1}}
}

func (r *recordedRemote) SetFilters(filters []model.EventFilter) error {
	return r.note(map[bool]string{true: "on", false: "off"}[filters[0].Enabled])
}

func TestALiveProgramIsSteered(t *testing.T) {
	u, remote := opening(t, java), &recordedRemote{}
	u.trace().Remote = remote
	for _, title := range liveCommands()[1:] {
		u.pick(u.mainMenu(), liveMenu.title(), title)
	}
	u.tick("collect")
	u.tap("Apply")
	wantList(u, remote.calls, []string{"pause", "step", "resume", "off"}, "each request is sent")
}

func TestStoppingALoadNeverPassesForTheWholeTrace(t *testing.T) {
	u := opening(t, haskell)
	u.Open(desk.Request{Sources: []loaders.Source{loaders.File(u.path(java))}})
	u.desk.StopLoading()
	u.settle()
	wantAbove(u, u.trace().EventCount, 0, "an empty trace does not replace the open one")
	whole := u.trace().Duration > 4*model.Second
	if u.desk.Active().Source.Name != haskell && !whole {
		wantEqual(u, len(u.desk.Active().Load.Trace.Notices), 1, "a part has one notice")
	}
}
