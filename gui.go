//go:build cgo

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
	"github.com/pelletier/go-toml/v2"

	"fermata/assets"
	"fermata/internal/cli"
	"fermata/internal/quietlocale"
	"fermata/loaders"
	"fermata/timeline"
	"fermata/timeline/paint"
	"fermata/ui"
	"fermata/ui/desk"
)

func init() { quietlocale.Restore() }

func noWindow(why string) error {
	return fmt.Errorf("cannot open a window: %s.\nTo get a picture, run: fermata export FILE -o picture.png", why)
}

func openWindow(ctx context.Context, request cli.WindowRequest) (err error) {
	opening, err := whatToOpen(request)
	if err != nil {
		return err
	}
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" && os.Getenv("DISPLAY") == "" {
		return noWindow("there is no display")
	}
	go paint.WarmFonts()
	application, err := newApp()
	if err != nil {
		return err
	}
	log.SetOutput(driverLog{os.Stderr, func() {}})
	window, err := ui.New(application, ui.Options{Settings: request.Settings, Stdin: request.Stdin, Post: fyne.Do})
	if err != nil {
		return err
	}
	defer window.Shutdown()
	log.SetOutput(driverLog{os.Stderr, window.Shutdown})
	window.Open(opening, timeline.Alignment(request.Align))
	defer context.AfterFunc(ctx, func() { fyne.Do(window.Quit) })()
	window.SetMaster()
	window.ShowAndRun()
	return nil
}

// driverLog turns Fyne's report of a missing display or OpenGL into advice. Fyne returns no error for either: it logs
// one, and then panics or waits for ever.
type driverLog struct {
	io.Writer
	leave func() // a live source must be left properly
}

func (l driverLog) Write(line []byte) (int, error) {
	for sign, why := range map[string]string{
		"failed to initialise GLFW":   "the display cannot be reached",
		"Failed to open display":      "the display cannot be reached",
		"GLX extension not found":     "the display has no OpenGL 2.1",
		"window creation error":       "the display has no OpenGL 2.1",
		"failed to initialise OpenGL": "the display has no OpenGL 2.1",
	} {
		if strings.Contains(string(line), sign) {
			_, _ = fmt.Fprintln(l.Writer, "fermata:", noWindow(why))
			l.leave()
			os.Exit(2)
		}
	}
	return l.Writer.Write(line)
}

func newApp() (fyne.App, error) {
	var file struct {
		Details    struct{ Name, Version string }
		Migrations map[string]bool
	}
	if err := toml.Unmarshal(metadata, &file); err != nil {
		return nil, err
	}
	app.SetMetadata(fyne.AppMetadata{
		Name: file.Details.Name, Version: file.Details.Version, Migrations: file.Migrations,
		Icon: fyne.NewStaticResource("icon.png", assets.Icon),
	})
	// With an ID, Fyne would keep and watch a preferences file of its own, and log a race with itself on quitting.
	return app.NewWithID(""), nil
}

func whatToOpen(request cli.WindowRequest) (desk.Request, error) {
	opening := desk.Request{Follow: request.Follow, Only: request.Tracks, Pauses: request.Pauses, Pairs: request.Pairs, Nudges: request.Offsets()}
	for _, expression := range request.Derive {
		opening.Shown = append(opening.Shown, "derive:"+expression)
	}
	_, misaligned := timeline.Align(nil, timeline.Alignment(request.Align), nil)
	sources, err := loaders.Resolve(request.Sources)
	if opening.Sources = sources; request.Demo != "" {
		demos := assets.Demos()
		i := slices.IndexFunc(demos, func(demo assets.Demo) bool { return demo.Name == request.Demo })
		if i < 0 {
			return opening, fmt.Errorf("there is no demo %q: use %s or %s", request.Demo, demos[0].Name, demos[1].Name)
		}
		opening.Sources = append(opening.Sources, loaders.Memory(demos[i].File, demos[i].Data))
	}
	return opening, errors.Join(err, misaligned)
}
