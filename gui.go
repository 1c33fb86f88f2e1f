//go:build cgo

package main

import (
	"cmp"
	"context"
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
	"fermata/internal/launch"
	"fermata/internal/quietlocale"
	"fermata/loaders"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
	"fermata/ui"
	"fermata/ui/desk"
)

func init() { quietlocale.Restore() }

// noWindow is why there can be no window.
type noWindow string

func (why noWindow) Error() string {
	return "cannot open a window: " + string(why) + ".\nTo get a picture, run: fermata export FILE -o picture.png"
}

func openWindow(ctx context.Context, request cli.WindowRequest) (err error) {
	opening, err := whatToOpen(request)
	if err != nil {
		return err
	}
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" && os.Getenv("DISPLAY") == "" {
		return noWindow("there is no display")
	}
	log.SetOutput(driverLog{os.Stderr})
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case noWindow:
			err = cause
		default:
			panic(cause)
		}
	}()
	go paint.WarmFonts()
	application, err := newApp()
	if err != nil {
		return err
	}
	window, err := ui.New(application, ui.Options{Settings: request.Settings, Stdin: request.Stdin, Post: fyne.Do})
	if err != nil {
		return err
	}
	defer window.Shutdown()
	window.Open(opening)
	defer context.AfterFunc(ctx, func() { fyne.Do(window.Quit) })()
	if request.Logs != nil {
		window.FollowProgram(request.Logs, request.Remark)
	} else {
		window.OfferJVMs(launch.JVMs)
	}
	window.SetMaster()
	window.ShowAndRun()
	return nil
}

// driverLog stops Fyne when it finds no display or no OpenGL. Fyne returns no error for either: it logs one, and then
// panics or exits.
type driverLog struct{ io.Writer }

func (l driverLog) Write(line []byte) (int, error) {
	const unreachable, noGL noWindow = "the display cannot be reached", "the display has no OpenGL 2.1"
	for sign, why := range map[string]noWindow{
		"failed to initialise GLFW": unreachable, "Failed to open display": unreachable,
		"GLX extension not found": noGL, "window creation error": noGL, "failed to initialise OpenGL": noGL,
	} {
		if strings.Contains(string(line), sign) {
			panic(why)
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
	application := app.NewWithID("")
	// Fyne's hook only saves those preferences. It races with the end of the event loop, and if it loses, the program
	// waits for it for ever with its window closed.
	if lifecycle, has := application.Lifecycle().(interface{ SetOnStoppedHookExecuted(func()) }); has {
		lifecycle.SetOnStoppedHookExecuted(nil)
	}
	return application, nil
}

func whatToOpen(request cli.WindowRequest) (desk.Request, error) {
	opening := desk.Request{
		Sources: request.Sources, Follow: request.Follow,
		Only: request.Tracks, Shown: request.Derived, Pauses: request.Pauses, Pairs: request.Pairs,
		Replicas: request.Replicas, Scale: request.PauseScale, SkipEmpty: request.SkipEmpty,
		Alignment: cmp.Or(scenes.Alignment(request.Align), scenes.AlignAuto), Offsets: request.Offsets,
	}
	if request.Demo != "" {
		demos := assets.Demos()
		i := slices.IndexFunc(demos, func(demo assets.Demo) bool { return demo.Name == request.Demo })
		if i < 0 {
			var names []string
			for _, demo := range demos {
				names = append(names, demo.Name)
			}
			return opening, fmt.Errorf("there is no demo %q: use one of %s", request.Demo, strings.Join(names, ", "))
		}
		opening.Sources = append(opening.Sources, loaders.Memory(demos[i].File, demos[i].Data))
	}
	_, err := scenes.Align(nil, opening.Alignment, nil)
	return opening, err
}
