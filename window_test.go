//go:build cgo && linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2/app"

	"fermata/model"
	"fermata/timeline/paint"
)

// asProgram makes the test binary behave as Fermata, so that no second build is needed.
const asProgram = "FERMATA_TEST_AS_PROGRAM"

// asEmptyWindow, as the value of asProgram, makes it open a Fyne window with nothing in it.
const asEmptyWindow = "empty"

func TestMain(m *testing.M) {
	switch os.Getenv(asProgram) {
	case "":
	case asEmptyWindow:
		app.NewWithID("").NewWindow(asEmptyWindow).ShowAndRun()
		return
	default:
		main()
	}
	os.Exit(m.Run())
}

// screen is an X server of the test's own.
type screen struct {
	t   testing.TB
	env []string
}

func newScreen(t testing.TB, options ...string) *screen {
	for _, tool := range []string{"Xvfb", "xdotool", "import"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("needs %s: make test installs it", tool)
		}
	}
	server := exec.Command("Xvfb",
		append([]string{"-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1920x1080x24"}, options...)...)
	output, err := server.StdoutPipe()
	if err = errors.Join(err, server.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt)
		_ = server.Wait()
	})
	number, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatal("Xvfb did not start:", err)
	}
	return &screen{t, environment(t, ":"+strings.TrimSpace(number))}
}

func environment(t testing.TB, display string) []string {
	return append(os.Environ(), asProgram+"=1", "DISPLAY="+display, "XDG_CONFIG_HOME="+t.TempDir(),
		"LANG=C.UTF-8", "LC_ALL=", "LANGUAGE=", "FYNE_SCALE=1", "FERMATA_THEME=light")
}

func program(ctx context.Context, env []string, args ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd, stderr := exec.CommandContext(ctx, os.Args[0], args...), &bytes.Buffer{}
	cmd.Env, cmd.Stderr = env, stderr
	return cmd, stderr
}

func (s *screen) run(tool string, args ...string) []byte {
	cmd := exec.Command(tool, args...)
	cmd.Env = s.env
	output, _ := cmd.Output() // a search for a window fails until there is one
	return output
}

func (s *screen) do(commands string) { s.run("xdotool", strings.Fields(commands)...) }

func (s *screen) until(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("waited in vain until", what)
		}
	}
}

func (s *screen) window(title string) (id string) {
	s.t.Helper()
	s.until("a window is called "+title, func() bool {
		id = strings.TrimSpace(string(s.run("xdotool", "search", "--onlyvisible", "--name", title)))
		return id != ""
	})
	return id
}

// count photographs a part of a window, given as WxH+X+Y, and counts the pixels of a colour.
func (s *screen) count(id, part string, colour color.NRGBA) int {
	return bytes.Count(s.run("import", "-silent", "-window", id, "-crop", part, "-depth", "8", "rgba:-"),
		[]byte{colour.R, colour.G, colour.B, 0xff})
}

// widestRun is the length of the longest unbroken row of a colour in a PNG.
func (s *screen) widestRun(data []byte, colour color.NRGBA) (widest int) {
	s.t.Helper()
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		s.t.Fatal(err)
	}
	for y := range picture.Bounds().Dy() {
		run := 0
		for x := range picture.Bounds().Dx() {
			run++
			if color.NRGBAModel.Convert(picture.At(x, y)) != colour {
				run = 0
			}
			widest = max(widest, run)
		}
	}
	return widest
}

