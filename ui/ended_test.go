package ui

import (
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"fermata/internal/testkit/corpus"
	"fermata/loaders"
	"fermata/ui/desk"
)

func TestASearchInAnOverwrittenFileSaysWhyItFailed(t *testing.T) {
	u := newUser(t)
	path := u.path("plain.log")
	u.must(os.WriteFile(path, u.plainJava(), 0o600))
	u.open(path)
	u.must(os.WriteFile(path, []byte("something else\n"), 0o600))
	u.press("/")
	u.enter("Pause")
	u.wantShown("The search failed: the file has changed", "the count of hits")
	u.wantNotShown("Searching…", "the count of hits")
}

func TestAFollowedFileIsLiveOnlyWhileItGrows(t *testing.T) {
	u := newUser(t)
	text, path := u.plainJava(), u.path("live.log")
	u.must(os.WriteFile(path, text[:len(text)/2], 0o600))
	u.desk.Open(desk.Request{Sources: []loaders.Source{loaders.File(path)}, Follow: true})
	u.until("it waits", func() bool { return strings.Contains(u.shownText(), "waiting for more") })
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	u.must(err)
	_, err = file.Write(text[len(text)/2:])
	u.must(err)
	u.must(file.Close())
	u.until("it is live", func() bool { return strings.Contains(u.shownText(), "live, ") })
	u.until("it waits again", func() bool { return strings.Contains(u.shownText(), "waiting for more") })
}

func TestEveryLogOfAProgramIsFollowedUntilItEnds(t *testing.T) {
	u := newUser(t)
	logs := make(chan string, 2)
	u.FollowProgram(logs, "")
	for _, name := range []string{"first.log", "second.log"} {
		u.must(os.WriteFile(u.path(name), u.plainJava(), 0o600))
		logs <- u.path(name)
	}
	u.until("both are followed", func() bool { return len(u.desk.Documents) == 2 && u.desk.Following() })
	u.settle()
	wantEqual(u, u.view(), u.desk.Scene.Extent(), "the view")
	close(logs)
	u.until("neither is live", func() bool {
		return !u.desk.Following() && u.desk.Documents[0].Load.Finished && u.desk.Documents[1].Load.Finished
	})
}

func TestTheRecordingOfAProgramJoinsItsLog(t *testing.T) {
	u := newUser(t)
	paths := make(chan string, 2)
	u.FollowProgram(paths, "")
	paths <- corpus.Testdata("jfr/serial.log.gz")
	u.until("the log is shown", func() bool { return len(u.desk.Documents) == 1 })
	paths <- corpus.Testdata("jfr/serial.jfr.gz")
	close(paths)
	u.until("both have been read", func() bool {
		load := u.desk.Documents[0].Load
		return load.Finished && load.Trace.Name == "serial.log.gz + serial.jfr.gz"
	})
	wantEqual(u, len(u.desk.Documents)+len(u.desk.Arriving), 1, "the number of traces")
}

func TestAShortcutIsLabelledWithItsRealModifier(t *testing.T) {
	for modifier, want := range map[fyne.KeyModifier]string{fyne.KeyModifierSuper: "Cmd+O", fyne.KeyModifierControl: "Ctrl+O"} {
		if got := shortcutLabel("Ctrl+O", modifier); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
