package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"fermata/internal/testkit/corpus"
	"fermata/model"
)

func TestVersionHelpCompletionAndManual(t *testing.T) {
	mustHold(t, succeed(t, "--version"), "fermata 1.2.3")
	mustHold(t, succeed(t, "--help"), "stats", "export", "--follow")
	mustHold(t, succeed(t, "completion", "bash"), "__start_fermata")
	mustHold(t, invoke(t, "__complete", "export", "--view", "").stdout, "timeline histogram mmu")
	folder := filepath.Join(t.TempDir(), "man1")
	succeed(t, "man", folder)
	mustHold(t, string(corpus.Read(t, filepath.Join(folder, "fermata-check.1"))), "max-pause")
}

func TestAFiguresOnlyOptionMayBeAskedFor(t *testing.T) {
	out := filepath.Join(t.TempDir(), "waits.png")
	succeed(t, "export", corpus.Testdata("go/http.trace.gz"), "--view", "flame", "--set", "profile=waits", "-o", out)
}

func TestTheWindowGetsWhatWasTyped(t *testing.T) {
	var got WindowRequest
	log := fileOf(t, "gc.log", smallLog)
	program := Program{Stdout: io.Discard, Stderr: io.Discard, OpenWindow: func(_ context.Context, request WindowRequest) error {
		got = request
		return nil
	}}
	args := []string{log, "-", "--follow", "--theme", "dark", "--pair", "a, b", "--pauses", "gc", "--tracks",
		"heap,derive:f(a,b)", "--offset", "0,-2s"}
	if status := program.Run(t.Context(), args); status != 0 {
		t.Fatalf("exit status %d; want 0", status)
	}
	have := []any{got.Sources[0].Paths(), got.Sources[1].Address, got.Follow, got.Settings.Theme, got.Pairs, got.Pauses,
		got.Tracks, got.Offsets}
	want := []any{[]string{log}, "-", true, "dark", [][2]string{{"a", "b"}}, []string{"gc"},
		[]string{"heap", "derive:f(a,b)"}, []model.Time{0, -2 * model.Second}}
	if !reflect.DeepEqual(have, want) {
		t.Errorf("got %v, want %v", have, want)
	}
}

