package config

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"fermata/timeline/scenes"
)

// The files were written by the window of 0.1.0. Only the trace's folder has been changed in them.
func TestFilesOfTheFirstReleaseOpenWholeAndTakeAnArrangement(t *testing.T) {
	const trace = "/logs/lock.eventlog"
	folder := Folder(t.TempDir())
	for from, to := range map[string]string{"notes.json": notesFile(trace), "window.json": windowFile} {
		data, err := os.ReadFile(filepath.Join("testdata", "0.1.0", from))
		if err != nil {
			t.Fatal(err)
		}
		if err := folder.write(to, data); err != nil {
			t.Fatal(err)
		}
	}
	window, err := folder.Window()
	if want := (Window{1, []string{trace}, 1360, 860, 290, 230, false, false}); !reflect.DeepEqual(window, want) {
		t.Errorf("got %+v, %v; want %+v", window, err, want)
	}
	want := Notes{Version: 1, Path: trace, Bookmarks: []Bookmark{{26529090, "Bookmark 1"}}, Hidden: []string{"cap0"}}
	notes, err := folder.Notes(trace)
	if !reflect.DeepEqual(notes, want) {
		t.Fatalf("got %+v, %v; want %+v", notes, err, want)
	}

	notes.Arrangement = scenes.Arrangement{Order: []string{"heap", "cap1"}, Scale: scenes.LogScale}.WithHeight("heap", 90)
	if err := folder.SaveNotes(notes); err != nil {
		t.Fatal(err)
	}
	want.Version, want.Arrangement = 2, notes.Arrangement
	if notes, err = folder.Notes(trace); !reflect.DeepEqual(notes, want) {
		t.Errorf("got %+v, %v; want %+v", notes, err, want)
	}
}
