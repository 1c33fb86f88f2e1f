package main

import (
	"bytes"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	module        = "fermata/"
	toolkitPrefix = "fyne.io/fyne/v2"
	fyneApp       = toolkitPrefix + "/app"
)

// barred says what the packages in a folder may not import. A name covers everything below it.
func barred() map[string][]string {
	above := []string{"ui", "internal/cli"}
	formats := []string{
		"loaders/eventlog", "loaders/ghc", "loaders/jvm", "loaders/jfr", "loaders/tuningfork", "loaders/gcspy",
		"loaders/gotrace", "loaders/openj9",
	}
	rules := map[string][]string{
		"assets":          {"model", "loaders", "timeline", "internal", "ui"},
		"model":           {"loaders", "timeline", "assets", "internal", "ui"},
		"loaders":         slices.Concat(above, []string{"timeline", "assets"}),
		"loaders/decode":  formats,
		"loaders/source":  slices.Concat(formats, []string{"loaders/hotspot", "model/analysis", "internal"}),
		"internal/stats":  {"loaders", "timeline", "internal"},
		"internal/export": {"loaders", "internal/cli", "internal/stats"},
		"timeline":        slices.Concat(above, []string{"loaders"}),
		"ui":              formats,
		"internal":        {"ui"},
		"internal/cli":    formats[1:], // the commands for eventlogs know that wire format
	}
	rules["loaders/eventlog/ordered"] = []string{"loaders/eventlog/edit", "loaders/eventlog/inspect"}
	rules["timeline/scenes"] = []string{"timeline/figure"}
	rules["timeline/figure/heapview"] = []string{"model/analysis"}
	panes := []string{"ui/plot", "ui/eventpane", "ui/figures", "ui/explorer", "ui/verdicts"}
	rules["ui/desk"] = append([]string{"ui/widgets"}, panes...)
	rules["ui/widgets"] = append([]string{"ui/desk"}, panes...)
	rules["model/bands"] = []string{"model/analysis"}
	rules["model/heapmap"] = []string{"model/analysis"}
	rules["model/ordering"] = []string{"model/analysis"}
	rules["model/analysis"] = []string{"model/compare"}
	rules["model/sched/threadlog"] = []string{"model/sched/rules"}
	rules["model/sched"] = []string{"model/analysis"}
	for _, meaning := range []string{"loaders/ghc/rts", "loaders/ghc/sparks", "loaders/ghc/heapprofile"} {
		rules[meaning] = []string{"loaders/eventlog", "loaders/decode", "model/analysis"}
	}
	rules["loaders/gotrace/rules"] = []string{"loaders"}
	rules["loaders/ghc/rules"] = []string{"loaders/eventlog", "loaders/decode"}
	rules["loaders/eventlog/edit"] = []string{"loaders/eventlog/inspect"}
	rules["loaders/eventlog/inspect"] = []string{"loaders/eventlog/edit", "internal", "model/analysis"}
	rules["loaders/hotspot"] = slices.Concat(formats, []string{"loaders/decode", "loaders/source"})
	rules["loaders/hotspot/regions"] = []string{"loaders"}
	rules["loaders/jvm/scan"] = []string{"loaders/hotspot/rules", "loaders/decode"}
	rules["loaders/jvm/layout"] = []string{"loaders/hotspot/rules", "loaders/jvm/precheck"}
	rules["loaders/jvm/precheck"] = []string{"loaders/hotspot/rules", "loaders/jvm/layout"}
	for _, format := range formats {
		rules[format] = slices.DeleteFunc(slices.Clone(formats), func(other string) bool {
			// OpenJ9's reader unwraps its lines as HotSpot's does.
			return other == format || format == "loaders/ghc" && other == "loaders/eventlog" ||
				format == "loaders/openj9" && other == "loaders/jvm"
		})
	}
	return rules
}

func under(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

// mayImport takes a file's path from the root of the module.
func mayImport(file, imported string) bool {
	if under(imported, toolkitPrefix) {
		return file == "gui.go" || under(file, "ui") && imported != fyneApp
	}
	ours, isOurs := strings.CutPrefix(imported, module)
	if !isOurs {
		return true
	}
	switch filepath.ToSlash(filepath.Dir(file)) {
	case "model":
		return under(ours, "model/internal")
	case "loaders/secret":
		return false
	case "loaders/eventlog":
		return ours == "loaders/secret"
	}
	if under(ours, "internal/testkit") || under(ours, "internal/tools") {
		return under(file, "internal/testkit") || under(file, "internal/tools")
	}
	if under(ours, "ui") && !under(file, "ui") {
		return file == "gui.go"
	}
	for folder, names := range barred() {
		if under(file, folder) && slices.ContainsFunc(names, func(name string) bool { return under(ours, name) }) {
			return false
		}
	}
	return true
}

// sourceFiles lists the Go files of the module, but for tests.
func sourceFiles(t *testing.T) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestImportsPointOneWay(t *testing.T) {
	for _, path := range sourceFiles(t) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if !mayImport(filepath.ToSlash(path), imported) {
				t.Errorf("%s may not import %s", path, imported)
			}
		}
	}
}

func TestNoPackageIsTooLarge(t *testing.T) {
	// A package of this size can still be read in one go. Split a larger one where its parts stand alone.
	const most = 4000
	lines := map[string]int{}
	for _, path := range sourceFiles(t) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		lines[filepath.Dir(path)] += bytes.Count(text, []byte("\n"))
	}
	for folder, count := range lines {
		if count > most {
			t.Errorf("%s has %d lines, want at most %d", folder, count, most)
		}
	}
}

func TestTheImportRulesRefuse(t *testing.T) {
	for file, imported := range map[string]string{
		"model/trace.go":           module + "model/analysis",
		"model/analysis/mmu.go":    module + "timeline",
		"loaders/jvm/scan.go":      module + "loaders/ghc",
		"loaders/hotspot/run.go":   module + "loaders/jvm/scan",
		"timeline/figure/pie.go":   module + "loaders",
		"ui/window.go":             module + "loaders/tuningfork",
		"ui/widgets/table.go":      fyneApp,
		"internal/cli/export.go":   toolkitPrefix + "/canvas",
		"loaders/source/socket.go": module + "loaders/gcspy",
		"internal/stats/record.go": module + "loaders",
		"internal/cli/stats.go":    module + "internal/testkit/corpus",
		"main.go":                  module + "ui",
		"loaders/eventlog/ids.go":  module + "model",
	} {
		if mayImport(file, imported) {
			t.Errorf("%s may import %s", file, imported)
		}
	}
}