func TestWrongUsageExitsTwoAndNamesTheCause(t *testing.T) {
	folder := t.TempDir()
	fill := strings.NewReplacer("LOG", fileOf(t, "gc.log", smallLog), "UNTIMED", fileOf(t, "old.log", untimedLog),
		"EMPTY", fileOf(t, "empty", ""), "PROSE", fileOf(t, "notes.txt", "Dear diary\n"), "OUT", filepath.Join(folder, "out"))
	for line, want := range map[string]string{
		"stast LOG":                                  "did you mean stats",
		"stats":                                      "needs more arguments",
		"stats LOG --frob":                           "unknown flag",
		"stats OUT":                                  "no such file",
		"stats EMPTY":                                "empty",
		"stats PROSE":                                "eventlog",
		"stats LOG --from 5":                         "with a unit",
		"stats LOG --from 2s --to 1s":                "holds no time",
		"stats LOG --from -1s":                       "before the start",
		"stats LOG --from 1h":                        "only 10 s long",
		"stats LOG --from 2024-05-01T12:00:00Z":      "no wall clock",
		"stats UNTIMED --to 1ms":                     "no time stamps",
		"stats LOG --mmu 0s":                         "longer than zero",
		"stats LOG --pauses gc":                      `no spans are named "gc"`,
		"stats LOG --pair start":                     "two event types",
		"stats LOG --csv":                            "need --table",
		"stats LOG --table x":                        "pauses-by-kind",
		"stats LOG --table pauses --sort x":          "Length",
		"stats LOG --table pauses --json":            "json",
		"export LOG":                                 "needs -o",
		"export LOG -o OUT.bmp":                      ".png",
		"export LOG -o OUT/no/such.png":              "cannot write",
		"export LOG -o OUT.png --width 0":            "width and height",
		"export LOG -o OUT.png --height -1":          "width and height",
		"export LOG -o OUT.png --width 9999999999":   "width and height",
		"export LOG -o OUT.png --scale 0":            "scale",
		"export LOG -o OUT.png --theme pink":         "unknown theme",
		"export LOG -o OUT.png --clock sun":          "unknown clock",
		"export LOG -o OUT.png --align x":            "unknown alignment",
		"export LOG -o OUT.png --offset 1s,2s":       "--offset",
		"export LOG -o OUT.png --tracks x":           `no track "x"`,
		"export LOG -o OUT.png --derive f(x)":        "f",
		"export LOG -o OUT.png --view x":             "histogram",
		"export LOG -o OUT.png --view flame":         "no data",
		"export LOG -o OUT.png --set a=b":            "--view",
		"export LOG -o OUT.png --view pie --set a=b": "a=b",
		"export LOG LOG -o OUT.png --view heap":      "2 traces at once",
		"convert LOG -o OUT.xml":                     ".pprof",
		"convert LOG -o OUT.pprof":                   "no time profile",
		"report LOG -o OUT.pdf":                      ".html",
		"compare LOG":                                "two sources",
		"compare LOG LOG LOG --before 1s..":          "for two traces",
		"compare LOG --before 1s":                    "FROM..TO",
		"compare LOG LOG --view mmu":                 "need -o",
		"check LOG":                                  "needs a budget",
		"check LOG --max-full -1":                    "whole number",
		"check LOG --max-pause 50":                   "with a unit",
		"check LOG --min-throughput 101%":            "0% to 100%",
		"check LOG --min-throughput NaN":             "0% to 100%",
		"check LOG --baseline LOG --tolerance 0.5":   "percentage",
		"check LOG --baseline PROSE":                 "baseline",
		"check PROSE --max-pause 1s":                 "not a trace",
	} {
		args := strings.Fields(line)
		for i := range args {
			args[i] = fill.Replace(args[i])
		}
		if got := invoke(t, args...); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: want exit 2 and %q, got %+v", line, want, got)
		}
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

func TestNoCommandReplacesItsInput(t *testing.T) {
	for command, name := range map[string]string{"export": "gc.png", "convert": "gc.csv", "report": "gc.html"} {
		log := fileOf(t, name, smallLog)
		link := filepath.Join(t.TempDir(), name)
		if err := os.Symlink(log, link); err != nil {
			link = log
		}
		if got := invoke(t, command, log, "-o", link); got.status != 2 || !strings.Contains(got.stderr, "it is an input") {
			t.Errorf("%s gave %+v; want status 2 and \"it is an input\"", command, got)
		}
		if string(corpus.Read(t, log)) != smallLog {
			t.Errorf("%s changed its input", command)
		}
	}
}

func TestSettingsComeFromFlagsThenVariablesThenTheFile(t *testing.T) {
	home, log := t.TempDir(), fileOf(t, "gc.log", smallLog)
	t.Setenv("XDG_CONFIG_HOME", home)
	if folder, _ := os.UserConfigDir(); folder != home {
		t.Skip("needs a system that honours XDG_CONFIG_HOME")
	}
	settle := func(text string) {
		if err := os.MkdirAll(filepath.Join(home, "fermata"), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(home, "fermata", "config.toml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	settle("\uFEFFwidth = 500\r\n[thresholds]\r\nlong_pause_ms = 15\r\n")
	mustHold(t, succeed(t, "stats", log), "2 stops were longer than 15 ms")
	widths := []int{exported(t, log).Bounds().Dx()}
	t.Setenv("FERMATA_WIDTH", "600")
	widths = append(widths, exported(t, log).Bounds().Dx(), exported(t, log, "--width", "700").Bounds().Dx())
	if !reflect.DeepEqual(widths, []int{500, 600, 700}) {
		t.Errorf("the widths are %v; want 500, 600 and 700", widths)
	}
	settle("width = ")
	if got := invoke(t, "stats", log); got.status != 2 || !strings.Contains(got.stderr, "config.toml") {
		t.Errorf("a broken file gave %+v; want status 2 and the file's name", got)
	}
	mustHold(t, succeed(t, "help", "stats"), "--json")
}

func TestTheManualNamesEveryCommandAndFlag(t *testing.T) {
	pages, _ := filepath.Glob(corpus.Testdata("../docs/*.md"))
	var manual string
	for _, page := range pages {
		manual += string(corpus.Read(t, page))
	}
	root := (&app{}).rootCommand()
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		if !strings.Contains(manual, cmd.CommandPath()) {
			t.Errorf("the docs lack %s", cmd.CommandPath())
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(manual, "--"+flag.Name) {
				t.Errorf("the docs lack %s --%s", cmd.Name(), flag.Name)
			}
		})
	}
}