// wantAbove waits for a figure to pass a limit.
func (s *screen) wantAbove(what string, limit int, measure func() int) {
	s.t.Helper()
	deadline := time.Now().Add(90 * time.Second)
	for got := measure(); got <= limit; got = measure() {
		if time.Now().After(deadline) {
			s.t.Fatalf("%s: got %d, want over %d", what, got, limit)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

const axisWidth = 890

const ruler, tracks = "890x20+164+80", "890x300+164+110"

func TestRealWindow(t *testing.T) {
	s, palette := newScreen(t), paint.Light()
	cmd, stderr := program(t.Context(), s.env, "assets/demos/server.eventlog")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	id, running, gc := s.window("server.eventlog"), palette.Tone(model.ToneRunning), palette.Tone(model.ToneGC)
	s.do("windowmove " + id + " 0 0 windowfocus --sync " + id)
	s.wantAbove("pixels of running lanes", 2000, func() int { return s.count(id, tracks, running) })
	s.wantAbove("pixels of GC", 200, func() int { return s.count(id, tracks, gc) })

	s.do("sleep 1 mousemove 300 190")
	border := paint.Mix(palette.Border, palette.Faint, 0.4)
	s.wantAbove("pixels of the first hover box", 60, func() int { return s.count(id, "80x20+310+200", border) })
	s.do("mousemove 500 90 sleep 0.3 mousedown 1 sleep 0.3 mousemove 600 90 sleep 0.3 mouseup 1")
	s.wantAbove("pixels of the cursor's time", 300, func() int { return s.count(id, ruler, palette.Accent) })

	// A pause is a sliver of the whole trace. Fitted, it takes most of the axis, however tall its track is.
	young := palette.Tone(model.ToneYoung)
	pauseWidth := func() int { return s.widestRun(s.run("import", "-silent", "-window", id, "png:-"), young) }
	if got := pauseWidth(); got > axisWidth/10 {
		t.Fatalf("the widest pause of the whole trace: got %d pixels, want at most %d", got, axisWidth/10)
	}
	s.do("key period key f")
	s.wantAbove("the width of the fitted pause", axisWidth/2, pauseWidth)
	onScreen := pauseWidth()

	path := filepath.Join(t.TempDir(), "view.png")
	s.do("key ctrl+e sleep 1 type --delay 20 " + path)
	s.do("key Return")
	var data []byte
	s.until("the picture is written", func() bool { data, _ = os.ReadFile(path); return data != nil })
	if got := s.widestRun(data, young); got != onScreen {
		t.Errorf("the width of the exported pause: got %d, want %d as on the screen", got, onScreen)
	}
	s.do("sleep 0.5 key ctrl+q")
	err := cmd.Wait()
	if err != nil || stderr.Len() > 0 {
		t.Errorf("got the error %v and the output %q, want neither", err, stderr)
	}
}

func TestWithoutAWindowExportIsOffered(t *testing.T) {
	for name, env := range map[string]func(*testing.T) []string{
		"no display":   func(t *testing.T) []string { return environment(t, "") },
		"dead display": func(t *testing.T) []string { return environment(t, "no display") },
		"no OpenGL":    func(t *testing.T) []string { return newScreen(t, "-extension", "GLX").env },
	} {
		t.Run(name, func(t *testing.T) {
			cmd, stderr := program(t.Context(), env(t), "--demo", "server")
			_ = cmd.Run()
			if text := stderr.String(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(text, "fermata export") ||
				strings.Count(text, "\n") != 2 {
				t.Errorf("got status %d and %q, want 2 and two lines that offer export", cmd.ProcessState.ExitCode(), text)
			}
		})
	}
}

// BenchmarkLaunch times from the start of the process until the tracks are on the screen. Each look at the screen
// takes some tens of milliseconds, which count against it.
func BenchmarkLaunch(b *testing.B) {
	path := os.Getenv("FERMATA_BENCH_FILE")
	if path == "" {
		b.Skip("set FERMATA_BENCH_FILE to a trace")
	}
	s := newScreen(b)
	for b.Loop() {
		cmd, _ := program(b.Context(), s.env, path)
		if err := cmd.Start(); err != nil {
			b.Fatal(err)
		}
		id := s.window(filepath.Base(path))
		s.until("the overview is drawn", func() bool { return s.count(id, "890x40+164+40", paint.Light().Accent) > 800 })
		b.StopTimer()
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
		b.StartTimer()
	}
}

// BenchmarkPanAt4K gives the processor time of a pan in a window of 3840×2160: painting, the upload to OpenGL, and
// Fyne's drawing of the whole window. Xvfb has only software OpenGL, which makes that last part most of it.
func BenchmarkPanAt4K(b *testing.B) {
	path := cmp.Or(os.Getenv("FERMATA_BENCH_FILE"), "assets/demos/server.eventlog")
	s := newScreen(b, "-screen", "0", "3840x2160x24")
	cmd, _ := program(b.Context(), append(s.env, "FYNE_SCALE=2"), path)
	err := cmd.Start()
	if err != nil {
		b.Fatal(err)
	}
	id := s.window(filepath.Base(path))
	s.do("windowmove " + id + " 0 0 windowsize " + id + " 3840 2160 windowfocus " + id + " sleep 5 key w key w sleep 2")
	before := processorTime(cmd.Process.Pid)
	for b.Loop() {
		s.do("key a sleep 0.5 key d sleep 0.5")
	}
	used := processorTime(cmd.Process.Pid) - before
	b.ReportMetric(used.Seconds()*1000/float64(2*b.N), "processor-ms")
	_ = cmd.Process.Signal(os.Interrupt)
	_ = cmd.Wait()
}

// BenchmarkIdle gives the share of a core that a window uses when it is left alone, beside an empty Fyne window's.
func BenchmarkIdle(b *testing.B) {
	s := newScreen(b)
	for _, idler := range []struct {
		name, title, mode string
		args              []string
	}{
		{"empty Fyne window", asEmptyWindow, asEmptyWindow, nil},
		{"a trace open", "server.eventlog", "1", []string{"assets/demos/server.eventlog"}},
		{"following a quiet trace", "server.eventlog", "1", []string{"--follow", "assets/demos/server.eventlog"}},
	} {
		b.Run(idler.name, func(b *testing.B) {
			cmd, _ := program(b.Context(), append(s.env, asProgram+"="+idler.mode), idler.args...)
			if err := cmd.Start(); err != nil {
				b.Fatal(err)
			}
			s.window(idler.title)
			time.Sleep(3 * time.Second) // for the first pictures
			before := processorTime(cmd.Process.Pid)
			for b.Loop() {
				time.Sleep(20 * time.Second)
			}
			b.ReportMetric(100*float64(processorTime(cmd.Process.Pid)-before)/float64(b.Elapsed()), "percent-of-a-core")
			_ = cmd.Process.Signal(os.Interrupt)
			_ = cmd.Wait()
		})
	}
}

// processorTime adds up the scheduler's count for each thread, which is far finer than the ticks of the process.
func processorTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var running time.Duration
		counts, _ := os.ReadFile(thread) // a thread may have ended
		_, _ = fmt.Sscan(string(counts), &running)
		total += running
	}
	return total
}
