package cli

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"fermata/internal/stats"
	"fermata/internal/testkit/corpus"
)

// produced returns the file that a command writes.
func produced(t *testing.T, name string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	succeed(t, append(args, "-o", path)...)
	return string(corpus.Read(t, path))
}

func exported(t *testing.T, args ...string) image.Image {
	t.Helper()
	picture, err := png.Decode(strings.NewReader(produced(t, "out.png", append([]string{"export"}, args...)...)))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func TestEachFlagOfExportChangesThePicture(t *testing.T) {
	source := demo("server.eventlog")
	base := []string{source, "--width", "640", "--height", "400"}
	plain := exported(t, base...)
	if size := plain.Bounds().Size(); size != image.Pt(640, 400) || !reflect.DeepEqual(plain, exported(t, base...)) {
		t.Fatalf("the picture is %v, or differs from run to run", size)
	}
	for _, flags := range []string{
		"--from 10ms", "--to 10ms", "--theme dark", "--tracks cap0", "--at 10ms", "--clock wall", "--scale 2", "--pauses request",
		"--derive durations(pauses)", "--view histogram", "--view mmu", "--view oscilloscope", "--view pie",
	} {
		if reflect.DeepEqual(plain, exported(t, append(base, strings.Fields(flags)...)...)) {
			t.Errorf("%s changes nothing", flags)
		}
	}
}

func TestExportOfSeveralFormatsOnOneAxis(t *testing.T) {
	both := []string{"export", demo("server.eventlog"), fileOf(t, "gc.log", smallLog)}
	mustHold(t, produced(t, "a.svg", append(both, "--offset", "5s", "--pauses", "request")...), ">server.eventlog<", ">gc.log<")
	if only := produced(t, "a.svg", append(both, "--tracks", "cap0")...); strings.Contains(only, ">gc.log<") {
		t.Error("got tracks of gc.log, want only cap0")
	}
}

func TestEveryListedTrackCanBeDrawn(t *testing.T) {
	for _, source := range []string{demo("server.eventlog"), demo("leak.log.gz")} {
		var ids []string
		for _, line := range strings.Split(strings.TrimSpace(succeed(t, "export", source, "--list-tracks")), "\n")[2:] {
			if id := strings.Fields(line)[0]; !strings.Contains(id, "QUERY") {
				ids = append(ids, id)
			}
		}
		mustHold(t, strings.Join(ids, " "), "pauses", "heap")
		mustHold(t, produced(t, "all.pdf", "export", source, "--tracks", strings.Join(ids, ",")), "%PDF")
	}
}

func TestConvertAgreesWithStats(t *testing.T) {
	for _, source := range []string{demo("server.eventlog"), demo("leak.log.gz")} {
		want := parsed[stats.Brief](t, succeed(t, "stats", "--json", source)).Pauses.Count
		rows := strings.Count(produced(t, "a.csv", "convert", source), "\n") - 1
		slices := 0
		for _, event := range parsed[struct{ TraceEvents []struct{ Cat string } }](t,
			produced(t, "a.json", "convert", source)).TraceEvents {
			if event.Cat == "pause" {
				slices++
			}
		}
		if want == 0 || rows != want || slices != want {
			t.Errorf("%s has %d pauses, %d rows and %d slices", source, want, rows, slices)
		}
	}
}

func TestReport(t *testing.T) {
	page := produced(t, "gc.html", "report", fileOf(t, "gc.log", smallLog), "--to", "5s")
	mustHold(t, page, "<h1>gc.log</h1>", "<dt>Stops</dt><dd>3</dd>", "long-pause", "Pauses by cause", "<figcaption>")
}

func TestCompare(t *testing.T) {
	before, after := fileOf(t, "a.log", smallLog), fileOf(t, "b.log", strings.Replace(smallLog, "300.000ms", "150.000ms", 1))
	mustHold(t, succeed(t, "compare", before, after), "Longest 300 ms 150 ms -50.0%", "System.gc() 1 1 300 ms 150 ms -50.0%")
	mustHold(t, succeed(t, "compare", before, "--before", "..3s", "--after", "9s.."), "Count 2 1 -50.0%")
	object := keysOf(t, succeed(t, "compare", before, after, "--json"))
	if object["after"]+"\n" != succeed(t, "stats", "--json", after) {
		t.Errorf("after is not what stats gives: %s", object["after"])
	}
	mustHold(t, object["changes"], `{"after":150000000,"before":300000000,"change":-0.5,"figure":"Longest","section":"Pauses"}`)
	for _, view := range []string{"histogram", "mmu"} {
		mustHold(t, produced(t, "both.svg", "compare", before, after, "--view", view), ">Before", ">After")
	}
}

// everyOutput runs each command that summarises a source, and returns all that they wrote, pictures unpacked.
func everyOutput(t *testing.T, source string) []byte {
	t.Helper()
	var all []byte
	folder := t.TempDir()
	for _, line := range []string{"stats", "stats --json", "compare SOURCE", "export -o a.svg", "report -o a.html", "convert -o a.json"} {
		args := append(strings.Fields(line), source)
		switch args[1] {
		case "SOURCE":
			args[1] = source
		case "-o":
			args[2] = filepath.Join(folder, args[2])
		}
		got := invoke(t, args...)
		if all = append(all, got.stdout+got.stderr...); got.status != 0 {
			t.Fatalf("%s exited %d: %s; want status 0", line, got.status, got.stderr)
		}
		if args[1] == "-o" {
			all = append(all, corpus.Read(t, args[2])...)
		}
	}
	for _, match := range regexp.MustCompile(`svg\+xml;base64,([^"]*)`).FindAllSubmatch(all, -1) {
		all, _ = base64.StdEncoding.AppendDecode(all, match[1])
	}
	return all
}

func TestPropertyValuesAppearNowhere(t *testing.T) {
	log := "OpenJDK 64-Bit Server VM (25.0-b70) for linux-amd64 JRE (1.8.0-b132)\n" +
		"CommandLine flags: -Ddb.password=hunter2 -XX:+PrintGC -XX:+UseG1GC\n" +
		"1.000: [GC pause (G1 Evacuation Pause) (young) 9609K->6903K(65536K), 0.0030000 secs]\n"
	if all := everyOutput(t, fileOf(t, "gc.log", log)); bytes.Contains(all, []byte("hunter2")) || !bytes.Contains(all, []byte("UseG1GC")) {
		t.Errorf("got %d of hunter2 and %d of UseG1GC, want none and some",
			bytes.Count(all, []byte("hunter2")), bytes.Count(all, []byte("UseG1GC")))
	}
}

func TestEveryCommandOnTheCorpus(t *testing.T) {
	for _, pattern := range []string{"eventlog/*/[np]*.eventlog", "tuningfork/*.trace", "gcspy/*.gz", "jvm/other/jifa/*"} {
		sources, _ := filepath.Glob(corpus.Path(t, pattern))
		if len(sources) == 0 {
			t.Errorf("the corpus has no %s", pattern)
		}
		for _, source := range sources {
			t.Run(filepath.Base(source), func(t *testing.T) {
				if all := everyOutput(t, source); bytes.Contains(all, []byte("%!")) || bytes.Contains(all, []byte("/usr/bin:")) {
					t.Errorf("got %d broken format strings and %d values of PATH, want none",
						bytes.Count(all, []byte("%!")), bytes.Count(all, []byte("/usr/bin:")))
				}
			})
		}
	}
}
