package config

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"fermata/model"
	"fermata/timeline/scenes"
)

// The versions of the stored files. A change of shape raises one, so that an older Fermata leaves the file alone.
const (
	windowVersion = 1
	notesVersion  = 2 // version 1 has no arrangement, and reads as the usual one
)

const (
	windowFile = "window.json"
	maxRecent  = 10
)

// Window is what the window remembers of itself.
type Window struct {
	Version         int      `json:"version"`
	Recent          []string `json:"recent"` // newest first
	Width           float32  `json:"width"`
	Height          float32  `json:"height"`
	InspectorWidth  float32  `json:"inspector_width"`
	TabsHeight      float32  `json:"tabs_height"`
	InspectorFolded bool     `json:"inspector_folded"`
	TabsFolded      bool     `json:"tabs_folded"`
}

// Opened moves a path to the head of the recent files.
func (w *Window) Opened(path string) {
	others := slices.DeleteFunc(slices.Clone(w.Recent), func(other string) bool { return other == path })
	w.Recent = append([]string{path}, others[:min(len(others), maxRecent-1)]...)
}

// Bookmark is a named instant, in its own trace's time.
type Bookmark struct {
	At   model.Time `json:"at_ns"`
	Name string     `json:"name"`
}

// Notes is what the user has added to one trace.
type Notes struct {
	Version   int         `json:"version"`
	Path      string      `json:"path"`
	Bookmarks []Bookmark  `json:"bookmarks"`
	Shown     []string    `json:"shown"` // IDs of pinned, derived and unhidden tracks
	Hidden    []string    `json:"hidden"`
	Pauses    []string    `json:"pauses"` // names of the spans that count as pauses
	Pairs     [][2]string `json:"pairs"`  // event types that start and stop spans

	Arrangement scenes.Arrangement `json:"arrangement"`
}

// Window returns what was saved, or the zero value.
func (f Folder) Window() (Window, error) { return recall[Window](f, windowFile, windowVersion) }

// SaveWindow stores w.
func (f Folder) SaveWindow(w Window) error {
	w.Version = windowVersion
	return store(f, windowFile, windowVersion, w)
}

// Notes returns what was saved for the trace at an absolute path.
func (f Folder) Notes(path string) (Notes, error) {
	notes, err := recall[Notes](f, notesFile(path), notesVersion)
	notes.Path = path
	return notes, err
}

// SaveNotes stores notes under their Path.
func (f Folder) SaveNotes(notes Notes) error {
	notes.Version = notesVersion
	return store(f, notesFile(notes.Path), notesVersion, notes)
}

// Each trace has its own file, so that two windows on different traces never overwrite each other.
func notesFile(path string) string {
	sum := sha256.Sum256([]byte(path))
	return filepath.Join("traces", fmt.Sprintf("%x.json", sum[:12]))
}

func recall[T Window | Notes](f Folder, name string, version int) (value T, err error) {
	data, err := f.read(name)
	if err != nil || data == nil {
		return value, err
	}
	var head struct{ Version int }
	if err = json.Unmarshal(data, &head); err == nil && head.Version > version {
		return value, fmt.Errorf("%s was written by a newer Fermata", f.path(name))
	}
	if err = json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("%s: %w", f.path(name), err)
	}
	return value, nil
}

// store never replaces a file that it cannot read: that may be a newer version's, or one that the user can mend.
func store[T Window | Notes](f Folder, name string, version int, value T) error {
	if _, err := recall[T](f, name, version); err != nil {
		return err
	}
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return f.write(name, append(data, '\n'))
}
