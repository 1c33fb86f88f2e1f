package config

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"fermata/timeline/scenes"
)

func withConfig(t *testing.T, text string) Folder {
	t.Helper()
	for _, variable := range []string{"XDG_CONFIG_HOME", "HOME", "AppData"} {
		t.Setenv(variable, t.TempDir())
	}
	base, err := os.UserConfigDir()
	folder := Folder(filepath.Join(base, "fermata"))
	if err != nil || folder.write(settingsFile, []byte(text)) != nil {
		t.Fatal("no config folder", err)
	}
	return folder
}

func TestFlagsThenVariablesThenFile(t *testing.T) {
	withConfig(t, "\ufefftheme = 'dark'\r\nclock = 'wall'\r\nwidth = 900\r\n[thresholds]\r\na_ms = 1\r\nb_ms = 2.5\r\n")
	t.Setenv("FERMATA_THEME", "mono")
	t.Setenv("FERMATA_CLOCK", "uptime")
	t.Setenv("FERMATA_THRESHOLDS_C_MS", "7")
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.String("theme", "", "")
	flags.Int("width", 5, "")
	if err := flags.Parse([]string{"--theme=light"}); err != nil {
		t.Fatal(err)
	}
	s, err := Load(flags)
	if err != nil || s.Theme != "light" || s.Clock != "uptime" || s.Width != 900 || s.Scale != 1 {
		t.Errorf("got %+v, %v; want light, uptime, a width of 900 and a scale of 1", s, err)
	}
	if want := (map[string]float64{"a_ms": 1, "b_ms": 2.5, "c_ms": 7}); !reflect.DeepEqual(map[string]float64(s.Thresholds), want) {
		t.Errorf("thresholds are %v; want %v", s.Thresholds, want)
	}
}

func TestBrokenFileIsNamed(t *testing.T) {
	folder := withConfig(t, "theme = ")
	if _, err := Load(nil); err == nil || !strings.Contains(err.Error(), folder.path(settingsFile)) {
		t.Errorf("got %v; want an error that names the file", err)
	}
	if folder.Set("theme", "dark") == nil {
		t.Error("a broken file was rewritten")
	}
}

func TestSetKeepsCommentsAndOtherKeys(t *testing.T) {
	folder := withConfig(t, "# mine\ntheme = 'dark' # at night\n[thresholds]\na_ms = 1\n")
	if folder.Set("theme", "light") != nil || folder.Set("clock", "wall") != nil {
		t.Fatal("not set")
	}
	text, _ := folder.readSettings()
	if want := "clock = \"wall\"\n# mine\ntheme = \"light\" # at night\n[thresholds]\na_ms = 1\n"; string(text) != want {
		t.Errorf("got %q; want %q", text, want)
	}
}

// The text is what version 1 wrote. It must open whole for ever.
func TestVersionOneOpens(t *testing.T) {
	folder := Folder(t.TempDir())
	const notes = `{"version":1,"path":"/logs/a","bookmarks":[{"at_ns":5,"name":"é"}],"shown":["x"],"hidden":["y"],"pauses":["p"],"pairs":[["a","b"]]}`
	const window = `{"version":1,"recent":["/logs/a"],"width":1,"height":2,"inspector_width":3,"tabs_height":4,"inspector_folded":true,"tabs_folded":true}`
	if folder.write("traces/891526f2a85b138b0867b4e4.json", []byte(notes)) != nil || folder.write("window.json", []byte(window)) != nil {
		t.Fatal("not written")
	}
	gotNotes, _ := folder.Notes("/logs/a")
	if want := (Notes{1, "/logs/a", []Bookmark{{5, "é"}}, []string{"x"}, []string{"y"}, []string{"p"},
		[][2]string{{"a", "b"}}, scenes.Arrangement{}}); !reflect.DeepEqual(gotNotes, want) {
		t.Errorf("got %+v; want %+v", gotNotes, want)
	}
	gotWindow, _ := folder.Window()
	if want := (Window{1, []string{"/logs/a"}, 1, 2, 3, 4, true, true}); !reflect.DeepEqual(gotWindow, want) {
		t.Errorf("got %+v; want %+v", gotWindow, want)
	}
}

func TestAKillWhileSavingLosesNothing(t *testing.T) {
	if folder := Folder(os.Getenv("SAVE_FOR_EVER_IN")); folder != "" {
		for folder.Set("theme", "dark") == nil {
			fmt.Println("saved")
		}
		return
	}
	folder := withConfig(t, "clock = 'wall'\n")
	for saves := range 10 {
		saver := exec.Command(os.Args[0], "-test.run="+t.Name())
		saver.Env = append(os.Environ(), "SAVE_FOR_EVER_IN="+string(folder))
		output, _ := saver.StdoutPipe()
		if err := saver.Start(); err != nil {
			t.Fatal(err)
		}
		_, _ = io.CopyN(io.Discard, output, int64(1+7*saves))
		_, _ = saver.Process.Kill(), saver.Wait()
		if s, err := Load(nil); err != nil || s.Clock != "wall" || s.Theme != "dark" {
			t.Fatalf("got %+v, %v; want the wall clock and the dark theme", s, err)
		}
	}
	_ = os.WriteFile(folder.path(".fermata-left.tmp"), nil, 0o600)
	left, _ := filepath.Glob(folder.path(".fermata-*"))
	for _, path := range left {
		_ = os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))
	}
	err := folder.Set("theme", "light")
	if entries, _ := os.ReadDir(string(folder)); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v; %v; want one file", entries, err)
	}
}

func TestUnreadableNotesAreNeverReplaced(t *testing.T) {
	for _, text := range []string{`{"version":3}`, `{"bookmarks":[`} {
		folder := Folder(t.TempDir())
		if err := folder.write(notesFile("/a"), []byte(text)); err != nil {
			t.Fatal(err)
		}
		err := folder.SaveNotes(Notes{Path: "/a"})
		if kept, _ := folder.read(notesFile("/a")); err == nil || string(kept) != text {
			t.Errorf("%s became %s; want an error and no change", text, kept)
		}
	}
}
